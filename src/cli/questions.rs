//! The kinds of question that `hcl` asks at a terminal.

use anstyle::Style;
use hcl_base::error::{Error, Result};
use hcl_base::secret::{self, Strength};
use inquire::list_option::ListOption;
use inquire::{InquireError, MultiSelect, Select};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

use super::terminal::{DIM, GREEN, RED, legible, paint};
use crate::entry::is_placeholder;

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

/// Why an answer will not do.
pub trait Objection: Fn(&str) -> Option<&'static str> + Clone + 'static {}

impl<F: Fn(&str) -> Option<&'static str> + Clone + 'static> Objection for F {}

/// A line of text, which may be empty.
pub fn optional(label: &str, help: &str, objection: impl Objection) -> Result<String> {
    edited(label, help, "", objection)
}

/// A line of text that starts out as `offered`.
pub fn edited(label: &str, help: &str, offered: &str, objection: impl Objection) -> Result<String> {
    let mut answer = read_line(label, help, DIM, offered)?;
    loop {
        let why = if secret::find(&answer, Strength::Sure).is_empty() {
            objection(&answer)
        } else {
            Some("This holds a credential; take it out")
        };
        let Some(why) = why else {
            return Ok(answer.trim().to_owned());
        };
        answer = read_line(label, why, RED, &answer)?;
    }
}

/// With the shell's editing keys. `typed` is there to be edited.
fn read_line(label: &str, help: &str, help_style: Style, typed: &str) -> Result<String> {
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
    let mut editor = DefaultEditor::with_config(config).map_err(unread)?;
    let line = editor.readline_with_initial(&(plain, styled), (typed, ""));
    line.map_err(unread)
}

fn unread(cause: ReadlineError) -> Error {
    match cause {
        ReadlineError::Interrupted | ReadlineError::Eof => stopped(),
        other => cannot_ask(other),
    }
}

pub fn required(label: &str, help: &str, objection: impl Objection) -> Result<String> {
    optional(label, help, move |answer| {
        if is_placeholder(answer) {
            return Some("This is required. Ctrl-C stops, and saves a draft");
        }
        objection(answer)
    })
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
