//! mini-swe-agent's trajectories: messages whose commands are in fences or tool calls.

use std::borrow::Borrow;

use serde_json::Value;

use super::Records;
use crate::error::Result;
use crate::json::{self, Loose, damaged};
use crate::text::regex;
use crate::trace::Trace;
use crate::trace::builder::Builder;
use crate::trace::message::{is_from_model, plain};

/// How the result of a command starts.
const OBSERVATION: &str = "<returncode>";

pub fn read(document: &Value) -> Option<Result<Trace>> {
    let is_named = document["trajectory_format"]
        .text()
        .starts_with("mini-swe-agent");
    let Some((messages, _)) = super::messages::find(document) else {
        return is_named.then(|| Err(damaged("it has no `messages`")));
    };
    (is_named || messages.iter().any(is_observation))
        .then(|| read_each(messages.iter().map(Ok), document))
}

/// Whether messages that were saved one to a line are mini-swe-agent's.
pub fn is_lines(text: &str) -> bool {
    let candidates = text.lines().filter(|line| line.contains(OBSERVATION));
    candidates
        .filter_map(|line| json::parse(line).ok())
        .any(|message| is_observation(&message))
}

pub fn read_lines(records: Records) -> Result<Trace> {
    read_each(records.map(|record| Ok(record?.1)), &Value::Null)
}

fn is_observation(message: &Value) -> bool {
    message["role"] == "user"
        && plain(&message["content"])
            .trim_start()
            .starts_with(OBSERVATION)
}

fn read_each(
    messages: impl Iterator<Item = Result<impl Borrow<Value>>>,
    document: &Value,
) -> Result<Trace> {
    let mut builder = Builder::default();
    (builder.trace.id, builder.stop) = (
        document["instance_id"].word(),
        document["info"]["exit_status"].word(),
    );
    for message in messages {
        let message = message?;
        let message: &Value = message.borrow();
        if message["object"] == "response" {
            builder.begin();
            message["output"]
                .items()
                .iter()
                .for_each(|item| builder.message(item));
            builder.response(message);
        } else if is_from_model(message) {
            builder.begin();
            builder.message(message);
            builder.response(&message["extra"]["response"]);
            if builder.turn().calls.is_empty() {
                commands(message)
                    .into_iter()
                    .for_each(|command| builder.call(String::new(), "bash".to_owned(), command));
            }
        } else if message["role"] == "user" && builder.awaits_result() {
            builder.result("", plain(&message["content"]), false);
        } else {
            builder.message(message);
        }
    }
    Ok(builder.finish("mini-swe-agent"))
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
