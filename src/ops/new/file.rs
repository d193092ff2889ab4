//! From a draft to an entry: plan, validate with the rules of `check`, apply.

use super::{Earlier, Job, links};
use crate::diagnostic::Diagnostic;
use crate::draft::Numbers;
use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::ops::flip;
use crate::ops::view::EntryView;
use crate::rules::{self, ChangedFile, Context, invalid_entry, multiple_components};
use crate::tree::{Limit, Plan, RepoPath, Tree};

pub struct Filed {
    pub view: EntryView,
    pub path: RepoPath,
    pub text: String,
    pub warnings: Vec<Diagnostic>,
    pub earlier: Vec<Earlier>,
    /// Changed files of other components, which need entries of their own.
    pub unlogged: Vec<String>,
    /// The draft, where it is kept for those entries.
    pub draft: Option<RepoPath>,
}

impl Job<'_> {
    /// Only a valid entry is written. Whatever stops it, what was given is saved as a draft.
    pub fn file(&mut self) -> Result<Filed> {
        self.file_without_draft().map_err(|error| {
            if self.dry_run {
                error
            } else {
                self.save_after(error)
            }
        })
    }

    pub fn file_without_draft(&mut self) -> Result<Filed> {
        let (workspace, layout) = (self.workspace, &self.workspace.layout);
        let (config, mapping, repo) = (
            workspace.config()?,
            workspace.mapping()?,
            workspace.repo().ok(),
        );
        let earlier = self.earlier();
        let lock = workspace.lock()?;
        // After a wizard or an editor, someone may also have changed an entry in place.
        let is_fresh = self.started.elapsed().as_millis() < 500
            && self.log.has_same_files(&workspace.tree, layout);
        let log = if is_fresh {
            std::mem::take(&mut self.log)
        } else {
            workspace.log()?
        };
        let date = self.draft.fields.date.unwrap_or(workspace.world.today);
        let id = Numbers::survey(repo, layout, config, &log)?.next(date)?;
        let path = layout.entry(&id);
        let refuse = |found: Vec<Diagnostic>| {
            // There is no file to point at.
            let found = found.into_iter().map(|found| Diagnostic {
                path: String::new(),
                ..found
            });
            Error::refused("the entry was not written", found.collect())
        };
        let read = |text: String| {
            Limit::ENTRY.admit("the entry", text.len() as u64)?;
            Entry::parse(path.name(), text.as_bytes())
                .map_err(|problem| refuse(vec![invalid_entry::report(path.clone(), &problem)]))
        };
        let mut entry = read(self.draft.as_entry(&id, date))?;
        if self.leave_to_first_part(&log, &entry.head) {
            entry = read(self.draft.as_entry(&id, date))?;
        }

        let (mut plan, mut objections) = (Plan::default(), Vec::new());
        let traces = self
            .traces
            .iter()
            .filter(|(name, _)| entry.head.fields.trace_refs.contains(name));
        for (name, trace) in traces.clone() {
            let path = layout.traces().child(name);
            if workspace
                .tree
                .read(&path, Limit::EVIDENCE)?
                .is_some_and(|other| other != trace.as_bytes())
            {
                return Err(
                    Error::new(format!("{path} has just been written with other content"))
                        .hint("give `--trace` again"),
                );
            }
            objections.extend(workspace.levels()?.apply(rules::secret::scan(&path, trace)));
            plan.write(path, trace.clone());
        }
        plan.write(path.clone(), entry.text.clone());
        for old in &entry.head.fields.supersedes {
            let objection = match log.find(old.as_str()) {
                Ok(old) => links::objection(&log, old, &entry.head),
                Err(error) => Some(flip::unknown(error)),
            };
            match objection {
                Some(objection) => objections.push(objection),
                None => flip::plan(workspace, &mut plan, old, Some(&id))?,
            }
        }
        let log = workspace.with_toc(log, &mut plan)?;
        let others = self
            .pending
            .files
            .keys()
            .map(String::as_str)
            .filter(|path| entry.head.fields.files().all(|own| own != *path));
        let is_left = |path: &&str| {
            entry
                .head
                .fields
                .component
                .as_ref()
                .is_some_and(|component| !mapping.goes_with(path, component))
        };
        let unlogged: Vec<_> = others.filter(is_left).map(str::to_owned).collect();
        let (kept, used): (Option<_>, Option<_>) = if self.is_open && !unlogged.is_empty() {
            (self.source.clone(), None)
        } else {
            (None, self.source.clone())
        };
        let drafts = used
            .into_iter()
            .chain(traces.map(|(name, _)| self.waiting(name)));
        drafts
            .filter(|draft| workspace.tree.exists(draft))
            .for_each(|draft| plan.remove(draft));

        let changed = self.pending.files.values();
        let changed: Vec<_> = changed
            .map(|file| ChangedFile {
                path: file.path.clone(),
                added: false,
                removed: false,
                excused: false,
                commit: None,
            })
            .collect();
        let mut found = {
            let (tree, new) = (&plan.over(&workspace.tree), std::slice::from_ref(&entry));
            rules::check_entries(&Context {
                tree,
                before: tree,
                layout,
                config,
                mapping,
                log: &log,
                new,
                changed: &changed,
            })
        };
        // Leave out what only follows from another refusal, and would bury it.
        found = workspace.levels()?.apply(found);
        let is_split = found
            .iter()
            .any(|found| found.rule == multiple_components::RULE.name && found.is_error());
        found.retain(|found| match found.rule {
            "broken-link" | "unknown-entry" => objections.is_empty(),
            "invalid-entry" => !(is_split && found.line == entry.line_of("component")),
            _ => true,
        });
        objections.extend(found);
        if objections.iter().any(Diagnostic::is_error) {
            return Err(refuse(objections));
        }
        if !self.dry_run {
            plan.apply(&workspace.tree, &lock)?;
        }
        let view = EntryView::with_sections(&entry, &log, layout);
        Ok(Filed {
            view,
            path,
            text: entry.text,
            warnings: objections,
            earlier,
            unlogged,
            draft: kept,
        })
    }
}
