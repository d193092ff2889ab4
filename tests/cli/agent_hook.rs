//! `hcl hook`, on events in each agent's shapes. `.ci/clients.py` runs the real agents.

use serde_json::{Value, json};

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const HOOKS: &str = "agent/hooks.py";

#[derive(Clone, Copy)]
struct Conversation<'a> {
    repo: &'a Repo,
    agent: &'a str,
    id: &'a str,
    subagent: Option<&'a str>,
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

impl Conversation<'_> {
    fn send(&self, name: &str, mut event: Value) -> Value {
        event["hook_event_name"] = json!(name);
        event["session_id"] = json!(self.id);
        event["agent_id"] = json!(self.subagent);
        event["cwd"] = json!(self.repo.folder);
        // The agent's own folder is in the event, and need not be the process's.
        let elsewhere = self.repo.at("..");
        let run = elsewhere.feed(HCL, &["hook", self.agent], &event.to_string());
        let run = run.ok().never_says("allow");
        if run.stdout.is_empty() {
            Value::Null
        } else {
            run.json()
        }
    }

    fn start(&self) {
        let name = match self.agent {
            "opencode" => "session.start",
            _ => "SessionStart",
        };
        assert_eq!(self.send(name, json!({"source": "startup"})), Value::Null);
    }

    fn edit_of(&self, path: &str) -> Value {
        let file = self.repo.folder.join(path);
        let patch = format!(
            "*** Begin Patch\n*** Add File: notes.txt\n+*** Delete File: x\n\
             *** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n"
        );
        let (tool, input) = match self.agent {
            "claude" => ("Edit", json!({"file_path": file})),
            "codex" => ("apply_patch", json!({"command": patch})),
            "gemini" => ("replace", json!({"file_path": path})),
            _ if path.ends_with(".py") => ("apply_patch", json!({"patchText": patch})),
            _ => ("edit", json!({"filePath": file})),
        };
        json!({"tool_name": tool, "tool_input": input})
    }

    /// Why an edit is denied, if it is.
    fn denial(&self, path: &str) -> Option<String> {
        let edit = self.edit_of(path);
        match self.agent {
            "gemini" => {
                let answer = self.send("BeforeTool", edit);
                text(&answer["reason"]).filter(|_| answer["decision"] == "deny")
            }
            "opencode" => text(&self.send("tool.execute.before", edit)["message"]),
            _ => {
                let answer = &self.send("PreToolUse", edit)["hookSpecificOutput"];
                let denies = answer["hookEventName"] == "PreToolUse"
                    && answer["permissionDecision"] == "deny";
                text(&answer["permissionDecisionReason"]).filter(|_| denies)
            }
        }
    }

    /// What the agent is told at an edit.
    fn context(&self, path: &str) -> Option<String> {
        let edit = self.edit_of(path);
        let name = match self.agent {
            "opencode" => return text(&self.send("tool.execute.after", edit)["message"]),
            "gemini" => "AfterTool",
            _ => "PreToolUse",
        };
        let answer = &self.send(name, edit)["hookSpecificOutput"];
        assert!(answer["permissionDecision"].is_null());
        text(&answer["additionalContext"]).filter(|_| answer["hookEventName"] == name)
    }

    /// The reminder at the end of a turn, if there is one.
    fn stop(&self) -> Option<String> {
        let (name, decision) = match self.agent {
            "opencode" => return text(&self.send("session.idle", json!({}))["message"]),
            "gemini" => ("AfterAgent", "deny"),
            _ => ("Stop", "block"),
        };
        let held_up = self.send(name, json!({"stop_hook_active": true}));
        assert_eq!(held_up, Value::Null);
        let answer = self.send(name, json!({"stop_hook_active": false}));
        text(&answer["reason"]).filter(|_| answer["decision"] == decision)
    }

    #[track_caller]
    fn is_reminded_of(&self, files: &str) {
        let reminder = self.stop().expect("a reminder");
        let wanted = format!("covers your change to {files}. If it is verified");
        assert!(reminder.contains(&wanted), "{reminder}");
    }
}

