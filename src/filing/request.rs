//! What `hcl new` is asked. Each field is a flag and an MCP argument, and its comment is the help
//! of both.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use hcl_base::error::{Error, Result};
use hcl_base::json::Loose;
use hcl_base::tree::Limit;
use hcl_evidence::trace::Turns;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::entry::hypothesis::Verdict;
use crate::entry::{Component, Kind, Phenotype, Section, Status, is_null};
use crate::evidence::eval;
use crate::method::Layer;
use crate::request::input::{Cited, Input, Reach, ResultFiles};
use crate::request::values::{self, BLANK, Nullable, word, word_or_none};
use crate::workspace::{Workspace, World};

const SECTIONS: &str = "Sections";
const FIELDS: &str = "Fields";
const EVIDENCE: &str = "Evidence";
const SOURCES: &str = "Starting points and snippets";

/// An entry is superseded by getting a successor, never by saying so.
const STATUSES: &[&str] = Status::NAMES.split_at(Status::Superseded as usize).0;

/// A component, and what changed in it.
pub type Part = (Component, String);

/// Files are named as the user typed them. [`Request::read`] reads them.
#[derive(Debug, Clone, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    #[command(flatten)]
    #[serde(flatten)]
    pub given: Given,
    /// The entry's day [default: that of --commit, else today]
    #[arg(long, value_parser = hcl_base::date::parse, help_heading = FIELDS)]
    #[serde(deserialize_with = "values::day")]
    #[schemars(with = "Option<String>")]
    pub date: Option<NaiveDate>,
    /// Also log another component of this change, with TEXT as its title and its change; can be
    /// repeated. All the entries are written, or none
    #[arg(long, value_name = "COMPONENT=TEXT", value_parser = part_flag, help_heading = FIELDS)]
    #[serde(deserialize_with = "part_object")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub part: Vec<Part>,
    /// Start from an entry in Markdown, such as a draft; flags override it
    #[arg(long, value_name = "FILE|-", help_heading = SOURCES, display_order = 0)]
    pub from: Option<String>,
    /// Start from a copy of a wrong entry, and supersede it; give only what differs
    #[arg(long, value_name = "ID", help_heading = SOURCES, display_order = 1)]
    #[arg(conflicts_with = "verifies")]
    pub corrects: Option<String>,
    /// Record a later check of an entry; give its signal and result
    #[arg(long, value_name = "ID", help_heading = SOURCES, display_order = 2)]
    pub verifies: Option<String>,
    /// With --verifies: dated conversations from before and after that fix, as files or a folder.
    /// How often its failure is in them fills in the signal and the result
    #[arg(long, value_name = "PATH", requires = "verifies", help_heading = EVIDENCE)]
    pub conversations: Vec<String>,
}

