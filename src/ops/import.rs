//! `hcl import`

use std::collections::HashMap;
use std::ops::Range;
use std::str::FromStr;

use chrono::NaiveDate;
use serde::Serialize;

use super::Workspace;
use super::new::Input;
use super::view::EntryView;
use crate::changelog::{Log, toc};
use crate::date::Order;
use crate::draft::Numbers;
use crate::entry::{Body, Component, Entry, EntryId, Fields, Kind, Status};
use crate::error::{Error, Result};
use crate::import::{self, Piece};
use crate::rules::{self, Context};
use crate::secret::{self, Strength};
use crate::text;
use crate::tree::{Limit, Plan};

pub struct Request {
    pub source: Input,
    pub order: Option<Order>,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Response {
    pub total: usize,
    /// Those that are new, in the file's order.
    pub entries: Vec<EntryView>,
    pub already_imported: usize,
    pub masked: usize,
    pub unplaced: Vec<Unplaced>,
}

#[derive(Serialize)]
pub struct Unplaced {
    pub from: usize,
    pub to: usize,
    pub text: String,
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let layout = &workspace.layout;
    let name = &request.source.name;
    let source = toc::without_table(&request.source.text);
    let (source, masked) = secret::mask_and_count(&source, Strength::Sure);
    let split = import::split(&source, request.order).map_err(|error| error.within(name))?;
    if split.pieces.is_empty() {
        let message = format!("{name} has no dated heading, table row or list item");
        return Err(
            Error::new(message).hint("give each change a heading like `## 2026-03-14 — Title`")
        );
    }

    let lock = workspace.lock()?;
    let log = workspace.log()?;
    let origin = Origin {
        typed: name,
        stored: stored_name(workspace, name),
        components: workspace.mapping()?.names(),
    };
    let new = new_entries(workspace, &log, &origin, &split.pieces)?;
    let mut plan = Plan::default();
    for entry in &new {
        plan.write(layout.entry(&entry.head.id), entry.text.clone());
    }
    let log = workspace.with_toc(log, &mut plan)?;
    validate(workspace, &log, &new, name)?;
    if !request.dry_run {
        plan.apply(&workspace.tree, &lock)?;
    }

