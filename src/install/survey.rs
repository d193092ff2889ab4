//! Decides what kind of harness a repository has, and proposes a config for it.

use hcl_base::error::Result;
use hcl_base::text::{self, vocabulary};
use hcl_base::tree::WorkTree;
use hcl_prompt::{extract, find};
use serde::Serialize;

use super::instructions::Instructions;
use super::prompts::{Agent, PromptFile, is_example};
use super::sources::{self, Group};
use crate::changelog::{Config, Globs, Layout, Mapping};
use crate::entry::Component;

/// More than this nobody reads through before saying yes.
const MOST_LISTED: usize = 12;
/// A file that weighs so much less than the main prompt is mostly other code. It is only named.
const WIDEST_GAP: f64 = 5.0;

vocabulary! { Harness, "kind of harness", { Agent = "agent", Instructions = "instructions", Both = "both" } }

#[derive(Serialize)]
pub struct Choice {
    pub kind: Harness,
    pub reason: String,
}

impl Choice {
    /// The reason stays where the kind does.
    pub fn overruled(self, kind: Harness, reason: &str) -> Self {
        if kind == self.kind {
            return self;
        }
        let reason = reason.to_owned();
        Self { kind, reason }
    }
}

pub struct Proposal {
    pub choice: Choice,
    pub config: Config,
    /// The main file of each source in the config's `prompts`.
    pub leading: Vec<String>,
    pub notes: Vec<String>,
    /// The files that the agent's sources stand for.
    listed: Vec<String>,
}

pub struct Survey<'a> {
    tree: &'a WorkTree,
    layout: &'a Layout,
    files: &'a [String],
    built_in: Mapping,
    agent: Agent,
    instructions: Instructions,
}

impl<'a> Survey<'a> {
    pub fn of(tree: &'a WorkTree, layout: &'a Layout, files: &'a [String]) -> Result<Self> {
        let built_in = Mapping::new(&Config::built_in())?;
        let plain = Mapping::new(&without_an_agent())?;
        let instructions = Instructions::find(tree, layout, &plain, files)?;
        // A skill's text and its scripts show no agent of the project's own.
        let instructing = instructions.globs.iter().map(|(_, glob)| glob.clone());
        let instructing = Globs::new(instructing.collect())?;
        let rest = files.iter().filter(|file| instructing.hit(file).is_none());
        let mut agent = Agent::find(tree, layout, &built_in, &rest.collect::<Vec<_>>());
        let has_own = agent.prompts.iter().any(|prompt| !is_example(&prompt.file));
        if has_own || !instructions.files.is_empty() || !instructions.skills.is_empty() {
            agent.prompts.retain(|prompt| !is_example(&prompt.file));
        }
        Ok(Self {
            tree,
            layout,
            files,
            built_in,
            agent,
            instructions,
        })
    }

    pub fn guess(&self) -> Choice {
        let Instructions { files, skills, .. } = &self.instructions;
        let definitions = self.instructions.definitions();
        let instruction = files.first().map(String::as_str);
        let instruction = instruction.or(definitions.first().copied());
        let instruction = instruction.or(skills.first().map(String::as_str));
        let sdk_user = self.agent.model_user.as_ref();
        let sdk_user = sdk_user.or(self.agent.mcp_user.as_ref());
        let (kind, reason) = match (self.any_prompt(), sdk_user, instruction) {
            // A program's help text can read as a prompt too.
            (Some(file), None, Some(instruction)) if extract::is_source(file) => (
                Harness::Both,
                format!(
                    "there is {instruction}, and {file} may hold a prompt, though no code uses a model's SDK"
                ),
            ),
            (Some(file), ..) => (Harness::Agent, format!("{file} reads as a prompt")),
            (None, Some(file), _) => (
                Harness::Agent,
                format!("{file} imports the SDK of a model or of MCP"),
            ),
            (None, None, Some(file)) => (
                Harness::Instructions,
                format!("there is {file}, and neither a prompt nor code that uses a model's SDK"),
            ),
            (None, None, None) => (
                Harness::Agent,
                "nothing here instructs a coding agent".to_owned(),
            ),
        };
        Choice { kind, reason }
    }

