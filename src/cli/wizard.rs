//! Asks for what an entry still lacks, and for nothing that git knows.

use std::path::Path;

use inquire::validator::Validation;
use inquire::{InquireError, Select, Text};

use super::show::{headline, styled};
use super::terminal::{BOLD, DIM, Terminal};
use crate::entry::{Kind, Phenotype, Section, Status, is_placeholder};
use crate::error::{Error, Result};
use crate::ops::input;
use crate::ops::new::Job;
use crate::ops::{Workspace, World};
use crate::rules::no_signal;
use crate::trace::Turns;
use crate::{secret, text};

impl From<InquireError> for Error {
    fn from(cause: InquireError) -> Self {
        match cause {
            InquireError::OperationInterrupted | InquireError::OperationCanceled => {
                Error::new("stopped; the entry was not written")
            }
            other => Error::new(format!("cannot ask at this terminal: {other}")),
        }
    }
}

/// Each answer goes into the draft at once, so that Ctrl-C loses none.
pub fn ask(job: &mut Job, workspace: &Workspace, terminal: &Terminal) -> Result<()> {
    ask_place(job, terminal)?;
    if job.draft.body.title.trim().is_empty() {
        let help = if job.draft.kind() == Kind::Change {
            "The change, in one line"
        } else {
            "What you saw, in one line"
        };
        job.draft.body.title = required("Title:", help, |_| None)?;
    }
    let was_complete = job.knows_phenotype && job.draft.missing().is_empty();
    if !job.knows_phenotype {
        let named = Phenotype::ALL
            .iter()
            .map(|phenotype| format!("{phenotype:15} {}", phenotype.meaning()));
        let choice = select(
            "What did the agent do wrong?",
            named.chain([format!("{:15} nothing, or none of these", "none")]),
        )?;
        job.draft.fields.phenotype = Phenotype::ALL.get(choice).copied();
    }
    show_earlier(job, terminal, !was_complete)?;
    // A trace that is given for the signal also answers the next question.
    while let Some(section) = job.draft.missing().first().copied() {
        match section {
            Section::Signal => ask_signal(job, workspace, terminal),
            Section::Reasoning => ask_hypotheses(job),
            Section::Result => ask_result(job, workspace, terminal),
            _ => required(&format!("{}:", section.label()), section.prompt(), |_| None)
                .map(|answer| job.draft.body.set(section, &answer)),
        }?;
    }
    Ok(())
}

/// The files that an answer names, if it is nothing but `count` of them.
fn files_in(answer: &str, folder: &Path, count: usize) -> Option<Vec<String>> {
    let words = shlex::split(answer)
        .filter(|words| words.len() == count)
        .unwrap_or_else(|| vec![answer.trim().to_owned()]);
    let expand = |word: String| {
        word.strip_prefix("~/")
            .zip(std::env::home_dir())
            .map_or(word.clone(), |(rest, home)| {
                home.join(rest).display().to_string()
            })
    };
    Some(words.into_iter().map(expand).collect::<Vec<_>>()).filter(|files| {
        files.len() == count && files.iter().all(|file| folder.join(file).is_file())
    })
}

fn ask_signal(job: &mut Job, workspace: &Workspace, terminal: &Terminal) -> Result<()> {
    let (traces, folder) = (
        job.draft.fields.trace_refs.clone(),
        workspace.world.folder.clone(),
    );
    let exempt = no_signal::is_exempt(job.draft.kind(), job.draft.status());
    let answer = required(
        "Triggering signal:",
        "The path of a trace's file; or an issue, or a metric before and after",
        move |answer| {
            let is_evidence = exempt
                || no_signal::Evidence::of(answer, &traces).is_any()
                || files_in(answer, &folder, 1).is_some();
            (!is_evidence).then_some("Name a trace, a figure, a link, an issue or a `command`")
        },
    )?;
    let Some(files) = files_in(&answer, &workspace.world.folder, 1) else {
        job.draft.body.set(Section::Signal, &answer);
        return Ok(());
    };
    let is_range = |typed: &str| {
        Ok(if typed.is_empty() || typed.parse::<Turns>().is_ok() {
            Validation::Valid
        } else {
            Validation::Invalid("Write it like 6-8".into())
        })
    };
    let turns = Text::new("Turns:")
        .with_help_message("Such as 6-8. Leave this empty for its loop, or all of it")
        .with_validator(is_range)
        .prompt()?;
    let cited = input::Reach::Anywhere
        .cited(workspace, &files[0])
        .and_then(|cited| job.cite(cited, turns.parse().ok()));
    show_drafted(job, terminal, cited, &[Section::Signal, Section::Behavior]);
    Ok(())
}

