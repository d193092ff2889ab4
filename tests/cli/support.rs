//! A scratch repository in a sealed environment, and the real binary to run in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

pub const HCL: &str = env!("CARGO_BIN_EXE_hcl");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
pub const CONFIG: &str = "harness_changelog/config.toml";
pub const TOC: &str = "HARNESS_CHANGELOG.md";

/// The ids that `hcl new` gives on the tests' day, under `ids = "sequential"`.
pub const A: &str = "ENTRY-20260314-01";
pub const B: &str = "ENTRY-20260314-02";
pub const C: &str = "ENTRY-20260314-03";

/// Every section that a shipped change needs, worded so that no rule warns.
pub const SECTIONS: &[&str] = &[
    "--signal=conv-7d21, turns 4–9",
    "--behavior=The agent called run_sql six times.",
    "--smoking-gun=The error was dropped before the retry.",
    "--hypothesis=A prompt rule. Lost: it is only advice.",
    "--hypothesis=A hook. Won: it always runs.",
    "--change=Stop on the second error.",
    "--result=31/40 → 38/40; nothing regressed.",
    "--test=none, because this is made up",
];

pub fn path_of(id: &str) -> String {
    format!("harness_changelog/entries/{id}.md")
}

pub fn trace_path(name: &str) -> String {
    format!("harness_changelog/traces/{name}")
}

/// A valid entry as someone might write it by hand.
pub fn entry(id: &str) -> String {
    format!(
        "---\nid: {id}\ndate: 2026-03-14\nstatus: shipped\nkind: change\ncomponent: hooks\nphenotype: loop\n\
         supersedes: []\nsuperseded_by: null\ntrace_refs: []\nfiles_changed: [agent/hooks.py]\ncommit: null\n---\n\n\
         # {id} — Stop early\n\n**Triggering signal.** conv-7d21, turns 4–9.\n\n**Behavior observed.** Six calls.\n\n\
         **Smoking gun.** The error was dropped.\n\n**Reasoning considered.**\n\n1. A rule: lost.\n2. A hook: won.\n\n\
         **Change made.** A brake.\n\n**Result.** 31/40 → 38/40; nothing regressed.\n\n\
         **Regression test pinned.** none, because this is made up\n"
    )
}