    fn any_prompt(&self) -> Option<&String> {
        let is_kept_as_prompt =
            |file: &&String| file.starts_with("prompts/") && !extract::is_source(file);
        let kept = self.files.iter().find(is_kept_as_prompt);
        self.sure_prompt().or(kept)
    }

    /// A product that offers tools to the agents of others. Its `hooks/` and `agent.rs` are no harness.
    fn only_serves_mcp(&self) -> bool {
        let has_model = self.agent.model_user.is_some() || self.any_prompt().is_some();
        !has_model && self.agent.mcp_user.is_some() && !self.agent.tools().is_empty()
    }

    fn sure_prompt(&self) -> Option<&String> {
        let mut prompts = self.agent.prompts.iter();
        let prompt = prompts.find(|prompt| prompt.signs.is_for_a_model(&prompt.file));
        prompt.map(|prompt| &prompt.file)
    }

    pub fn propose(&self, choice: Choice) -> Proposal {
        let kind = choice.kind;
        let mut proposal = Proposal {
            choice,
            config: Config::built_in(),
            leading: Vec::new(),
            notes: Vec::new(),
            listed: Vec::new(),
        };
        if kind == Harness::Instructions {
            proposal.config = without_an_agent();
        } else if self.only_serves_mcp() {
            proposal.config = without_an_agent();
            self.add_tools(&mut proposal);
            self.add_prompts(&mut proposal);
        } else {
            self.add_prompts(&mut proposal);
            self.add_unmatched_code(&mut proposal);
        }
        self.add_instructions(&mut proposal);
        if proposal.config.prompts.is_empty() {
            let note = "no prompt was found; list yours under `prompts` in the config";
            proposal.notes.push(note.to_owned());
        }
        proposal
    }

    fn add_tools(&self, proposal: &mut Proposal) {
        let may_join = |file: &str| !self.built_in.is_neutral(file);
        for group in self.groups(&self.agent.tools(), may_join) {
            match group.files[..] {
                [file] => proposal.watch_file(&Component::ToolDefinition, file),
                _ => proposal.watch(&Component::ToolDefinition, group.source),
            }
        }
        let note = "this seems only to serve MCP, so of its code only the files that hold tool \
            definitions or prompt text are watched";
        proposal.notes.push(note.to_owned());
    }

    fn add_unmatched_code(&self, proposal: &mut Proposal) {
        for (component, file) in &self.agent.code {
            if self.built_in.of(file).is_empty() {
                proposal.watch_file(component, file);
            }
        }
        for (component, glob) in &self.instructions.shipped {
            proposal.watch(component, glob.clone());
        }
    }

    fn add_prompts(&self, proposal: &mut Proposal) {
        let best = self.agent.prompts.first().map(|prompt| &prompt.file);
        let (mut files, mut doubtful) = (Vec::new(), Vec::new());
        for prompt in &self.agent.prompts {
            if prompt.signs.is_doubtful() && Some(&prompt.file) != best {
                doubtful.push(prompt.file.as_str());
            } else {
                files.push(prompt.file.as_str());
            }
        }
        let mut others = Vec::new();
        let mut programs = Vec::new();
        for group in self.groups(&files, |file| self.may_join_prompts(file)) {
            let is_member = |prompt: &&PromptFile| group.files.contains(&prompt.file.as_str());
            let members: Vec<_> = self.agent.prompts.iter().filter(is_member).collect();
            let main = members[0];
            let is_faint = self.agent.prompts[0].weight - main.weight > WIDEST_GAP;
            if is_faint || proposal.config.prompts.len() == MOST_LISTED {
                others.push(group);
                continue;
            }
            let mixed = members.iter().filter(|one| !one.signs.is_mostly_prompt());
            programs.extend(mixed.map(|prompt| &prompt.file));
            let leading = match &main.signs.key {
                Some(key) => format!("{}#{key}", main.file),
                None => main.file.clone(),
            };
            if main.signs.key.is_some() && self.built_in.of(&main.file).is_empty() {
                // The settings beside a prompt shape the agent too.
                proposal.watch_file(&Component::SystemPrompt, &main.file);
            }
            proposal
                .listed
                .extend(group.files.iter().map(ToString::to_string));
            let source = match group.files[..] {
                [_] => leading.clone(),
                _ => self.folder_of(&group, &members).unwrap_or(group.source),
            };
            proposal.config.prompts.push(source);
            proposal.leading.push(leading);
        }
        if !programs.is_empty() {
            proposal.notes.push(format!(
                "these are mostly code, and all their prose counts as prompt text unless you narrow \
                 them to FILE#NAME: {}",
                text::some_of(&programs, 5)
            ));
        }
        others.extend(self.groups(&doubtful, |_| false));
        if !others.is_empty() {
            proposal.notes.push(format!(
                "these look like prompts too, and can be added to `prompts`: {}",
                names(&others)
            ));
        }
    }

