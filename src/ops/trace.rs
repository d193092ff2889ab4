//! `hcl trace`

use serde::Serialize;

use super::{Workspace, World};
use crate::error::{Error, Result};
use crate::text;
use crate::trace::{self, Scrubber, Trace, Turns};
use crate::tree::{Limit, Plan, RepoPath, Tree, digest};

/// A file that the user named, already read.
pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A trace without its credentials and home folders.
pub struct Clean {
    pub content: Content,
    stem: String,
    is_generic: bool,
    scrubber: Scrubber,
}

pub enum Content {
    Read(Box<Trace>),
    /// The source itself.
    Raw(String),
}

/// A trace in the form in which it is kept, with its place.
#[derive(Serialize)]
pub struct Stored {
    pub name: String,
    pub masked: usize,
    pub is_new: bool,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub text: String,
}

impl Clean {
    /// With `raw`, even a damaged file can be kept.
    pub fn new(world: &World, source: Source, turns: Option<Turns>, raw: bool) -> Result<Self> {
        let Source { name, bytes } = source;
        let text = text::decode_lossy(&bytes);
        if text.trim().is_empty() || text.contains('\0') {
            return Err(Error::new(format!("{name} is empty, or is not text"))
                .hint("give the trace's own file, unpacked"));
        }
        let read = if raw {
            trace::read(&text).ok().flatten()
        } else {
            trace::read(&text).map_err(|error| error.within(&name))?
        };
        let home = ["HOME", "USERPROFILE"]
            .iter()
            .find_map(|name| world.env.get(*name));
        let mut scrubber = Scrubber::new(
            home.map(String::as_str),
            read.as_ref().and_then(|trace| trace.folder.as_deref()),
        );
        let file = name
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .split('.')
            .next()
            .unwrap_or_default();
        let stem = read
            .as_ref()
            .and_then(|trace| trace.id.clone())
            .unwrap_or_else(|| file.to_owned());
        // Two clones would both have a `run.txt`, for different runs.
        let is_generic = read.as_ref().is_none_or(|trace| trace.id.is_none())
            && !stem.contains(char::is_numeric);
        let content = match (read.filter(|_| !raw), turns) {
            (Some(mut trace), _) => {
                drop(text);
                drop(bytes);
                if let Some(turns) = turns {
                    trace.excerpt(turns).map_err(|error| error.within(&name))?;
                }
                scrubber.trace(&mut trace);
                Content::Read(Box::new(trace))
            }
            (None, Some(_)) => {
                return Err(
                    Error::new(format!("{name} has no turns that hcl can count"))
                        .hint("leave `--turns` out"),
                );
            }
            (None, None) => Content::Raw(text.into_owned()),
        };
        Ok(Self {
            content,
            stem: file_name(&stem),
            is_generic,
            scrubber,
        })
    }

    /// The text, and how many credentials were masked in all.
    pub fn into_text(mut self) -> (String, usize) {
        let mut text = match self.content {
            Content::Read(trace) => trace.into_text(),
            Content::Raw(text) => text,
        };
        // Laying arguments out can bring a credential into a form that is recognised.
        self.scrubber.text(&mut text);
        (text, self.scrubber.credentials)
    }

    /// Chooses its name under `traces/`. A name that other content has is never used again.
    pub fn store(
        self,
        workspace: &Workspace,
        name: Option<&str>,
        turns: Option<Turns>,
    ) -> Result<Stored> {
        let range = turns
            .map(|turns| format!("-turns-{}-{}", turns.from, turns.to))
            .unwrap_or_default();
        let stem = name.map_or(self.stem.clone(), |name| {
            file_name(name.strip_suffix(".txt").unwrap_or(name))
        }) + &range;
        let skipped = usize::from(name.is_none() && self.is_generic);
        let notes = match &self.content {
            Content::Read(trace) => trace.notes.clone(),
            Content::Raw(_) => vec!["it is stored as it is, without numbered turns".to_owned()],
        };
        let (text, masked) = self.into_text();
        Limit::EVIDENCE
            .admit("its readable form", text.len() as u64)
            .map_err(|error| error.hint("store a part with `--turns`"))?;
        let hash = format!("{:016x}", digest(text.as_bytes()));
        for name in [
            format!("{stem}.txt"),
            format!("{stem}-{hash:.6}.txt"),
            format!("{stem}-{hash}.txt"),
        ]
        .into_iter()
        .skip(skipped)
        {
            let known = workspace
                .tree
                .read(&workspace.layout.traces().child(&name), Limit::EVIDENCE)?;
            if known
                .as_ref()
                .is_none_or(|known| crate::entry::pointer::same_text(known, text.as_bytes()))
            {
                return Ok(Stored {
                    name,
                    masked,
                    is_new: known.is_none(),
                    notes,
                    text,
                });
            }
        }
        Err(Error::new(format!("the name {stem}.txt is taken"))
            .hint("choose another with `--name`"))
    }
}

fn file_name(wish: &str) -> String {
    let wish = crate::secret::mask(wish).0;
    let words = wish
        .split(|c: char| !(c.is_alphanumeric() || matches!(c, '_' | '.')))
        .map(|word| word.trim_matches('.'))
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    if name.is_empty() {
        "trace".to_owned()
    } else {
        name[..name.floor_char_boundary(100)].to_owned()
    }
}

pub fn add(
    workspace: &Workspace,
    clean: Clean,
    name: Option<&str>,
    turns: Option<Turns>,
) -> Result<Stored> {
    let lock = workspace.lock()?;
    let (mut stored, mut plan) = (clean.store(workspace, name, turns)?, Plan::default());
    if stored.is_new {
        plan.write(
            workspace.layout.traces().child(&stored.name),
            std::mem::take(&mut stored.text),
        );
        plan.apply(&workspace.tree, &lock)?;
    }
    Ok(stored)
}

/// The stored trace that a user means by a name or a path.
pub fn find(workspace: &Workspace, typed: &str) -> Option<RepoPath> {
    let traces = workspace.layout.traces();
    let named = workspace
        .locate(typed)
        .filter(|path| path.strip(&traces).is_some());
    let candidates = named
        .into_iter()
        .chain(
            workspace
                .layout
                .trace(typed)
                .filter(|_| !typed.contains(['/', '\\']) || typed.starts_with("traces/")),
        )
        .chain(
            traces
                .join(&format!("{typed}.txt"))
                .filter(|path| path.strip(&traces).is_some()),
        );
    candidates.into_iter().find(|path| workspace.is_file(path))
}