    Ok(Response {
        total: new.len(),
        entries: new
            .iter()
            .map(|entry| EntryView::new(&entry.head, &log, layout))
            .collect(),
        already_imported: split.pieces.len() - new.len(),
        masked,
        unplaced: unplaced(&source, &split.unplaced),
    })
}

/// A file outside the repository goes by its name alone, so that no home folder enters the log.
fn stored_name(workspace: &Workspace, typed: &str) -> String {
    match workspace.locate(typed) {
        Some(path) => workspace.layout.stored(&path),
        None => typed.rsplit(['/', '\\']).next().unwrap_or(typed).to_owned(),
    }
}

/// The pieces that the log does not hold yet, as numbered entries in the file's order.
fn new_entries(
    workspace: &Workspace,
    log: &Log,
    origin: &Origin,
    pieces: &[Piece],
) -> Result<Vec<Entry>> {
    // A file may say the same thing twice, so each earlier import stands for one piece only.
    let mut imported: HashMap<Essence, usize> = HashMap::new();
    for head in log.entries().filter(|head| head.is_imported()) {
        let entry = workspace.entry(&head.id)?;
        *imported.entry(Essence::of(&entry)).or_default() += 1;
    }
    let repo = workspace.repo().ok();
    let mut numbers = Numbers::survey(repo, &workspace.layout, workspace.config()?, log)?;
    let mut new = Vec::new();
    for piece in oldest_first(pieces) {
        let unnumbered = origin.entry(piece, "unnumbered".parse()?)?;
        if let Some(count) = imported.get_mut(&Essence::of(&unnumbered))
            && *count > 0
        {
            *count -= 1;
            continue;
        }
        let id = numbers.next(piece.date)?;
        new.push((piece.line, origin.entry(piece, id)?));
    }
    new.sort_by_key(|(line, _)| *line);
    Ok(new.into_iter().map(|(_, entry)| entry).collect())
}

/// Numbers count up in time, and most changelogs have their newest entry first.
fn oldest_first(pieces: &[Piece]) -> Vec<&Piece> {
    let mut ordered: Vec<_> = pieces.iter().collect();
    if let [first, .., last] = pieces
        && first.date > last.date
    {
        ordered.reverse();
    }
    ordered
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

/// `ranges` are of line numbers, from 1.
fn unplaced(source: &str, ranges: &[Range<usize>]) -> Vec<Unplaced> {
    let lines: Vec<_> = source.lines().collect();
    let mut unplaced = Vec::new();
    for range in ranges {
        let from = range.start;
        let to = range.end - 1;
        let text = lines[from - 1..to].join("\n");
        unplaced.push(Unplaced { from, to, text });
    }
    unplaced
}

/// What makes two imported entries the same one, whatever their ids.
#[derive(PartialEq, Eq, Hash)]
struct Essence {
    date: NaiveDate,
    title: String,
    text: String,
}

impl Essence {
    fn of(entry: &Entry) -> Self {
        // The first line is the heading, which holds the id.
        let (_, text) = entry
            .prose()
            .trim_start()
            .split_once('\n')
            .unwrap_or_default();
        Self {
            date: entry.head.date,
            title: entry.head.title.clone(),
            text: text::one_line(text),
        }
    }
}

/// The file that is being imported.
struct Origin<'a> {
    /// Its name in messages.
    typed: &'a str,
    /// Its name in `imported_from`.
    stored: String,
    /// The components that its pieces may name.
    components: Vec<&'a str>,
}

impl Origin<'_> {
    fn entry(&self, piece: &Piece, id: EntryId) -> Result<Entry> {
        let frontmatter = self.fields(piece, &id).render(&[]);
        let mut body = Body::default();
        body.title.clone_from(&piece.title);
        let heading = body.render(Some(&id), &[]);
        let text = format!("{frontmatter}{heading}\n{}", piece.text);
        let text = format!("{}\n", text.trim_end());

        let place = format!("{}:{}", self.typed, piece.line);
        Limit::ENTRY.admit(format!("the entry at {place}"), text.len() as u64)?;
        Entry::parse(&id.file_name(), text.as_bytes())
            .map_err(|problem| Error::new(problem.message).hint(problem.hint).within(place))
    }

    /// Takes the fields that the piece states, where their values are valid here.
    fn fields(&self, piece: &Piece, id: &EntryId) -> Fields {
        let status = match stated(piece, "status") {
            None | Some(Status::Superseded) => Status::Shipped,
            Some(status) => status,
        };
        let is_known = |component: &Component| self.components.contains(&component.as_str());
        let mut fields = Fields {
            id: Some(id.clone()),
            date: Some(piece.date),
            status: Some(status),
            kind: Some(stated(piece, "kind").unwrap_or(Kind::Change)),
            component: stated(piece, "component").filter(is_known),
            phenotype: stated(piece, "phenotype"),
            imported_from: Some(self.stored.clone()),
            ..Fields::default()
        };
        if let Some(heading) = &piece.heading {
            fields
                .unknown
                .push(Fields::unknown_text("imported_heading", heading));
        }
        fields
    }
}

/// The value on the first line such as `Component: hooks`, if it is valid.
fn stated<T: FromStr>(piece: &Piece, key: &str) -> Option<T> {
    let key_and_value =
        text::regex!(r"(?m)^[-* ]*([A-Za-z]+)[* ]*:[*` ]*([A-Za-z][A-Za-z_ -]*?)[*`. ]*$");
    let mut lines = key_and_value.captures_iter(&piece.text);
    let line = lines.find(|line| line[1].eq_ignore_ascii_case(key))?;
    line[2].parse().ok()
}
