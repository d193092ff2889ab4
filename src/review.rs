//! What a branch does to the harness and its log, as Markdown for its reviewer.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::markdown::{code, fenced_as, plain};
use hcl_base::text::{self, count};
use hcl_prompt::{Lines, Size, rules};

use crate::blame;
use crate::changelog::{Log, read_entries};
use crate::check::Checked;
use crate::coverage::authors::{self, Authors};
use crate::coverage::replay::{self, Line};
use crate::coverage::text_diff::{Reading, TextDiff};
use crate::coverage::words::{Words, flatten};
use crate::coverage::{Coverage, versions};
use crate::entry::hypothesis::{Hypothesis, Verdict};
use crate::entry::{Entry, Section};
use crate::git::{self, Commit, Id};
use crate::workspace::Workspace;

/// So that it fits one screen.
const MOST_ITEMS: usize = 12;
const MOST_DIFF_LINES: usize = 30;
const LONGEST_TEXT: usize = 200;

pub fn markdown(workspace: &Workspace, checked: &Checked) -> Result<String> {
    let log = workspace.log()?;
    let new = log
        .entries()
        .filter(|head| checked.new_entries.contains(&head.id.file_name()));
    let new = read_entries(
        &workspace.tree,
        &workspace.layout,
        &log,
        &new.map(|head| &head.id).collect::<Vec<_>>(),
    )?;
    let repo = workspace.repo()?;
    let layout = &workspace.layout;
    let changes = repo.work_since(checked.base, &layout.home, &layout.folder())?;
    let coverage = Coverage::new(workspace.project(&log)?, repo, checked.base, &changes, &[])?;
    let prompts = changed_prompts(&coverage, &new)?;
    let (unlogged, others): (Vec<_>, Vec<_>) = checked
        .diagnostics
        .iter()
        .partition(|found| found.rule == "unlogged-change");
    let errors = checked
        .diagnostics
        .iter()
        .filter(|found| found.is_error())
        .count();
    let gate = if errors == 0 {
        "The gate passes".to_owned()
    } else {
        format!("**The gate fails**, with {}", count(errors, "error"))
    };
    let sections = [
        (
            "New entries",
            new.iter().map(|entry| describe(entry, &log)).collect(),
        ),
        (
            "What the model sees",
            prompts.iter().map(describe_change).collect(),
        ),
        (
            "Changes that no entry explains",
            unlogged.into_iter().map(finding).collect(),
        ),
        (
            "Commits that say they need no entry",
            coverage
                .excused_commits()
                .map(|commit| format!("- {}\n", named(commit)))
                .collect(),
        ),
        (
            "Rules that were removed or rewritten",
            lost_rules(workspace, &log, &prompts)?,
        ),
        (
            "Files that changed after their entry",
            changed_later(workspace, checked.base, &new)?,
        ),
        (
            "The gate's findings",
            others.into_iter().map(finding).collect(),
        ),
    ];
    let mut out = format!(
        "## Harness review\n\n{}, {}. {gate}.\n",
        count(new.len(), "new entry"),
        count(prompts.len(), "changed prompt")
    );
    for (heading, items) in sections {
        out += &section(heading, items);
    }
    Ok(out)
}

fn section(heading: &str, mut items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    let more = items.len().saturating_sub(MOST_ITEMS);
    items.truncate(MOST_ITEMS);
    if more > 0 {
        items.push(format!("- … and {more} more\n"));
    }
    format!("\n### {heading}\n\n{}", items.concat())
}

fn short(text: &str) -> String {
    plain(&text::shorten(text, LONGEST_TEXT))
}

fn named(commit: &Commit) -> String {
    let subject = git::subject(&commit.message);
    format!("{} {}", commit.id.short(), short(subject))
}

fn describe(entry: &Entry, log: &Log) -> String {
    let head = &entry.head;
    let mut about = vec![match log.successor(head) {
        Some(successor) => format!("superseded by {}", code(successor.as_str())),
        None => head.status.to_string(),
    }];
    if let Some(component) = &head.fields.component {
        about.push(plain(component.as_str()));
    }
    if let Some(layer) = head.layer() {
        about.push(format!("layer {layer}"));
    }
    let mut out = format!(
        "- {} {} ({})\n",
        code(head.id.as_str()),
        short(&head.title),
        about.join(", ")
    );
    for (label, section) in [
        ("Signal", Section::Signal),
        ("Result", Section::Result),
        ("Test", Section::Test),
    ] {
        if let Some(text) = entry.body.get(section) {
            out += &format!("  - {label}: {}\n", short(text));
        }
    }
    let ideas = Hypothesis::read(entry.body.get(Section::Reasoning).unwrap_or_default());
    for idea in ideas
        .iter()
        .filter(|idea| idea.verdict == Verdict::Rejected)
        .take(3)
    {
        out += &format!(
            "  - Lost: {}\n",
            short(idea.text.trim_start_matches("Rejected: "))
        );
    }
    out
}

fn finding(found: &Diagnostic) -> String {
    let diff = found.diff.as_deref().map(diff_block).unwrap_or_default();
    format!(
        "- {} {}: {}\n{diff}",
        found.severity.as_str(),
        code(found.rule),
        short(&found.message)
    )
}

/// A diff inside a list item.
fn diff_block(diff: &str) -> String {
    let mut lines: Vec<_> = diff
        .lines()
        .map(|line| text::printable(line).into_owned())
        .collect();
    let more = lines.len().saturating_sub(MOST_DIFF_LINES);
    lines.truncate(MOST_DIFF_LINES);
    if more > 0 {
        lines.push(format!("… and {}", count(more, "more line")));
    }
    fenced_as("diff", &lines.join("\n"))
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect()
}

