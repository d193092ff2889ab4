//! Plans changes to coding agents' files. Settings are edited in place, so comments, order and
//! layout stay.

use std::collections::BTreeSet;

use hcl_base::error::{Error, Result};
use hcl_base::json::Loose;
use hcl_base::text;
use hcl_base::tree::{Limit, Plan, RepoPath, Tree};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::document::json_input;
use crate::changelog::{Layout, own};

pub struct Settings<'a> {
    pub tree: &'a dyn Tree,
    pub layout: &'a Layout,
    pub plan: &'a mut Plan,
    /// The files of ours that stay as they are, because the user has changed them.
    pub kept: BTreeSet<RepoPath>,
}

/// Names of events, each with a pattern for each kind of tool that it is for, if it is about tools.
pub type Events = [(&'static str, &'static [&'static str])];

/// The command that an agent runs at each event.
pub struct Hook {
    call: String,
    is_for_cmd_too: bool,
}

impl Hook {
    pub fn new(agent: &str) -> Self {
        Self {
            call: format!("hcl hook {agent}"),
            is_for_cmd_too: false,
        }
    }

    /// For an agent that may use `cmd.exe`, where `;` does not end a command.
    pub fn for_cmd_too(mut self) -> Self {
        self.is_for_cmd_too = true;
        self
    }

    /// Gemini CLI and Copilot's CLI deny an edit whose hook fails, as it does for a teammate who
    /// lacks `hcl`. Unlike `||`, `;` is also understood by Windows PowerShell.
    fn command(&self) -> String {
        format!("{}; exit 0", self.call)
    }

    fn handler(&self) -> Value {
        let mut handler = json!({"type": "command", "command": self.command()});
        if self.is_for_cmd_too {
            handler["commandWindows"] = json!(self.call);
        }
        handler
    }

    /// Whether one event's groups call `hcl` already. A bare call is made safe, and one that the
    /// user has worded stays.
    fn renew_in(&self, groups: &CstArray) -> bool {
        let mut is_there = false;
        for handler in handlers(groups) {
            let Some(command) = handler.get("command") else {
                continue;
            };
            let written = command.to_serde_value().unwrap_or_default().text();
            is_there |= written.contains(&self.call);
            if written == self.call {
                command.set_value(self.command().into());
                if self.is_for_cmd_too && handler.get("commandWindows").is_none() {
                    handler.append("commandWindows", self.call.clone().into());
                }
            }
        }
        is_there
    }
}

fn handlers(groups: &CstArray) -> Vec<CstObject> {
    let groups = groups.elements().into_iter();
    let lists = groups.filter_map(|group| group.as_object()?.array_value("hooks"));
    let handlers = lists.flat_map(|list| list.elements());
    handlers.filter_map(|handler| handler.as_object()).collect()
}

impl<'a> Settings<'a> {
    /// A file that is all ours. Its `digest` line holds a hash of the rest, which tells a file from
    /// another version of `hcl` from one that was edited.
    pub fn own_file(&mut self, file: &str, template: &str) -> Result<()> {
        let path = RepoPath::top().child(file);
        let fresh = own::sign(template);
        match self.tree.text(&path, Limit::ENTRY)? {
            Some(existing) if Some(&existing) == fresh.as_ref() => {}
            Some(existing) if !own::is_as_written(&existing) => {
                self.kept.insert(path);
            }
            _ => {
                let fresh = fresh.expect("the template has a digest line");
                self.plan.write(path, fresh);
            }
        }
        Ok(())
    }

    pub fn hooks(&mut self, file: &str, hook: &Hook, events: &Events) -> Result<()> {
        self.edit_json(file, |root| {
            let hooks = root.object_value_or_create("hooks")?;
            for (event, matchers) in events {
                let groups = hooks.array_value_or_create(event)?;
                if hook.renew_in(&groups) {
                    continue;
                }
                let handlers = [hook.handler()];
                if matchers.is_empty() {
                    groups.append(json_input(&json!({"hooks": handlers})));
                }
                for matcher in *matchers {
                    groups.append(json_input(&json!({"matcher": matcher, "hooks": handlers})));
                }
            }
            Some(())
        })
    }

    pub fn key(&mut self, file: &str, key: &str, value: &str) -> Result<()> {
        self.edit_json(file, |root| {
            if root.get(key).is_none() {
                root.append(key, value.into());
            }
            Some(())
        })
    }

    pub fn server_arguments(&self) -> Vec<&'a str> {
        if self.layout.home.is_top() {
            vec!["mcp"]
        } else {
            vec!["-C", self.layout.home.as_str(), "mcp"]
        }
    }

    /// Adds this log's MCP server to those under `key`.
    pub fn server(&mut self, file: &str, key: &str, server: &Value) -> Result<()> {
        let layout = self.layout;
        self.edit_json(file, |root| {
            let servers = root.object_value_or_create(key)?;
            if let Some(name) = server_name(&servers.to_serde_value()?, layout) {
                servers.append(&name, json_input(server));
            }
            Some(())
        })
    }

    pub fn server_in_toml(&mut self, file: &str) -> Result<()> {
        let arguments = json!(self.server_arguments());
        let layout = self.layout;
        self.edit(file, |text| {
            let known: Value = toml::from_str(text).map_err(|cause| cause.to_string())?;
            let Some(name) = server_name(&known["mcp_servers"], layout) else {
                return Ok(text.to_owned());
            };
            let gap = match text {
                "" => "",
                _ if text.ends_with('\n') => "\n",
                _ => "\n\n",
            };
            let added =
                format!("{gap}[mcp_servers.{name}]\ncommand = \"hcl\"\nargs = {arguments}\n");
            let whole = text.to_owned() + &added.replace('\n', text::line_ending(text));
            if toml::from_str::<Value>(&whole).is_err() {
                let why = "each server must stand under a heading of its own, such as \
                           `[mcp_servers.NAME]`";
                return Err(why.to_owned());
            }
            Ok(whole)
        })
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
        let before = self.plan.over(self.tree).verbatim(&path, Limit::TEXT)?;
        let before = before.unwrap_or_default();
        let text = before.trim_start_matches('\u{feff}');
        let byte_order_mark = &before[..before.len() - text.len()];
        let after = change(text).map_err(|why| {
            Error::new(format!("cannot read {file}: {}", why.trim()))
                .hint("mend it; nothing was written")
        })?;
        if after != text {
            self.plan.write(path, [byte_order_mark, &after].concat());
        }
        Ok(())
    }
}

/// A free name for this log's server, unless one of these servers is it, however the user has it
/// started.
fn server_name(servers: &Value, layout: &Layout) -> Option<String> {
    let serves_log = |(name, server): (&String, &Value)| {
        let words = own::command_line(server).into_iter();
        let folder = words.skip_while(|word| word != "-C").nth(1);
        let home = RepoPath::top().join(&folder.unwrap_or_default());
        name.starts_with("hcl")
            && server.to_string().contains("hcl")
            && home.is_none_or(|home| home == layout.home)
    };
    if servers.as_object().into_iter().flatten().any(serves_log) {
        return None;
    }
    let numbered = (2..).map(|number| format!("hcl-{number}"));
    let mut names = std::iter::once("hcl".to_owned()).chain(numbered);
    names.find(|name| servers.get(name).is_none())
}
