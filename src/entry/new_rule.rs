//! Whether a change adds a rule to the system prompt. A deletion, a move or a typo adds none.

use std::collections::HashSet;

use hcl_base::text::regex;

use super::snippet::{self, Snippet};
use super::{Component, Fields, Quoted};
use crate::method::Layer;

pub fn adds_rule(fields: &Fields, snippets: &[Snippet]) -> bool {
    added_rule(fields, snippets).is_some()
}

/// The first new sentence, and the snippet that has it.
pub fn added_rule<'s>(fields: &Fields, snippets: &'s [Snippet]) -> Option<(&'s Snippet, &'s str)> {
    if fields.component != Some(Component::SystemPrompt) && fields.layer != Some(Layer::Prompt) {
        return None;
    }
    let removed: Vec<_> = snippets.iter().map(|one| one.before.as_str()).collect();
    let mut prose = snippets
        .iter()
        .filter(|one| !may_be_settings(fields, &one.place.file));
    let removed = removed.join("\n");
    prose.find_map(|one| Some((one, added_sentence(&removed, &one.after)?)))
}

/// The first sentence of the added lines that says something that the removed ones did not.
pub(super) fn added_sentence<'a>(removed: &str, added: &'a str) -> Option<&'a str> {
    let removed: HashSet<_> = words(removed).into_iter().collect();
    snippet::lines(added)
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| regex!(r"[.!?;](?:\s|$)").split(line))
        .find(|sentence| is_new(sentence, &removed))
}

/// A data file holds limits and error messages too. Only the config's `prompts` can tell those from
/// the prompt.
fn may_be_settings(fields: &Fields, file: &str) -> bool {
    let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    let is_data = ["yaml", "yml", "json", "toml"].contains(&extension);
    let quoted = fields.covers.get(file).and_then(|cover| cover.quoted);
    is_data && !stem.contains("prompt") && quoted != Some(Quoted::Rendered)
}

/// Whether most of a sentence's words are not among those that the change removes.
fn is_new(sentence: &str, removed: &HashSet<String>) -> bool {
    let words = words(sentence);
    let new = words.iter().filter(|word| !removed.contains(*word)).count();
    new >= 2 && new * 2 > words.len()
}

/// Without tags, template slots and imports. In a script that has no spaces, each sign is a word.
fn words(text: &str) -> Vec<String> {
    let prose = regex!(r"</?[A-Za-z_-]+>|\{[^{}\n]*\}|(?:^|\s)@\S+").replace_all(text, " ");
    let word = regex!(r"[\x{3040}-\x{9fff}]|[A-Za-z\x{c0}-\x{1fff}\x{ac00}-\x{d7af}_']+");
    let found = word.find_iter(&prose);
    found.map(|word| word.as_str().to_lowercase()).collect()
}
