//! Follows each rule of a file back through git: across rewordings and merges, into the file that
//! it came from, and over a time in which it was gone.

use std::collections::HashMap;
use std::rc::Rc;

use hcl_base::error::Result;
use hcl_base::tree::{Limit, RepoPath, Tree, digest};
use hcl_prompt::extract;
use hcl_prompt::source::Source;
use serde::Serialize;

use super::elsewhere::{Holder, Search};
use super::parsed::Parsed;
use super::sieve::Edit;
use super::text::real;
use super::trail::{At, MOST_STEPS, RuleWording, Trail, Wordings};
use super::version::{PromptVersion, RuleText};
use super::walks::Walks;
use crate::cache::Cache;
use crate::coverage::authors::Authors;
use crate::git::{Graph, Id, Repo};

/// A rule that seems new in a file that it has since left is looked for in so many older versions.
const MOST_VERSIONS_ELSEWHERE: usize = 30;

/// The history of one file, from one commit back.
struct Stretch {
    tip: Id,
    source: Source,
    trails: Vec<Trail>,
}

pub struct History<'a> {
    repo: &'a Repo,
    cache: Cache,
    search: Search<'a>,
    parsed: Parsed<'a>,
    walks: Walks<'a>,
    wordings: Wordings<'a>,
    stretches: Vec<Stretch>,
}

impl<'a> History<'a> {
    pub fn new(repo: &'a Repo, authors: &'a Authors<'a>, cache: Cache) -> Self {
        Self {
            repo,
            cache: cache.within("wordings"),
            search: Search::new(repo),
            parsed: Parsed::new(repo),
            walks: Walks::new(repo),
            wordings: Wordings {
                authors,
                found: Vec::new(),
            },
            stretches: Vec::new(),
        }
    }

    /// The wordings of some rules of a file in the work tree, each newest first.
    pub fn wordings(
        &mut self,
        source: &Source,
        version: &PromptVersion,
        rules: &[Rc<RuleText>],
    ) -> Result<Vec<Vec<RuleWording>>> {
        self.wordings.found = rules.iter().map(|_| Vec::new()).collect();
        let trail = |(position, rule): (usize, &Rc<RuleText>)| Trail {
            position,
            rule: rule.clone(),
            lost_after: None,
            moves: 0,
            misses: 0,
        };
        let trails = rules.iter().enumerate().map(trail).collect();
        let head = self.repo.head()?;
        let committed = self.parsed.version(head, source)?;
        let at = At {
            commit: None,
            source,
            version,
        };
        let trails = self.pass(&at, trails, &[committed])?.remove(0);
        // Unlike HEAD, it stays the same while commits leave the file alone.
        let tip = head.map(|head| self.repo.last_change(head, &source.path));
        if let Some(tip) = tip.transpose()?.flatten() {
            self.go_on(tip, source.clone(), trails);
        }
        self.follow_all(source)
    }

    /// The cache keeps the last question about each source, with its answer.
    fn follow_all(&mut self, source: &Source) -> Result<Vec<Vec<RuleWording>>> {
        let name = format!("{:016x}", digest_of(&(&source.path, &source.name)));
        let question = self.question();
        if let Some((asked, wordings)) = self.cache.load::<(u64, _)>(&name)
            && asked == question
        {
            self.stretches.clear();
            return Ok(wordings);
        }
        while let Some(stretch) = self.take_newest() {
            self.follow(stretch.tip, stretch.source, stretch.trails)?;
        }
        let wordings = std::mem::take(&mut self.wordings.found);
        if !self.repo.has_lacked_an_object() {
            self.cache.store(&name, &(question, &wordings));
        }
        Ok(wordings)
    }

    /// A digest of all that the rest of the search depends on.
    fn question(&self) -> u64 {
        let mut trails = Vec::new();
        for stretch in &self.stretches {
            let place = (stretch.tip, &stretch.source.path, &stretch.source.name);
            let asked = |trail: &Trail| {
                let state = (trail.position, trail.lost_after, trail.moves);
                digest_of(&(place, state, &trail.rule.text))
            };
            trails.extend(stretch.trails.iter().map(asked));
        }
        let entries = self.wordings.authors.entries.iter();
        let entries: Vec<_> = entries.map(|entry| digest(entry.text.as_bytes())).collect();
        let shallow = self.repo.shallow_boundary();
        digest_of(&(trails, &self.wordings.found, entries, shallow))
    }

