//! Collects what a reader finds, in order, into turns.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use chrono::{DateTime, Utc};
use hcl_base::json::Loose;
use serde_json::Value;

use super::branches::{self, Place};
use super::message::{self, arguments, is_call, is_result, plain, speaker, usage};
use super::{Call, Said, Speaker, Summary, Trace, Turn, Usage, dialect, loops, replay, time};

#[derive(Default)]
pub struct TraceBuilder {
    pub trace: Trace,
    /// Whether the format marks a failed call.
    pub has_error_flag: bool,
    /// The run's own figures, which outrank the sum of its turns.
    pub total: Usage,
    pub stop: Option<String>,
    /// The stretches that the user went back from.
    pub abandoned: Vec<Range<Place>>,
    /// The error that ended the run, unless a response follows.
    death: Option<String>,
    /// When the latest record was written.
    now: Option<DateTime<Utc>>,
    /// When the user first spoke since the last response.
    asked: Option<DateTime<Utc>>,
    /// What is said here is no repeat, since what came before it may be abandoned.
    latest_place: Place,
    /// The turn that more of the model's output would join.
    open: Option<usize>,
    /// The calls that have no result yet, by id.
    waiting: HashMap<String, (usize, usize)>,
}

impl TraceBuilder {
    /// Starts a turn, and returns its position.
    pub fn begin(&mut self) -> usize {
        self.death = None;
        let Trace { turns, closing, .. } = &mut self.trace;
        turns.push(Turn {
            number: turns.len() + 1,
            time: self.asked.take().or(self.now),
            said: std::mem::take(closing),
            ..Turn::default()
        });
        *self.open.insert(turns.len() - 1)
    }

    /// Takes the time of the record that is read next. The first is the conversation's start.
    pub fn written_at(&mut self, timestamp: &str) {
        self.now = time::from_text(timestamp);
        self.trace.started = self.trace.started.or(self.now);
    }

    /// Names the open turn by the id that its provider gave it, and by the time of its record.
    pub fn identify(&mut self, id: &str) {
        let id = replay::unique(id, self.now);
        let turn = self.turn();
        turn.id = turn.id.or(id);
    }

    /// As [`Self::identify`], for a producer that gives replayed records a new time.
    pub fn identify_without_time(&mut self, id: &str) {
        let turn = self.turn();
        turn.id = turn.id.or(replay::unique(id, None));
    }

    /// The run ended with an error of the API or of the client, unless the model answers again.
    pub fn died_of(&mut self, cause: &str) {
        self.death = Some(format!("error: {cause}"));
    }

    fn end(&self) -> Place {
        Place {
            turns: self.trace.turns.len(),
            said: self.trace.closing.len(),
        }
    }

    /// Where the next thing will be added.
    pub fn place(&mut self) -> Place {
        self.latest_place = self.end();
        self.latest_place
    }

    /// The user went back to this place.
    pub fn rewind(&mut self, to: Place) {
        let end = self.place();
        self.abandoned.push(to..end);
        self.open = None;
    }

    /// Goes on with an earlier turn, for a response that is spread over several records.
    pub fn resume(&mut self, position: usize) {
        self.open = Some(position);
    }

    fn position(&mut self) -> usize {
        self.open.unwrap_or_else(|| self.begin())
    }

    /// The open turn, or a new one if the model has been told something since.
    pub fn turn(&mut self) -> &mut Turn {
        let position = self.position();
        &mut self.trace.turns[position]
    }

    pub fn say(&mut self, speaker: Speaker, text: String) {
        if speaker == Speaker::User {
            self.asked = self.asked.or(self.now);
        }
        let is_fresh = !speaker.is_model() && self.latest_place == self.end();
        let said = if speaker.is_model() {
            &mut self.turn().said
        } else {
            self.open = None;
            &mut self.trace.closing
        };
        let is_repeat = said
            .last()
            .is_some_and(|last| last.speaker == speaker && last.text == text);
        if !text.trim().is_empty() && (is_fresh || !is_repeat) {
            push(said, Said { speaker, text });
        }
    }

