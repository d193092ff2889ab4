//! Which calls failed, and with what error.

use std::borrow::Cow;

use hcl_base::json::Loose;
use hcl_base::text::{self, regex};
use serde_json::Value;

use super::shell::Script;
use super::{Call, mcp};

/// An envelope or an exit code is looked for only so near to either end of a result.
const EDGE: usize = 400;
const LONGEST_ERROR: usize = 240;
const TRACEBACK: &str = "Traceback (most recent call last)";

impl Call {
    /// By the format's flag, else by an exit code or an envelope, else by how the result reads.
    pub fn has_failed(&self) -> bool {
        let result = self.result.as_deref().unwrap_or_default().trim();
        let answer = mcp::open(result);
        let result = answer.as_ref().map_or(result, |answer| &answer.text);
        let is_flagged = self.failed || answer.as_ref().is_some_and(|answer| answer.is_error);
        match is_flagged
            .then_some(true)
            .or_else(|| stated_failure(result))
        {
            Some(true) => !self.is_answered_no(result),
            Some(false) => false,
            None => self.reads_like_failure(result),
        }
    }

    /// Whether its exit code only says "no", as that of a `grep` without a match.
    fn is_answered_no(&self, result: &str) -> bool {
        let Some(script) = Script::of(self).filter(Script::ends_in_question) else {
            return false;
        };
        let output = output(result);
        let is_silent = is_silent(&output);
        match exit_code(result) {
            // `xargs` turns an exit code of 1 into 123.
            None | Some(1 | 123) if is_silent => true,
            Some(1) => !script.may_stop_in_work() && !self.reads_like_failure(&output),
            _ => false,
        }
    }

    fn reads_like_failure(&self, output: &str) -> bool {
        if output.starts_with(TRACEBACK) || ends_in_stack_trace(output) {
            return !self.only_shows(output);
        }
        opens_like_an_error(output) || is_refusal(output)
    }

    /// Whether a stack trace in its output is that of a file or a log which it has read.
    fn only_shows(&self, output: &str) -> bool {
        if let Some(script) = Script::of(self) {
            return script.only_shows();
        }
        let reader = regex!(
            r"(?i-u)(?:^|[_.-])(?:(?:read|view|open|cat|tail)(?:_?(?:text_)?files?)?|grep|logs?)$"
        );
        let cannot_read =
            regex!(r"^(?:FileNotFound|Permission|(?:Is|Not)ADirectory|UnicodeDecode)Error");
        let is_own = output.starts_with(TRACEBACK)
            && exception(output).is_some_and(|line| cannot_read.is_match(line));
        reader.is_match(&self.tool) && !is_own
    }

    /// Its result, without the wrapping that every result of its tool has.
    pub(super) fn output(&self) -> String {
        let result = self.result.as_deref().unwrap_or_default().trim();
        let answer = mcp::open(result);
        output(answer.as_ref().map_or(result, |answer| &answer.text))
    }

    /// What a failed call said.
    pub(super) fn complaint(&self) -> String {
        let output = self.output();
        exception(&output).unwrap_or(&output).trim().to_owned()
    }

    /// The line that says most about a failure.
    pub fn error(&self) -> String {
        let result = self.result.as_deref().unwrap_or_default();
        if let Some(error) = silent_exit(result.trim()) {
            return error;
        }
        let complaint = self.complaint();
        let line = match complaint.len() {
            0 => result,
            1..=LONGEST_ERROR => &complaint,
            _ => telling_line(&complaint).unwrap_or(&complaint),
        };
        let opening = &line[..line.floor_char_boundary(4 * LONGEST_ERROR)];
        let shortened = text::shorten(opening, LONGEST_ERROR);
        if shortened.is_empty() {
            return "no message".to_owned();
        }
        shortened
    }
}

/// The first line that names an error, outside any code that the complaint quotes.
fn telling_line(complaint: &str) -> Option<&str> {
    let telling =
        regex!(r"(?i-u)(?:error|exception|fatal|failed)[: ] ?[a-z]|not found|no such|denied");
    let quote = regex!(r" `[^`\n]*\n").find(complaint);
    let quote = quote.filter(|_| opens_like_an_error(complaint));
    let own = &complaint[..quote.map_or(complaint.len(), |quote| quote.start())];
    let found = telling.find(own)?;
    let start = own[..found.start()].rfind('\n').map_or(0, |end| end + 1);
    complaint[start..].lines().next()
}

