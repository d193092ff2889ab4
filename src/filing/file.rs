//! From a draft to an entry: plan, validate with the rules of `check`, apply.

use chrono::NaiveDate;
use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{Limit, Lock, Plan, RepoPath, Tree};
use serde_json::{Value, json};

use super::drafts::{keep_edited_quotes, plan_drafts, require_source, uncited_traces};
use super::successor::{leave_out_objected, leave_to_other_parts, plan_flips, plan_unflips};
use super::unfiled::Unfiled;
use super::{commit, flip, parts, short};
use crate::changelog::{Log, read_entry};
use crate::draft::{Completed, Draft, link};
use crate::entry::{Entry, EntryId, Head};
use crate::rules::{self, Context, invalid_entry, no_files};
use crate::view::EntryView;
use crate::workspace::Workspace;

pub struct Filed {
    pub view: EntryView,
    pub path: RepoPath,
    pub text: String,
    pub notes: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    /// The current entries whose quoted text this one rewrites.
    pub rewritten: Vec<EntryView>,
    /// Other entries of the same phenotype.
    pub earlier: Vec<EntryView>,
    /// Changed files of other components, which need entries of their own.
    pub unlogged: Vec<String>,
    /// The draft, where it is kept for those entries.
    pub draft: Option<RepoPath>,
    /// The further parts that were written with it.
    pub parts: Vec<Filed>,
}

impl Filed {
    /// The entry as programs see it, with those of its further parts under `parts`.
    pub fn json(&self) -> Value {
        let mut entry = json!(self.view);
        if !self.parts.is_empty() {
            entry["parts"] = self.parts.iter().map(Self::json).collect();
        }
        entry
    }
}

/// Only a valid entry is written. `log` is read again if another `hcl` has written since it was
/// loaded.
pub fn file(workspace: &Workspace, log: Log, unfiled: &Unfiled) -> Result<Filed> {
    let lock = workspace.lock()?;
    let log = if log.has_same_files(&workspace.tree, &workspace.layout) {
        log
    } else {
        workspace.log()?
    };
    file_under(&lock, workspace, log, unfiled)
}

/// As [`file`], for a `log` that is up to date.
pub(super) fn file_under(
    lock: &Lock,
    workspace: &Workspace,
    log: Log,
    unfiled: &Unfiled,
) -> Result<Filed> {
    require_source(workspace, unfiled)?;
    let mut draft = unfiled.draft.clone();
    short::spell_out(workspace, &log, &mut draft)
        .map_err(|error| refusal(vec![flip::unknown(error)]))?;
    let (first, further) = parts::complete_all(workspace, &log, draft, &unfiled.parts)?;
    let mut plan = Plan::default();
    let (mut filed, first, mut log) = plan_entry(workspace, &mut plan, log, unfiled, first)?;
    for mut completed in further {
        parts::require_change(workspace, &completed.draft)?;
        completed.draft = link::sharing_run(completed.draft, &first);
        let title = completed.draft.body.title.clone();
        let part = Unfiled {
            draft: completed.draft.clone(),
            ..Unfiled::default()
        };
        let (mut part, _, later) = plan_entry(workspace, &mut plan, log, &part, completed)
            .map_err(|error| Error {
                message: format!(
                    "no part was written, because of \"{title}\": {}",
                    error.message
                ),
                ..error
            })?;
        part.notes.retain(|note| !filed.notes.contains(note));
        filed.parts.push(part);
        log = later;
    }
    if !unfiled.dry_run {
        plan.apply(&workspace.tree, lock)?;
    }
    let ignored = workspace.ignored_entry_warnings(&first.head.id);
    filed.warnings.extend(ignored);
    Ok(filed)
}

