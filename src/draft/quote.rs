//! Copies the changed lines of prompts into an entry, and records the change to each of its files.

use std::collections::{BTreeMap, HashSet};

use hcl_base::diagnostic;
use hcl_base::error::{Error, Result};
use hcl_base::secret::{self, Strength};
use hcl_base::text;
use hcl_prompt::tool::Facet;

use super::renamed::Renamed;
use super::selection::Selection;
use super::taking::{Taking, holds};
use super::{Draft, growth};
use crate::coverage::replay::{self, Line};
use crate::coverage::text_diff::{Reading, TextDiff};
use crate::coverage::words::QuotedLine;
use crate::coverage::{Coverage, Project, places, settings, versions};
use crate::entry::snippet::{self, Growth, Place, Quotes, Snippet, Spot};
use crate::entry::{self, Component, Covers, Fingerprint, outside};
use crate::method::Layer;

pub struct Quotation {
    pub quotes: Quotes,
    pub covers: Covers,
    pub notes: Vec<String>,
    /// Where all of the change is to the descriptions of tools, or all to their schemas.
    pub layer: Option<Layer>,
}

pub fn quote(draft: &Draft, selection: &Selection, coverage: &Coverage) -> Result<Quotation> {
    let changes = &selection.offer.changes;
    if let Some(file) = draft
        .quote_whole
        .iter()
        .find(|file| !changes.files.contains_key(*file))
    {
        return Err(
            Error::new(format!("git shows no change of {file} to quote")).hint(
                "name its commit with `--commit`, or give `--prompt-before` and `--prompt-after`",
            ),
        );
    }
    let self_quoted = draft.self_quoted();
    let mut readings = readings(draft, selection, &coverage.project);
    readings.retain(|file, _| !self_quoted.contains(file));
    let mut at_start = versions::as_changed(coverage, changes, &readings)?;
    let mut diffs = versions::unquoted(coverage, changes, &readings)?;
    at_start.retain(|diff| !self_quoted.contains(&diff.file));
    diffs.retain(|diff| !self_quoted.contains(&diff.file));

    if let Some(reversal) = &selection.offer.reversal {
        reversal.narrow_texts(&coverage.project, &mut diffs)?;
    }

    let mut kept = kept(draft, selection, &coverage.project);
    kept.retain(|snippet| !self_quoted.contains(&snippet.place.file));
    let mut covers = fingerprints(draft, selection, coverage)?;
    let mut snippets = Vec::new();
    let mut notes = Vec::new();
    if selection.offer.taking == Taking::More {
        let others = coverage.quoted_by_others(draft.revises.as_ref());
        let renamed = Renamed::all(&diffs, &others);
        for (position, diff) in diffs.iter_mut().enumerate() {
            let left = leave_to_others(diff, &others, &kept);
            if let Some(cover) = covers.get_mut(&diff.file) {
                cover.fingerprint = cover.fingerprint - left;
            }
            if !renamed.iter().any(|one| one.has(position)) {
                notes.extend(retaken(diff));
            }
        }
        if notes.is_empty() {
            notes.extend(resettled(&draft.fields.covers, &covers));
        }
        let old = draft.earlier_wording(coverage.project.log);
        if old.is_some_and(|old| !coverage.has_landed(old)) {
            for start in at_start
                .iter()
                .filter(|start| changes.has_no_excuse(&start.file))
            {
                drop_foreign_past(&mut kept, start, &others);
            }
        }
        snippets = reopen(&mut diffs, &at_start, &mut kept);
        notes.extend(renamed.iter().map(|one| one.follow(&mut diffs)));
    }
    for diff in &diffs {
        let own = diff.snippets();
        if !own.is_empty() {
            let cover = covers.entry(diff.file.clone()).or_default();
            cover.quoted = Some(coverage.project.quoted(diff));
            cover.places.extend(places::of(diff));
        }
        snippets.extend(own);
    }
    if selection.offer.taking == Taking::Whole && only_adds_rules(draft, &snippets) {
        let note = "the prompt grew and nothing was pruned; a new rule has five questions to pass:";
        notes.push(format!("{note}\n  hcl guide --component system-prompt"));
    }

    let ends = versions::ends(coverage, changes, &readings)?;
    let mut growth = growth::of(&coverage.project, &ends, &at_start, &diffs)?;
    // No tree has the prompt with only one of several fixes undone.
    if selection.offer.reversal.is_some() {
        growth.clear();
    }
    if !kept.is_empty() {
        let is_retaken = |old: &&Growth| growth.iter().any(|new| new.prompt == old.prompt);
        let old: Vec<_> = draft
            .taken
            .growth
            .iter()
            .filter(|old| !is_retaken(old))
            .cloned()
            .collect();
        growth.extend(old);
    }
    snippets.splice(..0, kept);
    for (file, cover) in &mut covers {
        let is_of_file = |snippet: &Snippet| snippet.place.file == *file;
        // A quote that `hcl` took is still held to the prompt after its caption was rewritten by
        // hand.
        let is_recaptioned = self_quoted.contains(file) && !draft.own.iter().any(is_of_file);
        if !snippets.iter().any(is_of_file) && !is_recaptioned {
            cover.quoted = None;
        }
        let passages = places::passages(&snippets, file);
        let standing: HashSet<_> = passages.iter().map(|(mark, _)| mark).collect();
        cover.places.retain(|passage, _| standing.contains(passage));
    }
    Ok(Quotation {
        quotes: Quotes { snippets, growth },
        covers,
        notes,
        layer: tool_layer(&diffs),
    })
}

