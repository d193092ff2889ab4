//! The configured prompts, rule by rule and over time.

use hcl_base::error::Result;
use hcl_prompt::source::Source;
use serde::Serialize;

use crate::blame::{self, sizes};
use crate::changelog::budgets;
use crate::request::prompt::{self, NamedPrompt};
use crate::workspace::Workspace;

#[derive(Default, Serialize)]
pub struct Blamed {
    source: String,
    #[serde(flatten)]
    blame: blame::Response,
    sizes: Vec<sizes::Point>,
    /// In characters.
    budget: Option<usize>,
    /// Why it could not be read.
    problem: Option<String>,
}

pub fn of(workspace: &Workspace) -> Result<Vec<Blamed>> {
    let mut prompts = Vec::new();
    for (name, source) in prompt::configured(workspace)? {
        let blamed = read(workspace, &name, &source).unwrap_or_else(|error| Blamed {
            source: name.to_owned(),
            problem: Some(error.to_string()),
            ..Blamed::default()
        });
        prompts.push(blamed);
    }
    Ok(prompts)
}

fn read(workspace: &Workspace, name: &str, source: &Source) -> Result<Blamed> {
    let named = NamedPrompt::Here(source.clone());
    let now = named.prompt(workspace)?;
    Ok(Blamed {
        source: name.to_owned(),
        blame: blame::run(workspace, &[(name.to_owned(), named)])?,
        sizes: sizes::of(workspace.repo()?, source, &now, workspace.world.today)?,
        budget: budgets::of(
            &workspace.config()?.budgets,
            source,
            &workspace.tree,
            &workspace.layout,
        ),
        problem: None,
    })
}
