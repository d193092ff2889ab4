//! Reads `.env` files.
//!
//! Their loaders disagree, so this gives each value that a line could mean. The `dotenvy` crate
//! refuses lines that other loaders take, and fills `$NAME` in from the process's environment.

use crate::text::{self, regex};

/// `.env`, `.env.local`, `.envrc`, `prod.env` and the like, as patterns of git.
pub const NAMES: [&str; 2] = [".env*", "*.env"];

pub fn is_name(file: &str) -> bool {
    file.starts_with(".env") || file.ends_with(".env")
}

/// A line that is commented out counts too, since its key may still work.
pub fn variables(bytes: &[u8]) -> Vec<(String, String)> {
    let assignment = regex!(
        r#"(?mx)^[\ \t\#]*(?:(?:export|set)[\ \t]+)? (?<name>[A-Za-z0-9_.-]+) [\ \t]*(?:=|:\ )[\ \t]*
          (?: "(?<escaped>(?:[^"\\]|\\(?s:.))*)" [\ \t;]*(?:\#.*)?$
            | '(?<single>[^']*)' [\ \t;]*(?:\#.*)?$ | `(?<ticked>[^`\n]*)` | (?<bare>.*) )"#
    );
    let content = text::unix_lines(&text::decode_lossy(bytes));
    let mut variables = Vec::new();
    for parts in assignment.captures_iter(&content) {
        let part = |name| parts.name(name).map(|found| found.as_str());
        let mut readings = Vec::new();
        if let Some(value) = part("escaped") {
            readings.extend([value.to_owned(), unescaped(value)]);
        }
        if let Some(value) = part("single").or(part("ticked")) {
            readings.push(value.to_owned());
        }
        if let Some(value) = part("bare") {
            // Node ends a value at any `#`, and the others only at one after a space.
            let value = value.replace('\t', " ");
            for comment in ["#", " #"] {
                let before = value.split(comment).next().unwrap_or_default();
                readings.push(before.trim().trim_matches(['"', '\'']).to_owned());
            }
        }
        readings.retain(|value| !value.starts_with("${") && !value.starts_with("$("));
        let named = |value| (parts["name"].to_owned(), value);
        variables.extend(readings.into_iter().map(named));
    }
    variables
}

fn unescaped(value: &str) -> String {
    let meant = |escape: &regex::Captures| match &escape[1] {
        "n" | "r" => "\n".to_owned(),
        sign => sign.to_owned(),
    };
    regex!(r#"\\([nr"\\$])"#)
        .replace_all(value, meant)
        .into_owned()
}