fn conversation<'a>(repo: &'a Repo, agent: &'a str) -> Conversation<'a> {
    Conversation {
        repo,
        agent,
        id: "one",
        subagent: None,
    }
}

fn started<'a>(repo: &'a Repo, id: &'a str) -> Conversation<'a> {
    let chat = Conversation {
        id,
        ..conversation(repo, "claude")
    };
    chat.start();
    chat
}

fn for_each_agent(test: impl Fn(&Repo, Conversation)) {
    for agent in ["claude", "codex", "gemini", "opencode"] {
        let repo = Repo::logged();
        test(&repo, conversation(&repo, agent));
    }
}

#[test]
fn denies_an_edit_to_a_frozen_entry_only() {
    for_each_agent(|repo, chat| {
        repo.log("Second", &[]).ok();
        repo.git("worktree add -q .worktrees/other");
        for path in [
            path_of(A),
            format!("agent/../{}", path_of(A)),
            format!(".worktrees/other/{}", path_of(A)),
        ] {
            let reason = chat.denial(&path).expect(&path);
            assert!(reason.contains(&format!("--supersedes {A}")));
        }
        for path in [&path_of(B), "util.py", "../outside.py"] {
            assert_eq!(chat.denial(path), None);
            assert_eq!(chat.context(path), None);
        }
        for name in ["PreToolUse", "BeforeTool", "tool.execute.before"] {
            let input = json!({"file_path": path_of(A), "filePath": path_of(A)});
            let read = json!({"tool_name": "Read", "tool_input": input});
            assert_eq!(chat.send(name, read), Value::Null);
        }
    });
}

#[test]
fn gives_a_files_history_briefly_and_once_to_each_context() {
    for_each_agent(|repo, chat| {
        for number in 0..12 {
            let id = format!("E-{number}");
            let long = entry(&id).replace("was dropped", &"went on ".repeat(99));
            repo.write(&path_of(&id), long.replace(HOOKS, PROMPT));
        }
        let context = chat.context(PROMPT).unwrap();
        for part in ["12 current entries", "E-11"] {
            assert!(context.contains(part), "{context}");
        }
        assert!(context.len() < 3200 && !context.contains(A), "{context}");
        assert_eq!(chat.context(PROMPT), None);
        assert!(chat.context(HOOKS).unwrap().contains(A));
        assert!(Conversation { id: "two", ..chat }.context(PROMPT).is_some());

        let subagent = Conversation {
            subagent: Some("helper"),
            ..chat
        };
        assert_eq!(subagent.context(PROMPT), Some(context));
        assert_eq!(subagent.context(PROMPT), None);
    });
}

#[test]
fn a_new_context_is_told_again() {
    for (agent, name, event) in [
        ("claude", "SessionStart", json!({"source": "compact"})),
        ("gemini", "BeforeTool", json!({"tool_name": "invoke_agent"})),
    ] {
        let repo = Repo::logged();
        let chat = conversation(&repo, agent);
        let context = chat.context(HOOKS).unwrap();
        assert_eq!(chat.send(name, event), Value::Null);
        assert_eq!(chat.context(HOOKS), Some(context));
        assert_eq!(chat.context(HOOKS), None);
    }
}

#[test]
fn reminds_once_of_an_edit_through_the_shell() {
    for_each_agent(|repo, chat| {
        repo.write(HOOKS, "the_users_own_edit()\n");
        chat.start();
        assert_eq!(chat.stop(), None);
        repo.write("notes.txt", "No part of the harness.\n");
        assert_eq!(chat.stop(), None);
        repo.write(PROMPT, "Be kind.\n");
        chat.is_reminded_of(PROMPT);
        repo.write(PROMPT, "Be kinder.\n");
        assert_eq!(chat.stop(), None);
    });
}

#[test]
fn a_conversation_with_no_start_is_judged_by_its_edit_tools() {
    for_each_agent(|repo, chat| {
        repo.write(PROMPT, "The user's own edit.\n");
        chat.context(HOOKS);
        assert_eq!(chat.stop(), None, "its edit was not made");
        repo.write(HOOKS, "1\n");
        chat.is_reminded_of(HOOKS);

        let chat = Conversation { id: "two", ..chat };
        chat.context(HOOKS);
        repo.git("checkout prompts");
        repo.log("Second", &[]).ok();
        assert_eq!(chat.stop(), None);
    });
}

