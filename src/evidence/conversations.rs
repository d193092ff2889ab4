//! Reads many traces, and keeps the failures of each.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};

use hcl_base::error::{Error, Result};
use hcl_base::text::count;
use hcl_base::tree::Limit;
use hcl_evidence::trace::census::{self, Conversation, Occurrence, Uncounted};
use hcl_evidence::trace::{self, Identity, Turns};
use rayon::prelude::*;

use crate::request::input;
use crate::workspace::World;

const HINT: &str = "give trace files, or folders of them";

pub struct Conversations {
    /// In the order of their files' names.
    pub all: Vec<Conversation>,
    /// How many more only replay these.
    pub replays: usize,
    /// Each file with its reason.
    pub unreadable: Vec<(String, String)>,
}

/// One error in one conversation.
pub struct Sighting<'a> {
    /// Its place among all.
    pub position: usize,
    pub conversation: &'a Conversation,
    pub turns: Turns,
    pub loops: bool,
}

impl Conversations {
    /// `progress` is told how many files of how many are done.
    pub fn read(
        world: &World,
        paths: &[String],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self> {
        let mut files = BTreeSet::new();
        for path in paths {
            if path != "-" && !world.folder.join(path).exists() {
                return Err(Error::new(format!("there is no {path}")).hint(HINT));
            }
            files.extend(input::files_under(world, path, |_| true)?);
        }
        if files.is_empty() {
            return Err(Error::new(format!("there is no file in {}", paths.join(", "))).hint(HINT));
        }
        let done = AtomicUsize::new(0);
        let read = |file: &String| {
            let found = read_file(world, file);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            found
        };
        let readings: Vec<_> = files.par_iter().map(read).collect();
        let mut found = Vec::new();
        let mut unreadable = Vec::new();
        for (file, reading) in files.into_iter().zip(readings) {
            match reading {
                Ok(readings) => found.extend(readings),
                Err(error) => unreadable.push((file, error.message)),
            }
        }
        let with_replays = found.len();
        let all = census::count_once(found);
        Ok(Self {
            replays: with_replays - all.len(),
            all,
            unreadable,
        })
    }

    /// A failure may have stood in what was left out.
    pub fn gaps(&self) -> Option<String> {
        let with_gaps = self.all.iter().filter(|one| one.has_gaps).count();
        let conversations = count(with_gaps, "conversation");
        (with_gaps > 0)
            .then(|| format!("damaged or unknown records were left out of {conversations}"))
    }

    /// What the figures leave out, besides unreadable files.
    pub fn notes(&self) -> Vec<String> {
        let example = self.all.iter().find(|one| one.has_gaps);
        let gaps = self.gaps().zip(example);
        let mut notes =
            Vec::from_iter(gaps.map(|(gaps, one)| format!("{gaps}, as in {}", one.file)));
        if self.replays > 0 {
            let replays = count(self.replays, "replay");
            notes.push(format!("passed over {replays} of other conversations"));
        }
        notes
    }

    /// Where each error occurs, once for a conversation.
    pub fn sightings(&self) -> HashMap<&Identity, Vec<Sighting<'_>>> {
        let mut sightings: HashMap<_, Vec<_>> = HashMap::new();
        for (position, conversation) in self.all.iter().enumerate() {
            for found in &conversation.failures {
                for (identity, turn) in &found.variants {
                    let sighting = Sighting::of(position, conversation, found, *turn);
                    sightings.entry(identity).or_default().push(sighting);
                }
            }
        }
        sightings
    }
}

impl<'a> Sighting<'a> {
    fn of(position: usize, conversation: &'a Conversation, kind: &Occurrence, turn: usize) -> Self {
        let loops = kind.loops && (kind.variants.len() == 1 || kind.turns.contains(turn));
        Self {
            position,
            conversation,
            turns: if loops {
                kind.turns
            } else {
                Turns {
                    from: turn,
                    to: turn,
                }
            },
            loops,
        }
    }
}

fn read_file(world: &World, file: &str) -> Result<Vec<Uncounted>> {
    let traces = trace::read(&input::read(world, file, Limit::EVIDENCE)?)?;
    let traces = traces.ok_or_else(|| Error::new("it is in no trace format that hcl knows"))?;
    Ok(Uncounted::all_of(file, &traces))
}
