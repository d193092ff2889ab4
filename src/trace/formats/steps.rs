//! What spans and observations have in common: model calls and tool runs, each with its own time and in no order.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::json::Loose;
use crate::trace::builder::Builder;
use crate::trace::message::{is_from_model, is_message, plain};
use crate::trace::{Call, Trace, Usage};

pub enum Step {
    /// `input` and `output` are messages, in whatever wrapping the producer chose. They wait as JSON text, which takes
    /// a fraction of the memory of its values.
    Model {
        input: String,
        output: String,
        usage: Usage,
        stop: Option<String>,
    },
    Tool(Call),
}

/// `steps` are each with their start.
pub fn assemble(mut steps: Vec<(u64, Step)>, id: Option<String>, format: &str) -> Result<Trace> {
    steps.sort_by_key(|(start, step)| (*start, matches!(step, Step::Tool(_))));
    if !steps
        .iter()
        .any(|(_, step)| matches!(step, Step::Model { .. }))
    {
        return Err(
            Error::new(format!("it is {format}, but records no call of a model"))
                .hint("export the whole trace, or store it with `hcl trace add --raw`"),
        );
    }
    let mut builder = Builder::default();
    (builder.trace.id, builder.has_error_flag) = (id, true);
    // Where tool runs are recorded, they are the calls. Otherwise the model's requests are all there is.
    let has_runs = steps.iter().any(|(_, step)| matches!(step, Step::Tool(_)));
    let (mut requested, mut early, mut told) = (Vec::<Call>::new(), Vec::new(), HashSet::new());
    for (_, step) in steps {
        match step {
            Step::Model {
                input,
                output,
                usage,
                stop,
            } => {
                // Each request repeats the conversation so far.
                let input = messages(&input, "user");
                let new = input
                    .rsplit(is_from_model)
                    .next()
                    .unwrap_or_default()
                    .iter();
                let is_result = |message: &Value| {
                    message["role"] == "tool"
                        || message
                            .any(&["parts", "content"])
                            .items()
                            .iter()
                            .any(|part| part["type"].text().starts_with("tool"))
                };
                new.filter(|message| {
                    !(has_runs && is_result(message))
                        && told.insert(crate::tree::digest(message.to_string().as_bytes()))
                })
                .for_each(|message| builder.message(message));
                builder.begin();
                messages(&output, "assistant")
                    .iter()
                    .for_each(|message| builder.message(message));
                let turn = builder.trace.turns.len() - 1;
                let turn = &mut builder.trace.turns[turn];
                (turn.usage, turn.stop) = (usage, stop.or(turn.stop.take()));
                if has_runs {
                    requested = std::mem::replace(&mut turn.calls, std::mem::take(&mut early));
                    builder.forget_calls();
                }
            }
            Step::Tool(run) => {
                let mut run = opened(run);
                let is_it = |request: &Call| {
                    if run.id.is_empty() {
                        run.tool.ends_with(&request.tool)
                    } else {
                        run.id == request.id
                    }
                };
                if let Some(request) = requested
                    .iter()
                    .position(is_it)
                    .map(|position| requested.remove(position))
                {
                    let is_unrecorded = matches!(run.arguments.as_str(), "" | "{}");
                    run = Call {
                        id: request.id,
                        tool: request.tool,
                        arguments: if is_unrecorded {
                            request.arguments
                        } else {
                            run.arguments
                        },
                        ..run
                    };
                }
                builder
                    .trace
                    .turns
                    .last_mut()
                    .map_or(&mut early, |turn| &mut turn.calls)
                    .push(run);
            }
        }
    }
    Ok(builder.finish(format))
}

/// LangChain records a tool's whole message as its result, and a handled error only in there.
fn opened(run: Call) -> Call {
    let result = run
        .result
        .as_deref()
        .filter(|result| result.starts_with('{') && result.contains("\"tool_call_id\""));
    let Some(Ok(envelope)) = result.map(serde_json::from_str::<Value>) else {
        return run;
    };
    match [&envelope["data"], &envelope]
        .into_iter()
        .find(|message| message["type"] == "tool" && !message["content"].is_null())
    {
        Some(message) => Call {
            result: Some(plain(&message["content"])),
            failed: run.failed || message["status"] == "error",
            ..run
        },
        None => run,
    }
}

fn messages(json: &str, role: &str) -> Vec<Value> {
    let value: Value = serde_json::from_str(json).unwrap_or_default();
    let value = if value.is_string() {
        value.unwrapped()
    } else {
        value
    };
    let inner = [
        &value["messages"],
        &value["choices"][0]["message"],
        &value["output"],
    ]
    .into_iter()
    .find(|inner| !inner.is_null());
    match inner.unwrap_or(&value) {
        Value::Null => Vec::new(),
        Value::Array(list) if list.iter().all(is_message) => list.clone(),
        // OpenLLMetry may leave the role out.
        Value::Array(list)
            if list.iter().all(|item| {
                item["type"].is_null() && !item.any(&["content", "tool_calls"]).is_null()
            }) =>
        {
            let with_role = |item: &Value| json!({"role": role, "content": item["content"], "tool_calls": item["tool_calls"]});
            list.iter().map(with_role).collect()
        }
        one if is_message(one) => vec![one.clone()],
        Value::Array(blocks) if blocks.iter().all(|block| block["type"].is_string()) => {
            vec![json!({"role": role, "content": blocks})]
        }
        other => vec![json!({"role": role, "content": plain(other)})],
    }
}
