//! Answers a coding agent's hook events.
//!
//! It never answers "allow", which would skip the user's own permission prompt, and whatever goes
//! wrong is silence.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use hcl_base::tree::RepoPath;
use hcl_base::{json, secret, text};
use serde_json::Value;

use super::adapters::Agent;
use super::event::{Answer, HookEvent, Moment};
use super::memory::{Fact, Memory};
use super::watch::{Snapshot, Touched};
use super::{advise, edit};
use crate::git::Repo;
use crate::workspace::{Workspace, World};

/// A patch may touch many files. The others get their turn at their next edit.
const MOST_FILES: usize = 2;

pub fn answer(world: &World, agent: Agent, event: &[u8]) -> Option<Value> {
    or_silence(|| {
        let event = agent.read(&json::parse(&text::decode_lossy(event)).ok()?)?;
        let world = &World {
            folder: world.folder.join(&event.folder),
            ..world.clone()
        };
        world.hide_secrets();
        let answer = match &event.moment {
            Moment::Start => at_start(world, &event),
            Moment::NewContext => forget_what_was_told(world, &event),
            Moment::AtEdit(files) => {
                let files = locate_all(world, files);
                objection(&files).or_else(|| context(&event, &files))
            }
            Moment::BeforeEdit(files) => objection(&locate_all(world, files)),
            Moment::AfterEdit(files) => context(&event, &locate_all(world, files)),
            Moment::Stop => at_stop(world, &event),
        };
        Some(agent.write(answer?))
    })
}

fn or_silence(answer: impl FnOnce() -> Option<Value>) -> Option<Value> {
    catch_unwind(AssertUnwindSafe(answer)).ok().flatten()
}

/// A file with its log, which may be in another work tree than the agent started in.
struct Located {
    workspace: Workspace,
    path: RepoPath,
    /// As the event names it.
    named: String,
}

fn locate(world: &World, named: &str) -> Option<Located> {
    let file = world.folder.join(named);
    let file = file.canonicalize().unwrap_or(file);
    // The edit may be about to create the file, and folders for it.
    let folder = file.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let there = World {
        folder: folder.to_owned(),
        ..world.clone()
    };
    let workspace = Workspace::open(&there).ok()?;
    let path = workspace.locate(file.strip_prefix(folder).ok()?.to_str()?)?;
    Some(Located {
        workspace,
        path,
        named: named.to_owned(),
    })
}

fn locate_all(world: &World, files: &[String]) -> Vec<Located> {
    let located = files.iter().filter_map(|file| locate(world, file));
    located.collect()
}

fn absolute(workspace: &Workspace, path: &RepoPath) -> String {
    workspace.tree.absolute(path).display().to_string()
}

/// Notes what was changed already, so that the agent is not asked about it.
fn at_start(world: &World, event: &HookEvent) -> Option<Answer> {
    if event.subagent.is_none() {
        let here = Workspace::nearest(world).ok()?;
        let memory = Memory::of(here.repo().ok()?, &event.conversation);
        memory.keep_snapshot(&Snapshot::take(&here).ok()?);
    }
    None
}

fn forget_what_was_told(world: &World, event: &HookEvent) -> Option<Answer> {
    let here = Workspace::nearest(world).ok()?;
    let memory = Memory::of(here.repo().ok()?, &event.conversation);
    for fact in memory.facts() {
        if matches!(&fact, Fact::Told { subagent, .. } | Fact::Shown { subagent, .. } if *subagent == event.subagent)
        {
            memory.remove(&fact);
        }
    }
    None
}

fn objection(files: &[Located]) -> Option<Answer> {
    let object = |file: &Located| advise::objection(&file.workspace, &file.path).ok()?;
    files.iter().find_map(object).map(Answer::Deny)
}

