//! Drafts: where unfinished text goes, so that none is lost.

use super::Job;
use crate::draft::Draft;
use crate::error::{Error, Result};
use crate::ops::Workspace;
use crate::tree::{Limit, Plan, RepoPath, Tree};
use crate::{secret, text};

impl Job<'_> {
    /// Saves what was given, without its credentials.
    pub fn save(&mut self) -> Result<RepoPath> {
        let path = self.write_draft()?;
        self.source = Some(path.clone());
        Ok(path)
    }

    fn write_draft(&self) -> Result<RepoPath> {
        let mut draft = self.draft.clone();
        if self.split {
            // Git will give them again, and `--component` can then narrow them.
            draft.fields.files_changed.clear();
        }
        let text = mask(&draft);
        let (lock, mut plan) = (self.workspace.lock()?, Plan::default());
        let path = match &self.source {
            Some(source) => source.clone(),
            None => plan_draft(
                self.workspace,
                &mut plan,
                &format!("{}.md", text::slug(&secret::mask(&draft.body.title).0)),
                text.as_bytes(),
            )?,
        };
        plan.write(path.clone(), text);
        self.traces
            .iter()
            .for_each(|(name, trace)| plan.write(self.waiting(name), trace.clone()));
        plan.apply(&self.workspace.tree, &lock)?;
        Ok(path)
    }

    /// The error that stopped the entry, with the way to go on from its draft.
    pub fn save_after(&self, error: Error) -> Error {
        let advice = match self.write_draft() {
            Ok(path) => format!(
                "what you gave is saved as a draft. Fill it in or add flags, and file it with:\n  hcl new --from {}",
                text::quote(&self.workspace.relative(&path))
            ),
            Err(unsaved) => format!(
                "no draft could be saved ({}), so here is what you gave:\n\n{}",
                unsaved.message,
                mask(&self.draft)
            ),
        };
        let hint = error
            .hint
            .as_ref()
            .map_or(advice.clone(), |hint| format!("{hint}\n{advice}"));
        error.hint(hint)
    }

    /// Goes on from the draft's file, after someone has edited it.
    pub fn reload(&mut self) -> Result<()> {
        let Some(path) = &self.source else {
            return Ok(());
        };
        let name = self.workspace.relative(path);
        let text = self
            .workspace
            .tree
            .text(path, Limit::ENTRY)?
            .unwrap_or_default();
        let again = |error: Error| {
            let hint = format!(
                "{}; then run `hcl new --from {}`",
                error.hint.as_deref().unwrap_or_default(),
                text::quote(&name)
            );
            error.hint(hint)
        };
        self.draft = Draft::parse(&text).map_err(|problem| again(problem.into_error(&name)))?;
        self.take_files()
    }
}

fn mask(draft: &Draft) -> String {
    secret::mask(&draft.as_draft()).0.into_owned()
}

/// Plans a file in `drafts/`, under `name` or, where other text has that, a numbered one.
pub fn plan_draft(
    workspace: &Workspace,
    plan: &mut Plan,
    name: &str,
    content: &[u8],
) -> Result<RepoPath> {
    let (tree, drafts) = (&workspace.tree, workspace.layout.drafts());
    if !tree
        .text(&workspace.layout.folder().child(".gitignore"), Limit::ENTRY)?
        .is_some_and(|ignored| ignored.contains("drafts"))
    {
        plan.write(drafts.child(".gitignore"), "*\n");
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
    let mut path = drafts.child(name);
    for number in 2.. {
        if tree
            .read(&path, Limit::EVIDENCE)?
            .is_none_or(|other| other == content)
        {
            break;
        }
        path = drafts.child(&format!("{stem}-{number}.{extension}"));
    }
    plan.write(path.clone(), content);
    Ok(path)
}
