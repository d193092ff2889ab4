//! How a change makes the configured prompts grow or shrink, as the model gets them.

use std::path::Path;

use hcl_base::error::Result;
use hcl_base::tree::{Plan, RepoPath, Tree};
use hcl_prompt::files::Files;
use hcl_prompt::source::Source;
use hcl_prompt::{Builder, Prompt, Size, diff, extract};

use crate::changelog::sources;
use crate::coverage::replay::{self, Line};
use crate::coverage::text_diff::TextDiff;
use crate::coverage::words::{Words, flatten};
use crate::coverage::{Project, versions::Ends};
use crate::entry::snippet::Growth;

/// `diffs` are what the entry quotes, and `at_start` the same texts before any entry's change. A
/// prompt gets no figure where its rendering does not show all of the change.
pub fn of(
    project: &Project,
    ends: &Ends,
    at_start: &[TextDiff],
    diffs: &[TextDiff],
) -> Result<Vec<Growth>> {
    let changed: Vec<_> = diffs
        .iter()
        .filter(|diff| !diff.hunks().is_empty())
        .collect();
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    // The figure starts from what other entries have made of a file. Only a document can be
    // written back from its text.
    let mut logged = Plan::default();
    let mut unknown = Vec::new();
    for (diff, start) in diffs.iter().zip(at_start) {
        if diff.before == start.before {
            continue;
        }
        match project.layout.resolve(&diff.file) {
            Some(path) if is_document(&diff.file) => logged.write(path, replay::join(&diff.before)),
            _ => unknown.push(&diff.file),
        }
    }
    let start = ends.before.over(project.tree);
    let before = logged.over(&start);
    let after = ends.after.over(project.tree);
    let mut growth = Vec::new();
    let prompts = sources::expand(&project.config.prompts, &after, project.layout, None)?;
    for (label, source) in sources::distinct(prompts, &after) {
        let Some((old, new)) = render(&before, &source).zip(render(&after, &source)) else {
            continue;
        };
        // A prompt that only moved, or that imports older files, has not grown from nothing.
        let is_old = |path: &RepoPath| {
            let file = project.layout.stored(path);
            before.exists(path)
                || diffs
                    .iter()
                    .any(|diff| diff.file == file && !diff.before.is_empty())
        };
        if old.text().is_empty() && !before.exists(&source.path) && new.files().iter().any(is_old) {
            continue;
        }
        let paths = old.files().iter().chain(new.files());
        let files: Vec<_> = paths.map(|path| project.layout.stored(path)).collect();
        let (old, new) = (old.text(), new.text());
        let mut own = changed.iter().filter(|diff| files.contains(&diff.file));
        let is_known = unknown.iter().all(|file| !files.contains(file));
        if old != new && is_known && own.all(|diff| shows(diff, &old, &new)) {
            growth.push(Growth {
                prompt: label,
                figures: diff::growth(Size::of(&old), Size::of(&new)),
            });
        }
    }
    Ok(growth)
}

fn is_document(file: &str) -> bool {
    !extract::holds_strings(file) && !extract::is_source(file)
}

/// A capture is quoted tool by tool, and no one run gets all of a whole program's prose. Neither has
/// a size.
fn render(tree: &dyn Tree, source: &Source) -> Option<Prompt> {
    if source.name.is_none() && extract::is_source(source.path.as_str()) {
        return None;
    }
    let prefix = Path::new("");
    let body = Files { tree, prefix }.read(source).ok()?;
    let prompt = Builder::of(body).fallback("").build();
    (!prompt.is_captured()).then_some(prompt)
}

/// Rendering takes one branch of the code, and the change may be in another.
fn shows(diff: &TextDiff, before: &str, after: &str) -> bool {
    let has_all = |rendered: &str, lines: &[Line]| {
        let words = Words::of(rendered);
        let mut lines = lines.iter().filter(|line| !line.text.trim().is_empty());
        lines.all(|line| words.contains(flatten(&line.text).trim()))
    };
    let hunks = diff.hunks();
    let mut hunks = hunks.iter();
    !extract::is_source(&diff.file)
        || hunks.all(|hunk| has_all(before, hunk.removed) && has_all(after, hunk.added))
}
