//! The commented config that `hcl init` writes.

use std::collections::BTreeMap;

use crate::changelog::{Config, Layout, Mapping};
use crate::entry::Component;
use crate::error::{Error, Result};
use crate::git::Id;
use crate::prompt::extract;
use crate::text;
use crate::tree::{Limit, Tree};

const MOST_READ: usize = 2000;
const TEAM: [(Option<&str>, &str, &str); 3] = [
    (None, "ids", "unique"),
    (None, "freeze", "merge"),
    (Some("index"), "update", "trunk"),
];

/// The built-in globs, and the data files of this tree that hold a system prompt.
pub fn propose(tree: &dyn Tree, layout: &Layout, files: &[String]) -> Result<Config> {
    let mut config = Config::built_in();
    let mut everything = config.clone();
    everything.components = Some(vec![(
        Component::SystemPrompt,
        vec!["*.{yaml,yml,toml,json}".to_owned()],
    )]);
    let (data, built_in) = (Mapping::new(&everything)?, Mapping::new(&config)?);
    let holds_prompt = |stored: &&String| {
        let text = layout
            .resolve(stored)
            .and_then(|path| tree.text(&path, Limit::ENTRY).ok()?);
        let key =
            text::regex!(r#"(?im-u)^[ \t]*"?system_?(?:prompt|template|message)"?[ \t]*[:=]"#);
        text.is_some_and(|text| key.is_match(&text))
            && built_in
                .of(stored)
                .first()
                .is_none_or(|name| !name.is_prompt_text())
    };
    let found = files
        .iter()
        .filter(|stored| !data.of(stored).is_empty())
        .take(MOST_READ)
        .filter(holds_prompt);
    let prompts: Vec<_> = found
        .map(|stored| format!("/{}", globset::escape(stored)))
        .collect();
    config
        .components
        .iter_mut()
        .flatten()
        .take(1)
        .for_each(|(_, globs)| globs.extend(prompts.clone()));
    Ok(config)
}

/// Strings in source files that look like prompts, as `prompts` would name them.
pub fn prompts_in_code(
    tree: &dyn Tree,
    layout: &Layout,
    config: &Config,
    files: &[String],
) -> Result<Vec<String>> {
    let mapping = Mapping::new(config)?;
    let is_unseen = |stored: &&String| {
        extract::is_code(stored)
            && !mapping.is_neutral(stored)
            && !mapping.of(stored).iter().any(|name| name.is_prompt_text())
    };
    let named = |stored: &String| {
        let text = layout
            .resolve(stored)
            .and_then(|path| tree.text(&path, Limit::ENTRY).ok()?)
            .unwrap_or_default();
        extract::likely_prompts(&text, stored)
            .iter()
            .map(|(name, _)| format!("{stored}#{name}"))
            .collect::<Vec<_>>()
    };
    Ok(files
        .iter()
        .filter(is_unseen)
        .take(MOST_READ)
        .flat_map(named)
        .collect())
}

/// The files of each component.
pub fn matches(config: &Config, files: &[String]) -> Result<BTreeMap<Component, Vec<String>>> {
    let (mapping, mut matches) = (Mapping::new(config)?, BTreeMap::<_, Vec<_>>::new());
    for file in files {
        mapping.of(file).first().into_iter().for_each(|component| {
            matches
                .entry((*component).clone())
                .or_default()
                .push(file.clone())
        });
    }
    Ok(matches)
}

pub fn render(proposed: &Config, team: bool, baseline: Option<Id>) -> String {
    let array = |name: &str, globs: &[String]| {
        let globs: Vec<_> = globs
            .iter()
            .map(|glob| serde_json::Value::from(glob.as_str()).to_string())
            .collect();
        let line = format!("{name} = [{}]", globs.join(", "));
        if line.len() <= 110 {
            line
        } else {
            format!("{name} = [\n  {},\n]", globs.join(",\n  "))
        }
    };
    let components: Vec<_> = proposed
        .components
        .iter()
        .flatten()
        .map(|(name, globs)| array(name.as_str(), globs))
        .collect();
    let mut text = include_str!("../../templates/config.toml").to_owned();
    for ((_, key, preset), default) in TEAM.into_iter().zip(["sequential", "commit", "always"]) {
        text = text.replace(
            &format!("{{{key}}}"),
            &if team {
                format!("{key} = \"{preset}\"")
            } else {
                format!("# {key} = \"{default}\"")
            },
        );
    }
    text.replace(
        "{baseline}",
        &baseline.map_or("# baseline = \"<commit>\"".to_owned(), |commit| {
            format!("baseline = \"{commit}\"")
        }),
    )
    .replace("{neutral}", &array("neutral", &proposed.neutral))
    .replace("{components}", &components.join("\n"))
}

/// An existing config with the settings of `--team`, and all else as it was.
pub fn for_team(existing: &str) -> Result<String> {
    let mut document: toml_edit::DocumentMut = existing
        .parse()
        .map_err(|cause| Error::new(format!("{cause}")).hint("mend the config first"))?;
    for (table, key, preset) in TEAM {
        let table = table.iter().fold(document.as_item_mut(), |root, table| {
            root[table].or_insert(toml_edit::table())
        });
        let decor = table
            .get(key)
            .and_then(|old| old.as_value())
            .map(|old| old.decor().clone());
        table[key] = toml_edit::value(preset);
        table[key]
            .as_value_mut()
            .zip(decor)
            .into_iter()
            .for_each(|(value, decor)| *value.decor_mut() = decor);
    }
    Ok(text::unix_lines(&document.to_string()).replace('\n', text::line_ending(existing)))
}