fn describe_change(diff: &TextDiff) -> String {
    let [before, after] = [&diff.before, &diff.after].map(|lines| Size::of(&replay::join(lines)));
    let gain = after.tokens as i64 - before.tokens as i64;
    let size = format!(
        "{} → {} characters, about {gain:+} tokens",
        before.characters, after.characters
    );
    let mut lines = Vec::new();
    for hunk in diff.hunks() {
        lines.push(format!("@@ line {} @@", hunk.line));
        lines.extend(hunk.removed.iter().map(|line| format!("-{}", line.text)));
        lines.extend(hunk.added.iter().map(|line| format!("+{}", line.text)));
    }
    let name = match &diff.part {
        Some(part) => format!("{}#{part}", diff.file),
        None => diff.file.clone(),
    };
    let name = code(&text::one_line(&name));
    format!("- {name}: {size}\n{}", diff_block(&lines.join("\n")))
}

/// The texts that `hcl new` would quote, and those of other files that a new entry does quote.
fn changed_prompts(coverage: &Coverage, new: &[Entry]) -> Result<Vec<TextDiff>> {
    let mut files = BTreeMap::new();
    for file in coverage.changed_files() {
        let mut covers = new
            .iter()
            .filter_map(|entry| entry.head.fields.covers.get(file));
        let is_quoted = covers.any(|cover| cover.quoted.is_some());
        let reading = match coverage.project.mapping.text_component(file) {
            None if is_quoted => Reading::AsPrompt,
            _ => Reading::AsConfigured,
        };
        files.insert(file.clone(), reading);
    }
    let mut diffs = versions::since_base(coverage, &files)?;
    diffs.retain(|diff| !diff.hunks().is_empty());
    Ok(diffs)
}

fn as_lines(lines: &[Line]) -> Lines {
    Lines::of(&replay::join(lines), "", 1)
}

fn lost_rules(workspace: &Workspace, log: &Log, prompts: &[TextDiff]) -> Result<Vec<String>> {
    // A rule that moved to another file is not lost.
    let texts: Vec<_> = prompts
        .iter()
        .map(|diff| replay::join(&diff.after))
        .collect();
    let now = Words::of(&texts.join("\n"));
    let stands = |text: &str| now.contains(&flatten(text));
    let lost = |diff: &TextDiff| {
        let mut rules = rules::sentences(&as_lines(&diff.before));
        rules.retain(|rule| !stands(&rule.text));
        rules
    };
    let lost_of_each: Vec<_> = prompts.iter().map(lost).collect();
    if lost_of_each.iter().all(Vec::is_empty) {
        return Ok(Vec::new());
    }
    let entries = authors::changes(&workspace.tree, &workspace.layout, log)?;
    let authors = Authors::new(&entries);
    let mut explained = Vec::new();
    let mut unexplained = Vec::new();
    for (prompt, rules) in prompts.iter().zip(lost_of_each) {
        let [before, after] = [&prompt.before, &prompt.after]
            .map(|lines| blame::PromptVersion::new(&as_lines(lines)));
        let brought = after.only_here(&before);
        for rule in rules {
            let fate = if brought.wording_of(&rule.text).is_some() {
                "Rewritten"
            } else {
                "Removed"
            };
            let item = |why: &str| {
                let rule = short(&rule.text);
                format!("- {fate}: {rule}\n  - Why it was there: {why}\n")
            };
            match authors.of(&rule.text).last() {
                Some(entry) => explained.push(item(&reason(entry))),
                None => unexplained.push(item("no entry says")),
            }
        }
    }
    Ok([explained, unexplained].concat())
}

/// Why an entry added its rule.
fn reason(entry: &Entry) -> String {
    let signal = entry.body.get(Section::Signal).unwrap_or_default();
    format!(
        "{} {}. Its signal: {}",
        code(entry.head.id.as_str()),
        short(&entry.head.title),
        short(signal)
    )
}

/// The files that a commit changed after the last one that wrote any entry which lists them.
fn changed_later(workspace: &Workspace, base: Option<Id>, new: &[Entry]) -> Result<Vec<String>> {
    let repo = workspace.repo()?;
    let layout = &workspace.layout;
    let Some(head) = repo.head()?.filter(|_| !new.is_empty()) else {
        return Ok(Vec::new());
    };
    let commits = repo.log(base, head, &layout.home)?;
    // A position in `commits`, so a lower one is later.
    let newest = |file: &str| {
        let touches = |commit: &Commit| {
            commit
                .changes
                .iter()
                .any(|change| layout.stored(&change.path) == file)
        };
        commits.iter().position(touches)
    };
    let files: BTreeSet<_> = new
        .iter()
        .flat_map(|entry| entry.head.fields.files())
        .collect();
    let mut items = Vec::new();
    for file in files {
        let listing = new
            .iter()
            .filter(|entry| entry.head.fields.files().any(|listed| listed == file));
        let last_written = listing
            .map(|entry| {
                let id = &entry.head.id;
                (newest(&layout.stored(&layout.entry(id))), id)
            })
            .min();
        // An entry that is not committed has no position, and is later than every change.
        if let Some((Some(written), id)) = last_written
            && let Some(changed) = newest(file)
            && changed < written
        {
            items.push(format!(
                "- {} changed after {}, in {}\n",
                code(file),
                code(id.as_str()),
                named(&commits[changed])
            ));
        }
    }
    Ok(items)
}
