//! The question for each section.

use std::path::Path;

use hcl_base::error::Result;
use hcl_base::text;
use hcl_evidence::trace::Turns;

use super::Wizard;
use crate::cli::diagnostics;
use crate::cli::terminal::DIM;
use crate::entry::Section;
use crate::evidence::trace::{Opened, TracePart};
use crate::filing::Unfiled;
use crate::request::input::{self, Reach};
use crate::rules::no_signal;

impl Wizard<'_> {
    pub(super) fn ask_section(&mut self, section: Section) -> Result<()> {
        match section {
            Section::Signal => self.ask_signal(),
            Section::Reasoning => self.ask_ideas(),
            Section::Result => self.ask_result(),
            Section::Test => self.ask_test(),
            _ => self.ask_in_words(section),
        }
    }

    pub(super) fn ask_in_words(&mut self, section: Section) -> Result<()> {
        let answer = self.required(&format!("{}:", section.label()), section.prompt())?;
        if section == Section::Change {
            return self.take_change(&answer);
        }
        self.draft().body.set(section, &answer);
        Ok(())
    }

    fn ask_signal(&mut self) -> Result<()> {
        let workspace = self.workspace;
        let draft = self.draft();
        let folder = workspace.world.folder.clone();
        let is_exempt = no_signal::is_exempt(draft.kind(), draft.status());
        let help = if draft.fields.planned {
            "An issue, a figure, or the request: who wants what"
        } else {
            "A trace's file, with its turns if you like: run.jsonl 6-8. Or an issue, or a figure"
        };
        let answer = self.checked("Triggering signal:", help, |answer| {
            let is_signal =
                is_exempt || no_signal::accepts(answer) || trace_in(answer, &folder).is_some();
            let objection = "Name a trace, a figure or an issue, or say what happened";
            (!is_signal).then_some(objection)
        })?;
        let Some((file, turns)) = trace_in(&answer, &workspace.world.folder) else {
            self.draft().body.set(Section::Signal, &answer);
            return Ok(());
        };
        let part = TracePart {
            conversation: self.ask_conversation(&file)?,
            turns,
        };
        let cited = Reach::Anywhere.cited(workspace, &file);
        let citing = cited.and_then(|cited| self.unfiled.clone().citing(workspace, cited, &part));
        self.take_drafted(citing, &[Section::Signal, Section::Behavior]);
        Ok(())
    }

    fn ask_result(&mut self) -> Result<()> {
        let workspace = self.workspace;
        let help = "Two eval files (BEFORE AFTER); what you ran and whether anything regressed; or Not measured";
        let answer = self.required("Result:", help)?;
        let Some([before, after]) = paths_in(&answer, &workspace.world.folder, Path::exists) else {
            self.draft().body.set(Section::Result, &answer);
            return Ok(());
        };
        let compare = || {
            let before = input::runs(&workspace.world, &before)?;
            let after = input::runs(&workspace.world, &after)?;
            self.unfiled
                .clone()
                .comparing(workspace, &[before, after], &Default::default())
        };
        let comparing = compare();
        self.take_drafted(comparing, &[Section::Result]);
        Ok(())
    }

    /// After an error the section is still empty, and so is asked for again.
    fn take_drafted(&mut self, drafted: Result<Unfiled>, sections: &[Section]) {
        match drafted {
            Ok(unfiled) => *self.unfiled = unfiled,
            Err(error) => {
                // Its own hint is for the command line, and may advise a flag.
                let error = error.hint("answer again, with other files or in your own words");
                return diagnostics::report(&error, self.terminal);
            }
        }
        for section in sections {
            if let Some(text) = self.unfiled.draft.body.get(*section) {
                let label = format!("  {}", section.label());
                self.terminal
                    .aside(&self.terminal.labelled(DIM, &label, text));
            }
        }
    }

    /// Asks only about a file that holds several. Any fault in it is reported when it is cited.
    fn ask_conversation(&mut self, file: &str) -> Result<Option<String>> {
        let opened = input::source(&self.workspace.world, file).and_then(Opened::of);
        let traces = match opened {
            Ok(Opened::Read { traces, .. }) if traces.len() > 1 => traces,
            _ => return Ok(None),
        };
        let ids: Vec<_> = traces.into_iter().filter_map(|trace| trace.id).collect();
        let help = format!("One of {}", text::some_of(&ids, 5));
        let answer = self.checked("Conversation:", &help, |typed| {
            let is_known = ids.iter().any(|id| id == typed);
            (!is_known).then_some("`hcl trace show FILE` lists their ids")
        })?;
        Ok(Some(answer))
    }
}

/// The file that an answer names, with the turns that may follow it.
fn trace_in(answer: &str, folder: &Path) -> Option<(String, Option<Turns>)> {
    if let Some([file]) = paths_in(answer, folder, Path::is_file) {
        return Some((file, None));
    }
    let (path, turns) = answer.rsplit_once(' ')?;
    let [file] = paths_in(path, folder, Path::is_file)?;
    Some((file, Some(turns.parse().ok()?)))
}

/// The files that an answer names, if it is nothing but so many of them.
fn paths_in<const COUNT: usize>(
    answer: &str,
    folder: &Path,
    fits: fn(&Path) -> bool,
) -> Option<[String; COUNT]> {
    let words = text::Platform::HOST.split(answer);
    let words = words.filter(|words| words.len() == COUNT);
    let words = words.unwrap_or(vec![answer.to_owned()]);
    let files = <[String; COUNT]>::try_from(words).ok()?.map(expand_home);
    let all_fit = files.iter().all(|file| fits(&folder.join(file)));
    all_fit.then_some(files)
}

fn expand_home(word: String) -> String {
    match (word.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest).display().to_string(),
        _ => word,
    }
}
