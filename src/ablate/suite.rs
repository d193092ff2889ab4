//! One run of the user's evals.

use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use hcl_base::error::{Error, Result};
use hcl_base::shell::{self, Failure};
use hcl_evidence::ablation::{Counts, Run};
use hcl_evidence::eval::own_name;

use crate::evidence::eval;
use crate::request::input;
use crate::workspace::Workspace;

/// How to run the user's evals.
pub struct Suite<'a> {
    pub workspace: &'a Workspace,
    pub command: &'a str,
    pub timeout: Duration,
    pub reader: eval::ResultReader<'a>,
}

impl Suite<'_> {
    /// The run ends early once `stop` is set. Its files are gone when this returns.
    pub(super) fn run(&self, prompt: &str, cases: &[String], stop: &AtomicBool) -> Result<Run> {
        let unwritable = |cause| Error::io("write", "a temporary file", &cause);
        let folder = tempfile::tempdir().map_err(unwritable)?;
        make_private(folder.path()).map_err(unwritable)?;
        let prompt_file = folder.path().join("prompt.txt");
        let cases_file = folder.path().join("cases.txt");
        let results_file = folder.path().join("results.json");
        let case_lines: String = cases.iter().map(|case| format!("{case}\n")).collect();
        std::fs::write(&prompt_file, prompt).map_err(unwritable)?;
        std::fs::write(&cases_file, case_lines).map_err(unwritable)?;
        let env = [
            ("HCL_PROMPT", prompt_file.as_path()),
            ("HCL_CASES", cases_file.as_path()),
            ("HCL_RESULTS", results_file.as_path()),
        ];
        let here = &self.workspace.world.folder;
        let failure = match shell::run_until(self.command, here, self.timeout, &env, stop) {
            Ok(_) => None,
            // A test runner exits 1 when a case fails, so the results that it has still count.
            Err(Failure::Finished(why)) => Some(why),
            Err(Failure::CutShort(why)) => return Ok(lost(why)),
        };
        if !results_file.exists() {
            let why = failure.unwrap_or("it wrote nothing to $HCL_RESULTS".to_owned());
            return Ok(lost(why));
        }
        Ok(match self.read(&results_file, cases) {
            Ok(counts) => Run { counts, failure },
            Err(error) => lost(error.message),
        })
    }

    fn read(&self, file: &Path, cases: &[String]) -> Result<Counts> {
        let side = input::runs(&self.workspace.world, &file.to_string_lossy())?;
        let results = self.reader.results(&[side], &mut Vec::new())?;
        let all: Vec<_> = results
            .cases
            .iter()
            .map(|(name, _)| own_name(name).to_owned())
            .collect();
        let wanted = if cases.is_empty() { &all } else { cases };
        let mut counts = Counts::new();
        for name in wanted {
            counts.extend(results.count(name).map(|count| (name.clone(), count)));
        }
        Ok(counts)
    }
}

fn lost(why: String) -> Run {
    Run {
        counts: Counts::new(),
        failure: Some(why.trim_end_matches([' ', '.']).to_owned()),
    }
}

/// A prompt, and what a run says of its errors, may be secret.
#[cfg(unix)]
pub(super) fn make_private(folder: &Path) -> io::Result<()> {
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
}

/// Elsewhere a folder takes the rights of the one that holds it.
#[cfg(not(unix))]
pub(super) fn make_private(_folder: &Path) -> io::Result<()> {
    Ok(())
}
