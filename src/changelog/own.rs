//! What `hcl install` writes. It needs no entry, and no entry takes it along. Taking it away does
//! change how the agent works.

use std::collections::BTreeSet;

use hcl_base::json::Loose;
use hcl_base::text::regex;
use hcl_base::tree::{Limit, RepoPath, Tree, digest};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

pub const CLAUDE_SETTINGS: &str = ".claude/settings.json";
pub const CLAUDE_SERVERS: &str = ".mcp.json";
pub const CODEX_HOOKS: &str = ".codex/hooks.json";
pub const CODEX_CONFIG: &str = ".codex/config.toml";
pub const GEMINI_SETTINGS: &str = ".gemini/settings.json";
pub const OPENCODE_CONFIG: &str = "opencode.json";
pub const OPENCODE_COMMENTED_CONFIG: &str = "opencode.jsonc";
pub const OPENCODE_PLUGIN: &str = ".opencode/plugins/hcl.js";

/// Ends the name of the folder for the git hooks that made way for `hcl`'s.
pub const KEPT_HOOKS: &str = ".before-hcl";

const GIT_HOOKS: [&str; 3] = ["pre-commit", "pre-merge-commit", "post-rewrite"];

/// The files that `hcl` shares with the user.
const SETTINGS: [&str; 7] = [
    CLAUDE_SETTINGS,
    CLAUDE_SERVERS,
    CODEX_HOOKS,
    CODEX_CONFIG,
    GEMINI_SETTINGS,
    OPENCODE_CONFIG,
    OPENCODE_COMMENTED_CONFIG,
];

/// Whether `hcl` writes the whole of this file, and signs it.
pub fn is_signed(path: &RepoPath) -> bool {
    let folders: Vec<_> = path.parts().collect();
    match folders[..] {
        // The folder of skills may be a symlink to any other.
        [.., skill, "SKILL.md"] => {
            matches!(skill, "harness-guidance" | "harness-changelog")
        }
        _ => path.as_str() == OPENCODE_PLUGIN,
    }
}