fn output(result: &str) -> String {
    let unwrapped = match envelope(result).and_then(|envelope| message_of(&envelope)) {
        Some(message) => Cow::Owned(message),
        None => Cow::Borrowed(result),
    };
    let wrapping = regex!(
        r"(?mi-u)</?(?:tool_use_error|output|error)>|<returncode>-?[0-9]+</returncode>|^OBSERVATION:|^(?:(?:process )?exit(?:ed with)? code:? -?[0-9]+|wall time:[ -~]*|chunk id:[ -~]*|original token count:[ -~]*|output:)$"
    );
    wrapping.replace_all(&unwrapped, "").trim().to_owned()
}

/// Whether it holds only what a harness says about a command that printed nothing.
pub(super) fn is_silent(output: &str) -> bool {
    let remarks = regex!(
        r"(?xi-u) ^(?: \s | (?:output:\ )?\((?:empty|no\ output)\) | output:
        | (?:process\ |command\ )?exit(?:ed\ with)?\ code:?\ [0-9]+ | wall\ time:\ [0-9.]+\ \w+
        | (?:chunk\ id|original\ token\ count|process\ group\ pgid):\ \w+
        | \[(?:the\ command|command|current\ working|python\ interpreter)[\ -\\]*\]
        | your\ command\ ran\ successfully\ and\ did\ not\ produce\ any\ output\. )*$"
    );
    let is_bare = |envelope: Value| envelope_exit_code(&envelope).is_some();
    remarks.is_match(output) || envelope(output).is_some_and(is_bare)
}

/// The error of a command that left nothing but its exit code.
pub(super) fn silent_exit(result: &str) -> Option<String> {
    let code = exit_code(result).filter(|_| is_silent(&output(result)))?;
    Some(format!("exit code {code}, and no output"))
}

/// Whether the whole result is one short line that ends in bad news: "Password is incorrect."
fn is_refusal(result: &str) -> bool {
    const LONGEST: usize = 160;
    if result.len() > LONGEST || result.contains('\n') {
        return false;
    }
    let verdict = regex!(
        r"(?xi-u) ^[45][0-9]{2}\ (?:bad|unauthorized|forbidden|too\ many|internal|service|gateway)\b
        | (?: \b(?:is|are|was)\ (?:incorrect|invalid) | [a-z]\ failed | \bnot\ found | \ denied
            | \ timed\ out | \ does\ not\ exist | no\ such\ file\ or\ directory ) [.!]? $"
    );
    // A count, a status or a line that grep found reports on something other than the call.
    let report = regex!(
        r"(?xi-u) \b(?:no|none|nothing|[0-9]+\ [a-z]+)\ (?:[a-z]+\ )?failed
        | status | ^(?:[!-~]+:)?[0-9]+[:\t]"
    );
    verdict.is_match(result) && !report.is_match(result)
}

/// What an exit code or an envelope says, if the result has one.
fn stated_failure(result: &str) -> Option<bool> {
    if !result.starts_with('{') {
        // A shell that is still busy with its command reports -1.
        return exit_code(result).map(|code| !matches!(code, 0 | -1));
    }
    let key = regex!(
        r#"(?i-u)["'](?:ok|success|is_?error|errors?|status|exit_?code|return_?code)["']\s*:"#
    );
    if !edges(result).iter().any(|edge| key.is_match(edge)) {
        return None;
    }
    Some(envelope_reports_failure(&envelope(result)?))
}

fn edges(result: &str) -> [&str; 2] {
    let start = &result[..result.floor_char_boundary(EDGE)];
    let end = &result[result.floor_char_boundary(result.len().saturating_sub(EDGE))..];
    [start, end]
}

fn exit_code(result: &str) -> Option<i64> {
    if result.starts_with('{') {
        return envelope_exit_code(&envelope(result)?);
    }
    // Tried on each line, it gives up at the first letter. One search would read every byte.
    let exit = regex!(
        r"(?i-u)^\[?(?:<returncode>|(?:process |the command |command )?(?:exit(?:ed with)?|finished with exit|completed with exit) (?:code|status):? )(-?[0-9]+)"
    );
    let mut lines = edges(result).into_iter().flat_map(text::lines_at);
    let (_, line) = lines.find(|(_, line)| exit.is_match(line))?;
    exit.captures(line)?[1].parse().ok()
}

