//! Where a table has what. A known producer is a row of data here.

use super::{names, path};
use crate::eval::run::Outcome;

/// Fields, as patterns of [`path`].
pub type Paths = &'static [&'static str];

pub struct Layout {
    pub producer: Option<&'static str>,
    /// One field of each group is in the first record, or at the top of the document.
    pub mark: &'static [Paths],
    /// Where an object has the records. A file may also be only a list of them, or only one.
    pub cases: Paths,
    /// For each of the `cases`, the outcome of those that it merely lists.
    pub listed_as: &'static [&'static str],
    /// The first that is filled. Without any, the case and its outcome are guessed.
    pub id: Paths,
    pub input: Paths,
    /// All of these must pass.
    pub outcome: Paths,
    /// A `*` is the scorer's name. On its own, it is every field of numbers that has no other use.
    pub scores: Paths,
    /// The scorers whose high scores are the good ones.
    pub good: Paths,
    /// Why an attempt that has neither outcome nor score has no result.
    pub error: Paths,
    /// With one of these it has no result, whatever else it has.
    pub judge_error: Paths,
    /// False where the producer itself does not trust the scores, as after a rate limit.
    pub valid: Paths,
    /// True where it did not run, whatever its outcome says.
    pub skipped: Paths,
    /// What an attempt without outcome, score and error counts as.
    pub blank: Outcome,
    pub model: Paths,
    pub variant: Paths,
    /// Records of one case that differ in this are one attempt, scored in several ways.
    pub scoring: Paths,
    pub tokens: Paths,
    pub seconds: Paths,
    pub cost: Paths,
    /// The producer writes a folder, whose other files are no results.
    pub has_folder: bool,
}

const NONE: Layout = Layout {
    producer: None,
    mark: &[],
    cases: &[],
    listed_as: &[],
    id: &[],
    input: &[],
    outcome: &[],
    scores: &[],
    good: &[],
    error: &[],
    judge_error: &[],
    valid: &[],
    skipped: &[],
    blank: Outcome::Skipped,
    model: &[],
    variant: &[],
    scoring: &[],
    tokens: &[],
    seconds: &[],
    cost: &[],
    has_folder: false,
};

/// A table of no known producer.
pub const PLAIN: Layout = Layout {
    input: names::INPUTS,
    error: &["error", "error_message", "exception"],
    judge_error: &[
        "judge_error",
        "grader_error",
        "scorer_error",
        "evaluator_error",
    ],
    skipped: &["skipped", "is_skipped"],
    model: &["model", "model_name", "model_id", "provider_label"],
    variant: &["prompt_label", "prompt_name", "prompt_version", "variant"],
    tokens: &["total_tokens", "tokens"],
    seconds: &["seconds", "duration_s", "latency_s"],
    cost: &["cost", "cost_usd", "total_cost"],
    ..NONE
};

/// Its results are a flat table, to which people add columns of their own.
pub const RAGAS: Layout = Layout {
    producer: Some("Ragas"),
    mark: &[
        &["user_input", "question"],
        &["response", "answer", "reference", "*contexts"],
        RAGAS_METRICS,
    ],
    scores: &["*"],
    good: RAGAS_METRICS,
    blank: Outcome::Error,
    ..PLAIN
};

#[rustfmt::skip]
const RAGAS_METRICS: Paths = &[
    "*faithfulness*", "answer_relevancy", "answer_correctness", "answer_accuracy", "*context_precision*",
    "*context_recall", "context_entity_recall", "*context_relevanc*", "context_utilization",
    "factual_correctness*", "*_similarity", "*response_groundedness", "nv_accuracy", "bleu_score",
    "rouge_score*", "chrf_score", "string_present", "summary_score", "agent_goal_accuracy",
    "tool_call_accuracy", "tool_call_f1", "topic_adherence*",
];

