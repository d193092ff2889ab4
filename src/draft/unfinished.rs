//! An answer that was being typed when the wizard was stopped. Half a sentence must not be filed as
//! if it were whole, so a draft keeps it in a comment.

use std::fmt;

use hcl_base::text;

const START: &str = "# unfinished answer to \"";
const MIDDLE: &str = "\": ";

#[derive(Debug, Clone)]
pub struct Unfinished {
    pub question: String,
    pub typed: String,
}

impl Unfinished {
    /// Takes them out of a frontmatter's comments.
    pub(super) fn take_from(comments: &mut Vec<String>) -> Vec<Self> {
        let taken = comments.extract_if(.., |one| Self::read(one).is_some());
        taken.filter_map(|one| Self::read(&one)).collect()
    }

    fn read(comment: &str) -> Option<Self> {
        let (question, typed) = comment.strip_prefix(START)?.split_once(MIDDLE)?;
        Some(Self {
            question: question.to_owned(),
            typed: typed.to_owned(),
        })
    }
}

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let typed = text::one_line(&self.typed);
        write!(f, "{START}{}{MIDDLE}{typed}", self.question)
    }
}
