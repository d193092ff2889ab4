//! Strings in source code: the names that they go by, and as much of their value as is known
//! without running it.

mod imported;
mod slots;

use std::cell::RefCell;
use std::collections::HashMap;

use hcl_base::text::{self, regex};
use hcl_base::tree::RepoPath;
use tree_sitter::Node;

use super::literal::Literal;
use super::modules::{Import, Modules, Parsed};
use super::syntax::{Binding, Declared, Expression, Role, SELVES, children};

const DEEPEST: usize = 64;

/// All that differs between two languages.
pub struct Language {
    pub is_python: bool,
    pub names: for<'t> fn(&Code<'t>, Node<'t>, &[&'t str]) -> Declared<'t>,
    pub imports: for<'t> fn(&Code<'t>, Node<'t>) -> Vec<Import<'t>>,
    pub expression: for<'t> fn(&Code<'t>, Node<'t>, &[&'t str], usize) -> Expression<'t>,
    pub documentation: for<'t> fn(&Code<'t>, Node<'t>, usize) -> Literal,
    /// Where a module may be, nearest first, for a file in a folder.
    pub module_paths: fn(&RepoPath, &str) -> Vec<RepoPath>,
}

pub struct Code<'t> {
    pub source: &'t str,
    pub path: RepoPath,
    /// The file, as messages name it.
    pub file: String,
    pub language: &'static Language,
    pub bindings: Vec<Binding<'t>>,
    pub imports: Vec<Import<'t>>,
    pub modules: &'t Modules<'t>,
    /// The values of the parameters of the calls that are being followed, by the id of their node.
    pub arguments: RefCell<HashMap<usize, Literal>>,
}

struct Argument<'a> {
    keyword: Option<&'a str>,
    value: Literal,
}