/// Adds one valid entry to the plan. Also returns that entry, and the log as it will then be.
fn plan_entry(
    workspace: &Workspace,
    plan: &mut Plan,
    log: Log,
    unfiled: &Unfiled,
    mut completed: Completed,
) -> Result<(Filed, Entry, Log)> {
    let layout = &workspace.layout;
    commit::drop_unlanded(workspace, &mut completed.draft.fields)?;
    let date = date(workspace, unfiled)?;
    let earlier = link::earlier(&completed.draft, workspace.project(&log)?)?;
    let views = |heads: Vec<&Head>| {
        heads
            .into_iter()
            .map(|head| EntryView::new(head, &log, layout))
            .collect()
    };
    let rewritten = views(earlier.rewritten);
    let earlier = views(earlier.alike);

    leave_to_other_parts(&log, &mut completed, unfiled.amends.as_ref());
    let id = match &unfiled.amends {
        Some(id) => id.clone(),
        None => {
            let text = completed.draft.as_entry(&EntryId::unnumbered(), date);
            workspace.numbers(&log)?.next(date, text.as_bytes())?
        }
    };
    let asked = as_entry(workspace, &completed.draft, &id, date)?.head;
    let mut findings = leave_out_objected(&log, &mut completed.draft, &asked);
    let entry = as_entry(workspace, &completed.draft, &id, date)?;
    require_difference(workspace, &entry, unfiled)?;
    findings.extend(plan_traces(workspace, plan, unfiled, &entry)?);
    if unfiled.amends.is_some() {
        completed
            .notes
            .extend(keep_edited_quotes(workspace, plan, &entry)?);
    }
    let seen = seen_warnings(workspace, plan, &log, &entry, &completed)?;
    plan_unflips(workspace, plan, &log, &entry.head)?;
    plan.write(layout.entry(&id), entry.text.clone());
    plan_flips(workspace, plan, &log, &entry.head)?;
    let log = workspace.with_toc(log, plan)?;
    if unfiled.amends.is_some() {
        completed
            .notes
            .extend(uncited_traces(workspace, &log, &entry)?);
    }
    completed
        .notes
        .extend(parts::outdated(workspace, &log, unfiled, &entry)?);
    let kept_draft = plan_drafts(workspace, plan, unfiled, &mut completed, &id)?;

    findings.extend(validate(workspace, plan, &log, &entry, &completed)?);
    name_untaken(&mut findings, &completed.untaken);
    let mut findings = workspace.levels()?.apply(findings);
    if findings.iter().any(Diagnostic::is_error) {
        return Err(refusal(findings));
    }
    findings.retain(|found| !seen.iter().any(|old| is_same_warning(old, found)));
    let filed = Filed {
        view: EntryView::with_sections(&entry, &log, layout),
        path: layout.entry(&id),
        text: entry.text.clone(),
        notes: [unfiled.all_notes(), completed.notes].concat(),
        warnings: findings,
        rewritten,
        earlier,
        unlogged: completed.left,
        draft: kept_draft,
        parts: Vec::new(),
    };
    Ok((filed, entry, log))
}

/// What the rules say of the entry that `new` corrects or joins, and so have told its author.
/// A warning about a section counts only while `new` has the same text there.
fn seen_warnings(
    workspace: &Workspace,
    plan: &Plan,
    log: &Log,
    new: &Entry,
    completed: &Completed,
) -> Result<Vec<Diagnostic>> {
    let fields = &new.head.fields;
    let tree = plan.over(&workspace.tree);
    let mut seen = Vec::new();
    for id in fields.corrects.iter().chain(&fields.part_of) {
        // A link to nothing is for the rules to report.
        let Ok(old) = read_entry(&tree, &workspace.layout, id) else {
            continue;
        };
        let mut found = validate(workspace, plan, log, &old, completed)?;
        found.retain(|found| {
            let section = rules::section_of(found);
            section.is_none_or(|section| old.body.get(section) == new.body.get(section))
        });
        seen.extend(found);
    }
    Ok(seen)
}

fn is_same_warning(one: &Diagnostic, other: &Diagnostic) -> bool {
    one.rule == other.rule && one.message == other.message
}