    /// A wildcard must not make a program's messages and commands into prompt text.
    fn may_join_prompts(&self, file: &str) -> bool {
        let is_code = extract::is_source(file) && !find::has_path_word(file);
        match self.agent.prompts.iter().find(|prompt| prompt.file == file) {
            Some(prompt) => prompt.signs.is_mostly_prompt(),
            None => !is_code && !self.built_in.is_neutral(file),
        }
    }

    /// A folder is read as the sections of one prompt. Files that each give a role are several.
    fn folder_of(&self, group: &Group, members: &[&PromptFile]) -> Option<String> {
        let folder = group.source.strip_suffix("*.md")?;
        let inside = self.files.iter().filter(|file| file.starts_with(folder));
        let roles = members.iter().filter(|prompt| prompt.signs.gives_role);
        let is_one_prompt = inside.count() == group.files.len() && roles.count() <= 1;
        let is_sure = members.iter().all(|prompt| !prompt.is_companion);
        (is_one_prompt && is_sure).then(|| folder.to_owned())
    }

    fn add_instructions(&self, proposal: &mut Proposal) {
        let files = self.instructions.files.iter().map(String::as_str);
        let mut files: Vec<_> = files.collect();
        files.retain(|file| !proposal.listed.iter().any(|listed| listed == file));
        if files.is_empty() && proposal.config.prompts.is_empty() {
            files = self.instructions.definitions();
        }
        let groups = self.groups(&files, |file| files.contains(&file));
        if proposal.choice.kind == Harness::Agent && !self.only_serves_mcp() {
            if groups.is_empty() {
                return;
            }
            if self.sure_prompt().is_some() {
                proposal.notes.push(format!(
                    "these instruct a coding agent, and are not under `prompts`: {}. Add them there, \
                     or delete the config and run `hcl init --harness both`",
                    names(&groups)
                ));
                return;
            }
            proposal.notes.push(format!(
                "no system prompt of an agent was found, so `prompts` lists what instructs a coding \
                 agent: {}. To watch no product code, delete the config and run \
                 `hcl init --harness instructions`",
                names(&groups)
            ));
        }
        for group in groups {
            proposal.leading.push(group.files[0].to_owned());
            proposal.config.prompts.push(group.source);
        }
        for (component, glob) in &self.instructions.globs {
            proposal.watch(component, glob.clone());
        }
    }

    fn groups<'f>(&'f self, files: &[&'f str], may_join: impl Fn(&str) -> bool) -> Vec<Group<'f>> {
        let distinct = sources::distinct(self.tree, self.layout, files);
        sources::group(&distinct, self.files, may_join)
    }
}

fn without_an_agent() -> Config {
    let mut config = Config::built_in();
    config.components = Some(Vec::new());
    // The other globs only keep an agent's usual names off a product's front end.
    config.neutral.retain(|glob| glob.starts_with('!'));
    config
}

fn names(groups: &[Group]) -> String {
    let sources: Vec<_> = groups.iter().map(|group| &group.source).collect();
    text::some_of(&sources, 5)
}

impl Proposal {
    fn watch_file(&mut self, component: &Component, file: &str) {
        self.watch(component, format!("/{}", globset::escape(file)));
    }

    fn watch(&mut self, component: &Component, glob: String) {
        let components = self.config.components.get_or_insert_default();
        match components.iter_mut().find(|(name, _)| name == component) {
            Some((_, globs)) if globs.contains(&glob) => {}
            Some((_, globs)) => globs.push(glob),
            None => components.push((component.clone(), vec![glob])),
        }
    }
}
