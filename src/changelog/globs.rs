use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Error, Result};

/// Patterns as in `.gitignore`, in any letter case: one without a `/` inside matches at any depth, a folder stands
/// for all that it holds, and a later `!pattern` takes files back out.
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
}

pub struct Hit<'a> {
    pub pattern: &'a str,
    /// The length of the part of the path that matched. A file's own name beats its folder's.
    pub depth: usize,
}

impl Globs {
    pub fn new(patterns: Vec<String>) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            set.add(compile(pattern)?);
        }
        Ok(Self {
            set: set
                .build()
                .map_err(|cause| Error::new(cause.to_string()).hint("use fewer globs"))?,
            patterns,
        })
    }

    pub(super) fn validate(patterns: &[String]) -> Result<()> {
        patterns
            .iter()
            .try_for_each(|pattern| compile(pattern).map(drop))
    }

    /// The last pattern that matches, which may be a `!pattern`.
    pub(super) fn last_hit(&self, path: &str) -> Option<Hit<'_>> {
        let path = path.to_lowercase();
        let ends = path
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([path.len()]);
        let hits = ends.flat_map(|end| {
            self.set
                .matches(&path[..end])
                .into_iter()
                .map(move |index| (index, end))
        });
        let last = hits
            .filter(|(index, end)| *end < path.len() || !self.patterns[*index].ends_with('/'))
            .max();
        last.map(|(index, depth)| Hit {
            pattern: &self.patterns[index],
            depth,
        })
    }

    pub fn hit(&self, path: &str) -> Option<Hit<'_>> {
        self.last_hit(path)
            .filter(|hit| !hit.pattern.starts_with('!'))
    }
}

fn compile(pattern: &str) -> Result<Glob> {
    let lower = pattern.to_lowercase().replace('\\', "/");
    let bare = lower.trim_start_matches('!').trim_end_matches('/');
    let anchored = bare.strip_prefix("./").or(bare.strip_prefix('/'));
    let full = anchored
        .or(bare.contains('/').then_some(bare))
        .map_or_else(|| format!("**/{bare}"), str::to_owned);
    GlobBuilder::new(&full)
        .literal_separator(true)
        .build()
        .map_err(|cause| {
            Error::new(format!("`{pattern}` is not a glob: {}", cause.kind()))
                .hint("write a literal `[` or `{` as `[[]` or `[{]`")
        })
}
