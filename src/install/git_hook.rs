//! The git hooks that run `hcl check --staged`.

use std::path::Path;

use crate::changelog::Layout;
use crate::error::{Error, Result};
use crate::text;
use crate::tree::{FileKind, Limit, Plan, RepoPath, Tree, WorkTree};

const HOOKS: [&str; 2] = ["pre-commit", "pre-merge-commit"];

pub struct Hooks<'a> {
    pub tree: &'a WorkTree,
    pub folder: RepoPath,
    /// Husky runs its files with `sh`, whatever they start with.
    pub husky: bool,
    /// Where `hcl` is when it is not on `PATH`, as in some editors. Only for hooks that are not committed.
    pub program: Option<&'a Path>,
}

impl Hooks<'_> {
    /// `has_left` says of a log's folder that `HEAD` has it and the work tree does not.
    pub fn plan(
        &self,
        has_left: &dyn Fn(&RepoPath) -> bool,
        layout: &Layout,
        plan: &mut Plan,
    ) -> Result<()> {
        let place = if layout.home.is_top() {
            String::new()
        } else {
            format!(" -C {}", text::quote(layout.home.as_str()))
        };
        let check = format!("{place} check --staged");
        let program = self.program.map_or("hcl".to_owned(), |path| {
            format!(
                "\"$(command -v hcl || echo {})\"",
                text::quote(&path.to_string_lossy().replace('\\', "/"))
            )
        });
        let log = text::quote(layout.folder().as_str()).into_owned();
        // A branch from before the log has nothing to check. One that deletes the log has.
        let block = format!(
            "# hcl: reject edits to committed entries of the harness log\n\
             if git cat-file -e HEAD:{log} 2>/dev/null || git ls-files --error-unmatch {log} >/dev/null 2>&1; then\n  {program}{check} || exit $?\nfi\n"
        );
        for path in HOOKS.map(|name| self.folder.child(name)) {
            let kind = self.tree.kind(&path)?;
            let existing = if kind == Some(FileKind::File) {
                self.tree.read(&path, Limit::TEXT)?
            } else {
                None
            };
            let written = existing
                .as_deref()
                .and_then(|bytes| std::str::from_utf8(bytes).ok());
            let pruned = written.map(|script| without_gone_logs(script, has_left));
            let script = pruned.as_deref();
            let runs = self.husky || self.tree.is_executable(&path);
            let runs_check = |line: &str| {
                !line.trim_start().starts_with('#')
                    && ["hcl", ")\""]
                        .iter()
                        .any(|end| line.contains(&format!("{end}{check}")))
            };
            match (kind, script) {
                (_, Some(script)) if runs && script.lines().any(runs_check) => {
                    if Some(script) == written {
                        continue;
                    }
                    plan.write(path.clone(), script);
                }
                // Ours goes first: the script may end in `exec` or `exit`.
                (_, Some(script)) if runs && (self.husky || is_shell(script)) => {
                    let first = if script.starts_with("#!") {
                        script.find('\n').map_or(script.len(), |end| end + 1)
                    } else {
                        0
                    };
                    let (shebang, rest) = script.split_at(first);
                    plan.write(
                        path.clone(),
                        [
                            shebang,
                            if first == 0 || shebang.ends_with('\n') {
                                ""
                            } else {
                                "\n"
                            },
                            &block,
                            rest,
                        ]
                        .concat(),
                    );
                }
                (None, _) => plan.write(path.clone(), format!("#!/bin/sh\n{block}")),
                (Some(FileKind::Folder), _) => {
                    return Err(
                        Error::new(format!("{path} is a folder")).hint("move it out of the way")
                    );
                }
                _ => {
                    let kept = self.set_aside(&path, existing, plan)?;
                    plan.replace(
                        path.clone(),
                        format!(
                            "#!/bin/sh\n{block}if [ -x {kept} ]; then exec {kept} \"$@\"; fi\n"
                        ),
                    );
                }
            }
            plan.make_executable(path);
        }
        Ok(())
    }

    /// Keeps a hook that cannot take a line of shell, and returns the shell word that names it.
    fn set_aside(
        &self,
        path: &RepoPath,
        content: Option<Vec<u8>>,
        plan: &mut Plan,
    ) -> Result<String> {
        let name = match content {
            None => std::fs::read_link(self.tree.absolute(path))
                .map_err(|cause| Error::io("read", path, &cause))?,
            Some(content) => {
                let kept = self.folder.child(&format!("{}.before-hcl", path.name()));
                if self
                    .tree
                    .read(&kept, Limit::TEXT)?
                    .is_some_and(|other| other != content)
                {
                    return Err(Error::new(format!("{kept} is in the way"))
                        .hint("move it, or merge it with the hook"));
                }
                plan.write(kept.clone(), content);
                if self.tree.is_executable(path) {
                    plan.make_executable(kept.clone());
                }
                kept.name().into()
            }
        };
        let beside = if name.is_absolute() {
            ""
        } else {
            "\"$(dirname \"$0\")\"/"
        };
        Ok(format!("{beside}{}", text::quote(&name.to_string_lossy())))
    }
}

/// A block for a log that has moved would fail the commit that moves it. One for another branch's log must stay.
fn without_gone_logs(script: &str, has_left: &dyn Fn(&RepoPath) -> bool) -> String {
    let blocks = text::regex!(
        r"(?m)^# hcl: reject edits.*\nif git cat-file -e HEAD:(.+?) 2>/dev/null .*\n.*\nfi\n"
    );
    let kept = blocks.replace_all(script, |block: &regex::Captures| {
        let log = shlex::split(&block[1]).unwrap_or_default().concat();
        if has_left(&RepoPath::top().child(&log)) {
            String::new()
        } else {
            block[0].to_owned()
        }
    });
    kept.into_owned()
}

fn is_shell(script: &str) -> bool {
    let first = script.lines().next().unwrap_or_default();
    !first.starts_with("#!")
        || first
            .split(['/', ' '])
            .any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh"))
}