#[derive(Clone)]
pub struct Repo {
    home: Arc<TempDir>,
    pub folder: PathBuf,
    env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Repo {
    /// A folder that is no repository.
    pub fn folder() -> Self {
        let home = Arc::new(tempfile::tempdir().unwrap());
        let folder = home.path().canonicalize().unwrap().join("work");
        fs::create_dir(&folder).unwrap();
        let settings = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
            [gc]\nauto = 0\n[maintenance]\nauto = false\n[core]\neditor = true\n[pull]\nrebase = false\n";
        fs::write(home.path().join(".gitconfig"), settings).unwrap();
        Self {
            home,
            folder,
            env: Vec::new(),
        }
    }

    /// A small agent, committed, without a log.
    pub fn agent() -> Self {
        Self::folder().with_agent("")
    }

    pub fn with_agent(self, init_options: &str) -> Self {
        self.git(&format!("init -q {init_options}"));
        self.write("agent/hooks.py", "HOOKS = []\n");
        self.write("prompts/system.md", "You answer questions.\nBe brief.\n");
        self.commit("Add an agent");
        self
    }

    /// The agent with an empty log, committed. Its ids have no suffix, so they are [`A`], [`B`], [`C`].
    pub fn new() -> Self {
        Self::with_log(|repo| repo.configure("ids = \"sequential\""))
    }

    /// As [`Self::new`], but with the ids that a user gets.
    pub fn with_default_ids() -> Self {
        Self::with_log(|_| {})
    }

    fn with_log(configure: impl FnOnce(&Self)) -> Self {
        let repo = Self::agent();
        repo.hcl("init").ok();
        // A test that needs `prompts` sets its own.
        repo.replace(CONFIG, "\nprompts = ", "\n# prompts = ");
        configure(&repo);
        repo.commit("Start a log");
        repo
    }

    /// The agent with entry [`A`] committed on the trunk.
    pub fn logged() -> Self {
        let repo = Self::new();
        repo.log("First", &[]).ok();
        repo.commit("Log the first fix");
        repo
    }

    /// The same sandbox, from another folder.
    pub fn at(&self, folder: &str) -> Self {
        fs::create_dir_all(self.folder.join(folder)).unwrap();
        Self {
            folder: self.folder.join(folder).canonicalize().unwrap(),
            ..self.clone()
        }
    }

    pub fn env(&self, name: &str, value: &str) -> Self {
        let mut repo = self.clone();
        repo.env.push((name.to_owned(), value.to_owned()));
        repo
    }

    /// The same sandbox with an editor that reads its file, waits while a command runs, and then
    /// saves what a `sed` script makes of the text.
    #[cfg(unix)]
    pub fn editing(&self, sed: &str, meanwhile: &str) -> Self {
        let script = format!("sed '{sed}' \"$1\" >../edited\n{meanwhile}\ncp ../edited \"$1\"\n");
        self.write("../editor.sh", script);
        self.env("EDITOR", "sh -e ../editor.sh")
    }

    /// The same sandbox for someone who has not installed `hcl`.
    pub fn without_hcl(&self) -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| !folder.join("hcl").exists());
        let path = std::env::join_paths(folders).unwrap();
        self.env("PATH", path.to_str().unwrap())
    }

    pub fn cloned(&self, name: &str, options: &str) -> Self {
        self.git(&format!(
            "clone -q {options} file://{} ../{name}",
            self.folder.display()
        ));
        self.at(&format!("../{name}"))
    }

    pub fn command(&self, program: &str) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = Path::new(HCL)
            .parent()
            .map(Path::to_owned)
            .into_iter()
            .chain(std::env::split_paths(&path));
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env_clear()
            .env("PATH", std::env::join_paths(path).unwrap());
        command
            .env("HOME", self.home.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("HCL_TODAY", "2026-03-14");
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn feed(&self, program: &str, args: &[&str], stdin: &str) -> Run {
        let mut command = self.command(program);
        command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(stdin.as_bytes());
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "{args:?}: {stderr}");
        Run {
            status: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
        }
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.feed(HCL, args, "")
    }

    /// `hcl` with arguments split as a shell would.
    pub fn hcl(&self, line: &str) -> Run {
        self.run(
            &shlex::split(line)
                .unwrap()
                .iter()
                .map(String::as_str)
                .collect::<Vec<_>>(),
        )
    }

    pub fn sh(&self, script: &str) -> Run {
        self.feed("sh", &["-ec", script], "")
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.sh(&format!("git {line}"))
            .ok()
            .stdout
            .trim()
            .to_owned()
    }

    /// Commits everything, and returns the hash.
    #[track_caller]
    pub fn commit(&self, message: &str) -> String {
        self.git(&format!(
            "add -A && git commit -q --allow-empty --no-verify -m '{message}' && git rev-parse HEAD"
        ))
    }

    /// `hcl new` with every section, and the files left to git.
    pub fn new_entry(&self, title: &str, more: &[&str]) -> Run {
        let name = |flag: &str| flag.split('=').next().unwrap().to_owned();
        let defaults = SECTIONS
            .iter()
            .filter(|flag| more.iter().all(|given| name(given) != name(flag)));
        self.run(
            &[
                &["new", title][..],
                &defaults.copied().collect::<Vec<_>>(),
                more,
            ]
            .concat(),
        )
    }

    /// `hcl new` for a change to the hook.
    pub fn log(&self, title: &str, more: &[&str]) -> Run {
        self.new_entry(title, &[&["--file=agent/hooks.py"], more].concat())
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.folder.join(path).exists()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Puts top-level keys in front of the config.
    pub fn configure(&self, keys: &str) {
        self.write(CONFIG, format!("{keys}\n{}", self.read(CONFIG)));
    }

    pub fn ids(&self, filters: &str) -> Vec<String> {
        self.hcl(&format!("query --format ids {filters}"))
            .ok()
            .stdout
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn show(&self, id: &str) -> Value {
        self.run(&["show", id, "--json"]).ok().json()
    }

    #[track_caller]
    pub fn whole_id(&self, short: &str) -> String {
        self.show(short)["id"].as_str().unwrap().to_owned()
    }

    /// The diagnostics of `hcl check`, which must agree with its exit status.
    #[track_caller]
    pub fn diagnostics(&self, options: &str) -> Vec<Value> {
        let run = self.hcl(&format!("check --json {options}"));
        assert_ne!(run.status, 2, "{run:?}");
        let found = run.json()["diagnostics"].as_array().unwrap().clone();
        assert_eq!(
            run.status,
            i32::from(found.iter().any(|found| found["severity"] == "error")),
            "{run:?}"
        );
        found
    }

    /// The rules that `hcl check` reports as errors.
    #[track_caller]
    pub fn errors(&self, options: &str) -> Vec<String> {
        let found = self
            .diagnostics(options)
            .into_iter()
            .filter(|found| found["severity"] == "error");
        found
            .map(|found| found["rule"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn passes(&self, options: &str) {
        self.hcl(&format!("check {options}")).ok();
    }

    /// Expects one rule to fail the check, runs the commands of the hints, and expects the check to pass.
    #[track_caller]
    pub fn fails_until_mended(&self, options: &str, rule: &str) {
        let found: Vec<_> = self
            .diagnostics(options)
            .into_iter()
            .filter(|found| found["severity"] == "error")
            .collect();
        assert!(
            found.iter().any(|found| found["rule"] == rule),
            "no {rule}: {found:#?}"
        );
        for command in found
            .iter()
            .flat_map(|found| found["commands"].as_array().unwrap())
        {
            self.sh(command.as_str().unwrap()).ok();
        }
        self.passes(options);
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    /// The command that a refusal prints to file its draft.
    pub fn retry(&self) -> &str {
        let mut lines = self.stderr.lines().map(str::trim);
        let command = lines.find(|line| line.starts_with("hcl new --from"));
        command.expect(&self.stderr)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}

/// A generator of choices that repeats for a seed.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) >> 33) as usize % bound
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())].clone())
    }
}

/// Built at run time, so that no scanner takes the tests for a leak.
pub fn fake_key() -> String {
    format!("sk-ant-{}", "Qz7Lm2Xv9Kp4".repeat(3))
}
