//! Strings in YAML, JSON and TOML.

use hcl_base::error::{Error, Result};
use hcl_base::text;
use serde::Deserialize;
use serde_yaml::Value;

use super::outcome::no_such_name;
use super::prose::is_prose;
use crate::Lines;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(text::shorten(&cause.to_string(), 300)).hint("mend the file's syntax there")
}

/// One YAML document, within bounds: aliases can blow a small file up, and deep brackets take the parser
/// quadratic time.
pub fn yaml(text: &str) -> Result<Value> {
    const DEEPEST: usize = 1024;
    let mut depth = 0usize;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEEPEST {
            return Err(unreadable("its brackets are nested too deeply"));
        }
    }
    hcl_base::yaml::Node::check_expansion(text).map_err(unreadable)?;
    let mut value = serde_yaml::Deserializer::from_str(text)
        .next()
        .map_or(Ok(Value::Null), Value::deserialize)
        .map_err(unreadable)?;
    value.apply_merge().map_err(unreadable)?;
    Ok(value)
}

/// One of a file's documents. Only YAML can have several, and a name stands for its key in each.
struct Document<'a> {
    value: Value,
    source: Vec<&'a str>,
    lines_above: usize,
}

fn parse<'a>(text: &'a str, extension: &str) -> Result<Vec<Document<'a>>> {
    let value = match extension {
        "json" => serde_json::from_str(text).map_err(unreadable)?,
        "toml" => toml::from_str(text).map_err(unreadable)?,
        _ => return yaml_documents(text),
    };
    Ok(vec![Document {
        value,
        source: text.lines().collect(),
        lines_above: 0,
    }])
}

fn yaml_documents(text: &str) -> Result<Vec<Document<'_>>> {
    let mut documents = Vec::new();
    let mut lines_above = 0;
    for piece in split_documents(text) {
        // An error must name its line in the whole file.
        let in_place = |_| yaml(&("\n".repeat(lines_above) + piece));
        documents.push(Document {
            value: yaml(piece).or_else(in_place)?,
            source: piece.lines().collect(),
            lines_above,
        });
        lines_above += piece.lines().count();
    }
    Ok(documents)
}

/// The parser does not say where a document starts. YAML allows a line's leading `---` nowhere else.
fn split_documents(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let (mut start, mut end) = (0, 0);
    let mut is_past_header = false;
    for line in text.split_inclusive('\n') {
        let is_marker = line.split(char::is_whitespace).next() == Some("---");
        if is_marker && is_past_header {
            pieces.push(&text[start..end]);
            start = end;
        }
        let content = line.trim_start_matches('\u{feff}').trim();
        is_past_header |= !content.is_empty() && !content.starts_with(['#', '%']);
        end += line.len();
    }
    pieces.push(&text[start..]);
    pieces
}

/// Each document of a file. `None` for one that cannot be read.
pub fn values(text: &str, file: &str) -> Option<Vec<serde_json::Value>> {
    let documents = parse(text, &super::extension(file)).ok()?;
    let as_json = |document: &Document| serde_json::to_value(&document.value).ok();
    documents.iter().map(as_json).collect()
}

/// Each string with its name. A file that cannot be read has none.
pub fn strings(text: &str, file: &str) -> Vec<(String, String)> {
    let documents = parse(text, &super::extension(file)).unwrap_or_default();
    let named = |(keys, string): Keyed| (keys.join("."), string.to_owned());
    let strings = documents.iter().flat_map(Document::strings);
    strings.map(named).collect()
}

pub fn string(text: &str, file: &str, extension: &str, name: Option<&str>) -> Result<Lines> {
    let documents = parse(text, extension)?;
    let wanted = name.map(|name| name.replace('[', ".").replace(']', ""));
    let is_wanted = |(keys, _): &Keyed| Some(keys.join(".")) == wanted;
    let mut texts = Vec::new();
    for document in &documents {
        if let Some((keys, string)) = document.strings().into_iter().find(is_wanted) {
            let lines = Lines::of(&text::unix_lines(string), file, 1);
            texts.push(document.in_file(locate(lines, &document.source, &keys, 0)));
        }
    }
    if texts.is_empty() {
        return Err(missing(name, &documents));
    }
    Ok(Lines::join(texts, &[""]))
}

/// The prose values, or those at or below the key `name`. A list of strings is one text.
pub fn prose(text: &str, file: &str, extension: &str, name: Option<&str>) -> Result<Lines> {
    let documents = parse(text, extension)?;
    let wanted = name.map(|name| name.replace('[', ".").replace(']', "") + ".");
    let wanted = wanted.unwrap_or_default();
    let mut strings = documents.iter().flat_map(Document::strings);
    if name.is_some() && !strings.any(|(keys, _)| path(&keys).starts_with(&wanted)) {
        return Err(missing(name, &documents));
    }
    let mut texts = Vec::new();
    for document in &documents {
        texts.extend(document.prose(file, &wanted));
    }
    Ok(Lines::join(texts, &[""]))
}

