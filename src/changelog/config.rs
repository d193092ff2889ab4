//! `config.toml`.

use std::collections::BTreeMap;
use std::str::FromStr;

use hcl_base::diagnostic::Severity;
use hcl_base::error::{Error, Result};
use hcl_base::text::{self, vocabulary};
use hcl_base::tree::{Limit, Tree};
use hcl_evidence::eval::{Conventions, Directions, Fields, Missing};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::budgets::Budget;
use super::{Globs, Layout};
use crate::entry::{BuiltInPhenotype, Component, EntryId, Phenotype, is_null};

vocabulary! { Ids, "value", { Sequential = "sequential", Unique = "unique" } }
vocabulary! { Freeze, "value", { Commit = "commit", Merge = "merge" } }
vocabulary! { Update, "value", { Always = "always", Trunk = "trunk" } }

#[derive(Debug, Clone)]
pub struct Config {
    pub id_prefix: Option<String>,
    pub ids: Ids,
    pub trunk: Option<String>,
    pub freeze: Freeze,
    pub baseline: Option<String>,
    pub prompts: Vec<String>,
    /// The team's own, in the file's order.
    pub own_phenotypes: Vec<Phenotype>,
    pub rows: usize,
    pub update: Update,
    /// In the file's order. `None` where the built-in globs apply.
    pub components: Option<Vec<(Component, Vec<String>)>>,
    pub neutral: Vec<String>,
    pub rules: Vec<RuleSetting>,
    pub results: Conventions,
    pub budgets: Vec<Budget>,
    pub lines: Lines,
}

/// Where the file sets the keys that a finding may point to.
#[derive(Debug, Clone)]
pub struct Lines {
    pub trunk: Option<usize>,
    pub freeze: Option<usize>,
    pub baseline: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct RuleSetting {
    /// As it was typed. It is checked by whoever knows the rules.
    pub rule: String,
    pub severity: Severity,
    pub line: usize,
}

impl Config {
    pub fn load(tree: &dyn Tree, layout: &Layout) -> Result<Self> {
        let path = layout.config();
        let text = tree.text(&path, Limit::ENTRY)?.unwrap_or_default();
        Self::parse(&text, path.as_str())
    }

    pub fn built_in() -> Self {
        Self::parse(include_str!("../../templates/components.toml"), "")
            .expect("the template is valid")
    }

    /// Those that a new entry may have: the built-in ones, then the team's own.
    pub fn phenotypes(&self) -> Vec<Phenotype> {
        let built_in = BuiltInPhenotype::ALL
            .iter()
            .copied()
            .map(Phenotype::BuiltIn);
        built_in.chain(self.own_phenotypes.clone()).collect()
    }

    pub fn require_phenotype(&self, phenotype: &Phenotype) -> Result<()> {
        let known = self.phenotypes();
        if known.contains(phenotype) {
            return Ok(());
        }
        let names: Vec<_> = known.iter().map(Phenotype::as_str).collect();
        let error = text::unknown("phenotype", phenotype.as_str(), &names);
        let choices = error.hint.clone().unwrap_or_default();
        Err(error.hint(format!(
            "{choices}. `phenotypes` in the config adds your own"
        )))
    }

    fn parse(text: &str, name: &str) -> Result<Self> {
        let source = ConfigText { text, name };
        let file = source.file()?;
        Ok(Self {
            lines: Lines {
                trunk: source.line_of(file.trunk.as_ref()),
                freeze: source.line_of(file.freeze.as_ref()),
                baseline: source.line_of(file.baseline.as_ref()),
            },
            id_prefix: source.id_prefix(file.id_prefix)?,
            ids: source.word(file.ids, Ids::Unique)?,
            trunk: file.trunk.map(Spanned::into_inner),
            freeze: source.word(file.freeze, Freeze::Commit)?,
            baseline: file.baseline.map(Spanned::into_inner),
            prompts: file.prompts.0,
            own_phenotypes: source.phenotypes(file.phenotypes)?,
            rows: file.index.rows.unwrap_or(200),
            update: source.word(file.index.update, Update::Always)?,
            components: match file.components {
                Some(table) => Some(source.components(table)?),
                None => None,
            },
            neutral: match file.files.neutral {
                Some(list) => source.globs(list)?,
                None => Vec::new(),
            },
            rules: source.rules(file.rules)?,
            results: source.results(file.results)?,
            budgets: source.budgets(file.budgets)?,
        })
    }
}

/// The config's text. It checks the values, and gives each error the file's name and a line.
struct ConfigText<'a> {
    text: &'a str,
    name: &'a str,
}