    fn go_on(&mut self, tip: Id, source: Source, trails: Vec<Trail>) {
        if !trails.is_empty() {
            self.stretches.push(Stretch {
                tip,
                source,
                trails,
            });
        }
    }

    /// Older stretches may then join it, and no file is walked more often than it must be.
    fn take_newest(&mut self) -> Option<Stretch> {
        let day = |at: &usize| self.repo.day(self.stretches[*at].tip).ok();
        let newest = (0..self.stretches.len()).max_by_key(day)?;
        Some(self.stretches.remove(newest))
    }

    fn follow(&mut self, tip: Id, source: Source, trails: Vec<Trail>) -> Result<()> {
        let graph = self.walks.graph(tip, &source.path)?;
        let Some((newest, _)) = graph.first() else {
            return Ok(());
        };
        let mut waiting = self.joining(&source, &graph)?;
        waiting.entry(*newest).or_default().extend(trails);
        for (commit, parents) in &graph {
            let mut trails = waiting.remove(commit).unwrap_or_default();
            for trail in &mut trails {
                trail.misses += usize::from(trail.moves > 0 && trail.lost_after.is_some());
            }
            trails.retain(|trail| trail.misses <= MOST_VERSIONS_ELSEWHERE);
            if trails.is_empty() {
                continue;
            }
            if let Some(parent) = parents.first()
                && self.leaves_alone(*commit, *parent, &source.path, &trails)?
            {
                waiting.entry(*parent).or_default().extend(trails);
                continue;
            }
            let mut earlier = Vec::new();
            for parent in parents {
                earlier.push(self.parsed.version(Some(*parent), &source)?);
            }
            // An only parent that has every rule leaves no question open.
            if let Some(first) = earlier.first()
                && trails.iter().all(|trail| first.has(&trail.rule))
                && parents.len() == 1
            {
                let kept = self.wordings.take_whole(&mut trails, first);
                waiting.entry(parents[0]).or_default().extend(kept);
                continue;
            }
            let version = self.parsed.version(Some(*commit), &source)?;
            let at = At {
                commit: Some(*commit),
                source: &source,
                version: &version,
            };
            for (parent, trails) in parents.iter().zip(self.pass(&at, trails, &earlier)?) {
                waiting.entry(*parent).or_default().extend(trails);
            }
            for next in &self.stretches {
                self.walks.foresee(next.tip, &next.source.path)?;
            }
        }
        Ok(())
    }

    /// Whether a commit to a program surely changed none of these rules.
    fn leaves_alone(
        &self,
        commit: Id,
        parent: Id,
        path: &RepoPath,
        trails: &[Trail],
    ) -> Result<bool> {
        if !extract::is_source(path.as_str()) {
            return Ok(false);
        }
        let content = |commit| -> Result<_> {
            let tree = self.repo.tree_at(Some(commit))?;
            Ok(tree.text(path, Limit::TEXT).ok().flatten())
        };
        let Some((old, new)) = content(parent)?.zip(content(commit)?) else {
            return Ok(false);
        };
        let edit = Edit::between(&old, &new);
        Ok(!trails.iter().any(|trail| edit.may_touch(&trail.rule.text)))
    }

    /// Takes up the other stretches that lead into a graph, since each walk of git's is dear. One
    /// joins at the oldest commit that has the file as its tip does.
    fn joining(&mut self, source: &Source, graph: &Graph) -> Result<HashMap<Id, Vec<Trail>>> {
        let mut waiting: HashMap<_, Vec<_>> = HashMap::new();
        if self.stretches.iter().all(|other| other.source != *source) {
            return Ok(waiting);
        }
        let repo = self.repo;
        let blob = |commit| -> Result<_> {
            let item = repo.tree_at(Some(commit))?.item(&source.path)?;
            Ok(item.map(|item| item.id))
        };
        let mut oldest = HashMap::new();
        for (commit, _) in graph {
            oldest.insert(blob(*commit)?, *commit);
        }
        for other in std::mem::take(&mut self.stretches) {
            match oldest.get(&blob(other.tip)?) {
                Some(commit) if other.source == *source => {
                    waiting.entry(*commit).or_default().extend(other.trails);
                }
                _ => self.stretches.push(other),
            }
        }
        Ok(waiting)
    }

