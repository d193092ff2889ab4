//! Random edits, entries, stashes, commits, rebases and squashes. After each step, `check`, `new`, `why` and the stop
//! hook must agree with a naive model of what is logged. `HCL_SEEDS` gives it more histories.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::*;

const PROMPT: usize = 0;
const CODE: usize = 1;
const PATHS: [&str; 2] = ["prompts/system.md", "agent/hooks.py"];
const COMPONENTS: [&str; 2] = ["--component=system-prompt", "--component=hooks"];

/// The trunk writes above these lines and the branch below them, so that a rebase has no conflict.
const DIVIDER: &str = "one\ntwo\nthree\n";

/// The branch's lines of one file. Every line is unique.
#[derive(Default)]
struct File {
    base: Vec<String>,
    logged: Vec<String>,
    now: Vec<String>,
    /// This branch's entries for it, each with the file as it found it logged.
    entries: Vec<(String, Vec<String>)>,
    /// The entry that wrote each line.
    authors: BTreeMap<String, String>,
    /// Some commit holds more than one entry's change, so a commit no longer tells which entry wrote a line of code.
    is_mixed: bool,
}

fn minus<'a>(lines: &'a [String], others: &[String]) -> BTreeSet<&'a str> {
    let kept = lines.iter().filter(|line| !others.contains(line));
    kept.map(String::as_str).collect()
}

impl File {
    fn is_pending(&self) -> bool {
        self.logged != self.now
    }

    /// The lines that differ from the base and that no entry quotes, as a diff has them.
    fn unquoted(&self) -> BTreeSet<String> {
        let added = minus(&self.now, &self.logged).into_iter();
        let removed = minus(&self.logged, &self.now).into_iter();
        let removed = removed.filter(|line| self.base.iter().any(|old| old == line));
        let removed = removed.map(|line| format!("-{line}"));
        removed
            .chain(added.map(|line| format!("+{line}")))
            .collect()
    }

    fn is_stale(&self) -> bool {
        let mut gone = minus(&self.logged, &self.now).into_iter();
        gone.any(|line| self.base.iter().all(|old| old != line))
    }

    /// Whether the file lacks all of its logged change, or just that of one entry.
    fn is_taken_back(&self) -> bool {
        let lacking = (
            minus(&self.logged, &self.now),
            minus(&self.now, &self.logged),
        );
        let befores = self.entries.iter().map(|(_, before)| before);
        let afters = befores.clone().skip(1).chain([&self.logged]);
        let mut changes = befores
            .zip(afters)
            .map(|(old, new)| (minus(new, old), minus(old, new)));
        self.is_pending() && (self.now == self.base || changes.any(|change| change == lacking))
    }

    fn credit(&mut self, id: &str) {
        for line in minus(&self.now, &self.logged) {
            self.authors.insert(line.to_owned(), id.to_owned());
        }
        self.logged = self.now.clone();
    }
}

struct World {
    repo: Repo,
    dice: Dice,
    files: [File; 2],
    uncommitted_entries: Vec<String>,
    steps: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Self {
        let repo = Repo::new();
        for path in PATHS {
            repo.write(path, DIVIDER);
        }
        repo.commit("Start\n\nHarness-Change: none");
        repo.git("checkout -qb work");
        Self {
            repo,
            dice: Dice(seed),
            files: Default::default(),
            uncommitted_entries: Vec::new(),
            steps: vec![format!("seed {seed}")],
        }
    }

    /// Random letters, so that no line looks like a rewording of another.
    fn line(&mut self) -> String {
        let mut word = || -> String {
            (0..6)
                .map(|_| (b'a' + self.dice.below(26) as u8) as char)
                .collect()
        };
        format!("Z{} {} {}.", word(), word(), word())
    }

    fn header(&self, file: usize) -> String {
        let text = self.repo.read(PATHS[file]);
        text[..text.find(DIVIDER).unwrap() + DIVIDER.len()].to_owned()
    }

