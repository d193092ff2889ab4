//! promptfoo's JSON output. A case is a test with a prompt and a provider, and the rows come in no order.

use serde_json::Value;

use crate::error::Result;
use crate::eval::run::{Attempt, Outcome, Run, total};
use crate::json::{Loose, damaged};
use crate::text;

pub fn read(document: &Value) -> Option<Result<Run>> {
    let results = [&document["results"], document]
        .into_iter()
        .find(|results| {
            results["results"].is_array()
                && (results.get("stats").is_some()
                    || results["results"][0].get("success").is_some())
        })?;
    if let Some(index) = results["results"]
        .items()
        .iter()
        .position(|row| !row["success"].is_boolean())
    {
        return Some(Err(damaged(format!(
            "result {} has no `success`",
            index + 1
        ))));
    }
    let label = |row: &Value| row["prompt"].any(&["label", "display", "raw"]).text();
    let mut rows: Vec<_> = results["results"].items().iter().collect();
    rows.sort_by_cached_key(|row| {
        (
            row["promptIdx"].count(),
            label(row),
            row["testIdx"].count(),
            row["success"] == true,
        )
    });
    let mut run = Run {
        format: "promptfoo",
        names_variants: true,
        ..Run::default()
    };
    for row in &rows {
        let variables = [&row["testCase"]["vars"], &row["vars"]]
            .into_iter()
            .find_map(Value::as_object)
            .into_iter()
            .flatten();
        let mut variables: Vec<_> = variables
            .map(|(name, value)| format!("{name}={}", value.text()))
            .collect();
        variables.sort();
        let (variables, description) = (
            variables.join(", "),
            row["testCase"]["description"]
                .word()
                .or(row["description"].word()),
        );
        let provider = &row["provider"];
        let provider = provider["label"]
            .word()
            .or(provider["id"].word())
            .unwrap_or_else(|| provider.text());
        let name = description.unwrap_or_else(|| text::shorten(&variables, 80));
        let outcome = if row["success"] == true {
            Outcome::Passed
        } else {
            Outcome::Failed
        };
        run.attempts.push(Attempt {
            name,
            scope: variables,
            model: provider,
            prompt: label(row),
            outcome,
            ..Attempt::default()
        });
    }
    run.tokens = results["stats"]["tokenUsage"]["total"]
        .number()
        .or_else(|| {
            total(
                rows.iter()
                    .map(|row| row["response"]["tokenUsage"]["total"].number()),
            )
        });
    run.seconds = total(rows.iter().map(|row| row["latencyMs"].number()))
        .map(|milliseconds| milliseconds / 1000.0);
    run.cost = total(rows.iter().map(|row| row["cost"].number()));
    Some(Ok(run))
}
