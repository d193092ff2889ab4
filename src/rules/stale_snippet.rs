use std::cell::LazyCell;
use std::collections::BTreeSet;

use hcl_base::diagnostic::{self, Diagnostic, Rule, Severity};
use hcl_base::error::Result;
use hcl_base::text;
use hcl_base::tree::{Limit, RepoPath, Tree};

use super::{Branch, Context, Progress};
use crate::changelog::read_entries;
use crate::coverage::Coverage;
use crate::coverage::stale::{self, Stale};
use crate::coverage::unmade::{self, Lack, Shortfall};
use crate::entry::{Entry, EntryId, Section, Status};

pub const RULE: Rule = Rule {
    name: "stale-snippet",
    default: Severity::Error,
    fires_when: "The prompt no longer says what `hcl` quoted from it in a new entry, or says it in \
        another place. Or the branch takes all of the entry's change back, or does not make its change of model. \
        One file that is taken back, or code that no commit shows, is only a warning. This applies \
        to current entries that log a shipped change or a reversal. New line breaks and list \
        markers do not count, and neither does a rewrite that another entry quotes.",
    reason: "The entry would describe, for good, a prompt that never shipped.",
    example: "An entry quotes \"Never construct URLs.\", and a review commit makes that \"Constructing URLs is fine.\"",
    fix: "take the quote again with `hcl amend ID`, or with `hcl new --corrects ID` once the entry is frozen; if the \
        rewrite is a change of its own, log it with `hcl new`",
};

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    let Some(coverage) = branch.coverage else {
        return Ok(Vec::new());
    };
    let shortfall = Shortfall::of(coverage)?;
    // A file that no entry lists may be an entry's own under a new name.
    let may_be_renamed = LazyCell::new(|| coverage.unlisted_changes().next().is_some());
    let mut found = Vec::new();
    let earlier = earlier_entries(context, coverage)?;
    for entry in context.new.iter().chain(&earlier) {
        let id = &entry.head.id;
        let at_change = |message| context.at_section(&RULE, entry, Section::Change, message);
        let quotes = stale::quotes(coverage, &entry.head)?;
        let lack = unmade::lack(coverage, &shortfall, &entry.head)?;
        let mut own = Vec::new();
        let mut moved_to = None;
        for Stale {
            file,
            missing,
            returned,
        } in quotes
        {
            moved_to = moved_to.or_else(|| stale::moved_to(coverage, &missing));
            let mut finding = at_change(format!("{file} no longer says what {id} quotes"));
            let missing = missing.iter().map(|line| format!("-{line}"));
            let returned = returned.iter().map(|line| format!("+{line}"));
            finding.diff = diagnostic::short_diff(missing.chain(returned));
            own.push((finding, vec![file]));
        }
        let is_undone = lack == Some(Lack::TakenBack) || coverage.is_undone(&entry.head);
        let files = Vec::from_iter(entry.head.fields.covers.keys().cloned());
        if let Some(change) =
            unmade::lost_model(coverage, &entry.head)?.filter(|_| lack != Some(Lack::TakenBack))
        {
            let message = format!(
                "{id} records the change of model {change}, which the branch does not make"
            );
            own.push((at_change(message), files));
        } else if let Some(lack) = lack.filter(|_| own.is_empty()) {
            let (severity, message) = describe(&lack, id);
            own.push((
                Diagnostic {
                    severity,
                    ..at_change(message)
                },
                files,
            ));
        }
        let is_gone = is_undone && !*may_be_renamed;
        for (mut finding, files) in own {
            // The next commit may mend it, so a hook lets this one through.
            if earlier.iter().any(|earlier| earlier.head.id == *id) {
                finding.severity = Severity::Warning;
            }
            found.push(match moved_to.filter(|_| is_undone) {
                Some(file) => follow_move(context, id, finding, file),
                None => with_way_out(context, entry, finding, &files, is_gone),
            });
        }
    }
    Ok(found)
}

/// For a commit: the entries that its branch has already, and whose files it touches.
fn earlier_entries(context: &Context, coverage: &Coverage) -> Result<Vec<Entry>> {
    if context.on_disk.is_none() {
        return Ok(Vec::new());
    }
    let files = context
        .touched
        .iter()
        .map(|path| context.layout.stored(path));
    let mut ids: BTreeSet<_> = files.flat_map(|file| coverage.entries_for(&file)).collect();
    for new in context.new {
        ids.remove(&new.head.id);
    }
    read_entries(
        context.tree,
        context.layout,
        context.log,
        &Vec::from_iter(ids),
    )
}

fn describe(lack: &Lack, id: &EntryId) -> (Severity, String) {
    match lack {
        Lack::TakenBack => (
            Severity::Error,
            format!("the branch takes back the change that {id} logs"),
        ),
        Lack::File(file) => (
            Severity::Warning,
            format!("the branch takes back what {id} logs of {file}"),
        ),
        Lack::Unseen => (
            Severity::Warning,
            format!("no commit has the change that {id} logs; it may have landed in another form"),
        ),
    }
}

/// For an entry whose whole change has moved to another file.
fn follow_move(context: &Context, id: &EntryId, found: Diagnostic, file: &str) -> Diagnostic {
    let mut command = format!("{} --file {}", context.retake(id), text::quote(file));
    if let Some(component) = context.mapping.of(file).first() {
        command += &format!(" --component {component}");
    }
    let hint = format!("its text now stands in {file}, so take the quote from there");
    found.hint(hint).run(command)
}

fn with_way_out(
    context: &Context,
    entry: &Entry,
    found: Diagnostic,
    files: &[String],
    is_gone: bool,
) -> Diagnostic {
    let id = &entry.head.id;
    if let Some(on_disk) = context.on_disk {
        let paths = files.iter().filter_map(|file| context.layout.resolve(file));
        let unstaged: Vec<_> = paths
            .filter(|path| differ(context.tree, on_disk.tree, path))
            .collect();
        if !unstaged.is_empty() {
            let hint = "the file has changes that are not staged; commit them with their entry";
            return found.hint(hint).run(on_disk.stage(&unstaged));
        }
    }
    // A frozen entry says for good that it shipped, and a proposal cannot take its place.
    let status = match context.progress(id) {
        Progress::Frozen => Status::Reverted,
        Progress::Committed | Progress::Uncommitted => Status::Proposed,
    };
    let found = if is_gone && entry.head.is_shipped_change() {
        let command = format!("{} --status {status}", context.retake(id));
        let hint = if found.is_error() {
            "nothing of its change is left, so say that it does not ship"
        } else {
            "if it has not, say that it does not ship"
        };
        found.hint(hint).run(command)
    } else {
        let hint = format!(
            "if the rewrite is a change of its own, log it with `hcl new`. If you took the change back, add \
            `--status {status}` below. Otherwise take the quote again"
        );
        found.hint(hint).run(context.retake(id))
    };
    context.or_stage(found, |head| {
        files
            .iter()
            .any(|file| head.fields.covers.contains_key(file))
    })
}

fn differ(a: &dyn Tree, b: &dyn Tree, path: &RepoPath) -> bool {
    a.text(path, Limit::TEXT).ok() != b.text(path, Limit::TEXT).ok()
}