/// The producers of nested JSON.
#[rustfmt::skip]
pub const NESTED: &[Layout] = &[
    Layout {
        producer: Some("pydantic-evals"),
        mark: &[&["assertions", "error_stacktrace"], &["assertions.*.value", "task_duration", "evaluator_failures", "error_stacktrace"], &["name"]],
        cases: &["cases.*", "failures.*"],
        // `name` has the number of the repeat.
        id: &["source_case_name", "name"],
        input: &["inputs"],
        outcome: &["assertions.*.value"],
        scores: &["scores.*.value"],
        error: &["error_message"],
        judge_error: &["evaluator_failures.*.error_message"],
        ..NONE
    },
    Layout {
        producer: Some("DeepEval"),
        mark: &[&["metricsData", "metrics_data", "metricsMetadata", "conversationalTestCases", "testRunData"]],
        cases: &[
            "testRunData.testCases.*", "testRunData.conversationalTestCases.*", "testCases.*",
            "conversationalTestCases.*", "test_cases.*", "conversational_test_cases.*", "test_results.*",
        ],
        id: &["name"],
        input: &["input", "scenario"],
        outcome: &["success"],
        scores: &["metricsData.*.score", "metrics_data.*.score", "metricsMetadata.*.score"],
        judge_error: &["metricsData.*.error", "metrics_data.*.error", "metricsMetadata.*.error", "classifications.*.error"],
        ..NONE
    },
    Layout {
        producer: Some("Harbor"),
        mark: &[&["trial_name", "n_total_trials"], &["verifier_result", "agent_info", "stats"]],
        cases: &["trial_results.*"],
        id: &["task_name"],
        scores: &["verifier_result.rewards.*"],
        good: &["reward"],
        error: &["exception_info.exception_type"],
        valid: &["reward_valid"],
        blank: Outcome::Error,
        model: &["agent_info.model_info.name"],
        variant: &["agent_info.name", "source"],
        cost: &["agent_result.cost_usd"],
        has_folder: true,
        ..NONE
    },
    Layout {
        producer: Some("terminal-bench"),
        mark: &[&["task_id"], &["is_resolved"], &["trial_name", "failure_mode", "parser_results"]],
        cases: &["results.*"],
        id: &["task_id"],
        outcome: &["is_resolved"],
        blank: Outcome::Failed,
        has_folder: true,
        ..NONE
    },
    Layout {
        producer: Some("lm-eval"),
        mark: &[&["doc_id", "n-shot"], &["resps", "filtered_resps", "versions"]],
        id: &["doc_id"],
        input: &["doc"],
        scores: &["*"],
        good: &["acc*", "*_acc", "exact_match*", "em", "f1", "pass*", "math_verify"],
        scoring: &["filter"],
        has_folder: true,
        ..NONE
    },
    Layout {
        producer: Some("skill-creator"),
        mark: &[&["eval_id"], &["configuration"], &["result.pass_rate"]],
        cases: &["runs.*"],
        id: &["eval_id"],
        scores: &["result.pass_rate"],
        good: &["*"],
        variant: &["configuration"],
        tokens: &["result.tokens"],
        seconds: &["result.time_seconds"],
        has_folder: true,
        ..NONE
    },
    Layout {
        producer: Some("Braintrust"),
        mark: &[&["scores"], &["exc_info", "metadata.scorer_errors", "summary.project_name", "summary.projectName"], &["input"]],
        cases: &["results.*"],
        id: &["input"],
        scores: &["scores.*"],
        good: &["*"],
        error: &["error", "exc_info"],
        judge_error: &["metadata.scorer_errors.*"],
        ..NONE
    },
    Layout {
        producer: Some("SWE-bench"),
        mark: &[&["resolved_ids"], &["unresolved_ids"]],
        cases: &["resolved_ids.*", "unresolved_ids.*", "empty_patch_ids.*", "error_ids.*"],
        listed_as: &["pass", "fail", "fail", "error"],
        id: &[names::KEY],
        outcome: &[names::VALUE],
        has_folder: true,
        ..NONE
    },
    Layout {
        producer: Some("SWE-bench"),
        mark: &[&["*.patch_successfully_applied"], &["*.resolved"]],
        cases: &["*"],
        id: &["instance_id", names::KEY],
        outcome: &["resolved"],
        has_folder: true,
        ..NONE
    },
    // Only for flags. Without them, promptfoo has a reader of its own.
    Layout {
        producer: Some("promptfoo"),
        mark: &[&["promptIdx", "prompt.label"], &["testIdx", "vars"]],
        cases: &["results.results.*", "results.*"],
        id: &["testCase.description", "vars", "testCase.vars"],
        input: &["vars", "testCase.vars"],
        outcome: &["success"],
        scores: &["namedScores.*"],
        judge_error: &["response.error"],
        model: &["provider.label", "provider.id"],
        variant: &["prompt.label"],
        ..NONE
    },
];

impl Layout {
    pub fn is_guessed(&self) -> bool {
        self.id.is_empty()
    }

    pub fn is_marked(&self, has: impl Fn(&str) -> bool) -> bool {
        let has_one = |group: &Paths| group.iter().any(|field| has(field));
        self.mark.iter().all(has_one)
    }

    pub fn is_good(&self, scorer: &str) -> bool {
        let mut patterns = self.good.iter();
        patterns.any(|pattern| path::capture(pattern, scorer).is_some())
    }

    /// All the fields of a record that it reads.
    pub fn fields(&self) -> Vec<&'static str> {
        let of_case = [self.id, self.input, self.model, self.variant];
        let of_result = [self.outcome, self.scores, self.error, self.judge_error];
        let of_effort = [self.tokens, self.seconds, self.cost, self.scoring];
        [of_case, of_result, of_effort].concat().concat()
    }
}
