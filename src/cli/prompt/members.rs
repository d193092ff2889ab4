//! The prompts that a glob stands for, or a folder that holds no sections.

use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, Followed, Limit, RepoPath, Tree, WorkTree};
use hcl_prompt::source::Source;
use hcl_prompt::written;

use crate::changelog::sources;
use crate::request::prompt::NamedPrompt;
use crate::workspace::Workspace;

/// Each prompt once, with its name.
pub fn members(
    workspace: &Workspace,
    sources: Vec<(String, NamedPrompt)>,
) -> Result<Vec<(String, NamedPrompt)>> {
    let mut prompts = Vec::new();
    for (name, prompt) in sources {
        let (tree, source) = match &prompt {
            NamedPrompt::Here(source) => (&workspace.tree, source),
            NamedPrompt::Elsewhere(place, _) => (&place.tree, &place.source),
            NamedPrompt::Stdin(_) => {
                prompts.push((name, prompt));
                continue;
            }
        };
        let Some(mut files) = files_of(workspace, &prompt, tree, &source.path)? else {
            prompts.push((name, prompt));
            continue;
        };
        files.retain(|file| has_prose(tree, file));
        if files.is_empty() {
            return Err(Error::new(format!(
                "{name} holds no sections, and no other prompt file"
            ))
            .hint("check the path; a section is a `*.md` file in the folder"));
        }
        for path in files {
            prompts.push(member(
                workspace,
                tree,
                Source {
                    path,
                    ..source.clone()
                },
            )?);
        }
    }
    Ok(prompts)
}

/// `None` for a source that is one prompt.
fn files_of(
    workspace: &Workspace,
    prompt: &NamedPrompt,
    tree: &WorkTree,
    path: &RepoPath,
) -> Result<Option<Vec<RepoPath>>> {
    let Some(followed) = Followed::of(tree, path) else {
        return Ok(None);
    };
    match tree.kind(&followed.real)? {
        Some(FileKind::Folder) if !prompt.body(workspace)?.has_sections() => {
            return Ok(Some(written::files_at(tree, path, &mut Vec::new())));
        }
        None if sources::has_wildcard(path.as_str()) => {}
        _ => return Ok(None),
    }
    let repo = prompt.in_git(workspace).map(|(repo, _)| repo);
    let (folder, glob) = sources::split_glob(followed.real.as_str());
    let files = sources::matching(&RepoPath::top().child(&folder), &glob, tree, repo)?;
    let real = |file: &RepoPath| Followed::of(tree, file).map(|followed| followed.real);
    let mut files: Vec<_> = files.iter().filter_map(real).collect();
    files.sort();
    files.dedup();
    Ok(Some(files))
}

/// A file that cannot be read stays, so that the command says what is wrong with it.
fn has_prose(tree: &WorkTree, file: &RepoPath) -> bool {
    let content = tree.text(file, Limit::TEXT).map(Option::unwrap_or_default);
    let lines = content.and_then(|content| written::text_of(&content, file.as_str(), None));
    !lines.is_ok_and(|lines| lines.is_blank())
}

fn member(workspace: &Workspace, tree: &WorkTree, source: Source) -> Result<(String, NamedPrompt)> {
    let key = source.name.as_ref().map(|name| format!("#{name}"));
    let key = key.unwrap_or_default();
    if tree.top() == workspace.tree.top() {
        let name = source.path.seen_from(&workspace.here) + &key;
        return Ok((name, NamedPrompt::Here(source)));
    }
    let name = format!("{}{key}", tree.absolute(&source.path).display());
    let prompt = NamedPrompt::find(workspace, &name)?;
    Ok((name, prompt))
}
