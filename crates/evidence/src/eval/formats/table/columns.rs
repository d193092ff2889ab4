//! What each column is for. A flag decides first, then the config, the layout and the guess.

use hcl_base::error::Result;

use super::grid::{Cell, Column, Table};
use super::layout::Layout;
use super::scorer::Scorer;
use super::{ask, guess, names, path};
use crate::eval::formats::named::Named;
use crate::eval::how_read::HowRead;

pub struct Columns<'a> {
    pub id: Vec<&'a Column>,
    /// Empty where there are only scores.
    pub outcome: Vec<&'a Column>,
    pub scorers: Vec<Scorer<'a>>,
    pub status: Vec<&'a Column>,
    pub error: Vec<&'a Column>,
    pub judge_error: Vec<&'a Column>,
    pub valid: Vec<&'a Column>,
    pub skipped: Vec<&'a Column>,
    pub scope: Vec<&'a Column>,
    pub model: Vec<&'a Column>,
    pub variant: Vec<&'a Column>,
    pub input: Vec<&'a Column>,
    pub scoring: Vec<&'a Column>,
    /// Those of tokens, seconds and cost.
    pub totals: [Option<&'a Column>; 3],
}

impl<'a> Columns<'a> {
    pub fn of(table: &'a Table, layout: &Layout, named: Named) -> Result<Self> {
        let id = id(table, layout, named)?;
        let others = |fields| {
            let others = table
                .filled(fields)
                .filter(|column| column.path != id[0].path);
            Vec::from_iter(others)
        };
        let mut columns = Self {
            outcome: table.select(layout.outcome).collect(),
            scorers: Vec::new(),
            status: Vec::new(),
            error: others(layout.error),
            judge_error: others(layout.judge_error),
            valid: others(layout.valid),
            skipped: others(layout.skipped),
            scope: Vec::new(),
            model: others(layout.model),
            variant: others(layout.variant),
            input: others(layout.input),
            scoring: others(layout.scoring),
            totals: [layout.tokens, layout.seconds, layout.cost]
                .map(|fields| table.filled(fields).next()),
            id: id.clone(),
        };
        if layout.is_guessed() {
            columns.status = others(names::STATUS);
            columns.scope = others(names::SCOPES);
            let varies = |column: &&Column| !guess::decides(table, id[0], column);
            columns
                .variant
                .extend(others(names::POSSIBLE_VARIANTS).into_iter().filter(varies));
            columns
                .input
                .retain(|column| !is_among(column, &columns.variant));
            // A name that varies is that of the attempt.
            columns
                .input
                .extend(others(&["name"]).into_iter().filter(|name| !varies(name)));
        }
        columns.scorers = columns.scorers_of(table, layout);
        columns.choose_results(table, layout, named)?;
        Ok(columns)
    }

