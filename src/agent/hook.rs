//! Answers the hook events of Claude Code and Codex, which have one shape.
//!
//! It never answers "allow", which would skip the user's own permission prompt, and whatever goes wrong is silence.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::memory::Memory;
use crate::json::Loose;
use crate::ops::{Workspace, World, advise, check};
use crate::text::regex;
use crate::tree::RepoPath;

const REMINDED: &str = "reminded";
/// A patch may touch many files. The others get their turn at their next edit.
const MOST_FILES: usize = 2;

pub fn answer(world: &World, event: &[u8]) -> Option<Value> {
    or_silence(|| {
        let event = crate::json::parse(&crate::text::decode_lossy(event)).ok()?;
        let world = World {
            folder: world.folder.join(event["cwd"].text()),
            ..world.clone()
        };
        let session = event.any(&["session_id", "transcript_path"]).text();
        match event["hook_event_name"].as_str()? {
            "PreToolUse" => before_edit(&world, &session, &edited_files(&event)),
            "Stop" if event["stop_hook_active"] != true => at_stop(&world, &session),
            _ => None,
        }
    })
}

fn or_silence(answer: impl FnOnce() -> Option<Value>) -> Option<Value> {
    catch_unwind(AssertUnwindSafe(answer)).ok().flatten()
}

fn edited_files(event: &Value) -> Vec<String> {
    let input = &event["tool_input"];
    match event["tool_name"].as_str().unwrap_or_default() {
        "Edit" | "Write" | "MultiEdit" => Vec::from_iter(input["file_path"].word()),
        "apply_patch" => {
            let patch = input["command"].as_array().map_or_else(
                || input["command"].text(),
                |words| words.iter().map(Loose::text).collect::<Vec<_>>().join("\n"),
            );
            let headers = regex!(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$")
                .captures_iter(&patch);
            headers.map(|header| header[1].trim().to_owned()).collect()
        }
        _ => Vec::new(),
    }
}

/// The log that a file belongs to, which may be in another work tree than the agent started in.
fn locate(world: &World, file: &Path) -> Option<(Workspace, RepoPath)> {
    let file = world.folder.join(file);
    let file = file.canonicalize().unwrap_or(file);
    let folder = file.ancestors().skip(1).find(|folder| folder.is_dir())?;
    let workspace = Workspace::open(&World {
        folder: folder.to_owned(),
        ..world.clone()
    })
    .ok()?;
    let path = workspace.locate(file.strip_prefix(folder).ok()?.to_str()?)?;
    Some((workspace, path))
}

fn before_edit(world: &World, session: &str, files: &[String]) -> Option<Value> {
    let files: Vec<_> = files
        .iter()
        .filter_map(|file| locate(world, Path::new(file)))
        .collect();
    if let Some(reason) = files
        .iter()
        .find_map(|(workspace, path)| advise::objection(workspace, path).ok()?)
    {
        return Some(
            json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}}),
        );
    }
    let mut context = Vec::new();
    for (workspace, path) in files
        .iter()
        .filter(|(workspace, path)| advise::is_harness_file(workspace, path).unwrap_or(false))
    {
        let (memory, file) = (
            Memory::of(workspace.repo().ok()?, session),
            workspace.tree.absolute(path).display().to_string(),
        );
        memory.add(&format!("edited {file}"));
        if context.len() < MOST_FILES && memory.add(&format!("told {file}")) {
            context.extend(advise::history(workspace, path).ok());
        }
    }
    (!context.is_empty()).then(
        || json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": context.join("\n\n")}}),
    )
}

fn at_stop(world: &World, session: &str) -> Option<Value> {
    let here = Workspace::nearest(world).ok()?;
    let memory =
        Some(Memory::of(here.repo().ok()?, session)).filter(|memory| !memory.has(REMINDED))?;
    let mut logs: BTreeMap<PathBuf, (Workspace, Vec<RepoPath>)> = BTreeMap::new();
    let edited = memory
        .facts()
        .filter_map(|fact| locate(world, Path::new(fact.strip_prefix("edited ")?)));
    let places = check::find(here, None)
        .ok()
        .map(|here| (here, None))
        .into_iter()
        .chain(edited.map(|(workspace, path)| (workspace, Some(path))));
    for (workspace, path) in places {
        logs.entry(workspace.tree.absolute(&workspace.layout.home))
            .or_insert((workspace, Vec::new()))
            .1
            .extend(path);
    }
    let undone: Vec<_> = logs
        .values()
        .flat_map(|(workspace, edited)| advise::unfinished(workspace, edited).unwrap_or_default())
        .collect();
    (!undone.is_empty() && memory.add(REMINDED)).then(
        || json!({"decision": "block", "reason": undone.join("\n") + " This is said only once."}),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_silence() {
        assert_eq!(super::or_silence(|| panic!("a fault of ours")), None);
    }
}
