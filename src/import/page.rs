//! A source file's lines, and its outermost blocks as the Markdown parser finds them.

use std::ops::Range;

use hcl_base::markdown;
use hcl_base::text::regex;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::labels::Label;

/// Lines count from 0 in this module and its siblings.
#[derive(Default)]
pub struct Page<'a> {
    pub lines: Vec<&'a str>,
    /// The same lines, with code and comments emptied.
    pub prose: Vec<&'a str>,
    /// The first line below the frontmatter.
    pub body: usize,
    pub tables: Vec<Table>,
    /// The lines of each fenced code block.
    pub code: Vec<Range<usize>>,
    /// The first line of the first one that does not end where its author meant it to. The
    /// parser may then have paired any of the fences wrongly.
    pub broken_fence: Option<usize>,
    blocks: Vec<Block<'a>>,
}

pub struct Block<'a> {
    pub shape: Shape<'a>,
    pub lines: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape<'a> {
    Heading { level: usize, text: &'a str },
    Paragraph,
    Item,
    Rule,
}

#[derive(Default)]
pub struct Table {
    /// The header and the rule below it.
    pub header: Range<usize>,
    pub names: Vec<String>,
    /// Each with its line.
    pub rows: Vec<(usize, Vec<String>)>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut page = Self {
            lines: text.lines().collect(),
            prose: text.lines().collect(),
            body: frontmatter_lines(text),
            ..Self::default()
        };
        // The parser finds no heading with a no-break space, or right below a tag such as `</div>`.
        let body = page.lines[page.body..]
            .join("\n")
            .replace(['\r', '\u{a0}'], " ");
        let body = regex!(r"<([/A-Za-z?])").replace_all(&body, "($1");
        let breaks: Vec<_> = body.match_indices('\n').map(|(at, _)| at).collect();
        let first = page.body;
        let line_at = |offset: usize| first + breaks.partition_point(|at| *at < offset);
        let mut depth = 0;
        for (event, span) in Parser::new_ext(&body, Options::ENABLE_TABLES).into_offset_iter() {
            let end = span.start + body[span.clone()].trim_end().len();
            let lines = line_at(span.start)..line_at(end) + 1;
            match event {
                Event::Start(tag) => {
                    page.open(&tag, lines, depth);
                    depth += 1;
                }
                Event::End(_) => depth -= 1,
                Event::Rule if depth == 0 => page.add(Shape::Rule, lines),
                _ => {}
            }
        }
        page
    }

    fn open(&mut self, tag: &Tag, lines: Range<usize>, depth: usize) {
        match (tag, depth) {
            (Tag::CodeBlock(CodeBlockKind::Fenced(_)), _) => {
                if depth == 0 && !is_well_fenced(&self.lines[lines.clone()]) {
                    self.broken_fence.get_or_insert(lines.start);
                }
                self.code.push(lines.clone());
                self.prose[lines].fill("");
            }
            (Tag::HtmlBlock, _) => self.prose[lines].fill(""),
            (Tag::Heading { level, .. }, 0) => self.add_heading(*level as usize, lines),
            (Tag::Item, 1) => self.add(Shape::Item, lines),
            (Tag::Table(_), 0) => self.add_rows(lines),
            (Tag::Paragraph, 0) => self.add_paragraph(lines),
            _ => {}
        }
    }

    fn add(&mut self, shape: Shape<'a>, lines: Range<usize>) {
        self.blocks.push(Block { shape, lines });
    }

    /// To the parser, any paragraph with a rule right below it is a heading.
    fn add_heading(&mut self, level: usize, lines: Range<usize>) {
        let worded: Vec<_> = self.worded(lines.clone()).collect();
        let line = self.lines[*worded.first().unwrap_or(&lines.start)].trim();
        if worded.len() > 1 || line.starts_with(['*', '|']) {
            return self.add_paragraph(lines);
        }
        let text = markdown::heading(line).map_or(line, |(_, text)| text);
        let closing = regex!(r" +#+$").find(text);
        let text = closing.map_or(text, |closing| &text[..closing.start()]);
        self.add(Shape::Heading { level, text }, lines);
    }

    /// Rows that go on after a gap are a paragraph to the parser.
    fn add_paragraph(&mut self, lines: Range<usize>) {
        let text = &self.lines[lines.clone()];
        let is_unframed = text.len() > 1 && text.iter().all(|line| line.contains(" | "));
        if is_unframed || text[0].trim_start().starts_with('|') {
            self.add_rows(lines);
        } else {
            self.add(Shape::Paragraph, lines);
        }
    }

    fn add_rows(&mut self, mut lines: Range<usize>) {
        let cells = markdown::cells(self.lines[lines.start]);
        let is_as_wide = |above: &Table| above.names.len() == cells.len();
        let mut table = Table::default();
        if lines.len() > 1 && markdown::is_table_rule(self.lines[lines.start + 1]) {
            table.header = lines.start..lines.start + 2;
            table.names = cells;
            lines.start += 2;
        } else if let Some(above) = self.tables.pop_if(|above| is_as_wide(above)) {
            table = above;
        } else {
            table.names = vec![String::new(); cells.len()];
        }
        let row = |line: usize| (line, markdown::cells(self.lines[line]));
        table.rows.extend(lines.map(row));
        self.tables.push(table);
    }

    /// The blocks that start on these lines.
    pub fn blocks(&self, range: Range<usize>) -> &[Block<'a>] {
        let before = |line: usize| self.blocks.partition_point(|it| it.lines.start < line);
        &self.blocks[before(range.start)..before(range.end.max(range.start))]
    }

    pub fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    pub fn text(&self, range: Range<usize>) -> String {
        let text = self.lines[range].join("\n");
        text.trim_start_matches('\n').trim_end().to_owned()
    }

    /// The lines of prose that hold a word.
    pub fn worded(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|index| self.prose[*index].contains(char::is_alphanumeric))
    }
}

