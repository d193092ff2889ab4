//! The way of working that `hcl` serves. Its words live in `templates/method/`.

use crate::text::vocabulary;

vocabulary! {
    /// A rung of the ladder, from the most enforced to the most fragile.
    Layer, "layer", {
        Verification = "verification",
        Hook = "hook",
        Schema = "schema",
        Description = "description",
        Skill = "skill",
        Subagent = "subagent",
        Prompt = "prompt",
        MultiAgent = "multi-agent",
    }
}

impl Layer {
    /// The rung on which a component's fixes usually stand.
    pub fn of_component(component: &str) -> Option<Self> {
        Some(match component {
            "eval-harness" | "tool-loop" => Self::Verification,
            "hooks" => Self::Hook,
            "tool-definition" => Self::Schema,
            "skill-pack" | "retrieval" => Self::Skill,
            "subagent-dispatch" => Self::Subagent,
            "system-prompt" => Self::Prompt,
            _ => return None,
        })
    }
}

const LADDER: &str = include_str!("../templates/method/ladder.md");
pub const RULE_TEST: &str = include_str!("../templates/method/rule-test.md");
const TOOL_TEST: &str = include_str!("../templates/method/tool-test.md");
const SUBAGENT_TEST: &str = include_str!("../templates/method/subagent-test.md");

/// What the skills include, by name.
pub const PARTS: [(&str, &str); 7] = [
    ("ladder.md", LADDER),
    ("rule-test.md", RULE_TEST),
    ("tool-test.md", TOOL_TEST),
    ("subagent-test.md", SUBAGENT_TEST),
    (
        "principles.md",
        include_str!("../templates/method/principles.md"),
    ),
    (
        "checklist.md",
        include_str!("../templates/method/checklist.md"),
    ),
    (
        "red-flags.md",
        include_str!("../templates/method/red-flags.md"),
    ),
];

#[derive(serde::Serialize)]
pub struct Rung {
    pub layer: Layer,
    pub name: String,
    pub fits_when: String,
}

pub fn ladder() -> Vec<Rung> {
    let rows = LADDER.lines().skip(2).map(crate::markdown::cells);
    rows.zip(Layer::ALL)
        .map(|(cells, layer)| Rung {
            layer: *layer,
            name: cells[1].clone(),
            fits_when: cells[2].clone(),
        })
        .collect()
}

/// The test that a change to a component must pass, where the method has one.
pub fn test_for(component: &str) -> Option<&'static str> {
    match component {
        "system-prompt" => Some(RULE_TEST),
        "tool-definition" => Some(TOOL_TEST),
        "subagent-dispatch" => Some(SUBAGENT_TEST),
        _ => None,
    }
}
