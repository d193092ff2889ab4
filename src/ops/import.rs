//! `hcl import`

use std::collections::HashMap;

use serde::Serialize;

use super::Workspace;
use super::new::Input;
use super::view::EntryView;
use crate::changelog::toc;
use crate::date::Order;
use crate::draft::Numbers;
use crate::entry::{Body, Entry, Fields, Kind, Status};
use crate::error::{Error, Result};
use crate::import::{self, Piece};
use crate::rules::{self, Context};
use crate::tree::{Limit, Plan};
use crate::{secret, text};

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
    let (tree, layout, name) = (&workspace.tree, &workspace.layout, &request.source.name);
    let source = toc::without_table(&request.source.text);
    let (source, masked) = secret::mask(&source);
    let split = import::split(&source, request.order).map_err(|error| error.within(name))?;
    if split.pieces.is_empty() {
        return Err(Error::new(format!(
            "{name} has no dated heading, table row or list item"
        ))
        .hint("give each change a heading like `## 2026-03-14 — Title`"));
    }
    let origin = workspace.locate(name).map_or_else(
        || name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned(),
        |path| layout.stored(&path),
    );

    let lock = workspace.lock()?;
    let (log, config, mapping) = (workspace.log()?, workspace.config()?, workspace.mapping()?);
    let mut known: HashMap<_, usize> = HashMap::new();
    for head in log.entries().filter(|head| head.is_imported()) {
        *known
            .entry(essence(&workspace.entry(&head.id)?))
            .or_default() += 1;
    }
    // Numbers count up in time, and most changelogs have their newest entry first.
    let mut pieces: Vec<_> = split.pieces.iter().collect();
    if pieces.first().map(|piece| piece.date) > pieces.last().map(|piece| piece.date) {
        pieces.reverse();
    }
    let mut numbers = Numbers::survey(workspace.repo().ok(), layout, config, &log)?;
    let (mut plan, mut new) = (Plan::default(), Vec::new());
    for piece in pieces {
        let place = || format!("{name}:{}", piece.line);
        let entry = |id| {
            let fields = Fields {
                id: Some(id),
                imported_from: Some(origin.clone()),
                ..fields(piece, &mapping.names())
            };
            let mut heading = Body::default();
            heading.title.clone_from(&piece.title);
            let text = format!(
                "{}{}\n{}",
                fields.render(),
                heading.render(fields.id.as_ref(), &[]),
                piece.text
            )
            .trim_end()
            .to_owned()
                + "\n";
            Limit::ENTRY.admit(format!("the entry at {}", place()), text.len() as u64)?;
            Entry::parse(
                &fields.id.map(|id| id.file_name()).unwrap_or_default(),
                text.as_bytes(),
            )
            .map_err(|problem| {
                Error::new(problem.message)
                    .hint(problem.hint)
                    .within(place())
            })
        };
        match known
            .get_mut(&essence(&entry("unnumbered".parse()?)?))
            .filter(|count| **count > 0)
        {
            Some(count) => *count -= 1,
            None => new.push((piece.line, entry(numbers.next(piece.date)?)?)),
        }
    }
    new.sort_by_key(|(line, _)| *line);
    let new: Vec<_> = new.into_iter().map(|(_, entry)| entry).collect();
    new.iter()
        .for_each(|entry| plan.write(layout.entry(&entry.head.id), entry.text.clone()));
    let log = workspace.with_toc(log, &mut plan)?;
    let context = Context {
        tree,
        before: tree,
        layout,
        config,
        mapping,
        log: &log,
        new: &new,
        changed: &[],
    };
    let mut broken = workspace.levels()?.apply(rules::check_entries(&context));
    broken.retain(|found| found.is_error());
    if !broken.is_empty() {
        return Err(Error::refused(
            format!("nothing was imported; mend that in {name}"),
            broken,
        ));
    }
    if !request.dry_run {
        plan.apply(tree, &lock)?;
    }
    let lines: Vec<_> = source.lines().collect();
    let unplaced = split.unplaced.iter().map(|range| Unplaced {
        from: range.start,
        to: range.end - 1,
        text: lines[range.start - 1..range.end - 1].join("\n"),
    });
    Ok(Response {
        total: new.len(),
        entries: new
            .iter()
            .map(|entry| EntryView::new(&entry.head, &log, layout))
            .collect(),
        already_imported: split.pieces.len() - new.len(),
        masked,
        unplaced: unplaced.collect(),
    })
}

/// What makes two imported entries the same one, whatever their ids.
fn essence(entry: &Entry) -> (chrono::NaiveDate, String, String) {
    let text = entry
        .prose()
        .trim_start()
        .split_once('\n')
        .map_or("", |(_, text)| text);
    (
        entry.head.date,
        entry.head.title.clone(),
        text::one_line(text),
    )
}

/// The fields that the source states, such as `Component: hooks`, where their values are valid here.
fn fields(piece: &Piece, components: &[&str]) -> Fields {
    let stated = |key: &str| {
        let mut lines =
            text::regex!(r"(?m)^[-* ]*([A-Za-z]+)[* ]*:[*` ]*([A-Za-z][A-Za-z_ -]*?)[*`. ]*$")
                .captures_iter(&piece.text);
        lines
            .find(|line| line[1].eq_ignore_ascii_case(key))
            .map_or(String::new(), |line| line[2].to_owned())
    };
    Fields {
        date: Some(piece.date),
        status: stated("status")
            .parse()
            .ok()
            .filter(|status| *status != Status::Superseded)
            .or(Some(Status::Shipped)),
        kind: stated("kind").parse().ok().or(Some(Kind::Change)),
        component: stated("component")
            .parse()
            .ok()
            .filter(|name: &crate::entry::Component| components.contains(&name.as_str())),
        phenotype: stated("phenotype").parse().ok(),
        unknown: Vec::from_iter(
            piece
                .heading
                .as_deref()
                .map(|heading| Fields::unknown_text("imported_heading", heading)),
        ),
        ..Fields::default()
    }
}
