//! Reads the hook events of Claude Code and Codex, which have one shape.

use serde::Deserialize;
use serde_json::Value;

use crate::json::{self, Loose};
use crate::text::{self, regex};

pub struct Event {
    /// Where the agent works, which need not be where the hook was started.
    pub folder: String,
    /// The same for all events of one conversation.
    pub conversation: String,
    pub moment: Moment,
}

pub enum Moment {
    BeforeEdit { files: Vec<String> },
    Stop,
}

#[derive(Deserialize)]
enum EventName {
    PreToolUse,
    Stop,
}

#[derive(Deserialize)]
enum EditTool {
    Edit,
    Write,
    MultiEdit,
    #[serde(rename = "apply_patch")]
    ApplyPatch,
}

impl Event {
    /// `None` for an event that is damaged, or that needs no answer.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let event = json::parse(&text::decode_lossy(bytes)).ok()?;
        let moment = match EventName::deserialize(&event["hook_event_name"]).ok()? {
            EventName::PreToolUse => Moment::BeforeEdit {
                files: edited_files(&event)?,
            },
            // A hook has already held this stop up. To do so again could keep the agent forever.
            EventName::Stop if event["stop_hook_active"] == true => return None,
            EventName::Stop => Moment::Stop,
        };
        Some(Self {
            folder: event["cwd"].text(),
            conversation: event.any(&["session_id", "transcript_path"]).text(),
            moment,
        })
    }
}

fn edited_files(event: &Value) -> Option<Vec<String>> {
    let input = &event["tool_input"];
    match EditTool::deserialize(&event["tool_name"]).ok()? {
        EditTool::Edit | EditTool::Write | EditTool::MultiEdit => {
            Some(vec![input["file_path"].word()?])
        }
        EditTool::ApplyPatch => Some(patched_files(&input["command"])),
    }
}

/// The command is the patch itself, or a list of words of which one is the patch.
fn patched_files(command: &Value) -> Vec<String> {
    let patch = match command {
        Value::Array(words) => words.iter().map(Loose::text).collect::<Vec<_>>().join("\n"),
        patch => patch.text(),
    };
    let header = regex!(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$");
    let headers = header.captures_iter(&patch);
    headers.map(|header| header[1].trim().to_owned()).collect()
}
