//! The moves that change files.

use super::Outcome;
use super::invariants::Call;
use super::moves::{Game, TRUNK};
use super::snapshot::{Entry, FOLDER};
use crate::support::{CONFIG, path_of};

const NO_ENTRY: &str = "ENTRY-20260101-01";

fn id(number: usize) -> String {
    format!("ENTRY-20260314-{number:02}")
}

fn trace_name(number: usize) -> String {
    format!("run-{number}.txt")
}

impl Game<'_> {
    pub fn file_entry(&mut self, number: usize, predecessor: Option<&Entry>, trace: Option<usize>) {
        let marker = self.serial();
        let id = id(number);
        let trace = trace.map(trace_name);
        if let Some(name) = &trace {
            let path = format!("{FOLDER}/traces/{name}");
            self.sandbox.write(&path, &format!("evidence-{marker}\n"));
        }
        let supersedes = predecessor.map_or("", |entry| &entry.id);
        self.sandbox
            .write_entry(&id, marker, supersedes, &trace.unwrap_or_default());
        if let Some(predecessor) = predecessor {
            self.point(predecessor, Some(&id));
        }
    }

    /// Takes the first id and trace name that this branch has never had, as a clone would.
    pub fn log(&mut self) -> Outcome {
        let head = self.sandbox.tip("HEAD");
        let frozen = self.model.at(&self.sandbox.objects, head, None);
        let records = || frozen.records.values();
        let mut number = (1..)
            .find(|number| records().all(|record| !record.ids.contains(&id(*number))))
            .unwrap();
        if self.one_in(4) {
            number = 20 + 2 * self.serial();
        }
        let state = self.work_tree();
        let is_free = |number: &usize| {
            let name = trace_name(*number);
            state.trace(&name).is_none()
                && records().all(|record| !record.trace_names.contains(&name))
        };
        let trace = (1..).find(is_free).filter(|_| self.one_in(2));
        let mut current = state.entries.clone();
        current.retain(|entry| entry.pointer.is_none());
        let predecessor = self.dice.pick(&current).filter(|_| self.one_in(3));
        self.file_entry(number, predecessor.as_ref(), trace);
        self.conclude("Log")
    }

    /// An entry with an id that nobody else takes, left uncommitted.
    pub fn log_aside(&mut self) {
        let number = 20 + 2 * self.serial();
        self.file_entry(number, None, Some(number));
    }

    fn is_in_review(&mut self, entry: &Entry) -> bool {
        let trunk = self.sandbox.tip(TRUNK);
        let published = self.model.at(&self.sandbox.objects, trunk, None);
        !published.records.contains_key(&entry.marker)
    }

    /// Mostly one that the trunk lacks, where there is one.
    fn pick_entry(&mut self) -> Option<Entry> {
        let entries = self.work_tree().entries;
        let mut in_review = entries.clone();
        in_review.retain(|entry| self.is_in_review(entry));
        if in_review.is_empty() || self.one_in(6) {
            return self.dice.pick(&entries);
        }
        self.dice.pick(&in_review)
    }

    fn next_word(&mut self, entry: &Entry) -> String {
        let word = format!("word-{}", self.serial());
        self.replaced.insert(word.clone(), entry.word.clone());
        word
    }

    fn reword(&mut self, entry: &Entry) -> String {
        let word = self.next_word(entry);
        self.sandbox
            .replace(&path_of(&entry.id), &entry.word, &word);
        word
    }

    fn point(&mut self, entry: &Entry, successor: Option<&str>) {
        let line = |id: Option<&str>| format!("superseded_by: {}", id.unwrap_or("null"));
        let old = line(entry.pointer.as_deref());
        self.sandbox
            .replace(&path_of(&entry.id), &old, &line(successor));
    }

    pub fn amend(&mut self) -> Outcome {
        let Some(entry) = self.pick_entry() else {
            return Ok(());
        };
        let before = self.work_tree();
        let mut command = format!("hcl amend {}", entry.id);
        if !before.freezes_at_merge || !self.is_in_review(&entry) {
            self.count("amend: refused");
            let accepted = self.sandbox.succeeds(&format!("{command} --risk None"));
            if accepted || self.work_tree().files != before.files {
                return Err("amend changed a frozen entry".to_owned());
            }
            return Ok(());
        }

        let was_green = self.expected(Call::Plain, &before).is_empty();
        let word = if self.one_in(3) {
            self.reword(&entry)
        } else {
            let word = self.next_word(&entry);
            command += &format!(" --result {word}");
            word
        };
        if entry.supersedes.is_some() && self.one_in(2) {
            self.count("amend: withdrawn");
            let ways = [" --supersedes none", " --status proposed-not-shipped"];
            command += self.dice.pick(&ways).unwrap();
        }
        let run = self.sandbox.run(&command);
        if run.status != 0 {
            // It validates the entry, whose trace or links an earlier move may have broken.
            if was_green {
                return Err(format!("amend refused\n{}{}", run.stdout, run.stderr));
            }
            return self.sandbox.must("git reset -q --hard");
        }
        let number = self.frozen("HEAD").records[&entry.marker].highest + 1;
        let after = self.work_tree();
        let revised = after.by_id(&entry.id).unwrap();
        if revised.number != number || revised.word != word {
            return Err(format!("amend wrote no {word} as {number}\n{revised:?}"));
        }
        self.count("amend: declared");
        if was_green && !self.expected(Call::Plain, &after).is_empty() {
            return Err("amend turned green to red".to_owned());
        }
        self.conclude("Amend")
    }

    pub fn edit(&mut self) -> Outcome {
        let Some(entry) = self.pick_entry() else {
            return Ok(());
        };
        let before = self.work_tree();
        let was_green = self.expected(Call::Plain, &before).is_empty();
        self.reword(&entry);
        if was_green {
            let can_declare = before.freezes_at_merge && self.is_in_review(&entry);
            let verb = if can_declare { "amend" } else { "restore" };
            let command = format!("hcl {verb} {}", entry.id);
            let verdict = self.judge(Call::Plain)?;
            if !verdict.commands.contains(&command) {
                return Err(format!("no hint says `{command}`\n{}", verdict.summary()));
            }
        }
        self.conclude("Edit")
    }

    /// Raises the number of an entry by hand, also where `amend` would refuse.
    pub fn forge_revision(&mut self) -> Outcome {
        let Some(entry) = self.pick_entry() else {
            return Ok(());
        };
        let number = self.frozen("HEAD").records[&entry.marker].highest + 1;
        let path = path_of(&entry.id);
        self.reword(&entry);
        if entry.number > 1 {
            let old = format!("revision: {}", entry.number);
            self.sandbox
                .replace(&path, &old, &format!("revision: {number}"));
        } else {
            let lines = format!("commit: null\nrevision: {number}");
            self.sandbox.replace(&path, "commit: null", &lines);
        }
        self.conclude("Revise by hand")
    }

    pub fn delete(&mut self) -> Outcome {
        let Some(entry) = self.pick_entry() else {
            return Ok(());
        };
        self.sandbox.remove(&path_of(&entry.id));
        self.conclude("Delete")
    }

    /// Sets, clears or redirects a pointer. It leads to a later entry or to none, so never round.
    pub fn flip(&mut self) -> Outcome {
        let entries = self.work_tree().entries;
        let mut flipped = entries.clone();
        flipped.retain(|entry| entry.pointer.is_some());
        let chosen = self.dice.pick(&flipped).filter(|_| !self.one_in(3));
        let Some(entry) = chosen.or_else(|| self.dice.pick(&entries)) else {
            return Ok(());
        };
        let mut targets = vec![Some(NO_ENTRY), None];
        for later in entries.iter().filter(|later| later.marker > entry.marker) {
            targets.push(Some(&later.id));
        }
        targets.retain(|target| *target != entry.pointer.as_deref());
        let target = self.dice.pick(&targets).unwrap();
        self.point(&entry, target);
        self.conclude("Flip")
    }

    pub fn edit_trace(&mut self) -> Outcome {
        let state = self.work_tree();
        let mut citing = state.entries.clone();
        citing.retain(|entry| state.evidence(entry).is_some());
        let Some(entry) = self.dice.pick(&citing) else {
            return Ok(());
        };
        let path = format!("{FOLDER}/traces/{}", entry.trace.unwrap());
        if self.one_in(3) {
            self.sandbox.remove(&path);
        } else {
            let text = format!("evidence-{}\n", self.serial());
            self.sandbox.write(&path, &text);
        }
        self.conclude("Edit a trace")
    }

    pub fn change_mode(&mut self) -> Outcome {
        self.has_changed_mode = true;
        if self.work_tree().freezes_at_merge {
            self.sandbox.replace(CONFIG, "\"merge\"", "\"commit\"");
        } else {
            self.sandbox.replace(CONFIG, "\"commit\"", "\"merge\"");
        }
        self.conclude("Change the mode")
    }

    /// Accepts the trunk as it is, most often just after an edit.
    pub fn set_baseline(&mut self) -> Outcome {
        if let Some(entry) = self.pick_entry().filter(|_| !self.one_in(3)) {
            self.reword(&entry);
            self.sandbox.commit("Edit")?;
        }
        let tip = self.sandbox.tip("HEAD").to_string();
        match self.work_tree().baseline {
            Some(old) => self.sandbox.replace(CONFIG, &old, &tip),
            None => {
                let line = format!("baseline = \"{tip}\"");
                self.sandbox.replace(CONFIG, "# baseline", &line);
            }
        }
        self.conclude("Set a baseline")
    }
}
