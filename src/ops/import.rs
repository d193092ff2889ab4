//! `hcl import`

use std::collections::{BTreeMap, HashMap, HashSet};

use hcl_base::error::{Error, Result};
use hcl_base::secret::{self, Strength};
use hcl_base::tree::{Limit, Plan, Tree};
use serde::Serialize;

use crate::changelog::{Log, toc};
use crate::entry::{Entry, EntryId, pointer};
use crate::import::entry::{Essence, FilePiece, Relations};
use crate::import::{
    self, Calendar, Caveat, Choices, Leftover, Reading, Reason, Split, successors,
};
use crate::request::input::{self, Input};
use crate::rules::{self, Context};
use crate::view::EntryView;
use crate::workspace::Workspace;

pub struct Request {
    /// A file, a folder of records, or `-`.
    pub source: String,
    pub choices: Choices,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Response {
    pub total: usize,
    /// Those that are new, in the source's order.
    pub entries: Vec<EntryView>,
    pub already_imported: usize,
    pub masked: usize,
    pub readings: Vec<Taken>,
    pub unplaced: Vec<Unplaced>,
    pub caveats: Vec<Remark>,
}

/// How many of the source's entries were read in one way.
#[derive(Serialize)]
pub struct Taken {
    #[serde(flatten)]
    pub reading: Reading,
    pub count: usize,
}

#[derive(Serialize)]
pub struct Unplaced {
    pub file: String,
    pub from: usize,
    pub to: usize,
    pub reason: Reason,
    pub text: String,
}

/// What the source left open about one new entry.
#[derive(Serialize)]
pub struct Remark {
    pub id: EntryId,
    #[serde(flatten)]
    pub caveat: Caveat,
}

/// One file of the source.
struct Document {
    input: Input,
    /// Its name in `imported_from`.
    stored: String,
    split: Split,
    masked: usize,
}

/// What the log holds of a piece.
enum Held {
    Same(EntryId),
    /// The piece was imported, and its text has changed since.
    Earlier(EntryId),
    Nothing,
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let layout = &workspace.layout;
    let is_folder = workspace.world.folder.join(&request.source).is_dir();
    let mut documents = read(workspace, &request.source, is_folder, &request.choices)?;

    let lock = workspace.lock()?;
    let log = workspace.log()?;
    for document in &mut documents {
        document.split.leave_out(|id| log.has(id));
    }
    let found = pieces(&documents);
    let (mapping, config) = (workspace.mapping()?, workspace.config()?);
    // An id comes from its entry's text, and the links need the ids of the others.
    let (no_id, no_links) = (EntryId::unnumbered(), Relations::default());
    let unlinked = found
        .iter()
        .map(|it| it.entry(&no_id, &no_links, mapping, config));
    let unlinked = unlinked.collect::<Result<Vec<_>>>()?;
    let held = held(workspace, &log, &found, &unlinked)?;
    let is_newest_first = !is_folder && is_newest_first(&found);
    let ids = number(workspace, &log, &unlinked, &held, is_newest_first)?;
    let links = links(&found, &held, &ids, &log, request.choices.calendar);

    let mut plan = Plan::default();
    let mut new = Vec::new();
    let mut caveats = Vec::new();
    for (at, found) in found.iter().enumerate() {
        if matches!(held[at], Held::Same(_)) {
            continue;
        }
        let entry = found.entry(&ids[at], &links[at], mapping, config)?;
        plan.write(layout.entry(&ids[at]), entry.text.clone());
        new.push(entry);
        for caveat in found.caveats(&links[at]) {
            let id = ids[at].clone();
            caveats.push(Remark { id, caveat });
        }
    }
    plan_flips(workspace, &log, &new, &mut plan)?;
    let log = workspace.with_toc(log, &mut plan)?;
    validate(workspace, &log, &new, &request.source)?;
    if !request.dry_run {
        plan.apply(&workspace.tree, &lock)?;
    }

