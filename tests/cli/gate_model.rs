//! Random histories, judged by the gate and by a small model. `HCL_SEEDS=200` runs more of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::support::*;

/// For each id: the text, and the pointer.
type Files = BTreeMap<String, (String, Option<String>)>;
/// For each id: every text with which it was first added, and the first pointer.
type Frozen = BTreeMap<String, (BTreeSet<String>, Option<String>)>;

/// The model: what one more commit freezes, given what its parents froze.
fn freeze(parents: &[Frozen], files: &Files) -> Frozen {
    let mut frozen = Frozen::new();
    for (id, (texts, pointer)) in parents.iter().flatten() {
        let known = frozen.entry(id.clone()).or_default();
        known.0.extend(texts.iter().cloned());
        if known.1.is_none()
            || (pointer.is_some() && files.get(id).is_some_and(|file| file.1 == *pointer))
        {
            known.1 = pointer.clone();
        }
    }
    for (id, (text, pointer)) in files {
        let known = frozen
            .entry(id.clone())
            .or_insert((BTreeSet::from([text.clone()]), pointer.clone()));
        if known.1.is_none() {
            known.1 = pointer
                .clone()
                .filter(|successor| files.contains_key(successor));
        }
    }
    frozen
}

fn model_passes(frozen: &Frozen, base: &Frozen, files: &Files) -> bool {
    let intact = frozen.iter().all(|(id, (texts, pointer))| {
        files
            .get(id)
            .is_some_and(|file| texts.iter().all(|text| *text == file.0) && file.1 == *pointer)
    });
    let respects_base = |(id, file): (&String, &(String, Option<String>))| match base.get(id) {
        Some((_, pointer)) => pointer.is_none() || *pointer == file.1,
        None => file.1.iter().all(|successor| files.contains_key(successor)),
    };
    intact && files.iter().all(respects_base)
}

struct Game {
    repo: Repo,
    dice: Dice,
    by_merge: bool,
    frozen: HashMap<String, Frozen>,
    moves: Vec<String>,
}

impl Game {
    /// The entries of a commit, or with `--untracked` those on disk.
    fn files(&self, place: &str) -> Files {
        let found = self.repo.sh(&format!(
            "git grep -hE -e '^(id:|superseded_by:|text) ' {place} -- harness_changelog/entries"
        ));
        let lines: Vec<_> = found
            .stdout
            .lines()
            .map(|line| line.split_once(' ').unwrap().1.to_owned())
            .collect();
        lines
            .chunks(3)
            .map(|file| {
                (
                    file[0].clone(),
                    (
                        file[2].clone(),
                        Some(file[1].clone()).filter(|id| id != "null"),
                    ),
                )
            })
            .collect()
    }

    fn present(&self) -> Files {
        self.files("--untracked")
    }

    fn frozen_at(&mut self, revision: &str) -> Frozen {
        let history = self.repo.git(&format!(
            "rev-list --topo-order --reverse --parents {revision}"
        ));
        let mut last = Frozen::new();
        for commits in history
            .lines()
            .map(|line| line.split(' ').collect::<Vec<_>>())
        {
            if !self.frozen.contains_key(commits[0]) {
                let parents = commits[1..].iter().take(if self.by_merge { 1 } else { 2 });
                let mut parents: Vec<_> =
                    parents.map(|parent| self.frozen[*parent].clone()).collect();
                if self.by_merge && commits.len() == 3 {
                    // What the other parent brings counts as it was there, unless the merge chose another pointer.
                    let (merged, mut brought) = (self.files(commits[0]), self.files(commits[2]));
                    brought.retain(|id, file| {
                        parents[0]
                            .get(id)
                            .is_none_or(|known| known.0.contains(&file.0))
                    });
                    for (id, file) in &merged {
                        let known = brought.entry(id.clone()).or_insert(file.clone());
                        if known.0 == file.0 && (file.1.is_some() || !parents[0].contains_key(id)) {
                            *known = file.clone();
                        }
                    }
                    parents = vec![freeze(&parents, &brought)];
                }
                self.frozen.insert(
                    commits[0].to_owned(),
                    freeze(&parents, &self.files(commits[0])),
                );
            }
            last = self.frozen[commits[0]].clone();
        }
        last
    }

    fn put(&self, id: &str, text: &str, pointer: Option<&str>) {
        let head = "date: 2026-03-14\nstatus: shipped\nkind: change\nimported_from: model";
        let pointer = pointer.unwrap_or("null");
        self.repo.write(
            &path_of(id),
            format!(
                "---\nid: {id}\nsuperseded_by: {pointer}\n{head}\n---\n# Title\n\ntext {text}\n"
            ),
        );
    }

    /// Compares the gate, with and without its cache, with the model. Returns the verdict.
    fn judge(&mut self) -> bool {
        let passes = self.repo.errors("").is_empty();
        assert_eq!(
            self.repo.env("HCL_NO_CACHE", "1").errors("").is_empty(),
            passes,
            "the cache: {:#?}",
            self.moves
        );
        let (base, files) = (self.repo.git("merge-base main HEAD"), self.present());
        // The model knows `freeze = "merge"` only where the base is on the trunk's own line.
        if !self.by_merge
            || self
                .repo
                .git("rev-list --first-parent main")
                .contains(&base)
        {
            let parent = self.frozen_at(if self.by_merge { &base } else { "HEAD" });
            let expected = model_passes(&freeze(&[parent], &files), &self.frozen_at(&base), &files);
            assert_eq!(
                passes,
                expected,
                "{:#?}\n{}",
                self.moves,
                self.repo.hcl("check").stdout
            );
        }
        passes
    }

