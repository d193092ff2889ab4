//! `hcl hook`, on events in the shapes that the two agents document.

use serde_json::{Value, json};

use crate::support::*;

struct Conversation<'a> {
    repo: &'a Repo,
    agent: &'a str,
    id: &'a str,
}

impl Conversation<'_> {
    fn send(&self, mut event: Value) -> Value {
        (event["session_id"], event["cwd"], event["transcript_path"]) =
            (json!(self.id), json!(self.repo.folder), Value::Null);
        // The agent's own folder is in the event, and need not be the process's.
        let run = self
            .repo
            .at("..")
            .feed(HCL, &["hook", self.agent], &event.to_string())
            .ok()
            .never_says("allow");
        if run.stdout.is_empty() {
            Value::Null
        } else {
            run.json()
        }
    }

    fn edit(&self, path: &str) -> Value {
        let (tool, input) = match self.agent {
            "claude" => (
                "Edit",
                json!({"file_path": self.repo.folder.join(path), "old_string": "a", "new_string": "b"}),
            ),
            _ => (
                "apply_patch",
                json!({"command": format!("*** Begin Patch\n*** Add File: notes.txt\n+*** Delete File: x\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n")}),
            ),
        };
        self.send(json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}))
            ["hookSpecificOutput"]
            .clone()
    }

    fn stop(&self, active: bool) -> Value {
        self.send(json!({"hook_event_name": "Stop", "stop_hook_active": active}))
    }
}

fn for_both(test: impl Fn(&Repo, Conversation)) {
    for agent in ["claude", "codex"] {
        let repo = Repo::logged();
        test(
            &repo,
            Conversation {
                repo: &repo,
                agent,
                id: "one",
            },
        );
    }
}

#[test]
fn denies_an_edit_to_a_frozen_entry_only() {
    for_both(|repo, chat| {
        repo.log("Second", &[]).ok();
        repo.git("worktree add -q .worktrees/other");
        for path in [
            path_of(A),
            format!("agent/../{}", path_of(A)),
            format!(".worktrees/other/{}", path_of(A)),
        ] {
            let answer = chat.edit(&path);
            assert_eq!(
                [&answer["hookEventName"], &answer["permissionDecision"]],
                ["PreToolUse", "deny"],
                "{path}"
            );
            assert!(
                answer["permissionDecisionReason"]
                    .as_str()
                    .unwrap()
                    .contains(&format!("--supersedes {A}"))
            );
        }
        assert_eq!(
            [
                chat.edit(&path_of(B)),
                chat.edit("util.py"),
                chat.edit("../outside.py")
            ],
            [Value::Null, Value::Null, Value::Null]
        );
        let read = json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": path_of(A)}});
        assert_eq!(chat.send(read), Value::Null);
    });
}

#[test]
fn gives_a_files_history_once_and_briefly() {
    for_both(|repo, chat| {
        for number in 0..12 {
            let id = format!("E-{number}");
            repo.write(
                &path_of(&id),
                entry(&id)
                    .replace("agent/hooks.py", "prompts/system.md")
                    .replace("was dropped", &"went on ".repeat(99)),
            );
        }
        let answer = chat.edit("prompts/system.md");
        let context = answer["additionalContext"].as_str().unwrap();
        assert!(
            context.contains("12 current entries")
                && context.contains("E-11")
                && context.contains("five times")
                && !context.contains(A),
            "{context}"
        );
        assert!(context.len() < 3200 && answer["permissionDecision"].is_null());
        assert_eq!(chat.edit("prompts/system.md"), Value::Null);
        assert!(
            chat.edit("agent/hooks.py")["additionalContext"]
                .as_str()
                .unwrap()
                .contains(A)
        );
        assert_ne!(
            Conversation { id: "two", ..chat }.edit("prompts/system.md"),
            Value::Null
        );
    });
}

#[test]
fn reminds_once_of_its_own_unlogged_edit() {
    for_both(|repo, chat| {
        repo.write("prompts/system.md", "The user's own edit.\n");
        chat.edit("agent/hooks.py");
        assert_eq!(chat.stop(false), Value::Null, "its edit was not made");
        repo.write("agent/hooks.py", "1\n");
        assert_eq!(chat.stop(true), Value::Null);
        let answer = chat.stop(false);
        let reason = answer["reason"].as_str().unwrap();
        assert!(
            answer["decision"] == "block"
                && reason.contains("agent/hooks.py")
                && reason.contains("can wait")
                && !reason.contains("system.md")
        );
        assert_eq!(chat.stop(false), Value::Null);

        let chat = Conversation { id: "two", ..chat };
        chat.edit("agent/hooks.py");
        repo.log("Second", &[]).ok();
        assert_eq!(chat.stop(false), Value::Null);
    });
}

#[test]
fn reminds_of_a_gate_that_was_just_broken() {
    for_both(|repo, chat| {
        repo.replace(&path_of(A), "six", "ten");
        assert!(
            chat.stop(false)["reason"]
                .as_str()
                .unwrap()
                .contains("entry-edited")
        );
        repo.commit("Somebody lands it");
        assert_eq!(Conversation { id: "two", ..chat }.stop(false), Value::Null);
    });
}

#[test]
fn nothing_that_goes_wrong_blocks_the_agent() {
    let (broken, no_log) = (Repo::logged(), Repo::agent());
    broken.write(CONFIG, "not toml");
    let edit =
        json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "agent/hooks.py"}})
            .to_string();
    let events = [
        "",
        "garbage",
        "[]",
        r#"{"hook_event_name": "Other"}"#,
        r#"{"hook_event_name": "Stop", "cwd": "/nowhere"}"#,
        r#"{"hook_event_name": "Stop"}"#,
        &edit,
    ];
    for repo in [
        &broken,
        &no_log,
        &Repo::folder(),
        &no_log.env("HCL_TODAY", "never"),
    ] {
        events.iter().for_each(|event| {
            assert_eq!(repo.feed(HCL, &["hook", "claude"], event).ok().stdout, "")
        });
    }
    for args in [
        "hook",
        "hook gemini",
        "hook claude --new-flag",
        "--new-flag hook claude",
        "-C nowhere hook codex",
    ] {
        assert_eq!(no_log.hcl(args).ok().stdout, "");
    }
    no_log.hcl("query --layer hook").exits(2);
}
