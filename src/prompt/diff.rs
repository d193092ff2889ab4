//! What a model would see differently.

use std::time::Duration;

use serde::Serialize;
use similar::TextDiff;

use super::{Prompt, Size, lint};

#[derive(Serialize)]
pub struct Diff {
    pub changed: bool,
    /// In the unified format.
    pub diff: String,
    pub before: Size,
    pub after: Size,
    pub sections: Vec<SectionSizes>,
    pub cached_prefix_changed: bool,
}

#[derive(Serialize)]
pub struct SectionSizes {
    pub name: String,
    pub before: Size,
    pub after: Size,
    pub changed: bool,
}

impl Diff {
    pub fn of(before: &Prompt, after: &Prompt) -> Self {
        let texts = [before, after].map(Prompt::text);
        let [old, new] = texts.each_ref().map(|text| {
            if text.is_empty() {
                String::new()
            } else {
                format!("{text}\n")
            }
        });
        let diff = TextDiff::configure()
            .timeout(Duration::from_secs(5))
            .diff_lines(&old, &new)
            .unified_diff()
            .context_radius(2)
            .to_string();
        let [was, is] =
            [before, after].map(|prompt| lint::Document::read(&prompt.lines).sections());
        let text = |sections: &[(String, String)], name: &str| {
            sections
                .iter()
                .find(|section| section.0 == name)
                .map(|section| section.1.clone())
                .unwrap_or_default()
        };
        let names = is
            .iter()
            .chain(
                was.iter()
                    .filter(|(name, _)| is.iter().all(|(other, _)| other != name)),
            )
            .map(|(name, _)| name);
        let sizes = |name: &String| {
            let (old, new) = (text(&was, name), text(&is, name));
            SectionSizes {
                name: name.clone(),
                before: Size::of(&old),
                after: Size::of(&new),
                changed: old != new,
            }
        };
        Self {
            changed: old != new,
            diff,
            before: Size::of(&texts[0]),
            after: Size::of(&texts[1]),
            sections: names.map(sizes).collect(),
            cached_prefix_changed: before.cached() != after.cached(),
        }
    }
}

/// Such as "120 → 160 characters (+40, about +10 tokens)".
pub fn growth(before: Size, after: Size) -> String {
    let delta = |old: usize, new: usize| new as i64 - old as i64;
    let (characters, tokens) = (
        delta(before.characters, after.characters),
        delta(before.tokens, after.tokens),
    );
    format!(
        "{} → {} characters ({characters:+}, about {tokens:+} tokens)",
        before.characters, after.characters
    )
}
