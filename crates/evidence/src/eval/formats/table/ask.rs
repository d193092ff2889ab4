//! Refusals that name the flags which would fit.

use std::cmp::Reverse;

use hcl_base::error::Error;
use hcl_base::text;

use super::grid::Cell;
use super::{names, path};

/// Takes the fields of a nested document. `None` if none of them could be a result.
pub fn where_records_are(fields: &[(String, Cell)]) -> Option<Error> {
    let is_named = |field: &str| field.split('.').any(names::is_result);
    let results = fields.iter().filter(|(_, cell)| cell.is_result());
    let results = results.map(|(field, _)| field.as_str());
    let mut results =
        Vec::from_iter(results.filter(|field| is_named(field) || field.contains('*')));
    results.retain(|field| !names::is_id(path::last(field)));
    results.sort_by_key(|field| (!names::is_result(path::last(field)), !field.contains('*')));
    let mut flags: Vec<(String, String)> = Vec::new();
    for (id, score) in results
        .iter()
        .take(30)
        .flat_map(|result| flags_for(result, fields))
    {
        if flags.iter().all(|(other, _)| *other != id) {
            flags.push((id, score));
        }
    }
    if flags.is_empty() && !results.iter().any(|field| is_named(field)) {
        return None;
    }
    let flags = flags.iter().take(3);
    let lines = flags.map(|(id, score)| format!("\n  --id-field '{id}' --score-field '{score}'"));
    let hint = format!(
        "give the paths of the case and its result, out of {}{}",
        listed(fields.iter().map(|(field, _)| field.as_str())),
        lines.collect::<String>(),
    );
    let message =
        "it is nested, in no layout that hcl knows, so hcl cannot tell where the cases are";
    Some(Error::new(message).hint(hint))
}

/// An id for each list on the way to the result, from the innermost.
fn flags_for(result: &str, fields: &[(String, Cell)]) -> Vec<(String, String)> {
    let parent = |field: &str| field.len() - path::last(field).len();
    let list = |field: &str| field.rfind('*');
    let is_on_the_way = |id: &str| match list(id) {
        Some(star) => result.starts_with(&id[..=star]),
        None => list(result).is_none() && result.starts_with(&id[..parent(id)]),
    };
    let mut ids = Vec::from_iter(fields.iter().map(|(field, _)| field.as_str()));
    ids.retain(|id| names::is_id(path::last(id)) && is_on_the_way(id));
    ids.sort_by_key(|id| (Reverse(list(id)), parent(id), names::rank(path::last(id))));
    ids.dedup_by_key(|id| list(id));
    let named = ids.into_iter().map(|id| (id.to_owned(), result.to_owned()));
    by_key(result).into_iter().chain(named).collect()
}

/// The flags if a key on the way to the result names the case.
fn by_key(result: &str) -> Option<(String, String)> {
    let steps: Vec<_> = result.split('.').collect();
    let has_field = names::is_result(path::last(result));
    let key = steps.len().checked_sub(1 + usize::from(has_field))?;
    let id = path::join(&steps[..key].join("."), "*");
    let score = if has_field {
        path::join(&id, path::last(result))
    } else {
        id.clone()
    };
    (key > 0 && !result.contains('*')).then_some((id, score))
}

pub fn which_is_the_id<'a>(candidates: impl IntoIterator<Item = &'a str>) -> Error {
    let hint = format!("give --id-field with one of {}", listed(candidates));
    Error::new("hcl cannot tell which field names the case").hint(hint)
}

pub fn which_is_the_result<'a>(candidates: impl IntoIterator<Item = &'a str>) -> Error {
    let hint = match listed(candidates).as_str() {
        "" => "no field holds pass, fail or a number; see whether the run was graded".to_owned(),
        list => format!("give --score-field with one or more of {list}"),
    };
    Error::new("hcl cannot tell which field holds the outcome").hint(hint)
}

pub fn no_field<'a>(name: &str, fields: impl IntoIterator<Item = &'a str>) -> Error {
    let hint = format!("its fields are {}", listed(fields));
    Error::new(format!("it has no field `{name}`")).hint(hint)
}

fn listed<'a>(fields: impl IntoIterator<Item = &'a str>) -> String {
    let named = fields.into_iter().filter(|field| !field.is_empty());
    let quoted = named.map(|field| format!("`{}`", text::shorten(field, 60)));
    text::some_of(quoted, 30)
}
