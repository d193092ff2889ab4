//! Numbers for new entries.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use chrono::NaiveDate;
use rustc_hash::FxHashMap;

use crate::changelog::{Config, Ids, Layout, Log};
use crate::entry::EntryId;
use crate::error::Result;
use crate::git::Repo;

/// Hands out ids that no work tree and no branch tip has taken. It is only right while the lock is held.
pub struct Numbers {
    prefix: String,
    unique: bool,
    /// The highest number for each `prefix-yyyymmdd`.
    highest: FxHashMap<String, u64>,
}

impl Numbers {
    pub fn survey(
        repo: Option<&Repo>,
        layout: &Layout,
        config: &Config,
        log: &Log,
    ) -> Result<Self> {
        let prefix = config
            .id_prefix
            .as_deref()
            .or_else(|| log.entries().next_back()?.id.prefix())
            .unwrap_or("ENTRY");
        let mut numbers = Self {
            prefix: prefix.to_owned(),
            unique: config.ids == Ids::Unique,
            highest: FxHashMap::default(),
        };
        log.names().for_each(|name| numbers.note(name));
        let Some(repo) = repo else { return Ok(numbers) };
        for top in repo.work_trees().iter().filter(|top| *top != repo.top()) {
            let files = std::fs::read_dir(top.join(layout.entries().as_str()))
                .into_iter()
                .flatten()
                .flatten();
            files.for_each(|file| numbers.note(&file.file_name().to_string_lossy()));
        }
        let mut folders = HashSet::new();
        for tip in repo
            .tips()?
            .into_iter()
            .chain(repo.merge_heads())
            .chain(repo.rebased_tip())
        {
            folders.insert(repo.subtree(repo.tree_and_parents(tip)?.0, &layout.entries())?);
        }
        for folder in folders {
            repo.raw_tree(folder)?
                .items()
                .for_each(|(name, _)| numbers.note(&name));
        }
        Ok(numbers)
    }

    fn note(&mut self, name: &str) {
        if let Some((day, number)) = split(name) {
            match self.highest.get_mut(day) {
                Some(highest) => *highest = number.max(*highest),
                None => drop(self.highest.insert(day.to_owned(), number)),
            }
        }
    }

    pub fn next(&mut self, date: NaiveDate) -> Result<EntryId> {
        self.next_of(&format!("{}-{}", self.prefix, date.format("%Y%m%d")))
    }

    /// Another id of the same prefix and day as `taken`, or of `date` where it is in another style.
    pub fn instead_of(&mut self, taken: &EntryId, date: NaiveDate) -> Result<EntryId> {
        match split(taken.as_str()) {
            Some((day, _)) => self.next_of(day),
            None => self.next(date),
        }
    }

    fn next_of(&mut self, day: &str) -> Result<EntryId> {
        const LETTERS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        let taken = self
            .highest
            .iter()
            .filter(|(other, _)| other.eq_ignore_ascii_case(day))
            .map(|(_, number)| *number)
            .max();
        let number = taken.unwrap_or(0) + 1;
        self.highest.insert(day.to_owned(), number);
        let random = RandomState::new()
            .hash_one(day)
            .to_le_bytes()
            .map(|byte| char::from(LETTERS[usize::from(byte) % 32]));
        let suffix = if self.unique {
            format!("-{}", String::from_iter(&random[..5]))
        } else {
            String::new()
        };
        format!("{day}-{number:02}{suffix}").parse()
    }
}

/// `ENTRY-20260314` and 2, from `ENTRY-20260314-02.md`.
fn split(name: &str) -> Option<(&str, u64)> {
    name.match_indices('-').find_map(|(dash, _)| {
        let (day, rest) = name[dash + 1..].split_at_checked(8)?;
        let number = rest
            .strip_prefix('-')?
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse::<u32>()
            .ok()?;
        day.bytes()
            .all(|byte| byte.is_ascii_digit())
            .then(|| (&name[..dash + 9], number.into()))
    })
}