fn ask_result(job: &mut Job, workspace: &Workspace, terminal: &Terminal) -> Result<()> {
    let answer = required(
        "Result:",
        "What the checks show, and whether anything regressed; or two eval files: BEFORE AFTER",
        |_| None,
    )?;
    match files_in(&answer, &workspace.world.folder, 2) {
        Some(files) => {
            let read = |file| input::source(&workspace.world, file);
            let compared =
                read(&files[0]).and_then(|before| job.compare(&before, &read(&files[1])?));
            show_drafted(job, terminal, compared, &[Section::Result]);
        }
        None => job.draft.body.set(Section::Result, &answer),
    }
    Ok(())
}

/// After an error the section is still empty, and so is asked for again.
fn show_drafted(job: &Job, terminal: &Terminal, outcome: Result<()>, sections: &[Section]) {
    let drafted = sections.iter().filter_map(|section| {
        Some(terminal.labelled(
            DIM,
            &format!("  {}", section.label()),
            job.draft.body.get(*section)?,
        ))
    });
    match outcome {
        Ok(()) => terminal.aside(&drafted.collect::<String>()),
        Err(error) => terminal.error(&error),
    }
}

/// The component and the files, where git leaves them open.
fn ask_place(job: &mut Job, terminal: &Terminal) -> Result<()> {
    if job.draft.fields.files_changed.is_empty()
        && job.draft.kind() == Kind::Change
        && job.draft.status() == Status::Shipped
    {
        let help = "Git shows no change that is not logged. Leave this empty to log an observation";
        let typed = Text::new("Files that changed:")
            .with_help_message(help)
            .prompt()?;
        job.set_files(
            typed
                .split(',')
                .map(str::trim)
                .filter(|path| !path.is_empty()),
        )?;
        if job.draft.fields.files_changed.is_empty() {
            job.draft.fields.kind = Some(Kind::Observation);
        }
    }
    if job.needs_component() {
        let mut components = job.components()?;
        let choices = components.iter().map(|(name, files)| {
            format!("{name:18} {}", text::printable(&text::some_of(files, 2)))
        });
        let choice = select("Which component holds the fix?", choices)?;
        job.choose(components.swap_remove(choice).0)?;
    }
    let fields = &job.draft.fields;
    if let Some(component) = fields
        .component
        .as_ref()
        .filter(|_| !fields.files_changed.is_empty())
    {
        terminal.note(format!(
            "{component}: {}",
            text::some_of(&fields.files_changed, 5)
        ));
    }
    Ok(())
}