#[test]
fn every_kind_of_change_during_the_conversation_counts() {
    let cases = [
        ("echo More. >>prompts/system.md", PROMPT),
        ("echo 2 >agent/hooks.py", HOOKS),
        ("rm prompts/system.md", PROMPT),
        ("echo New. >'prompts/né w.md'", "prompts/né w.md"),
        ("echo More. >>prompts/system.md && git add prompts", PROMPT),
        (
            "echo More. >>prompts/system.md && git commit -qm More prompts",
            PROMPT,
        ),
        (
            "git checkout -qb fix && echo More. >>prompts/system.md && git commit -qm More prompts",
            PROMPT,
        ),
        ("echo 'model = \"gpt-5\"' >config.toml", "config.toml"),
    ];
    for (command, file) in cases {
        let repo = Repo::logged();
        repo.write("config.toml", "model = \"gpt-4o\"\n");
        repo.commit("Name a model");
        repo.write(HOOKS, "1\n");
        let chat = started(&repo, "one");
        repo.sh(command).ok();
        let compacted = chat.send("SessionStart", json!({"source": "compact"}));
        assert_eq!(compacted, Value::Null);
        chat.is_reminded_of(file);
    }
}

#[test]
fn an_edit_behind_an_import_counts() {
    let repo = Repo::new();
    repo.write("harness_changelog/config.toml", "");
    repo.write("CLAUDE.md", "@docs/rules.md\n");
    repo.write("docs/rules.md", "Be brief.\n");
    repo.commit("Import the rules");
    let chat = started(&repo, "one");
    assert!(chat.context("docs/rules.md").is_some());
    assert_eq!(chat.context("docs/other.md"), None);
    repo.write("docs/rules.md", "Be kind.\n");
    chat.is_reminded_of("docs/rules.md");
}

#[test]
fn work_from_before_the_conversation_is_not_the_agents() {
    let commands = [
        "git stash -q && git stash pop -q",
        "git commit -qam 'Commit what the user wrote'",
        "git checkout -q other",
        "git merge -q other",
        "echo '{}' >package.json && git add package.json && git commit -qm Package",
    ];
    for command in commands {
        let repo = Repo::logged();
        repo.git("checkout -qb other");
        repo.write(PROMPT, "A teammate's edit.\n");
        repo.commit("Change the prompt, with no entry");
        repo.git("checkout -q main");
        repo.write(HOOKS, "the_users_own_edit()\n");
        let chat = started(&repo, "one");
        repo.sh(command).ok();
        assert_eq!(chat.stop(), None, "{command}");
    }
}

#[test]
fn a_later_turn_can_undo_an_entry() {
    let repo = Repo::logged();
    repo.write(PROMPT, "Be kind.\n");
    let chat = started(&repo, "one");
    repo.write(PROMPT, "Be kinder.\n");
    repo.new_entry("Kindness", &[]).ok();
    assert_eq!(chat.stop(), None);
    repo.sh(&format!("rm {} && hcl index", path_of(B))).ok();
    chat.is_reminded_of(PROMPT);
}

#[test]
fn an_entry_that_git_ignores_still_counts_and_is_reported() {
    for pattern in ["*.md", "entries/", "/harness_changelog/"] {
        let repo = Repo::logged();
        repo.write(".git/info/exclude", pattern);
        let chat = started(&repo, "one");
        repo.write(PROMPT, "Be kind.\n");
        repo.new_entry("Kindness", &[]).ok();
        let reminder = chat.stop().expect(pattern);
        assert!(reminder.contains("git ignores"), "{reminder}");
        assert!(!reminder.contains("covers your change"), "{reminder}");
    }
}

#[test]
fn an_entry_counts_as_it_is_now_and_not_as_it_was_committed() {
    let repo = Repo::logged();
    repo.git("checkout -qb fix");
    let chat = started(&repo, "one");
    repo.write(PROMPT, "Be kind.\n");
    repo.new_entry("Kindness", &[]).ok();
    repo.commit("Be kind");
    assert_eq!(chat.stop(), None);
    repo.sh(&format!("rm {}", path_of(B))).ok();
    chat.is_reminded_of(PROMPT);
}

