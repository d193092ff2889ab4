//! Loops in one trace, and failures across many.

use serde_json::{Value, json};

use crate::support::*;

/// A tool, its arguments and its result. The tool `user` stands for a message of the user's.
type Step = (&'static str, Value, String);

fn step(tool: &'static str, arguments: Value, result: impl ToString) -> Step {
    (tool, arguments, result.to_string())
}

fn conversation(steps: &[Step]) -> String {
    let mut messages = vec![json!({"role": "user", "content": "Go"})];
    for (id, (tool, arguments, result)) in steps.iter().enumerate() {
        if *tool == "user" {
            messages.push(json!({"role": "user", "content": result}));
            continue;
        }
        let call = json!({"id": id.to_string(), "function": {"name": tool, "arguments": arguments.to_string()}});
        messages.push(json!({"role": "assistant", "tool_calls": [call]}));
        messages.push(json!({"role": "tool", "tool_call_id": id.to_string(), "content": result}));
    }
    json!(messages).to_string()
}

fn thrice(round: impl Fn(usize) -> Vec<Step>) -> Vec<Step> {
    (1..=3).flat_map(round).collect()
}

fn loops(content: String) -> Value {
    let repo = Repo::folder();
    repo.write("run", content);
    repo.hcl("trace show run --json").ok().json()["loops"].clone()
}

fn is_loop(round: impl Fn(usize) -> Vec<Step>) -> bool {
    loops(conversation(&thrice(round))) != json!([])
}

fn sql(n: usize) -> Step {
    let error = format!(
        "Error: no column 'total_{}' (query a{n}f3, {n}.2 s)",
        "x".repeat(n)
    );
    step("sql", json!({"query": format!("select {n}")}), error)
}

#[test]
fn one_tool_failing_the_same_way_is_a_loop() {
    let think = |n| step("think", json!({"thought": n}), n);
    assert!(is_loop(|n| vec![sql(n)]));
    assert!(is_loop(|n| vec![sql(n), think(n), think(10 * n)]));
    assert!(is_loop(|n| vec![sql(n), step("user", json!({}), "Again")]));
    assert!(!is_loop(|n| vec![
        sql(n),
        think(n),
        think(10 * n),
        think(100 * n)
    ]));
    let errors = [
        "",
        "Error: no table",
        "Error: no column",
        "Error: no rights",
    ];
    assert!(!is_loop(|n| vec![step("sql", json!({}), errors[n])]));
}

#[test]
fn a_failure_is_an_exit_code_an_envelope_or_an_opening() {
    let fails = |result: &str| is_loop(|n| vec![step("run", json!({"try": n}), result)]);
    for result in [
        "ERR_UNKNOWN_COLUMN",
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'x'",
        r#"{"ok": false, "reason": "busy"}"#,
        "{'success': False, 'error': 'busy'}",
        r#"{"error": {"message": "busy"}}"#,
        "<returncode>2</returncode>\n<output>\nbusy\n</output>",
        "busy\n[Command finished with exit code 1]",
        "Password is incorrect.",
        "The code is wrong, verification failed.",
        "429 Too Many Requests",
        r#"{"content": [{"type": "text", "text": "Error: busy"}], "isError": false}"#,
        "meta=None content=[TextContent(type='text', text='busy')] isError=True",
    ] {
        assert!(fails(result), "{result}");
    }
    for result in [
        "Errors are values.",
        "Error handling guide",
        "5 passed, 0 failed",
        "No tests failed.",
        "Build status: last run failed",
        "src/a.py:3:# the file was not found",
        "Rows read: 3\nOne was not found",
        "meta=None content=[TextContent(type='text', text='fine')] isError=False",
        r#"{"ok": true, "error": null}"#,
        "Exit code: 0\nError: is what the log says",
        "<returncode>1</returncode>\n<output>\n</output>",
    ] {
        assert!(!fails(result), "{result}");
    }
}

#[test]
fn a_gateway_to_mcp_servers_is_judged_by_the_answer_inside() {
    let through = |url: String, error: &str| {
        let inner = json!({"content": [{"type": "text", "text": error}], "isError": true});
        let quoted = inner.to_string().replace('\'', r"\'");
        let result = format!("meta=None content=[TextContent(type='text', text='{quoted}')]");
        step("execute", json!({"params": {"url": url}}), result)
    };
    let busy = |n| through("a".to_owned(), &format!("It's busy for {n} s"));
    assert!(is_loop(|n| vec![busy(n)]));
    assert!(!is_loop(|n| vec![through(n.to_string(), "It's busy")]));

    let repo = Repo::folder();
    repo.write("run", conversation(&[busy(1)]));
    let found = repo.hcl("trace scan run --json").ok().json();
    assert_eq!(found["failures"][0]["error"], "It's busy for 1 s");
}

#[test]
fn a_long_round_of_calls_that_tell_nothing_new_is_a_loop() {
    let rounds = |count: usize, result: fn(usize) -> String| {
        let view = |n: usize| step("view", json!({"page": n % 5}), result(n));
        let steps: Vec<_> = (0..5 * count).map(view).collect();
        loops(conversation(&steps))
    };
    let found = json!([{"tool": "view", "from": 11, "to": 20}]);
    assert_eq!(rounds(4, |_| "text".to_owned()), found);
    assert_eq!(rounds(3, |_| "text".to_owned()), json!([]));
    assert_eq!(rounds(4, |n| format!("text {n}")), json!([]));
    assert_eq!(rounds(4, |_| "still running".to_owned()), json!([]));
}

#[test]
fn other_work_and_polling_are_no_loops() {
    let missing = "Error: no such file";
    assert!(!is_loop(|n| vec![step(
        "read",
        json!({"path": format!("{n}.py")}),
        missing
    )]));
    assert!(!is_loop(|n| vec![step(
        "bash",
        json!({"command": format!("cat src/{n}.py")}),
        missing
    )]));
    assert!(is_loop(|n| vec![step(
        "read",
        json!({"path": "a.py", "try": n}),
        missing
    )]));
    assert!(!is_loop(|_| vec![step(
        "job",
        json!({"id": 1}),
        r#"{"status": "running"}"#
    )]));
    assert!(is_loop(|n| vec![step(
        "cancel",
        json!({"id": n}),
        "Error: only a pending order can be cancelled"
    )]));
}

#[test]
fn the_users_own_retries_and_troubleshooting_are_no_loops() {
    let find = |n| step("find", json!({"id": format!("P-{n}")}), "Error: not found");
    assert!(!is_loop(|n| vec![
        step("user", json!({}), format!("Try P-{n}")),
        find(n)
    ]));
    let remedies = ["", "reboot", "reset", "reseat"];
    let check = || step("check", json!({}), "No signal");
    assert!(!is_loop(|n| vec![step(remedies[n], json!({}), n), check()]));
    assert!(is_loop(|n| vec![step("reboot", json!({}), n), check()]));
}

#[test]
fn the_same_call_with_the_same_result_is_a_loop_until_the_user_speaks() {
    let test = |n| {
        step(
            "bash",
            json!({"command": "make", "description": n}),
            format!("1 wrong in 0.{n}s"),
        )
    };
    assert!(is_loop(|n| vec![
        step("edit", json!({"new": n}), "ok"),
        test(n)
    ]));
    assert!(!is_loop(|n| vec![
        test(n),
        step("user", json!({}), "And now?")
    ]));
    assert!(!is_loop(|n| vec![step(
        "search",
        json!({"query": "orders"}),
        n
    )]));
    assert!(!is_loop(|n| vec![step(
        "search",
        json!({"query": "?".repeat(n)}),
        "none"
    )]));

    let call = |id| json!({"id": id, "function": {"name": "sql", "arguments": "{}"}});
    let mut at_once = vec![json!({"role": "assistant", "tool_calls": (["a", "b", "c"].map(call))})];
    at_once.extend(
        ["a", "b", "c"]
            .map(|id| json!({"role": "tool", "tool_call_id": id, "content": "Error: no"})),
    );
    assert_eq!(loops(json!(at_once).to_string()), json!([]));
}

#[test]
fn a_subagent_between_the_failures_is_shape_b_and_the_entry_keeps_the_failure() {
    let repo = Repo::new();
    let steps = thrice(|n| vec![step("sql_subagent", json!({}), "select"), sql(n)]);
    repo.write("../runs/a1.json", conversation(&steps));
    let found = json!([{"tool": "sql", "from": 2, "to": 6, "subagent": "sql_subagent"}]);
    assert_eq!(loops(conversation(&steps)), found);
    repo.log("Brake", &["--trace=../runs/a1.json", "--signal="])
        .ok();
    let entry = repo.show(A);
    assert!(
        entry["sections"]["Triggering signal"]
            .to_string()
            .contains("Shape B")
    );
    assert_eq!(entry["failure"], json!({"tool": "sql", "error": sql(1).2}));
    assert_eq!(repo.hcl("trace show a1 --json").json()["loops"], found);
    repo.passes("--strict");
}

#[test]
fn scan_groups_failures_names_their_entries_and_compares_rates() {
    let repo = Repo::new();
    let denied = step(
        "read",
        json!({}),
        format!("Error: denied for {}", fake_key()),
    );
    repo.write("../runs/1.json", conversation(&[sql(7), denied.clone()]));
    repo.write(
        "../runs/more/2.json",
        conversation(&thrice(|n| vec![sql(n)])),
    );
    repo.write(
        "../runs/3.json",
        conversation(&[]).replace(']', r#",{"role":"assistant","content":"Hi"}]"#),
    );
    repo.write("../runs/broken.json", r#"[{"role": "user""#);
    repo.write(
        "../old/1.json",
        conversation(&[step("gone", json!({}), "Error: x")]),
    );
    repo.log("Brake", &["--trace=../runs/1.json", "--turns=1"])
        .ok();

    let found = repo
        .hcl("trace scan ../runs --json")
        .ok()
        .never_says(&fake_key())
        .json();
    assert_eq!(
        [&found["conversations"], &found["unreadable"]],
        [&json!(3), &json!(["../runs/broken.json"])]
    );
    let first = &found["failures"][0];
    assert_eq!(
        json!(["tool", "conversations", "loops", "entries"].map(|key| &first[key])),
        json!(["sql", 2, 1, [A]])
    );
    assert_eq!(
        first["examples"][0],
        json!({"file": "../runs/more/2.json", "from": 1, "to": 3})
    );
    assert_eq!(first["interval"], json!([0.2077, 0.9385]));

    repo.hcl("trace scan ../runs --before ../old")
        .ok()
        .says("could not read ../runs/broken.json")
        .says("gone: Error: x\n  before: 1 of 1 conversation (100.0%")
        .says(&format!("logged in {A}"));
    repo.hcl("trace scan nowhere")
        .exits(2)
        .says("there is no nowhere");
}

/// The errors of the groups that a scan finds in these steps.
fn errors(steps: &[Step]) -> Vec<String> {
    let repo = Repo::folder();
    repo.write("run", conversation(steps));
    let found = repo.hcl("trace scan run --json").ok().json();
    let failures = found["failures"].as_array().unwrap().iter();
    failures
        .map(|failure| failure["error"].as_str().unwrap().to_owned())
        .collect()
}

fn shell(command: impl ToString, result: impl ToString) -> Step {
    step("bash", json!({"command": command.to_string()}), result)
}

#[test]
fn an_exit_code_that_says_no_is_no_failure() {
    let as_words = json!({"command": ["bash", "-lc", "cd src && rg 'a|b'"]});
    let answers = [
        shell(
            "grep -r old src",
            "<returncode>1</returncode>\n<output>\n</output>",
        ),
        shell("make 2>&1 | /bin/grep 'a; b'", "Exit code 1"),
        shell("find . | xargs grep -l old", "Exit code 123"),
        shell("cd src && LC_ALL=C diff a b", "Exit code 1\n1c1\n< a\n> b"),
        shell(
            "git diff --quiet",
            "[The command completed with exit code 1.]",
        ),
        shell(
            "[ -f a ]",
            "Exit code: 1\nWall time: 0.1 seconds\nOutput:\n",
        ),
        step(
            "shell",
            as_words,
            r#"{"output":"","metadata":{"exit_code":1}}"#,
        ),
    ];
    assert_eq!(errors(&answers), [""; 0]);
    for (command, result, error) in [
        (
            "grep '(' a",
            "Exit code 2\ngrep: Unmatched (",
            "grep: Unmatched (",
        ),
        ("pytest && grep a b", "Exit code 1\nF.", "F."),
        (
            "cd x && grep a b",
            "Exit code 1\ncd: x: No such file or directory",
            "cd: x: No such file or directory",
        ),
        (
            "grep a b; ./check",
            "<returncode>1</returncode>",
            "exit code 1, and no output",
        ),
    ] {
        assert_eq!(errors(&[shell(command, result)]), [error]);
    }
}

#[test]
fn a_stack_trace_is_a_failure_where_the_calls_own_program_died_of_it() {
    let traceback =
        "Traceback (most recent call last):\n  File \"r.py\", line 3\n    x[k]\nKeyError: 7";
    let died = format!("loading\n{traceback}");
    for result in [
        died.clone(),
        died.replace('\n', "\r\n"),
        format!("{died}\n[Current working directory: /w]"),
    ] {
        assert_eq!(
            errors(&[shell("python r.py | tail", result)]),
            ["KeyError: 7"]
        );
    }
    let in_node = "loading\nTypeError: no\n    at run (/w/r.js:3:9)";
    assert_eq!(errors(&[shell("node r.js", in_node)]).len(), 1);
    let others = [
        shell("python r.py", format!("{died}\nretrying\nsaved")),
        shell("python r.py", format!("Exit code: 0\n{died}")),
        shell("cd logs && cat app.log | tail -n 9", &died),
        shell("docker compose logs web", traceback),
        step("read_file", json!({"path": "app.log"}), traceback),
    ];
    assert_eq!(errors(&others), [""; 0]);
}

#[test]
fn quoted_text_does_not_split_a_group() {
    let long = "x = f()\n# `x` is new\nlog(\"error: no\")\n".repeat(20);
    let texts = ["total", "def total(rows):\n    return `rows`", &long];
    let groups = |error: fn(&str) -> String| {
        errors(&texts.map(|text| step("edit", json!({}), error(text)))).len()
    };
    assert_eq!(
        groups(|text| format!("ERROR:\nNo edit was made, old_str `{text}` is not in a.py.")),
        1
    );
    assert_eq!(
        groups(|text| format!("Error: String to replace not found.\nString: {text}")),
        1
    );
    assert_eq!(
        groups(|text| format!("Error: 400 {}", json!({"message": format!("no {text}")}))),
        3
    );
}

#[test]
fn one_error_that_keeps_returning_in_a_longer_cycle_is_a_loop() {
    let rounds = |count: usize, error: fn(usize) -> String| {
        let round = |n: usize| {
            let others = (0..5).map(move |m| step("think", json!({"of": [n, m]}), m));
            std::iter::once(step("sql", json!({"try": n}), error(n))).chain(others)
        };
        loops(conversation(
            &(1..=count).flat_map(round).collect::<Vec<_>>(),
        ))
    };
    let same = |n| format!("Error: no column 'total' after {n} ms");
    assert_eq!(
        rounds(4, same),
        json!([{"tool": "sql", "from": 1, "to": 19}])
    );
    assert_eq!(rounds(3, same), json!([]));
    assert_eq!(rounds(4, |n| sql(n).2), json!([]));
}

#[test]
fn a_step_that_succeeds_alike_while_the_work_moves_on_is_no_loop() {
    let edit = |path: String, n| step("edit", json!({"path": path, "new": n}), n);
    let same_file = |n| edit("a.py".to_owned(), n);
    let run = || shell("make", "wrote out");
    assert!(!is_loop(|n| vec![same_file(n), run(), shell("cat out", n)]));
    assert!(!is_loop(|n| vec![edit(format!("{n}.py"), n), run()]));
    assert!(!is_loop(|n| vec![
        same_file(n),
        shell("pytest", "4 passed")
    ]));
    assert!(is_loop(|n| vec![same_file(n), run(), shell("cat out", 0)]));
    assert!(is_loop(|n| vec![
        same_file(n),
        shell("pytest", "1 failed, 3 passed")
    ]));
    assert!(is_loop(|_| vec![shell("pytest", "4 passed")]));
    assert!(is_loop(|n| vec![
        same_file(n),
        shell("./try", "no heading\nbuild succeeded")
    ]));
}
