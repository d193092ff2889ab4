//! String values as source code builds them, with the row on which each of their lines is written.

use crate::prompt::Lines;
use crate::text::regex;

#[derive(Clone, Default)]
pub struct Literal {
    lines: Vec<(String, usize)>,
    /// Whether any of it is a string in the source, and not only placeholders.
    pub is_text: bool,
}

impl Literal {
    /// Text that is written on one row, though it may hold line breaks.
    pub fn push(&mut self, text: &str, row: usize) {
        for (index, part) in text.split('\n').enumerate() {
            match self.lines.last_mut().filter(|_| index == 0) {
                Some((line, at)) => {
                    *at = if line.is_empty() { row } else { *at };
                    line.push_str(part);
                }
                None => self.lines.push((part.to_owned(), row)),
            }
        }
    }

    /// Source text from `row` on, with each row passed through `decode`.
    pub fn push_source(&mut self, source: &str, row: usize, decode: impl Fn(&str) -> String) {
        (row..)
            .zip(source.split_inclusive('\n'))
            .for_each(|(row, part)| self.push(&decode(part), row));
    }

    pub fn append(&mut self, other: &Self) {
        for (index, (line, row)) in other.lines.iter().enumerate() {
            self.push(if index == 0 { "" } else { "\n" }, *row);
            self.push(line, *row);
        }
        self.is_text |= other.is_text;
    }

    pub fn len(&self) -> usize {
        self.lines.iter().map(|(line, _)| line.len() + 1).sum()
    }

    pub fn text(&self) -> String {
        self.lines
            .iter()
            .map(|(line, _)| line.as_str())
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn into_lines(self, file: &str) -> Lines {
        let mut lines = Lines::of(&self.text(), file, 1);
        lines
            .0
            .iter_mut()
            .zip(self.lines)
            .for_each(|((_, origin), (_, row))| origin.line = row + 1);
        lines
    }

    pub fn trim(self, start: bool, end: bool) -> Self {
        let is_text = self.is_text;
        let lines = self.into_lines("");
        let lines = if start { lines.trim_start() } else { lines };
        let lines = if end { lines.trim_end() } else { lines };
        Self {
            lines: lines
                .0
                .into_iter()
                .map(|(line, origin)| (line, origin.line - 1))
                .collect(),
            is_text,
        }
    }

    /// A template writes its own sign twice to mean it once.
    pub fn undouble(mut self, sign: &str) -> Self {
        for (line, _) in &mut self.lines {
            *line = line.replace(&sign.repeat(2), sign);
        }
        self
    }

    /// As Python's `format`, with only the slots filled whose text is known.
    pub fn format(&self, known: impl Fn(&str) -> Option<Self>) -> Self {
        let mut filled = Self {
            is_text: self.is_text,
            ..Self::default()
        };
        for (index, (line, row)) in self.lines.iter().enumerate() {
            filled.push(if index == 0 { "" } else { "\n" }, *row);
            for part in regex!(r"\{\{|\}\}|\{[A-Za-z0-9_]+\}|[^{}]+|[{}]")
                .find_iter(line)
                .map(|part| part.as_str())
            {
                let slot = part
                    .strip_prefix('{')
                    .and_then(|slot| slot.strip_suffix('}'));
                match slot.and_then(&known) {
                    Some(text) => filled.append(&text),
                    None => filled.push(
                        if matches!(part, "{{" | "}}") {
                            &part[1..]
                        } else {
                            part
                        },
                        *row,
                    ),
                }
            }
        }
        filled
    }

    /// Removes the indentation that all lines from `first` on share.
    pub fn dedent(mut self, first: usize) -> Self {
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let shared = self
            .lines
            .iter()
            .skip(first)
            .filter(|(line, _)| !line.trim().is_empty())
            .map(|(line, _)| indent(line))
            .min();
        for (line, _) in self.lines.iter_mut().skip(first) {
            line.drain(
                ..if line.trim().is_empty() {
                    line.len()
                } else {
                    shared.unwrap_or(0)
                },
            );
        }
        self
    }
}

/// Decodes backslash escapes. Python keeps the backslash of one that it does not know, and JavaScript drops it.
pub fn unescape(source: &str, is_python: bool) -> String {
    let escapes = regex!(
        r"(?s)\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|u\{[0-9a-fA-F]+\}|N\{[A-Za-z0-9 -]+\}|[0-7]{1,3}|.)"
    );
    let decode = |found: &regex::Captures| {
        let escape = &found[0][1..];
        let code = |digits: &str, radix| {
            u32::from_str_radix(digits, radix)
                .ok()
                .and_then(char::from_u32)
                .unwrap_or('\u{fffd}')
                .to_string()
        };
        let simple = "ntrbfv\\'\""
            .find(escape)
            .filter(|_| escape.len() == 1)
            .and_then(|index| "\n\t\r\u{8}\u{c}\u{b}\\'\"".get(index..=index));
        match escape.chars().next() {
            _ if let Some(simple) = simple => simple.to_owned(),
            Some('\n') => String::new(),
            Some('a') if is_python => "\u{7}".to_owned(),
            Some('0'..='7') => code(escape, 8),
            Some('u') if let Some((high, low)) = escape[1..].split_once("\\u") => {
                String::from_utf16_lossy(
                    &[high, low].map(|unit| u16::from_str_radix(unit, 16).unwrap_or_default()),
                )
            }
            Some('N')
                if is_python
                    && let Some(named) =
                        unicode_names2::character(escape[1..].trim_matches(['{', '}'])) =>
            {
                named.to_string()
            }
            Some('U') if !is_python => escape.to_owned(),
            Some('x' | 'u' | 'U') if escape.len() > 1 => {
                code(escape[1..].trim_matches(['{', '}']), 16)
            }
            _ => if is_python { &found[0] } else { escape }.to_owned(),
        }
    };
    escapes.replace_all(source, decode).into_owned()
}
