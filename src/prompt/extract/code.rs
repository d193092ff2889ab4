//! Strings in source code: the names that they go by, and as much of their value as is known without running it.

use std::cell::Cell;

use tree_sitter::{Node, Parser};

use super::literal::Literal;
use super::{javascript, no_such_name, python};
use crate::error::{Error, Result};
use crate::prompt::Lines;
use crate::text;
use crate::tree::Limit;

const DEEPEST: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Assigned,
    /// With `+=`.
    Appended,
    /// A keyword argument, or a key of a dictionary or an object.
    Passed,
    Returned,
    Documents,
    /// It hides a constant of the same name, and its value is not known.
    Parameter,
}

pub struct Binding<'t> {
    /// The classes and functions around it.
    pub scope: Vec<&'t str>,
    pub name: &'t str,
    pub value: Node<'t>,
    pub role: Role,
}

/// An expression, in terms that both languages share.
pub enum Expression<'t> {
    Text(Literal),
    /// Its parts, one after the other.
    Sum(Vec<Node<'t>>),
    Name(&'t str),
    Joined {
        separator: Node<'t>,
        items: Vec<Node<'t>>,
    },
    Changed(Node<'t>, fn(Literal) -> Literal),
    Unknown,
}

pub struct Code<'t> {
    source: &'t str,
    is_python: bool,
    bindings: Vec<Binding<'t>>,
    /// Constants that are built from each other can double with every line.
    spent: Cell<usize>,
}

fn parse(source: &str, extension: &str) -> Option<tree_sitter::Tree> {
    let language = match extension {
        "py" => tree_sitter_python::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        _ => tree_sitter_typescript::LANGUAGE_TSX,
    };
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    parser.parse(source, None)
}

/// The outermost strings, without those that are a statement of their own, as a docstring is.
pub fn string_spans(source: &str, extension: &str) -> Vec<std::ops::Range<usize>> {
    let Some(tree) = parse(source, extension) else {
        return Vec::new();
    };
    let mut spans = Vec::new();
    let mut left = vec![(tree.root_node(), "")];
    while let Some((node, parent)) = left.pop() {
        if !matches!(node.kind(), "string" | "template_string") {
            let inside = children(node).into_iter().rev();
            left.extend(inside.map(|child| (child, node.kind())));
        } else if parent != "expression_statement" {
            spans.push(node.byte_range());
        }
    }
    spans
}

pub fn string(source: &str, file: &str, extension: &str, name: Option<&str>) -> Result<Lines> {
    let unparsed = || Error::new("it cannot be parsed").hint("mend the file's syntax");
    let tree = parse(source, extension).ok_or_else(unparsed)?;
    let mut code = Code {
        source,
        is_python: extension == "py",
        bindings: Vec::new(),
        spent: Cell::new(0),
    };
    let mut left = vec![(tree.root_node(), Vec::new())];
    while let Some((node, mut scope)) = left.pop() {
        let (bindings, opens) = if code.is_python {
            python::bindings(&code, node, &scope)
        } else {
            javascript::bindings(&code, node, &scope)
        };
        code.bindings.extend(bindings);
        scope.extend(opens.filter(|_| scope.len() < DEEPEST));
        left.extend(
            children(node)
                .into_iter()
                .rev()
                .map(|child| (child, scope.clone())),
        );
    }
    code.find(name, &tree)
        .map(|literal| literal.into_lines(file))
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

impl<'t> Code<'t> {
    pub fn text(&self, node: Node) -> &'t str {
        &self.source[node.byte_range()]
    }

    pub fn field(&self, node: Node<'t>, name: &str) -> Option<&'t str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    fn find(&self, wanted: Option<&str>, tree: &tree_sitter::Tree) -> Result<Literal> {
        let row = |binding: &Binding| binding.value.start_position().row + 1;
        let path = |binding: &Binding| [&binding.scope[..], &[binding.name]].concat().join(".");
        let (name, line): (&str, Option<usize>) = wanted.map_or(("", None), |wanted| {
            wanted
                .rsplit_once('@')
                .map_or((wanted, None), |(name, line)| (name, line.parse().ok()))
        });
        let (name, docs_only) = name
            .strip_suffix(".__doc__")
            .map_or((name, false), |name| (name, true));
        let named = self
            .bindings
            .iter()
            .filter(|binding| !matches!(binding.role, Role::Appended | Role::Parameter));
        let fits = |binding: &&Binding<'t>| -> bool {
            (path(binding) == name || path(binding).ends_with(&format!(".{name}")))
                && line.is_none_or(|line| line == row(binding))
                && (!docs_only || binding.role == Role::Documents)
        };
        // A tool's docstring is what the model sees. That of a function that builds a prompt is not.
        let is_builder = text::regex!(r"(?i-u)(?:prompts?|instructions|system_?message)$")
            .is_match(name)
            && named
                .clone()
                .filter(fits)
                .any(|binding| binding.role == Role::Returned);
        let named = named.filter(|binding| !(is_builder && binding.role == Role::Documents));
        let mut found: Vec<_> = named
            .clone()
            .filter(fits)
            .map(|binding| (binding, self.value_of(binding, 0)))
            .filter(|(_, value)| value.is_text)
            .collect();
        // An early `return ""` is not the prompt.
        if found.iter().any(|(_, value)| !value.text().is_empty()) {
            found.retain(|(_, value)| !value.text().is_empty());
        }
        // What a function returns comes before what documents it, and a name at the top before one further in.
        let rank = |binding: &Binding| {
            (
                binding.role == Role::Documents,
                path(binding) != name,
                binding.role == Role::Passed,
            )
        };
        let best = found.iter().map(|(binding, _)| rank(binding)).min();
        found.retain(|(binding, _)| Some(rank(binding)) == best);
        found.dedup_by_key(|(_, value)| value.text());
        Limit::TEXT.admit("the string", self.spent.get() as u64)?;
        let broken = |node: Node| {
            let error = std::iter::successors(Some(node), |node| {
                node.children(&mut node.walk()).find(Node::has_error)
            })
            .last()
            .unwrap_or(node);
            Error::new(format!(
                "line {} has a syntax error",
                error.start_position().row + 1
            ))
            .hint("mend it")
        };
        match &found[..] {
            [(binding, _)] if binding.value.has_error() => Err(broken(binding.value)),
            [_] => Ok(found.remove(0).1),
            [] if tree.root_node().has_error() => Err(broken(tree.root_node())),
            [] if let Some(unknown) = named.clone().find(fits) => {
                let written = text::shorten(self.text(unknown.value), 60);
                Err(Error::new(format!(
                    "`{name}` is `{written}`, which holds no text that is known without running it"
                ))
                .hint("name the string that it is made from, or print the prompt and give `-` for the file; a docstring is `NAME.__doc__`"))
            }
            [] => {
                let values = named
                    .map(|binding| (path(binding), self.value_of(binding, 0)))
                    .filter(|(_, value)| value.is_text);
                Err(no_such_name(
                    wanted,
                    values.map(|(name, value)| (name, value.len())).collect(),
                ))
            }
            several => {
                let names = several
                    .iter()
                    .map(|(binding, _)| format!("{}@{}", path(binding), row(binding)));
                Err(
                    Error::new(format!("it has {} strings called `{name}`", several.len()))
                        .hint(format!("name one of: {}", text::some_of(names, 10))),
                )
            }
        }
    }

    fn value_of(&self, binding: &Binding<'t>, depth: usize) -> Literal {
        if binding.role == Role::Documents {
            return if self.is_python {
                self.value(binding.value, &[], depth)
                    .dedent(1)
                    .trim(true, true)
            } else {
                javascript::documentation(self, binding.value)
            };
        }
        let inside = [
            &binding.scope[..],
            if binding.role == Role::Returned {
                std::slice::from_ref(&binding.name)
            } else {
                &[]
            },
        ]
        .concat();
        let mut value = self.value(binding.value, &inside, depth);
        let later = self.bindings.iter().filter(|other| {
            other.value.start_byte() > binding.value.start_byte()
                && (other.name, &other.scope) == (binding.name, &binding.scope)
        });
        for more in later
            .take_while(|other| other.role != Role::Assigned)
            .filter(|other| binding.role == Role::Assigned && other.role == Role::Appended)
        {
            // Text that is added in a branch or a loop may or may not be there.
            let block = |node: Node<'t>| {
                std::iter::successors(node.parent(), Node::parent).find(|node| {
                    matches!(
                        node.kind(),
                        "block" | "statement_block" | "if_statement" | "for_in_statement"
                    )
                })
            };
            let is_certain = block(more.value) == block(binding.value);
            value.append(&if is_certain {
                self.value(more.value, &inside, depth)
            } else {
                self.placeholder(more.value)
            });
        }
        value
    }

    pub fn value(&self, node: Node<'t>, scope: &[&'t str], depth: usize) -> Literal {
        if depth > DEEPEST || self.spent.get() as u64 > Limit::TEXT.bytes() {
            return Literal::default();
        }
        let value = |node| self.value(node, scope, depth + 1);
        let expression = if self.is_python {
            python::expression(self, node, scope, depth)
        } else {
            javascript::expression(self, node, scope, depth)
        };
        let joined = |parts: Vec<Node<'t>>, separator: Literal| {
            let mut sum = Literal::default();
            for (index, part) in parts.into_iter().enumerate() {
                if index > 0 {
                    sum.append(&separator);
                }
                sum.append(&value(part));
            }
            sum
        };
        let known = match expression {
            Expression::Text(literal) => Some(literal),
            Expression::Sum(parts) => Some(joined(parts, Literal::default())),
            Expression::Joined { separator, items } => Some(joined(items, value(separator))),
            Expression::Changed(inner, change) => Some(change(value(inner))),
            Expression::Name(name) => self.constant(name, scope, depth),
            Expression::Unknown => None,
        };
        let literal = known
            .filter(|literal| literal.is_text)
            .unwrap_or_else(|| self.placeholder(node));
        self.spent.set(self.spent.get() + literal.len() + 64);
        literal
    }

    /// The value of a name that is assigned once, in the nearest scope that has it.
    fn constant(&self, name: &str, scope: &[&str], depth: usize) -> Option<Literal> {
        self.only_binding(name, scope)
            .map(|only| self.value_of(only, depth + 1))
    }

    /// The items of a list that is written out here, or under a name and not changed afterwards.
    pub fn items(&self, list: Node<'t>, scope: &[&str]) -> Option<Vec<Node<'t>>> {
        let name = self.text(list);
        let is_changed = || {
            let changes = text::regex!(
                r"^\s*(?:\+=|\[[^\]]*\]\s*=[^=]|\.(?:append|extend|insert|remove|pop|push|unshift|shift|splice|sort|reverse)\()"
            );
            self.source
                .match_indices(name)
                .any(|(at, _)| changes.is_match(&self.source[at + name.len()..]))
        };
        let list = if list.kind() == "identifier" {
            self.only_binding(name, scope)
                .filter(|_| !is_changed())?
                .value
        } else {
            list
        };
        let list = if list.kind() == "as_expression" {
            list.named_child(0)?
        } else {
            list
        };
        matches!(list.kind(), "list" | "tuple" | "array").then(|| children(list))
    }

    fn only_binding(&self, name: &str, scope: &[&str]) -> Option<&Binding<'t>> {
        let (class, name) = name
            .split_once('.')
            .map_or((None, name), |(class, name)| (Some(class), name));
        let declares = |binding: &&Binding| {
            binding.name == name && matches!(binding.role, Role::Assigned | Role::Parameter)
        };
        let is_visible = |binding: &&Binding| {
            class.map_or(scope.starts_with(&binding.scope), |class| {
                binding.scope == [class]
            })
        };
        let visible: Vec<_> = self
            .bindings
            .iter()
            .filter(declares)
            .filter(is_visible)
            .collect();
        let nearest = visible.iter().map(|binding| binding.scope.len()).max()?;
        match visible
            .into_iter()
            .filter(|binding| binding.scope.len() == nearest)
            .collect::<Vec<_>>()[..]
        {
            [only] if only.role == Role::Assigned => Some(only),
            _ => None,
        }
    }

    /// A slot in an f-string or a template stays as it is written, unless it holds a `CONSTANT` that is known.
    pub fn slot(&self, slot: Node<'t>, scope: &[&'t str], depth: usize) -> Literal {
        let inside = self
            .text(slot)
            .trim_start_matches('$')
            .trim_matches(['{', '}'])
            .trim();
        self.upper_case(inside, scope, depth).unwrap_or_else(|| {
            let mut written = Literal::default();
            written.push_source(self.text(slot), slot.start_position().row, str::to_owned);
            written
        })
    }

    /// The text of a `CONSTANT`. Other names are likely to differ from run to run.
    pub fn upper_case(&self, name: &str, scope: &[&str], depth: usize) -> Option<Literal> {
        let is_constant = text::regex!(r"^(?:[A-Za-z0-9_]+\.)?[A-Z_][A-Z0-9_]*$").is_match(name);
        self.constant(Some(name).filter(|_| is_constant)?, scope, depth + 1)
            .filter(|value| value.is_text)
    }

    fn placeholder(&self, node: Node) -> Literal {
        let mut placeholder = Literal::default();
        let sign = if self.is_python { "" } else { "$" };
        placeholder.push(
            &format!("{sign}{{{}}}", text::one_line(self.text(node))),
            node.start_position().row,
        );
        placeholder
    }

    /// The operands of a chain of `+`, found without recursion, since such chains get long.
    pub fn operands(&self, mut node: Node<'t>) -> Option<Vec<Node<'t>>> {
        let mut operands = Vec::new();
        while self.field(node, "operator") == Some("+") && node.kind().starts_with("binary") {
            operands.push(node.child_by_field_name("right")?);
            node = node.child_by_field_name("left")?;
        }
        (!operands.is_empty()).then(|| {
            std::iter::once(node)
                .chain(operands.into_iter().rev())
                .collect()
        })
    }
}