    let view = |entry: &Entry| EntryView::new(&entry.head, &log, layout);
    Ok(Response {
        total: new.len(),
        entries: new.iter().map(view).collect(),
        already_imported: found.len() - new.len(),
        masked: documents.iter().map(|document| document.masked).sum(),
        readings: readings(&found),
        unplaced: documents.iter().flat_map(unplaced).collect(),
        caveats,
    })
}

/// Whether an import of a hand-kept index would add to the log, or has a question about it.
pub fn has_unlogged(text: &str, log: &Log) -> bool {
    let Ok(mut split) = import::split("", text, &Choices::default()) else {
        return true;
    };
    split.leave_out(|id| log.has(id));
    !split.pieces.is_empty()
}

fn read(
    workspace: &Workspace,
    source: &str,
    is_folder: bool,
    choices: &Choices,
) -> Result<Vec<Document>> {
    if is_folder && choices.divides_a_file() {
        let message = "`--level` and `--column` divide one file, and a folder is one entry a file";
        return Err(Error::new(message).hint("import a long log by itself"));
    }
    let world = &workspace.world;
    let divide = if is_folder {
        import::record
    } else {
        import::split
    };
    let mut documents = Vec::new();
    for name in input::files_under(world, source, import::is_document)? {
        let path = workspace.locate(&name);
        if is_folder && path.is_some_and(|path| workspace.layout.owns(&path)) {
            continue;
        }
        let text = toc::without_table(&input::read_text(world, &name, Limit::TEXT)?);
        let (text, masked) = secret::mask_and_count(&text, Strength::Sure);
        let split = divide(&name, &text, choices).map_err(|error| error.within(&name))?;
        let text = text.to_string();
        documents.push(Document {
            stored: stored_name(workspace, &name),
            input: Input { name, text },
            split,
            masked,
        });
    }
    if documents.iter().any(|it| !it.split.pieces.is_empty()) {
        return Ok(documents);
    }
    if is_folder {
        let message = format!("no file in {source} is a record that states its date");
        let hint = "give each record a line like `Date: 2026-03-14`; import a long log by itself";
        return Err(Error::new(message).hint(hint));
    }
    let message = format!("{source} has no dated heading, table row or list item");
    Err(Error::new(message).hint("give each change a heading like `## 2026-03-14 — Title`"))
}

/// A file outside the repository goes by its name alone, so that no home folder enters the log.
fn stored_name(workspace: &Workspace, typed: &str) -> String {
    match workspace.locate(typed) {
        Some(path) => workspace.layout.stored(&path),
        None => import::file_name(typed).to_owned(),
    }
}

fn pieces(documents: &[Document]) -> Vec<FilePiece<'_>> {
    let mut found = Vec::new();
    for document in documents {
        found.extend(document.split.pieces.iter().map(|piece| FilePiece {
            piece,
            typed: &document.input.name,
            stored: &document.stored,
        }));
    }
    found
}

/// A source may say the same thing twice, so each earlier import stands for one piece only.
fn held(
    workspace: &Workspace,
    log: &Log,
    found: &[FilePiece],
    unlinked: &[Entry],
) -> Result<Vec<Held>> {
    let mut imported: HashMap<Essence, Vec<&EntryId>> = HashMap::new();
    for head in log.entries().rev().filter(|head| head.is_imported()) {
        let essence = Essence::of(&workspace.entry(&head.id)?);
        imported.entry(essence).or_default().push(&head.id);
    }
    let mut held = Vec::new();
    let mut essences = Vec::new();
    for entry in unlinked {
        let essence = Essence::of(entry);
        let same = imported.get_mut(&essence).and_then(Vec::pop);
        held.push(same.cloned().map_or(Held::Nothing, Held::Same));
        essences.push(essence);
    }

    let unmatched: HashSet<_> = imported.into_values().flatten().collect();
    let mut earlier: Vec<_> = log
        .entries()
        .filter(|it| unmatched.contains(&it.id))
        .collect();
    // A superseded entry cannot be corrected.
    earlier.retain(|head| log.successor(head).is_none());
    for (at, essence) in essences.iter().enumerate() {
        if !matches!(held[at], Held::Nothing) {
            continue;
        }
        let position = earlier.iter().position(|head| {
            let is_from_here = head.fields.imported_from.as_deref() == Some(found[at].stored);
            is_from_here && head.date == essence.date && head.title == essence.title
        });
        if let Some(position) = position {
            held[at] = Held::Earlier(earlier.remove(position).id.clone());
        }
    }
    Ok(held)
}

