//! JUnit XML. The totals in a suite's attributes are often wrong, so only cases are counted.

use hcl_base::error::{Error, Result};
use hcl_base::json::damaged;
use hcl_base::text::regex;
use roxmltree::{Document, Node, ParsingOptions};
use rustc_hash::FxHashMap;

use super::outage::is_outage;
use super::repeats;
use crate::eval::run::{Attempt, Outcome, Run, shared_name, total};

pub fn read(text: &str) -> Option<Result<Run>> {
    if !text.contains("<testsuite") && !text.contains("<testcase") {
        return None;
    }
    Some(parse(text).map(|document| run(&document)))
}

fn parse(text: &str) -> Result<Document<'_>> {
    let options = ParsingOptions {
        // A few entities can stand for any amount of text.
        allow_dtd: !text.contains("<!ENTITY"),
        ..ParsingOptions::default()
    };
    Document::parse_with_options(text.trim_start(), options).map_err(|cause| {
        if cause == roxmltree::Error::DtdDetected {
            Error::new("it declares XML entities")
                .hint("expand them, as with `xmllint --noent --dropdtd`")
        } else if cause.to_string().contains(" at ") {
            damaged(cause)
        } else {
            damaged(format!("{cause}, at line {}", text.lines().count()))
        }
    })
}

fn run(document: &Document) -> Run {
    let mut run = Run {
        format: "junit",
        ..Run::default()
    };
    for suite in document.descendants() {
        add_suite(&mut run, suite);
    }
    if repeats::strip(&mut run.attempts) {
        run.unfinished = Some("some repeats are missing".to_owned());
    }
    let cases = document.descendants().filter(is_case);
    run.seconds = total(cases.map(|case| case.attribute("time")?.parse().ok()));
    run
}

fn add_suite(run: &mut Run, suite: Node) {
    if !suite.children().any(|node| is_case(&node)) {
        return;
    }
    let scope = scope(suite);
    let cases = last_attempts(suite);
    let has_todos = has_todos(suite, &cases);
    for case in cases {
        let name = name(case);
        // pytest leaves the test that it was stopped in without a name or an outcome.
        if name.is_empty() && !case.has_children() {
            run.unfinished = Some("it was interrupted".to_owned());
            continue;
        }
        if name == "pytest::internal" {
            run.unfinished = Some("pytest had an internal error".to_owned());
        }
        let (outcome, error) = match outcome(case) {
            _ if has_todos && may_be_todo(case) => (Outcome::Skipped, "test.todo".to_owned()),
            Outcome::Error => (
                Outcome::Error,
                faults(case).find_map(outage).unwrap_or_default(),
            ),
            outcome => (outcome, String::new()),
        };
        run.attempts.push(Attempt {
            name,
            scope: scope.clone(),
            outcome,
            error,
            ..Attempt::default()
        });
    }
}

fn is_case(node: &Node) -> bool {
    node.has_tag_name("testcase")
}

/// A suite's cases without their earlier attempts. pytest writes each rerun as a case with no
/// outcome, which would read as a pass, and with a renamed report only the suite's count gives
/// that away.
fn last_attempts<'a, 't>(suite: Node<'a, 't>) -> Vec<Node<'a, 't>> {
    let mut cases: Vec<_> = suite.children().filter(is_case).collect();
    let name = |case: &Node<'a, 't>| ["classname", "name"].map(|key| case.attribute(key));
    let last: FxHashMap<_, _> = cases.iter().map(|case| (name(case), case.id())).collect();
    let counts_fewer =
        stated(suite, "tests").is_some_and(|tests| (last.len()..cases.len()).contains(&tests));
    if is_from(suite, "pytest tests") || counts_fewer && !is_from(suite, "jest tests") {
        cases.retain(|case| last[&name(case)] == case.id());
    }
    cases
}

/// jest-junit writes a `test.todo` as a pass that took no time, and leaves it out of the suite's
/// counts. Where more cases look like that, none of them is known to pass. A renamed report must
/// add up exactly.
fn has_todos(suite: Node, cases: &[Node]) -> bool {
    let Some(tests) = stated(suite, "tests").filter(|tests| *tests < cases.len()) else {
        return false;
    };
    let [failures, skipped] = ["failures", "skipped"].map(|key| stated(suite, key).unwrap_or(0));
    let stated_passes = tests.saturating_sub(failures).saturating_sub(skipped);
    let passes = cases
        .iter()
        .filter(|case| outcome(**case) == Outcome::Passed);
    let uncounted = passes.count().saturating_sub(stated_passes);
    let suspects = cases.iter().filter(|case| may_be_todo(**case)).count();
    uncounted > 0 && (is_from(suite, "jest tests") || suspects == uncounted)
}

fn may_be_todo(case: Node) -> bool {
    case.attribute("time") == Some("0") && outcome(case) == Outcome::Passed
}

fn stated(suite: Node, count: &str) -> Option<usize> {
    suite.attribute(count)?.parse().ok()
}

fn is_from(suite: Node, report: &str) -> bool {
    suite.parent().and_then(|parent| parent.attribute("name")) == Some(report)
}

fn name(case: Node) -> String {
    let mut parts: Vec<_> = ["classname", "name"]
        .iter()
        .filter_map(|key| case.attribute(*key))
        .filter(|part| !part.trim().is_empty())
        .collect();
    parts.dedup();
    parts.join("::")
}

/// The suite's name after those around it. Some runners end a name with the time of the run.
fn scope(suite: Node) -> String {
    let mut names: Vec<_> = suite
        .ancestors()
        .filter(|node| node.has_tag_name("testsuite"))
        .filter_map(|suite| suite.attribute("name"))
        .map(|name| regex!(r"-[0-9]{14}$").replace(name, ""))
        .collect();
    names.reverse();
    shared_name(&names.join(" / "))
}

fn outcome(case: Node) -> Outcome {
    let skip = case.children().find(|child| child.has_tag_name("skipped"));
    if skip.is_some_and(|skip| skip.attribute("type") == Some("todo")) {
        return Outcome::Skipped;
    }
    let worst = |a, b| if a == b { a } else { Outcome::Failed };
    if let Some(outcome) = faults(case).map(fault).reduce(worst) {
        return outcome;
    }
    match case.attribute("status").map(str::to_lowercase).as_deref() {
        Some("fail" | "failed" | "failure" | "error") => Outcome::Failed,
        Some("notrun" | "disabled" | "skipped") => Outcome::Skipped,
        _ if skip.is_some() => Outcome::Skipped,
        _ => Outcome::Passed,
    }
}

fn faults<'a, 't>(case: Node<'a, 't>) -> impl Iterator<Item = Node<'a, 't>> {
    case.children()
        .filter(|child| child.has_tag_name("failure") || child.has_tag_name("error"))
}

fn fault(node: Node) -> Outcome {
    if message(node).starts_with("[XPASS(strict)]") {
        Outcome::PassedUnexpectedly
    } else if outage(node).is_some() {
        Outcome::Error
    } else {
        Outcome::Failed
    }
}

/// The exception's first line, if it is an outage. Some runners give its type apart.
fn outage(fault: Node) -> Option<String> {
    let line = message(fault).trim_start().lines().next().unwrap_or("");
    let typed = fault
        .attribute("type")
        .map(|kind| format!("{kind}: {line}"));
    let mut wordings = [line.to_owned()].into_iter().chain(typed);
    wordings.find(|wording| is_outage(wording))
}

fn message<'a>(fault: Node<'a, '_>) -> &'a str {
    fault.attribute("message").or(fault.text()).unwrap_or("")
}