#[test]
fn an_agent_at_the_top_is_reminded_for_a_log_in_a_subfolder() {
    let repo = Repo::agent();
    repo.write("service/prompts/system.md", "Be brief.\n");
    repo.at("service").hcl("init").ok();
    repo.commit("Start a log");
    let chat = started(&repo, "one");
    repo.write(PROMPT, "No log is for this one.\n");
    repo.write("service/prompts/system.md", "Be kind.\n");
    chat.is_reminded_of("service/prompts/system.md");
}

#[test]
fn reminds_of_a_gate_that_was_just_broken() {
    for_each_agent(|repo, chat| {
        repo.replace(&path_of(A), "six", "ten");
        assert!(chat.stop().unwrap().contains("entry-edited"));
        repo.commit("Somebody lands it");
        assert_eq!(Conversation { id: "two", ..chat }.stop(), None);
    });
    for (command, rule) in [
        (
            "rm -r harness_changelog HARNESS_CHANGELOG.md",
            "entry-removed",
        ),
        (
            "git checkout -qb fix && echo >>harness_changelog/entries/*.md More. && git commit -qam Oops",
            "entry-edited",
        ),
    ] {
        let repo = Repo::logged();
        let chat = started(&repo, "one");
        repo.sh(&command.replace('*', A)).ok();
        assert!(chat.stop().expect(command).contains(rule));
    }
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
        "hook another-agent",
        "hook claude --new-flag",
        "--new-flag hook claude",
        "-C nowhere hook codex",
    ] {
        assert_eq!(no_log.hcl(args).ok().stdout, "");
    }
    no_log.hcl("query --layer hook").exits(2);
}

#[test]
fn an_agent_hears_at_the_stop_that_its_client_cuts_a_file() {
    let repo = Repo::new();
    repo.write(CONFIG, "prompts = [\"AGENTS.md\"]\n");
    repo.write("AGENTS.md", "Be brief.\n");
    repo.commit("Add instructions");
    let conversation = started(&repo, "one");
    repo.write("AGENTS.md", "Be brief.\n".repeat(4000));
    let reminder = conversation.stop().unwrap();
    assert!(
        reminder.contains("cuts AGENTS.md in line 3277"),
        "{reminder}"
    );
}

#[test]
fn an_agent_hears_of_a_budget_at_the_edit_and_of_its_breach_at_the_stop() {
    let repo = Repo::new();
    repo.write(PROMPT, "Be brief.\n");
    let budgets = format!("[budgets]\n\"{PROMPT}\" = 20\n");
    repo.write(CONFIG, repo.read(CONFIG) + &budgets);
    repo.commit("Set a budget");
    let conversation = started(&repo, "one");
    let told = conversation.context(PROMPT).unwrap();
    assert!(told.contains("9 characters of a budget of 20"), "{told}");
    repo.write(PROMPT, "Be brief.\nNever promise a refund.\n");
    let reminder = conversation.stop().unwrap();
    assert!(reminder.contains("(over-budget)"), "{reminder}");
}

#[test]
fn an_agent_that_only_removed_a_product_file_hears_once_of_the_line_that_names_it() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", "See lib/a.py and lib/b.py.\n");
    for name in ["a", "b", "c"] {
        repo.write(&format!("lib/{name}.py"), format!("{name} = 1\n"));
    }
    repo.commit("Instruct");
    let conversation = started(&repo, "one");
    repo.git("rm -q lib/c.py");
    assert_eq!(conversation.stop(), None);
    repo.git("mv lib/a.py lib/z.py");
    let reminder = conversation.stop().unwrap();
    assert!(reminder.contains("moves to lib/z.py"), "{reminder}");
    repo.git("rm -q lib/b.py");
    assert_eq!(conversation.stop(), None);
    // That has not used up the reminder of an entry.
    repo.write(PROMPT, "Never promise a refund.\n");
    assert!(conversation.stop().unwrap().contains("hcl new"));
}