fn is_newest_first(found: &[FilePiece]) -> bool {
    let order = |found: &FilePiece| found.piece.order();
    found.first().map(order) > found.last().map(order)
}

/// Each piece's id. Numbers count up in time, and most changelogs have their newest entry first.
fn number(
    workspace: &Workspace,
    log: &Log,
    unlinked: &[Entry],
    held: &[Held],
    is_newest_first: bool,
) -> Result<Vec<EntryId>> {
    let mut numbers = workspace.numbers(log)?;
    let mut ordered: Vec<_> = unlinked.iter().zip(held).collect();
    if is_newest_first {
        ordered.reverse();
    }
    let mut ids = Vec::new();
    for (entry, held) in ordered {
        ids.push(match held {
            Held::Same(id) => id.clone(),
            Held::Earlier(_) | Held::Nothing => {
                numbers.next(entry.head.date, entry.text.as_bytes())?
            }
        });
    }
    if is_newest_first {
        ids.reverse();
    }
    Ok(ids)
}

fn links(
    found: &[FilePiece],
    held: &[Held],
    ids: &[EntryId],
    log: &Log,
    calendar: Calendar,
) -> Vec<Relations> {
    let mut links: Vec<_> = found.iter().map(|_| Relations::default()).collect();
    for (old, successor) in successors::link(found, calendar).into_iter().enumerate() {
        if let Held::Earlier(id) = &held[old] {
            links[old].corrects = Some(id.clone());
            links[old].supersedes.push(id.clone());
        }
        let known_successor = log.get(&ids[old]).and_then(|head| log.successor(head));
        if let Some(new) = successor
            && known_successor.is_none()
        {
            links[old].superseded_by = Some(ids[new].clone());
            links[new].supersedes.push(ids[old].clone());
        }
    }
    links
}

/// Sets the pointer of each entry of the log that a new one supersedes.
fn plan_flips(workspace: &Workspace, log: &Log, new: &[Entry], plan: &mut Plan) -> Result<()> {
    for entry in new {
        for old in entry.head.fields.supersedes.iter().filter(|id| log.has(id)) {
            let path = workspace.layout.entry(old);
            if let Some(text) = workspace.tree.verbatim(&path, Limit::ENTRY)? {
                plan.write(path, pointer::splice(&text, Some(&entry.head.id))?);
            }
        }
    }
    Ok(())
}

fn validate(workspace: &Workspace, log: &Log, new: &[Entry], name: &str) -> Result<()> {
    let context = Context {
        tree: &workspace.tree,
        before: &workspace.tree,
        layout: &workspace.layout,
        config: workspace.config()?,
        mapping: workspace.mapping()?,
        log,
        new,
        levels: workspace.levels()?,
        touched: &[],
        reworded: &[],
        dangling: &[],
        faulty: &[],
        on_disk: None,
        git: None,
    };
    let mut broken = workspace.levels()?.apply(rules::check_entries(&context));
    broken.retain(|found| found.is_error());
    if broken.is_empty() {
        return Ok(());
    }
    let message = format!("nothing was imported; mend that in {name}");
    Err(Error::refused(message, broken))
}

fn readings(found: &[FilePiece]) -> Vec<Taken> {
    let mut counts = BTreeMap::new();
    for found in found {
        *counts.entry(found.piece.reading.clone()).or_default() += 1;
    }
    let taken = |(reading, count)| Taken { reading, count };
    counts.into_iter().map(taken).collect()
}

fn unplaced(document: &Document) -> Vec<Unplaced> {
    let lines: Vec<_> = document.input.text.lines().collect();
    let describe = |leftover: &Leftover| {
        let from = leftover.lines.start + 1;
        let to = leftover.lines.end;
        Unplaced {
            file: document.input.name.clone(),
            from,
            to,
            reason: leftover.reason,
            text: lines[from - 1..to].join("\n"),
        }
    };
    document.split.leftovers.iter().map(describe).collect()
}