impl Table {
    /// Whether each row is a label and its value.
    pub fn has_labels_on_the_left(&self) -> bool {
        let mut labels = self.rows.iter().map(|(_, cells)| Label::named(&cells[0]));
        let is_on_top = self.names.iter().all(|it| Label::of_column(it).is_some());
        self.names.len() == 2 && !is_on_top && labels.any(|label| label.is_some())
    }

    pub fn rows_in(&self, range: &Range<usize>) -> &[(usize, Vec<String>)] {
        let before = |end: usize| self.rows.partition_point(|(line, _)| *line < end);
        &self.rows[before(range.start)..before(range.end.max(range.start))]
    }
}

/// Whether a code block is closed, and no other opens in it whose end would close it.
fn is_well_fenced(block: &[&str]) -> bool {
    let [first, inside @ .., last] = block else {
        return false;
    };
    let Some((mark, length, _)) = markdown::fence(first) else {
        return true;
    };
    let is_as_long = |line: &&str| {
        let is_outer = indent(line) <= indent(first);
        is_outer && markdown::fence(line).is_some_and(|it| it.0 == mark && it.1 >= length)
    };
    markdown::fence(last).is_some() && !inside.iter().any(is_as_long)
}

/// A log may also open with a rule, and have another below its first entry.
fn frontmatter_lines(text: &str) -> usize {
    let Some((yaml, end)) = markdown::frontmatter(text) else {
        return 0;
    };
    let yaml = &text[yaml];
    let has_entry = yaml.lines().any(|line| line.starts_with("##"));
    match hcl_base::yaml::Node::parse(yaml) {
        Ok(hcl_base::yaml::Node::Map(_)) | Err(_) if !has_entry => text[..end].lines().count(),
        _ => 0,
    }
}

/// What follows the marker of a list item.
pub fn list_item(line: &str) -> Option<&str> {
    let marker = regex!(r"^\s*(?:[-*+•]|[0-9]{1,3}[.)])\s+(?:\[[ xX]\] )?");
    Some(&line[marker.find(line)?.end()..])
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
