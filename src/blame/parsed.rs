//! The rules of files as commits have them. A commit changes few blocks of a file, and only those
//! are cut into sentences again.

use std::collections::HashMap;
use std::rc::Rc;

use hcl_base::error::Result;
use hcl_base::secret::{self, Strength};
use hcl_base::tree::{Limit, RepoPath, Tree};
use hcl_prompt::source::Source;
use hcl_prompt::{Lines, rules, written};
use rustc_hash::FxHashMap;

use super::version::{PromptVersion, RuleText};
use crate::git::{Id, Item, Repo};

/// So many rules and blocks are kept, since a long history would otherwise fill the memory.
const MOST_KEPT: usize = 20_000;

pub struct Parsed<'r> {
    repo: &'r Repo,
    /// By the blob, and the path and the name of its source.
    versions: HashMap<(Id, RepoPath, Option<String>), Rc<PromptVersion>>,
    rules: usize,
    blocks: FxHashMap<String, Vec<Rc<RuleText>>>,
}

impl<'r> Parsed<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            versions: HashMap::new(),
            rules: 0,
            blocks: FxHashMap::default(),
        }
    }

    /// A symlink has no rules of its own, and without its name a string is looked for in all of the
    /// file.
    pub fn version(&mut self, commit: Option<Id>, source: &Source) -> Result<Rc<PromptVersion>> {
        let tree = self.repo.tree_at(commit)?;
        let item = tree.item(&source.path).ok().flatten();
        let Some(blob) = item.and_then(Item::file) else {
            return Ok(Rc::default());
        };
        let key = (blob, source.path.clone(), source.name.clone());
        if let Some(version) = self.versions.get(&key) {
            return Ok(version.clone());
        }
        let content = tree.text(&source.path, Limit::TEXT).ok().flatten();
        let version = Rc::new(self.read(&content.unwrap_or_default(), source));
        if self.rules > MOST_KEPT {
            self.versions.clear();
            self.rules = 0;
        }
        self.rules += version.rules.len();
        self.versions.insert(key, version.clone());
        Ok(version)
    }

    pub fn read(&mut self, content: &str, source: &Source) -> PromptVersion {
        let read = |name| written::unplaced_text_of(content, source.path.as_str(), name);
        let text = read(source.name.as_deref()).or_else(|_| read(None));
        self.cut(&text.unwrap_or_default())
    }

    fn cut(&mut self, text: &str) -> PromptVersion {
        if self.blocks.len() > MOST_KEPT {
            self.blocks.clear();
        }
        // A key may span blocks, and is only recognised as a whole.
        if text.contains("PRIVATE KEY") {
            return PromptVersion::from_rules(masked_rules(text));
        }
        let mut rules = Vec::new();
        for block in rules::blocks(text) {
            if let Some(known) = self.blocks.get(block) {
                rules.extend_from_slice(known);
            } else {
                let own = masked_rules(block);
                rules.extend_from_slice(&own);
                self.blocks.insert(block.to_owned(), own);
            }
        }
        PromptVersion::from_rules(rules)
    }
}

fn masked_rules(text: &str) -> Vec<Rc<RuleText>> {
    RuleText::all(&Lines::of(&secret::mask(text, Strength::Sure), "", 1))
}
