//! The regression tests that an entry pins.

use std::fmt;

use hcl_base::text::regex;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// A stored path.
    pub file: String,
    /// The test in it, as in `FILE::name` or `FILE#name`.
    pub name: Option<String>,
}

impl Pin {
    /// The pins in the text of Regression test pinned. One that starts with "none" has none.
    pub fn all(text: &str) -> Vec<Self> {
        let start = text.trim_start_matches([' ', '*', '_', '`']);
        let mut words = start.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        if words
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case("none"))
        {
            return Vec::new();
        }
        text.split(|c: char| c.is_whitespace() || "`'\"(),;".contains(c))
            .filter_map(Self::parse)
            .collect()
    }

    fn parse(word: &str) -> Option<Self> {
        let word = word.split('[').next()?.trim_end_matches(['.', ':']);
        let (file, name) = match word.split_once("::").or(word.split_once('#')) {
            Some((file, name)) => (file, name.rsplit("::").next()),
            None => (word.split(':').next()?, None),
        };
        let (stem, extension) = file.rsplit_once('.')?;
        let is_known = [
            "py", "ts", "tsx", "js", "go", "rs", "rb", "java", "sh", "yaml", "yml", "json",
            "jsonl", "csv",
        ]
        .contains(&extension);
        let is_path = stem.contains('/')
            && extension.starts_with(char::is_alphabetic)
            && !extension.contains('/');
        if word.contains("://") || !(is_known || is_path) {
            return None;
        }
        // `FILE#L12` points to a line, and names no test.
        let name = name.filter(|name| !name.is_empty() && !regex!(r"^L[0-9]").is_match(name));
        Some(Self {
            file: file.strip_prefix("./").unwrap_or(file).to_owned(),
            name: name.map(str::to_owned),
        })
    }

    /// Whether an eval case, as a test runner names it, is this test.
    pub fn is_case(&self, case: &str) -> bool {
        let file = self.file.rsplit('/').next().unwrap_or_default();
        let stem = file.split('.').next().unwrap_or_default();
        let bare = case.split('[').next().unwrap_or(case);
        let (place, name) = bare.rsplit_once("::").unwrap_or(("", bare));
        let is_in_file = place.split(['.', '/', ':']).any(|part| part == stem);
        match &self.name {
            Some(own) => own == name && (is_in_file || place.is_empty()),
            None => is_in_file,
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.name {
            Some(name) => write!(out, "{}::{name}", self.file),
            None => out.write_str(&self.file),
        }
    }
}
