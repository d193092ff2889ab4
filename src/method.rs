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
