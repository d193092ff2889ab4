//! SWE-agent's `.traj` files. The `history` repeats the steps, so only its opening is taken.

use serde_json::Value;

use crate::error::Result;
use crate::json::{Loose, damaged};
use crate::trace::builder::Builder;
use crate::trace::message::is_from_model;
use crate::trace::{Speaker, Trace, Usage};

pub fn read(document: &Value) -> Option<Result<Trace>> {
    let steps = document
        .get("trajectory")
        .filter(|steps| document.get("info").is_some() || steps[0].get("action").is_some())?;
    let mut builder = Builder::default();
    let opening = document["history"]
        .items()
        .iter()
        .filter(|message| message["is_demo"] != true);
    opening
        .take_while(|message| !is_from_model(message))
        .for_each(|message| builder.message(message));
    let Some(steps) = steps.as_array() else {
        return Some(Err(damaged("`trajectory` is not a list")));
    };
    for (index, step) in steps.iter().enumerate() {
        let Some(action) = step["action"].as_str().map(str::trim) else {
            return Some(Err(damaged(format!("step {} has no action", index + 1))));
        };
        builder.begin();
        builder.say(
            Speaker::Assistant,
            step.any(&["thought", "response"]).text(),
        );
        if let Some(tool) = action.split_whitespace().next() {
            builder.call(String::new(), tool.to_owned(), action.to_owned());
        }
        builder.result("", step["observation"].text(), false);
    }
    let stats = &document["info"]["model_stats"];
    builder.total = Usage {
        input: stats["tokens_sent"].count(),
        output: stats["tokens_received"].count(),
    };
    builder.stop = document["info"]["exit_status"].word();
    Some(Ok(builder.finish("swe-agent")))
}
