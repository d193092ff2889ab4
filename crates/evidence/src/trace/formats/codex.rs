//! Codex's rollout files. A turn is an unbroken run of the model's items.

use std::collections::{BTreeMap, HashMap, HashSet};

use hcl_base::error::Result;
use hcl_base::json::Loose;
use hcl_base::text::regex;
use serde_json::Value;

use super::codex_items::{Item, with_exit_code};
use super::conversations::ById;
use super::reader::{Kind, Records, typed};
use crate::trace::branches::Place;
use crate::trace::builder::TraceBuilder;
use crate::trace::{Call, Speaker, Trace, Usage, message, replay};

#[rustfmt::skip]
const RECORDS: &[&str] = &[
    "session_meta", "turn_context", "token_usage_record", "compacted", "inter_agent_communication",
];
#[rustfmt::skip]
const IGNORED_RECORDS: &[&str] = &[
    "world_state", "retained_context", "security_risk_score", "realtime_item",
    "inter_agent_communication_metadata",
];
const IGNORED_ITEMS: &[&str] = &[
    "ghost_snapshot",
    "compaction",
    "compaction_summary",
    "context_compaction",
];
#[rustfmt::skip]
const EVENTS: &[&str] = &[
    "token_count", "item_completed", "task_started", "turn_started", "task_complete",
    "turn_complete", "turn_aborted", "user_message", "thread_rolled_back", "error",
];
/// Each repeats an item, or is about the client.
#[rustfmt::skip]
const IGNORED_EVENTS: &[&str] = &[
    "agent_message", "agent_reasoning", "agent_reasoning_raw_content", "context_compacted",
    "entered_review_mode", "exited_review_mode", "thread_goal_updated", "thread_name_updated",
    "thread_settings_applied", "undo_completed", "sub_agent_activity", "guardian_assessment",
    "exec_command_end", "patch_apply_end", "mcp_tool_call_end", "web_search_end",
    "image_generation_end", "view_image_tool_call", "dynamic_tool_call_request",
    "dynamic_tool_call_response", "collab_agent_spawn_end", "collab_agent_interaction_end",
    "collab_waiting_end", "collab_close_end", "collab_resume_end",
];

#[rustfmt::skip]
pub const UNREAD: &[&str] = &[
    "encrypted_content", "rate_limits", "replacement_history", "base_instructions",
    "user_instructions", "sandbox_policy", "approval_policy",
];

pub fn kind(record: &Value) -> Kind<'_> {
    let payload = record.get("payload").unwrap_or(record);
    match record["type"].as_str() {
        Some("event_msg") => Kind::named(&payload["type"], EVENTS, IGNORED_EVENTS),
        _ if message::is_message(payload) => Kind::Known,
        Some("response_item") => Kind::named(
            &payload["type"],
            &["agent_message", "tool_search_output"],
            IGNORED_ITEMS,
        ),
        Some(_) => Kind::named(&record["type"], RECORDS, IGNORED_RECORDS),
        None => Kind::known_if(is_record(record)),
    }
}

/// Early versions wrote the items bare, below a line with the session's id and instructions.
pub fn is_record(record: &Value) -> bool {
    let is_early_header = ["id", "timestamp", "instructions"]
        .iter()
        .all(|key| record.get(key).is_some())
        && record
            .as_object()
            .is_some_and(|fields| !fields.values().any(Value::is_array));
    matches!(
        record["type"].as_str(),
        Some("session_meta" | "response_item" | "event_msg" | "turn_context")
    ) || record["record_type"] == "state"
        || is_early_header
}

pub fn read(records: Records) -> Result<Vec<Trace>> {
    let mut sessions = ById::<Session>::default();
    for record in records {
        let (line, record) = record?;
        let payload = record.get("payload").unwrap_or(&record);
        if sessions.entry(None).is_replay(&record, payload) {
            continue;
        }
        let is_header = matches!(record["type"].as_str(), Some("session_meta") | None);
        let Some(id) = payload["id"].as_str().filter(|_| is_header) else {
            sessions.entry(None).add(&record, payload, line)?;
            continue;
        };
        sessions.entry(Some(id)).open(&record, payload);
        // A fork starts with a copy of its origin, header included.
        if let Some(origin) = payload["forked_from_id"].as_str() {
            sessions.continue_as(origin);
        }
    }
    let traces = sessions
        .into_items()
        .map(|(id, session)| session.finish(id));
    Ok(traces.collect())
}

/// The position of a turn, and of a call in it.
type CallPosition = (usize, usize);

