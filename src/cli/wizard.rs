//! Asks for what an entry still lacks, and for nothing that git knows.

use std::path::Path;

use super::questions::{optional, required, select};
use super::show::styled;
use super::terminal::{BOLD, DIM, Terminal};
use crate::changelog::Log;
use crate::draft::{Draft, link};
use crate::entry::hypothesis::{Hypothesis, Verdict};
use crate::entry::{Component, Head, Kind, Phenotype, Section, Status};
use crate::error::Result;
use crate::method;
use crate::ops::Workspace;
use crate::ops::input::{self, Reach};
use crate::ops::new::{self, Request, Unfiled};
use crate::ops::trace::{Opened, Part, Source};
use crate::rules::no_signal;
use crate::text;
use crate::trace::Turns;

/// Each answer goes into the draft at once, so that Ctrl-C loses none.
pub fn ask(
    unfiled: &mut Unfiled,
    request: &Request,
    workspace: &Workspace,
    log: &Log,
    terminal: &Terminal,
) -> Result<()> {
    let fields = &unfiled.draft.fields;
    let knows_phenotype = request.given.phenotype.is_some()
        || fields.phenotype.is_some()
        || [&fields.corrects, &fields.verifies, &fields.part_of]
            .iter()
            .any(|link| link.is_some());
    let mut wizard = Wizard {
        unfiled,
        workspace,
        log,
        terminal,
    };
    let mut completed = wizard.ask_place()?;
    wizard.ask_title()?;
    // Someone who gave every answer as a flag is not asked about what is optional.
    let was_complete = knows_phenotype && wizard.draft().missing().is_empty();
    if !knows_phenotype {
        wizard.ask_phenotype()?;
    }
    completed.fields.phenotype = wizard.draft().fields.phenotype;
    let replaceable = wizard.show_earlier(&completed)?;
    if !was_complete {
        wizard.ask_supersedes(&replaceable)?;
        wizard.ask_layer(completed.fields.component.as_ref())?;
        if wizard.has_only_the_chosen_idea() {
            wizard.ask_rejected()?;
        }
    }
    // A trace that is given for the signal also answers the next question.
    while let Some(section) = wizard.draft().missing().first().copied() {
        wizard.ask_section(section)?;
    }
    Ok(())
}

struct Wizard<'a> {
    unfiled: &'a mut Unfiled,
    workspace: &'a Workspace,
    log: &'a Log,
    terminal: &'a Terminal,
}

impl<'a> Wizard<'a> {
    fn draft(&mut self) -> &mut Draft {
        &mut self.unfiled.draft
    }

    fn completed(&self) -> Result<Draft> {
        Ok(new::complete(self.workspace, self.log, &self.unfiled.draft)?.draft)
    }

    /// The files and the component, where git leaves them open. Returns the draft with what git knows.
    fn ask_place(&mut self) -> Result<Draft> {
        let mut completed = self.completed()?;
        let is_shipped = completed.kind() == Kind::Change && completed.status() == Status::Shipped;
        if is_shipped && completed.fields.files_changed.is_empty() {
            self.ask_files()?;
            completed = self.completed()?;
        }
        if completed.needs_component() {
            self.ask_component(&completed.fields.files_changed)?;
            completed = self.completed()?;
        }
        let files = &completed.fields.files_changed;
        if let Some(component) = completed
            .fields
            .component
            .as_ref()
            .filter(|_| !files.is_empty())
        {
            self.terminal
                .note(format!("{component}: {}", text::some_of(files, 5)));
        }
        Ok(completed)
    }

    fn ask_files(&mut self) -> Result<()> {
        let help = "Git shows no change that is not logged. Leave this empty to log an observation";
        let typed = optional("Files that changed:", help, |_| None)?;
        let paths = typed
            .split(',')
            .map(str::trim)
            .filter(|path| !path.is_empty());
        let files: Vec<_> = paths.map(|path| self.workspace.stored(path)).collect();
        if files.is_empty() {
            self.draft().fields.kind = Some(Kind::Observation);
        }
        self.draft().fields.files_changed = files;
        Ok(())
    }

    fn ask_component(&mut self, files: &[String]) -> Result<()> {
        let mapping = self.workspace.mapping()?;
        let mut components = Vec::new();
        let mut choices = Vec::new();
        for (component, files) in mapping.cover(files.iter().map(String::as_str)).groups {
            choices.push(format!(
                "{component:18} {}",
                text::printable(&text::some_of(files, 2))
            ));
            components.push(component.as_str());
        }
        if components.is_empty() {
            components = mapping.names();
            choices = components.iter().map(ToString::to_string).collect();
        }
        let choice = select("Which component holds the fix?", choices)?;
        self.draft().fields.component = Some(components[choice].parse()?);
        Ok(())
    }

