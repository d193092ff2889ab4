use serde_json::json;

use crate::support::*;

#[test]
fn proposes_components_and_skips_look_alikes() {
    let repo = Repo::agent();
    for path in [
        "src/tools/sql.py",
        "web/hooks/useChat.ts",
        "src/toolbar.py",
        "tests/hooks/test_a.py",
        ".husky/hooks/x",
        "vendor/tools/a.py",
    ] {
        repo.write(path, "x\n");
    }
    repo.write("config/agent.yaml", "agent:\n  system_template: Hello\n");
    let expected = json!({
        "hooks": ["agent/hooks.py"],
        "system-prompt": ["config/agent.yaml", "prompts/system.md"],
        "tool-definition": ["src/tools/sql.py"],
    });
    assert_eq!(repo.hcl("init --json").ok().json()["components"], expected);
    assert_eq!(
        repo.hcl("init --json").ok().json()["components"],
        expected,
        "the written config says the same"
    );
}

#[test]
fn finds_the_loop_and_the_tools_by_what_they_do() {
    let repo = Repo::folder();
    repo.git("init -q");
    let run = "for step in range(max_steps):\n    reply = self.llm.invoke(messages)\n";
    repo.write("app/service.py", run);
    repo.write("app/chat.ts", "streamText({ model, maxSteps: 5 });\n");
    repo.write("app/utils.py", "@tool\ndef search(query): ...\n");
    repo.write("app/title.py", "title = llm.invoke(text)\n");
    repo.write("app/retry.py", "max_iterations = 3\ndb.query(sql)\n");
    repo.write("examples/demo.py", run);
    repo.write("tests/test_service.py", run);
    assert_eq!(
        repo.hcl("init --json").ok().json()["components"],
        json!({"tool-definition": ["app/utils.py"], "tool-loop": ["app/chat.ts", "app/service.py"]})
    );
    repo.commit("Start");
    repo.write("app/retry.py", "max_iterations = 4\n");
    let new = "new Retry --planned --signal '#31' --change Done. --result 'Not measured'";
    repo.hcl(new)
        .exits(1)
        .says("no component watches app/retry.py");
}

#[test]
fn a_second_run_changes_nothing() {
    let repo = Repo::logged();
    repo.hcl("init").ok().says("already set up");
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn keeps_an_existing_changelog_above_the_index() {
    let repo = Repo::agent();
    let old = "# Changes\r\n\r\n## 2026-01-02\r\n\r\nWe added a hook.\r\n```\r\nnever closed";
    repo.write(TOC, old);
    repo.hcl("init").ok().says("hcl import");
    repo.log("First", &[]).ok();
    let new = repo.read(TOC);
    assert!(
        new.starts_with(old) && new.matches("hcl:index:start").count() == 1,
        "{new}"
    );
    assert!(new.contains("| First |\r\n"), "{new}");
}

#[test]
fn team_settings_reach_an_existing_config_without_losing_its_comments() {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        "# ours\nids = \"sequential\" # for now\n[components]\nhooks = [\"agent/\"]\n",
    );
    repo.hcl("init --team").ok();
    let expected = "# ours\nids = \"unique\" # for now\nfreeze = \"merge\"\n[components]\nhooks = [\"agent/\"]\n\n[index]\nupdate = \"trunk\"\n";
    assert_eq!(repo.read(CONFIG), expected);
}

#[test]
fn works_without_a_repository_but_for_check() {
    let repo = Repo::folder();
    repo.write("agent/hooks.py", "");
    repo.hcl("init").ok().says("agent/hooks.py");
    repo.log("First", &[]).ok();
    assert_eq!(
        repo.at("agent").ids("--component hooks"),
        [repo.whole_id(A)]
    );
    repo.hcl("check").exits(2).says("git init");
}

const ROLE: &str = "You are a support agent. Always cite the order. Never promise a refund.\n";