#[derive(Default)]
struct Session {
    builder: TraceBuilder,
    is_open: bool,
    /// The id and type of each item so far.
    items: HashSet<(u64, String)>,
    /// A subagent's records before this ordinal are a copy of its parent's.
    first_own: u64,
    /// The running total as last reported. A fork does not start at zero.
    total: Option<Usage>,
    /// By how much it grew each time.
    spent: Vec<Usage>,
    /// Where each of the user's requests starts.
    requests: Vec<Place>,
    /// Whether events say so. In early versions, each message of the user starts one.
    announces_requests: bool,
    /// The script that started each process which outlived it.
    processes: HashMap<String, CallPosition>,
    /// The latest script that the model wrote for the `exec` tool.
    script: Option<CallPosition>,
    /// The runs that events report, each with the script that came last before it.
    runs: Vec<(Option<CallPosition>, Call)>,
}

impl Session {
    /// Any later header is that of a session which this one replays.
    fn open(&mut self, record: &Value, header: &Value) {
        if std::mem::replace(&mut self.is_open, true) {
            return;
        }
        self.builder.written_at(&header["timestamp"].text());
        self.builder.written_at(&record["timestamp"].text());
        self.builder.trace.folder = header["cwd"].word();
        self.builder.trace.origin = header["forked_from_id"].word();
        self.first_own = header["subagent_history_start_ordinal"]
            .count()
            .unwrap_or(0);
        let inherits_total = self.first_own > 0 || !header["history_base"].is_null();
        self.total = (!inherits_total).then(Usage::default);
    }

    fn is_replay(&mut self, record: &Value, payload: &Value) -> bool {
        // Ordinal 0 is the header of the next rollout.
        if self.first_own > 0
            && let Some(ordinal) = record["ordinal"].as_u64()
            && (1..self.first_own).contains(&ordinal)
        {
            return true;
        }
        if record["type"] != "response_item" {
            return false;
        }
        let id = payload.any(&["call_id", "id"]).as_str();
        id.and_then(|id| replay::unique(id, None))
            .is_some_and(|id| !self.items.insert((id, payload["type"].text())))
    }

    fn add(&mut self, record: &Value, payload: &Value, line: usize) -> Result<()> {
        if let Some(timestamp) = record["timestamp"].as_str() {
            self.builder.written_at(timestamp);
        }
        match (record["type"].as_str(), payload["type"].as_str()) {
            (Some("event_msg"), _) => self.add_event(payload, line)?,
            (Some("turn_context"), _) => self.builder.answered_by(payload["model"].word()),
            (Some("token_usage_record"), _) => {
                if let Some(turn) = self.builder.trace.turns.last_mut() {
                    turn.usage = message::usage(&payload["usage"]);
                }
            }
            (Some("compacted"), _) => self.builder.end_turn(),
            (Some("inter_agent_communication"), _) | (_, Some("agent_message")) => {
                let text = message::plain(&payload["content"]);
                self.builder.say(Speaker::User, text);
            }
            (_, Some("tool_search_output")) => {
                let tools = payload["tools"].text();
                self.builder
                    .result(&payload["call_id"].text(), tools, false);
            }
            (_, Some(kind)) if kind.ends_with("_call_output") => self.add_output(payload),
            _ if message::is_message(payload) => self.add_item(payload),
            _ => {}
        }
        Ok(())
    }

    fn add_item(&mut self, item: &Value) {
        if item["role"] == "user" && !self.announces_requests {
            self.requests.push(self.builder.place());
        }
        self.builder.message(item);
        if let Some(id) = item["call_id"].as_str() {
            self.builder.identify_without_time(id);
        }
        if item["type"] == "custom_tool_call" && item["name"] == "exec" {
            let turn = self.builder.turn();
            let call = turn.calls.len().checked_sub(1);
            self.script = call.map(|call| (turn.number - 1, call));
        }
    }

    fn add_output(&mut self, item: &Value) {
        let (text, failed) = output(&item["output"]);
        if let Some(script) = self.script {
            for running in regex!(r#""session_id": ?([0-9]+)"#).captures_iter(&text) {
                self.processes
                    .entry(running[1].to_owned())
                    .or_insert(script);
            }
        }
        self.builder.result(&item["call_id"].text(), text, failed);
    }

    /// Each total is reported more than once, and a full context window sets it back to zero.
    fn add_total(&mut self, info: &Value) {
        let total = message::usage(&info["total_token_usage"]);
        if total == Usage::default() {
            return;
        }
        let before = self.total.replace(total);
        let recorded = self.builder.trace.turns.last().map(|turn| turn.usage);
        let is_inherited = before.is_none() && recorded.is_none();
        if is_inherited || before == Some(total) || total.input == Some(0) {
            return;
        }
        let growth = before
            .filter(|before| before.input <= total.input)
            .map(|before| {
                let since =
                    |now: Option<u64>, before: Option<u64>| now?.checked_sub(before.unwrap_or(0));
                Usage {
                    input: since(total.input, before.input),
                    output: since(total.output, before.output),
                }
            });
        let own_figures = [
            message::usage(&info["last_token_usage"]),
            recorded.unwrap_or_default(),
        ];
        let own = own_figures
            .into_iter()
            .find(|usage| *usage != Usage::default());
        self.spent.push(growth.or(own).unwrap_or(total));
    }

