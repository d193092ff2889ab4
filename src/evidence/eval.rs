//! Reads eval results, and finds the entries behind their cases.

use hcl_base::error::Result;
use hcl_evidence::eval::{self, Comparison, Conventions, Directions, Fields, Report, Results, Run};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::entry::{Case, EntryId};
use crate::request::input::ResultFiles;
use crate::workspace::Workspace;

/// How to read results.
#[derive(Debug, Clone, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
#[group(id = "eval_options")]
pub struct Options {
    #[command(flatten)]
    #[serde(flatten)]
    pub fields: Fields,
    #[command(flatten)]
    #[serde(flatten)]
    pub directions: Directions,
}

/// Reads results as the flags say, and else as the config does. Each `notes` gets how the files
/// were read.
#[derive(Debug)]
pub struct ResultReader<'a> {
    options: &'a Options,
    usual: &'a Conventions,
}

impl<'a> ResultReader<'a> {
    pub fn new(workspace: &'a Workspace, options: &'a Options) -> Result<Self> {
        let usual = &workspace.config()?.results;
        Ok(Self { options, usual })
    }

    pub fn summarise(&self, side: &ResultFiles, notes: &mut Vec<String>) -> Result<Report> {
        Report::of(
            self.runs(side, notes)?,
            &self.options.directions,
            self.usual,
        )
    }

    pub fn compare(&self, sides: &[ResultFiles; 2], notes: &mut Vec<String>) -> Result<Comparison> {
        let before = self.runs(&sides[0], notes)?;
        let after = self.runs(&sides[1], notes)?;
        Comparison::of([&before, &after], &self.options.directions, self.usual)
    }

    pub fn results(&self, sides: &[ResultFiles], notes: &mut Vec<String>) -> Result<Results> {
        let mut runs = Vec::new();
        for side in sides {
            runs.extend(self.runs(side, notes)?);
        }
        Results::of(&runs, &self.options.directions, self.usual)
    }

    fn runs(&self, side: &ResultFiles, notes: &mut Vec<String>) -> Result<Vec<Run>> {
        let files = side.files.iter();
        let files: Vec<_> = files
            .map(|file| (&file.name[..], &file.bytes[..]))
            .collect();
        eval::read_side(
            &side.name,
            &files,
            &self.options.fields,
            &self.usual.fields,
            notes,
        )
    }
}

/// Each of some cases that a current entry is for or pins, with that entry's id and title. Without
/// a log there are none.
pub fn entries_behind(
    workspace: &Workspace,
    cases: &[String],
) -> Result<Vec<(String, EntryId, String)>> {
    if cases.is_empty() || !workspace.has_log() {
        return Ok(Vec::new());
    }
    let log = workspace.log()?;
    let mut found = Vec::new();
    for claim in log.claims() {
        let head = claim.head;
        for name in cases {
            let is_called = |case: &Case| Case::is_called(name, eval::own_name(&case.name));
            if claim.cases().iter().any(is_called)
                || claim.pins().iter().any(|pin| pin.is_case(name))
            {
                found.push((name.clone(), head.id.clone(), head.title.clone()));
            }
        }
    }
    Ok(found)
}
