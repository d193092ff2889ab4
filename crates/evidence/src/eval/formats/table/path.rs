//! Dotted paths into JSON. A `*` stands for each item of a list or member of an object.

use hcl_base::json::Loose;
use rustc_hash::FxHashSet;
use serde_json::Value;

/// The values that a pattern leads to, each with its own path. A key may hold dots itself. A list's
/// item goes by its name or its position.
pub fn find<'a>(value: &'a Value, pattern: &str) -> Vec<(String, &'a Value)> {
    let mut found = step(value, pattern);
    for (at, _) in pattern.match_indices('.') {
        for (key, inner) in step(value, &pattern[..at]) {
            let within = find(inner, &pattern[at + 1..]).into_iter();
            found.extend(within.map(|(path, value)| (join(&key, &path), value)));
        }
    }
    found
}

fn step<'a>(value: &'a Value, key: &str) -> Vec<(String, &'a Value)> {
    let found = match value {
        Value::Object(members) if key == "*" => {
            let members = members.iter();
            return members.map(|(key, member)| (key.clone(), member)).collect();
        }
        Value::Array(items) if key == "*" => return named(items),
        Value::Array(items) => {
            let named = items.iter().find(|item| item_name(item) == Some(key));
            named.or_else(|| items.get(key.parse::<usize>().ok()?))
        }
        _ => value.get(key),
    };
    Vec::from_iter(found.map(|found| (key.to_owned(), found)))
}

fn named(items: &[Value]) -> Vec<(String, &Value)> {
    let mut seen = FxHashSet::default();
    let mut named = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let name = item_name(item).filter(|name| seen.insert(*name));
        named.push((name.map_or(position.to_string(), str::to_owned), item));
    }
    named
}

fn item_name(item: &Value) -> Option<&str> {
    item.any(&["name", "key", "metric"]).as_str()
}

pub fn join(path: &str, key: &str) -> String {
    match path {
        "" => key.to_owned(),
        _ => format!("{path}.{key}"),
    }
}

pub fn last(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// What a pattern's `*` stands for in a path that it fits. Without a `*`, the whole path.
pub fn capture<'a>(pattern: &str, path: &'a str) -> Option<&'a str> {
    let (Some(first), Some(last)) = (pattern.find('*'), pattern.rfind('*')) else {
        return (pattern == path).then_some(path);
    };
    let rest = path.strip_prefix(&pattern[..first])?;
    rest.strip_suffix(&pattern[last + 1..])
}

/// A user's path, with a `*` wherever it goes into a list without choosing an item.
pub fn with_stars(mut value: &Value, path: &str) -> String {
    let path = path.replace("[]", ".*").replace("[*]", ".*");
    let mut steps = Vec::new();
    for key in path.trim_start_matches('.').split('.') {
        if value.is_array() && step(value, key).is_empty() && key.parse::<usize>().is_err() {
            steps.push("*");
            value = &value[0];
        }
        steps.push(key);
        let inner = step(value, key).into_iter().next();
        value = inner.map_or(&Value::Null, |(_, inner)| inner);
    }
    steps.join(".")
}
