//! `hcl check`

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::Workspace;
use crate::changelog::{Config, Layout, Log, Mapping, Update, read_entry};
use crate::diagnostic::Diagnostic;
use crate::entry::{EntryId, pointer};
use crate::error::{Error, Result};
use crate::gate::{self, Standing, State, Verdict};
use crate::git::{Change, ChangeKind, Id};
use crate::rules::{self, ChangedFile, Context, Levels, invalid_entry, secret, unlogged_change};
use crate::text;
use crate::tree::{FileKind, Limit, RepoPath, Tree};

pub use super::check_request::Request;

pub struct Response {
    pub diagnostics: Vec<Diagnostic>,
    /// How many committed entries were compared with their originals, and the commit that added the first.
    pub compared: usize,
    pub since: Option<Id>,
    pub new: usize,
    pub base: Option<Id>,
}

/// The log to check. One that was deleted whole is still found, so that it fails, and no log above answers for it.
pub fn find(mut workspace: Workspace, base: Option<&str>) -> Result<Workspace> {
    let (repo, found) = (workspace.repo()?, workspace.has_log());
    let head = repo.head()?;
    let trunk = workspace
        .trunk()
        .ok()
        .and_then(|trunk| trunk.fork(repo).ok()?);
    let recent = [
        head,
        trunk,
        base.and_then(|base| repo.find(base)),
        head.map(|head| repo.first_parent(head))
            .transpose()?
            .flatten(),
    ];
    let mut deleted = None;
    for home in workspace
        .here
        .ancestors()
        .take_while(|home| !found || *home != workspace.layout.home)
    {
        let mut held = false;
        for commit in recent {
            // It may have been moved up into the log that was found.
            let moved = |(name, blob): (&String, &Id)| {
                let here = workspace
                    .tree
                    .read(&workspace.layout.entries().child(name), Limit::ENTRY)
                    .ok()
                    .flatten();
                here.zip(repo.blob(*blob).ok())
                    .is_some_and(|(here, there)| pointer::same_entry(&here, &there))
            };
            held |= !gate::entries_at(repo, commit, &home)?.iter().all(moved);
        }
        let entries = Layout::at(&home).entries();
        if held
            || (!found
                && head.is_some_and(|head| {
                    repo.log(None, head, &entries)
                        .is_ok_and(|log| !log.is_empty())
                }))
        {
            deleted = Some(home);
            break;
        }
    }
    match deleted {
        Some(home) => workspace.move_to(Layout { home }),
        None if !found => return Err(workspace.no_log()),
        None => {}
    }
    Ok(workspace)
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let (repo, layout) = (workspace.repo()?, &workspace.layout);
    let staged = request.staged.then(|| repo.staged_tree()).transpose()?;
    let state = staged
        .as_ref()
        .map_or(State::Work(&workspace.tree), State::Staged);
    let tree = state.tree();
    let config = Config::load(tree, layout)?;
    let levels = Levels::new(&config, layout)?;
    let cache = if request.staged {
        workspace.cache().within("staged")
    } else {
        workspace.cache()
    };
    let log = Log::load(tree, layout, &cache)?;
    let verdict = workspace
        .gate(&config)?
        .judge(state, request.base.as_deref(), &log)?;

    if !request.staged
        && verdict
            .faults
            .iter()
            .any(|fault| fault.standing == Standing::Removed)
        && repo.leaves_out(&layout.folder())?
    {
        let folder = text::quote(layout.folder().as_str()).into_owned();
        return Err(Error::new(format!(
            "this sparse checkout leaves out files of {folder}, so they cannot be checked"
        ))
        .hint(format!("run `git sparse-checkout add {folder}`")));
    }

    let mut found: Vec<_> = verdict
        .faults
        .iter()
        .map(|fault| fault.diagnostic(repo, layout))
        .collect();
    let is_new = |name: &str| verdict.new_entries.contains(name);
    let unreadable = log.unreadable().filter(|(name, _)| is_new(name));
    found.extend(
        unreadable
            .map(|(name, problem)| invalid_entry::report(layout.entries().child(name), problem)),
    );
    let new = verdict
        .new_entries
        .iter()
        .filter(|name| log.unreadable().all(|(unreadable, _)| unreadable != *name));
    let mut new = new
        .filter_map(|name| EntryId::of_file(name))
        .map(|id| read_entry(tree, layout, &id))
        .collect::<Result<Vec<_>>>()?;
    new.sort_by(|a, b| a.head.order().cmp(&b.head.order()));
    for path in incoming_traces(workspace, state, &verdict, &log)? {
        let content = tree.read(&path, Limit::EVIDENCE)?.unwrap_or_default();
        found.extend(secret::scan(&path, &text::decode_lossy(&content)));
    }

    let changed = changed_files(workspace, state, &verdict)?;
    let (before, mapping) = (
        repo.tree_at(verdict.base)?,
        Mapping::read(&config, tree, layout)?,
    );
    let context = Context {
        tree,
        before: &before,
        layout,
        config: &config,
        mapping: &mapping,
        log: &log,
        new: &new,
        changed: &changed,
    };
    found.extend(rules::check_entries(&context));
    let touches_log = staged.as_ref().is_none_or(|staged| {
        staged
            .staged()
            .iter()
            .any(|change| layout.owns(&change.path))
    });
    let keeps_toc = config.update == Update::Always || workspace.keeps_toc().unwrap_or(true);
    let has_log = log.names().next().is_some() || tree.exists(&layout.toc());
    found.extend(rules::check_change(&context)?.into_iter().filter(|found| {
        found.rule != rules::stale_index::RULE.name || (touches_log && has_log && keeps_toc)
    }));

    // A new entry that was flipped to nowhere is seen by the gate and by the rule.
    let mut seen = HashSet::new();
    found.retain(|found| {
        found.rule != rules::broken_link::RULE.name
            || found
                .commands
                .iter()
                .any(|command| command.contains("--fix"))
            || seen.insert(found.path.clone())
    });
    let mut found = levels.apply(found);
    if request.staged {
        advise_staging(workspace, &log, &mut found);
    }
    Ok(Response {
        diagnostics: found,
        compared: verdict.compared,
        since: verdict.since,
        new: verdict.new_entries.len(),
        base: verdict.base,
    })
}

