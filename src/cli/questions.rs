//! The kinds of question that `hcl` asks at a terminal.

use std::cell::RefCell;

use anstyle::Style;
use hcl_base::error::{Error, Result};
use hcl_base::secret::{self, Strength};
use inquire::list_option::ListOption;
use inquire::{InquireError, MultiSelect, Select};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{Behavior, Config, Editor, Helper};

use super::terminal::{DIM, GREEN, RED, legible, paint};

pub fn unanswered(cause: InquireError) -> Error {
    match cause {
        InquireError::OperationInterrupted | InquireError::OperationCanceled => stopped(),
        other => cannot_ask(other),
    }
}

fn stopped() -> Error {
    Error::new("stopped; the entry was not written")
}

fn cannot_ask(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot ask at this terminal: {cause}"))
}

/// A question for a line of text.
pub struct Line<'a> {
    pub label: &'a str,
    pub help: &'a str,
    /// Why an answer will not do.
    pub objection: &'a dyn Fn(&str) -> Option<&'static str>,
}

impl Line<'_> {
    /// The answer starts out as `typed`, which holds what was on the line even after an error.
    pub fn ask(&self, typed: &mut String) -> Result<()> {
        read_line(self.label, self.help, DIM, typed)?;
        loop {
            let why = if secret::find(typed, Strength::Sure).is_empty() {
                (self.objection)(typed)
            } else {
                Some("This holds a credential; take it out")
            };
            let Some(why) = why else {
                return Ok(());
            };
            read_line(self.label, why, RED, typed)?;
        }
    }
}

/// Sees the line after each key, since rustyline drops it at Ctrl-C.
struct Watcher(RefCell<String>);

impl Hinter for Watcher {
    type Hint = String;

    fn hint(&self, line: &str, _: usize, _: &rustyline::Context<'_>) -> Option<String> {
        self.0.replace(line.to_owned());
        None
    }
}

impl Completer for Watcher {
    type Candidate = String;
}

impl Highlighter for Watcher {}

impl Validator for Watcher {}

impl Helper for Watcher {}

/// With the shell's editing keys.
fn read_line(label: &str, help: &str, help_style: Style, typed: &mut String) -> Result<()> {
    let size = terminal_size::terminal_size_of(std::io::stderr());
    let width = size.map_or(usize::MAX, |(columns, _)| usize::from(columns.0));
    let options = textwrap::Options::new(width)
        .initial_indent("  ")
        .subsequent_indent("  ");
    let help = textwrap::fill(&legible(help), options);
    let plain = format!("? {label}\n{help}\n> ");
    let styled = format!(
        "{} {label}\n{}\n> ",
        paint(GREEN, "?"),
        paint(help_style, &help)
    );
    // Stdout is for results, and may be a pipe.
    let config = Config::builder().behavior(Behavior::PreferTerm).build();
    let mut editor = Editor::<_, DefaultHistory>::with_config(config).map_err(unread)?;
    editor.set_helper(Some(Watcher(typed.clone().into())));
    let line = editor.readline_with_initial(&(plain, styled), (typed, ""));
    *typed = editor.helper().expect("it was set").0.take();
    *typed = line.map_err(unread)?;
    Ok(())
}

fn unread(cause: ReadlineError) -> Error {
    match cause {
        ReadlineError::Interrupted | ReadlineError::Eof => stopped(),
        other => cannot_ask(other),
    }
}

/// The positions of the ticked choices. The first `ticked` of them start out so.
pub fn tick(question: &str, choices: &[String], ticked: usize) -> Result<Vec<usize>> {
    let choices = choices.iter().map(|choice| legible(choice)).collect();
    let defaults: Vec<_> = (0..ticked).collect();
    let question = MultiSelect::new(question, choices)
        .with_default(&defaults)
        .with_page_size(10)
        .with_help_message("Space ticks or unticks a file, and Enter goes on");
    let answers = question.raw_prompt().map_err(unanswered)?;
    Ok(answers.iter().map(|answer| answer.index).collect())
}

/// The position of the choice. Typing narrows the list to those whose first word fits.
pub fn select(question: &str, choices: Vec<String>) -> Result<usize> {
    let first_word = |choice: &str| {
        choice
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let score = |typed: &str, _: &String, choice: &str, position: usize| {
        let fits = first_word(choice)
            .to_lowercase()
            .contains(&typed.to_lowercase());
        fits.then_some(-(position as i64))
    };
    let answer = |choice: ListOption<&String>| first_word(choice.value);
    let choices = choices.iter().map(|choice| legible(choice)).collect();
    let question = Select::new(question, choices)
        .with_page_size(10)
        .with_scorer(&score)
        .with_formatter(&answer);
    Ok(question.raw_prompt().map_err(unanswered)?.index)
}
