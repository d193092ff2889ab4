//! JUnit XML. The totals in a suite's attributes are often wrong, so only cases are counted.

use std::collections::HashMap;

use roxmltree::{Document, Node, ParsingOptions};

use crate::error::Result;
use crate::eval::run::{Attempt, Outcome, Run, total};
use crate::json::damaged;

pub fn read(text: &str) -> Option<Result<Run>> {
    if !text.contains("<testsuite") && !text.contains("<testcase") {
        return None;
    }
    let document = Document::parse_with_options(
        text.trim_start(),
        ParsingOptions {
            allow_dtd: true,
            ..ParsingOptions::default()
        },
    );
    let end = || format!(", at line {}", text.lines().count());
    let placed = |cause: roxmltree::Error| {
        damaged(if cause.to_string().contains(" at ") {
            cause.to_string()
        } else {
            cause.to_string() + &end()
        })
    };
    Some(document.map_err(placed).map(|document| {
        let attempts = document
            .descendants()
            .filter(|node| node.has_tag_name("testcase"));
        let seconds = total(attempts.map(|case| case.attribute("time")?.parse().ok()));
        let attempts = document
            .descendants()
            .flat_map(last_attempts)
            .map(case)
            .collect();
        Run {
            format: "junit",
            attempts,
            seconds,
            ..Run::default()
        }
    }))
}

/// A suite's cases without their earlier attempts. pytest writes each rerun as a case with no outcome, which would read
/// as a pass, and with a renamed report only the suite's count gives that away.
fn last_attempts<'a, 't>(suite: Node<'a, 't>) -> Vec<Node<'a, 't>> {
    let mut cases: Vec<_> = suite
        .children()
        .filter(|node| node.has_tag_name("testcase"))
        .collect();
    let name = |case: &Node<'a, 't>| ["classname", "name"].map(|key| case.attribute(key));
    let last: HashMap<_, _> = cases.iter().map(|case| (name(case), case.id())).collect();
    let stated = suite
        .attribute("tests")
        .and_then(|count| count.parse::<usize>().ok());
    let is_pytest = suite
        .parent()
        .is_some_and(|report| report.attribute("name") == Some("pytest tests"));
    if is_pytest || stated.is_some_and(|stated| (last.len()..cases.len()).contains(&stated)) {
        cases.retain(|case| last[&name(case)] == case.id());
    }
    cases
}

fn case(node: Node) -> Attempt {
    let has = |tags: &[&str]| {
        node.children()
            .any(|child| tags.contains(&child.tag_name().name()))
    };
    let outcome = match node.attribute("status").map(str::to_lowercase).as_deref() {
        _ if node.children().any(|child| {
            child.has_tag_name("skipped") && child.attribute("type") == Some("todo")
        }) =>
        {
            Outcome::Skipped
        }
        _ if node.children().any(|child| {
            child
                .attribute("message")
                .is_some_and(|message| message.starts_with("[XPASS(strict)]"))
        }) =>
        {
            Outcome::PassedUnexpectedly
        }
        _ if has(&["failure", "error"]) => Outcome::Failed,
        Some("fail" | "failed" | "failure" | "error") => Outcome::Failed,
        Some("notrun" | "disabled" | "skipped") => Outcome::Skipped,
        _ if has(&["skipped"]) => Outcome::Skipped,
        _ => Outcome::Passed,
    };
    let mut parts: Vec<_> = ["classname", "name"]
        .iter()
        .filter_map(|key| node.attribute(*key))
        .filter(|part| !part.trim().is_empty())
        .collect();
    parts.dedup();
    // Some runners end a suite's name with the time of the run.
    let suites = node
        .ancestors()
        .filter(|node| node.has_tag_name("testsuite"))
        .filter_map(|suite| suite.attribute("name"));
    let mut suites: Vec<_> = suites
        .map(|name| crate::text::regex!(r"-[0-9]{14}$").replace(name, ""))
        .collect();
    suites.reverse();
    Attempt {
        name: parts.join("::"),
        scope: suites.join(" / "),
        outcome,
        ..Attempt::default()
    }
}
