use std::fs;
use std::path::{Path, PathBuf};

use crate::support::PROJECT;

/// From the top of the table in `docs/architecture.md` to its bottom.
const LAYERS: &[&str] = &[
    "cli fuzzing",
    "agent",
    "ops",
    "install draft import",
    "gate",
    "rules",
    "query",
    "coverage",
    "changelog",
    "entry",
    "ablation",
    "prompt",
    "trace eval",
    "shell",
    "git",
    "tree",
    "method secret markdown date json yaml text diagnostic error",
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
    let imports = regex::Regex::new(r"crate::(\{[^}]*\}|\w+)").unwrap();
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

/// A pattern is compiled on first use, so a faulty one would panic only on the input that reaches it.
#[test]
fn every_pattern_compiles() {
    let literals = regex::Regex::new(r###"(?s)regex!\(\s*(?:r#"(.*?)"#|r"(.*?)")"###).unwrap();
    let mut count = 0;
    for file in sources(&Path::new(PROJECT).join("src")) {
        for found in literals.captures_iter(&fs::read_to_string(&file).unwrap()) {
            regex::Regex::new(found.extract::<1>().1[0])
                .unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
            count += 1;
        }
    }
    assert!(count > 50);
}
