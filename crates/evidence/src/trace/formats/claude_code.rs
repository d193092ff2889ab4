//! Claude Code's session files, and its `stream-json` output.

use std::collections::HashMap;

use hcl_base::error::Result;
use hcl_base::json::{Loose, damaged};
use serde_json::{Value, json};

use super::conversations::ById;
use super::reader::{Kind, Records};
use crate::trace::branches::{Start, Tree};
use crate::trace::builder::TraceBuilder;
use crate::trace::{Speaker, Trace, message};

/// The tool that runs a subagent, by its present and its former name.
const SUBAGENT_TOOLS: [&str; 2] = ["Agent", "Task"];

/// The client's bookkeeping, and events that repeat part of a message.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "progress", "system", "attachment", "summary", "queue-operation", "last-prompt",
    "file-history-snapshot", "file-history-delta", "attribution-snapshot", "content-replacement",
    "custom-title", "ai-title", "task-summary", "tag", "pr-link", "saved_hook_context",
    "agent-name", "agent-color", "agent-setting", "mode", "permission-mode", "memory-mode",
    "worktree-state", "cost-state", "tools-used", "speculation-accept", "bridge-session",
    "atis-latch", "isolation-latch", "relocated", "continued-in", "fork-context-ref",
    "marble-origami-commit", "marble-origami-snapshot", "api-request", "api-request-shape",
    "api-request-blob", "stream_event", "tool_progress", "tool_use_summary", "rate_limit_event",
    "auth_status", "prompt_suggestion", "control_request", "control_response", "keep_alive",
];

#[rustfmt::skip]
pub const UNREAD: &[&str] = &[
    "toolUseResult", "data", "snapshot", "attachment", "userType", "version", "gitBranch", "slug",
    "requestId", "sourceToolAssistantUUID", "toolUseID", "parentToolUseID",
];

pub fn kind(record: &Value) -> Kind<'_> {
    Kind::named(&record["type"], &["user", "assistant", "result"], IGNORED)
}

pub fn is_record(record: &Value) -> bool {
    matches!(record["type"].as_str(), Some("user" | "assistant"))
        && (record["message"].is_object() || record["sessionId"].is_string())
}

pub fn read(records: Records) -> Result<Vec<Trace>> {
    let mut sessions = ById::<Session>::default();
    for record in records {
        let (line, record) = record?;
        let id = record.any(&["sessionId", "session_id"]).as_str();
        match record["type"].as_str() {
            Some("result") => sessions.entry(id).main.close(&record),
            Some(role @ ("user" | "assistant")) => {
                // A resumed session goes on under a new id.
                if let Some(id) = id
                    && record["parentUuid"].is_string()
                {
                    sessions.continue_as(id);
                }
                let thread = sessions.entry(id).thread(&record);
                thread.add(&record, role, line)?;
            }
            _ => sessions.entry(None).thread(&record).pass(&record),
        }
    }
    let traces = sessions
        .into_items()
        .flat_map(|(id, session)| session.finish(id));
    Ok(traces.collect())
}

#[derive(Default)]
struct Session {
    main: Thread,
    subagents: ById<Thread>,
}

impl Session {
    fn thread(&mut self, record: &Value) -> &mut Thread {
        if record["isSidechain"] == true || record["parent_tool_use_id"].is_string() {
            self.subagents.entry(record["agentId"].as_str())
        } else {
            &mut self.main
        }
    }

    fn finish(mut self, id: Option<String>) -> Vec<Trace> {
        let turns = |thread: &Thread| thread.builder.trace.turns.len();
        let mut subagents: Vec<_> = self.subagents.into_items().collect();
        subagents.retain(|(_, thread)| turns(thread) > 0);
        let left_out: usize = subagents.iter().map(|(_, thread)| turns(thread)).sum();
        if left_out == 0 || turns(&self.main) > 0 {
            self.main.builder.note_subagent_turns(left_out);
            let id = self.main.session.take().or(id);
            return vec![self.main.finish(id)];
        }
        // A subagent's own file has nothing but its side of the conversation.
        let traces = subagents
            .into_iter()
            .map(|(agent, thread)| match (&id, agent) {
                (Some(id), Some(agent)) => thread.finish(Some(format!("{id}-agent-{agent}"))),
                _ => thread.finish(id.clone()),
            });
        traces.collect()
    }
}

/// Whether the user wrote it. Results and the client's additions have the same role.
fn is_prompt(record: &Value) -> bool {
    let blocks = record["message"]["content"].items();
    record["type"] == "user"
        && !blocks.iter().any(message::is_result)
        && record["isMeta"] != true
        && record["isCompactSummary"] != true
}

