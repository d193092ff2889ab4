//! The two Agent Skills. They share their method with `hcl guide`.

use crate::error::Result;
use crate::tree::{Limit, Plan, RepoPath, Tree, digest};
use crate::{method, text};

const SKILLS: [(&str, &str); 2] = [
    (
        "harness-guidance",
        include_str!("../../templates/skills/harness-guidance.md"),
    ),
    (
        "harness-changelog",
        include_str!("../../templates/skills/harness-changelog.md"),
    ),
];

/// Writes the skills below `folder`, and returns those that it left alone because the user has changed them.
pub fn plan(tree: &dyn Tree, folder: &RepoPath, plan: &mut Plan) -> Result<Vec<RepoPath>> {
    let mut kept = Vec::new();
    for (name, template) in SKILLS {
        let whole = method::PARTS
            .iter()
            .fold(template.to_owned(), |text, (file, part)| {
                text.replace(&format!("@include {file}\n"), part)
            });
        let (path, fresh) = (folder.child(name).child("SKILL.md"), sign(&whole));
        match tree.text(&path, Limit::ENTRY)? {
            Some(existing) if existing == fresh => {}
            Some(existing) if sign(&existing) != existing || !existing.contains("  digest: ") => {
                kept.push(path)
            }
            _ => plan.write(path, fresh),
        }
    }
    Ok(kept)
}

/// A skill holds a hash of its own text, which tells one from another version of `hcl` from one that was edited.
fn sign(skill: &str) -> String {
    let line = text::regex!(r#"(?m)^  digest: ".*"$"#);
    line.replace(
        skill,
        format!(
            "  digest: \"{:016x}\"",
            digest(line.replace(skill, "").as_bytes())
        ),
    )
    .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::WorkTree;

    #[test]
    fn an_untouched_skill_of_another_version_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (tree, path) = (
            WorkTree::new(folder.path().canonicalize().unwrap()),
            RepoPath::top().child("harness-guidance/SKILL.md"),
        );
        let (mut older, mut planned) = (Plan::default(), Plan::default());
        older.write(
            path.clone(),
            sign("metadata:\n  digest: \"\"\nOlder words.\n"),
        );
        assert!(
            plan(&older.over(&tree), &RepoPath::top(), &mut planned)
                .unwrap()
                .is_empty()
        );
        assert!(planned.paths().any(|planned| *planned == path));
    }
}