    fn edit(&mut self, file: usize) {
        let line = self.line();
        let lines = &mut self.files[file].now;
        let at = self.dice.below(lines.len() + 1);
        match self.dice.below(4) {
            0 if at < lines.len() => drop(lines.remove(at)),
            1 if at < lines.len() => lines[at] = line,
            _ => lines.insert(at, line),
        }
        let body: String = lines.iter().map(|line| format!("{line}\n")).collect();
        self.repo.write(PATHS[file], self.header(file) + &body);
    }

    fn log(&mut self, file: usize) {
        if self.files[file].is_pending() {
            let run = self.repo.new_entry("A fix", &[COMPONENTS[file], "--json"]);
            let id = run.ok().json()["id"].as_str().unwrap().to_owned();
            let file = &mut self.files[file];
            file.is_mixed |= file
                .entries
                .iter()
                .any(|(id, _)| self.uncommitted_entries.contains(id));
            file.entries.push((id.clone(), file.logged.clone()));
            file.credit(&id);
            self.uncommitted_entries.push(id);
        }
    }

    fn amend(&mut self, file: usize) {
        let model = &mut self.files[file];
        let Some((id, before)) = model.entries.last().cloned() else {
            return;
        };
        if self.uncommitted_entries.contains(&id) && before != model.now {
            let entry = self.repo.run(&["amend", &id, "--json"]).ok().json();
            if file == PROMPT {
                assert_quotes(&entry, &before, &model.now, &self.steps);
            }
            model.credit(&id);
        }
    }

    fn commit(&mut self) {
        self.repo.commit("Work");
        for file in &mut self.files {
            let is_logged = |(id, _): &(String, _)| self.uncommitted_entries.contains(id);
            file.is_mixed |= file.is_pending() && file.entries.iter().any(is_logged);
        }
        self.uncommitted_entries.clear();
    }

    fn rebase(&mut self, file: usize) {
        self.commit();
        let line = self.line();
        self.repo.git("checkout -q main");
        self.repo.write(
            PATHS[file],
            format!("{line}\n{}", self.repo.read(PATHS[file])),
        );
        self.repo.commit("Theirs\n\nHarness-Change: none");
        self.repo.git("rebase -q main work");
    }

    fn squash(&mut self) {
        self.commit();
        self.repo.git("reset -q --soft main");
        self.repo.commit("Squashed");
        for file in &mut self.files {
            file.is_mixed = true;
        }
    }

    /// Only a branch that is all logged lands.
    fn land(&mut self) {
        self.log(PROMPT);
        self.log(CODE);
        self.squash();
        self.repo
            .git("branch -f main && git commit -q --allow-empty -m Next");
        for file in &mut self.files {
            file.base = file.now.clone();
            file.entries.clear();
            file.is_mixed = false;
        }
    }

    fn step(&mut self) {
        let file = self.dice.below(3) / 2;
        let step = self.dice.below(16);
        self.steps.push(format!("step {step} on {}", PATHS[file]));
        match step {
            0..=5 => self.edit(file),
            6..=8 => self.log(file),
            9 => self.amend(file),
            10 => drop(self.repo.sh("git stash -uq; git stash pop -q || true")),
            11 | 12 => self.commit(),
            13 => self.rebase(file),
            14 => self.squash(),
            _ => self.land(),
        }
    }

    fn needs_entry(&self, file: usize) -> bool {
        let model = &self.files[file];
        match (model.entries.is_empty(), file) {
            (true, _) => model.now != model.base,
            (false, PROMPT) => !model.unquoted().is_empty(),
            (false, _) => false,
        }
    }

    fn assert_check(&self) {
        let found = self.repo.diagnostics("");
        let of = |rule: &'static str| found.iter().filter(move |found| found["rule"] == rule);
        for (file, path) in PATHS.iter().enumerate() {
            let unlogged = of("unlogged-change").find(|found| found["path"] == *path);
            assert_eq!(
                unlogged.is_some(),
                self.needs_entry(file),
                "{found:#?}{:#?}",
                self.steps
            );
            if let Some(unlogged) = unlogged.filter(|_| file == PROMPT) {
                let lines = unlogged["diff"]
                    .as_str()
                    .unwrap()
                    .lines()
                    .map(str::to_owned);
                assert_eq!(
                    lines.collect::<BTreeSet<_>>(),
                    self.files[file].unquoted(),
                    "{:#?}",
                    self.steps
                );
            }
        }
        let is_stale = of("stale-snippet").next().is_some();
        assert_eq!(
            is_stale,
            self.files[PROMPT].is_stale() || self.files[CODE].is_taken_back(),
            "{found:#?}{:#?}",
            self.steps
        );
    }