/// The text with the right hash in its `digest` line; `None` if it has no such line.
pub fn sign(text: &str) -> Option<String> {
    let line = regex!(r#"(?m)^(  |// )digest: ".*"$"#);
    if !line.is_match(text) {
        return None;
    }
    let hash = digest(line.replace(text, "").as_bytes());
    let signed = line.replace(text, format!("${{1}}digest: \"{hash:016x}\""));
    Some(signed.into_owned())
}

/// Whether a signed file is as some version of `hcl` wrote it.
pub fn is_as_written(text: &str) -> bool {
    sign(text).is_some_and(|signed| signed == text)
}

/// Whether this is a git hook that made way for `hcl`'s.
pub fn is_kept_hook(path: &RepoPath) -> bool {
    path.parent()
        .is_some_and(|folder| folder.name().ends_with(KEPT_HOOKS))
}

/// Whether this is a formatter's or a hook manager's config. `hcl init` and `hcl install` write to
/// those, and that is no part of the next fix.
pub fn is_for_tooling(path: &RepoPath) -> bool {
    const NAMES: [&str; 6] = [
        ".prettierignore",
        ".markdownlint",
        ".pre-commit-config.",
        "prek.toml",
        "lefthook.",
        ".lefthook.",
    ];
    NAMES.iter().any(|name| path.name().starts_with(name))
        || path.parts().any(|part| part == ".husky")
}

/// Whether a change does no more than to add or update `hcl`'s skills, hooks, servers and workflow.
pub fn is_only_setup(path: &RepoPath, before: &dyn Tree, after: &dyn Tree) -> bool {
    if is_signed(path) {
        let is_ours = |tree: &dyn Tree| {
            let text = tree.text(path, Limit::ENTRY);
            text.is_ok_and(|text| text.is_none_or(|text| is_as_written(&text)))
        };
        return is_ours(before) && is_ours(after) && after.exists(path);
    }
    if GIT_HOOKS.contains(&path.name()) {
        let scripts = users_script(before, path).zip(users_script(after, path));
        return scripts.is_some_and(|(before, after)| before == after);
    }
    if path.as_str().starts_with(".github/workflows/hcl") {
        let workflow = after.text(path, Limit::TEXT).ok().flatten();
        return workflow.is_some_and(|text| text.starts_with("# Written by `hcl install github`"));
    }
    let versions = Shared::read(before, path).zip(Shared::read(after, path));
    versions.is_some_and(|(before, after)| {
        before.users == after.users && before.installed.is_subset(&after.installed)
    })
}

/// A git hook without what `hcl` put there. `None` for one that cannot be read.
fn users_script(tree: &dyn Tree, path: &RepoPath) -> Option<String> {
    let read = |path: &RepoPath| {
        let script = tree.text(path, Limit::TEXT).ok()?.unwrap_or_default();
        Some(script.replace("\r\n", "\n"))
    };
    let block = regex!(r"(?m)^# hcl: .*\nif git cat-file -e HEAD:.*\n(?:  .*\n){1,5}fi\n");
    let hand_over = regex!(r"(?m)^# Run the hook that was here, .*\n(?:.*\n){4}");
    let mut script = block.replace_all(&read(path)?, "").into_owned();
    if hand_over.is_match(&script) {
        let hooks = path.parent()?;
        let folder = hooks
            .parent()?
            .child(&format!("{}{KEPT_HOOKS}", hooks.name()));
        let kept = read(&folder.child(path.name()))?;
        script = hand_over
            .replace(&script, regex::NoExpand(&kept))
            .into_owned();
    }
    Some(script.trim_start_matches("#!/bin/sh\n").trim().to_owned())
}

/// A file of settings that `hcl` shares with the user.
pub struct Shared {
    pub users: Value,
    /// A name for each of `hcl`'s hooks and servers.
    pub installed: BTreeSet<String>,
}

impl Shared {
    /// A file that is missing or empty has no settings. `None` for one that cannot be read, or that
    /// `hcl` does not write to.
    pub fn read(tree: &dyn Tree, path: &RepoPath) -> Option<Self> {
        if !SETTINGS.contains(&path.as_str()) {
            return None;
        }
        let text = tree.text(path, Limit::TEXT).ok()?.unwrap_or_default();
        let settings = if text.trim().is_empty() {
            json!({})
        } else if path.as_str() == CODEX_CONFIG {
            toml::from_str(&text).ok()?
        } else {
            let root = CstRootNode::parse(&text, &ParseOptions::default()).ok()?;
            root.to_serde_value()?
        };
        Some(Self::split(settings))
    }

    fn split(mut users: Value) -> Self {
        let mut installed = BTreeSet::new();
        if let Some(keys) = users.as_object_mut() {
            keys.remove("$schema");
            keys.retain(|key, value| keep_users_items(key, value, &mut installed));
        }
        Self { users, installed }
    }
}

/// Takes what is `hcl`'s out of one key's value, and says whether anything is left.
fn keep_users_items(key: &str, value: &mut Value, installed: &mut BTreeSet<String>) -> bool {
    let Some(items) = value.as_object_mut() else {
        return true;
    };
    match key {
        "hooks" => items.retain(|event, groups| keep_users_groups(event, groups, installed)),
        "mcpServers" | "mcp_servers" | "mcp" => items.retain(|name, server| {
            let is_ours = is_server(server);
            installed.extend(is_ours.then(|| name.clone()));
            !is_ours
        }),
        _ => return true,
    }
    !items.is_empty()
}

/// The same for one event's list of hooks.
fn keep_users_groups(event: &str, groups: &mut Value, installed: &mut BTreeSet<String>) -> bool {
    let Some(groups) = groups.as_array_mut() else {
        return true;
    };
    groups.retain_mut(|group| {
        let name = format!("{event} {}", group["matcher"]);
        let Some(Value::Array(hooks)) = group.get_mut("hooks") else {
            return true;
        };
        installed.extend(hooks.iter().any(is_hook).then_some(name));
        hooks.retain(|hook| !is_hook(hook));
        !hooks.is_empty()
    });
    !groups.is_empty()
}

/// A hook that does anything more than to call `hcl` is the user's.
fn is_hook(hook: &Value) -> bool {
    let call = regex!(r"\Ahcl hook [a-z]+(?:; exit 0)?\z");
    let is_ours = |(key, value): (&String, &Value)| match key.as_str() {
        "type" => value == "command",
        "command" | "commandWindows" => call.is_match(&value.text()),
        _ => false,
    };
    hook.as_object()
        .is_some_and(|keys| keys.iter().all(is_ours))
}

fn is_server(server: &Value) -> bool {
    let is_plain = |key: &String| matches!(key.as_str(), "type" | "command" | "args");
    let words = command_line(server);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    matches!(words[..], ["hcl", "mcp"] | ["hcl", "-C", _, "mcp"])
        && server
            .as_object()
            .is_some_and(|keys| keys.keys().all(is_plain))
}

/// The words that start an MCP server. OpenCode has them in one list, and the others in two keys.
pub fn command_line(server: &Value) -> Vec<String> {
    let command = match &server["command"] {
        Value::Array(words) => words.as_slice(),
        program => std::slice::from_ref(program),
    };
    let words = command.iter().chain(server["args"].items());
    words.map(Loose::text).collect()
}