    fn ask_title(&mut self) -> Result<()> {
        let draft = self.draft();
        if draft.body.title.trim().is_empty() {
            let help = match draft.kind() {
                Kind::Change => "The change, in one line",
                Kind::Observation | Kind::Verification => "What you saw, in one line",
            };
            draft.body.title = required("Title:", help, |_| None)?;
        }
        Ok(())
    }

    fn ask_phenotype(&mut self) -> Result<()> {
        let describe = |phenotype: &Phenotype| format!("{phenotype:15} {}", phenotype.meaning());
        let mut choices: Vec<_> = Phenotype::ALL.iter().map(describe).collect();
        choices.push(format!("{:15} nothing, or none of these", "none"));
        let choice = select("What did the agent do wrong?", choices)?;
        self.draft().fields.phenotype = Phenotype::ALL.get(choice).copied();
        Ok(())
    }

    fn ask_layer(&mut self, component: Option<&Component>) -> Result<()> {
        let draft = self.draft();
        let is_open =
            draft.fields.layer.is_none() && component.is_some_and(Component::fits_several_layers);
        if !is_open || draft.kind() != Kind::Change {
            return Ok(());
        }
        let ladder = method::ladder();
        let describe = |rung: &method::Rung| format!("{:13} {}", rung.layer, rung.fits_when);
        let mut choices = vec![format!("{:13} none of these, or you cannot tell", "none")];
        choices.extend(ladder.iter().map(describe));
        let choice = select("Which layer holds the fix?", choices)?;
        draft.fields.layer = choice.checked_sub(1).map(|position| ladder[position].layer);
        Ok(())
    }

