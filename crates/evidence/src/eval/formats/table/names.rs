//! The field names that need no flag, as [`plain`] spells them. Earlier ones are preferred.

use crate::eval::formats::named::Named;

/// The columns of the keys and of plain values, where an object has a member for each case.
pub const KEY: &str = "case";
pub const VALUE: &str = "result";

/// The column of the group that a record is listed in.
pub const GROUP: &str = "suite";

/// The one nested place that needs no flag.
pub const SCORES_WITHIN: &str = "scores.*";

/// Whether some names include one for the case and one for its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Neither,
    One,
    Both,
}

/// Names of the case, from the surest kind to the last resort.
pub const IDS: [&[&str]; 4] = [
    // pydantic-evals adds the number of the repeat to `name`.
    &["sourcecasename"],
    &[
        "caseid",
        "testid",
        "testcaseid",
        "taskid",
        "instanceid",
        "sampleid",
        "questionid",
        "exampleid",
        "problemid",
        "scenarioid",
        "evalid",
        "itemid",
        "qid",
        "nodeid",
        "id",
        "case",
        "testcase",
        "test",
        "casename",
        "testname",
        "testcasename",
        "name",
    ],
    &[
        "task",
        "taskname",
        "scenario",
        "sample",
        "example",
        "title",
        "description",
        "testcasedescription",
    ],
    &[
        "question",
        "input",
        "inputs",
        "userinput",
        "query",
        "prompt",
        "vars",
    ],
];

/// Names of whether the case passed.
pub const PASSES: &[&str] = &[
    "passed",
    "pass",
    "passfail",
    "success",
    "succeeded",
    "ok",
    "correct",
    "iscorrect",
    "ispass",
    "ispassed",
    "issuccess",
    "resolved",
    "isresolved",
    "solved",
];

/// Names that may hold the outcome, but also the answer, or only that the case ran.
pub const OUTCOMES: &[&str] = &["outcome", "verdict", "result", "testresult", "status"];

pub const VERDICTS: &[&str] = &["outcome", "verdict"];
pub const STATUS: &[&str] = &["status"];
pub const INPUTS: &[&str] = &[
    "input",
    "inputs",
    "userinput",
    "question",
    "query",
    "prompt",
];
pub const SCOPES: &[&str] = &[
    "suite",
    "dataset",
    "benchmark",
    "domain",
    "category",
    "task",
    "file",
];
/// These name a variant only where one case has several of them.
pub const POSSIBLE_VARIANTS: &[&str] = &[
    "provider",
    "providerid",
    "prompt",
    "promptid",
    "systemprompt",
    "agent",
    "config",
    "configuration",
];

const SCORES: &[&str] = &[
    "reward",
    "accuracy",
    "rating",
    "grade",
    "f1",
    "exactmatch",
    "correctness",
];
const BOUNDS: &[&str] = &["maxscore", "minscore", "passingscore"];

/// The letters and digits of a name, in lower case.
pub fn plain(name: &str) -> String {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}

/// Such as `format_passed`, which may be the outcome or only one of its checks.
pub fn is_partial_pass(path: &str) -> bool {
    hcl_base::text::regex!(r"(?i-u)[_ -](?:passed|pass|correct)$").is_match(path)
}

pub fn is_id(path: &str) -> bool {
    rank(path).is_some()
}

/// The place of a name among those of a case.
pub fn rank(path: &str) -> Option<usize> {
    let plain = plain(path);
    IDS.iter()
        .copied()
        .flatten()
        .position(|name| *name == plain)
}

/// A whole run may have an `id` or a `name` too, but hardly a `task_id`.
pub fn is_only_of_a_case(path: &str) -> bool {
    is_id(path) && rank(path) < rank("evalid")
}

/// What was asked or answered, and a row's number, are no scores even where they are numbers.
pub fn is_of_the_sample(plain: &str) -> bool {
    let names = [
        "",
        "unnamed0",
        "index",
        "response",
        "answer",
        "reference",
        "groundtruth",
        "target",
        "docid",
    ];
    names.contains(&plain) || plain.ends_with("hash")
}

pub fn is_result(path: &str) -> bool {
    let plain = plain(path);
    let is_outcome = PASSES.contains(&plain.as_str()) || OUTCOMES.contains(&plain.as_str());
    is_outcome || scorer(path).is_some()
}

/// The scorer whose score a field holds: `score`, `tone_score`, `scores.tone`, `scores.tone.value`.
pub fn scorer(path: &str) -> Option<&str> {
    let Some((group, rest)) = path.split_once('.') else {
        let plain = plain(path);
        let is_score = plain.ends_with("score") && !BOUNDS.contains(&plain.as_str());
        return (is_score || SCORES.contains(&plain.as_str())).then_some(path);
    };
    if !["scores", "namedscores"].contains(&plain(group).as_str()) {
        return None;
    }
    match rest.rsplit_once('.') {
        Some((name, "value" | "score")) => Some(name),
        Some(_) => None,
        None => Some(rest),
    }
}

pub fn fit<'a>(mut paths: impl Iterator<Item = &'a str> + Clone, named: Named) -> Fit {
    let is_among =
        |path: &str, given: &[String]| given.iter().any(|name| plain(name) == plain(path));
    let fields = [named.flags, named.usual];
    let is_named_id = |path| {
        fields
            .iter()
            .any(|fields| is_among(path, fields.id_field.as_slice()))
    };
    let is_named_score = |path| {
        fields
            .iter()
            .any(|fields| is_among(path, &fields.score_field))
    };
    let has_id = paths.clone().any(|path| is_id(path) || is_named_id(path));
    let has_result = paths.any(|path| is_result(path) || is_named_score(path));
    match (has_id, has_result) {
        (true, true) => Fit::Both,
        (false, false) => Fit::Neither,
        _ => Fit::One,
    }
}
