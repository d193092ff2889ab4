//! The clerical work: from a request and the repository to a draft.

use super::{Asked, Inputs, Job, Request, links};
use crate::changelog::Log;
use crate::draft::{Draft, Pending, Repository, snippets};
use crate::entry::{Component, EntryId, Kind, Section, is_null, is_placeholder};
use crate::error::{Error, Result};
use crate::ops::Workspace;

impl<'a> Job<'a> {
    pub fn start(workspace: &'a Workspace, request: Request, inputs: Inputs) -> Result<Self> {
        let mut request = Asked::new(request, inputs);
        let log = workspace.log()?;
        let source = request
            .from
            .as_ref()
            .and_then(|from| workspace.locate(&from.name));
        let source = source.filter(|path| path.parent() == Some(workspace.layout.drafts()));
        let mut draft = links::starting_point(workspace, &log, &request, source.is_some())?;
        let is_open = draft.fields.files_changed.is_empty();
        if source.is_some() {
            keep_hypotheses(&draft, &mut request);
        }
        let notes = links::dropped_items(&draft, &request);
        overlay(workspace, &log, &mut draft, &request)?;
        let mut job = Self {
            is_open,
            started: std::time::Instant::now(),
            knows_phenotype: request.phenotype.is_some()
                || draft.fields.phenotype.is_some()
                || draft.fields.corrects.is_some()
                || request.verifies.is_some(),
            pending: Pending::default(),
            split: false,
            traces: Vec::new(),
            notes,
            quoted: request
                .snippets
                .iter()
                .map(|typed| workspace.stored(typed))
                .collect(),
            source,
            dry_run: request.dry_run,
            workspace,
            log,
            draft,
        };
        if job.draft.kind() == Kind::Change && job.draft.fields.imported_from.is_none() {
            job.pending = job.find_pending()?;
            [&request.from, &request.prompt_before]
                .into_iter()
                .flatten()
                .for_each(|input| job.exclude(&input.name));
        }
        if request.prompt_before.is_some() || request.prompt_after.is_some() {
            let [before, after] = [&request.prompt_before, &request.prompt_after]
                .map(|input| input.as_ref().map_or("", |input| &input.text));
            let named = request
                .prompt_after
                .as_ref()
                .or(request.prompt_before.as_ref())
                .map(|input| input.name.rsplit(['/', '\\']).next().unwrap_or_default());
            let files = &mut job.draft.fields.files_changed;
            files.extend(named.filter(|_| files.is_empty()).map(str::to_owned));
            job.draft.snippets =
                snippets::of_change(before, after, |line| format!("{}:{line}", files[0]))
                    .join("\n\n");
            job.draft.follows_git = false;
            job.draft
                .fields
                .component
                .get_or_insert(Component::SystemPrompt);
        }
        job.resume_traces()?;
        let mut turns = request.turns;
        request
            .traces
            .into_iter()
            .try_for_each(|cited| job.cite(cited, turns.take()))?;
        if let Some((before, after)) = &request.evals {
            job.compare(before, after)?;
        }
        job.take_files()?;
        Ok(job)
    }

    fn find_pending(&self) -> Result<Pending> {
        let (workspace, fields) = (self.workspace, &self.draft.fields);
        let Ok(repo) = workspace.repo() else {
            return Ok(Pending::default());
        };
        let (tree, layout, config, mapping) = (
            &workspace.tree,
            &workspace.layout,
            workspace.config()?,
            workspace.mapping()?,
        );
        let repository = Repository {
            repo,
            tree,
            layout,
            config,
            mapping,
            log: &self.log,
        };
        match fields
            .commit
            .as_deref()
            .and_then(|commit| repo.find_hash(commit))
        {
            Some(commit) => repository.of_commit(commit),
            None => repository.for_entry(fields.component.as_ref(), &fields.files_changed),
        }
    }

    pub fn set_files<'t>(&mut self, typed: impl Iterator<Item = &'t str>) -> Result<()> {
        self.draft.fields.files_changed = typed.map(|typed| self.workspace.stored(typed)).collect();
        self.take_files()
    }

    pub(super) fn take_files(&mut self) -> Result<()> {
        let (mapping, fields) = (self.workspace.mapping()?, &mut self.draft.fields);
        let from_git = fields.files_changed.is_empty() && fields.corrects.is_none();
        if from_git {
            let unrelated = self.pending.files.keys().filter(|path| {
                fields
                    .related_files
                    .iter()
                    .all(|(related, _)| related != *path)
            });
            fields.files_changed = unrelated.cloned().collect();
        }
        let rendered = self.rendered()?;
        let fields = &self.draft.fields;
        let cover = mapping.cover(fields.files_changed.iter().map(String::as_str));
        self.split = from_git && cover.is_split();
        // A file of code may hold a prompt and more. What the model sees tells which of them changed.
        let prompt = Component::SystemPrompt;
        let is_prompt =
            !rendered.is_empty() && (cover.groups.is_empty() || cover.common.contains(&&prompt));
        let is_only_code = |component: &&Component| {
            **component == prompt
                && cover
                    .groups
                    .values()
                    .flatten()
                    .all(|path| mapping.embeds_prompt(path))
        };
        let inferred = if is_prompt {
            Some(&prompt)
        } else {
            cover
                .common
                .iter()
                .copied()
                .find(|component| !is_only_code(component))
        };
        let component = fields.component.as_ref().or(inferred).cloned();
        self.note_commit();
        component.map_or(Ok(()), |component| self.choose(component))
    }

    /// Sets the component. Of a change that spans several, the entry takes its files and the neutral ones.
    pub fn choose(&mut self, component: Component) -> Result<()> {
        let (mapping, fields) = (self.workspace.mapping()?, &mut self.draft.fields);
        if self.split
            && fields
                .files_changed
                .iter()
                .any(|path| mapping.of(path).contains(&&component))
        {
            fields
                .files_changed
                .retain(|path| mapping.goes_with(path, &component));
            self.split = false;
        }
        fields.component = Some(component);
        self.note_commit();
        self.quote()
    }

    /// Where all the files that count came with one commit, that is the entry's. Several are listed, for `why`.
    fn note_commit(&mut self) {
        let fields = &mut self.draft.fields;
        let counts = |path: &&String| {
            self.workspace
                .mapping()
                .is_ok_and(|mapping| !mapping.of(path).is_empty())
        };
        let any_counts = fields.files_changed.iter().any(|path| counts(&path));
        let counting = fields
            .files_changed
            .iter()
            .filter(|path| !any_counts || counts(path));
        let files: Vec<_> = counting.map(|path| self.pending.files.get(path)).collect();
        let is_committed = files
            .iter()
            .all(|file| file.is_some_and(|file| file.changed_in.is_some()));
        let mut commits = Vec::new();
        for commit in files
            .into_iter()
            .flatten()
            .flat_map(|file| &file.commits)
            .map(ToString::to_string)
        {
            commits.extend((!commits.contains(&commit)).then_some(commit));
        }
        match &commits[..] {
            _ if self.split || fields.corrects.is_some() => {}
            [only] if is_committed => fields.commit = fields.commit.take().or(Some(only.clone())),
            [] => {}
            _ if fields
                .extra()
                .keys()
                .any(|key| key.eq_ignore_ascii_case("commits")) => {}
            _ => fields.commits = commits,
        }
    }
}

