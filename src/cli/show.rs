use super::Exit;
use super::table::or_dash;
use super::terminal::{BOLD, DIM, PLAIN, Terminal, YELLOW, paint};
use super::values::Output;
use crate::error::Result;
use crate::markdown::Fences;
use crate::ops::show::{self, Response};
use crate::ops::view::EntryView;
use crate::ops::{Workspace, World};

/// Print one entry, with what it replaced and what replaced it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl show 0314-01")]
pub struct Args {
    #[command(flatten)]
    request: show::Request,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let response = show::run(&Workspace::open(world)?, &self.request)?;
        if self.output.is_json() {
            terminal.json(&response.view)?;
        } else {
            terminal.print(&render(terminal, &response))?;
        }
        Ok(Exit::Done)
    }
}

pub fn headline(entry: &EntryView) -> String {
    format!("{} — {}", entry.id, entry.title)
}

/// Wrapped lines in one style.
pub fn styled(style: anstyle::Style, wrapped: &str) -> String {
    wrapped
        .lines()
        .map(|line| paint(style, line) + "\n")
        .collect()
}

fn render(terminal: &Terminal, response: &Response) -> String {
    let (view, fields, body) = (
        &response.view,
        &response.entry.head.fields,
        &response.entry.body,
    );
    let mut out = String::new();
    if let Some(successor) = &view.superseded_by {
        let current = response
            .later
            .last()
            .map_or(successor.to_string(), headline);
        out += &(styled(
            YELLOW,
            &terminal.wrap(
                &format!("Superseded. The current entry is {current}"),
                "",
                "",
            ),
        ) + "\n");
    }
    out += &styled(BOLD, &terminal.wrap(&headline(view), "", ""));
    let mut field = |label: &str, values: Vec<String>| {
        let wrapped = terminal.wrap(
            &values.join("\n"),
            &format!("  {label:13} "),
            &" ".repeat(16),
        );
        out.extend((!values.is_empty()).then_some(wrapped));
    };
    let headlines = |entries: &[EntryView]| entries.iter().map(headline).collect();
    field("date", vec![view.date.to_string()]);
    field("status", vec![format!("{} ({})", view.status, view.kind)]);
    field(
        "component",
        vec![
            or_dash(view.component.as_ref())
                + &view
                    .layer
                    .map(|layer| format!(" (layer: {layer})"))
                    .unwrap_or_default(),
        ],
    );
    field("phenotype", vec![or_dash(view.phenotype)]);
    field("files", view.files_changed.clone());
    field(
        "related",
        fields
            .related_files
            .iter()
            .map(|(path, why)| format!("{path}: {why}"))
            .collect(),
    );
    field("traces", view.trace_refs.clone());
    field(
        "commit",
        view.commit
            .iter()
            .chain(
                fields
                    .commits
                    .iter()
                    .filter(|commit| Some(*commit) != view.commit.as_ref()),
            )
            .cloned()
            .collect(),
    );
    field(
        "logged in",
        response
            .added_in
            .iter()
            .map(|(hash, subject)| format!("{hash:.7} {subject}"))
            .collect(),
    );
    field("supersedes", headlines(&response.earlier));
    field("superseded by", headlines(&response.later));
    field(
        "corrects",
        fields.corrects.iter().map(ToString::to_string).collect(),
    );
    field(
        "verifies",
        fields.verifies.iter().map(ToString::to_string).collect(),
    );
    field(
        "part of",
        fields.part_of.iter().map(ToString::to_string).collect(),
    );
    field("verified by", headlines(&response.verifications));
    field(
        "imported from",
        fields.imported_from.iter().cloned().collect(),
    );
    for (key, value) in fields.extra() {
        field(
            &crate::text::printable(&key),
            vec![value.as_str().map_or(value.to_string(), str::to_owned)],
        );
    }
    if !body.preamble.is_empty() {
        out += &format!("\n{}", prose(terminal, &body.preamble));
    }
    for (section, text) in body.sections() {
        out += &format!(
            "\n{}\n{}",
            paint(BOLD, section.label()),
            prose(terminal, text)
        );
    }
    out
}

/// Code is not wrapped. Nothing is indented, so that the text can be copied as it was given.
fn prose(terminal: &Terminal, text: &str) -> String {
    let mut fences = Fences::default();
    let line = |line: &str| match fences.is_code(line) {
        true => {
            paint(
                if crate::markdown::fence(line).is_some() {
                    DIM
                } else {
                    PLAIN
                },
                line,
            ) + "\n"
        }
        false if terminal.width.is_none() => paint(PLAIN, line) + "\n",
        false => terminal.wrap(line, "", ""),
    };
    let lines = text
        .lines()
        .filter(|line| !crate::entry::snippet::is_fold(line));
    lines.map(line).collect()
}