/// What the author says of an entry, whatever it starts from.
#[derive(Debug, Clone, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Given {
    /// The change, in one line
    pub title: Option<String>,
    /// A title that starts with a hyphen needs a flag. [`Given::expand_flags`] moves it to `title`.
    #[arg(long = "title", hide = true, conflicts_with = "title")]
    #[arg(allow_hyphen_values = true)]
    #[serde(skip)]
    title_flag: Option<String>,
    /// No failure prompted the change, as with a new tool, a model upgrade or a refactor. It then
    /// needs only --signal, --change and --result
    #[arg(long)]
    pub planned: bool,
    /// Print the entry, and write nothing
    #[arg(long)]
    pub dry_run: bool,

    /// What prompted it, such that others can look it up: a trace, an issue, a figure, a request,
    /// or what happened in plain words
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub signal: Option<String>,
    /// What the agent did: tool arguments, stop reason, turns, tokens
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    #[arg(alias = "behaviour")]
    pub behavior: Option<String>,
    /// The cause: the one line that made the failure inevitable. If you have not found it, write
    /// root-cause-pending
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub smoking_gun: Option<String>,
    /// The idea that won, and why. A fix needs it, and so does any new rule in the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub chosen: Vec<String>,
    /// An idea that lost, and why; can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub rejected: Vec<String>,
    /// An idea that you considered, and neither chose nor rejected; can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    #[arg(alias = "reasoning")]
    pub hypothesis: Vec<String>,
    /// What you changed, in plain words, with file:line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub change: Option<String>,
    /// What you ran to check it, what it costs, and whether anything regressed; or "Not measured"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub result: Option<String>,
    /// The regression test: a path, or "none, because …"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub test: Option<String>,
    /// What might regress later
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub risk: Option<String>,
    /// A linked entry or an open question; can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = SECTIONS)]
    pub follow_up: Vec<String>,

    /// What the agent did wrong; the config may add phenotypes [default: none]
    #[arg(long, value_parser = word_or_none::<Phenotype>(Phenotype::NAMES), help_heading = FIELDS)]
    pub phenotype: Option<Nullable<Phenotype>>,
    /// The part of the harness that changed, such as tool-loop. Give it when the files belong to no
    /// component, or to several [default: from the files]
    #[arg(long, help_heading = FIELDS)]
    pub component: Option<Nullable<Component>>,
    /// The kind of entry; a failure that is not fixed yet is an observation [default: change]
    #[arg(long, value_parser = word::<Kind>(Kind::NAMES), help_heading = FIELDS)]
    pub kind: Option<Kind>,
    /// What became of it [default: shipped; investigating for an observation]
    #[arg(long, value_parser = word::<Status>(STATUSES), help_heading = FIELDS)]
    #[schemars(extend("enum" = STATUSES))]
    pub status: Option<Status>,
    /// The kind of mechanism that holds the fix [default: from the component, if only one fits it]
    #[arg(long, value_parser = word::<Layer>(Layer::NAMES), help_heading = FIELDS)]
    pub layer: Option<Layer>,
    /// A file that changed [default: the changed files that no entry logs yet]
    #[arg(long, alias = "files", value_name = "PATH", help_heading = FIELDS)]
    pub file: Vec<String>,
    /// A file of another component that had to change too, and why
    #[arg(long, value_name = "PATH=WHY", value_parser = related_flag, help_heading = FIELDS)]
    #[serde(deserialize_with = "related_object")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub related: Vec<(String, String)>,
    /// An entry that this one replaces, or none
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = FIELDS)]
    #[serde(deserialize_with = "values::comma_lists")]
    pub supersedes: Vec<String>,
    /// Log one more component of the change that this entry began
    #[arg(long, value_name = "ID", help_heading = FIELDS)]
    pub part_of: Option<String>,
    /// The commit or pull request that holds the change. A commit gives a new entry its date, and
    /// its subject and pull request as title and signal if you give none
    #[arg(long, value_name = "REV|URL", help_heading = FIELDS)]
    pub commit: Option<String>,

    /// A trace's file, which is stored and fills in the signal and the behavior. You can also cite
    /// a stored trace's name, a URL or an id
    #[arg(long, value_name = "FILE", help_heading = EVIDENCE)]
    pub trace: Vec<String>,
    /// Which conversation, if the first trace's file holds several
    #[arg(long, value_name = "ID", requires = "trace", help_heading = EVIDENCE)]
    pub conversation: Option<String>,
    /// The turns of the first trace to cite, such as 6-8 [default: its loop if it has one, else
    /// all]
    #[arg(long, value_name = "A-B", requires = "trace", help_heading = EVIDENCE)]
    #[serde(deserialize_with = "values::parsed")]
    #[schemars(with = "Option<String>")]
    pub turns: Option<Turns>,
    /// Eval results from before the change: a file, or a folder of runs. The comparison fills in
    /// the result
    #[arg(long, value_name = "PATH", requires = "eval_after", help_heading = EVIDENCE)]
    pub eval_before: Option<String>,
    /// Eval results from after the change
    #[arg(long, value_name = "PATH", requires = "eval_before", help_heading = EVIDENCE)]
    pub eval_after: Option<String>,
    /// An eval case that the change is for; can be repeated [default: from the eval results]
    #[arg(long, value_name = "NAME", help_heading = EVIDENCE)]
    pub case: Vec<String>,
    /// The model that the agent ran on [default: from the eval results or the trace]
    #[arg(long, value_name = "NAME", help_heading = EVIDENCE)]
    pub model: Option<String>,
    #[command(flatten, next_help_heading = EVIDENCE)]
    #[serde(flatten)]
    pub eval_options: eval::Options,

    /// Quote this file's changed lines, as is done for prompts and skills
    #[arg(long, value_name = "FILE", help_heading = SOURCES)]
    pub snippet: Vec<String>,
    /// A file with the old text of a prompt that git does not hold. Name the prompt with --file,
    /// as in langfuse:support
    #[arg(long, value_name = "FILE", help_heading = SOURCES)]
    pub prompt_before: Option<String>,
    /// A file with the new text of that prompt
    #[arg(long, value_name = "FILE", help_heading = SOURCES)]
    pub prompt_after: Option<String>,
}

/// The files that a request names, already read.
#[derive(Default)]
pub struct Inputs {
    pub traces: Vec<Cited>,
    /// Before and after.
    pub evals: Option<[ResultFiles; 2]>,
    pub from: Option<Input>,
    pub prompt_before: Option<Input>,
    pub prompt_after: Option<Input>,
}

