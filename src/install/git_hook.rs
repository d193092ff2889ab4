//! The git hooks that run `hcl check`.

use std::path::Path;

use crate::changelog::Layout;
use crate::error::{Error, Result};
use crate::text;
use crate::tree::{FileKind, Limit, Plan, RepoPath, Tree, WorkTree};

struct Hook {
    name: &'static str,
    purpose: &'static str,
    /// The flag for `hcl check`.
    flag: &'static str,
    /// The shell words around the call.
    around: (&'static str, &'static str),
}

const PRE_COMMIT: Hook = Hook {
    name: "pre-commit",
    purpose: "reject edits to committed entries",
    flag: "--staged",
    around: ("", " || exit $?"),
};

const HOOKS: [Hook; 3] = [
    PRE_COMMIT,
    Hook {
        name: "pre-merge-commit",
        ..PRE_COMMIT
    },
    // The rebase is over, so the rest of the script runs whatever we find.
    Hook {
        name: "post-rewrite",
        purpose: "after a rebase, name the dropped entries",
        flag: "--rebased",
        around: ("[ \"$1\" != rebase ] || ", " || true"),
    },
];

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
        for hook in &HOOKS {
            let check = format!("{place} check {}", hook.flag);
            let block = self.block(hook, &check, layout);
            self.add(self.folder.child(hook.name), &block, &check, has_left, plan)?;
        }
        Ok(())
    }

    /// A branch from before the log has nothing to check. One that deletes the log has.
    fn block(&self, hook: &Hook, check: &str, layout: &Layout) -> String {
        let program = self.program.map_or("hcl".to_owned(), |path| {
            let path = path.to_string_lossy().replace('\\', "/");
            format!("\"$(command -v hcl || echo {})\"", text::quote(&path))
        });
        let log = text::quote(layout.folder().as_str()).into_owned();
        let (before, after) = hook.around;
        format!(
            "# hcl: {} of the harness log\n\
             if git cat-file -e HEAD:{log} 2>/dev/null || git ls-files --error-unmatch {log} >/dev/null 2>&1; then\n  \
             {before}{program}{check}{after}\n\
             fi\n",
            hook.purpose
        )
    }

    /// Adds the block to a hook, unless the hook already runs the check.
    fn add(
        &self,
        path: RepoPath,
        block: &str,
        check: &str,
        has_left: &dyn Fn(&RepoPath) -> bool,
        plan: &mut Plan,
    ) -> Result<()> {
        let kind = self.tree.kind(&path)?;
        let existing = match kind {
            Some(FileKind::File) => self.tree.read(&path, Limit::TEXT)?,
            _ => None,
        };
        let written = existing
            .as_deref()
            .and_then(|bytes| std::str::from_utf8(bytes).ok());
        let pruned = written.map(|script| without_gone_logs(script, has_left));
        let runs = self.husky || self.tree.is_executable(&path);
        match (kind, pruned.as_deref()) {
            (_, Some(script)) if runs && calls_hcl(script, check) => {
                if Some(script) == written {
                    return Ok(());
                }
                plan.write(path.clone(), script);
            }
            (_, Some(script)) if runs && (self.husky || is_shell(script)) => {
                plan.write(path.clone(), with_first(block, script));
            }
            (None, _) => plan.write(path.clone(), format!("#!/bin/sh\n{block}")),
            (Some(FileKind::Folder), _) => {
                let error = Error::new(format!("{path} is a folder"));
                return Err(error.hint("move it out of the way"));
            }
            _ => {
                let kept = self.set_aside(&path, existing, plan)?;
                let rest = format!("if [ -x {kept} ]; then exec {kept} \"$@\"; fi\n");
                plan.replace(path.clone(), format!("#!/bin/sh\n{block}{rest}"));
            }
        }
        plan.make_executable(path);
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

fn calls_hcl(script: &str, arguments: &str) -> bool {
    let calls = ["hcl", ")\""].map(|program_end| format!("{program_end}{arguments}"));
    let mut code = script
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    code.any(|line| calls.iter().any(|call| line.contains(call)))
}

/// Our block goes first: the script may end in `exec` or `exit`.
fn with_first(block: &str, script: &str) -> String {
    if !script.starts_with("#!") {
        return format!("{block}{script}");
    }
    let (shebang, rest) = script.split_once('\n').unwrap_or((script, ""));
    format!("{shebang}\n{block}{rest}")
}

/// A block for a log that has moved would fail the commit that moves it. One for another branch's log must stay.
fn without_gone_logs(script: &str, has_left: &dyn Fn(&RepoPath) -> bool) -> String {
    let blocks =
        text::regex!(r"(?m)^# hcl: .*\nif git cat-file -e HEAD:(.+?) 2>/dev/null .*\n.*\nfi\n");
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
