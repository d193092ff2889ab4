//! What a text states under a label: in a line, a table, a section or its frontmatter.

use std::ops::Range;

use hcl_base::text::regex;

use super::labels::Label;
use super::page::{self, Page, Shape, Table};
use crate::entry::is_null;

#[derive(Debug, Clone)]
pub struct Fact {
    pub label: Label,
    /// It may have several lines.
    pub value: String,
    pub line: usize,
}

impl Fact {
    /// `None` for an empty value.
    pub fn new(label: Label, value: &str, line: usize) -> Option<Self> {
        let value = value.trim().trim_matches(['"', '\'']);
        if is_null(value) || !says_something(label, value) {
            return None;
        }
        Some(Self {
            label,
            value: value.to_owned(),
            line,
        })
    }
}

/// A status may be a sign, such as a tick.
fn says_something(label: Label, value: &str) -> bool {
    value.contains(char::is_alphanumeric) || (label == Label::Status && !value.is_ascii())
}

/// The facts of some stretches of a page, in its order.
pub fn read(page: &Page, ranges: &[Range<usize>]) -> Vec<Fact> {
    let mut facts = Vec::new();
    for range in ranges {
        for index in page.worded(range.clone()) {
            facts.extend(at(page, index..range.end));
        }
        for table in &page.tables {
            facts.extend(in_table(table, range));
        }
    }
    facts.sort_by_key(|fact| fact.line);
    facts
}

/// The facts of a section. Files count wherever they stand, the rest only in `about`.
pub fn of_section(page: &Page, about: &[Range<usize>], whole: Range<usize>) -> Vec<Fact> {
    let mut found = read(page, about);
    let all = read(page, &[whole]).into_iter();
    found.extend(all.filter(|fact| fact.label == Label::Files));
    found
}

pub fn values(facts: &[Fact], label: Label) -> impl Iterator<Item = &str> {
    let labelled = facts.iter().filter(move |fact| fact.label == label);
    labelled.map(|fact| fact.value.as_str())
}

/// What the lines of a text give under `Title` or `Summary`.
pub fn titles<'p>(page: &Page<'p>, text: Range<usize>) -> Vec<&'p str> {
    let is_title = |name: &str| ["title", "summary"].contains(&name.trim().to_lowercase().as_str());
    let fields = page
        .worded(text)
        .filter_map(|line| label_and_value(page.prose[line]));
    let titles = fields.filter(|(name, value)| is_title(name) && !value.is_empty());
    titles.map(|(_, value)| value).collect()
}

/// The facts that start on the first line of `rest`.
fn at(page: &Page, rest: Range<usize>) -> Vec<Fact> {
    let index = rest.start;
    let line = page.prose[index];
    let below = &page.prose[index + 1..rest.end];
    if line.trim_start().starts_with('|') || is_quoted(page, index) {
        return Vec::new();
    }
    if let [first, others @ ..] = page.blocks(rest.clone())
        && let Shape::Heading { text, .. } = first.shape
        && first.lines.start == index
        && let Some(label) = Label::named(text)
    {
        let next = others
            .iter()
            .find(|it| matches!(it.shape, Shape::Heading { .. }));
        let section = first.lines.end..next.map_or(rest.end, |next| next.lines.start);
        return Vec::from_iter(Fact::new(label, &page.prose[section].join("\n"), index));
    }
    let mut facts = Vec::new();
    let notice = regex!(
        r"(?i)^[^\p{L}\p{N}]*((?:super[sc]eded|reverted|rolled back)[*_]*(?:\s[—–-]|\son\s|\.|$).*)"
    );
    if let Some(found) = notice.captures(line) {
        facts.extend(Fact::new(Label::Outcome, &found[1], index));
    }
    for field in fields(line).lines() {
        let Some((name, value)) = label_and_value(field) else {
            continue;
        };
        let Some(label) = Label::named(name) else {
            continue;
        };
        let mut value = value.to_owned();
        if !says_something(label, &value) {
            value = value_below(line, below);
        } else if is_unfinished(&value)
            && let Some(next) = below.first()
        {
            value = format!("{value} {}", next.trim_start());
        }
        facts.extend(Fact::new(label, &value, index));
    }
    facts
}

