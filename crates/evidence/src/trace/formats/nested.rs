//! Finds the conversations in a document that a harness of any kind has wrapped around them.

use std::collections::HashSet;

use hcl_base::error::Result;
use hcl_base::json::Loose;
use serde_json::Value;

use super::coverage::Share;
use super::reader::{Recognized, Records};
use super::{documents, langchain, messages, pydantic_ai};
use crate::trace::{Trace, message, time};

pub fn is_message(value: &Value) -> bool {
    value["role"].is_string() || langchain::is_message(value) || pydantic_ai::is_message(value)
}

pub fn read(document: &Value) -> Recognized {
    let mut search = Search::default();
    if let Err(error) = search.visit(document, &Value::Null) {
        return Some(Err(error));
    }
    (!search.traces.is_empty()).then(|| search.finish())
}

/// For messages that were saved one to a line.
pub fn read_message_lines(records: Records) -> Result<Vec<Trace>> {
    let list: Vec<_> = records.map(|record| Ok(record?.1)).collect::<Result<_>>()?;
    read_list(&list, &Value::Null)
}

/// For whole conversations that were saved one to a line.
pub fn read_document_lines(records: Records) -> Result<Vec<Trace>> {
    let mut traces = Vec::new();
    let mut share = Share::of("line");
    for record in records {
        let (line, record) = record?;
        let reading = read(&record);
        share.count(reading.is_some());
        if let Some(found) = reading {
            traces.extend(found.map_err(|error| error.within(format!("line {line}")))?);
        }
    }
    share.judge(&mut traces)?;
    Ok(traces)
}

fn read_list(list: &[Value], holder: &Value) -> Result<Vec<Trace>> {
    match list.iter().find(|item| is_message(item)) {
        Some(first) if pydantic_ai::is_message(first) => pydantic_ai::read(list),
        _ if list.iter().any(langchain::is_message) => langchain::read(list, holder),
        _ => messages::read(list, holder),
    }
}

fn is_conversation(value: &Value) -> bool {
    value.items().iter().any(is_message)
}

#[derive(Default)]
struct Search<'a> {
    traces: Vec<Trace>,
    read: Vec<&'a Value>,
    /// Messages and calls that are in no conversation that was read.
    strays: Vec<&'a Value>,
}

impl<'a> Search<'a> {
    /// `holder` is the object that has `value` as a field.
    fn visit(&mut self, value: &'a Value, holder: &Value) -> Result<()> {
        if !value.is_array() && !value.is_object() {
            return Ok(());
        }
        let before = self.traces.len();
        match documents::read(value) {
            Some(traces) => self.traces.extend(traces?),
            None => self.visit_inside(value, holder)?,
        }
        // The time of a record around several conversations is that of the export.
        if let [only] = &mut self.traces[before..] {
            time::start_at(value, only);
            time::start_at(&value["response"], only);
        }
        Ok(())
    }

    fn visit_inside(&mut self, value: &'a Value, holder: &Value) -> Result<()> {
        match value {
            Value::Array(list) if is_conversation(value) => {
                self.read.extend(list);
                self.traces.extend(read_list(list, holder)?);
            }
            Value::Array(items) => {
                for item in items {
                    self.visit(item, &Value::Null)?;
                }
            }
            _ => self.visit_fields(value)?,
        }
        Ok(())
    }

    fn visit_fields(&mut self, object: &'a Value) -> Result<()> {
        let has_messages = is_conversation(&object["messages"]);
        if !has_messages && is_stray(object) {
            self.strays.push(object);
            return Ok(());
        }
        if let Some(exchange) = exchange(object) {
            let list: Vec<_> = exchange.iter().copied().cloned().collect();
            let request = object.get("request").unwrap_or(object);
            self.read.extend(exchange);
            self.traces.extend(read_list(&list, request)?);
            return Ok(());
        }
        let before = self.traces.len();
        for (key, value) in object.as_object().into_iter().flatten() {
            if has_messages && key != "messages" {
                self.collect_strays(value);
            } else {
                self.visit(value, object)?;
            }
        }
        if let [only] = &mut self.traces[before..]
            && only.id.is_none()
        {
            only.id = messages::id_of(object);
        }
        Ok(())
    }

    fn collect_strays(&mut self, value: &'a Value) {
        match value {
            Value::Object(_) if is_stray(value) => self.strays.push(value),
            Value::Object(fields) => fields.values().for_each(|field| self.collect_strays(field)),
            Value::Array(items) => items.iter().for_each(|item| self.collect_strays(item)),
            _ => {}
        }
    }

    fn finish(mut self) -> Result<Vec<Trace>> {
        // Beside a conversation, a list without a response is a prompt.
        if self.traces.iter().any(|trace| !trace.turns.is_empty()) {
            self.traces
                .retain(|trace| !trace.turns.is_empty() || trace.id.is_some());
        }
        if self.strays.is_empty() || self.read.is_empty() {
            return Ok(self.traces);
        }
        let mut known: HashSet<_> = self.read.iter().copied().collect();
        self.strays.retain(|stray| known.insert(stray));
        let share = Share {
            noun: "message",
            read: self.read.len(),
            unread: self.strays.len(),
        };
        share.judge(&mut self.traces)?;
        Ok(self.traces)
    }
}

fn is_stray(object: &Value) -> bool {
    let has_content = !object.any(&["content", "parts", "tool_calls"]).is_null();
    let is_item = !object["role"].is_string() && message::is_message(object);
    (is_message(object) && has_content) || is_item
}

/// The messages of a request to a model, followed by those of its response.
fn exchange(object: &Value) -> Option<Vec<&Value>> {
    let request = object.get("request").unwrap_or(object);
    let response = object.get("response").unwrap_or(object);
    let asked = request.any(&["messages", "input"]);
    // A list that ends in a response is whole, and anything beside it is a copy.
    if !is_conversation(asked) || asked.items().last().is_some_and(message::is_from_model) {
        return None;
    }
    let answers = [
        &response["output"],
        &response["choices"][0]["message"],
        response,
    ];
    let answered = answers.into_iter().find_map(|answer| match answer {
        Value::Array(items) if items.iter().any(message::is_message) => Some(&items[..]),
        one if message::is_from_model(one) => Some(std::slice::from_ref(one)),
        _ => None,
    })?;
    Some(asked.items().iter().chain(answered).collect())
}
