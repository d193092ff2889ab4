//! The readable form of a trace. Every line carries its turn, so a line that `grep` finds says
//! where it is.

use std::fmt::Write;

use chrono::SecondsFormat;
use hcl_base::error::{Error, Result};
use hcl_base::json::Loose;
use hcl_base::text::{self, regex};
use serde_json::Value;

use super::{Call, Loop, Said, Speaker, Summary, Trace, Turn, Turns, Usage};

const FIRST_LINE: &str = "hcl trace: ";
const NO_ID: &str = "a conversation without an id";
const SHAPE_B: &str = "looks like Shape B, through";
const UNKNOWN: &str = "not recorded";

/// The turns are given up one by one, so that a large trace is not in memory twice.
pub fn write(trace: Trace) -> String {
    let mut out = header(&trace);
    let last = trace.turns.last().map_or(0, |turn| turn.number);
    for turn in trace.turns {
        out.push('\n');
        write_turn(&mut out, &turn);
    }
    if !trace.closing.is_empty() {
        out.push('\n');
    }
    for said in &trace.closing {
        write_block(&mut out, last, said.speaker.as_str(), &said.text);
    }
    out
}

fn header(trace: &Trace) -> String {
    let Summary {
        format,
        model_turns,
        tool_calls,
        tool_errors,
        input_tokens,
        output_tokens,
        stop_reason,
        loops,
    } = &trace.summary;
    let or_unknown = |value: Option<String>| value.unwrap_or(UNKNOWN.to_owned());
    let mut lines = vec![
        ("format", format.clone()),
        ("model turns", model_turns.to_string()),
        ("tool calls", tool_calls.to_string()),
        (
            "tool errors",
            or_unknown(tool_errors.map(|count| count.to_string())),
        ),
        (
            "input tokens",
            or_unknown(input_tokens.map(|count| count.to_string())),
        ),
        (
            "output tokens",
            or_unknown(output_tokens.map(|count| count.to_string())),
        ),
        ("stop reason", or_unknown(stop_reason.clone())),
    ];
    if let Some(model) = &trace.model {
        lines.insert(1, ("model", model.clone()));
    }
    if let Some(started) = trace.started {
        lines.insert(
            1,
            (
                "started",
                started.to_rfc3339_opts(SecondsFormat::Secs, true),
            ),
        );
    }
    for tool in trace.subagent_tools() {
        lines.push(("subagent", tool.to_owned()));
    }
    for found in loops {
        lines.push(("loop", format!("{}, {}", found.tool, found.turns())));
        if let Some(subagent) = &found.subagent {
            lines.push((SHAPE_B, subagent.clone()));
        }
    }
    let is_excerpt = trace.turns.len() < *model_turns;
    if is_excerpt && let Some(span) = trace.span() {
        lines.push(("excerpt", span.to_string()));
    }
    lines.extend(trace.notes.iter().map(|note| ("note", note.clone())));

    let id = text::one_line(trace.id.as_deref().unwrap_or(NO_ID));
    let mut header = format!("{FIRST_LINE}{id}\n");
    for (key, value) in &lines {
        let _ = writeln!(header, "{key}: {}", text::one_line(value));
    }
    text::printable(&header).into_owned()
}

fn write_turn(out: &mut String, turn: &Turn) {
    for said in &turn.said {
        write_block(out, turn.number, said.speaker.as_str(), &said.text);
    }
    for call in &turn.calls {
        write_call(out, turn.number, call);
    }
    let mut facts = Vec::new();
    for (name, count) in turn.usage.recorded() {
        facts.push(format!("{count} {name} tokens"));
    }
    if let Some(stop) = &turn.stop {
        facts.push(format!("stop: {}", text::one_line(stop)));
    }
    if !facts.is_empty() {
        write_block(out, turn.number, "usage", &facts.join(", "));
    }
}

fn write_call(out: &mut String, turn: usize, call: &Call) {
    let tool = text::one_line(&call.tool);
    let id = if call.id.is_empty() {
        String::new()
    } else {
        format!(" ({})", text::one_line(&call.id))
    };
    let arguments = spread(&call.arguments);
    write_block(out, turn, "call", &format!("{tool}{id}\n{arguments}"));
    if let Some(result) = &call.result {
        let label = if call.failed { "error" } else { "result" };
        write_block(out, turn, label, result);
    }
}

/// Only the first row has the label.
fn write_block(out: &mut String, turn: usize, mut label: &str, content: &str) {
    let content = regex!("\x1b\\[[0-9;?]*[A-Za-z]").replace_all(content.trim_end(), "");
    for (_, line) in text::lines_at(&content) {
        write_row(out, turn, label, line);
        label = "";
    }
    if content.is_empty() {
        write_row(out, turn, label, "");
    }
}

fn write_row(out: &mut String, turn: usize, label: &str, line: &str) {
    let gap = if line.is_empty() { "" } else { " " };
    let _ = writeln!(out, "turn {turn} {label:9} |{gap}{}", text::printable(line));
}

/// Arguments with a line for each, and with the lines of a long value as lines.
pub(super) fn spread(arguments: &str) -> String {
    let Ok(Value::Object(fields)) = serde_json::from_str(arguments) else {
        return arguments.to_owned();
    };
    let field = |(key, value): (&String, &Value)| match value.text() {
        text if text.contains('\n') => {
            format!("{key}:\n  {}", text.trim_end().replace('\n', "\n  "))
        }
        text => format!("{key}: {text}"),
    };
    fields.iter().map(field).collect::<Vec<_>>().join("\n")
}

