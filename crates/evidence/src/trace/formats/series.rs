//! The formats that are a series of records, as in JSON Lines.

use serde_json::Value;

use super::reader::{Kind, LinesReader};
use super::{
    claude_code, codex, gemini_session, gemini_stream, langfuse, langgraph, langsmith,
    mini_swe_agent, nested, opencode, otlp,
};

pub struct Format {
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "the tests tell rows apart by it")
    )]
    name: &'static str,
    mark: Mark,
    pub kind: fn(&Value) -> Kind<'_>,
    /// Fields that its reader never asks for.
    pub unread: &'static [&'static str],
    pub read: LinesReader,
}

impl Format {
    pub fn has_keys_of(&self, record: &Value) -> bool {
        matches!(self.mark, Mark::Record(fits) if fits(record))
    }
}

/// What gives a format away.
enum Mark {
    /// Keys that its producer writes. They count on a line, and in a JSON list of the records.
    Record(fn(&Value) -> bool),
    /// A shape that counts only on a line. It also gets the text of the whole file.
    Line(fn(&Value, &str) -> bool),
}

/// In order of precedence: where two marks fit one record, the upper row reads the file. So a
/// producer's own keys stand above every shape, and a narrow shape above a wider one.
static FORMATS: &[Format] = &[
    Format {
        name: "claude-code",
        mark: Mark::Record(claude_code::is_record),
        kind: claude_code::kind,
        unread: claude_code::UNREAD,
        read: claude_code::read,
    },
    Format {
        name: "codex",
        mark: Mark::Record(codex::is_record),
        kind: codex::kind,
        unread: codex::UNREAD,
        read: codex::read,
    },
    Format {
        name: "gemini-session",
        mark: Mark::Record(gemini_session::is_header),
        kind: gemini_session::kind,
        unread: &[],
        read: gemini_session::read,
    },
    Format {
        name: "gemini-stream",
        mark: Mark::Record(gemini_stream::is_event),
        kind: gemini_stream::kind,
        unread: &[],
        read: gemini_stream::read,
    },
    Format {
        name: "opencode",
        mark: Mark::Record(opencode::is_event),
        kind: |record| Kind::known_if(record["sessionID"].is_string()),
        unread: &[],
        read: opencode::read_lines,
    },
    Format {
        name: "otlp",
        mark: Mark::Record(otlp::is_document),
        kind: |record| Kind::known_if(otlp::is_document(record)),
        unread: &[],
        read: otlp::read,
    },
    Format {
        name: "langsmith",
        mark: Mark::Record(langsmith::is_run),
        kind: any_object,
        unread: &[],
        read: langsmith::read_lines,
    },
    Format {
        name: "langfuse",
        mark: Mark::Record(langfuse::is_record),
        kind: any_object,
        unread: &[],
        read: langfuse::read_lines,
    },
    // Its records are messages too.
    Format {
        name: "mini-swe-agent",
        mark: Mark::Line(mini_swe_agent::is_line),
        kind: any_message,
        unread: &[],
        read: mini_swe_agent::read_lines,
    },
    // A checkpoint also holds a conversation.
    Format {
        name: "langgraph",
        mark: Mark::Line(|record, _| langgraph::is_checkpoint(record)),
        kind: |record| Kind::known_if(langgraph::is_checkpoint(record)),
        unread: &[],
        read: langgraph::read_lines,
    },
    Format {
        name: "messages",
        mark: Mark::Line(|record, _| nested::is_message(record)),
        kind: any_message,
        unread: &[],
        read: nested::read_message_lines,
    },
    // Anything with a conversation somewhere inside it.
    Format {
        name: "documents",
        mark: Mark::Line(|record, _| nested::read(record).is_some()),
        kind: |_| Kind::Known,
        unread: &[],
        read: nested::read_document_lines,
    },
];

fn any_object(record: &Value) -> Kind<'_> {
    Kind::known_if(record.is_object())
}

/// The readers of messages judge unknown roles and types themselves.
fn any_message(record: &Value) -> Kind<'_> {
    let has_label = record["role"].is_string() || record["type"].is_string();
    Kind::known_if(has_label || nested::is_message(record))
}

/// The format of a JSON document that is this record, or a list with it.
pub fn of_record(record: &Value) -> Option<&'static Format> {
    FORMATS.iter().find(|format| format.has_keys_of(record))
}

/// The format of a text that has this record on one of its lines.
pub fn of_line(record: &Value, text: &str) -> Option<&'static Format> {
    FORMATS.iter().find(|format| match format.mark {
        Mark::Record(fits) => fits(record),
        Mark::Line(fits) => fits(record, text),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_narrower_of_two_marks_wins() {
        let message = json!({"role": "user", "content": "Hello"});
        let event = json!({"type": "user", "sessionId": "s", "role": "user"});
        let run = json!({"run_type": "llm", "id": "r", "inputs": {"messages": [message]}});
        let holder = json!({"role": "user", "messages": [message]});
        for (record, winner, loser) in [
            (event, "claude-code", "messages"),
            (run, "langsmith", "documents"),
            (holder, "messages", "documents"),
        ] {
            let loser = FORMATS.iter().find(|row| row.name == loser).unwrap();
            assert!(matches!(loser.mark, Mark::Line(fits) if fits(&record, "")));
            assert_eq!(of_line(&record, "").unwrap().name, winner);
        }
    }
}