    fn add_error(&mut self, error: &Value) {
        let info = &error["codex_error_info"];
        let variant = info
            .as_object()
            .and_then(|info| info.keys().next().cloned());
        let cause = variant.or(info.word());
        self.builder.say(Speaker::System, error["message"].text());
        self.builder.died_of(cause.as_deref().unwrap_or("other"));
    }

    fn add_event(&mut self, event: &Value, line: usize) -> Result<()> {
        match event["type"].as_str().unwrap_or_default() {
            "token_count" => self.add_total(&event["info"]),
            "item_completed" => {
                let item: Item = typed(&event["item"], format_args!("line {line}"))?;
                if let Some(id) = item.delegating_call() {
                    self.builder.mark_subagent(id);
                }
                if let Some(run) = item.into_call() {
                    let starter = self.processes.remove(&event["item"]["process_id"].text());
                    self.runs.push((starter.or(self.script), run));
                }
            }
            "turn_aborted" => self.builder.stop = event["reason"].word(),
            "task_complete" | "turn_complete" => {
                self.builder.stop = event["type"].word();
                self.builder.end_turn();
                if event["error"].is_object() {
                    self.add_error(&event["error"]);
                }
            }
            "error" => self.add_error(event),
            "task_started" | "turn_started" => {
                self.builder.stop = None;
                self.announces_requests = true;
                self.requests.push(self.builder.place());
            }
            "user_message" => self.builder.stop = None,
            "thread_rolled_back" => {
                let undone = event["num_turns"].count().unwrap_or(0) as usize;
                let kept = self.requests.len().saturating_sub(undone);
                if let Some(place) = self.requests.drain(kept..).next() {
                    self.builder.rewind(place);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self, id: Option<String>) -> Trace {
        self.builder.trace.id = id;
        self.builder.has_error_flag = !self.runs.is_empty();
        self.place_runs();
        self.share_out_totals();
        self.builder.finish("codex")
    }

    /// A run either has a call of its own, or takes the place of the script that started it.
    fn place_runs(&mut self) {
        let mut calls: HashMap<_, _> = self
            .builder
            .calls()
            .map(|call| (call.id.clone(), call))
            .collect();
        let mut by_script: BTreeMap<CallPosition, Vec<Call>> = BTreeMap::new();
        for (script, run) in self.runs.drain(..) {
            if let Some(call) = calls.get_mut(&run.id).filter(|call| call.tool != "exec") {
                call.failed |= run.failed;
                call.is_subagent |= run.is_subagent;
            } else if let Some(script) = script {
                by_script.entry(script).or_default().push(run);
            }
        }
        for ((turn, position), runs) in by_script.into_iter().rev() {
            let calls = &mut self.builder.trace.turns[turn].calls;
            // A script can also fail by a fault of its own.
            let stays = calls[position].failed && !runs.iter().any(|run| run.failed);
            let end = if stays { position } else { position + 1 };
            calls.splice(position..end, runs);
        }
    }

    fn share_out_totals(&mut self) {
        let turns = &mut self.builder.trace.turns;
        if self.spent.len() != turns.len() {
            self.builder.total = self.spent.drain(..).sum();
        }
        for (turn, spent) in turns.iter_mut().zip(&self.spent) {
            turn.usage = *spent;
        }
    }
}

/// A tool's output, and whether it failed. Codex wraps it with its duration, which would make two
/// equal errors differ.
fn output(output: &Value) -> (String, bool) {
    let wrapped = output.unwrapped();
    if let Some(text) = wrapped.any(&["output", "content"]).as_str()
        && let Some(code) = wrapped["metadata"]["exit_code"].as_i64()
    {
        return (with_exit_code(code, text), code != 0);
    }
    let text = message::plain(output);
    let header = regex!(
        r"(?x)\A(?:Chunk\ ID:.*\n)?(?:Wall\ time.*\n)?
        (?:(?:Exit\ code:|Process\ exited\ with\ code)\ (-?[0-9]+)|Script\ (completed|failed))\n
        (?:(?:Wall\ time|Original\ token\ count|Total\ output\ lines).*\n)*(?:Output:\n*)?"
    );
    let Some(found) = header.captures(&text) else {
        return (text, false);
    };
    let rest = &text[found.get_match().end()..];
    match found.get(1).and_then(|code| code.as_str().parse().ok()) {
        Some(code) => (with_exit_code(code, rest), code != 0),
        None => (rest.to_owned(), found[0].contains("Script failed")),
    }
}
