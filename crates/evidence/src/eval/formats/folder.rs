//! The files of one side. Some producers write a whole folder, with settings, transcripts and
//! copies beside the results.

use std::path::Path;

use hcl_base::error::{Error, Result};
use hcl_base::text::{self, regex};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::eval::how_read::{HowRead, Role};
use crate::eval::run::{Fields, Run};

type Read = Result<Option<Run>>;

/// The folders that producers wrote, each with the role of the file that shows it.
struct Folders<'a>(FxHashMap<&'a Path, Role>);

/// Takes each file with its name. `notes` gets how they were read, and which were passed over.
pub fn read_side(
    side: &str,
    files: &[(&str, &[u8])],
    flags: &Fields,
    usual: &Fields,
    notes: &mut Vec<String>,
) -> Result<Vec<Run>> {
    let read = |(_, bytes): &(&str, &[u8])| super::read(bytes, flags, usual);
    let reads: Vec<Read> = files.par_iter().map(read).collect();
    let names = files.iter().map(|(name, _)| *name);
    let folders = Folders::of(names.clone().zip(&reads));
    let mut runs = Vec::new();
    let mut others = Vec::new();
    for (name, read) in names.zip(reads) {
        if files.len() > 1 && folders.is_beside_results(Path::new(name), &read) {
            others.push(name);
            continue;
        }
        match read.map_err(|error| error.within(name))? {
            Some(run) if run.attempts.is_empty() => return Err(no_case(&run).within(name)),
            Some(run) => runs.push(with_task(run, name)),
            None => notes.push(format!("passed over {name}, which holds no eval results")),
        }
    }
    if runs.is_empty() {
        let error = Error::new("it is in no eval format that hcl knows").within(side);
        return Err(error.hint(
            "give JUnit XML, promptfoo's JSON, an Inspect log, a table of results as JSON or CSV, or a folder of them",
        ));
    }
    for reading in HowRead::by_kind(runs.iter().map(Run::how_read)) {
        notes.push(reading.words(side));
    }
    if !others.is_empty() {
        let others = text::some_of(others, 3);
        notes.push(format!("passed over the run's other files: {others}"));
    }
    Ok(runs)
}

impl<'a> Folders<'a> {
    fn of<'r>(files: impl Iterator<Item = (&'a str, &'r Read)>) -> Self {
        let mut folders = FxHashMap::default();
        for (name, read) in files {
            if let (Some(folder), Some(role)) = (Path::new(name).parent(), role(read)) {
                let known = folders.entry(folder).or_insert(role);
                *known = role.max(*known);
            }
        }
        Self(folders)
    }

    fn is_beside_results(&self, file: &Path, read: &Read) -> bool {
        let mut around = file.ancestors().filter_map(|folder| self.0.get(folder));
        match (role(read), read) {
            (Some(Role::Overview), _) => true,
            (Some(Role::Whole), _) => false,
            (Some(Role::Trial), _) => around.any(|role| *role == Role::Whole),
            // A damaged file of results must not pass for one of the others.
            (None, Err(_)) if is_named_as_results(file) => around.next() == Some(&Role::Trial),
            (None, _) => around.next().is_some(),
        }
    }
}

fn role(read: &Read) -> Option<Role> {
    read.as_ref().ok()?.as_ref()?.reading.role
}

fn file_name(file: &Path) -> &str {
    let name = file.file_name().and_then(|name| name.to_str());
    name.unwrap_or_default()
}

fn is_named_as_results(file: &Path) -> bool {
    regex!(r"^((results?|report|benchmark)\.json|samples_.*)$").is_match(file_name(file))
}

/// lm-eval numbers the cases of each task from 0, and names the task only in the file's name.
fn with_task(mut run: Run, name: &str) -> Run {
    let samples = regex!(r"^samples_(.+)_[0-9]{4}-[0-9]{2}-[0-9]{2}T");
    if let Some(found) = samples.captures(file_name(Path::new(name))) {
        for attempt in &mut run.attempts {
            attempt.task = found[1].to_owned();
        }
    }
    run
}

fn no_case(run: &Run) -> Error {
    let kind = run.reading.layout.unwrap_or(run.format);
    let hint = match run.reading.role {
        Some(Role::Overview) => "give its folder; lm-eval writes the cases with --log_samples",
        _ => "see whether the run finished, and logs its cases",
    };
    Error::new(format!("it is {kind}, but holds no case")).hint(hint)
}