    /// Gives each rule to the first parent that has it, or else to one that has an earlier wording.
    /// The others came from another file, or seem new.
    fn pass(
        &mut self,
        at: &At,
        mut trails: Vec<Trail>,
        parents: &[Rc<PromptVersion>],
    ) -> Result<Vec<Vec<Trail>>> {
        let mut passed = Vec::new();
        for parent in parents {
            passed.push(self.wordings.take_same(at, &mut trails, parent));
        }
        for (parent, passed) in parents.iter().zip(&mut passed) {
            passed.extend(self.wordings.take_reworded(at, &mut trails, parent));
            passed.extend(Wordings::take_restored(at, &mut trails, parent));
        }
        let is_new_file = parents.iter().all(|parent| parent.rules.is_empty());
        let seems_new = |trail: &Trail| is_new_file || trail.lost_after.is_none();
        if trails.iter().any(seems_new) {
            let is_new = |rule: &&Rc<RuleText>| parents.iter().all(|parent| !parent.has(rule));
            let new: Vec<_> = at.version.rules.iter().filter(is_new).cloned().collect();
            self.look_elsewhere(at, &mut trails, &new, is_new_file)?;
        }
        for trail in &mut trails {
            self.wordings.lose(at, trail);
        }
        if is_new_file && let Some((parent, target)) = self.former_target(at)? {
            self.go_on(parent, target, trails);
        } else if let Some(first) = passed.first_mut() {
            first.extend(trails);
        }
        Ok(passed)
    }

    /// If a file was a symlink until here, the commit before and where it led. The target may be
    /// long gone, and its history is still the file's.
    fn former_target(&self, at: &At) -> Result<Option<(Id, Source)>> {
        let parent = match at.commit {
            Some(commit) => self.repo.first_parent(commit)?,
            None => self.repo.head()?,
        };
        let path = real(&self.repo.tree_at(parent)?, &at.source.path);
        let parent = parent.filter(|_| path != at.source.path);
        Ok(parent.map(|parent| (parent, Source { path, name: None })))
    }

    /// Hands rules on to the files that held them. All that is `new` here is looked for, so that a
    /// rule's story does not depend on which others were asked for.
    fn look_elsewhere(
        &mut self,
        at: &At,
        trails: &mut Vec<Trail>,
        new: &[Rc<RuleText>],
        is_new_file: bool,
    ) -> Result<()> {
        let holders =
            self.search
                .holders(&mut self.parsed, at.commit, at.source, new, is_new_file)?;
        for holder in &holders {
            let may_move = |trail: &mut Trail| {
                trail.moves < MOST_STEPS && (holder.is_predecessor || trail.rule.is_distinctive())
            };
            let mut free: Vec<_> = trails.extract_if(.., may_move).collect();
            let mut moved = self.wordings.take_same(at, &mut free, &holder.version);
            if holder.is_predecessor {
                moved.extend(self.wordings.take_reworded(at, &mut free, &holder.version));
            }
            if holder.is_predecessor && is_new_file {
                // What was already lost is looked for under the file's earlier name.
                moved.extend(free.extract_if(.., |trail| trail.lost_after.is_some()));
            }
            trails.extend(free);
            self.move_to(holder, moved);
        }
        // A rule that no file had in these words may have been edited as it was moved.
        for holder in &holders {
            let moved = self.wordings.take_moved(at, trails, &holder.given_up);
            self.move_to(holder, moved);
        }
        Ok(())
    }

    fn move_to(&mut self, holder: &Holder, mut trails: Vec<Trail>) {
        for trail in &mut trails {
            trail.moves += 1;
        }
        let source = Source {
            path: holder.path.clone(),
            name: None,
        };
        self.go_on(holder.commit, source, trails);
    }
}

fn digest_of(value: &impl Serialize) -> u64 {
    digest(&postcard::to_stdvec(value).expect("plain data can be encoded"))
}