/// A made-up shop that is developed with a coding agent, and has no agent of its own.
fn shop() -> Repo {
    let repo = Repo::folder();
    repo.git("init -q");
    repo.write("CLAUDE.md", "# Guide\n\n- Never force-push.\n");
    repo.write(".claude/skills/ship/SKILL.md", ROLE);
    repo.write(".claude/skills/ship/run.py", "import anthropic\n");
    repo.write("src/hooks/cart.ts", "export const cart = 1;\n");
    repo.write("src/tools/prompt.go", "var q = \"Do you want to go on?\"\n");
    repo.write("examples/poem.py", format!("system_prompt = '''{ROLE}'''"));
    repo
}

#[test]
fn watches_only_the_instructions_where_no_agent_is_built() {
    let repo = shop();
    repo.write(
        "src/login.py",
        "PASSWORD_PROMPT = 'Give your password again'\n",
    );
    repo.write("frontend/AGENTS.md", "Use the design tokens.\n");
    repo.write(".cursor/rules/style.mdc", "Keep lines short.\n");
    repo.write(".claude/agents/critic.md", ROLE);
    repo.write("scripts/guard.sh", "exit 0\n");
    let hook = json!({"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/scripts/guard.sh"});
    let settings = json!({"hooks": {"Stop": [{"hooks": [hook]}]}});
    repo.write(".claude/settings.json", settings.to_string());
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["harness"]["kind"], "instructions");
    assert_eq!(
        found["prompts"],
        json!(["CLAUDE.md", "frontend/AGENTS.md", ".cursor/rules/style.mdc"])
    );
    let expected = json!({
        "hooks": [".claude/settings.json", "scripts/guard.sh"],
        "skill-pack": [".claude/skills/ship/SKILL.md", ".claude/skills/ship/run.py"],
        "subagent-dispatch": [".claude/agents/critic.md"],
        "system-prompt": [".cursor/rules/style.mdc", "CLAUDE.md", "frontend/AGENTS.md"],
    });
    assert_eq!(found["components"], expected);
}

#[test]
fn a_plugins_subagents_are_no_agent_of_its_own() {
    let repo = Repo::folder();
    repo.write("review/.claude-plugin/plugin.json", "{}");
    repo.write("review/agents/critic.md", ROLE);
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["harness"]["kind"], "instructions");
    assert_eq!(
        found["components"],
        json!({"subagent-dispatch": ["review/agents/critic.md"]})
    );
}

#[test]
fn an_sdk_without_a_prompt_makes_an_agent_whose_instructions_are_listed() {
    for (file, import) in [
        ("src/bot.py", "from openai import OpenAI\r\n"),
        (
            "src/bot.ts",
            "import { S } from '@modelcontextprotocol/sdk/server';",
        ),
        (
            "bot.go",
            "import \"github.com/anthropics/anthropic-sdk-go\"",
        ),
    ] {
        let repo = shop();
        repo.write(file, import);
        repo.hcl("init")
            .ok()
            .says(file)
            .says("--harness instructions")
            .never_says("poem.py");
        let found = repo.hcl("init --json").ok().json();
        assert_eq!(found["prompts"], json!(["CLAUDE.md"]));
        repo.sh(&format!("rm {CONFIG}")).ok();
        repo.write("bot/system.md", ROLE);
        repo.hcl("init").ok().says("CLAUDE.md. Add them there");
    }
}

#[test]
fn the_flag_decides_what_a_new_config_watches() {
    for (kind, prompts) in [
        ("agent", json!(["bot/system.md"])),
        ("instructions", json!(["CLAUDE.md"])),
        ("both", json!(["bot/system.md", "CLAUDE.md"])),
    ] {
        let repo = shop();
        repo.write("bot/system.md", ROLE);
        let found = repo
            .hcl(&format!("init --json --harness {kind}"))
            .ok()
            .json();
        assert_eq!(found["harness"]["kind"], kind);
        assert_eq!(found["prompts"], prompts);
        repo.hcl("init --harness both")
            .ok()
            .says("only shapes a new config");
    }
    shop()
        .hcl("init --harness all")
        .exits(2)
        .says("instructions");
}

