//! Output. Results go to stdout and all else to stderr; users' text is made printable on its way.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::error::{Error, Result};
use crate::git::Env;
use crate::ops::Workspace;
use crate::text;
use crate::tree::RepoPath;

pub const BOLD: Style = Style::new().bold();
pub const HEADING: Style = BOLD.underline();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const PLAIN: Style = Style::new();

/// Text in a style, with no control characters of its own.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", text::printable(&text.to_string()))
}

pub struct Terminal {
    /// What `-C` named.
    folder: Option<PathBuf>,
    /// `None` when stdout is a pipe or a file, where lines are not wrapped.
    pub width: Option<usize>,
}

impl Terminal {
    pub fn new(folder: Option<PathBuf>, env: &Env) -> Self {
        let measured = || comfy_table::Table::new().width().map(usize::from);
        let width = measured()
            .or_else(|| env.get("COLUMNS")?.parse().ok())
            .filter(|width| *width >= 20);
        Self { folder, width }
    }

    pub fn is_interactive(&self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    /// Prints lines that [`paint`] made.
    pub fn print(&self, text: &str) -> Result<()> {
        let end = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        written(
            anstream::stdout()
                .lock()
                .write_all([text, end].concat().as_bytes()),
        )
    }

    /// Prints a file's content: exactly into a pipe, and made printable on a terminal.
    pub fn raw(&self, text: &str) -> Result<()> {
        let mut stdout = std::io::stdout().lock();
        let text = if stdout.is_terminal() {
            text::printable(text)
        } else {
            text.into()
        };
        written(
            stdout
                .write_all(text.as_bytes())
                .and_then(|()| stdout.flush()),
        )
    }

    pub fn json(&self, value: &impl Serialize) -> Result<()> {
        let json =
            serde_json::to_string_pretty(value).map_err(|cause| Error::new(cause.to_string()))?;
        self.raw(&(json + "\n"))
    }

    /// Prints lines that [`paint`] made, to stderr.
    pub fn aside(&self, text: &str) {
        let _ = writeln!(anstream::stderr(), "{}", text.trim_end_matches('\n'));
    }

    pub fn note(&self, text: impl Display) {
        self.aside(&self.labelled(CYAN, "note", &text.to_string()));
    }

    pub fn error(&self, error: &Error) {
        self.aside(
            &[
                super::diagnostics::text(&error.broken, self, None),
                if error.message.is_empty() {
                    String::new()
                } else {
                    self.labelled(RED.bold(), "error", &error.message)
                },
                error
                    .hint
                    .as_ref()
                    .map(|hint| self.labelled(CYAN, "hint", hint))
                    .unwrap_or_default(),
            ]
            .concat(),
        );
    }

    /// `label: text`, wrapped. An indented line is a command to paste, and stays whole.
    pub fn labelled(&self, style: Style, label: &str, text: &str) -> String {
        let indent = " ".repeat(label.len() - label.trim_start().len() + 2);
        let mut lines = text.lines();
        let first = self.wrap(
            &format!("{label}: {}", lines.next().unwrap_or_default()),
            "",
            &indent,
        );
        let first = first
            .strip_prefix(label)
            .map_or(first.clone(), |rest| paint(style, label) + rest);
        lines.fold(first, |done, line| {
            match line
                .strip_prefix("  ")
                .filter(|line| line.starts_with("hcl ") || line.starts_with("git "))
            {
                Some(command) => {
                    format!("{done}{indent}  {}\n", paint(BOLD, self.command(command)))
                }
                None => done + &self.wrap(line, &indent, &indent),
            }
        })
    }

    /// Breaks each line of a text at spaces. Every line ends in `\n`.
    pub fn wrap(&self, text: &str, first: &str, rest: &str) -> String {
        let (mut wrapped, mut indent) = (String::new(), first);
        for line in text::printable(text).split('\n') {
            let mut row = indent.to_owned();
            for word in line.split_inclusive(' ') {
                if row.trim() != indent.trim()
                    && self
                        .width
                        .is_some_and(|width| row.width() + word.trim_end().width() > width)
                {
                    wrapped.extend([row.trim_end(), "\n"]);
                    (row, indent) = (rest.to_owned(), rest);
                }
                row.push_str(word);
            }
            wrapped.extend([row.trim_end(), "\n"]);
            indent = rest;
        }
        wrapped
    }

    /// A command as the user's shell must have it, which is elsewhere when `-C` was given.
    pub fn command(&self, command: &str) -> String {
        match (&self.folder, command.split_once(' ')) {
            (Some(folder), Some((program, rest))) => {
                format!(
                    "{program} -C {} {rest}",
                    text::quote(&folder.to_string_lossy())
                )
            }
            _ => command.to_owned(),
        }
    }

    /// A path as the user's shell must have it.
    pub fn path(&self, workspace: &Workspace, path: &RepoPath) -> String {
        let relative = workspace.relative(path);
        self.folder.as_ref().map_or(relative.clone(), |folder| {
            folder.join(relative).display().to_string()
        })
    }

    /// Shows how far a long job has come.
    pub fn progress(&self, done: usize, total: usize) {
        if total >= 2000 && std::io::stderr().is_terminal() {
            let line = if done < total {
                format!("indexing entries: {done} of {total}")
            } else {
                String::new()
            };
            let _ = write!(std::io::stderr(), "\r{line:40}\r");
        }
    }
}

/// A reader that has seen enough, such as `head`, is no error.
fn written(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::io("write to", "stdout", &cause))
        }
        _ => Ok(()),
    }
}