    pub fn call(&mut self, id: String, tool: String, arguments: String) {
        let position = self.position();
        let calls = &mut self.trace.turns[position].calls;
        if !id.is_empty() {
            // A record may be written twice.
            if self
                .waiting
                .get(&id)
                .is_some_and(|(turn, _)| *turn == position)
            {
                return;
            }
            self.waiting.insert(id.clone(), (position, calls.len()));
        }
        push(
            calls,
            Call {
                id,
                tool,
                arguments,
                ..Call::default()
            },
        );
    }

    /// Answers the call with this id, or else the first of the last turn that has no answer.
    pub fn result(&mut self, id: &str, text: String, failed: bool) {
        self.open = None;
        let turns = &mut self.trace.turns;
        let call = match self.waiting.remove(id) {
            Some((turn, call)) => turns[turn].calls.get_mut(call),
            None => turns.last_mut().and_then(|turn| {
                turn.calls
                    .iter_mut()
                    .find(|call| call.result.is_none() && (id.is_empty() || call.id.is_empty()))
            }),
        };
        let Some(call) = call else {
            return self.say(Speaker::Tool, text);
        };
        call.result.get_or_insert(text);
        call.failed |= failed;
    }

    /// For a result after which the same response goes on.
    pub fn result_within_turn(&mut self, id: &str, text: String, failed: bool) {
        let open = self.open;
        self.result(id, text, failed);
        self.open = open;
    }

    /// More of the model's output will start a new turn.
    pub fn end_turn(&mut self) {
        self.open = None;
    }

    /// Of several models, the last one counts.
    pub fn answered_by(&mut self, model: Option<String>) {
        if model.is_some() {
            self.trace.model = model;
        }
    }

    pub fn calls(&mut self) -> impl DoubleEndedIterator<Item = &mut Call> {
        self.trace.turns.iter_mut().flat_map(|turn| &mut turn.calls)
    }

    pub fn last_calls(&self) -> &[Call] {
        self.trace.turns.last().map_or(&[], |turn| &turn.calls)
    }

    pub fn mark_subagent(&mut self, id: &str) {
        if let Some(call) = self.calls().rfind(|call| !id.is_empty() && call.id == id) {
            call.is_subagent = true;
        }
    }

    pub fn note_subagent_turns(&mut self, count: usize) {
        if count > 0 {
            let note = format!("turns of subagents are left out: {count}");
            self.trace.notes.push(note);
        }
    }

    /// For a reader that is about to move calls.
    pub fn forget_calls(&mut self) {
        self.waiting.clear();
    }

    pub fn awaits_result(&self) -> bool {
        self.last_calls().iter().any(|call| call.result.is_none())
    }

    /// Adds a message. The model's joins the open turn.
    pub fn message(&mut self, message: &Value) {
        let content = message::content(message);
        let blocks = content
            .items()
            .iter()
            .map(|block| dialect::translate(block).map_or(Cow::Borrowed(block), Cow::Owned));
        let blocks: Vec<_> = blocks.collect();
        let speaker = match speaker(message) {
            None if !message["role"].is_string() => return self.block(Speaker::Assistant, message),
            Some(Speaker::Tool) if !blocks.iter().any(|block| is_result(block)) => {
                return self.tool_message(message, content);
            }
            None | Some(Speaker::Tool) => Speaker::User,
            Some(speaker) => speaker,
        };
        if speaker == Speaker::Assistant {
            self.say(Speaker::Thinking, message["reasoning_content"].text());
        }
        match content {
            Value::Array(_) => {
                for block in &blocks {
                    self.block(speaker, block);
                }
            }
            other => self.say(speaker, other.text()),
        }
        if speaker == Speaker::Assistant {
            self.say(speaker, message["refusal"].text());
            let calls = message
                .any(&["tool_calls", "toolCalls"])
                .items()
                .iter()
                .chain(message.get("function_call").filter(|call| call.is_object()));
            for call in calls {
                self.tool_call(call.get("tool_call").unwrap_or(call));
            }
            self.response(message);
        }
    }

