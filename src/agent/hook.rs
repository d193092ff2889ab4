//! Answers the hook events of Claude Code and Codex.
//!
//! It never answers "allow", which would skip the user's own permission prompt, and whatever goes
//! wrong is silence.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::event::{Event, Moment};
use super::memory::{Fact, Memory};
use crate::ops::{Workspace, World, advise, check};
use crate::tree::RepoPath;

/// A patch may touch many files. The others get their turn at their next edit.
const MOST_FILES: usize = 2;

enum Answer {
    /// Stops an edit, for this reason.
    Deny(String),
    /// Lets the edit go on to the user's own permissions, and tells the agent this.
    Inform(String),
    /// Keeps the agent from stopping, for this reason.
    Block(String),
}

impl Answer {
    fn into_json(self) -> Value {
        match self {
            Self::Deny(reason) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }}),
            Self::Inform(context) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "additionalContext": context,
            }}),
            Self::Block(reason) => json!({"decision": "block", "reason": reason}),
        }
    }
}

pub fn answer(world: &World, event: &[u8]) -> Option<Value> {
    or_silence(|| {
        let event = Event::parse(event)?;
        let world = World {
            folder: world.folder.join(&event.folder),
            ..world.clone()
        };
        let answer = match &event.moment {
            Moment::BeforeEdit { files } => before_edit(&world, &event.conversation, files),
            Moment::Stop => at_stop(&world, &event.conversation),
        };
        answer.map(Answer::into_json)
    })
}

fn or_silence(answer: impl FnOnce() -> Option<Value>) -> Option<Value> {
    catch_unwind(AssertUnwindSafe(answer)).ok().flatten()
}

/// The log that a file belongs to, which may be in another work tree than the agent started in.
fn locate(world: &World, file: &str) -> Option<(Workspace, RepoPath)> {
    let file = world.folder.join(file);
    let file = file.canonicalize().unwrap_or(file);
    // The edit may be about to create the file, and folders for it.
    let folder = file.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let there = World {
        folder: folder.to_owned(),
        ..world.clone()
    };
    let workspace = Workspace::open(&there).ok()?;
    let path = workspace.locate(file.strip_prefix(folder).ok()?.to_str()?)?;
    Some((workspace, path))
}

fn before_edit(world: &World, conversation: &str, files: &[String]) -> Option<Answer> {
    let files: Vec<_> = files
        .iter()
        .filter_map(|file| locate(world, file))
        .collect();
    for (workspace, path) in &files {
        if let Ok(Some(reason)) = advise::objection(workspace, path) {
            return Some(Answer::Deny(reason));
        }
    }

    let mut histories = Vec::new();
    for (workspace, path) in &files {
        if !advise::is_harness_file(workspace, path).unwrap_or(false) {
            continue;
        }
        let memory = Memory::of(workspace.repo().ok()?, conversation);
        let file = workspace.tree.absolute(path).display().to_string();
        memory.add(&Fact::Edited(file.clone()));
        if histories.len() == MOST_FILES {
            continue;
        }
        let is_first_time = memory.add(&Fact::Told(file));
        if is_first_time && let Ok(history) = advise::history(workspace, path) {
            histories.push(history);
        }
    }
    if histories.is_empty() {
        return None;
    }
    Some(Answer::Inform(histories.join("\n\n")))
}

fn at_stop(world: &World, conversation: &str) -> Option<Answer> {
    let here = Workspace::nearest(world).ok()?;
    let memory = Memory::of(here.repo().ok()?, conversation);
    if memory.has(&Fact::Reminded) {
        return None;
    }
    let mut undone = Vec::new();
    for log in touched_logs(world, here, &memory) {
        undone.extend(advise::unfinished(&log.workspace, &log.edited).unwrap_or_default());
    }
    if undone.is_empty() {
        return None;
    }
    let is_first_time = memory.add(&Fact::Reminded);
    let reason = undone.join("\n") + " This is said only once.";
    is_first_time.then_some(Answer::Block(reason))
}

struct TouchedLog {
    workspace: Workspace,
    edited: Vec<RepoPath>,
}

/// The log where the agent works, and those of the files that it edited.
fn touched_logs(world: &World, here: Workspace, memory: &Memory) -> Vec<TouchedLog> {
    let mut logs = BTreeMap::new();
    if let Ok(here) = check::find(here, None) {
        touch(&mut logs, here);
    }
    for fact in memory.facts() {
        if let Fact::Edited(file) = fact
            && let Some((workspace, path)) = locate(world, &file)
        {
            touch(&mut logs, workspace).edited.push(path);
        }
    }
    logs.into_values().collect()
}

fn touch(logs: &mut BTreeMap<PathBuf, TouchedLog>, workspace: Workspace) -> &mut TouchedLog {
    let home = workspace.tree.absolute(&workspace.layout.home);
    logs.entry(home).or_insert(TouchedLog {
        workspace,
        edited: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_silence() {
        assert_eq!(super::or_silence(|| panic!("a fault of ours")), None);
    }
}