/// Whether a line is in a quotation that a colon introduces. Those are someone else's words.
fn is_quoted(page: &Page, index: usize) -> bool {
    let is_quote = |line: &str| line.trim_start().starts_with('>');
    let mut above = page.prose[..index].iter().rev().map(|line| line.trim());
    is_quote(page.prose[index])
        && above
            .find(|line| !line.is_empty() && !is_quote(line))
            .is_some_and(|line| line.ends_with(':') && !line.starts_with('#'))
}

/// Whether a value must go on in the next line.
fn is_unfinished(value: &str) -> bool {
    value.ends_with(',') || value.ends_with(" by")
}

/// A line such as `Date: … · Status: …`, with each field on a line of its own.
fn fields(line: &str) -> String {
    let starts = regex!(
        r"(?x) (?:\s[|·•]\s|<br\s*/?>) (?<any>)
        | \s (?<bold>\*\*\p{L}[^*:]{0,30}(?::\*\*|\*\*:))
        | [.,;—–(]\s* (?<plain>(?i:status|date|files?):)"
    );
    starts.replace_all(line, "\n$bold$plain").into_owned()
}

fn label_and_value(field: &str) -> Option<(&str, &str)> {
    let labelled = regex!(
        r"(?x)^[^\p{L}\p{N}]* (?<name>\p{L}[\p{L}\ ()/_-]{0,30}?) (?:\([^()]*\))?
        (?: [*_`]*\s*[:：](?:\*\*|__|\*|_\s)? | \.?\*\* ) (?<value>.*)"
    );
    let sentence = regex!(r"(?i)^[\W_]*(?<name>super[sc]ede(?:s|d by)) (?<value>.+)");
    let parts = sentence
        .captures(field)
        .or_else(|| labelled.captures(field))?;
    Some((
        parts.name("name")?.as_str(),
        parts.name("value")?.as_str().trim(),
    ))
}

/// The list below a label that stands alone, or else the next line.
fn value_below(label: &str, below: &[&str]) -> String {
    let lines = below.iter().skip_while(|line| line.trim().is_empty());
    let is_item = page::list_item(label).is_some();
    let is_inside = |line: &str| {
        let is_deeper = page::indent(line) > page::indent(label);
        is_deeper || (!is_item && page::list_item(line).is_some())
    };
    let list: Vec<_> = lines
        .clone()
        .copied()
        .take_while(|it| is_inside(it))
        .collect();
    if !list.is_empty() || is_item {
        return list.join("\n");
    }
    let is_value = |line: &&str| label_and_value(line).is_none() && !line.starts_with('#');
    let next = lines.copied().next().filter(is_value);
    next.unwrap_or_default().to_owned()
}

fn in_table(table: &Table, range: &Range<usize>) -> Vec<Fact> {
    let rows = table.rows_in(range);
    if rows.is_empty() {
        return Vec::new();
    }
    let labels: Vec<_> = table.names.iter().map(|it| Label::of_column(it)).collect();
    let is_a_label = |label: &Option<Label>| !matches!(label, None | Some(Label::Title));
    let has_labels_on_top = rows.len() == 1 && labels.iter().all(is_a_label);
    let mut facts = Vec::new();
    if table.has_labels_on_the_left() {
        // The first fact is often written as the header.
        let header = (table.header.start, table.names.clone());
        let fact = |(line, cells): &(usize, Vec<String>)| {
            Fact::new(Label::named(&cells[0])?, cells.get(1)?, *line)
        };
        return [header].iter().chain(rows).filter_map(fact).collect();
    }
    for (line, cells) in rows {
        facts.extend(in_row(&labels, cells, *line));
    }
    facts.retain(|fact| has_labels_on_top || fact.label == Label::Files);
    facts
}

pub fn in_row(labels: &[Option<Label>], cells: &[String], line: usize) -> Vec<Fact> {
    let pairs = labels.iter().zip(cells);
    let facts = pairs.filter_map(|(label, cell)| Fact::new((*label)?, cell, line));
    facts.collect()
}
