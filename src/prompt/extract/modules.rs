//! Follows imports to other source files of the repository.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::code::{self, Code};
use super::literal::Literal;
use super::names::Argument;
use super::{extension, javascript, python};
use crate::error::Result;
use crate::prompt::source::Files;
use crate::tree::{Limit, RepoPath};

pub struct Import<'t> {
    /// What the importing file calls it; `*` for all that the module has.
    pub local: &'t str,
    pub module: &'t str,
    /// What the module calls it; `None` for the module itself.
    pub name: Option<&'t str>,
    /// Where it is written.
    pub offset: usize,
}

impl Import<'_> {
    /// What follows the imported name in `used`: nothing, or a member such as `.RULES`.
    fn rest<'a>(&self, used: &'a str) -> Option<&'a str> {
        let rest = used.strip_prefix(self.local)?;
        (rest.is_empty() || rest.starts_with('.')).then_some(rest)
    }

    pub fn may_give(&self, used: &str) -> bool {
        self.local == "*" || self.rest(used).is_some()
    }

    /// The modules that may hold `used`, each with its name there.
    fn targets(&self, used: &str, is_python: bool) -> Vec<(String, String)> {
        let module = self.module.to_owned();
        if self.local == "*" {
            return vec![(module, used.to_owned())];
        }
        let Some(rest) = self.rest(used) else {
            return Vec::new();
        };
        let member = rest.trim_start_matches('.').to_owned();
        let Some(name) = self.name else {
            return vec![(module, member)];
        };
        let mut targets = vec![(module, format!("{name}{rest}"))];
        if is_python && !member.is_empty() {
            let dot = if self.module.ends_with('.') { "" } else { "." };
            targets.push((format!("{}{dot}{name}", self.module), member));
        }
        targets
    }
}

struct Parsed {
    source: String,
    tree: tree_sitter::Tree,
}

/// What the files of one prompt share while they are read.
#[derive(Default)]
pub struct Modules<'a> {
    files: Option<&'a Files<'a>>,
    parsed: RefCell<HashMap<RepoPath, Option<Rc<Parsed>>>>,
    used: RefCell<Vec<RepoPath>>,
    /// The values that are being worked out, each by its file and offset.
    open: RefCell<Vec<(RepoPath, usize)>>,
    /// Constants that are built from each other can double with every line.
    spent: Cell<usize>,
}

impl<'a> Modules<'a> {
    pub fn new(files: Option<&'a Files<'a>>) -> Self {
        Self {
            files,
            ..Self::default()
        }
    }

    /// The imported files that gave text.
    pub fn used(&self) -> Vec<RepoPath> {
        let mut used = self.used.borrow().clone();
        used.sort();
        used.dedup();
        used
    }

    pub fn spend(&self, bytes: usize) {
        self.spent.set(self.spent.get().saturating_add(bytes));
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get() as u64 > Limit::TEXT.bytes()
    }

    pub fn admit(&self) -> Result<()> {
        Limit::TEXT.admit("the string", self.spent.get() as u64)
    }

    /// `None` for a value that needs itself.
    pub fn unless_circular<T>(
        &self,
        path: &RepoPath,
        offset: usize,
        value: impl FnOnce() -> T,
    ) -> Option<T> {
        let place = (path.clone(), offset);
        if self.open.borrow().contains(&place) {
            return None;
        }
        self.open.borrow_mut().push(place);
        let value = value();
        self.open.borrow_mut().pop();
        Some(value)
    }

    fn load(&self, path: &RepoPath) -> Option<Rc<Parsed>> {
        let parse = || {
            let source = self.files?.tree.text(path, Limit::ENTRY).ok()??;
            let tree = code::parse(&source, &extension(path.as_str()))?;
            Some(Rc::new(Parsed { source, tree }))
        };
        let mut parsed = self.parsed.borrow_mut();
        parsed.entry(path.clone()).or_insert_with(parse).clone()
    }
}

impl Code<'_> {
    pub fn imported(&self, used: &str, call: Option<&[Argument]>, depth: usize) -> Option<Literal> {
        let mut giving: Vec<_> = self
            .imports
            .iter()
            .filter(|one| one.may_give(used))
            .collect();
        if giving.iter().any(|import| import.local != "*") {
            giving.retain(|import| import.local != "*");
            // Which of two imports of one name runs is not known.
            if giving.iter().any(|other| other.module != giving[0].module) {
                return None;
            }
        }
        for import in giving {
            for (module, name) in import.targets(used, self.is_python) {
                let follow = || self.in_module(&module, &name, call, depth);
                let value = self
                    .modules
                    .unless_circular(&self.path, import.offset, follow);
                if let Some(value) = value.flatten() {
                    return Some(value);
                }
            }
        }
        None
    }

    fn in_module(
        &self,
        module: &str,
        name: &str,
        call: Option<&[Argument]>,
        depth: usize,
    ) -> Option<Literal> {
        let files = self.modules.files.filter(|_| !self.modules.is_spent())?;
        let folder = self.path.parent()?;
        let paths = if self.is_python {
            python::module_paths(&folder, module)
        } else {
            javascript::module_paths(&folder, module)
        };
        let load = |path: RepoPath| Some((self.modules.load(&path)?, path));
        let (parsed, path) = paths.into_iter().find_map(load)?;
        self.modules.spend(parsed.source.len());
        let file = files.name(&path);
        let code = Code::read(&parsed.source, &parsed.tree, path, file, self.modules);
        let value = code.resolve(name, call, &[], depth)?;
        if value.is_text {
            self.modules.used.borrow_mut().push(code.path.clone());
        }
        Some(value.written_in(&code.file))
    }
}
