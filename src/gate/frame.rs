//! Which commits a check is judged against.

use super::event::{self, Event};
use super::{Gate, State, history, trunk};
use crate::changelog::Freeze;
use crate::error::{Error, Result};
use crate::git::Id;

pub struct Frame {
    /// `HEAD`, then what is being merged into it.
    pub heads: Vec<Id>,
    pub base: Option<Id>,
    /// What this commit holds keeps its id and its pointer in any merge.
    pub protected: Option<Id>,
    /// Those of `heads` whose faults are not this commit's doing.
    pub blameless: Vec<Id>,
}

impl Gate<'_> {
    pub(super) fn frame(&self, state: State, base: Option<&str>) -> Result<Frame> {
        let (repo, heads) = (self.repo, trunk::heads(self.repo)?);
        let trunk = || self.trunk_for_base();
        let shared = |other: Id| {
            repo.merge_base(other, &heads)?.ok_or_else(|| {
                Error::new(format!(
                    "HEAD shares no history with the base, {}",
                    other.short()
                ))
                .hint("pass another `--base`")
            })
        };
        let by_merge = self.config.freeze == Freeze::Merge;
        let named = base.map(|base| repo.resolve(base)).transpose()?;
        let Some(&head) = heads.first() else {
            return Ok(Frame {
                heads,
                base: None,
                protected: None,
                blameless: Vec::new(),
            });
        };
        let mut blameless = Vec::new();
        let (base, protected) = if state.is_staged() {
            // Only a merge can rename an entry, so a plain commit need not look for the trunk.
            let trunk = if by_merge {
                Some(trunk()?)
            } else {
                (heads.len() > 1).then(|| trunk().ok()).flatten()
            };
            let fork = trunk
                .as_ref()
                .map(|trunk| trunk.fork(repo))
                .transpose()?
                .flatten();
            blameless.extend(fork.into_iter().chain((!by_merge).then_some(head)));
            (if by_merge { fork } else { Some(head) }, fork)
        } else {
            match named.map_or_else(
                || event::read(repo, self.env, head),
                |named| Ok(Some(Event::Merge(named))),
            )? {
                Some(Event::Merge(target)) => (Some(shared(target)?), Some(shared(target)?)),
                Some(Event::Push(before)) if trunk()?.holds(repo, before)? => {
                    (Some(before), Some(before))
                }
                // On another branch, `before` would freeze entries in review, and make a merged trunk's entries new.
                Some(Event::Push(before)) => {
                    let fork = trunk()?.fork(repo)?;
                    let usable =
                        !by_merge && fork.map_or(Ok(true), |fork| repo.contains(before, fork))?;
                    (if usable { Some(before) } else { fork }, fork)
                }
                None => trunk()?.fork(repo).map(|fork| (fork, fork))?,
            }
        };
        Ok(Frame {
            heads,
            base,
            protected,
            blameless,
        })
    }

    pub(super) fn baseline(&self, frame: &Frame, state: State) -> Result<Option<Id>> {
        let Some(written) = &self.config.baseline else {
            return Ok(None);
        };
        let refuse = |why: &str, hint: &str| {
            Err(Error::new(format!("the baseline, {written}, {why}"))
                .within(self.layout.config())
                .hint(hint))
        };
        // On a push to another branch the base is that branch's own past, which excuses nothing.
        let base = frame
            .protected
            .filter(|_| !state.is_staged())
            .or(frame.base);
        match (
            self.repo.find_hash(written.trim()),
            self.repo.shallow_boundary().first(),
            base,
        ) {
            (Some(baseline), _, Some(base)) if self.repo.contains(base, baseline)? => {
                Ok(Some(baseline))
            }
            (_, Some(_), _) if state.is_staged() => Ok(None),
            (None, Some(boundary), _) => Err(history::shallow_error(*boundary)),
            (None, ..) => refuse(
                "is not the hash of a commit here",
                "write the hash of a commit on the trunk",
            ),
            (Some(_), ..) => refuse(
                "is not the base or one of its ancestors, so a change could excuse its own edit",
                "name a commit that is already on the trunk",
            ),
        }
    }
}
