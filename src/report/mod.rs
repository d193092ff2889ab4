//! `hcl report`: the log as one page that needs no network.
//!
//! Every figure and link is computed here, by the code that the commands use. The page only draws.

pub mod attention;
pub mod destination;
mod prompts;
mod prose;
mod traces;

use std::collections::BTreeMap;

use chrono::NaiveDate;
use hcl_base::error::{Error, Result};
use hcl_base::secret;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::changelog::links::{Linked, Links};
use crate::changelog::{Log, read_entries};
use crate::entry::{Entry, EntryId};
use crate::method::{self, Rung};
use crate::query::portable::Portable;
use crate::query::stats::Stats;
use crate::view::EntryView;
use crate::workspace::Workspace;

const PAGE: &str = include_str!("../../templates/report/page.html");
const STYLE: &str = include_str!("../../templates/report/style.css");

/// Each module comes after those that it imports.
const MODULES: [&str; 13] = [
    include_str!("../../templates/report/dom.js"),
    include_str!("../../templates/report/log.js"),
    include_str!("../../templates/report/view.js"),
    include_str!("../../templates/report/words.js"),
    include_str!("../../templates/report/search.js"),
    include_str!("../../templates/report/attention.js"),
    include_str!("../../templates/report/effects.js"),
    include_str!("../../templates/report/prompt.js"),
    include_str!("../../templates/report/figures.js"),
    include_str!("../../templates/report/timeline.js"),
    include_str!("../../templates/report/list.js"),
    include_str!("../../templates/report/entry.js"),
    include_str!("../../templates/report/script.js"),
];

const DAYS_OF_A_WEEK: i64 = 7;

/// What the page shows, and what `--format json` prints.
#[derive(Serialize)]
pub struct Report<'a> {
    name: Option<String>,
    today: NaiveDate,
    ladder: Vec<Rung>,
    stats: Stats,
    /// Newest first.
    entries: Vec<EntryView>,
    /// The counted entries of today and the six days before.
    this_week: Vec<EntryId>,
    /// Of the entries that have any.
    links: BTreeMap<&'a EntryId, Linked<'a>>,
    #[serde(flatten)]
    evidence: traces::Evidence,
    audit: attention::Attention,
    prompts: Vec<prompts::Blamed>,
    /// The files that could not be read as entries, and so are in no figure.
    pub skipped: Vec<String>,
    #[serde(skip)]
    texts: Vec<Entry>,
    #[serde(skip)]
    log: &'a Log,
}

impl<'a> Report<'a> {
    pub fn of(
        workspace: &Workspace,
        log: &'a Log,
        audit: attention::Attention,
        stats: Stats,
    ) -> Result<Self> {
        let ids: Vec<_> = log.entries().rev().map(|head| &head.id).collect();
        let layout = &workspace.layout;
        let texts = read_entries(&workspace.tree, layout, log, &ids)?;
        let view = |entry: &Entry| EntryView::new(&entry.head, log, layout);
        let today = workspace.world.today;
        let home = workspace.tree.absolute(&layout.home);
        Ok(Self {
            name: home.file_name().map(|name| name.display().to_string()),
            today,
            ladder: method::ladder(),
            entries: texts.iter().map(view).collect(),
            this_week: this_week(&stats, today),
            links: links(log),
            evidence: traces::Evidence::of(workspace, &texts),
            prompts: prompts::of(workspace)?,
            skipped: workspace.skipped_entries(log),
            audit,
            stats,
            texts,
            log,
        })
    }

    /// What the user should hear of at once, beside the skipped files.
    pub fn notes(&self) -> &[String] {
        &self.audit.notes
    }

    /// All of it, masked. Each entry gets its prose as `html` afterwards, from masked text, since a
    /// mark in place of a tag's end would make markup of a user's words.
    fn data(&self) -> Value {
        let mut data = secret::shown_value(json!(self));
        let log = self.log;
        let html = |entry| prose::of(entry, log);
        let proses: Vec<_> = self.texts.par_iter().map(html).collect();
        for (position, prose) in proses.into_iter().enumerate() {
            data["entries"][position]["html"] = prose.into();
        }
        data
    }

    pub fn json(&self) -> String {
        format!("{:#}\n", self.data())
    }

    pub fn page(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Data {
            #[serde(flatten)]
            report: Value,
            search: Portable,
        }
        let data = Data {
            report: self.data(),
            search: Portable::of(&self.texts),
        };
        let json = serde_json::to_string(&data).map_err(unwritable)?;
        // With no `<` left, nothing in the data can end its element.
        let json = json.replace('<', "\\u003c");
        let page = PAGE.replace("/* style */", STYLE);
        let page = page.replace("/* script */", &script());
        Ok(page.replacen("/* data */", &json, 1))
    }
}

fn unwritable(cause: serde_json::Error) -> Error {
    Error::new(format!("cannot write the report: {cause}"))
}

fn this_week(stats: &Stats, today: NaiveDate) -> Vec<EntryId> {
    let entries = stats.entries.iter();
    let recent = entries.filter(|entry| (today - entry.date).num_days() < DAYS_OF_A_WEEK);
    recent.map(|entry| entry.id.clone()).collect()
}

fn links(log: &Log) -> BTreeMap<&EntryId, Linked<'_>> {
    let links = Links::new(log);
    let all = log.entries().map(|head| (&head.id, links.of(head)));
    all.filter(|(_, linked)| *linked != Linked::default())
        .collect()
}

/// The modules as one, since a single file has nothing to import from.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let own: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    own.join("\n")
}
