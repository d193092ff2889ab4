use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::{Captures, Regex};

use crate::support::PROJECT;

/// The root crate's modules, from the top of the table in `architecture.md` to its bottom.
const LAYERS: &[&str] = &[
    "cli fuzzing",
    "agent",
    "ops",
    "report review setup ablate",
    "audit",
    "filing check blame",
    "evidence",
    "request view",
    "workspace",
    "install draft import",
    "gate",
    "rules",
    "query",
    "coverage",
    "changelog",
    "entry",
    "git",
    "cache method",
];

const CRATES: [&str; 4] = [
    "src",
    "crates/base/src",
    "crates/evidence/src",
    "crates/prompt/src",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(children) => children
            .flat_map(|child| sources(&child.unwrap().path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn imports_point_down_the_table() {
    let src = Path::new(PROJECT).join("src");
    let level = |module: &str| {
        LAYERS
            .iter()
            .position(|layer| layer.split(' ').any(|name| name == module))
    };
    let imports = Regex::new(r"crate::(\{[^}]*\}|\w+)").unwrap();
    for file in sources(&src)
        .iter()
        .filter(|file| !file.ends_with("lib.rs") && !file.ends_with("main.rs"))
    {
        let module = Path::new(file.strip_prefix(&src).unwrap().iter().next().unwrap())
            .file_stem()
            .unwrap();
        let module = module.to_str().unwrap();
        let own = level(module).unwrap_or_else(|| panic!("{module} is not in the table"));
        for import in imports.captures_iter(&fs::read_to_string(file).unwrap()) {
            for used in import[1]
                .split(|c: char| !c.is_alphanumeric())
                .filter(|used| *used != module)
            {
                let leaves = own == LAYERS.len() - 1;
                assert!(
                    level(used).is_none_or(|other| other > own || (leaves && other == own)),
                    "{file:?} imports {used}"
                );
            }
        }
    }
}

/// Each file's code by the path of its module, such as `crate::gate::walk`. Comments, tests and
/// `mod` lines are left out, and `a::{b, c}` is spelled `a::b, a::c`.
fn modules(src: &str) -> BTreeMap<String, String> {
    let src = Path::new(PROJECT).join(src);
    let no_code = Regex::new(r"//.*|\bmod \w+;|(?s:#\[cfg\(test\)\]\s*mod \w+ \{.*)").unwrap();
    let group = Regex::new(r"((?:\w+::)+)\{([^{}]*)\}").unwrap();
    let spread = |found: &Captures| {
        let names = found[2].split(',').map(str::trim);
        let paths = names.map(|name| format!("{}{name}", &found[1]));
        paths.collect::<Vec<_>>().join(", ")
    };
    let mut modules = BTreeMap::new();
    for file in sources(&src) {
        let path = file.strip_prefix(&src).unwrap().with_extension("");
        let names = path.iter().map(|name| name.to_str().unwrap());
        let names = names.filter(|name| !["mod", "lib"].contains(name));
        let names: Vec<_> = std::iter::once("crate").chain(names).collect();
        let text = fs::read_to_string(&file).unwrap();
        let mut code = no_code.replace_all(&text, "").into_owned();
        while group.is_match(&code) {
            code = group.replace_all(&code, spread).into_owned();
        }
        modules.insert(names.join("::"), code);
    }
    modules
}

fn absolute(module: &str, path: &str) -> String {
    if let Some(rest) = path.strip_prefix("super::") {
        return absolute(module.rsplit_once("::").unwrap().0, rest);
    }
    if path.starts_with("crate::") {
        return path.to_owned();
    }
    format!("{module}::{path}")
}

/// A folder's `mod.rs` may hand on its files' names with `pub use`. Whoever takes such a name uses
/// the file that defines it.
fn imports(src: &str) -> BTreeSet<(String, String)> {
    let modules = modules(src);
    let export = Regex::new(r"pub(?:\(\w+\))? use ([^;]*);").unwrap();
    let paths = Regex::new(r"\w+(?:::\w+)*").unwrap();
    let mut handed_on = BTreeMap::new();
    for (module, code) in &modules {
        for statement in export.captures_iter(code) {
            for path in statement[1].split(", ") {
                let name = path.rsplit([':', ' ']).next().unwrap();
                let target = absolute(module, path.split(' ').next().unwrap());
                let exported = format!("{module}::{name}");
                // A macro is exported in the file that defines it.
                if exported != target {
                    handed_on.insert(exported, target);
                }
            }
        }
    }
    let owner = |mut path: String| loop {
        if modules.contains_key(&path) {
            return Some(path);
        }
        path = match handed_on.get(&path) {
            Some(target) => target.clone(),
            None => path.rsplit_once("::")?.0.to_owned(),
        };
    };
    let mut uses = BTreeSet::new();
    for (module, code) in &modules {
        for path in paths.find_iter(&export.replace_all(code, "")) {
            let whole = absolute(module, path.as_str());
            // A lone word that is also a file's name is a field or a method.
            if !path.as_str().contains("::") && modules.contains_key(&whole) {
                continue;
            }
            let used = owner(whole);
            if let Some(used) = used.filter(|used| used != module) {
                uses.insert((module.clone(), used));
            }
        }
    }
    uses
}

#[test]
fn no_two_files_import_each_other() {
    for src in CRATES {
        let uses = imports(src);
        assert!(uses.len() > 20, "{src}");
        let is_mutual =
            |(a, b): &&(String, String)| a < b && uses.contains(&(b.clone(), a.clone()));
        let mutual: Vec<_> = uses.iter().filter(is_mutual).collect();
        assert!(mutual.is_empty(), "{src}: {mutual:#?}");
    }
}

/// A pattern is compiled on first use, so a faulty one would panic only on the input that reaches it.
#[test]
fn every_pattern_compiles() {
    let literals = Regex::new(r###"(?s)regex!\(\s*(?:r#"(.*?)"#|r"(.*?)")"###).unwrap();
    let mut count = 0;
    for file in CRATES
        .iter()
        .flat_map(|src| sources(&Path::new(PROJECT).join(src)))
    {
        for found in literals.captures_iter(&fs::read_to_string(&file).unwrap()) {
            Regex::new(found.extract::<1>().1[0])
                .unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
            count += 1;
        }
    }
    assert!(count > 50);
}

/// `Terminal` masks what it prints, so a command that uses it cannot forget to.
#[test]
fn only_the_listed_files_print_past_the_mask() {
    let ways = r"\b(?:stdout|stderr)\(\)(?:\.is_terminal)?|\.unmasked\(|\binquire::";
    let ways = Regex::new(ways).unwrap();
    let mut modules = modules("src");
    modules.retain(|_, code| {
        let mut found = ways.find_iter(code);
        found.any(|way| !way.as_str().ends_with("is_terminal"))
    });
    let allowed = [
        "allocator",
        "check",
        "init",
        "prompt::render",
        "questions",
        "report",
        "terminal",
    ];
    assert_eq!(
        Vec::from_iter(modules.into_keys()),
        allowed.map(|name| format!("crate::cli::{name}"))
    );
}