impl Request {
    pub fn read(&self, workspace: &Workspace, reach: Reach) -> Result<Inputs> {
        let mut inputs = self.given.read(workspace, reach)?;
        if !self.conversations.is_empty() && self.verifies.is_none() {
            return Err(
                Error::new("conversations measure an earlier fix").hint("give verifies too")
            );
        }
        for path in &self.conversations {
            reach.admit(workspace, path)?;
        }
        if let Some(name) = &self.from {
            inputs.from = Some(reach.input(workspace, name, Limit::ENTRY)?);
        }
        Ok(inputs)
    }
}

impl Given {
    /// Resolves what only the command line has: `--title`, and paths in comma lists.
    pub fn expand_flags(&mut self, world: &World) {
        if let Some(title) = self.title_flag.take() {
            self.title = Some(title);
        }
        self.file = values::paths(world, &self.file);
        self.trace = values::paths(world, &self.trace);
        self.snippet = values::paths(world, &self.snippet);
    }

    pub fn read(&self, workspace: &Workspace, reach: Reach) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        for name in &self.trace {
            inputs.traces.push(reach.cited(workspace, name)?);
        }
        match (&self.eval_before, &self.eval_after) {
            (Some(before), Some(after)) => {
                inputs.evals = Some([
                    reach.runs(workspace, before)?,
                    reach.runs(workspace, after)?,
                ]);
            }
            (None, None) => {}
            _ => {
                return Err(Error::new("one eval file has nothing to be compared with")
                    .hint("give both eval_before and eval_after"));
            }
        }
        if self.conversation.is_some() && self.trace.is_empty() {
            return Err(
                Error::new("a conversation needs the file that holds it").hint("give trace too")
            );
        }
        if let Some(name) = &self.prompt_before {
            inputs.prompt_before = Some(reach.input(workspace, name, Limit::TEXT)?);
        }
        if let Some(name) = &self.prompt_after {
            inputs.prompt_after = Some(reach.input(workspace, name, Limit::TEXT)?);
        }
        Ok(inputs)
    }

    /// What was given for a section, one item for each use of its flag.
    pub fn section(&self, section: Section) -> Vec<String> {
        let text = match section {
            Section::Signal => &self.signal,
            Section::Behavior => &self.behavior,
            Section::SmokingGun => &self.smoking_gun,
            Section::Change => &self.change,
            Section::Result => &self.result,
            Section::Test => &self.test,
            Section::Risk => &self.risk,
            Section::Reasoning => return self.reasoning(),
            Section::FollowUps => return self.follow_up.clone(),
        };
        text.iter().filter(|text| *text != BLANK).cloned().collect()
    }

    /// The ideas with their verdicts, ending with the one that won.
    fn reasoning(&self) -> Vec<String> {
        let mut ideas = self.hypothesis.clone();
        ideas.extend(
            self.rejected
                .iter()
                .map(|idea| Verdict::Rejected.mark(idea)),
        );
        let chosen = self.chosen.iter().filter(|idea| *idea != BLANK);
        ideas.extend(chosen.map(|idea| Verdict::Chosen.mark(idea)));
        ideas
    }
}

fn part(component: &str, words: &str) -> Result<Part> {
    if component.trim().is_empty() || is_null(words) {
        return Err(
            Error::new("a part needs its component, and what changed there")
                .hint("write `--part 'hooks=Stop after the second error'`"),
        );
    }
    Ok((component.parse()?, words.trim().to_owned()))
}

fn part_flag(typed: &str) -> Result<Part> {
    let (component, words) = typed.split_once('=').unwrap_or((typed, ""));
    part(component, words)
}

fn part_object<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Part>, D::Error> {
    let texts = serde_json::Map::deserialize(from)?.into_iter();
    let parts = texts.map(|(component, words)| part(&component, &words.text()));
    parts.collect::<Result<_>>().map_err(D::Error::custom)
}

fn related_flag(typed: &str) -> Result<(String, String)> {
    match typed.split_once('=') {
        Some((path, why)) if !path.trim().is_empty() && !is_null(why) => {
            Ok((path.trim().to_owned(), why.trim().to_owned()))
        }
        _ => Err(Error::new("a related file needs its reason")
            .hint("write `--related 'PATH=why it had to change too'`")),
    }
}

fn related_object<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(String, String)>, D::Error> {
    let reasons = serde_json::Map::deserialize(from)?.into_iter();
    Ok(reasons.map(|(path, why)| (path, why.text())).collect())
}