fn api_error(status: &Value) -> String {
    format!("api {}", status.text()).trim_end().to_owned()
}

#[derive(Default)]
struct Thread {
    builder: TraceBuilder,
    tree: Tree,
    /// The session that its latest record names.
    session: Option<String>,
    /// Whether its latest record is marked as a copy from another session.
    is_replaying: bool,
    /// One response is written as a line for each of its blocks, and each line repeats its usage.
    responses: HashMap<String, usize>,
}

impl Thread {
    fn add(&mut self, record: &Value, role: &str, line: usize) -> Result<()> {
        let id = record["uuid"].as_str();
        if id.is_some_and(|id| self.tree.has(id)) {
            return Ok(());
        }
        self.follow_session(record);
        let from = self.builder.place();
        self.add_message(record, role, line)?;
        let to = self.builder.place();
        let start = if to.turns > from.turns {
            Some(Start::Response)
        } else {
            is_prompt(record).then_some(Start::Prompt)
        };
        if let Some(id) = id {
            self.tree
                .add(id, record["parentUuid"].as_str(), start, from..to);
        }
        Ok(())
    }

    /// A record that is no message may still open the session, or link two messages.
    fn pass(&mut self, record: &Value) {
        if self.builder.trace.started.is_none() {
            self.builder.written_at(&record["timestamp"].text());
        }
        if let Some(id) = record["uuid"].as_str() {
            self.tree.link(id, record["parentUuid"].as_str());
        }
    }

    /// Replayed history is marked as such, or else keeps the id of its own session.
    fn follow_session(&mut self, record: &Value) {
        let trace = &mut self.builder.trace;
        trace.is_stream = record["session_id"].is_string();
        let session = record["sessionId"].as_str();
        if session.is_some() && session != self.session.as_deref() {
            trace.origin = std::mem::replace(&mut self.session, session.map(str::to_owned));
            trace.started = trace.started.filter(|_| trace.origin.is_none());
        }
        let origin = record["forkedFrom"]["sessionId"].word();
        let was_replaying = std::mem::replace(&mut self.is_replaying, origin.is_some());
        if was_replaying && !self.is_replaying {
            trace.started = None;
        }
        trace.origin = origin.or(trace.origin.take());
        if let Some(timestamp) = record["timestamp"].as_str() {
            self.builder.written_at(timestamp);
        }
    }

    fn add_message(&mut self, record: &Value, role: &str, line: usize) -> Result<()> {
        let builder = &mut self.builder;
        let message = &record["message"];
        let content = &message["content"];
        if !content.is_string() && !content.is_array() {
            return Err(damaged(format!("line {line} has no message")));
        }
        if builder.trace.folder.is_none() {
            builder.trace.folder = record["cwd"].word();
        }
        // The client writes its own errors as if the model had.
        if message["model"] == "<synthetic>" {
            builder.say(Speaker::System, message::plain(content));
            if record["isApiErrorMessage"] == true || record["error"].is_string() {
                builder.died_of(&api_error(record.any(&["apiErrorStatus", "error"])));
            }
            return Ok(());
        }
        if role == "assistant" {
            let id = message["id"].word().unwrap_or_else(|| line.to_string());
            let position = *self.responses.entry(id).or_insert_with_key(|id| {
                let position = builder.begin();
                builder.identify(id);
                builder.identify(record["uuid"].as_str().unwrap_or_default());
                position
            });
            builder.resume(position);
        }
        if message["role"].is_string() {
            builder.message(message);
        } else {
            builder.message(&json!({"role": role, "content": content, "usage": message["usage"]}));
        }
        Ok(())
    }

    /// In `stream-json`, a response is written before its output is counted. The closing line has
    /// the real figures.
    fn close(&mut self, record: &Value) {
        let usage = message::usage(&record["usage"]);
        // A run that crashed reports zeros.
        if usage.output != Some(0) {
            self.builder.total = [self.builder.total, usage].into_iter().sum();
        }
        let fault = record["subtype"].word().filter(|kind| kind != "success");
        // The subtype is `success` whenever the client itself did not fail.
        if fault.is_none() && record["is_error"] == true {
            self.builder
                .died_of(&api_error(&record["api_error_status"]));
        }
        self.builder.stop = fault.or(record["stop_reason"].word());
    }

    fn finish(self, id: Option<String>) -> Trace {
        let mut builder = self.builder;
        builder.trace.id = id;
        builder.abandoned = self.tree.abandoned();
        builder.has_error_flag = true;
        for call in builder.calls() {
            call.is_subagent = SUBAGENT_TOOLS.contains(&call.tool.as_str());
        }
        builder.finish("claude-code")
    }
}