fn tool_layer(diffs: &[TextDiff]) -> Option<Layer> {
    let changed = diffs.iter().filter(|one| !one.hunks().is_empty());
    let mut sides: Vec<_> = changed.map(TextDiff::tool_side).collect();
    sides.dedup();
    match sides[..] {
        [Some(Facet::Description)] => Some(Layer::Description),
        [Some(Facet::Schema)] => Some(Layer::Schema),
        _ => None,
    }
}

/// How to read each of the entry's changed files.
fn readings(draft: &Draft, selection: &Selection, project: &Project) -> BTreeMap<String, Reading> {
    let mapping = project.mapping;
    // The author may know better than the globs where the prompt is.
    let is_unmapped_prompt = draft.fields.component.as_ref().is_some_and(|component| {
        let mut files = selection.files.iter();
        component.is_prompt_text() && files.all(|file| !mapping.of(file).contains(&component))
    });
    let was_whole = |file: &str| {
        let is_read = mapping.text_component(file).is_some();
        let mut places = draft.taken.snippets.iter().map(|snippet| &snippet.place);
        !is_read && places.any(|place| place.file == file && matches!(place.spot, Spot::Line(_)))
    };
    let reading = |file: &String| {
        if draft.quote_whole.contains(file) {
            Reading::Whole
        } else if is_unmapped_prompt && selection.files.contains(file) && !mapping.is_neutral(file)
        {
            Reading::AsPrompt
        } else if was_whole(file) {
            Reading::Whole
        } else {
            Reading::AsConfigured
        }
    };
    let files = selection.offer.changes.files.keys();
    files.map(|file| (file.clone(), reading(file))).collect()
}

/// The earlier snippets that git does not replace.
fn kept(draft: &Draft, selection: &Selection, project: &Project) -> Vec<Snippet> {
    let mut kept = draft.taken.snippets.clone();
    if selection.offer.taking != Taking::Whole {
        kept.retain(|snippet| !is_dropped(draft, selection, &snippet.place.file));
        return kept;
    }
    // Git no longer shows a change that was committed long ago, and its text may still stand.
    kept.retain(|snippet| {
        let file = &snippet.place.file;
        let is_listed = draft.fields.files().any(|listed| listed == file);
        is_listed && !selection.offer.changes.files.contains_key(file) && stands(snippet, project)
    });
    kept
}

