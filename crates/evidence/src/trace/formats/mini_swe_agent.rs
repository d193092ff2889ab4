//! mini-swe-agent's trajectories: messages whose commands are in fences or tool calls.

use hcl_base::error::Result;
use hcl_base::json::{self, Loose, damaged};
use hcl_base::text::regex;
use serde_json::Value;

use super::reader::{Recognized, Records};
use crate::trace::builder::TraceBuilder;
use crate::trace::message::{is_from_model, plain};
use crate::trace::{Speaker, Trace, time};

/// How the result of a command starts.
const OBSERVATION: &str = "<returncode>";
const TOOL: &str = "bash";

pub fn read(document: &Value) -> Recognized {
    let format = document["trajectory_format"].as_str();
    let is_named = format.is_some_and(|format| format.starts_with("mini-swe-agent"));
    let Some(messages) = document.get("messages").unwrap_or(document).as_array() else {
        return is_named.then(|| Err(damaged("it has no `messages`")));
    };
    if !is_named && !messages.iter().any(is_observation) {
        return None;
    }
    let mut builder = TraceBuilder::default();
    builder.trace.id = document["instance_id"].word();
    builder.stop = document["info"]["exit_status"].word();
    builder.answered_by(document["info"]["config"]["model"]["model_name"].word());
    add_all(messages, &mut builder);
    Some(Ok(vec![builder.finish("mini-swe-agent")]))
}

/// Whether messages that were saved one to a line are mini-swe-agent's.
pub fn is_line(record: &Value, text: &str) -> bool {
    if !record["role"].is_string() {
        return false;
    }
    let candidates = text.lines().filter(|line| line.contains(OBSERVATION));
    candidates
        .filter_map(|line| json::parse(line).ok())
        .any(|message| is_observation(&message))
}

pub fn read_lines(records: Records) -> Result<Vec<Trace>> {
    let mut builder = TraceBuilder::default();
    let messages: Vec<_> = records.map(|record| Ok(record?.1)).collect::<Result<_>>()?;
    add_all(&messages, &mut builder);
    Ok(vec![builder.finish("mini-swe-agent")])
}

fn is_observation(message: &Value) -> bool {
    let content = &message["content"];
    let text = content.as_str().or(content[0]["text"].as_str());
    message["role"] == "user" && text.is_some_and(|text| text.trim_start().starts_with(OBSERVATION))
}

fn add_all(messages: &[Value], builder: &mut TraceBuilder) {
    builder.trace.started = messages.iter().find_map(|message| {
        let extra = &message["extra"];
        [message, extra, &extra["response"]]
            .into_iter()
            .find_map(time::of)
    });
    let mut messages = messages.iter().peekable();
    while let Some(message) = messages.next() {
        let extra = &message["extra"];
        if message["object"] == "response" {
            add_response(message, builder);
        } else if is_from_model(message) {
            builder.begin();
            builder.message(message);
            builder.response(&extra["response"]);
            if !builder.turn().calls.is_empty() {
                continue;
            }
            let commands = commands(message);
            match messages.next_if(|next| commands.len() != 1 && is_complaint(next)) {
                Some(complaint) => refuse(complaint, builder),
                None => {
                    for command in commands {
                        builder.call(String::new(), TOOL.to_owned(), command);
                    }
                }
            }
        } else if extra["interrupt_type"] == "FormatError" || extra["response"].is_object() {
            // From version 2 on, a response in the wrong format is kept only inside the complaint.
            add_response(&extra["response"], builder);
            builder.say(Speaker::Assistant, extra["model_response"].text());
            refuse(message, builder);
        } else {
            add_reply(message, builder);
        }
    }
}

/// Version 1 marks a complaint about the format by nothing but its words.
fn is_complaint(message: &Value) -> bool {
    let is_unmarked = message["role"] == "user" && message["extra"].is_null();
    let subject = regex!(r"(?i-u)\b(?:action|format)");
    is_unmarked && !is_observation(message) && subject.is_match(&plain(&message["content"]))
}

/// A response that was refused ran nothing. It counts as one call that failed.
fn refuse(complaint: &Value, builder: &mut TraceBuilder) {
    if !builder.awaits_result() {
        builder.call(String::new(), TOOL.to_owned(), String::new());
    }
    builder.result("", plain(&complaint["content"]), true);
}

fn add_reply(message: &Value, builder: &mut TraceBuilder) {
    if let Some(status) = message["extra"]["exit_status"].word() {
        builder.stop = Some(status);
    }
    let is_result = message["role"] == "tool"
        || message["type"] == "function_call_output"
        || (message["role"] == "user" && builder.awaits_result());
    if is_result {
        let id = message.any(&["tool_call_id", "call_id"]).text();
        let text = plain(message.any(&["content", "output"]));
        let failed = exit_code(message, &text).is_some_and(|code| code != 0);
        builder.result(&id, text, failed);
    } else {
        builder.message(message);
    }
}

/// A whole answer of the chat or the Responses API.
fn add_response(response: &Value, builder: &mut TraceBuilder) {
    builder.begin();
    let choice = response["choices"][0].get("message");
    for item in response["output"].items().iter().chain(choice) {
        builder.message(item);
    }
    builder.response(response);
}

fn exit_code(message: &Value, text: &str) -> Option<i64> {
    message["extra"]["returncode"].as_i64().or_else(|| {
        let (code, _) = text
            .trim_start()
            .strip_prefix(OBSERVATION)?
            .split_once('<')?;
        code.parse().ok()
    })
}

fn commands(message: &Value) -> Vec<String> {
    if let Some(actions) = message["extra"]["actions"].as_array() {
        return actions
            .iter()
            .map(|action| action["command"].text())
            .collect();
    }
    let written = regex!(
        r"(?s)```(?:bash|mswea_bash_command)[ \t]*\r?\n(.*?)\r?\n```|<(?:mswea_)?bash_(?:command|code)>(.*?)</(?:mswea_)?bash_(?:command|code)>"
    );
    written
        .captures_iter(&plain(&message["content"]))
        .map(|found| found.extract::<1>().1[0].trim().to_owned())
        .collect()
}