fn show_earlier(job: &mut Job, terminal: &Terminal, may_ask: bool) -> Result<()> {
    let mut earlier = job.earlier();
    if earlier.is_empty() {
        return Ok(());
    }
    let mut shown = "\nThis has happened before. What was considered then:\n".to_owned();
    for entry in &earlier {
        shown += &styled(
            BOLD,
            &terminal.wrap(
                &format!("{} ({})", headline(&entry.view), entry.view.status),
                "  ",
                "  ",
            ),
        );
        let lines = entry.reasoning.iter().flat_map(|reasoning| {
            reasoning
                .lines()
                .filter(|line| !line.trim().is_empty())
                .take(5)
        });
        shown.extend(lines.map(|line| {
            styled(
                DIM,
                &terminal.wrap(&text::shorten(line, 240), "    ", "       "),
            )
        }));
    }
    terminal.aside(&shown);
    terminal.aside("");
    earlier.retain(|entry| entry.view.superseded_by.is_none());
    if may_ask
        && !earlier.is_empty()
        && job.draft.fields.supersedes.is_empty()
        && job.draft.kind() == Kind::Change
        && job.draft.status() != Status::Proposed
    {
        let choices = earlier
            .iter()
            .map(|entry| text::printable(&headline(&entry.view)).into_owned());
        let choice = select(
            "Does this supersede one of them?",
            ["no".to_owned()].into_iter().chain(choices),
        )?;
        job.draft.fields.supersedes.extend(
            choice
                .checked_sub(1)
                .map(|index| earlier[index].view.id.clone()),
        );
    }
    Ok(())
}

fn ask_hypotheses(job: &mut Job) -> Result<()> {
    let mut hypotheses = vec![required(
        "Hypothesis 1:",
        "An idea that you weighed, and why it won or lost",
        |_| None,
    )?];
    loop {
        job.draft
            .body
            .set(Section::Reasoning, &Section::Reasoning.join(&hypotheses));
        let help = if hypotheses.len() < 2 {
            "Another idea; the losers matter most when this comes back"
        } else {
            "Leave this empty to go on"
        };
        let answer = Text::new(&format!("Hypothesis {}:", hypotheses.len() + 1))
            .with_help_message(help)
            .prompt()?;
        if answer.trim().is_empty() {
            return Ok(());
        }
        hypotheses.push(answer);
    }
}

fn required(
    label: &str,
    help: &str,
    objection: impl Fn(&str) -> Option<&'static str> + Clone + 'static,
) -> Result<String> {
    let validate = move |answer: &str| {
        let objection = match answer {
            _ if is_placeholder(answer) => {
                Some("This is required. Ctrl-C stops, and saves a draft")
            }
            _ if !secret::find(answer).is_empty() => Some("This holds a credential; take it out"),
            _ => objection(answer),
        };
        Ok(objection.map_or(Validation::Valid, |why| Validation::Invalid(why.into())))
    };
    Ok(Text::new(label)
        .with_help_message(help)
        .with_validator(validate)
        .prompt()?)
}

/// The position of the choice. Typing narrows the list to those whose first word fits.
fn select(question: &str, choices: impl Iterator<Item = String>) -> Result<usize> {
    let first_word = |choice: &str| {
        choice
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let fits = |typed: &str, _: &String, choice: &str, index: usize| {
        first_word(choice)
            .to_lowercase()
            .contains(&typed.to_lowercase())
            .then_some(-(index as i64))
    };
    let answer = |choice: inquire::list_option::ListOption<&String>| first_word(choice.value);
    Ok(Select::new(question, choices.collect())
        .with_page_size(10)
        .with_scorer(&fits)
        .with_formatter(&answer)
        .raw_prompt()?
        .index)
}

/// Opens a file in the user's editor, and waits.
pub fn edit(world: &World, file: &Path) -> Result<()> {
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| world.env.get(*name));
    let editor = editor.map_or(if cfg!(windows) { "notepad" } else { "vi" }, String::as_str);
    let words = if Path::new(editor).is_file() {
        Some(vec![editor.to_owned()])
    } else {
        shlex::split(editor)
    }
    .unwrap_or_default();
    let (program, args) = words
        .split_first()
        .ok_or_else(|| Error::new(format!("`{editor}` is not a command")))?;
    match std::process::Command::new(program)
        .args(args)
        .arg(file)
        .status()
    {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::new(format!("the editor stopped with {status}"))),
        Err(cause) => Err(Error::new(format!("cannot start `{editor}`: {cause}"))),
    }
}