impl Document<'_> {
    fn strings(&self) -> Vec<Keyed<'_>> {
        let mut strings = Vec::new();
        collect(&self.value, &mut Vec::new(), &mut strings);
        strings
    }

    /// The texts whose [`path`] starts with `wanted`.
    fn prose(&self, file: &str, wanted: &str) -> Vec<Lines> {
        let mut chosen = self.strings();
        chosen.retain(|(keys, _)| path(keys).starts_with(wanted));
        let mut texts = Vec::new();
        let mut last_line = 0;
        let is_one_text =
            |a: &Keyed, b: &Keyed| list_of(&a.0).is_some() && list_of(&a.0) == list_of(&b.0);
        for items in chosen.chunk_by(is_one_text) {
            let is_text = |(keys, string): &Keyed| path(keys) == wanted || is_prose(string);
            if !items.iter().any(is_text) {
                continue;
            }
            let mut joined = Lines::default();
            for (keys, string) in items {
                // The items of a list have the same keys, so a later one is looked for further down.
                let is_later = keys
                    .iter()
                    .any(|key| key.parse().is_ok_and(|index: usize| index > 0));
                let after = if is_later { last_line } else { 0 };
                let string = text::unix_lines(string);
                let lines = Lines::of(string.trim_end(), file, 1);
                joined.0.extend(locate(lines, &self.source, keys, after).0);
                last_line = joined.0.last().map_or(0, |(_, origin)| origin.line);
            }
            texts.push(self.in_file(joined));
        }
        texts
    }

    /// Its own lines, numbered from the top of the file.
    fn in_file(&self, mut lines: Lines) -> Lines {
        for (_, origin) in &mut lines.0 {
            origin.line += self.lines_above;
        }
        lines
    }
}

fn path(keys: &[String]) -> String {
    keys.join(".") + "."
}

/// A string with the keys that lead to it.
type Keyed<'a> = (Vec<String>, &'a str);

/// The keys of the list that a string is an item of.
fn list_of(keys: &[String]) -> Option<&[String]> {
    let (last, list) = keys.split_last()?;
    last.parse::<usize>().is_ok().then_some(list)
}

fn missing(name: Option<&str>, documents: &[Document]) -> Error {
    let length = |(keys, string): Keyed| (keys.join("."), string.len());
    let strings = documents.iter().flat_map(Document::strings);
    no_such_name(name, strings.map(length).collect())
}

fn collect<'a>(
    value: &'a Value,
    keys: &mut Vec<String>,
    strings: &mut Vec<(Vec<String>, &'a str)>,
) {
    let children: Vec<_> = match value {
        Value::String(string) => return strings.push((keys.clone(), string)),
        Value::Tagged(tagged) => return collect(&tagged.value, keys, strings),
        Value::Sequence(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| (index.to_string(), item))
            .collect(),
        Value::Mapping(map) => map
            .iter()
            .filter_map(|(key, item)| {
                Some((
                    key.as_str()
                        .map(str::to_owned)
                        .or(key.as_i64().map(|key| key.to_string()))?,
                    item,
                ))
            })
            .collect(),
        _ => return,
    };
    for (key, child) in children {
        keys.push(key);
        collect(child, keys, strings);
        keys.pop();
    }
}

/// These parsers keep no positions, so each line is looked for below the keys that lead to it,
/// and below the line `after`.
fn locate(mut lines: Lines, source: &[&str], keys: &[String], after: usize) -> Lines {
    const LOOK_AHEAD: usize = 400;
    let sets = |line: &str, key: &str| {
        line.match_indices(key).any(|(at, _)| {
            !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
                && line[at + key.len()..]
                    .trim_start_matches(['"', '\'', ' '])
                    .starts_with([':', '=', ']', '.'])
        })
    };
    let mut row = keys.iter().fold(0, |row, key| {
        source
            .iter()
            .skip(row)
            .position(|line| sets(line, key))
            .map_or(row, |below| row + below)
    });
    let mut rest = source.get(row).copied().unwrap_or_default();
    if after > row {
        (row, rest) = (after - 1, "");
    }
    for (line, origin) in &mut lines.0 {
        // The start of the line, up to anything that the file may have escaped or folded.
        let start = line
            .trim()
            .split(['"', '\'', '\\', '\t'])
            .find(|part| !part.is_empty())
            .unwrap_or_default();
        let start = &start[..start.floor_char_boundary(24)];
        let below = source
            .iter()
            .copied()
            .enumerate()
            .skip(row + 1)
            .take(LOOK_AHEAD);
        let mut rows = std::iter::once((row, rest)).chain(below);
        if let Some((found, (_, after))) =
            rows.find_map(|(index, text)| Some((index, text.split_once(start)?)))
        {
            // Only a line with escaped line breaks holds more than one line of the string.
            (row, rest) = (found, if after.contains("\\n") { after } else { "" });
        }
        origin.line = row + 1;
    }
    lines
}
