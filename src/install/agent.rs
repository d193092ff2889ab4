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
            for (event, group) in [
                ("PreToolUse", json!({"matcher": matcher, "hooks": handlers})),
                ("Stop", json!({"hooks": handlers})),
            ] {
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
        let (server, layout) = (
            json!({"command": "hcl", "args": self.mcp_arguments()}),
            self.layout,
        );
        self.edit_json(".mcp.json", |root| {
            let servers = root.object_value_or_create("mcpServers")?;
            if let Some(name) = server_name(&servers.to_serde_value()?, layout) {
                servers.append(&name, input(&server));
            }
            Some(())
        })
    }

    pub fn mcp_toml(&mut self, file: &str) -> Result<()> {
        let (arguments, layout) = (json!(self.mcp_arguments()), self.layout);
        self.edit(file, |text| {
            let known: Value = toml::from_str(text).map_err(|cause| cause.to_string())?;
            let Some(name) = server_name(&known["mcp_servers"], layout) else { return Ok(text.to_owned()) };
            let gap = match text {
                "" => "",
                _ if text.ends_with('\n') => "\n",
                _ => "\n\n",
            };
            let added = format!("{gap}[mcp_servers.{name}]\ncommand = \"hcl\"\nargs = {arguments}\n");
            Some(text.to_owned() + &added.replace('\n', text::line_ending(text)))
                .filter(|text| toml::from_str::<Value>(text).is_ok())
                .ok_or_else(|| {
                    "each server must stand under a heading of its own, such as `[mcp_servers.NAME]`".to_owned()
                })
        })
    }

    fn mcp_arguments(&self) -> Vec<&str> {
        if self.layout.home.is_top() {
            vec!["mcp"]
        } else {
            vec!["-C", self.layout.home.as_str(), "mcp"]
        }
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

    fn edit(
        &mut self,
        file: &str,
        change: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<()> {
        let path = RepoPath::top().child(file);
        let before = self.tree.verbatim(&path, Limit::TEXT)?.unwrap_or_default();
        let text = before.trim_start_matches('\u{feff}');
        let after = change(text).map_err(|why| {
            Error::new(format!("cannot read {file}: {}", why.trim()))
                .hint("mend it; nothing was written")
        })?;
        if after != text {
            self.plan.write(
                path,
                [&before[..before.len() - text.len()], &after].concat(),
            );
        }
        Ok(())
    }
}

/// A free name for this log's server, unless one of these servers is it, however the user has it started.
fn server_name(servers: &Value, layout: &Layout) -> Option<String> {
    let serves_log = |(name, server): (&String, &Value)| {
        let arguments = server["args"].items();
        let home = arguments
            .iter()
            .skip_while(|word| **word != "-C")
            .nth(1)
            .map(Loose::text)
            .unwrap_or_default();
        name.starts_with("hcl")
            && server.to_string().contains("hcl")
            && RepoPath::top()
                .join(&home)
                .is_none_or(|home| home == layout.home)
    };
    let mut names =
        std::iter::once("hcl".to_owned()).chain((2..).map(|number| format!("hcl-{number}")));
    let is_there = servers.as_object().into_iter().flatten().any(serves_log);
    names
        .find(|name| servers.get(name).is_none())
        .filter(|_| !is_there)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, value)| (key.clone(), input(value)))
                .collect(),
        ),
        other => CstInputValue::String(other.text()),
    }
}