    /// Producers mark a failure with a flag, with a status, or with the error beside the content.
    fn tool_message(&mut self, message: &Value, content: &Value) {
        let flag = message.any(&["is_error", "isError", "error"]);
        let error = flag["message"].word().or_else(|| flag.word());
        let failed = flag == true || error.is_some() || message["status"] == "error";
        self.has_error_flag |= failed || flag.is_boolean() || message["status"] == "success";
        let id = message.any(&["tool_call_id", "toolCallId", "call_id", "id"]);
        self.result(&id.text(), error.unwrap_or_else(|| plain(content)), failed);
    }

    /// Notes the model, usage and stop reason of a response. Later figures replace earlier ones.
    pub fn response(&mut self, response: &Value) {
        self.answered_by(response["model"].word());
        let usage = usage(&response["usage"]);
        let turn = self.turn();
        if usage != Usage::default() {
            turn.usage = usage;
        }
        let stop = response
            .any(&["stop_reason", "finish_reason"])
            .word()
            .or_else(|| response["choices"][0]["finish_reason"].word());
        turn.stop = stop.or(turn.stop.take());
    }

    fn block(&mut self, speaker: Speaker, block: &Value) {
        match block["type"].as_str().unwrap_or_default() {
            _ if is_result(block) => {
                let id = block
                    .any(&["tool_use_id", "tool_call_id", "call_id", "callId", "id"])
                    .text();
                let text = plain(block.any(&["content", "output", "response", "result"]));
                let failed = block["is_error"] == true || block["status"] == "error";
                self.has_error_flag |= failed || block["is_error"].is_boolean();
                // A tool that the provider runs answers within the response.
                if block["type"].text().ends_with("_tool_result") {
                    self.result_within_turn(&id, text, failed);
                } else {
                    self.result(&id, text, failed);
                }
            }
            kind if is_call(kind) => {
                self.tool_call(block);
                if let Some((text, failed)) = message::own_result(block) {
                    self.has_error_flag |= failed;
                    self.result_within_turn(&message::call_id(block), text, failed);
                }
            }
            // Vercel keeps all the responses of a run in one message.
            "step-start" if self.turn().has_response() => self.end_turn(),
            "step-start" => {}
            "thinking" | "reasoning" | "redacted_thinking" => self.say(
                Speaker::Thinking,
                plain(block.any(&["thinking", "summary", "reasoning", "content", "text"])),
            ),
            kind => {
                if !message::is_prose(kind) {
                    self.trace.note_unknown("part", kind);
                }
                self.say(speaker, plain(block));
            }
        }
    }

    fn tool_call(&mut self, call: &Value) {
        let details = call
            .get("function")
            .or(call.get("custom"))
            .filter(|details| details.is_object())
            .unwrap_or(call);
        let tool = details
            .any(&["name", "function", "toolName", "tool_name", "tool"])
            .word()
            .unwrap_or_else(|| call["type"].text().trim_end_matches("_call").to_owned());
        self.call(
            message::call_id(call),
            tool,
            arguments(details.any(&["arguments", "input", "args", "action", "parameters"])),
        );
    }

    pub fn finish(self, format: &str) -> Trace {
        let Self {
            mut trace, total, ..
        } = self;
        branches::prune(&mut trace, &self.abandoned);
        let calls = || trace.turns.iter().flat_map(|turn| &turn.calls);
        let sum: Usage = trace.turns.iter().map(|turn| turn.usage).sum();
        trace.summary = Summary {
            format: format.to_owned(),
            model_turns: trace.turns.len(),
            tool_calls: calls().count(),
            tool_errors: self
                .has_error_flag
                .then(|| calls().filter(|call| call.failed).count()),
            input_tokens: total.input.or(sum.input),
            output_tokens: total.output.or(sum.output),
            stop_reason: self
                .death
                .or(self.stop)
                .or_else(|| trace.turns.last()?.stop.clone()),
            loops: loops::find(&trace.turns),
        };
        if trace.turns.is_empty() {
            let note = "it holds no response of the model";
            trace.notes.push(note.to_owned());
        }
        trace
    }
}

/// Most of these lists hold one item, and a long trace has very many of them.
fn push<T>(list: &mut Vec<T>, item: T) {
    if list.is_empty() {
        list.reserve_exact(1);
    }
    list.push(item);
}
