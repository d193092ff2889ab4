//! The limits past which a client drops text or refuses it. They hold for files as they are
//! saved, so nothing here renders a prompt.

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::markdown;
use hcl_base::text::{self, count, shorten};
use hcl_base::tree::{Limit, RepoPath};

use crate::files::Files;

pub const RULE: Rule = Rule {
    name: "client-limit",
    default: Severity::Warning,
    fires_when: "A file is past a limit of the client that reads it: Codex's 32 KiB for the `AGENTS.md` \
        files from the top down to a folder, or the Agent Skills spec's lengths for a skill's name, \
        description and compatibility. `hcl prompt lint` says so of any file, and `hcl check` of a changed one.",
    reason: "The client drops the rest or refuses the skill, and the author may never hear of it.",
    example: "An `AGENTS.md` of 40 kB, whose last rules Codex never reads.",
    fix: "shorten it, or move the details to a file that is read when it is needed",
};

/// `DEFAULT_PROJECT_DOC_MAX_BYTES` in openai/codex, `codex-rs/config/src/config_toml.rs`.
const CODEX_BYTES: usize = 32 * 1024;
/// Codex reads the first of these in each folder: `codex-rs/core/src/project_doc.rs`.
const CODEX_FILES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
/// In characters, from agentskills/agentskills, `docs/specification.mdx`.
const SKILL_FIELDS: [(&str, usize); 3] =
    [("name", 64), ("description", 1024), ("compatibility", 500)];

/// What the clients lose of this file. One that cannot be read is another rule's business.
pub fn check(files: &Files, path: &RepoPath) -> Vec<Diagnostic> {
    if path.name() == "SKILL.md" {
        return long_fields(files, path).unwrap_or_default();
    }
    let folders = codex_folders(files, path);
    Vec::from_iter(folders.iter().find_map(|folder| codex_cut(files, folder)))
}

/// The folders above a file whose instructions for Codex it is, under its own name or a symlink's.
pub fn codex_folders(files: &Files, path: &RepoPath) -> Vec<RepoPath> {
    let is_this_file = |own: RepoPath| files.real(&own) == files.real(path);
    let mut folders = folders_above(path);
    folders.retain(|folder| codex_file(files, folder).is_some_and(is_this_file));
    folders
}

/// The nearest comes first.
fn folders_above(path: &RepoPath) -> Vec<RepoPath> {
    path.ancestors().skip(1).collect()
}

fn codex_file(files: &Files, folder: &RepoPath) -> Option<RepoPath> {
    let mut paths = CODEX_FILES.iter().map(|name| folder.child(name));
    paths.find(|path| files.tree.exists(&files.real(path)))
}

fn codex_bytes(files: &Files, folder: &RepoPath) -> Option<Vec<u8>> {
    let real = files.real(&codex_file(files, folder)?);
    files.tree.read(&real, Limit::TEXT).ok()?
}

/// The limit that the project's own settings for Codex give.
fn codex_setting(files: &Files, folder: &RepoPath) -> Option<usize> {
    let path = folder.child(".codex/config.toml");
    let settings: toml::Table = files.tree.text(&path, Limit::TEXT).ok()??.parse().ok()?;
    let bytes = settings.get("project_doc_max_bytes")?.as_integer()?;
    bytes.try_into().ok()
}

/// Where Codex stops reading, when it is started in a folder that has a file of its own.
fn codex_cut(files: &Files, folder: &RepoPath) -> Option<Diagnostic> {
    let path = codex_file(files, folder)?;
    let chain = folders_above(&path);
    let set = chain.iter().find_map(|folder| codex_setting(files, folder));
    let limit = set.unwrap_or(CODEX_BYTES);
    let earlier = chain[1..]
        .iter()
        .filter_map(|folder| codex_bytes(files, folder));
    let used: usize = earlier.map(|bytes| bytes.len()).sum();
    // A cut further up is one problem, however many files it leaves unread.
    if used > limit
        && let Some(cut) = chain[1..].iter().find_map(|above| codex_cut(files, above))
    {
        return Some(cut);
    }
    let bytes = codex_bytes(files, folder)?;
    let (kept, lost) = bytes.split_at_checked(limit.saturating_sub(used))?;
    if lost.trim_ascii().is_empty() {
        return None;
    }
    let line = 1 + kept.iter().filter(|byte| **byte == b'\n').count();
    let lost = count(lost.len(), "byte");
    let mut message = format!(
        "Codex cuts {path} in line {line}, and drops its last {lost} and any AGENTS.md below: it reads {limit} bytes"
    );
    if used > 0 {
        message += &format!(", and the files above this one have {used}");
    }
    let hint = format!(
        "{}; or raise `project_doc_max_bytes` in .codex/config.toml",
        RULE.fix
    );
    Some(
        RULE.at(files.name(&files.real(&path)), line, message)
            .hint(hint),
    )
}

fn long_fields(files: &Files, path: &RepoPath) -> Option<Vec<Diagnostic>> {
    let real = files.real(path);
    let skill = files.tree.text(&real, Limit::TEXT).ok()??;
    let (yaml, _) = markdown::frontmatter(&skill)?;
    let first = text::line_at(&skill, yaml.start);
    let yaml = &skill[yaml];
    let fields: serde_yaml::Value = serde_yaml::from_str(yaml).unwrap_or_default();
    let too_long = |(key, limit): (&str, usize)| {
        let opening = format!("{key}:");
        let mut lines = (first..).zip(yaml.lines());
        let (line, written) = lines.find(|(_, line)| line.starts_with(&opening))?;
        // A colon in a bare description is common, and is no valid YAML.
        let value = fields[key]
            .as_str()
            .unwrap_or(&written[opening.len()..])
            .trim();
        let (cut, _) = value.char_indices().nth(limit)?;
        let message = format!(
            "the skill's {key} has {} characters, and the Agent Skills spec allows {limit}: the limit falls before \"{}\"",
            value.chars().count(),
            shorten(value[cut..].trim(), 40)
        );
        Some(RULE.at(files.name(&real), line, message))
    };
    Some(SKILL_FIELDS.into_iter().filter_map(too_long).collect())
}
