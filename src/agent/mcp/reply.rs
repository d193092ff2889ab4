//! What goes back to the agent, cut to a size that its context can take.

use hcl_base::error::Error;
use hcl_base::secret;
use serde_json::{Value, json};

use crate::changelog::Layout;
use crate::view;

pub const MOST_ITEMS: usize = 50;
const LONGEST_TEXT: usize = 6000;

pub fn failure(error: &Error) -> Value {
    json!({"error": error.message, "hint": error.hint})
}

/// A failure, with the rules that the request broke.
pub fn refusal(error: &Error, layout: &Layout) -> Value {
    let mut refusal = failure(error);
    if !error.broken.is_empty() {
        refusal["hint"] = json!(
            "mend each error, and call again with all arguments; \
             a hint's --smoking-gun is the argument smoking_gun"
        );
        refusal["diagnostics"] = view::diagnostics(&error.broken, layout)["diagnostics"].take();
    }
    refusal
}

/// Adds the arguments to call again with, unless a reply would have to cut them.
pub fn with_retry(mut refusal: Value, arguments: Value) -> Value {
    if finished(arguments.clone()) == arguments {
        let hint = refusal["hint"].as_str().unwrap_or_default();
        refusal["hint"] = json!(format!(
            "call again with the arguments under `retry`, which name each changed component; {hint}"
        ));
        refusal["retry"] = arguments;
    }
    refusal
}

pub fn with_notes(mut result: Value, notes: Vec<String>) -> Value {
    if !notes.is_empty() {
        result["notes"] = json!(notes);
    }
    result
}

/// Masks credentials. Then it cuts long texts and lists, and says so.
pub fn finished(result: Value) -> Value {
    let mut result = secret::shown_value(result);
    let left_out = cut(&mut result);
    if left_out > 0 {
        result["truncated"] = json!(format!(
            "{left_out} more items are left out of its lists; the `hcl` command prints them all"
        ));
    }
    result
}

/// Returns how many items it left out of lists.
fn cut(value: &mut Value) -> usize {
    match value {
        Value::String(text) if text.len() > LONGEST_TEXT => {
            let rest = text.split_off(text.floor_char_boundary(LONGEST_TEXT));
            text.push_str(&format!(" […{} more characters]", rest.chars().count()));
            0
        }
        Value::Array(items) => {
            let surplus = items.len().saturating_sub(MOST_ITEMS);
            items.truncate(MOST_ITEMS);
            surplus + items.iter_mut().map(cut).sum::<usize>()
        }
        Value::Object(fields) => fields.values_mut().map(cut).sum(),
        _ => 0,
    }
}
