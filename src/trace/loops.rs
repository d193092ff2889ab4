//! Finds runs of calls that make no progress.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::{Call, Loop, Turn};
use crate::json::Loose;
use crate::text::regex;

const SHORTEST: usize = 3;
const ALIKE: f64 = 0.9;

/// Three or more calls running, in as many turns, each repeating the one before.
pub fn find(turns: &[Turn]) -> Vec<Loop> {
    let calls: Vec<_> = turns
        .iter()
        .flat_map(|turn| turn.calls.iter().map(|call| (turn.number, call)))
        .collect();
    let runs = calls.chunk_by(|(_, earlier), (_, later)| repeats(earlier, later));
    let long = runs.filter(|run| run.chunk_by(|a, b| a.0 == b.0).count() >= SHORTEST);
    long.map(|run| Loop {
        tool: run[0].1.tool.clone(),
        from: run[0].0,
        to: run[run.len() - 1].0,
    })
    .collect()
}

/// By its flag, or by how its output starts, since many formats have no flag.
pub fn failed(call: &Call) -> bool {
    let result = call.result.as_deref().unwrap_or_default();
    let signs = regex!(
        r#"(?x) ^\W*(?i-u:error|fatal|traceback|exception|failed) | ^\w+(?:Error|Exception): | syntax\ error
        | (?i-u:exit[\ _]code|returncode|exited\ with\ code)[":>\ ]+[1-9]"#
    );
    call.failed || signs.is_match(&result[..result.floor_char_boundary(200)])
}

fn repeats(earlier: &Call, later: &Call) -> bool {
    if earlier.tool != later.tool {
        return false;
    }
    if earlier.arguments == later.arguments {
        // A trace that records no arguments does not say that they were the same.
        return !earlier.arguments.is_empty()
            || (earlier.result.is_some() && earlier.result == later.result);
    }
    if failed(earlier)
        && earlier.result == later.result
        && earlier
            .result
            .as_ref()
            .is_some_and(|result| !result.is_empty())
    {
        return true;
    }
    // Only the arguments that differ are compared, or a long path would make any two edits of one file alike.
    let [before, after] = [earlier, later].map(|call| {
        serde_json::from_str::<Value>(&call.arguments)
            .ok()
            .filter(Value::is_object)
    });
    let Some((before, after)) = before.zip(after) else {
        return is_retry(&earlier.arguments, &later.arguments, failed(earlier));
    };
    let keys: BTreeSet<_> = [&before, &after]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|arguments| arguments.keys())
        .collect();
    let mut differing = keys.into_iter().filter(|key| {
        before[key] != after[key] && !matches!(key.as_str(), "description" | "justification")
    });
    differing.all(|key| {
        let is_target = regex!(r"(?i-u)path|file|url|(?:^|_)id$").is_match(key);
        let is_setting = failed(earlier)
            && !before[key].is_string()
            && !after[key].is_string()
            && !before[key].is_array();
        !is_target
            && (is_setting || is_retry(&before[key].text(), &after[key].text(), failed(earlier)))
    })
}

/// Whether two texts are nearly the same. Another file is other work, and so is another page of one that was read well.
fn is_retry(before: &str, after: &str, after_failure: bool) -> bool {
    const SHORT: usize = 200;
    let mut balance: HashMap<&str, i64> = HashMap::new();
    for (text, sign) in [(before, 1), (after, -1)] {
        let words = text
            .split(|c: char| c.is_whitespace() || "\"'`,()[]{}=;".contains(c))
            .filter(|word| !word.is_empty());
        words.for_each(|word| *balance.entry(word).or_default() += sign);
    }
    balance.retain(|_, count| *count != 0);
    let changed: usize = balance
        .iter()
        .map(|(word, count)| word.len() * count.unsigned_abs() as usize)
        .sum();
    let replaces = |kind: &regex::Regex| {
        [1, -1].iter().all(|side| {
            balance
                .iter()
                .any(|(word, count)| count.signum() == *side && kind.is_match(word))
        })
    };
    let is_short = before.len().max(after.len()) <= SHORT;
    if (is_short || !after_failure)
        && replaces(regex!(
            r"[A-Za-z0-9_.]/[A-Za-z0-9_.]|^[A-Za-z0-9_-]+\.[a-z]{1,4}$"
        ))
    {
        return false;
    }
    if !after_failure && replaces(regex!(r"^[-+]?[0-9][0-9:-]*p?$")) {
        return false;
    }
    let alike = if is_short {
        strsim::sorensen_dice(before, after)
    } else {
        1.0 - changed as f64 / (before.len() + after.len()) as f64
    };
    alike >= ALIKE
}
