//! Coding agents' settings. They are edited in place, so comments, order and layout stay.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};

use crate::changelog::Layout;
use crate::error::{Error, Result};
use crate::json::Loose;
use crate::text;
use crate::tree::{Limit, Plan, RepoPath, Tree};

pub struct Settings<'a> {
    pub tree: &'a dyn Tree,
    pub layout: &'a Layout,
    pub plan: &'a mut Plan,
}

impl Settings<'_> {
    /// `matcher` names the agent's tools that edit files.
    pub fn hooks(&mut self, file: &str, agent: &str, matcher: &str) -> Result<()> {
        let command = format!("hcl hook {agent}");
        let handlers = json!([{"type": "command", "command": command}]);
        self.edit_json(file, |root| {
            let hooks = root.object_value_or_create("hooks")?;
            for (event, group) in
                [("PreToolUse", json!({"matcher": matcher, "hooks": handlers})), ("Stop", json!({"hooks": handlers}))]
            {
                let groups = hooks.array_value_or_create(event)?;
                let known = groups.to_serde_value()?;
                if !known
                    .items()
                    .iter()
                    .flat_map(|group| group["hooks"].items())
                    .any(|hook| hook["command"].text().contains(&command))
                {
                    groups.append(input(&group));
                }
            }
            Some(())
        })
    }

    pub fn mcp_json(&mut self) -> Result<()> {
        let server = json!({"command": "hcl", "args": self.mcp_arguments()});
        self.edit_json(".mcp.json", |root| {
            let servers = root.object_value_or_create("mcpServers")?;
            servers.get("hcl").unwrap_or_else(|| servers.append("hcl", input(&server)));
            Some(())
        })
    }

    pub fn mcp_toml(&mut self, file: &str) -> Result<()> {
        let arguments = json!(self.mcp_arguments());
        self.edit(file, |text| {
            let is_there = |text: &str| {
                toml::from_str::<toml::Table>(text)
                    .map(|known| known.get("mcp_servers").is_some_and(|servers| servers.get("hcl").is_some()))
            };
            if is_there(text).map_err(|cause| cause.to_string())? {
                return Ok(text.to_owned());
            }
            let gap = if text.is_empty() {
                ""
            } else if text.ends_with('\n') {
                "\n"
            } else {
                "\n\n"
            };
            let added = format!("{gap}[mcp_servers.hcl]\ncommand = \"hcl\"\nargs = {arguments}\n")
                .replace('\n', text::line_ending(text));
            Some(text.to_owned() + &added)
                .filter(|text| is_there(text).is_ok())
                .ok_or_else(|| "`mcp_servers` is not written as a table".to_owned())
        })
    }

    fn mcp_arguments(&self) -> Vec<&str> {
        if self.layout.home.is_top() { vec!["mcp"] } else { vec!["-C", self.layout.home.as_str(), "mcp"] }
    }

    /// `change` gives `None` where a key has a value of another kind than it needs.
    fn edit_json(&mut self, file: &str, change: impl Fn(&CstObject) -> Option<()>) -> Result<()> {
        self.edit(file, |text| {
            let strict = ParseOptions {
                allow_loose_object_property_names: false,
                allow_missing_commas: false,
                allow_single_quoted_strings: false,
                ..ParseOptions::default()
            };
            let root = CstRootNode::parse(text, &strict).map_err(|cause| cause.to_string())?;
            root.object_value_or_create()
                .as_ref()
                .and_then(change)
                .ok_or("its keys do not have the documented shape")?;
            Ok(root.to_string())
        })
    }

    fn edit(&mut self, file: &str, change: impl FnOnce(&str) -> Result<String, String>) -> Result<()> {
        let path = RepoPath::top().child(file);
        let before = self.tree.verbatim(&path, Limit::TEXT)?.unwrap_or_default();
        let text = before.trim_start_matches('\u{feff}');
        let after = change(text).map_err(|why| {
            Error::new(format!("cannot read {file}: {}", why.trim())).hint("mend it; nothing was written")
        })?;
        if after != text {
            self.plan.write(path, [&before[..before.len() - text.len()], &after].concat());
        }
        Ok(())
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
        other => CstInputValue::String(other.text()),
    }
}