fn context(event: &HookEvent, files: &[Located]) -> Option<Answer> {
    let mut histories = Vec::new();
    let mut checklists = Vec::new();
    for located in files {
        let Located {
            workspace, path, ..
        } = located;
        if !advise::is_harness_file(workspace, path).unwrap_or(false) {
            continue;
        }
        let memory = Memory::of(workspace.repo().ok()?, &event.conversation);
        let file = absolute(workspace, path);
        memory.add(&Fact::Edited(file.clone()));
        memory.add(&Fact::EditedSinceStop);
        checklists.extend(new_checklist(event, located, &memory));
        if histories.len() == MOST_FILES {
            continue;
        }
        let subagent = event.subagent.clone();
        let is_first_time = memory.add(&Fact::Told { file, subagent });
        if is_first_time {
            secret::learn_early();
            histories.extend(advise::history(workspace, path).ok());
        }
    }
    let advice = [histories, checklists].concat();
    if advice.is_empty() {
        return None;
    }
    Some(Answer::Inform(advice.join("\n\n")))
}

/// The checklist for what an edit adds, unless this context has seen it.
fn new_checklist(event: &HookEvent, file: &Located, memory: &Memory) -> Option<String> {
    let edit = edit::read(&event.input, &file.named, &file.workspace, &file.path)?;
    let checklist = advise::checklist(&file.workspace, &file.path, &edit).ok()??;
    let is_first_time = memory.add(&Fact::Shown {
        checklist: checklist.clone(),
        subagent: event.subagent.clone(),
    });
    is_first_time.then_some(checklist)
}

/// This runs after every turn, and most turns touch no harness. Those end before a log is read.
fn at_stop(world: &World, event: &HookEvent) -> Option<Answer> {
    let here = Workspace::nearest(world).ok()?;
    let memory = Memory::of(here.repo().ok()?, &event.conversation);
    let may_remind = !memory.has(&Fact::Reminded);
    let may_tell_of_paths = !memory.has(&Fact::ToldOfDeadPaths);
    if !may_remind && !may_tell_of_paths {
        return None;
    }
    let now = Snapshot::take(&here).ok()?;
    let changes = now.changes_since(memory.snapshot().as_ref(), &here);
    let changes = changes.unwrap_or_default();
    memory.keep_snapshot(&now);
    let has_edited = memory.remove(&Fact::EditedSinceStop);
    if changes.is_empty() && !has_edited {
        return None;
    }
    let mut undone = Vec::new();
    let mut dead = Vec::new();
    for log in with_earlier_edits(world, changes, &memory) {
        // An edit may have been to another work tree, of which the snapshot knows nothing.
        let status = if log.workspace.tree.top() == here.tree.top() {
            Ok(now.status.clone())
        } else {
            log.workspace.repo().and_then(Repo::status)
        };
        let Ok(status) = status else { continue };
        if may_remind {
            undone.extend(advise::unfinished(&log, &status).unwrap_or_default());
        }
        if may_tell_of_paths {
            dead.extend(advise::dead_paths(&log, &status).unwrap_or_default());
        }
    }
    let mut news = Vec::new();
    for (fact, lines) in [(Fact::Reminded, undone), (Fact::ToldOfDeadPaths, dead)] {
        if !lines.is_empty() && memory.add(&fact) {
            news.extend(lines);
        }
    }
    let reason = news.join("\n") + " This is said only once.";
    (!news.is_empty()).then_some(Answer::Remind(reason))
}

/// One item for each log, with all the harness files that the conversation has changed. A turn can
/// delete the entry for an earlier turn's change.
fn with_earlier_edits(world: &World, mut changes: Vec<Touched>, memory: &Memory) -> Vec<Touched> {
    let earlier = memory.facts();
    for log in &changes {
        for path in &log.harness {
            memory.add(&Fact::Edited(absolute(&log.workspace, path)));
        }
    }
    for fact in earlier {
        if let Fact::Edited(file) = fact
            && let Some(Located {
                workspace, path, ..
            }) = locate(world, &file)
        {
            changes.push(Touched {
                workspace,
                harness: vec![path],
                own: Vec::new(),
                removed: Vec::new(),
            });
        }
    }
    let mut logs: BTreeMap<PathBuf, Touched> = BTreeMap::new();
    for log in changes {
        let home = log.workspace.tree.absolute(&log.workspace.layout.home);
        if let Some(known) = logs.get_mut(&home) {
            known.harness.extend(log.harness);
            known.own.extend(log.own);
            known.removed.extend(log.removed);
        } else {
            logs.insert(home, log);
        }
    }
    logs.into_values().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_silence() {
        assert_eq!(super::or_silence(|| panic!("a fault of ours")), None);
    }
}
