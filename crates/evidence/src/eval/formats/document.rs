//! JSON or JSON Lines, kept as text. Parsed all at once, it would take many times its size.

use std::collections::BTreeMap;
use std::sync::Arc;

use hcl_base::error::Result;
use hcl_base::json::{self, damaged};
use hcl_base::text;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// How deep, and how wide, an outline goes.
const DEPTH: usize = 8;
const WIDTH: usize = 200;

pub struct Document<'a> {
    text: &'a str,
    /// JSON Lines are a list of their lines.
    pub is_lines: bool,
    /// The document with only the first item of each list.
    pub outline: Value,
}

pub struct Record<'a> {
    /// Its line in JSON Lines, and else its position.
    pub number: usize,
    /// Its key, if it is the member of an object.
    pub key: Option<String>,
    /// The name of the outer record, where the place has several `*`.
    pub group: Option<Arc<str>>,
    text: &'a str,
}

impl<'a> Document<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let first_line = text.trim().split_once('\n').map(|(first, _)| first);
        let first_record = first_line.and_then(|line| checked(line).ok());
        let outline = match first_record {
            Some(record) => Value::Array(vec![outline(record, DEPTH)]),
            None => outline(checked(text).map_err(damaged)?, DEPTH),
        };
        Ok(Self {
            text,
            is_lines: first_record.is_some(),
            outline,
        })
    }

    /// The values at a place such as `data.rows.*`. The empty place is the document itself.
    pub fn records(&self, place: &str) -> Result<Vec<Record<'a>>> {
        let mut steps = place.split_terminator('.');
        let mut records = vec![Record::new(1, None, self.text.trim())];
        if self.is_lines {
            steps.next();
            records = self.lines()?;
        }
        let mut is_after_star = self.is_lines;
        for step in steps {
            for record in records.iter_mut().filter(|_| is_after_star) {
                let name = record.key.take().or_else(|| record.name());
                record.group = name.map(|name| text::shorten(&name, 200).into());
            }
            is_after_star = step == "*";
            let within = records.iter().flat_map(|record| record.step(step));
            records = within.collect();
        }
        if !self.is_lines {
            for (number, record) in (1..).zip(&mut records) {
                record.number = number;
            }
        }
        Ok(records)
    }

    fn lines(&self) -> Result<Vec<Record<'a>>> {
        let mut records = Vec::new();
        for (number, line) in (1..).zip(self.text.lines()) {
            if line.trim().is_empty() {
                continue;
            }
            let text = checked(line).map_err(|cause| {
                let column = cause.column();
                damaged(format!("line {number} is not JSON at column {column}"))
            })?;
            records.push(Record::new(number, None, text));
        }
        Ok(records)
    }
}

impl<'a> Record<'a> {
    fn new(number: usize, key: Option<String>, text: &'a str) -> Self {
        Self {
            number,
            key,
            group: None,
            text,
        }
    }

    fn inner(&self, key: Option<String>, text: &'a str) -> Self {
        Self {
            group: self.group.clone(),
            ..Self::new(self.number, key, text)
        }
    }

    fn name(&self) -> Option<String> {
        let (_, name) = members(self.text).find(|(key, _)| key == "name")?;
        serde_json::from_str(name).ok()
    }

    pub fn parse(&self) -> Result<Value> {
        json::admit(self.text)?;
        json::parse(self.text).map_err(damaged)
    }

    pub fn outline(&self) -> Value {
        outline(self.text, DEPTH)
    }

    fn step(&self, step: &str) -> Vec<Self> {
        if step == "*" && self.text.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(self.text).unwrap_or_default();
            let record = |item: &'a RawValue| self.inner(None, item.get());
            return items.into_iter().map(record).collect();
        }
        let wanted = members(self.text).filter(|(key, _)| step == "*" || step == key);
        let records = wanted.map(|(key, text)| self.inner(Some(key), text));
        records.collect()
    }
}

/// The text of one JSON value, without the space around it.
fn checked(text: &str) -> serde_json::Result<&str> {
    serde_json::from_str(text).map(RawValue::get)
}

/// None for anything but an object.
fn members(text: &str) -> impl Iterator<Item = (String, &str)> {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    members.into_iter().map(|(key, value)| (key, value.get()))
}

fn outline(text: &str, depth: usize) -> Value {
    if depth == 0 {
        return Value::Null;
    }
    if let Some(items) = text.strip_prefix('[') {
        let first = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(items));
        let first = first.map(|item| outline(item.get(), depth - 1));
        return first.into_iter().collect();
    }
    if text.starts_with('{') {
        let members = members(text).take(WIDTH);
        let outlines = members.map(|(key, member)| (key, outline(member, depth - 1)));
        return outlines.collect();
    }
    json::parse(text).unwrap_or_default()
}
