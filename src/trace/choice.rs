//! Picks one of the conversations in a file.

use super::Trace;
use crate::error::{Error, Result};
use crate::text::{count, one_line, some_of};

/// The conversation with this id, or the only one whose id starts so. Without an id, the only one.
pub fn choose(mut traces: Vec<Trace>, id: Option<&str>) -> Result<Trace> {
    let ids: Vec<_> = traces
        .iter()
        .map(|trace| trace.id.as_deref().unwrap_or_default())
        .collect();
    let typed = id.unwrap_or_default();
    let matches: Vec<_> = match ids.iter().position(|known| Some(*known) == id) {
        Some(exact) => vec![exact],
        None => (0..ids.len())
            .filter(|position| ids[*position].starts_with(typed))
            .collect(),
    };
    if let [only] = matches[..] {
        return Ok(traces.swap_remove(only));
    }
    if ids == [""] {
        return Err(Error::new("its one conversation has no id").hint("leave `--conversation` out"));
    }
    let listed = |ids: &[&str]| some_of(ids.iter().map(|id| one_line(id)), 5);
    let several = count(matches.len(), "conversation");
    let matched: Vec<_> = matches.iter().map(|position| ids[*position]).collect();
    let message = match id {
        None => format!("it holds {several}: {}", listed(&ids)),
        Some(id) if matches.is_empty() => {
            format!("it has no conversation `{id}`, only {}", listed(&ids))
        }
        Some(id) => format!("{several} start with `{id}`: {}", listed(&matched)),
    };
    Err(Error::new(message)
        .hint("choose one with `--conversation ID`; `hcl trace show FILE` lists them all"))
}