#[test]
fn a_file_counts_once_under_all_its_names() {
    let repo = shop();
    repo.sh("ln -s CLAUDE.md AGENTS.md").ok();
    repo.write("GEMINI.md", "\u{feff}@CLAUDE.md\r\n");
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["prompts"], json!(["CLAUDE.md"]));
}

#[test]
fn ranks_files_and_writes_those_that_belong_together_as_one_source() {
    let repo = Repo::folder();
    for mode in ["ask", "edit"] {
        let prompt = format!("SYSTEM_PROMPT = '''{}'''", ROLE.repeat(9));
        repo.write(&format!("bot/{mode}_prompts.py"), prompt);
        repo.write(&format!("bot/{mode}.py"), "x = 1\n");
    }
    repo.write("judge/prompt/identity.md", ROLE);
    repo.write("judge/prompt/style.md", "Be brief.\n");
    repo.write("bot/title.go", format!("const title = `{ROLE}`"));
    repo.write("blog/system_prompt.md", ROLE.repeat(99));
    repo.write("evals/system_prompt.md", ROLE.repeat(99));
    repo.write("bot/retry.py", "RETRY_PROMPT = 'Check your last answer.'\n");
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(
        found["prompts"],
        json!(["bot/*_prompts.py", "judge/prompt/", "bot/title.go"])
    );
    assert!(found["notes"].to_string().contains("bot/retry.py"));
}

#[test]
fn watches_a_passage_that_code_calls_a_prompt_and_no_status_messages() {
    let repo = Repo::folder();
    repo.git("init -q");
    let main = format!("system_message = '''{}'''", ROLE.repeat(4));
    repo.write("app/desk.py", main);
    let judge = "prompt = f\"\"\"As the judge, weigh both sides of {case}.\n\nBe decisive.\"\"\"\n";
    repo.write("app/panel/judge.py", judge);
    let status = "say('Done! I deployed your project.')\n".repeat(5);
    repo.write(
        "app/chat.py",
        format!("user_prompt = 'Nothing yet.'\n{status}"),
    );
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(
        found["prompts"],
        json!(["app/desk.py", "app/panel/judge.py"])
    );
    assert!(!found["notes"].to_string().contains("chat.py"));
    repo.commit("Start");
    repo.write("app/panel/judge.py", judge.replace("decisive", "careful"));
    repo.hcl("check --strict").exits(1).says("judge.py");
}

#[test]
fn lists_the_prompts_among_other_code_as_one_source_and_no_results() {
    let repo = Repo::folder();
    repo.git("init -q");
    for name in ["critic", "editor", "writer"] {
        repo.write(&format!("crew/{name}.py"), format!("prompt = '''{ROLE}'''"));
        repo.write(&format!("crew/{name}_state.py"), "x = 1\n");
    }
    let record = json!({"system_prompt": ROLE});
    repo.write("crew/quiz_results/a.json", record.to_string());
    let scored = json!([{"system_prompt": ROLE, "score": 1}]);
    repo.write("data/last.json", scored.to_string());
    repo.write("benchmark.py", format!("JUDGE_PROMPT = '''{ROLE}'''"));
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["prompts"], json!(["crew/{critic,editor,writer}.py"]));
    repo.commit("Start");
    repo.hcl("prompt blame").ok().says("crew/editor.py");
    repo.write("crew/editor.py", "prompt = 'You are an editor. Be kind.'");
    repo.hcl("check --strict").exits(1).says("editor.py");
}

#[test]
fn lists_the_skills_where_there_is_nothing_else_and_they_stay_skills() {
    let repo = Repo::folder();
    repo.git("init -q");
    let skill = "skills/ship/SKILL.md";
    repo.write(skill, ROLE);
    repo.write("skills/ship/reference.md", "Ports are listed here.\n");
    repo.write(".claude/commands/fix.md", "Fix the failing test.\n");
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["prompts"], json!([".claude/commands/fix.md", skill]));
    let files = [".claude/commands/fix.md", skill, "skills/ship/reference.md"];
    assert_eq!(found["components"], json!({"skill-pack": files}));
    repo.commit("Start");
    repo.hcl("prompt blame").ok().says("Never promise a refund");
    repo.write(skill, format!("{ROLE}\n- Never ship on a Friday.\n"));
    let new = "new Friday --planned --signal '#31' --change Done. --result 'Not measured'";
    repo.hcl(new).ok().never_says("--chosen");
    repo.hcl("check --strict").ok();
}

