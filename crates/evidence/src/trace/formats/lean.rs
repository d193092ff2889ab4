//! Parses a record without the fields that no reader asks for, which may be most of its bytes.

use std::fmt;

use hcl_base::json;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Map, Value};

/// The fields are left out at the top of the record, and in its `payload`.
pub fn parse(line: &str, unread: &[&str]) -> serde_json::Result<Value> {
    if !unread.is_empty() {
        let mut parser = serde_json::Deserializer::from_str(line);
        if let Ok(record) = Without(unread).deserialize(&mut parser)
            && parser.end().is_ok()
        {
            return Ok(record);
        }
    }
    json::parse(line)
}

#[derive(Clone, Copy)]
struct Without<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Without<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Without<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(key) = fields.next_key::<&str>()? {
            if self.0.contains(&key) {
                fields.next_value::<IgnoredAny>()?;
            } else if key == "payload" {
                kept.insert(key.to_owned(), fields.next_value_seed(self)?);
            } else {
                kept.insert(key.to_owned(), fields.next_value()?);
            }
        }
        Ok(Value::Object(kept))
    }
}
