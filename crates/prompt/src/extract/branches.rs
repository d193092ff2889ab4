//! The prose of Python, JavaScript and TypeScript, in every branch.

use hcl_base::text::regex;
use tree_sitter::Node;

use super::code::Code;
use super::literal::unescape;
use super::passage::{Passage, is_help, is_report};
use super::select::is_tool_docstring;
use super::syntax::children;
use crate::Lines;

const DEEPEST: usize = 48;

/// Reads the prose below some nodes, and notes the names that are used there.
pub struct Reader<'a, 't> {
    code: &'a Code<'t>,
    pub names: Vec<&'t str>,
    depth: usize,
}

impl<'a, 't> Reader<'a, 't> {
    pub fn new(code: &'a Code<'t>) -> Self {
        Self {
            code,
            names: Vec::new(),
            depth: 0,
        }
    }

    /// A value that was asked for by name is text for the model, however short it is.
    pub fn value(&mut self, node: Node<'t>) -> Lines {
        match self.passage(node).filter(|_| !is_list(node)) {
            Some(passage) => passage.into_lines(),
            None => self.prose(node),
        }
    }

    pub fn prose(&mut self, root: Node<'t>) -> Lines {
        let mut texts = Vec::new();
        let mut left = vec![(root, false)];
        while let Some((node, was_reported)) = left.pop() {
            let is_reported = was_reported && !self.ends_report(node);
            if self.is_silent(node) {
                continue;
            }
            if !is_reported && let Some(passage) = self.passage(node) {
                if passage.is_prose(is_list(node)) {
                    texts.push(passage.into_lines());
                }
                continue;
            }
            if !is_reported && is_name(node) {
                self.names.push(self.code.text(node));
            }
            let reported = self.reported_part(node);
            let labels = ["name", "attribute"].map(|field| node.child_by_field_name(field));
            for child in children(node).into_iter().rev() {
                let is_report = reported == Some(child) || reported == Some(node);
                if !labels.contains(&Some(child)) {
                    left.push((child, is_reported || is_report));
                }
            }
        }
        Lines::join(texts, &[""])
    }

    /// Imports, styles, a command line's help, and a docstring that describes no tool.
    fn is_silent(&self, node: Node<'t>) -> bool {
        match node.kind() {
            "import_statement" | "import_from_statement" => true,
            "jsx_attribute" => self.code.text(node).starts_with("class"),
            "keyword_argument" => {
                let callee = || self.code.field(node.parent()?.parent()?, "function");
                let key = self.code.field(node, "name");
                key.is_some_and(|key| is_help(key, callee))
            }
            "expression_statement" => node.named_child(0).is_some_and(|value| {
                matches!(value.kind(), "string" | "concatenated_string")
                    && !is_tool_docstring(self.code, value)
            }),
            _ => false,
        }
    }

    /// The part of a node that is logged, printed or raised.
    fn reported_part(&self, node: Node<'t>) -> Option<Node<'t>> {
        let callee = match node.kind() {
            "raise_statement" | "throw_statement" | "assert_statement" => return Some(node),
            "call" | "call_expression" => self.code.field(node, "function")?,
            "new_expression" => self.code.field(node, "constructor")?,
            _ => return None,
        };
        let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '?');
        let name = callee.rsplit(|c| !is_in_name(c)).next()?.replace('?', "");
        let arguments = node.child_by_field_name("arguments");
        arguments.filter(|_| is_report(&name))
    }

    /// In `print(ask(system="…"))`, it is the answer that is printed.
    fn ends_report(&self, node: Node<'t>) -> bool {
        let key = match node.kind() {
            "statement_block" => return true,
            "keyword_argument" => self.code.field(node, "name"),
            "pair" => self.code.field(node, "key"),
            _ => None,
        };
        let for_model = regex!(r"(?i-u)system|prompt|instructions|messages");
        key.is_some_and(|key| for_model.is_match(key))
    }

    /// A string, a sum of strings, or a list of them as lines.
    fn passage(&mut self, node: Node<'t>) -> Option<Passage> {
        let parts = self.parts(node)?;
        let mut passage = Passage::new(&self.code.file);
        for part in parts {
            self.push(&mut passage, part);
            if is_list(node) {
                passage.break_line();
            }
        }
        Some(passage)
    }

    fn parts(&self, node: Node<'t>) -> Option<Vec<Node<'t>>> {
        let parts = match node.kind() {
            _ if is_string(node) => vec![node],
            _ if is_list(node) => children(node),
            "concatenated_string" => children(node),
            "binary_operator" | "binary_expression" => self.code.operands(node)?,
            _ => return None,
        };
        let is_text = |part: &Node| is_string(*part) || part.kind() == "concatenated_string";
        parts.iter().any(is_text).then_some(parts)
    }

    fn push(&mut self, passage: &mut Passage, part: Node<'t>) {
        if is_string(part) {
            return self.push_string(passage, part);
        }
        if part.kind() == "concatenated_string" {
            for string in children(part) {
                self.push_string(passage, string);
            }
            return;
        }
        let slot = self.code.as_slot(part).text();
        self.push_slot(passage, part, &slot);
    }

    /// An expression gives way to the prose in it. Without any, it stays as it is written.
    fn push_slot(&mut self, passage: &mut Passage, node: Node<'t>, written: &str) {
        self.depth += 1;
        let inner = (self.depth < DEEPEST).then(|| self.prose(node));
        self.depth -= 1;
        match inner.filter(|inner| !inner.is_blank()) {
            Some(inner) => passage.insert(inner),
            None => passage.push(written, node.start_position().row + 1, str::to_owned),
        }
    }

    fn push_string(&mut self, passage: &mut Passage, string: Node<'t>) {
        let source = self.code.source;
        let is_python = self.code.language.is_python;
        let (Some(open), Some(close)) = (string.child(0), last_child(string)) else {
            return;
        };
        let prefix = self.code.text(open).to_lowercase();
        let decode = |written: &str| {
            let mut text = written.to_owned();
            if prefix.contains(['f', 't']) {
                text = text.replace("{{", "{").replace("}}", "}");
            }
            if prefix.contains('r') {
                return text;
            }
            unescape(&text, is_python)
        };
        let mut slots = children(string);
        slots.retain(|part| matches!(part.kind(), "interpolation" | "template_substitution"));
        let mut before = open;
        for next in slots.into_iter().chain([close]) {
            let written = source.get(before.end_byte()..next.start_byte());
            let line = before.end_position().row + 1;
            passage.push(written.unwrap_or_default(), line, decode);
            if next != close {
                self.push_slot(passage, next, &self.code.unwrapped(next));
            }
            before = next;
        }
    }
}

fn last_child(node: Node<'_>) -> Option<Node<'_>> {
    node.children(&mut node.walk()).last()
}

fn is_string(node: Node) -> bool {
    node.is_named() && matches!(node.kind(), "string" | "template_string")
}

fn is_list(node: Node) -> bool {
    matches!(node.kind(), "list" | "array")
}

fn is_name(node: Node) -> bool {
    matches!(
        node.kind(),
        "identifier" | "attribute" | "member_expression" | "shorthand_property_identifier"
    )
}
