//! Asks for a line of text. What was typed when the wizard is stopped goes into the draft, and is
//! there again when the same question is next asked.

use hcl_base::error::Result;

use super::Wizard;
use crate::cli::questions::Line;
use crate::draft::Unfinished;
use crate::entry::is_placeholder;

impl Wizard<'_> {
    /// The answer starts out as `offered`, and may be empty.
    pub(super) fn edited(&mut self, label: &str, help: &str, offered: &str) -> Result<String> {
        let objection = &|_: &str| None;
        self.ask_line(
            &Line {
                label,
                help,
                objection,
            },
            offered,
        )
    }

    pub(super) fn optional(&mut self, label: &str, help: &str) -> Result<String> {
        self.edited(label, help, "")
    }

    pub(super) fn required(&mut self, label: &str, help: &str) -> Result<String> {
        self.checked(label, help, |_| None)
    }

    /// A required answer. `objection` says why one will not do.
    pub(super) fn checked(
        &mut self,
        label: &str,
        help: &str,
        objection: impl Fn(&str) -> Option<&'static str>,
    ) -> Result<String> {
        let objection = &|answer: &str| {
            if is_placeholder(answer) {
                return Some("This is required. Ctrl-C stops, and saves a draft");
            }
            objection(answer)
        };
        self.ask_line(
            &Line {
                label,
                help,
                objection,
            },
            "",
        )
    }

    fn ask_line(&mut self, line: &Line, offered: &str) -> Result<String> {
        let question = line.label.trim_end_matches(':').to_owned();
        let unfinished = &mut self.draft().unfinished;
        // "Change made in hooks" is "Change made" once the component is known.
        let resumed = unfinished
            .extract_if(.., |one| one.question.starts_with(&question))
            .next();
        let mut typed = resumed.map_or(offered.to_owned(), |one| one.typed);
        let asked = line.ask(&mut typed);
        let answer = typed.trim().to_owned();
        if asked.is_err() && !answer.is_empty() && typed != offered {
            unfinished.push(Unfinished { question, typed });
        }
        asked.map(|()| answer)
    }
}
