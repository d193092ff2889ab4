//! Whether an edit adds a rule, a tool or a subagent, for each of which the method has a checklist.
//!
//! This is a guess from the edit's text. It only chooses what advice to show, and no entry records it.

use std::collections::HashSet;

use hcl_base::text::regex;
use regex::Regex;

use super::Component;
use super::new_rule::added_sentence;

/// A text, which may be a part of a file, and what takes its place.
pub struct Edit {
    /// `None` where the file is new.
    pub before: Option<String>,
    pub after: String,
}

impl Edit {
    /// The checklist for what this adds to a file of the component.
    pub fn checklist(&self, component: &Component) -> Option<&'static str> {
        let adds_one = match component {
            Component::SystemPrompt => self.adds_rule(),
            Component::ToolDefinition => self.declares_more(regex!(
                r#"(?m-u)@(?:\w+\.)*\w*tool\b|(?:\btool|Tool)\(|\bclass \w+Tool\b|input_?[sS]chema|"(?:parameters|command)" *:|^(?:async )?def [a-z]"#
            )),
            Component::SubagentDispatch => self.declares_more(regex!(
                r"(?-u)Agent(?:Definition)?\(|\bcreate_\w*agent\(|\bclass \w+[aA]gent\b"
            )),
            _ => false,
        };
        component.test().filter(|_| adds_one)
    }

    fn adds_rule(&self) -> bool {
        let before = self.before.as_deref().unwrap_or_default();
        let removed = lines_only_in(before, &self.after);
        let added = lines_only_in(&self.after, before);
        added_sentence(&removed, &added).is_some()
    }

    fn declares_more(&self, declaration: &Regex) -> bool {
        let count = |text| declaration.find_iter(text).count();
        match &self.before {
            Some(before) => count(&self.after) > count(before),
            None => !self.after.trim().is_empty(),
        }
    }
}

fn lines_only_in(text: &str, other: &str) -> String {
    let shared: HashSet<_> = other.lines().map(str::trim).collect();
    let own = text.lines().filter(|line| !shared.contains(line.trim()));
    own.collect::<Vec<_>>().join("\n")
}