/// `HEAD~1` would mean something else tomorrow. A hash, a link or a pull request's number stays as it was typed.
/// With a mistyped revision, the entry would take the files of some other change.
fn pin(workspace: &Workspace, typed: &str, gives_files: bool) -> Result<String> {
    let is_reference = (!gives_files || typed.contains(char::is_numeric))
        && !typed.contains(['~', '^', '{'])
        && !typed.contains("..");
    if typed.bytes().all(|byte| byte.is_ascii_hexdigit()) || typed.contains("://") {
        return Ok(typed.to_owned());
    }
    match workspace.repo().ok().and_then(|repo| repo.find(typed)) {
        Some(commit) => Ok(commit.to_string()),
        None if is_reference => Ok(typed.to_owned()),
        None => Err(Error::new(format!("`{typed}` names no commit here"))
            .hint("give `--commit` one revision, a hash, a link or a number such as `#60`")),
    }
}

/// One hypothesis is not a whole reasoning, so it joins those of a draft. Several replace them.
fn keep_hypotheses(draft: &Draft, request: &mut Asked) {
    let written =
        Some(draft.body.parts(Section::Reasoning).0).filter(|written| !is_placeholder(written));
    if let Some((written, given)) = written.zip(request.sections.get_mut(&Section::Reasoning))
        && let [one] = &given[..]
    {
        let kept = Section::items(written).filter(|item| *item != one.trim());
        given.splice(..0, kept.map(str::to_owned).collect::<Vec<_>>());
    }
}

/// Flags override the starting point.
fn overlay(workspace: &Workspace, log: &Log, draft: &mut Draft, request: &Asked) -> Result<()> {
    fn replace<T>(list: &mut Vec<T>, given: impl Iterator<Item = T>)
    where
        T: PartialEq,
    {
        let mut unique = Vec::new();
        given.for_each(|item| unique.extend((!unique.contains(&item)).then_some(item)));
        if !unique.is_empty() {
            *list = unique;
        }
    }
    draft.body.title = request
        .title
        .clone()
        .unwrap_or(std::mem::take(&mut draft.body.title));
    for (section, values) in request
        .sections
        .iter()
        .filter(|(_, values)| !values.is_empty())
    {
        let (_, foreign) = draft.body.parts(*section);
        draft
            .body
            .set(*section, &format!("{}\n\n{foreign}", section.join(values)));
    }
    let fields = &mut draft.fields;
    fields.kind = request.kind.or(fields.kind);
    fields.status = request.status.or(fields.status);
    fields.component = request.component.clone().or(fields.component.take());
    fields.phenotype = request.phenotype.unwrap_or(fields.phenotype);
    fields.layer = request.layer.or(fields.layer);
    fields.date = request.date.or(fields.date);
    fields.commit = request
        .commit
        .as_deref()
        .map(|typed| pin(workspace, typed, request.files.is_empty()))
        .transpose()?
        .or(fields.commit.take());
    replace(
        &mut fields.files_changed,
        request.files.iter().map(|typed| workspace.stored(typed)),
    );
    replace(
        &mut fields.related_files,
        request
            .related
            .iter()
            .map(|(typed, why)| (workspace.stored(typed), why.clone())),
    );
    fields.files_changed.retain(|path| {
        fields
            .related_files
            .iter()
            .all(|(related, _)| related != path)
    });
    fields.trace_refs.retain(|_| request.traces.is_empty());
    // An id that names no entry is refused later, with everything else that is wrong.
    let superseded = request
        .supersedes
        .iter()
        .filter(|typed| !is_null(typed))
        .map(|typed| {
            log.find(typed)
                .map(|head| head.id.clone())
                .or_else(|_| typed.parse())
        });
    let superseded = superseded.collect::<Result<Vec<EntryId>>>()?;
    let corrected = fields
        .corrects
        .clone()
        .filter(|_| !request.supersedes.is_empty());
    fields.supersedes.retain(|_| request.supersedes.is_empty());
    replace(
        &mut fields.supersedes,
        corrected.into_iter().chain(superseded),
    );
    Ok(())
}