    fn scorers_of(&self, table: &'a Table, layout: &Layout) -> Vec<Scorer<'a>> {
        let mut scorers = Vec::new();
        for (pattern, column) in layout
            .scores
            .iter()
            .flat_map(|pattern| table.columns.iter().map(move |column| (*pattern, column)))
        {
            let Some(name) = path::capture(pattern, &column.path) else {
                continue;
            };
            let is_grade = layout.is_good(name);
            let is_spare = || !self.uses(column) && !names::is_of_the_sample(&column.plain);
            let holds_scores = || column.is_numeric() || is_grade && column.is_blank();
            if pattern != "*" || is_spare() && holds_scores() {
                let name = name.to_owned();
                scorers.push(Scorer {
                    name,
                    column,
                    is_grade,
                });
            }
        }
        scorers
    }

    fn choose_results(&mut self, table: &'a Table, layout: &Layout, named: Named) -> Result<()> {
        let has_only_errors = self
            .error
            .iter()
            .any(|column| table.cells(column).all(|cell| cell == Cell::Other));
        let is_flagged = !named.flags.score_field.is_empty();
        let fields = if is_flagged { named.flags } else { named.usual };
        let mut chosen = Vec::new();
        for name in &fields.score_field {
            let scorers = self.scorers_called(table, name)?;
            if scorers.is_empty() && is_flagged && !has_only_errors {
                return Err(ask::no_field(name, table.fields()));
            }
            chosen.extend(scorers);
        }
        if is_flagged || layout.producer.is_none() && !chosen.is_empty() {
            self.scorers.clear();
            self.outcome.retain(|column| {
                chosen
                    .iter()
                    .any(|scorer| scorer.column.path == column.path)
            });
        } else if layout.is_guessed() {
            let (outcome, scorers) = guess::results(table)?;
            self.outcome.extend(outcome);
            self.scorers
                .retain(|scorer| !is_among(scorer.column, &self.outcome));
            chosen.extend(scorers);
        }
        for scorer in chosen {
            let is_known = self
                .scorers
                .iter()
                .any(|other| other.column.path == scorer.column.path);
            if !is_known && !is_among(scorer.column, &self.outcome) {
                self.scorers.push(scorer);
            }
        }
        if layout.is_guessed()
            && self.outcome.is_empty()
            && self.scorers.is_empty()
            && !has_only_errors
        {
            return Err(ask::which_is_the_result(guess::possible_results(table)));
        }
        Ok(())
    }

    /// By the name of one of the layout's scorers, or by their field.
    fn scorers_called(&self, table: &'a Table, name: &str) -> Result<Vec<Scorer<'a>>> {
        let mut known = self.scorers.iter();
        if let Some(scorer) = known.find(|scorer| scorer.name.eq_ignore_ascii_case(name)) {
            return Ok(vec![scorer.clone()]);
        }
        let mut scorers = Vec::new();
        for column in table.called(name)? {
            let mut scorer = Scorer::new(&column.path, column);
            let mut known = self.scorers.iter();
            scorer.is_grade |=
                known.any(|other| other.is_grade && other.column.path == column.path);
            scorers.push(scorer);
        }
        Ok(scorers)
    }

    fn used(&self) -> impl Iterator<Item = &'a Column> {
        let of_case = [
            &self.id,
            &self.input,
            &self.scope,
            &self.model,
            &self.variant,
        ];
        let of_result = [
            &self.outcome,
            &self.status,
            &self.error,
            &self.judge_error,
            &self.valid,
            &self.skipped,
            &self.scoring,
        ];
        let listed = of_case.into_iter().chain(of_result).flatten().copied();
        let scored = self.scorers.iter().map(|scorer| scorer.column);
        listed
            .chain(scored)
            .chain(self.totals.into_iter().flatten())
    }

    fn uses(&self, column: &Column) -> bool {
        self.used().any(|used| used.path == column.path)
    }

    pub fn reading(&self, table: &Table, layout: &Layout) -> HowRead {
        let paths = |columns: &[&Column]| {
            let filled = columns.iter().filter(|column| column.is_filled());
            filled.map(|column| column.path.clone()).collect()
        };
        let is_read = |field: &str| {
            let covers = |used: &Column| {
                let is_within = field
                    .strip_prefix(&used.path)
                    .is_some_and(|rest| rest.starts_with('.'));
                is_within || path::capture(field, &used.path).is_some()
            };
            self.used().any(covers)
        };
        let numeric = table.columns.iter().filter(|column| column.is_numeric());
        let numeric = numeric
            .map(|column| column.path.as_str())
            .chain(table.nested_results());
        let left_out = numeric.filter(|field| !field.is_empty() && !is_read(field));
        HowRead {
            layout: layout.producer,
            id: paths(&self.id),
            outcome: paths(&self.outcome),
            scores: paths(&Vec::from_iter(
                self.scorers.iter().map(|scorer| scorer.column),
            )),
            variant: paths(&[&self.model[..], &self.variant].concat()),
            left_out: left_out.map(str::to_owned).collect(),
            ..HowRead::default()
        }
    }
}

/// Never empty. The config's id is for other suites than those of a layout that has its own.
fn id<'a>(table: &'a Table, layout: &Layout, named: Named) -> Result<Vec<&'a Column>> {
    let or_refuse = |columns: Vec<&'a Column>, name| {
        if columns.is_empty() {
            return Err(ask::no_field(name, table.fields()));
        }
        Ok(columns)
    };
    if let Some(name) = &named.flags.id_field {
        return or_refuse(table.called(name)?, name);
    }
    if let Some(name) = layout.id.last() {
        return or_refuse(table.filled(layout.id).collect(), name);
    }
    let usual = named.usual.id_field.as_ref().map(|name| table.called(name));
    match usual.transpose()? {
        Some(columns) if !columns.is_empty() => Ok(columns),
        _ => Ok(vec![guess::id(table)?]),
    }
}

fn is_among(column: &Column, columns: &[&Column]) -> bool {
    columns.iter().any(|other| other.path == column.path)
}