impl ConfigText<'_> {
    fn error_at(&self, offset: usize, error: Error) -> Error {
        let line = text::line_at(self.text, offset);
        error.within(format!("{}:{line}", self.name))
    }

    fn line_of(&self, value: Option<&Spanned<String>>) -> Option<usize> {
        Some(text::line_at(self.text, value?.span().start))
    }

    fn file(&self) -> Result<File> {
        toml::from_str(self.text).map_err(|cause| {
            let offset = cause.span().map_or(0, |span| span.start);
            self.error_at(offset, explain(cause.message()))
        })
    }

    fn parse<T: FromStr<Err = Error>>(&self, typed: &str, offset: usize) -> Result<T> {
        typed.parse().map_err(|error| self.error_at(offset, error))
    }

    fn word<T: FromStr<Err = Error>>(
        &self,
        value: Option<Spanned<String>>,
        default: T,
    ) -> Result<T> {
        match value {
            Some(value) => self.parse(value.get_ref(), value.span().start),
            None => Ok(default),
        }
    }

    fn id_prefix(&self, value: Option<Spanned<String>>) -> Result<Option<String>> {
        let Some(value) = value else {
            return Ok(None);
        };
        // Ids start with it, so it may hold only what an id may.
        let prefix: EntryId = self.parse(value.get_ref(), value.span().start)?;
        Ok(Some(prefix.as_str().trim_end_matches('-').to_owned()))
    }

    fn phenotypes(&self, list: Option<Spanned<List>>) -> Result<Vec<Phenotype>> {
        let Some(list) = list else {
            return Ok(Vec::new());
        };
        let offset = list.span().start;
        let mut own = Vec::new();
        for name in list.into_inner().0 {
            if is_null(&name) || name.trim().eq_ignore_ascii_case(Phenotype::OTHER) {
                let error = Error::new(format!("`{name}` means that an entry has no phenotype"));
                return Err(self.error_at(offset, error.hint("choose another name")));
            }
            let phenotype = self.parse(&name, offset)?;
            if matches!(phenotype, Phenotype::Own(_)) && !own.contains(&phenotype) {
                own.push(phenotype);
            }
        }
        Ok(own)
    }

    fn globs(&self, list: Spanned<List>) -> Result<Vec<String>> {
        let offset = list.span().start;
        let List(patterns) = list.into_inner();
        Globs::validate(&patterns).map_err(|error| self.error_at(offset, error))?;
        Ok(patterns)
    }

    fn components(
        &self,
        table: BTreeMap<String, Spanned<List>>,
    ) -> Result<Vec<(Component, Vec<String>)>> {
        let mut in_file_order: Vec<_> = table.into_iter().collect();
        in_file_order.sort_by_key(|(_, list)| list.span().start);
        let mut components = Vec::new();
        for (name, list) in in_file_order {
            let component = self.parse(&name, list.span().start)?;
            components.push((component, self.globs(list)?));
        }
        Ok(components)
    }

    fn budgets(&self, table: BTreeMap<Spanned<String>, toml::Value>) -> Result<Vec<Budget>> {
        let mut budgets = Vec::new();
        for (key, value) in table {
            let offset = key.span().start;
            let source = key.into_inner();
            let Some(characters) = value.as_integer().and_then(|number| number.try_into().ok())
            else {
                let error = Error::new(format!(
                    "the budget of `{source}` is no number of characters"
                ));
                let hint =
                    "put the path in quotes, and the number without: `\"CLAUDE.md\" = 12000`";
                return Err(self.error_at(offset, error.hint(hint)));
            };
            budgets.push(Budget {
                source,
                characters,
                line: text::line_at(self.text, offset),
            });
        }
        Ok(budgets)
    }

    fn results(&self, table: ResultsTable) -> Result<Conventions> {
        Ok(Conventions {
            fields: Fields {
                id_field: table.id_field,
                score_field: table.score_field.0,
            },
            directions: Directions {
                lower_is_better: table.lower_is_better.0,
                higher_is_better: table.higher_is_better.0,
            },
            missing: self.word(table.missing, Missing::Unknown)?,
        })
    }

    fn rules(&self, table: BTreeMap<String, Spanned<String>>) -> Result<Vec<RuleSetting>> {
        let mut rules = Vec::new();
        for (rule, level) in table {
            let offset = level.span().start;
            let severity =
                severity(level.get_ref()).map_err(|error| self.error_at(offset, error))?;
            let line = text::line_at(self.text, offset);
            rules.push(RuleSetting {
                rule,
                severity,
                line,
            });
        }
        Ok(rules)
    }
}

fn severity(level: &str) -> Result<Severity> {
    match level.to_lowercase().as_str() {
        "error" => Ok(Severity::Error),
        "warning" | "warn" => Ok(Severity::Warning),
        "off" => Ok(Severity::Off),
        other => Err(text::unknown("level", other, &["error", "warning", "off"])),
    }
}

/// Gives serde's complaint a way forward. Its message is all that the parser tells of a fault.
fn explain(message: &str) -> Error {
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((typed, names)) if message.starts_with("unknown field") => {
            text::unknown("key", typed, names)
        }
        _ => Error::new(message.trim())
            .hint("the file is TOML: text goes in double quotes, and lists in brackets"),
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    id_prefix: Option<Spanned<String>>,
    ids: Option<Spanned<String>>,
    trunk: Option<Spanned<String>>,
    freeze: Option<Spanned<String>>,
    baseline: Option<Spanned<String>>,
    prompts: List,
    phenotypes: Option<Spanned<List>>,
    index: IndexTable,
    components: Option<BTreeMap<String, Spanned<List>>>,
    files: FilesTable,
    rules: BTreeMap<String, Spanned<String>>,
    results: ResultsTable,
    budgets: BTreeMap<Spanned<String>, toml::Value>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct ResultsTable {
    id_field: Option<String>,
    score_field: List,
    lower_is_better: List,
    higher_is_better: List,
    missing: Option<Spanned<String>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct IndexTable {
    rows: Option<usize>,
    update: Option<Spanned<String>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct FilesTable {
    neutral: Option<Spanned<List>>,
}

/// A list of paths or names, or one of them.
#[derive(Default)]
struct List(Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(one) => Ok(Self(vec![one])),
            other => other
                .try_into()
                .map(Self)
                .map_err(|_| D::Error::custom("expected a list of paths or names")),
        }
    }
}
