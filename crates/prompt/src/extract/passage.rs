//! A text of a program as it is written, and the calls whose texts are not for the model.

use hcl_base::text::regex;

use super::prose::is_prose;
use crate::{Lines, Origin};

/// Whether a function of this name, with what it is called on, logs, prints or fails.
pub fn is_report(callee: &str) -> bool {
    let on_logger = regex!(
        r"(?x-u) (?:^|[.:_]) (?i:s?log|logger|logging|console|warnings|errors|stderr|stdout) [.:]
        | [a-z]Logger[.:] "
    );
    let reports = regex!(
        r"(?x-u) (?:^|[.:]) _* (?:
            (?i: [ep]?print(?:ln|f)? | s?echo | puts | log | debug | info | warn(?:ing)? | err
               | (?:error|fatal|panic|warn|info|debug|log)(?:f|ln)? | exception | critical | exit
               | bail | anyhow | ensure | expect | unreachable | unimplemented | todo )
            | (?:log|print|assert|debug_assert)(?:[_A-Z]\w*)?
            | [A-Z]\w*(?:Error|Exception|Warning) | Exception
        ) !? $"
    );
    on_logger.is_match(callee) || reports.is_match(callee)
}

/// Whether an argument is what argparse, Click or Typer shows for `--help`. An option's default may
/// be a prompt, and a tool has a `description` too.
pub fn is_help<'t>(key: &str, callee: impl FnOnce() -> Option<&'t str>) -> bool {
    let takers = match key {
        "help" | "short_help" | "epilog" | "usage" => regex!(
            r"(?-u)\b(?:ArgumentParser|add_(?:argument|(?:sub)?parsers?|typer)|Typer|[oO]ption|[aA]rgument|command|group|callback)$"
        ),
        "description" => {
            regex!(r"(?-u)\b(?:ArgumentParser|add_(?:argument_group|(?:sub)?parsers?))$")
        }
        _ => return false,
    };
    callee().is_some_and(|callee| takers.is_match(callee))
}

/// Pieces of text, each on the line of the file that it is written on.
pub struct Passage {
    lines: Lines,
    origin: Origin,
}

impl Passage {
    pub fn new(file: &str) -> Self {
        Self {
            lines: Lines::default(),
            origin: Origin {
                file: file.into(),
                line: 0,
            },
        }
    }

    /// Source text from `line` on, with each of its lines passed through `decode`.
    pub fn push(&mut self, source: &str, line: usize, decode: impl Fn(&str) -> String) {
        for (line, written) in (line..).zip(source.split_inclusive('\n')) {
            self.origin.line = line;
            for (index, part) in decode(written).split('\n').enumerate() {
                if index > 0 || self.lines.0.is_empty() {
                    self.break_line();
                }
                self.go_on(part);
            }
        }
    }

    pub fn break_line(&mut self) {
        self.lines.0.push((String::new(), self.origin.clone()));
    }

    /// A text that is wrapped in the file is wrapped here too, but never inside a word.
    fn go_on(&mut self, part: &str) {
        let Some((text, origin)) = self.lines.0.last_mut() else {
            return;
        };
        let is_between_words = text.ends_with(' ') || part.starts_with(' ');
        let is_wrapped = origin.line < self.origin.line && is_between_words;
        if text.trim().is_empty() {
            origin.line = self.origin.line;
            text.push_str(part);
        } else if is_wrapped && !part.trim().is_empty() {
            text.truncate(text.trim_end().len());
            let rest = part.trim_start().to_owned();
            self.lines.0.push((rest, self.origin.clone()));
        } else {
            text.push_str(part);
        }
    }

    /// Texts that stand inside this one, each as a paragraph of its own.
    pub fn insert(&mut self, inner: Lines) {
        self.lines = std::mem::take(&mut self.lines).trim_end();
        self.break_line();
        self.lines.0.extend(inner.0);
        self.break_line();
        self.break_line();
    }

    /// The items of a list are not prose merely because there are three of them.
    pub fn is_prose(&self, is_list: bool) -> bool {
        if is_list {
            self.lines.0.iter().any(|(line, _)| is_prose(line))
        } else {
            is_prose(&self.lines.text())
        }
    }

    pub fn into_lines(self) -> Lines {
        self.lines.trim()
    }
}