/// What is mended on disk must be staged too. And `git commit -a` leaves a new entry behind, which is then the only
/// thing wrong.
fn advise_staging(workspace: &Workspace, staged: &Log, found: &mut [Diagnostic]) {
    let layout = &workspace.layout;
    let [folder, toc] = [layout.folder(), layout.toc()]
        .map(|path| text::quote(&workspace.relative(&path)).into_owned());
    let add = format!("git add -- {folder} {toc}");
    // Only some findings need the log on disk, and the hook runs at every commit.
    let left = LazyCell::new(|| {
        let (on_disk, staged) = (
            workspace.log().unwrap_or_default(),
            staged.names().collect::<HashSet<_>>(),
        );
        let left = on_disk
            .rows()
            .iter()
            .filter(|row| !staged.contains(row.name.as_str()));
        left.map(|row| on_disk.head(row).clone())
            .collect::<Vec<_>>()
    });
    for found in found {
        let stored = layout.stored(&RepoPath::top().child(&found.path));
        let mending = match found.rule {
            "stale-index" => left.first(),
            "unlogged-change" => left
                .iter()
                .find(|head| head.fields.files().any(|path| path == stored)),
            "broken-link" => left
                .iter()
                .find(|head| found.message.contains(head.id.as_str())),
            _ => None,
        };
        if let Some(head) = mending {
            (found.hint, found.commands) = (
                format!("{} is written, and not staged", head.id),
                vec![add.clone()],
            );
        } else if found.rule == unlogged_change::RULE.name && found.is_error() {
            found.hint += ". A hook cannot see that message, so commit it with `--no-verify`";
        } else if !found.commands.is_empty() {
            found.commands.push(add.clone());
        }
    }
}

