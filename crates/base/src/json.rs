//! JSON as other programs write it.

use std::borrow::Cow;

use serde_json::Value;

use crate::error::Error;
use crate::text::regex;

/// Python writes `NaN` and `Infinity`, and JavaScript half of an emoji where it cut a string.
/// Neither is damage.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    parse_as(text)
}

/// As [`parse`], but what the type does not ask for takes no memory.
pub fn parse_as<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&standardise(text)))
}

/// Strings are matched too, so that a `NaN` inside one stays as it is.
pub fn standardise(text: &str) -> Cow<'_, str> {
    let tokens = regex!(r#""(?:[^"\\]|\\.)*"?|NaN|-?Infinity"#);
    tokens.replace_all(text, |token: &regex::Captures| {
        if token[0].starts_with('"') {
            replace_lone_surrogates(&token[0])
        } else {
            "null".to_owned()
        }
    })
}

fn replace_lone_surrogates(string: &str) -> String {
    let escapes =
        regex!(r"(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.");
    let mend = |escape: &regex::Captures| match escape.get(1) {
        Some(_lone_surrogate) => r"\ufffd".to_owned(),
        None => escape[0].to_owned(),
    };
    escapes.replace_all(string, mend).into_owned()
}

/// A value takes over 70 bytes of memory, and may take only two of a file.
const MOST_VALUES: usize = 16_000_000;

/// Refuses a document whose values would take memory out of all proportion to its size.
pub fn admit(text: &str) -> Result<(), Error> {
    let is_json = text.trim_start().starts_with(['[', '{']);
    if !is_json || text.len() < 2 * MOST_VALUES || count_values(text) <= MOST_VALUES {
        return Ok(());
    }
    let millions = MOST_VALUES / 1_000_000;
    let message = format!("it is over the limit of {millions} million values in one JSON document");
    Err(Error::new(message).hint("keep only the part that matters"))
}

/// An empty list or object counts twice.
fn count_values(text: &str) -> usize {
    let mut count = 1;
    let mut is_in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => {
                bytes.next();
            }
            b',' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the file is damaged: {cause}")).hint("export it again, or mend that place")
}

/// Lenient ways to look into a value whose shape varies between producers.
pub trait Loose {
    /// The first of these keys that has a value.
    fn any(&self, keys: &[&str]) -> &Value;
    /// A list's items; none for anything else.
    fn items(&self) -> &[Value];
    /// A string as it is, null as nothing, and anything else as JSON.
    fn text(&self) -> String;
    /// A string that is not empty.
    fn word(&self) -> Option<String>;
    /// A whole number, which may be written as a string or with a fraction.
    fn count(&self) -> Option<u64>;
    /// A number, which may be written as a string.
    fn number(&self) -> Option<f64>;
    /// The value that a string holds as JSON, or else the value itself.
    fn unwrapped(&self) -> Value;
}

/// Most objects have so few keys that comparing them all is faster than hashing one.
fn field<'a>(object: &'a serde_json::Map<String, Value>, key: &str) -> Option<&'a Value> {
    const FEW: usize = 16;
    if object.len() > FEW {
        return object.get(key);
    }
    let (_, value) = object.iter().find(|(own, _)| *own == key)?;
    Some(value)
}

impl Loose for Value {
    fn any(&self, keys: &[&str]) -> &Value {
        keys.iter()
            .filter_map(|key| field(self.as_object()?, key))
            .find(|value| !value.is_null())
            .unwrap_or(&Value::Null)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn text(&self) -> String {
        match self {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    fn word(&self) -> Option<String> {
        self.as_str()
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
    }

    fn count(&self) -> Option<u64> {
        self.as_u64()
            .or_else(|| self.as_str()?.parse().ok())
            .or_else(|| self.as_f64().map(|number| number as u64))
    }

    fn number(&self) -> Option<f64> {
        self.as_f64().or_else(|| self.as_str()?.parse().ok())
    }

    fn unwrapped(&self) -> Value {
        let inner = self
            .as_str()
            .filter(|text| text.starts_with(['{', '[', '"']))
            .and_then(|text| serde_json::from_str::<Value>(text).ok());
        inner.map_or_else(|| self.clone(), |inner| inner.unwrapped())
    }
}
