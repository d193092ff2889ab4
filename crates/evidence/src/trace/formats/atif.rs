//! Harbor's Agent Trajectory Interchange Format.

use hcl_base::json::{Loose, damaged};
use serde_json::Value;

use super::reader::Recognized;
use crate::trace::builder::TraceBuilder;
use crate::trace::message::{arguments, plain, usage};
use crate::trace::{Speaker, Usage, time};

pub fn read(document: &Value) -> Recognized {
    let version = document["schema_version"].as_str()?;
    if !version.starts_with("ATIF") {
        return None;
    }
    let Some(steps) = document["steps"].as_array() else {
        return Some(Err(damaged("it has no `steps`")));
    };
    let mut builder = TraceBuilder::default();
    builder.trace.id = document.any(&["session_id", "trajectory_id"]).word();
    builder.trace.started = steps.iter().find_map(time::of);
    builder.answered_by(document["agent"]["model_name"].word());
    for (index, step) in steps.iter().enumerate() {
        match step["source"].as_str() {
            Some("agent") => {
                builder.begin();
                builder.answered_by(step["model_name"].word());
                builder.say(Speaker::Thinking, step["reasoning_content"].text());
                builder.say(Speaker::Assistant, plain(&step["message"]));
                builder.turn().usage = usage(&step["metrics"]);
                for call in step["tool_calls"].items() {
                    builder.call(
                        call["tool_call_id"].text(),
                        call["function_name"].text(),
                        arguments(&call["arguments"]),
                    );
                }
            }
            Some("user") => builder.say(Speaker::User, plain(&step["message"])),
            Some(_) => builder.say(Speaker::System, plain(&step["message"])),
            None => return Some(Err(damaged(format!("step {} has no source", index + 1)))),
        }
        for result in step["observation"]["results"].items() {
            let id = result["source_call_id"].text();
            if !result["subagent_trajectory_ref"].items().is_empty() {
                builder.mark_subagent(&id);
            }
            // An agent without tool calls still gets observations.
            if builder.awaits_result() {
                builder.result(&id, plain(&result["content"]), false);
            } else {
                builder.say(Speaker::System, plain(&result["content"]));
            }
        }
    }
    if builder
        .trace
        .turns
        .iter()
        .all(|turn| turn.usage == Usage::default())
    {
        let totals = &document["final_metrics"];
        builder.total = Usage {
            input: totals["total_prompt_tokens"].count(),
            output: totals["total_completion_tokens"].count(),
        };
    }
    Some(Ok(vec![builder.finish("atif")]))
}
