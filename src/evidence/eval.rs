//! Reads eval results, and finds the entries behind their cases.

use hcl_base::error::{Error, Result};
use hcl_evidence::eval::{self, Comparison, Conventions, Directions, Fields, Report, Results, Run};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::entry::{Case, EntryId};
use crate::request::input::{InputFile, ResultFiles};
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

/// Reads results as the flags say, and else as the config does. Each `notes` gets the files that
/// were passed over.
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
        let read = |file: &InputFile| {
            eval::read(&file.bytes, &self.options.fields, &self.usual.fields)
                .map_err(|error| error.within(&file.name))
        };
        let readings: Vec<_> = side.files.par_iter().map(read).collect();
        let mut runs = Vec::new();
        for (file, run) in side.files.iter().zip(readings) {
            match run? {
                Some(run) => runs.push(run),
                None => notes.push(format!(
                    "passed over {}, which holds no eval results",
                    file.name
                )),
            }
        }
        if runs.is_empty() {
            let error = Error::new("it is in no eval format that hcl knows").within(&side.name);
            return Err(error.hint(
                "give JUnit XML, promptfoo's JSON, an Inspect log, a table of results as JSON or CSV, or a folder of them",
            ));
        }
        Ok(runs)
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
