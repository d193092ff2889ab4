//! What reading a prompt comes across besides its text.

use hcl_base::diagnostic::Diagnostic;
use hcl_base::tree::RepoPath;

use super::Origin;
use super::lint::structure::UNKNOWN_TEXT;

#[derive(Debug, Clone, Default)]
pub struct Provenance {
    /// Every file that the prompt depends on, whether or not it is there.
    pub files: Vec<RepoPath>,
    /// Those of them that only inform the model, such as an imported README.
    pub references: Vec<RepoPath>,
    /// The symlinks on the way to them, each with its target.
    pub links: Vec<(RepoPath, RepoPath)>,
    pub problems: Vec<Diagnostic>,
    pub notes: Vec<String>,
    /// The notes that name a part of the prompt which is not known.
    pub unknown: Vec<String>,
    /// The prompt is that of a request, a trace or a list of tools.
    pub is_captured: bool,
    /// It is all the prose of a code or data file, which may hold many prompts and their branches.
    pub is_collection: bool,
}

/// A part of a prompt that the model gets, and that `hcl` cannot show.
#[derive(Debug, Clone, PartialEq)]
pub struct Unknown {
    pub message: String,
    pub origin: Origin,
}

impl Unknown {
    pub fn expression(written: &str, origin: Origin) -> Self {
        let written = hcl_base::text::shorten(written, 60);
        Self {
            message: format!("the text of `{written}` is not known without running it"),
            origin,
        }
    }
}

impl Provenance {
    pub fn lacks(&mut self, Unknown { message, origin }: Unknown) {
        let note = format!("{}:{}: {message}", origin.file, origin.line);
        self.unknown.push(note.clone());
        self.notes.push(note);
        self.problems
            .push(UNKNOWN_TEXT.at(&origin.file, origin.line, message));
    }
}