fn block_around(node: Node<'_>) -> Option<Node<'_>> {
    std::iter::successors(node.parent(), Node::parent).find(|node| {
        matches!(
            node.kind(),
            "block" | "statement_block" | "if_statement" | "for_in_statement"
        )
    })
}

impl<'t> Code<'t> {
    pub fn read(
        source: &'t str,
        tree: &'t tree_sitter::Tree,
        path: RepoPath,
        file: String,
        language: &'static Language,
        modules: &'t Modules<'t>,
    ) -> Self {
        let mut code = Self {
            source,
            path,
            language,
            file,
            bindings: Vec::new(),
            imports: Vec::new(),
            modules,
            arguments: RefCell::default(),
        };
        let mut left = vec![(tree.root_node(), Vec::new())];
        while let Some((node, mut scope)) = left.pop() {
            let names = (language.names)(&code, node, &scope);
            let imports = (language.imports)(&code, node);
            code.bindings.extend(names.bindings);
            let defined = names.opens.or_else(|| code.list_added_to(node));
            code.bindings
                .extend(Binding::new(&scope, defined, Some(node), Role::Defined));
            code.imports.extend(imports);
            if scope.len() < DEEPEST {
                scope.extend(names.opens);
            }
            let inside = children(node).into_iter().rev();
            left.extend(inside.map(|child| (child, scope.clone())));
        }
        code
    }

    /// Another file of the same prompt.
    pub fn of_module<'m>(&self, parsed: &'m Parsed, path: RepoPath, file: String) -> Code<'m>
    where
        't: 'm,
    {
        Code::read(
            &parsed.source,
            &parsed.tree,
            path,
            file,
            self.language,
            self.modules,
        )
    }

    /// The name in a call such as `RULES.append(…)`.
    fn list_added_to(&self, call: Node<'t>) -> Option<&'t str> {
        let (list, method) = self.field(call, "function")?.rsplit_once('.')?;
        let adds = matches!(method, "append" | "extend" | "insert" | "push" | "unshift");
        list.rsplit('.').next().filter(|_| adds)
    }

    pub fn text(&self, node: Node) -> &'t str {
        &self.source[node.byte_range()]
    }

    pub fn field(&self, node: Node<'t>, name: &str) -> Option<&'t str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    pub fn value_of(&self, binding: &Binding<'t>, depth: usize) -> Literal {
        if binding.role == Role::Documents {
            return (self.language.documentation)(self, binding.value, depth);
        }
        let mut inside = binding.scope.clone();
        if binding.role == Role::Returned {
            inside.push(binding.name);
        }
        let mut value = self.value(binding.value, &inside, depth);
        let later = self.bindings.iter().filter(|other| {
            other.value.start_byte() > binding.value.start_byte()
                && (other.name, &other.scope) == (binding.name, &binding.scope)
        });
        for more in later.take_while(|other| other.role != Role::Assigned) {
            if binding.role != Role::Assigned || more.role != Role::Appended {
                continue;
            }
            // Text that is added in a branch or a loop may or may not be there.
            let is_certain = block_around(more.value) == block_around(binding.value);
            value.append(&if is_certain {
                self.value(more.value, &inside, depth)
            } else {
                self.placeholder(more.value)
            });
        }
        if let Some(other) = self.rebinding(binding) {
            value.lacks(self.text(other), other.start_position().row);
        }
        value
    }

    pub fn value(&self, node: Node<'t>, scope: &[&'t str], depth: usize) -> Literal {
        if self.modules.is_spent() {
            return Literal::default();
        }
        if depth > DEEPEST {
            return self.placeholder(node);
        }
        let value = |node| self.value(node, scope, depth + 1);
        let expression = (self.language.expression)(self, node, scope, depth);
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
            Expression::Name(name) => self.resolve(name, None, scope, depth),
            Expression::Call(name, arguments) => self.call(name, &arguments, scope, depth),
            Expression::Unknown => None,
        };
        let literal = known
            .filter(|literal| literal.is_text)
            .unwrap_or_else(|| self.placeholder(node));
        self.modules.spend(literal.len() + 64);
        literal
    }

    /// The items of a list that is written out here, or under a name and not changed afterwards.
    pub fn items(&self, list: Node<'t>, scope: &[&str]) -> Option<Vec<Node<'t>>> {
        let name = self.text(list);
        let is_changed = || {
            let changes = regex!(
                r"^\s*(?:\+=|\[[^\]]*\]\s*=[^=]|\.(?:append|extend|insert|remove|pop|push|unshift|shift|splice|sort|reverse)\()"
            );
            self.source
                .match_indices(name)
                .any(|(at, _)| changes.is_match(&self.source[at + name.len()..]))
        };
        let list = if list.kind() == "identifier" {
            self.only_binding(name, scope, Role::Assigned)
                .filter(|only| only.role == Role::Assigned && !is_changed())?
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

    pub fn placeholder(&self, node: Node) -> Literal {
        let mut placeholder = self.as_slot(node);
        placeholder.lacks(self.text(node), node.start_position().row);
        placeholder
    }

    /// An expression as its language writes it inside a string.
    pub fn as_slot(&self, node: Node) -> Literal {
        let mut slot = Literal::default();
        let sign = if self.language.is_python { "" } else { "$" };
        slot.push(
            &format!("{sign}{{{}}}", self.unwrapped(node)),
            node.start_position().row,
        );
        slot
    }

    /// An expression on one line, the same however a formatter has wrapped it.
    pub fn unwrapped(&self, node: Node) -> String {
        let breaks = text::regex!(r"([(\[]) *\n\s*|,? *\n\s*([)\]])| *\n\s*(\.)");
        text::one_line(&breaks.replace_all(self.text(node), "$1$2$3"))
    }

    /// The operands of a chain of `+`, found without recursion, since such chains get long.
    pub fn operands(&self, mut node: Node<'t>) -> Option<Vec<Node<'t>>> {
        let mut operands = Vec::new();
        while self.field(node, "operator") == Some("+") && node.kind().starts_with("binary") {
            operands.push(node.child_by_field_name("right")?);
            node = node.child_by_field_name("left")?;
        }
        if operands.is_empty() {
            return None;
        }
        operands.push(node);
        operands.reverse();
        Some(operands)
    }

    /// The value of a name, or with `call` what the function of that name returns.
    fn resolve(
        &self,
        name: &str,
        call: Option<&[Argument]>,
        scope: &[&str],
        depth: usize,
    ) -> Option<Literal> {
        let role = call.map_or(Role::Assigned, |_| Role::Returned);
        if self.declarations(name, scope, role).is_empty() {
            return self.imported(name, call, depth + 1);
        }
        let only = self.only_binding(name, scope, role)?;
        match (only.role, call) {
            (Role::Parameter, None) => self.arguments.borrow().get(&only.value.id()).cloned(),
            (Role::Assigned, None) => self.once(only, || self.value_of(only, depth + 1)),
            (Role::Returned, Some(call)) => self.once(only, || self.returned(only, call, depth)),
            _ => None,
        }
    }

    fn once(&self, binding: &Binding, value: impl FnOnce() -> Literal) -> Option<Literal> {
        let start = binding.value.start_byte();
        self.modules.unless_circular(&self.path, start, value)
    }

    fn call(
        &self,
        name: &str,
        nodes: &[Node<'t>],
        scope: &[&'t str],
        depth: usize,
    ) -> Option<Literal> {
        let mut arguments = Vec::new();
        for node in nodes {
            let (keyword, node) = match node.kind() {
                "list_splat" | "dictionary_splat" | "spread_element" => return None,
                "keyword_argument" => (
                    self.field(*node, "name"),
                    node.child_by_field_name("value")?,
                ),
                _ => (None, *node),
            };
            let value = match self.known(node, scope, depth) {
                Some(text) => text,
                None if self.is_slot(node, scope) => self.as_slot(node),
                None => self.placeholder(node),
            };
            let value = value.written_in(&self.file);
            arguments.push(Argument { keyword, value });
        }
        self.resolve(name, Some(&arguments), scope, depth)
    }

    fn returned(&self, function: &Binding<'t>, call: &[Argument], depth: usize) -> Literal {
        let inside = [&function.scope[..], &[function.name]].concat();
        let parameters = self.bindings.iter().filter(|binding| {
            binding.role == Role::Parameter
                && binding.scope == inside
                && !SELVES.contains(&binding.name)
        });
        let mut in_order = call.iter().filter(|argument| argument.keyword.is_none());
        let mut bound = Vec::new();
        for parameter in parameters {
            let node = parameter.value;
            let has_position = !matches!(
                node.kind(),
                "for_statement" | "shorthand_property_identifier_pattern"
            );
            let mut given = call.iter().find(|one| one.keyword == Some(parameter.name));
            if has_position && given.is_none() {
                given = in_order.next();
            }
            let value = match (given, node.child_by_field_name("value")) {
                (Some(given), _) => given.value.clone(),
                (None, Some(default)) => self.value(default, &function.scope, depth + 1),
                (None, None) => self.placeholder(node),
            };
            self.arguments.borrow_mut().insert(node.id(), value);
            bound.push(node.id());
        }
        let value = self.value_of(function, depth + 1);
        self.arguments
            .borrow_mut()
            .retain(|id, _| !bound.contains(id));
        value
    }

    /// What gives a name its value in the nearest scope that has it: a parameter, or a binding in
    /// this role.
    fn declarations(&self, name: &str, scope: &[&str], role: Role) -> Vec<&Binding<'t>> {
        let (class, name) = match name.split_once('.') {
            Some((own, name)) if SELVES.contains(&own) => {
                (Some(*scope.first().unwrap_or(&own)), name)
            }
            Some((class, name)) => (Some(class), name),
            None => (None, name),
        };
        let is_visible = |binding: &Binding| match class {
            Some(class) => binding.scope == [class],
            None => scope.starts_with(&binding.scope),
        };
        let mut visible: Vec<_> = self
            .bindings
            .iter()
            .filter(|binding| binding.name == name && is_visible(binding))
            .filter(|binding| binding.role == role || binding.role == Role::Parameter)
            .collect();
        let nearest = visible.iter().map(|binding| binding.scope.len()).max();
        visible.retain(|binding| Some(binding.scope.len()) == nearest);
        visible
    }

    pub fn only_binding(&self, name: &str, scope: &[&str], role: Role) -> Option<&Binding<'t>> {
        match self.declarations(name, scope, role)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// A statement in a function that gives an outer variable another value.
    fn rebinding(&self, outer: &Binding) -> Option<Node<'t>> {
        let inner = self.bindings.iter().filter(|other| {
            other.name == outer.name
                && outer.role == Role::Assigned
                && matches!(other.role, Role::Assigned | Role::Appended)
                && other.scope.len() > outer.scope.len()
                && other.scope.starts_with(&outer.scope)
        });
        let mut statements = inner.filter_map(|other| other.value.parent());
        statements.find(|statement| match self.field(*statement, "left") {
            Some(left) if left != outer.name => !outer.scope.is_empty(),
            Some(_) => !self.language.is_python || self.is_declared_global(outer.name),
            None => false,
        })
    }

    fn is_declared_global(&self, name: &str) -> bool {
        regex!(r"(?m)^[ \t]*(?:global|nonlocal) (.*)")
            .captures_iter(self.source)
            .any(|names| names[1].split(',').any(|own| own.trim() == name))
    }

    /// The text that an expression puts into a string, if any is known.
    pub fn known(&self, node: Node<'t>, scope: &[&'t str], depth: usize) -> Option<Literal> {
        let constant = self.only_binding(self.text(node), scope, Role::Assigned);
        let constant = constant.filter(|one| one.role == Role::Assigned && is_upper_case(one.name));
        let written = self.text(constant.map_or(node, |constant| constant.value));
        if !written.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(self.value(node, scope, depth + 1)).filter(|value| value.is_text);
        }
        let mut number = Literal::default();
        number.push(written, node.start_position().row);
        number.is_text = true;
        Some(number)
    }
}

fn is_upper_case(name: &str) -> bool {
    regex!(r"^[A-Z_][A-Z0-9_]*$").is_match(name)
}
