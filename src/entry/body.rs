//! An entry's prose: its title and sections.
//!
//! A line of a user's text that would read as structure is written with a backslash in front, as Markdown does it,
//! and read back without.

use std::collections::BTreeMap;

use super::{EntryId, Section};
use crate::markdown::{self, Fences};
use crate::text;

/// Starts the comments with which a draft asks for what is missing.
const PROMPT: &str = "<!-- hcl:";

#[derive(Debug, Clone, Default)]
pub struct Body {
    pub title: String,
    /// Text that stands under no label.
    pub preamble: String,
    sections: BTreeMap<Section, (usize, String)>,
}

impl Body {
    pub(super) fn parse(text: &str, first_line: usize, id: Option<&EntryId>) -> Self {
        let (mut body, mut current, mut fences) = (Self::default(), None, Fences::default());
        let mut title = None;
        for (number, mut line) in (first_line..).zip(text.lines()) {
            if !fences.is_code(line) {
                if let Some((section, rest)) = Section::opened_by(line) {
                    body.sections
                        .entry(section)
                        .or_insert((number, String::new()));
                    (current, line) = (Some(section), rest);
                } else if let (None, None, Some((1, heading))) =
                    (title, current, markdown::heading(line))
                {
                    title = Some(heading);
                    continue;
                } else if line.starts_with(PROMPT) && line.trim_end().ends_with("-->") {
                    continue;
                } else if is_structure(line) {
                    line = line.strip_prefix('\\').unwrap_or(line);
                }
            }
            let section = current.and_then(|section| body.sections.get_mut(&section));
            section
                .map_or(&mut body.preamble, |(_, text)| text)
                .extend([line, "\n"]);
        }
        for text in body
            .sections
            .values_mut()
            .map(|(_, text)| text)
            .chain([&mut body.preamble])
        {
            *text = trim(text).to_owned();
        }
        body.title = without_id(title.unwrap_or_default(), id).to_owned();
        body
    }

    pub fn get(&self, section: Section) -> Option<&str> {
        self.sections
            .get(&section)
            .map(|(_, text)| text.as_str())
            .filter(|text| !text.is_empty())
    }

    pub fn set(&mut self, section: Section, text: &str) {
        self.sections
            .insert(section, (1, trim(&text::unix_lines(text)).to_owned()));
    }

    /// A section's own text, and what follows it under a heading or a label that `hcl` does not know.
    pub fn parts(&self, section: Section) -> (&str, &str) {
        let text = self.get(section).unwrap_or_default();
        // Hypotheses often start with a label.
        let is_label = |line| {
            section != Section::Reasoning
                && text::regex!(r"^\*\*[^*]+(?:[.:]\*\*|\*\*:)").is_match(line)
        };
        let foreign = markdown::prose_at(text).find(|(at, line)| {
            markdown::heading(line).is_some() || (text[..*at].ends_with("\n\n") && is_label(line))
        });
        text.split_at(foreign.map_or(text.len(), |(at, _)| at))
    }

    /// The line of a section's label, or the first line.
    pub fn line_of(&self, section: Section) -> usize {
        self.sections.get(&section).map_or(1, |(line, _)| *line)
    }

    pub fn sections(&self) -> impl Iterator<Item = (Section, &str)> {
        Section::ALL
            .into_iter()
            .filter_map(|section| Some((section, self.get(section)?)))
    }

    /// The Markdown. Each section in `ask_for` gets a prompt that says what belongs in it.
    pub fn render(&self, id: Option<&EntryId>, ask_for: &[Section]) -> String {
        let title = self.title.trim().replace(['\r', '\n'], " ");
        let mut blocks = vec![match id {
            Some(id) => format!("# {id} — {title}"),
            None if title.is_empty() => {
                format!("# \n{PROMPT} Put the title after the # above: the change, in one line -->")
            }
            None => format!("# {title}"),
        }];
        blocks.extend((!self.preamble.is_empty()).then(|| escape(&self.preamble)));
        for section in Section::ALL {
            let mut block = format!("**{}.**", section.label());
            let asked = ask_for.contains(&section);
            if asked {
                block += &format!("\n{PROMPT} {} -->", section.prompt());
            }
            match self.get(section) {
                Some(text) => block.extend([
                    if asked || starts_a_block(text) {
                        "\n\n"
                    } else {
                        " "
                    },
                    &escape(text),
                ]),
                None if asked => {}
                None => continue,
            }
            blocks.push(block);
        }
        format!("\n{}\n", blocks.join("\n\n"))
    }
}

