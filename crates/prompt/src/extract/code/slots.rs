//! The places in a template that values go into.

use hcl_base::text::regex;
use tree_sitter::Node;

use super::{Code, is_upper_case};
use crate::extract::literal::Literal;
use crate::extract::syntax::{Role, SELVES, children};

impl<'t> Code<'t> {
    /// Whether an expression is a plain value that the caller supplies, such as `user.name`.
    pub fn is_slot(&self, node: Node, scope: &[&str]) -> bool {
        let name = self.text(node);
        let root = name.split('.').next().unwrap_or(name);
        let is_plain = regex!(r"(?-u)^[A-Za-z_][\w.]*$").is_match(name);
        if !is_plain || is_upper_case(root) || SELVES.contains(&root) {
            return false;
        }
        match self.declarations(root, scope, Role::Assigned)[..] {
            [] => !self.imports.iter().any(|import| import.may_give(name)),
            [only] if only.role == Role::Parameter => {
                let arguments = self.arguments.borrow();
                let given = arguments.get(&only.value.id());
                given.is_none_or(|value| !value.is_text && value.unknown.is_empty())
            }
            _ => false,
        }
    }

    /// A slot in an f-string or a template stays as it is written, unless its text is known.
    pub fn slot(&self, slot: Node<'t>, scope: &[&'t str], depth: usize) -> Literal {
        let parts = children(slot);
        if let [only] = parts[..]
            && let Some(text) = self.known(only, scope, depth)
        {
            return text;
        }
        let mut written = Literal::default();
        written.push_source(self.text(slot), slot.start_position().row, str::to_owned);
        self.unfilled(written, parts.first().copied(), scope)
    }

    /// A template whose own markers show where these values go.
    pub fn unfilled(
        &self,
        mut template: Literal,
        values: impl IntoIterator<Item = Node<'t>>,
        scope: &[&str],
    ) -> Literal {
        for value in values {
            let value = match value.kind() {
                "keyword_argument" => value.child_by_field_name("value").unwrap_or(value),
                _ => value,
            };
            if !self.is_slot(value, scope) {
                template.lacks(self.text(value), value.start_position().row);
            }
        }
        template
    }

    /// `template.replace(marker, value)`, for the first `most` markers.
    pub fn replaced(
        &self,
        [template, marker, value]: [Node<'t>; 3],
        most: usize,
        scope: &[&'t str],
        depth: usize,
    ) -> Literal {
        let mut template = self.value(template, scope, depth + 1);
        let Some(text) = self.known(value, scope, depth) else {
            return self.unfilled(template, [value], scope);
        };
        let known = self.known(marker, scope, depth);
        match known.map(|marker| marker.text()) {
            Some(marker) if !marker.is_empty() && !marker.contains('\n') => {
                let count = template.text().matches(&marker).count().min(most);
                self.modules.spend(count.saturating_mul(text.len()));
                if self.modules.is_spent() {
                    return template;
                }
                template.replace(&marker, &text, most)
            }
            _ => {
                template.lacks(self.text(marker), marker.start_position().row);
                template
            }
        }
    }
}
