//! Times, in the spellings that producers of traces use.

use std::ops::Range;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use hcl_base::json::Loose;
use serde_json::Value;

use super::Trace;

pub type Time = DateTime<Utc>;

/// Those that name a beginning come first.
const KEYS: &[&str] = &[
    "started_at",
    "startedAt",
    "start_time",
    "startTime",
    "created_at",
    "createdAt",
    "created",
    "timestamp",
    "time",
    "date",
];

/// Any other is a duration, a counter or the zero that stands for no time.
const YEARS: Range<i32> = 2001..2200;

/// Starts a conversation that has no time yet at that of a record, which anyone may have written.
pub fn start_at(record: &Value, trace: &mut Trace) {
    trace.started = trace.started.or_else(|| of(record));
    if trace.started.is_some() {
        return;
    }
    let is_spelled_out = |value: &Value| value.word().is_some() && value.number().is_none();
    if let Some(key) = KEYS.iter().find(|key| is_spelled_out(&record[key])) {
        let note = format!("`{key}` is not read as a time: write it like 2026-03-14T10:00:00Z");
        if !trace.notes.contains(&note) {
            trace.notes.push(note);
        }
    }
}

/// The time that a record gives for itself.
pub fn of(record: &Value) -> Option<Time> {
    let own = |holder: &Value| KEYS.iter().find_map(|key| read(holder.get(key)?));
    own(record).or_else(|| own(record.get("metadata")?))
}

/// A time at which an agent can have run.
pub fn read(value: &Value) -> Option<Time> {
    parse(value).filter(|time| YEARS.contains(&time.year()))
}

/// For putting things in order, which any time will do.
pub fn nanoseconds(value: &Value) -> Option<u64> {
    parse(value)?.timestamp_nanos_opt()?.try_into().ok()
}

fn parse(value: &Value) -> Option<Time> {
    match value.number() {
        Some(number) => from_unix(number),
        None => from_text(value.as_str()?.trim()),
    }
}

/// Its size tells seconds from milliseconds, microseconds and nanoseconds.
fn from_unix(number: f64) -> Option<Time> {
    let microseconds = match number {
        ..1e11 => number * 1e6,
        ..1e14 => number * 1e3,
        ..1e17 => number,
        _ => number / 1e3,
    };
    Time::from_timestamp_micros(microseconds as i64)
}

/// RFC 3339, in UTC if it names no zone. A plain day stands for its start.
pub fn from_text(text: &str) -> Option<Time> {
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    if let Ok(day) = text.parse::<NaiveDate>() {
        return Some(day.and_time(NaiveTime::MIN).and_utc());
    }
    let text = text.replacen(' ', "T", 1);
    let without_seconds = |_| NaiveDateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M");
    let time = text.parse().or_else(without_seconds).ok()?;
    Some(time.and_utc())
}