/// A row with a label, and the rows without one that follow it.
struct Block<'a> {
    turn: usize,
    label: &'a str,
    text: String,
}

/// One row, as a block of its own. `None` for any other line.
fn parse_row(line: &str) -> Option<Block<'_>> {
    let (margin, content) = line.strip_prefix("turn ")?.split_once('|')?;
    let (turn, label) = margin.split_once(' ')?;
    Some(Block {
        turn: turn.parse().ok()?,
        label: label.trim(),
        text: content.strip_prefix(' ').unwrap_or(content).to_owned(),
    })
}

/// `None` for a text in another form.
pub(super) fn parse(text: &str) -> Option<Result<Trace>> {
    let id = text.lines().next()?.strip_prefix(FIRST_LINE)?;
    let mut trace = Trace {
        id: (id != NO_ID).then(|| id.to_owned()),
        ..Trace::default()
    };
    let mut blocks: Vec<Block> = Vec::new();
    let mut subagents = Vec::new();
    for (number, line) in (1..)
        .zip(text.lines())
        .skip(1)
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let is_in_header = blocks.is_empty();
        if let Some(row) = parse_row(line) {
            match blocks.last_mut() {
                Some(block) if row.label.is_empty() => {
                    block.text.push('\n');
                    block.text.push_str(&row.text);
                }
                _ => blocks.push(row),
            }
        } else if is_in_header && let Some((key, value)) = line.split_once(": ") {
            match key {
                "subagent" => subagents.push(value.trim()),
                _ => read_header_line(&mut trace, key, value.trim()),
            }
        } else {
            let error = Error::new(format!("line {number} is not as `hcl trace add` wrote it"));
            return Some(Err(error.hint("store the source again")));
        }
    }
    for block in blocks {
        add_block(&mut trace, block);
    }
    for call in trace.turns.iter_mut().flat_map(|turn| &mut turn.calls) {
        call.is_subagent = subagents.contains(&call.tool.as_str());
    }
    Some(Ok(trace))
}

fn read_header_line(trace: &mut Trace, key: &str, value: &str) {
    let summary = &mut trace.summary;
    match key {
        "format" => summary.format = value.to_owned(),
        "started" => trace.started = value.parse().ok(),
        "model" => trace.model = Some(value.to_owned()),
        "model turns" => summary.model_turns = value.parse().unwrap_or_default(),
        "tool calls" => summary.tool_calls = value.parse().unwrap_or_default(),
        "tool errors" => summary.tool_errors = value.parse().ok(),
        "input tokens" => summary.input_tokens = value.parse().ok(),
        "output tokens" => summary.output_tokens = value.parse().ok(),
        "stop reason" => summary.stop_reason = (value != UNKNOWN).then(|| value.to_owned()),
        "loop" => summary.loops.extend(parse_loop(value)),
        SHAPE_B if let Some(found) = summary.loops.last_mut() => {
            found.subagent = Some(value.to_owned())
        }
        "note" => trace.notes.push(value.to_owned()),
        _ => {}
    }
}

fn parse_loop(value: &str) -> Option<Loop> {
    let (tool, turns) = value.rsplit_once(", turns ")?;
    let Turns { from, to } = turns.parse().ok()?;
    Some(Loop {
        tool: tool.to_owned(),
        from,
        to,
        subagent: None,
    })
}

fn add_block(trace: &mut Trace, block: Block) {
    let Block {
        turn: number,
        label,
        text,
    } = block;
    if number > 0 && trace.turns.last().is_none_or(|turn| turn.number != number) {
        trace.turns.push(Turn {
            number,
            ..Turn::default()
        });
    }
    let Some(turn) = trace.turns.last_mut() else {
        if let Ok(speaker) = label.parse() {
            trace.closing.push(Said { speaker, text });
        }
        return;
    };
    match label {
        "call" => turn.calls.push(parse_call(&text)),
        "result" | "error" => {
            if let Some(call) = turn.calls.last_mut() {
                call.result = Some(text);
                call.failed = label == "error";
            }
        }
        "usage" => {
            let count = |suffix| {
                text.split(", ")
                    .find_map(|fact| fact.strip_suffix(suffix)?.parse().ok())
            };
            turn.usage = Usage {
                input: count(" input tokens"),
                output: count(" output tokens"),
            };
            turn.stop = text.split_once("stop: ").map(|(_, stop)| stop.to_owned());
        }
        _ => {
            let Ok(speaker) = label.parse::<Speaker>() else {
                return;
            };
            if turn.has_response() && !speaker.is_model() {
                trace.closing.push(Said { speaker, text });
            } else {
                turn.said.push(Said { speaker, text });
            }
        }
    }
}

fn parse_call(text: &str) -> Call {
    let (name, arguments) = text.split_once('\n').unwrap_or((text, ""));
    let (tool, id) = name
        .strip_suffix(')')
        .and_then(|name| name.rsplit_once(" ("))
        .unwrap_or((name, ""));
    Call {
        id: id.to_owned(),
        tool: tool.to_owned(),
        arguments: arguments.to_owned(),
        ..Call::default()
    }
}