    /// Runs git, and takes a conflict for "no".
    fn attempt(&mut self, command: &str) -> bool {
        self.moves.push(command.to_owned());
        let done = self.repo.sh(&format!("git {command}")).status == 0;
        if !done {
            self.repo.sh("git rebase --abort || git reset --hard").ok();
        }
        done
    }

    fn change(&mut self, turn: usize) {
        let (files, new) = (self.present(), format!("E-{turn:03}"));
        let ids: Vec<_> = files.keys().cloned().collect();
        let chosen = self.dice.pick(&ids).map(|id| (files[&id].clone(), id));
        let kind = self.dice.below(12);
        self.moves.push(format!("change {kind} of {chosen:?}"));
        match (kind, chosen) {
            (0, Some(((_, pointer), id))) => {
                self.put(&id, &format!("edited-{turn}"), pointer.as_deref())
            }
            (1, Some((_, id))) => drop(self.repo.sh(&format!("rm {}", path_of(&id))).ok()),
            (2, Some(((text, _), id))) => self.put(&id, &text, None),
            // To an entry that a later turn may add.
            (3, Some(((text, _), id))) => self.put(&id, &text, Some(&format!("E-{:03}", turn + 1))),
            (4..=6, Some(((text, _), id))) => {
                self.put(&id, &text, Some(&new));
                self.put(&new, "original", None);
            }
            _ => self.put(&new, "original", None),
        }
    }

    /// Lands the branch as a forge would, if its merge with the trunk passes.
    fn pull_request(&mut self, branch: &str) {
        self.attempt("checkout -q --detach main");
        let green = self.attempt(&format!("merge -q --no-ff --no-edit {branch}")) && self.judge();
        let checked = self.repo.git("rev-parse HEAD^{tree}");
        self.attempt("checkout -q main");
        let landings = [
            format!("merge -q --no-ff --no-edit {branch}"),
            format!("merge -q --squash {branch} && git commit -q --allow-empty -m Squash"),
            format!(
                "rebase -q main {branch} && git checkout -q main && git merge -q --ff-only {branch}"
            ),
        ];
        let (landing, before) = (
            self.dice.below(if self.by_merge { 2 } else { 3 }),
            self.repo.git("rev-parse main"),
        );
        if green
            && self.attempt(&landings[landing])
            && self.repo.git("rev-parse HEAD^{tree}") == checked
        {
            assert!(self.judge(), "the trunk turned red: {:#?}", self.moves);
            self.repo.passes(&format!("--base {before}"));
        }
    }

    fn play(&mut self, turn: usize) -> bool {
        let branch = self.dice.pick(&["one", "two"]).unwrap();
        let other = self.dice.pick(&["one", "two", "main", "main"]).unwrap();
        let on_trunk = self.repo.git("branch --show-current") == "main";
        match self.dice.below(14) {
            0..=2 => drop(self.attempt(&format!("checkout -q {other}"))),
            3 => drop(self.attempt(&format!(
                "merge -q --no-ff --no-edit -X {} {other}",
                ["ours", "theirs"][turn % 2]
            ))),
            4 if !on_trunk => drop(self.attempt("rebase -q main")),
            5 if self.repo.git("rev-list --count HEAD") != "2" => {
                self.attempt("revert --no-edit HEAD");
            }
            6 | 7 => self.pull_request(branch),
            _ => {
                self.change(turn);
                self.judge();
                self.repo.commit(&format!("Turn {turn}"));
            }
        }
        let passes = self.judge();
        if !passes && self.dice.below(3) > 0 {
            self.moves.push("restore".to_owned());
            self.repo.hcl("restore").ok();
            self.repo.commit("Restore");
            self.judge();
        }
        passes
    }
}

fn play_all(by_merge: bool) {
    let mut verdicts = BTreeSet::new();
    for seed in 0..std::env::var("HCL_SEEDS").map_or(3, |seeds| seeds.parse().unwrap()) {
        let repo = Repo::agent();
        let freeze = if by_merge { "merge" } else { "commit" };
        repo.write(
            CONFIG,
            format!("freeze = \"{freeze}\"\n[components]\n[rules]\nstale-index = \"off\"\n"),
        );
        repo.write(".gitignore", TOC);
        repo.commit("Start a log");
        repo.git("branch one && git checkout -qb two");
        let mut game = Game {
            repo,
            dice: Dice(seed),
            by_merge,
            frozen: HashMap::new(),
            moves: vec![format!("seed {seed}")],
        };
        verdicts.extend((0..30).map(|turn| game.play(turn)));
    }
    assert_eq!(verdicts.len(), 2, "the histories must both pass and fail");
}

#[test]
fn the_gate_agrees_with_the_model() {
    play_all(false);
}
