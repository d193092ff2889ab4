//! Reads a series of records past those that are damaged or foreign, and says what was left out.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;
use hcl_base::json::{self, damaged};
use hcl_base::text::{self, regex};
use serde_json::Value;

use super::lean;
use super::reader::Kind;
use super::series::Format;
use crate::trace::Trace;

/// More records than this that break the schema are another version of it, and no accident.
const MOST_REFUSED: usize = 8;
const MOST_NAMED: usize = 5;

/// The lines that are not blank, each with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text::lines_at(text).map(|(_, line)| line))
        .filter(|(_, line)| !line.trim().is_empty())
}

pub fn read_list(format: &Format, records: Vec<Value>) -> Result<Vec<Trace>> {
    let mut gaps = Gaps::default();
    let records = (1..).zip(records);
    let own = records.filter(|(number, record)| gaps.admit(format, *number, record));
    let traces = (format.read)(&mut own.map(Ok))?;
    gaps.report(traces, "record")
}

/// A reader stops at a record that breaks its schema. It then starts again without that line.
pub fn read_lines(format: &Format, text: &str) -> Result<Vec<Trace>> {
    let mut refused = BTreeSet::new();
    let mut first_refusal = None;
    loop {
        let mut gaps = Gaps {
            left_out: refused.clone(),
            ..Gaps::default()
        };
        let (reading, stopped_at) = gaps.feed(format, text, &refused);
        let reading = match (reading, stopped_at) {
            (Err(error), Some(line)) if refused.len() < MOST_REFUSED => {
                first_refusal.get_or_insert(error);
                refused.insert(line);
                continue;
            }
            (reading, _) => reading.and_then(|traces| gaps.report(traces, "line")),
        };
        return reading.map_err(|error| first_refusal.unwrap_or(error));
    }
}

#[derive(Default)]
struct Gaps {
    read: usize,
    /// The numbers of the damaged and the foreign.
    left_out: BTreeSet<usize>,
    /// The last line, if the agent may still be writing it.
    cut_off: Option<usize>,
    /// How many records of each kind.
    unknown: BTreeMap<String, usize>,
}

impl Gaps {
    /// Also gives the line at which the reader stopped, unless it came to the end.
    fn feed(
        &mut self,
        format: &Format,
        text: &str,
        refused: &BTreeSet<usize>,
    ) -> (Result<Vec<Trace>>, Option<usize>) {
        let mut lines = lines(text)
            .filter(|(number, _)| !refused.contains(number))
            .peekable();
        let mut salvaged = Vec::new().into_iter();
        let mut current = None;
        let mut records = std::iter::from_fn(|| {
            loop {
                let record = match salvaged.next() {
                    Some(record) => record,
                    None => {
                        let next = lines.next();
                        current = next.map(|(number, _)| number);
                        let (number, line) = next?;
                        match lean::parse(line, format.unread) {
                            Ok(record) => record,
                            Err(cause) if cause.is_eof() && lines.peek().is_none() => {
                                self.cut_off = Some(number);
                                continue;
                            }
                            Err(_) => {
                                salvaged = self.salvage(format, number, line).into_iter();
                                continue;
                            }
                        }
                    }
                };
                if self.admit(format, current?, &record) {
                    return Some(Ok((current?, record)));
                }
            }
        });
        ((format.read)(&mut records), current)
    }

    /// Two writers may share a line, and one that was killed leaves a stump before the next record.
    fn salvage(&mut self, format: &Format, number: usize, line: &str) -> Vec<Value> {
        let line = json::standardise(line);
        let mut stream = serde_json::Deserializer::from_str(&line).into_iter::<Value>();
        let mut records: Vec<_> = stream.by_ref().map_while(|record| record.ok()).collect();
        let rest = &line[stream.byte_offset()..];
        if !rest.trim().is_empty() {
            self.left_out.insert(number);
            records.retain(Value::is_object);
            let tails = rest.match_indices("{\"").map(|(start, _)| &rest[start..]);
            let mut whole = tails.filter_map(|tail| serde_json::from_str(tail).ok());
            records.extend(whole.find(|record| format.has_keys_of(record)));
        }
        records
    }

    /// A record of an unknown kind is passed on, since it may link two that are known.
    fn admit(&mut self, format: &Format, number: usize, record: &Value) -> bool {
        match (format.kind)(record) {
            Kind::Foreign => {
                self.left_out.insert(number);
                return false;
            }
            Kind::Unknown(name) => {
                // Notes are stored unmasked.
                let is_harmless = regex!(r"^[A-Za-z$_-]{1,40}(?:_v[0-9])?$").is_match(name);
                let name = if is_harmless { name } else { "…" };
                *self.unknown.entry(name.to_owned()).or_default() += 1;
            }
            Kind::Known => {}
        }
        self.read += 1;
        true
    }

    fn report(self, mut traces: Vec<Trace>, noun: &str) -> Result<Vec<Trace>> {
        let mut notes = Vec::new();
        if !self.left_out.is_empty() {
            let numbers: Vec<_> = self.left_out.iter().map(usize::to_string).collect();
            let plural = if numbers.len() == 1 { "" } else { "s" };
            let places = format!("{noun}{plural} {}", text::some_of(&numbers, MOST_NAMED));
            let is_isolated = numbers.len() == 1 && self.read > 1;
            if !is_isolated && numbers.len() * 2 >= self.read {
                return Err(damaged(format!("{places} cannot be read")));
            }
            notes.push(format!("left out what is damaged or foreign in {places}"));
        }
        if !self.unknown.is_empty() {
            let records = text::count(self.unknown.values().sum(), "record");
            let kinds: Vec<_> = self.unknown.into_keys().collect();
            let kinds = text::some_of(&kinds, MOST_NAMED);
            notes.push(format!("left out {records} of unknown kind: {kinds}"));
        }
        for trace in &mut traces {
            for note in &notes {
                trace.note_gap(note.clone());
            }
        }
        if let Some((number, last)) = self.cut_off.zip(traces.last_mut()) {
            last.note_gap(format!(
                "the last line, {number}, is cut off and was left out"
            ));
        }
        Ok(traces)
    }
}