/// A JSON object, also as Python prints one.
fn envelope(result: &str) -> Option<Value> {
    if !result.starts_with('{') {
        return None;
    }
    if !result.starts_with("{'") {
        return serde_json::from_str(result).ok().filter(Value::is_object);
    }
    // Python's strings and its `True` and `False` are YAML's too.
    serde_yaml::from_str(result).ok().filter(Value::is_object)
}

fn envelope_exit_code(envelope: &Value) -> Option<i64> {
    let keys = ["exit_code", "exitCode", "returncode", "return_code"];
    let code = |holder: &Value| holder.any(&keys).as_i64();
    code(envelope).or(code(&envelope["metadata"]))
}

fn envelope_reports_failure(envelope: &Value) -> bool {
    if let Some(code) = envelope_exit_code(envelope) {
        return code != 0;
    }
    if let Some(is_ok) = envelope.any(&["ok", "success"]).as_bool() {
        return !is_ok;
    }
    if let Some(is_error) = envelope.any(&["is_error", "isError"]).as_bool() {
        return is_error;
    }
    let has_error = match envelope.any(&["error", "errors"]) {
        Value::Bool(has_error) => *has_error,
        Value::String(error) => !error.is_empty() && error != "None",
        Value::Array(errors) => !errors.is_empty(),
        Value::Object(error) => !error.is_empty(),
        Value::Null | Value::Number(_) => false,
    };
    has_error || envelope["status"] == "error"
}

fn message_of(envelope: &Value) -> Option<String> {
    let keys = [
        "error", "errors", "message", "detail", "reason", "stderr", "output", "stdout", "code",
    ];
    keys.iter().find_map(|key| {
        let said = envelope[key].items().first().unwrap_or(&envelope[key]);
        if said.is_object() {
            message_of(said)
        } else {
            said.word()
        }
    })
}

pub(super) fn opens_like_an_error(result: &str) -> bool {
    let opening = regex!(
        r"(?x-u) ^(?:OBSERVATION:\s*|<tool_use_error>|<system>|[\[(<\x22]|(?u:❌)\s*)?
        (?: (?i:error|fatal|exception|failed|failure)(?:\s*[:!\]>-]|\s*$|\ (?i:to|in|while|when|during|with|code|occurred)\b|\ [a-z]+ing\b(?u:[^\n:]){0,120}:|\ [0-9])
          | Traceback\ \( | ERR_[A-Z] | [A-Za-z0-9_.]+(?:Error|Exception)[:(] | (?i:an\ error\ occurred)
          | (?i:[a-z]+\ error): | [\ -~]{0,60}syntax\ error\(s\) )"
    );
    opening.is_match(result)
}

/// Whether a program died. One that prints a stack trace and goes on has dealt with it.
fn ends_in_stack_trace(output: &str) -> bool {
    let output = without_closing_remarks(output);
    let Some((_, last)) = split_last_line(output) else {
        return false;
    };
    // Node, Java, Rust and Python's unittest.
    let closing = regex!(
        r"(?x-u) ^(?: \s+at\ [\ -~]+:[0-9]+:[0-9]+\)?$ | \tat\ [!-~]+\( | \t\.\.\.\ [0-9]+\ more$
        | Node\.js\ v[0-9] | note:\ run\ with\ `RUST_BACKTRACE | FAILED\ \((?:errors|failures)= )"
    );
    // Python's last frame and its exception, whose message goes on indented or after a colon.
    let python = regex!(
        r"(?x) ^.* (?:\n\ .*)* \n [A-Za-z_][A-Za-z0-9_.]*
        (?: (?::\ .*)?:[\ \r]*\n(?s:.*) | (?::\ .*)? (?:\n(?:[\ \t\r].*)?)* ) $"
    );
    let last_frame = regex!(r#"\n  File ""#).find_iter(output).last();
    closing.is_match(last)
        || last_frame.is_some_and(|frame| python.is_match(&output[frame.end()..]))
}

pub(super) fn without_closing_remarks(mut output: &str) -> &str {
    while let Some((rest, last)) = split_last_line(output)
        && is_silent(last)
    {
        output = rest;
    }
    output.trim_end()
}

fn split_last_line(text: &str) -> Option<(&str, &str)> {
    let end = memchr::memrchr(b'\n', text.as_bytes())?;
    Some((&text[..end], &text[end + 1..]))
}

/// The last exception of a Python traceback.
fn exception(text: &str) -> Option<&str> {
    let after = &text[text.rfind(TRACEBACK)?..];
    after
        .lines()
        .skip(1)
        .find(|line| line.starts_with(|c: char| c.is_alphabetic()))
}