    /// Shows what was considered before, and returns the entries that this one could replace, the likeliest first.
    fn show_earlier(&self, completed: &Draft) -> Result<Vec<&'a Head>> {
        let earlier = link::earlier(completed, self.workspace.project(self.log)?)?;
        let lists = [
            (
                "This rewrites text that an entry quotes. What was considered then:",
                &earlier.rewritten,
            ),
            (
                "This has happened before. What was considered then:",
                &earlier.alike,
            ),
        ];
        for (heading, heads) in lists.into_iter().filter(|(_, heads)| !heads.is_empty()) {
            let entries: String = heads.iter().map(|head| self.reasoning(head)).collect();
            self.terminal.aside(&format!("\n{heading}\n{entries}"));
            self.terminal.aside("");
        }
        let mut replaceable = [earlier.rewritten, earlier.alike].concat();
        replaceable.retain(|head| self.log.successor(head).is_none());
        Ok(replaceable)
    }

    fn reasoning(&self, head: &Head) -> String {
        const MOST_LINES: usize = 5;
        let terminal = self.terminal;
        let headline = format!("{} — {} ({})", head.id, head.title, self.log.status(head));
        let mut shown = styled(BOLD, &terminal.wrap(&headline, "  ", "  "));
        let Ok(entry) = self.workspace.entry(&head.id) else {
            return shown;
        };
        let lines = entry
            .body
            .get(Section::Reasoning)
            .unwrap_or_default()
            .lines();
        for line in lines
            .filter(|line| !line.trim().is_empty())
            .take(MOST_LINES)
        {
            shown += &styled(
                DIM,
                &terminal.wrap(&text::shorten(line, 240), "    ", "       "),
            );
        }
        shown
    }

    fn ask_supersedes(&mut self, replaceable: &[&Head]) -> Result<()> {
        let draft = self.draft();
        let could_replace = draft.kind() == Kind::Change && draft.status() != Status::Proposed;
        if !could_replace || replaceable.is_empty() || !draft.fields.supersedes.is_empty() {
            return Ok(());
        }
        let headline =
            |head: &&Head| text::printable(&format!("{} — {}", head.id, head.title)).into_owned();
        let mut choices = vec!["no".to_owned()];
        choices.extend(replaceable.iter().map(headline));
        if let Some(position) = select("Does this supersede one of them?", choices)?.checked_sub(1)
        {
            draft
                .fields
                .supersedes
                .push(replaceable[position].id.clone());
        }
        Ok(())
    }

    fn ask_section(&mut self, section: Section) -> Result<()> {
        match section {
            Section::Signal => self.ask_signal(),
            Section::Reasoning => self.ask_ideas(),
            Section::Result => self.ask_result(),
            _ => {
                let answer =
                    required(&format!("{}:", section.label()), section.prompt(), |_| None)?;
                self.draft().body.set(section, &answer);
                Ok(())
            }
        }
    }

    fn ask_signal(&mut self) -> Result<()> {
        let workspace = self.workspace;
        let draft = self.draft();
        let traces = draft.fields.trace_refs.clone();
        let folder = workspace.world.folder.clone();
        let is_exempt = no_signal::is_exempt(draft.kind(), draft.status());
        let help = "The path of a trace's file; or an issue, or a metric before and after";
        let answer = required("Triggering signal:", help, move |answer| {
            let is_evidence = is_exempt
                || no_signal::Evidence::of(answer, &traces).is_any()
                || paths_in::<1>(answer, &folder, Path::is_file).is_some();
            (!is_evidence).then_some("Name a trace, a figure, a link, an issue or a `command`")
        })?;
        let Some([file]) = paths_in(&answer, &workspace.world.folder, Path::is_file) else {
            draft.body.set(Section::Signal, &answer);
            return Ok(());
        };
        let conversation = ask_conversation(workspace, &file)?;
        let help = "Such as 6-8. Leave this empty for its loop, or all of it";
        let turns = optional("Turns:", help, |typed| {
            let is_valid = typed.is_empty() || typed.parse::<Turns>().is_ok();
            (!is_valid).then_some("Write it like 6-8")
        })?;
        let part = Part {
            conversation,
            turns: turns.parse().ok(),
        };
        let cited = Reach::Anywhere.cited(workspace, &file);
        let citing = cited.and_then(|cited| self.unfiled.clone().citing(workspace, cited, &part));
        self.take_drafted(citing, &[Section::Signal, Section::Behavior]);
        Ok(())
    }

    fn ask_ideas(&mut self) -> Result<()> {
        let chosen = required("Chosen:", "The idea that won, and why", |_| None)?;
        self.draft().add_ideas(&[Verdict::Chosen.mark(&chosen)]);
        self.ask_rejected()
    }

    /// As in a draft that was saved between the two questions.
    fn has_only_the_chosen_idea(&mut self) -> bool {
        let ideas = Hypothesis::read(
            self.draft()
                .body
                .get(Section::Reasoning)
                .unwrap_or_default(),
        );
        matches!(&ideas[..], [only] if only.verdict == Verdict::Chosen)
    }

    fn ask_rejected(&mut self) -> Result<()> {
        let mut help = "An idea that lost, and why; these matter most when the failure comes back";
        for number in 1.. {
            let rejected = optional(&format!("Rejected {number}:"), help, |_| None)?;
            if rejected.is_empty() {
                break;
            }
            self.draft().add_ideas(&[Verdict::Rejected.mark(&rejected)]);
            help = "Leave this empty to go on";
        }
        Ok(())
    }

    fn ask_result(&mut self) -> Result<()> {
        let workspace = self.workspace;
        let help =
            "What the checks show, and whether anything regressed; or two eval files: BEFORE AFTER";
        let answer = required("Result:", help, |_| None)?;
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
            Err(error) => return self.terminal.error(&error),
        }
        for section in sections {
            if let Some(text) = self.unfiled.draft.body.get(*section) {
                let label = format!("  {}", section.label());
                self.terminal
                    .aside(&self.terminal.labelled(DIM, &label, text));
            }
        }
    }
}

/// Asks only about a file that holds several. Any fault in it is reported when it is cited.
fn ask_conversation(workspace: &Workspace, file: &str) -> Result<Option<String>> {
    let opened = input::source(&workspace.world, file).and_then(Source::open);
    let traces = match opened {
        Ok(Opened::Read { traces, .. }) if traces.len() > 1 => traces,
        _ => return Ok(None),
    };
    let ids: Vec<_> = traces.into_iter().filter_map(|trace| trace.id).collect();
    let help = format!("One of {}", text::some_of(&ids, 5));
    let answer = required("Conversation:", &help, move |typed| {
        let is_known = ids.iter().any(|id| id == typed);
        (!is_known).then_some("`hcl trace show FILE` lists their ids")
    })?;
    Ok(Some(answer))
}

/// The files that an answer names, if it is nothing but so many of them.
fn paths_in<const COUNT: usize>(
    answer: &str,
    folder: &Path,
    fits: fn(&Path) -> bool,
) -> Option<[String; COUNT]> {
    let words = shlex::split(answer).filter(|words| words.len() == COUNT);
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
