//! The sections of an entry: their labels, their flags, and what each is for.

use super::{Kind, Status};
use crate::{markdown, text};

/// The smoking gun of an entry whose cause is not known yet.
pub const ROOT_CAUSE_PENDING: &str = "root-cause-pending";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Signal,
    Behavior,
    SmokingGun,
    Reasoning,
    Change,
    Result,
    Test,
    Risk,
    FollowUps,
}

use Section::*;

impl Section {
    pub const ALL: [Self; 9] = [
        Signal, Behavior, SmokingGun, Reasoning, Change, Result, Test, Risk, FollowUps,
    ];

    fn words(self) -> [&'static str; 3] {
        match self {
            Signal => [
                "Triggering signal",
                "--signal",
                "A trace and its turns, or a metric before and after",
            ],
            Behavior => [
                "Behavior observed",
                "--behavior",
                "What the agent did: tool arguments, stop reason, turns, tokens",
            ],
            SmokingGun => [
                "Smoking gun",
                "--smoking-gun",
                "The one line that made the failure inevitable, or root-cause-pending",
            ],
            Reasoning => [
                "Reasoning considered",
                "--hypothesis",
                "Two or more hypotheses, and why the losers lost",
            ],
            Change => [
                "Change made",
                "--change",
                "What you changed, in plain words, with file:line",
            ],
            Result => [
                "Result",
                "--result",
                "The targeted check, the suite, the cost, and whether anything regressed",
            ],
            Test => [
                "Regression test pinned",
                "--test",
                "A path, or \"none, because …\"",
            ],
            Risk => ["Risk / watch-list", "--risk", "What might regress later"],
            FollowUps => [
                "Follow-ups",
                "--follow-up",
                "Linked entries and open questions",
            ],
        }
    }

    pub fn label(self) -> &'static str {
        self.words()[0]
    }

    pub fn flag(self) -> &'static str {
        self.words()[1]
    }

    /// What belongs in it.
    pub fn prompt(self) -> &'static str {
        self.words()[2]
    }

    pub fn is_required(self, kind: Kind, status: Status) -> bool {
        let shipped_change = kind == Kind::Change && status == Status::Shipped;
        match self {
            Signal => true,
            Behavior | SmokingGun => kind != Kind::Verification,
            Reasoning | Change => kind == Kind::Change,
            Result => shipped_change || kind == Kind::Verification,
            Test => shipped_change,
            Risk | FollowUps => false,
        }
    }

    /// The section's text from the values of a repeated flag.
    pub fn join(self, values: &[String]) -> String {
        let item = |(number, value): (usize, &String)| match self {
            Reasoning => format!("{number}. {}", value.trim()),
            _ => format!("- {}", value.trim()),
        };
        match values {
            [only] => only.clone(),
            _ => (1..).zip(values).map(item).collect::<Vec<_>>().join("\n"),
        }
    }

    /// The list items or paragraphs of a section's text.
    pub fn items(text: &str) -> impl Iterator<Item = &str> {
        text::regex!(r"(?m)^ ?(?:[-*+]|[0-9]+[.)]) |\n\n")
            .split(text)
            .map(str::trim)
            .filter(|item| !item.is_empty())
    }

    pub fn is_label(heading: &str) -> bool {
        Self::opened_by(&format!("## {heading}")).is_some()
    }

    /// The section that a line opens, and the rest of that line.
    pub(super) fn opened_by(line: &str) -> Option<(Self, &str)> {
        let (label, rest) = match markdown::heading(line) {
            Some((2.., label)) => (label, ""),
            _ => {
                let (label, rest) = line.strip_prefix("**")?.split_once("**")?;
                let closed = label.ends_with(['.', ':']) || rest.trim().is_empty();
                (
                    label,
                    if closed {
                        rest
                    } else {
                        rest.strip_prefix([':', '.'])?
                    },
                )
            }
        };
        let letters: String = label
            .chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect();
        let section = match letters.as_str() {
            "triggeringsignal" => Signal,
            "behaviorobserved" | "behaviourobserved" => Behavior,
            "smokinggun" => SmokingGun,
            "reasoningconsidered" => Reasoning,
            "changemade" => Change,
            "result" => Result,
            "regressiontestpinned" => Test,
            "riskwatchlist" => Risk,
            "followups" | "followup" => FollowUps,
            _ => return None,
        };
        Some((section, rest.trim_start()))
    }
}

/// Whether a text says nothing: empty, "TODO", a comment, or `<what goes here>`.
pub fn is_placeholder(text: &str) -> bool {
    const FILLERS: [&str; 9] = [
        "",
        "todo",
        "tbd",
        "tba",
        "fixme",
        "xxx",
        "na",
        "wip",
        "placeholder",
    ];
    let text = text.trim();
    let uncommented = text::regex!(r"(?s)<!--.*?-->|^<[a-zA-Z][a-zA-Z ,'-]*>$|^TODO:[^\n]*$")
        .replace_all(text, "");
    uncommented.lines().all(|line| {
        let line = line
            .trim_start()
            .trim_start_matches(char::is_numeric)
            .strip_prefix(". ")
            .unwrap_or(line);
        let letters: String = line
            .chars()
            .filter(|c| c.is_alphanumeric())
            .take(16)
            .collect();
        FILLERS.contains(&letters.to_lowercase().as_str())
    })
}