/// The files below `traces/` that are new or changed, without those that an old entry froze: they cannot be mended.
fn incoming_traces(
    workspace: &Workspace,
    state: State,
    verdict: &Verdict,
    log: &Log,
) -> Result<BTreeSet<RepoPath>> {
    let (repo, layout, folder) = (
        workspace.repo()?,
        &workspace.layout,
        workspace.layout.traces(),
    );
    let changes = match state {
        State::Staged(tree) if repo.merge_heads().is_empty() => tree.staged().to_vec(),
        State::Work(tree) if !tree.list(&folder)?.is_empty() => {
            repo.work_since(verdict.base, &folder, &layout.entries())?
        }
        _ => Vec::new(),
    };
    let is_trace = |path: &RepoPath| {
        path.strip(&folder).is_some() && matches!(state.tree().kind(path), Ok(Some(FileKind::File)))
    };
    let mut paths: BTreeSet<_> = changes
        .into_iter()
        .map(|change| change.path)
        .filter(is_trace)
        .collect();
    if !paths.is_empty() {
        let old = log
            .entries()
            .filter(|head| !verdict.new_entries.contains(&head.id.file_name()));
        for frozen in old
            .flat_map(|head| &head.fields.trace_refs)
            .filter_map(|name| layout.trace(name))
        {
            paths.remove(&frozen);
        }
    }
    paths.extend(verdict.new_traces.iter().map(|name| folder.child(name)));
    Ok(paths)
}

/// What differs from the base outside the log, with the commits behind it.
fn changed_files(
    workspace: &Workspace,
    state: State,
    verdict: &Verdict,
) -> Result<Vec<ChangedFile>> {
    let (repo, layout) = (workspace.repo()?, &workspace.layout);
    let head = repo.head()?;
    // Before there is a base, nothing has changed: the files are only where the log starts from.
    if verdict.base.is_none() {
        return Ok(Vec::new());
    }
    let since = |commit| repo.work_since(commit, &layout.home, &layout.folder());
    let (changes, commits) = match (state, head) {
        // What a merge brings was judged on its own branch.
        (State::Staged(_), _) if !repo.merge_heads().is_empty() => (Vec::new(), Vec::new()),
        (State::Staged(tree), _) => (tree.staged().to_vec(), Vec::new()),
        (State::Work(_), Some(head)) => (
            since(verdict.base)?,
            repo.log(verdict.base, head, &layout.home)?,
        ),
        (State::Work(_), None) => (Vec::new(), Vec::new()),
    };
    // For each file, the newest commit that has no excuse.
    let mut culprits: HashMap<_, Option<Id>> = HashMap::new();
    for commit in &commits {
        let culprit = (!unlogged_change::is_excused(&commit.message)).then_some(commit.id);
        for change in &commit.changes {
            let known = culprits.entry(&change.path).or_default();
            *known = known.or(culprit);
        }
    }
    let uncommitted = if culprits.values().any(Option::is_none) {
        since(head)?
    } else {
        Vec::new()
    };
    let file = |change: Change| ChangedFile {
        added: matches!(change.kind, ChangeKind::Added | ChangeKind::Untracked),
        removed: change.kind == ChangeKind::Deleted,
        excused: culprits.get(&change.path) == Some(&None)
            && uncommitted.iter().all(|edit| edit.path != change.path),
        commit: culprits
            .get(&change.path)
            .copied()
            .flatten()
            .map(|commit| commit.to_string()),
        path: change.path,
    };
    Ok(changes
        .into_iter()
        .filter(|change| change.path.strip(&layout.home).is_some() && !layout.owns(&change.path))
        .map(file)
        .collect())
}