/// Drops blank lines at the start and all white space at the end.
fn trim(text: &str) -> &str {
    let indent = text.len() - text.trim_start().len();
    text[text[..indent].rfind('\n').map_or(0, |end| end + 1)..].trim_end()
}

fn without_id<'a>(heading: &'a str, id: Option<&EntryId>) -> &'a str {
    let rest = id.and_then(|id| {
        let (start, rest) = heading.split_at_checked(id.as_str().len())?;
        (start.eq_ignore_ascii_case(id.as_str()) && !rest.starts_with(char::is_alphanumeric))
            .then_some(rest.trim_start())
    });
    rest.map_or(heading, |rest| {
        rest.strip_prefix("--")
            .or(rest.strip_prefix(['—', '–', '-', ':']))
            .unwrap_or(rest)
            .trim()
    })
}

/// Whether a line, after any backslashes, means something to the reader above.
fn is_structure(line: &str) -> bool {
    let line = line.trim_start_matches('\\');
    Section::opened_by(line).is_some()
        || markdown::fence(line).is_some()
        || line.starts_with(PROMPT)
        || line.starts_with("<<<<<<< ")
}

fn starts_a_block(text: &str) -> bool {
    let first = text.lines().next().unwrap_or_default();
    is_structure(first) || text::regex!(r"^(?:\s|[-*+>#|]|[0-9]+[.)] )").is_match(first)
}

fn escape(text: &str) -> String {
    let mut lines = text.split('\n');
    let mut escaped = Vec::new();
    // Once a fence is left open, the later ones are escaped too, which keeps this linear.
    let mut fences_close = true;
    while let Some(line) = lines.next() {
        let mut fences = Fences::default();
        if fences_close && fences.is_code(line) {
            let length = lines
                .clone()
                .position(|line| fences.is_code(line) && !fences.is_open());
            fences_close = length.is_some();
            if let Some(length) = length {
                escaped.extend(
                    std::iter::once(line)
                        .chain(lines.by_ref().take(length + 1))
                        .map(str::to_owned),
                );
                continue;
            }
        }
        escaped.push(if is_structure(line) {
            format!("\\{line}")
        } else {
            line.to_owned()
        });
    }
    escaped.join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn awkward_text() -> impl Strategy<Value = String> {
        let pieces = [
            "\n",
            "\n",
            "\n",
            " ",
            "\\",
            "```",
            "````text",
            "~~~",
            "---",
            "**Result.**",
            "## Smoking gun",
            "# T",
            "x",
            "**result**: ",
            "<!-- hcl: a -->",
            "<<<<<<< HEAD",
            "1. ",
            "é漢",
            "\u{1b}[31m",
            "\t",
            "|",
        ];
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..14)
            .prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn any_text_reads_back_the_same(texts in prop::collection::vec(awkward_text(), 3), asked: bool) {
            let mut body = Body { title: "— # a".into(), ..Body::default() };
            let sections = [Section::Signal, Section::Change, Section::Risk];
            sections.iter().zip(&texts).for_each(|(section, text)| body.set(*section, text));
            let id = "E-1".parse().ok();
            let read = Body::parse(&body.render(id.as_ref(), if asked { &Section::ALL } else { &[] }), 1, id.as_ref());
            prop_assert_eq!(&read.title, &body.title);
            prop_assert_eq!(read.sections().collect::<Vec<_>>(), body.sections().collect::<Vec<_>>());
        }
    }

    #[test]
    fn labels_are_read_in_every_style_but_not_in_code() {
        let text = "# t\n**RESULT:** a\n**smoking gun**: b\n## Change made\nc\n```\n**Result.** d\n```\n**Result** of it";
        let body = Body::parse(text, 1, None);
        assert_eq!(body.get(Section::Result), Some("a"));
        assert_eq!(body.get(Section::SmokingGun), Some("b"));
        assert_eq!(
            body.get(Section::Change),
            Some("c\n```\n**Result.** d\n```\n**Result** of it")
        );
    }
}
