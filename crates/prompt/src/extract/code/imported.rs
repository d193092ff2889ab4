//! Follows a name into the module that it is imported from.

use hcl_base::tree::RepoPath;

use super::{Argument, Code};
use crate::extract::literal::Literal;

impl Code<'_> {
    pub(super) fn imported(
        &self,
        used: &str,
        call: Option<&[Argument]>,
        depth: usize,
    ) -> Option<Literal> {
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
            for (module, name) in import.targets(used, self.language.is_python) {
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
        let paths = (self.language.module_paths)(&folder, module);
        let load = |path: RepoPath| Some((self.modules.load(&path)?, path));
        let (parsed, path) = paths.into_iter().find_map(load)?;
        self.modules.spend(parsed.source.len());
        let file = files.name(&path);
        let code = self.of_module(&parsed, path, file);
        let value = code.resolve(name, call, &[], depth)?;
        if value.is_text {
            self.modules.mark_used(&code.path);
        }
        Some(value.written_in(&code.file))
    }
}
