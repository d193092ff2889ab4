//! The commented config that `hcl init` writes.

use std::collections::BTreeMap;

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::Tree;

use crate::changelog::{Config, Layout, Mapping, budgets, sources};
use crate::entry::Component;
use crate::git::Id;

/// A setting that `--team` needs.
struct TeamSetting {
    /// `None` at the top level.
    table: Option<&'static str>,
    key: &'static str,
    default: &'static str,
    preset: &'static str,
}

const TEAM: [TeamSetting; 3] = [
    TeamSetting {
        table: None,
        key: "ids",
        default: "unique",
        preset: "unique",
    },
    TeamSetting {
        table: None,
        key: "freeze",
        default: "commit",
        preset: "merge",
    },
    TeamSetting {
        table: Some("index"),
        key: "update",
        default: "always",
        preset: "trunk",
    },
];

/// The files of each component.
pub fn matches(config: &Config, files: &[String]) -> Result<BTreeMap<Component, Vec<String>>> {
    let mapping = Mapping::new(config)?;
    let mut matches = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        if let Some(&component) = mapping.of(file).first() {
            matches
                .entry(component.clone())
                .or_default()
                .push(file.clone());
        }
    }
    Ok(matches)
}

/// `sizes` has the size of each prompt today.
pub fn render(
    proposed: &Config,
    sizes: &[(&String, usize)],
    team: bool,
    baseline: Option<Id>,
) -> String {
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
    let prompts = match &proposed.prompts[..] {
        [] => r#"# prompts = ["prompts/system.md", "agent.py#SYSTEM_PROMPT"]"#.to_owned(),
        found => array("prompts", found),
    };
    let mut text = include_str!("../../templates/config.toml").to_owned();
    for setting in TEAM {
        let key = setting.key;
        let line = if team && setting.preset != setting.default {
            format!("{key} = \"{}\"", setting.preset)
        } else {
            format!("# {key} = \"{}\"", setting.default)
        };
        text = text.replace(&format!("{{{key}}}"), &line);
    }
    let baseline = match baseline {
        Some(commit) => format!("baseline = \"{commit}\""),
        None => "# baseline = \"<commit>\"".to_owned(),
    };
    text.replace("{baseline}", &baseline)
        .replace("{budgets}", &budgets(sizes))
        .replace("{prompts}", &prompts)
        .replace("{neutral}", &array("neutral", &proposed.neutral))
        .replace("{components}", &components.join("\n"))
}

/// Each prompt's size today, which is that of the largest file of a glob.
pub fn sizes<'a>(
    prompts: &'a [String],
    tree: &dyn Tree,
    layout: &Layout,
) -> Vec<(&'a String, usize)> {
    let measure = |written: &'a String| {
        let files = sources::expand(std::slice::from_ref(written), tree, layout, None).ok()?;
        let sizes = files
            .iter()
            .filter_map(|(_, source)| budgets::size(source, tree).ok());
        Some((written, sizes.max()?))
    };
    prompts.iter().filter_map(measure).collect()
}

/// As comments: a budget is the team's choice.
fn budgets(sizes: &[(&String, usize)]) -> String {
    if sizes.is_empty() {
        return "# [budgets]\n# \"CLAUDE.md\" = 12000".to_owned();
    }
    let mut lines = "# These are today's sizes.\n# [budgets]".to_owned();
    for (source, characters) in sizes {
        lines += &format!(
            "\n# {} = {characters}",
            serde_json::Value::from(source.as_str())
        );
    }
    lines
}

/// An existing config with the settings of `--team`, and all else as it was.
pub fn for_team(existing: &str) -> Result<String> {
    with_presets(existing, TEAM.iter())
}

/// An existing config with `index.update = "trunk"`, and all else as it was.
pub fn for_trunk_job(existing: &str) -> Result<String> {
    let of_index = |setting: &&TeamSetting| setting.table == Some("index");
    with_presets(existing, TEAM.iter().filter(of_index))
}

fn with_presets<'a>(
    existing: &str,
    settings: impl Iterator<Item = &'a TeamSetting>,
) -> Result<String> {
    let mut document: toml_edit::DocumentMut = existing
        .parse()
        .map_err(|cause| Error::new(format!("{cause}")).hint("mend the config first"))?;
    for setting in settings {
        let key = setting.key;
        let table = match setting.table {
            Some(name) => document.as_item_mut()[name].or_insert(toml_edit::table()),
            None => document.as_item_mut(),
        };
        if setting.preset == setting.default && table.get(key).is_none() {
            continue;
        }
        let decor = table
            .get(key)
            .and_then(|old| old.as_value())
            .map(|old| old.decor().clone());
        table[key] = toml_edit::value(setting.preset);
        if let Some((value, decor)) = table[key].as_value_mut().zip(decor) {
            *value.decor_mut() = decor;
        }
    }
    Ok(text::unix_lines(&document.to_string()).replace('\n', text::line_ending(existing)))
}
