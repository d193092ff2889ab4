use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};
use hcl_base::error::{Error, Result};

use super::clues::Clues;

/// Patterns as in `.gitignore`, in any letter case: one without a `/` inside matches at any depth,
/// a folder stands for all that it holds, and a later `!pattern` takes files back out.
pub struct Globs(Vec<Pattern>);

/// Most patterns never meet a path that comes near them, and are never parsed or compiled.
struct Pattern {
    written: String,
    clues: Option<Clues>,
    /// A set of one, since only a set matches a plain name without a regex.
    compiled: OnceLock<GlobSet>,
}

pub struct Hit<'a> {
    pub pattern: &'a str,
    /// The length of the part of the path that matched. A file's own name beats its folder's.
    pub depth: usize,
}

impl Globs {
    pub fn new(patterns: Vec<String>) -> Result<Self> {
        let patterns = patterns.into_iter().map(Pattern::new);
        Ok(Self(patterns.collect::<Result<_>>()?))
    }

    pub(super) fn validate(patterns: &[String]) -> Result<()> {
        Self::new(patterns.to_vec()).map(drop)
    }

    /// The last pattern that matches, which may be a `!pattern`.
    pub(super) fn last_hit(&self, path: &str) -> Option<Hit<'_>> {
        let path = path.to_lowercase();
        self.0.iter().rev().find_map(|pattern| pattern.hit(&path))
    }

    pub fn hit(&self, path: &str) -> Option<Hit<'_>> {
        self.last_hit(path)
            .filter(|hit| !hit.pattern.starts_with('!'))
    }
}

impl Pattern {
    fn new(written: String) -> Result<Self> {
        let clues = Clues::of(&in_full(&written));
        let compiled = match clues {
            Some(_) => OnceLock::new(),
            None => compile(&written)?.into(),
        };
        Ok(Self {
            written,
            clues,
            compiled,
        })
    }

    /// `path` is in lower case.
    fn hit(&self, path: &str) -> Option<Hit<'_>> {
        if self.clues.as_ref().is_some_and(|clues| !clues.are_in(path)) {
            return None;
        }
        let compile = || compile(&self.written).expect("a glob with clues is short and plain");
        let compiled = self.compiled.get_or_init(compile);
        let file_end = (!self.written.ends_with('/')).then_some(path.len());
        let folder_ends = path.rmatch_indices('/').map(|(slash, _)| slash);
        let mut ends = file_end.into_iter().chain(folder_ends);
        Some(Hit {
            pattern: &self.written,
            depth: ends.find(|end| compiled.is_match(&path[..*end]))?,
        })
    }
}

fn compile(pattern: &str) -> Result<GlobSet> {
    let parsed = GlobBuilder::new(&in_full(pattern))
        .literal_separator(true)
        .build();
    let glob = parsed.map_err(|cause| {
        Error::new(format!("`{pattern}` is not a glob: {}", cause.kind()))
            .hint("write a literal `[` or `{` as `[[]` or `[{]`")
    })?;
    GlobSet::new([glob]).map_err(|cause| Error::new(cause.to_string()).hint("use a simpler glob"))
}

/// The glob over whole paths that a pattern stands for.
fn in_full(pattern: &str) -> String {
    let lower = pattern.to_lowercase().replace('\\', "/");
    let bare = lower.trim_start_matches('!').trim_end_matches('/');
    match bare.strip_prefix("./").or(bare.strip_prefix('/')) {
        Some(from_top) => from_top.to_owned(),
        None if bare.contains('/') => bare.to_owned(),
        None => format!("**/{bare}"),
    }
}
