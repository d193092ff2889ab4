//! Each folder of `tests/logs` is a made-up log that a released `hcl` wrote, with that release's `query --json`.
//! They are never edited.

use std::fs;

use serde_json::Value;

use crate::support::*;

#[test]
fn a_log_of_any_release_opens_whole_and_passes() {
    let releases: Vec<_> =
        fs::read_dir(format!("{PROJECT}/tests/logs")).unwrap().map(|log| log.unwrap().path()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let repo = Repo::agent();
        for folder in ["entries", "traces"] {
            for file in fs::read_dir(release.join(folder)).unwrap().map(Result::unwrap) {
                let path = format!("harness_changelog/{folder}/{}", file.file_name().display());
                repo.write(&path, fs::read(file.path()).unwrap());
            }
        }
        repo.write(CONFIG, fs::read(release.join("config.toml")).unwrap());
        repo.write(TOC, fs::read(release.join(TOC)).unwrap());
        repo.commit("A released log");
        repo.passes("");

        let then: Value = serde_json::from_slice(&fs::read(release.join("query.json")).unwrap()).unwrap();
        let now = repo.hcl("query --json").ok().json();
        assert_eq!(now["total"], then["total"]);
        for (position, entry) in then["entries"].as_array().unwrap().iter().enumerate() {
            for (key, value) in entry.as_object().unwrap() {
                assert_eq!(now["entries"][position][key], *value, "{key} of {}", entry["id"]);
            }
        }
    }
}
