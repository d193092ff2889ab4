//! A prompt that review has renamed. Its entry's new wording quotes the change under the new name,
//! and not all of both files.

use crate::coverage::replay::join;
use crate::coverage::share_most;
use crate::coverage::text_diff::TextDiff;
use crate::entry::snippet::Snippet;

/// Positions in a list of diffs.
pub struct Renamed {
    from: usize,
    to: usize,
}

impl Renamed {
    /// A file that `others` quote too stays removed: only that answers their quotes.
    pub fn all(diffs: &[TextDiff], others: &[Snippet]) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        for (from, old) in diffs.iter().enumerate() {
            if !old.after.is_empty() || others.iter().any(|snippet| old.has(snippet)) {
                continue;
            }
            let text = join(&old.before);
            let is_successor = |to: &usize| {
                let new = &diffs[*to];
                let is_free = new.before.is_empty() && found.iter().all(|one| one.to != *to);
                is_free && new.file != old.file && share_most(&text, &join(&new.after))
            };
            let to = (0..diffs.len()).find(is_successor);
            found.extend(to.map(|to| Self { from, to }));
        }
        found
    }

    pub fn has(&self, position: usize) -> bool {
        [self.from, self.to].contains(&position)
    }

    /// Starts the new file from the old one's text, and says so.
    pub fn follow(&self, diffs: &mut [TextDiff]) -> String {
        diffs[self.to].before = std::mem::take(&mut diffs[self.from].before);
        let (from, to) = (&diffs[self.from].file, &diffs[self.to].file);
        format!("the entry now quotes {to}, which was {from}")
    }
}
