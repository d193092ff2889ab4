//! The sections of an entry: their labels, their flags, and what each is for.

use hcl_base::{markdown, text};

use super::{Kind, Status};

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

/// What decides which sections an entry must have.
#[derive(Clone, Copy)]
pub struct Needs {
    pub kind: Kind,
    pub status: Status,
    /// No failure prompted the change.
    pub is_planned: bool,
    pub adds_rule: bool,
}

struct Labels {
    label: &'static str,
    flag: &'static str,
    prompt: &'static str,
}

impl Section {
    pub const ALL: [Self; 9] = [
        Signal, Behavior, SmokingGun, Reasoning, Change, Result, Test, Risk, FollowUps,
    ];

    fn words(self) -> Labels {
        match self {
            Signal => Labels {
                label: "Triggering signal",
                flag: "--signal",
                prompt: "A trace and its turns, or a metric before and after",
            },
            Behavior => Labels {
                label: "Behavior observed",
                flag: "--behavior",
                prompt: "What the agent did: tool arguments, stop reason, turns, tokens",
            },
            SmokingGun => Labels {
                label: "Smoking gun",
                flag: "--smoking-gun",
                prompt: "The one line that made the failure inevitable, or root-cause-pending",
            },
            Reasoning => Labels {
                label: "Reasoning considered",
                flag: "--hypothesis",
                prompt: "Two or more hypotheses, and why the losers lost",
            },
            Change => Labels {
                label: "Change made",
                flag: "--change",
                prompt: "What you changed, in plain words, with file:line",
            },
            Result => Labels {
                label: "Result",
                flag: "--result",
                prompt: "The targeted check, the suite, the cost, and whether anything regressed",
            },
            Test => Labels {
                label: "Regression test pinned",
                flag: "--test",
                prompt: "A path, or \"none, because …\"",
            },
            Risk => Labels {
                label: "Risk / watch-list",
                flag: "--risk",
                prompt: "What might regress later",
            },
            FollowUps => Labels {
                label: "Follow-ups",
                flag: "--follow-up",
                prompt: "Linked entries and open questions",
            },
        }
    }

    pub fn label(self) -> &'static str {
        self.words().label
    }

    pub fn flag(self) -> &'static str {
        self.words().flag
    }

    /// What belongs in it.
    pub fn prompt(self) -> &'static str {
        self.words().prompt
    }

    pub fn is_required(self, needs: Needs) -> bool {
        let is_change = needs.kind == Kind::Change;
        let is_planned = is_change && needs.is_planned;
        let is_shipped = is_change && needs.status == Status::Shipped;
        match self {
            Signal => true,
            Behavior | SmokingGun => needs.kind != Kind::Verification && !is_planned,
            Reasoning => is_change && (!is_planned || needs.adds_rule),
            Change => is_change,
            Result => is_shipped || needs.kind == Kind::Verification,
            Test => is_shipped && !is_planned,
            Risk | FollowUps => false,
        }
    }

    /// The section's text from the values of a repeated flag.
    pub fn join(self, values: &[String]) -> String {
        if let [only] = values {
            return only.clone();
        }
        let mut items = Vec::new();
        for (number, value) in (1..).zip(values) {
            items.push(match self {
                Reasoning => format!("{number}. {}", value.trim()),
                _ => format!("- {}", value.trim()),
            });
        }
        items.join("\n")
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
            _ => bold_label(line)?,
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

/// The label and the rest of a line like `**Result.** …`, `**Result**: …` or a lone `**Result**`.
/// Bold words that only start a sentence are no label.
fn bold_label(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.strip_prefix("**")?.split_once("**")?;
    if label.ends_with(['.', ':']) || rest.trim().is_empty() {
        return Some((label, rest));
    }
    Some((label, rest.strip_prefix([':', '.'])?))
}

/// Whether a text says nothing: empty, "TODO", a comment, or `<what goes here>`.
pub fn is_placeholder(text: &str) -> bool {
    if !text.contains('<') && !text.contains("TODO:") {
        return text.trim().lines().all(is_filler);
    }
    let stand_ins = text::regex!(r"(?s)<!--.*?-->|^<[a-zA-Z][a-zA-Z ,'-]*>$|^TODO:[^\n]*$");
    let rest = stand_ins.replace_all(text.trim(), "");
    rest.lines().all(is_filler)
}

fn is_filler(line: &str) -> bool {
    /// More letters than any filler has, so that a long line is not read to its end.
    const ENOUGH: usize = 16;
    let after_number = line.trim_start().trim_start_matches(char::is_numeric);
    let item = after_number.strip_prefix(". ").unwrap_or(line);
    let letters: String = item
        .chars()
        .filter(|c| c.is_alphanumeric())
        .take(ENOUGH)
        .collect();
    matches!(
        letters.to_lowercase().as_str(),
        "" | "todo" | "tbd" | "tba" | "fixme" | "xxx" | "na" | "wip" | "placeholder"
    )
}