fn stands(snippet: &Snippet, project: &Project) -> bool {
    let words = project.words_of(project.tree, &snippet.place.file);
    words.is_some_and(|words| {
        QuotedLine::all(&snippet.after)
            .iter()
            .all(|line| words.holds(line))
    })
}

/// Whether an earlier wording logged a change to a file that this one does not list.
fn is_dropped(draft: &Draft, selection: &Selection, file: &str) -> bool {
    let cover = draft.fields.covers.get(file);
    cover.is_some_and(|cover| !cover.fingerprint.is_zero())
        && !selection.offer.changes.files.contains_key(file)
        && !draft.fields.files().any(|listed| holds(listed, file))
}

fn fingerprints(draft: &Draft, selection: &Selection, coverage: &Coverage) -> Result<Covers> {
    let project = &coverage.project;
    let offer = &selection.offer;
    let mut covers = Covers::new();
    if offer.taking == Taking::Whole {
        // That a listed file has not changed is a fact too: a later change to it is then not this
        // entry's.
        let exists = |file: &&str| {
            project
                .layout
                .resolve(file)
                .is_some_and(|path| project.tree.exists(&path))
        };
        let listed = draft.fields.files().filter(exists);
        covers.extend(listed.map(|file| (file.to_owned(), Default::default())));
    } else {
        covers = draft.fields.covers.clone();
        covers.retain(|file, _| !is_dropped(draft, selection, file));
    }
    for (file, pending) in &offer.changes.files {
        let more = match offer.reversal.as_ref().and_then(|it| it.undoes(file)) {
            Some(fix) => project.logged_settings(fix, file).map(|done| -done),
            None => settings::unlogged(coverage, &offer.changes, file)?,
        };
        let cover = covers.entry(file.clone()).or_default();
        let settings = [project.logged_settings(cover, file), more]
            .into_iter()
            .sum();
        cover.fingerprint = cover.fingerprint + pending.fingerprint;
        project.record_settings(cover, file, settings);
        if cover.fingerprint.is_zero() && !draft.fields.files().any(|listed| listed == file) {
            covers.remove(file);
        }
    }
    Ok(covers)
}

/// Takes the rewording of a line that another new entry wrote out of a text's change: that is for
/// the other entry to take. Returns the fingerprint of what is left to it.
fn leave_to_others(diff: &mut TextDiff, others: &[Snippet], own: &[Snippet]) -> Fingerprint {
    let wrote = |snippets: &[Snippet], line: &Line| {
        let mut of_file = snippets
            .iter()
            .filter(|snippet| snippet.place.file == diff.file);
        of_file
            .any(|snippet| snippet::lines(&snippet.after).any(|quoted| quoted == line.text.trim()))
    };
    let mut reworded = Vec::new();
    for hunk in diff.hunks() {
        for (position, old) in hunk.removed.iter().enumerate() {
            if !wrote(others, old) || wrote(own, old) {
                continue;
            }
            let added = hunk.added.iter().map(|new| (new, &*new.text));
            let mut new = replay::most_alike(&old.text, added);
            if new.is_none() && hunk.added.len() == hunk.removed.len() {
                new = hunk.added.get(position);
            }
            reworded.push((old.clone(), new.cloned()));
        }
    }
    let of = |line: &Line| Fingerprint::of(line.text.as_bytes());
    let mut left = Fingerprint::default();
    for (old, new) in reworded {
        left = left + new.iter().map(of).sum() - of(&old);
        if let Some(at) = diff.before.iter().position(|line| *line == old) {
            diff.before.splice(at..=at, new);
        }
    }
    left
}