#[test]
fn watches_strings_that_are_called_a_role_and_no_role_of_a_database() {
    let repo = Repo::folder();
    repo.git("init -q");
    let role = "HELP_ROLE = '''You are billing and delivery assistant.\nKeep it short.'''\n";
    repo.write("app/modes.py", role);
    let sql = "ADD_ROLE = '''CREATE ROLE reader; -- never grant it more than this'''\n";
    repo.write("app/db.py", sql);
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["prompts"], json!(["app/modes.py"]));
    repo.commit("Start");
    repo.replace("app/modes.py", "short", "polite");
    repo.hcl("check --strict").exits(1).says("modes.py");
}

#[test]
fn watches_files_without_an_ending_in_a_folder_named_for_prompts() {
    let repo = Repo::folder();
    repo.git("init -q");
    for file in [
        "bot/preprompts/plan",
        "bot/preprompts/fix_code",
        "bot/notes/plan",
        "ui/prompt/LICENSE",
    ] {
        repo.write(file, ROLE);
    }
    repo.write("ui/prompt/run", format!("#!/bin/sh\necho '{ROLE}'\n"));
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["prompts"], json!(["bot/preprompts/*"]));
    repo.commit("Start");
    repo.hcl("prompt blame").ok().says("bot/preprompts/plan");
    repo.replace("bot/preprompts/plan", "Never", "Always");
    repo.hcl("check --strict")
        .exits(1)
        .says("Always promise a refund");
}

#[test]
fn a_product_that_only_serves_mcp_has_its_tools_watched_and_no_other_code() {
    let product = || {
        let repo = Repo::folder();
        repo.git("init -q");
        repo.write("AGENTS.md", "Run the tests.\n");
        repo.write("app/server.py", "from mcp.server import Server\n");
        repo.write("app/tools/find.py", "@mcp.tool()\ndef find(name): ...\n");
        let listed = "Tool(name='run', description='Runs a task.', inputSchema={})\n";
        repo.write("app/tools/run.py", listed);
        let passed_on = "Tool(description=tool.text, inputSchema=tool.schema)\n";
        repo.write("app/client.py", passed_on);
        for plain in ["app/hooks/install.py", "app/agent.py", "tools/release.py"] {
            repo.write(plain, "x = 1\n");
        }
        repo
    };
    let found = product().hcl("init --json").ok().json();
    assert_eq!(found["harness"]["kind"], "agent");
    assert_eq!(found["prompts"], json!(["AGENTS.md"]));
    let expected = json!({
        "system-prompt": ["AGENTS.md"],
        "tool-definition": ["app/tools/find.py", "app/tools/run.py"],
    });
    assert_eq!(found["components"], expected);

    let agent = product();
    agent.write("app/agent.py", "import anthropic\n");
    let found = agent.hcl("init --json").ok().json();
    assert_eq!(found["components"]["tool-loop"], json!(["app/agent.py"]));
}

#[test]
fn finds_a_prompt_in_a_frameworks_hidden_folder_and_says_when_it_finds_none() {
    let project = || {
        let repo = Repo::folder();
        repo.write("app/chat.ts", "import type { Message } from 'ai';\n");
        repo.write("app/stream.ts", "import { streamText } from 'ai';\n");
        repo.write(".tools/prompts.ts", format!("const PROMPT = `{ROLE}`;"));
        repo.write(".prettierignore", "dist\n");
        repo
    };
    project()
        .hcl("init")
        .ok()
        .says("app/stream.ts imports")
        .says("no prompt was found")
        .says("updated .prettierignore")
        .says("now has the log ignored");
    let repo = project();
    repo.write(
        "app/.server/prompts.ts",
        format!("const PROMPT = `{ROLE}`;"),
    );
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["prompts"], json!(["app/.server/prompts.ts"]));
}