    fn assert_new(&self, file: usize) {
        let model = &self.files[file];
        let run = self
            .repo
            .new_entry("Next", &[COMPONENTS[file], "--dry-run", "--json"]);
        let entry = run.json();
        let is_offered = entry["files_changed"] == json!([PATHS[file]]);
        // Code that is back as the base has it, and that no commit ever held, leaves nothing to log.
        if file == PROMPT || model.now != model.base {
            assert_eq!(is_offered, model.is_pending(), "{run:?}{:#?}", self.steps);
        }
        if is_offered && file == PROMPT {
            assert_quotes(&entry, &model.logged, &model.now, &self.steps);
        }
    }

    fn assert_why(&mut self, file: usize) {
        let above = self.header(file).lines().count();
        let model = &self.files[file];
        let Some(line) = self.dice.pick(&model.now) else {
            return;
        };
        let number = above + 1 + model.now.iter().position(|other| *other == line).unwrap();
        let answer = self
            .repo
            .hcl(&format!("why {}:{number} --json", PATHS[file]))
            .ok()
            .json();
        let entries = answer["entries"].as_array().unwrap().iter();
        let named: Vec<_> = entries.map(|entry| entry["id"].as_str().unwrap()).collect();
        let author: Vec<_> = model
            .authors
            .get(&line)
            .map(String::as_str)
            .into_iter()
            .collect();
        if file == PROMPT {
            assert_eq!(named, author, "{answer:#}{:#?}", self.steps);
        } else if !model.is_mixed && !model.is_pending() && !model.base.contains(&line) {
            assert!(named.contains(&author[0]), "{answer:#}{:#?}", self.steps);
        }
    }

    fn assert_stop_hook(&self, file: usize) {
        let send = |mut event: Value| {
            event["session_id"] = json!(self.steps.len().to_string());
            event["cwd"] = json!(self.repo.folder);
            self.repo
                .feed(HCL, &["hook", "claude"], &event.to_string())
                .ok()
                .stdout
        };
        send(
            json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": PATHS[file]}}),
        );
        let said = send(json!({"hook_event_name": "Stop"}));
        assert_eq!(
            said.contains("covers your change"),
            self.needs_entry(file),
            "{said}{:#?}",
            self.steps
        );
        assert_eq!(
            said.contains("stale-snippet"),
            self.repo.errors("").contains(&"stale-snippet".to_owned()),
            "{said}{:#?}",
            self.steps
        );
    }
}

/// An entry's snippets must hold exactly the lines that left and the lines that came.
#[track_caller]
fn assert_quotes(entry: &Value, old: &[String], new: &[String], steps: &[String]) {
    let change = entry["sections"]["Change made"].as_str().unwrap();
    let mut sides = [BTreeSet::new(), BTreeSet::new()];
    for (position, block) in change.split("```text\n").skip(1).enumerate() {
        let content = block.split("```").next().unwrap();
        // An empty side is one empty line.
        let lines = content.strip_suffix('\n').unwrap().lines();
        sides[position % 2].extend(lines.filter(|line| *line != "[…]"));
    }
    assert_eq!(
        sides,
        [minus(old, new), minus(new, old)],
        "{change}\n{steps:#?}"
    );
}

#[test]
fn every_command_agrees_on_what_is_logged() {
    let seeds = std::env::var("HCL_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut world = World::new(seed);
        for _ in 0..24 {
            world.step();
            let file = world.dice.below(3) / 2;
            world.assert_check();
            world.assert_new(file);
            world.assert_why(file);
            world.assert_stop_hook(file);
        }
    }
}