/// Says what a new wording quotes that the earlier one did not, since its author may only have
/// meant to mend a typo.
fn retaken(diff: &TextDiff) -> Option<String> {
    let hunks = diff.hunks();
    let lines = hunks.iter().flat_map(|hunk| {
        let removed = hunk.removed.iter().map(|line| format!("-{}", line.text));
        removed.chain(hunk.added.iter().map(|line| format!("+{}", line.text)))
    });
    let shown = diagnostic::short_diff(lines)?;
    Some(format!(
        "the entry now also covers this change to {}:\n{shown}",
        diff.file
    ))
}

/// No snippet shows a changed setting, so only the author's words describe it.
fn resettled(old: &Covers, new: &Covers) -> Option<String> {
    let differs = |file: &&String| {
        old.get(*file)
            .is_some_and(|it| it.settings != new[*file].settings)
    };
    let files: Vec<_> = new.keys().filter(differs).collect();
    (!files.is_empty()).then(|| {
        format!(
            "the entry now covers other settings in {}; see that its title and words still hold",
            text::some_of(&files, 5)
        )
    })
}

/// After a rebase or a merge, a line that the entry replaced may be one that its base no longer has.
fn drop_foreign_past(own: &mut [Snippet], start: &TextDiff, others: &[Snippet]) {
    let in_base = start.before.iter().map(|line| line.text.trim());
    let by_others = others.iter().flat_map(|other| snippet::lines(&other.after));
    let known: HashSet<_> = in_base.chain(by_others).collect();
    for snippet in own.iter_mut().filter(|snippet| start.has(snippet)) {
        let lines = snippet.before.lines();
        let kept: Vec<_> = lines
            .filter(|line| line.trim().is_empty() || known.contains(line.trim()))
            .collect();
        snippet.before = kept.join("\n");
    }
}

/// Moves the start of each text back to before the `earlier` snippets of this entry, so that its
/// old and its new change are quoted as one. Returns the lines that the entry wrote and another one
/// has replaced since.
fn reopen(
    diffs: &mut [TextDiff],
    at_start: &[TextDiff],
    earlier: &mut Vec<Snippet>,
) -> Vec<Snippet> {
    let mut replaced = Vec::new();
    let mut reopened = Vec::new();
    for (diff, start) in diffs.iter_mut().zip(at_start) {
        let own = earlier.iter().filter(|snippet| diff.has(snippet));
        let own: Vec<_> = own.cloned().collect();
        let Some(first) = own.first() else {
            continue;
        };
        let undone: Vec<_> = own.iter().map(Snippet::undone).collect();
        let replayed = replay::replay(&diff.before, &start.before, &undone);
        if !replayed.absent.is_empty() {
            replaced.push(Snippet {
                place: first.place.clone(),
                old_line: None,
                before: String::new(),
                after: replayed.absent.join("\n"),
            });
        }
        diff.before = replayed.lines;
        reopened.extend(own);
    }
    earlier.retain(|snippet| !reopened.contains(snippet));
    replaced
}

fn only_adds_rules(draft: &Draft, snippets: &[Snippet]) -> bool {
    draft.fields.component == Some(Component::SystemPrompt)
        && entry::adds_rule(&draft.fields, snippets)
        && snippets.iter().all(|snippet| snippet.before.is_empty())
}

impl Draft {
    /// Quotes a prompt that git does not hold. It goes by the entry's first file.
    pub fn quote_outside(&mut self, before: &str, after: &str) {
        let files = &mut self.fields.files_changed;
        if files.is_empty() {
            files.push(outside::UNNAMED.to_owned());
        }
        let diff = TextDiff {
            file: files[0].clone(),
            part: None,
            before: Line::all(&secret::mask(before, Strength::Sure)),
            after: Line::all(&secret::mask(after, Strength::Sure)),
        };
        let is_of_it = |Place { file, .. }: &Place| *file == diff.file;
        self.own.retain(|snippet| !is_of_it(&snippet.place));
        self.own.extend(diff.snippets());
        self.fields.component.get_or_insert(Component::SystemPrompt);
    }
}