#[test]
fn texts_that_are_kept_with_a_prompt_are_prompts() {
    let repo = Repo::folder();
    repo.write("bot/texts/parts/helper.md", ROLE);
    repo.write("bot/texts/parts/tools.md", "Read before you write.\n");
    repo.write("bot/texts/parts/AGENTS.md", "Ask first.\n");
    repo.write("bot/texts/VOICE.md", "Keep answers short.\n");
    repo.write("bot/texts/plans.md", "Never mind the old plan.\n");
    repo.write("bot/load.py", "voice = read('VOICE.md')\n");
    let found = repo.hcl("init --json").ok().json();
    let expected = json!(["bot/texts/parts/*.md", "bot/texts/VOICE.md"]);
    assert!(!found["notes"].to_string().contains("AGENTS.md"));
    assert_eq!(found["prompts"], expected);
}

#[test]
fn prompts_that_a_workflow_hands_to_a_coding_agent_are_instructions() {
    let repo = shop();
    repo.write("ci/prompts/triage.md", ROLE);
    repo.write("ci/prompts/label.md", ROLE);
    let step = "- uses: openai/codex-action@v1\n  with:\n    prompt-file: ci/prompts/triage.md\n";
    repo.write(".github/workflows/triage.yml", step);
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["harness"]["kind"], "instructions");
    assert_eq!(found["prompts"], json!(["CLAUDE.md"]));
    let watched = found["components"]["skill-pack"].to_string();
    assert!(watched.contains("ci/prompts/label.md"), "{watched}");
}

#[test]
fn no_wildcard_takes_in_a_program_and_commands_beside_skills_are_watched() {
    let repo = Repo::folder();
    let code = "total = add(total, 1);\n".repeat(40);
    for name in ["ask", "review"] {
        let program = format!("const SYSTEM_PROMPT = `{ROLE}`;\n{code}");
        repo.write(&format!("addons/{name}.ts"), program);
    }
    repo.write(
        "addons/menu.ts",
        "const label = 'Open the file in a tab';\n",
    );
    repo.write("skills/ship/SKILL.md", ROLE);
    repo.write("commands/commit.md", "Commit the staged files.\n");
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(
        found["prompts"],
        json!(["addons/ask.ts", "addons/review.ts"])
    );
    assert!(found["notes"].to_string().contains("FILE#NAME: addons/ask"));
    let skills = json!(["commands/commit.md", "skills/ship/SKILL.md"]);
    assert_eq!(found["components"]["skill-pack"], skills);
}

#[test]
fn the_reason_names_a_skill_by_its_own_file() {
    let repo = Repo::folder();
    repo.write("skills/ship/LICENSE.txt", "Free to use.\n");
    repo.write("skills/ship/SKILL.md", ROLE);
    repo.hcl("init").ok().says("there is skills/ship/SKILL.md");
}

#[test]
fn the_first_look_quotes_no_message_of_a_program() {
    let repo = Repo::folder();
    repo.git("init -q");
    for message in ["Failed to save the file", "Failed to save the whole file"] {
        let code = format!("SYSTEM_PROMPT = '''{ROLE}'''\nFAILURE = '{message}'\n");
        repo.write("bot.py", code);
        repo.commit(message);
    }
    repo.hcl("init").ok().never_says("Failed to save");
    repo.hcl("prompt blame").ok().says("Failed to save");
}

#[test]
fn watches_both_where_only_a_programs_words_suggest_an_agent() {
    let repo = shop();
    repo.write("src/help.py", format!("system_prompt = '''{ROLE}'''"));
    let found = repo.hcl("init --json").ok().json();
    assert_eq!(found["harness"]["kind"], "both");
    assert_eq!(found["prompts"], json!(["src/help.py", "CLAUDE.md"]));
}
