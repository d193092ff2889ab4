//! JUnit XML. The totals in a suite's attributes are often wrong, so only cases are counted.

use roxmltree::{Document, Node, ParsingOptions};

use super::{Case, Outcome, Run, total};
use crate::error::Result;
use crate::json::damaged;

pub fn read(text: &str) -> Option<Result<Run>> {
    if !text.contains("<testsuite") && !text.contains("<testcase") {
        return None;
    }
    let document = Document::parse_with_options(
        text.trim_start(),
        ParsingOptions { allow_dtd: true, ..ParsingOptions::default() },
    );
    let end = || format!(", at line {}", text.lines().count());
    let placed = |cause: roxmltree::Error| {
        damaged(if cause.to_string().contains(" at ") { cause.to_string() } else { cause.to_string() + &end() })
    };
    Some(document.map_err(placed).map(|document| {
        let cases = || document.descendants().filter(|node| node.has_tag_name("testcase"));
        let seconds = total(cases().map(|case| case.attribute("time")?.parse().ok()));
        Run { format: "junit", cases: cases().map(case).collect(), seconds, ..Run::default() }
    }))
}

fn case(node: Node) -> Case {
    let has = |tags: &[&str]| node.children().any(|child| tags.contains(&child.tag_name().name()));
    let outcome = match node.attribute("status").map(str::to_lowercase).as_deref() {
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
    let suites =
        node.ancestors().filter(|node| node.has_tag_name("testsuite")).filter_map(|suite| suite.attribute("name"));
    let mut suites: Vec<_> = suites.map(|name| crate::text::regex!(r"-[0-9]{14}$").replace(name, "")).collect();
    suites.reverse();
    Case { name: parts.join("::"), scope: suites.join(" / "), prompt: None, outcome }
}