/// An author who is told that there is no file must learn why none was taken.
fn name_untaken(findings: &mut [Diagnostic], untaken: &[String]) {
    for found in findings {
        if found.rule != no_files::RULE.name {
            continue;
        }
        if untaken.is_empty() {
            found.hint = format!(
                "git shows no unlogged change for this entry; {}",
                found.hint
            );
        } else {
            found.hint = format!(
                "no component watches {}. Name the change's files with `--file PATH`, \
                 or stage up to 20 with `git add`",
                text::some_of(untaken, 5)
            );
        }
    }
}

fn date(workspace: &Workspace, unfiled: &Unfiled) -> Result<NaiveDate> {
    let today = workspace.world.today;
    let date = unfiled.draft.fields.date.unwrap_or(today);
    // An entry that is amended keeps its day, which may be tomorrow where someone else wrote it.
    if date <= today || unfiled.amends.is_some() {
        return Ok(date);
    }
    let found = invalid_entry::RULE.at("", 1, format!("{date} is in the future: today is {today}"));
    Err(refusal(vec![
        found.hint("give the day on which it happened with `--date`"),
    ]))
}

/// A correction spends its entry's one pointer, so it has to correct something.
fn require_difference(workspace: &Workspace, entry: &Entry, unfiled: &Unfiled) -> Result<()> {
    if unfiled.amends.is_some() || unfiled.draft.fields.date.is_some() {
        return Ok(());
    }
    let Some(id) = &entry.head.fields.corrects else {
        return Ok(());
    };
    let old = read_entry(&workspace.tree, &workspace.layout, id);
    if old.is_ok_and(|old| link::corrects_nothing(entry, &old)) {
        return Err(Error::new(format!("this correction says the same as {id}"))
            .hint("give `--edit`, or flags such as `--result` for what was wrong"));
    }
    Ok(())
}

fn refusal(mut found: Vec<Diagnostic>) -> Error {
    // There is no file to point at.
    for finding in &mut found {
        finding.path.clear();
    }
    Error::refused("the entry was not written", found)
}

fn as_entry(workspace: &Workspace, draft: &Draft, id: &EntryId, date: NaiveDate) -> Result<Entry> {
    let path = workspace.layout.entry(id);
    let text = draft.as_entry(id, date);
    Limit::ENTRY.admit("the entry", text.len() as u64)?;
    Entry::parse(path.name(), text.as_bytes())
        .map_err(|problem| refusal(vec![invalid_entry::report(path.clone(), &problem)]))
}

/// Plans the new traces that an entry cites, and returns the credentials that are left in them.
fn plan_traces(
    workspace: &Workspace,
    plan: &mut Plan,
    unfiled: &Unfiled,
    entry: &Entry,
) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    for (name, trace) in &unfiled.traces {
        if !entry.head.fields.trace_refs.contains(name) {
            continue;
        }
        let path = workspace.layout.traces().child(name);
        let other = workspace.tree.read(&path, Limit::EVIDENCE)?;
        if other.is_some_and(|other| other != trace.as_bytes()) {
            let error = Error::new(format!("{path} has just been written with other content"));
            return Err(error.hint("give `--trace` again"));
        }
        found.extend(rules::secret::scan(&path, trace));
        plan.write(path, trace.clone());
    }
    Ok(found)
}

fn validate(
    workspace: &Workspace,
    plan: &Plan,
    log: &Log,
    entry: &Entry,
    completed: &Completed,
) -> Result<Vec<Diagnostic>> {
    let tree = plan.over(&workspace.tree);
    Ok(rules::check_entries(&Context {
        tree: &tree,
        before: &tree,
        layout: &workspace.layout,
        config: workspace.config()?,
        levels: workspace.levels()?,
        mapping: workspace.mapping()?,
        log,
        new: std::slice::from_ref(entry),
        touched: &completed.touched,
        reworded: &completed.reworded,
        dangling: &[],
        faulty: &[],
        on_disk: None,
        git: None,
    }))
}
