use std::collections::{BTreeMap, BTreeSet};

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::Result;
use hcl_base::tree::{FileKind, RepoPath, Tree};
use hcl_prompt::{extract, written};

use super::{Branch, Context, moves};
use crate::changelog::Mapping;
use crate::coverage::{Mention, Project};

pub const RULE: Rule = Rule {
    name: "dead-path",
    default: Severity::Warning,
    fires_when: "A change removes or renames a file or a folder that a prompt file still names, on a \
        line that the change did not edit. Or it adds an import of a file that is not there. The \
        path has two or more segments or is an import, starts at the top or at that file's folder, \
        and is not ignored by git. `hcl audit` lists what earlier changes removed.",
    reason: "The agent believes its instructions, and looks for what is no longer there.",
    example: "CLAUDE.md says \"Routes are in `src/routes.ts`\", and a change moves that file.",
    fix: "correct the line, or remove it",
};

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    if context.levels.of(&RULE) == Severity::Off {
        return Ok(Vec::new());
    }
    let deleted = moves::deleted(branch);
    let absent = imported_in_vain(context, branch, &deleted);
    if deleted.is_empty() && absent.is_empty() {
        return Ok(Vec::new());
    }
    let Context {
        tree,
        before,
        layout,
        config,
        log,
        ..
    } = *context;
    let files = branch.git.files()?;
    let left = left_of(context, &files, &deleted);
    let touched: BTreeSet<_> = deleted.iter().flat_map(|path| path.ancestors()).collect();
    let gone: Vec<_> = touched
        .into_iter()
        .filter(|path| !path.is_top() && !left.contains(path))
        .collect();

    // The context's mapping knows only the prompts that may lead to a changed file.
    let own: Vec<_> = files
        .into_iter()
        .filter(|path| path.strip(&layout.home).is_some())
        .collect();
    let mapping = &Mapping::new(config)?.with_reach(tree, layout, &own);
    let project = Project {
        tree,
        layout,
        config,
        mapping,
        log,
    };
    let mut by_path: BTreeMap<RepoPath, Vec<Mention>> = BTreeMap::new();
    let mut mentions = project.mentions(&gone);
    mentions.retain(|mention| !mention.leads_to(tree, |path| left.contains(path)));
    for mention in unedited(&project, before, branch, mentions) {
        by_path
            .entry(mention.path.clone())
            .or_default()
            .push(mention);
    }
    let mut found = Vec::new();
    for (path, mentions) in by_path {
        if branch.git.would_ignore(&as_git_sees(&path, before)) {
            continue;
        }
        let new = moves::new_name(context, branch, &path);
        found.extend(
            mentions
                .iter()
                .map(|mention| removed(mention, new.as_ref())),
        );
    }
    for mention in project.mentions(&absent) {
        if !mention.leads_to(tree, |path| left.contains(path))
            && !branch.git.would_ignore(&mention.path)
            && !project.has_line(before, &mention.file, &mention)
        {
            found.push(finding(&mention, "is not there"));
        }
    }
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    // A line may name one path in two readings.
    found.dedup_by(|a, b| a.message == b.message);
    Ok(found)
}

/// What the changed prompt files ask for in vain, other than the `deleted` files.
fn imported_in_vain(
    context: &Context,
    branch: &Branch,
    deleted: &BTreeSet<&RepoPath>,
) -> Vec<RepoPath> {
    let is_document = |path: &&RepoPath| {
        let file = context.layout.stored(path);
        !extract::is_source(&file) && context.mapping.text_component(&file).is_some()
    };
    let changed = branch.changes.iter().map(|change| &change.path);
    let missing = changed
        .filter(is_document)
        .flat_map(|path| written::reach(context.tree, path).missing);
    let missing: BTreeSet<_> = missing.filter(|path| !deleted.contains(path)).collect();
    missing.into_iter().collect()
}

/// The files that the change leaves, and their folders. One that holds only ignored files is gone.
fn left_of(
    context: &Context,
    files: &[RepoPath],
    deleted: &BTreeSet<&RepoPath>,
) -> BTreeSet<RepoPath> {
    // A sparse checkout keeps files off the disk that no change has deleted.
    let is_left = |path: &&RepoPath| {
        context.tree.exists(path) || !deleted.contains(path) && context.before.exists(path)
    };
    files
        .iter()
        .filter(is_left)
        .flat_map(RepoPath::ancestors)
        .collect()
}

/// A new prompt file may be an old one under another name, whose place a link or an import has taken.
fn unedited(
    project: &Project,
    before: &dyn Tree,
    branch: &Branch,
    mentions: Vec<Mention>,
) -> Vec<Mention> {
    let was_file =
        |mention: &Mention| matches!(before.kind(&mention.file), Ok(Some(FileKind::File)));
    let (mut in_old, mut in_new): (Vec<_>, Vec<_>) = mentions.into_iter().partition(was_file);
    in_old.retain(|mention| project.has_line(before, &mention.file, mention));
    if !in_new.is_empty() {
        let changed: Vec<_> = branch.changes.iter().map(|change| &change.path).collect();
        let earlier = project.earlier_lines(before, &changed, &in_new);
        in_new.retain(|mention| earlier.has(mention));
    }
    in_old.extend(in_new);
    in_old
}

/// What to ask git about. It cannot know that a path which is gone was a folder, as `build/` needs.
pub fn as_git_sees(path: &RepoPath, before: &dyn Tree) -> RepoPath {
    match before.kind(path) {
        Ok(Some(FileKind::Folder)) => path.child("file"),
        _ => path.clone(),
    }
}

fn removed(mention: &Mention, new: Option<&RepoPath>) -> Diagnostic {
    let Some(new) = new else {
        return finding(mention, "this change removes");
    };
    let new = mention.respelled(new);
    finding(mention, &format!("this change moves to {new}")).hint(format!("write {new} there"))
}

/// The message has the place too, since a review, a report and an agent are given nothing else.
pub fn finding(mention: &Mention, fate: &str) -> Diagnostic {
    let Mention {
        file,
        line,
        spelling,
        ..
    } = mention;
    let message = format!("{file}:{line} names {spelling}, which {fate}");
    RULE.at(file, *line, message).hint(RULE.fix)
}
