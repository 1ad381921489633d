//! Works out the values of expressions: operators, assignments, members, strings and chains of calls.

use ecow::EcoString;

use super::Language;
use super::item::{Item, Kind, MAX_NAME_BYTES, name_of};
use super::lexer::{Node, Segment, Token, lex};
use super::names::ENVIRONMENTS;
use super::reader::Reader;
use crate::effect::{Act, Effect};
use crate::limits::{Limit, MAX_NESTING};
use crate::places::parent;
use crate::value::HOLE_TEXT;
use crate::value::{Secret, Taint, Value};
use crate::wildcard::matches_any;

/// These end a list of arguments that has no brackets.
const ARGUMENT_ENDS: [&str; 7] = ["do", "or", "and", "if", "unless", "while", "end"];

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "await" | "new" | "const" | "let" | "var" | "my" | "our" | "return" | "async" | "with" | "if" | "elif" | "else"
            | "not" | "yield" | "do" | "then" | "try" | "for" | "while" | "use"
    )
}

impl Reader<'_, '_> {
    pub(super) fn expression(&mut self, nodes: &[Node]) -> Item {
        if self.analysis.code_depth >= 2 * MAX_NESTING {
            self.analysis.exceed(Limit::Nesting);
        }
        if !self.analysis.spend(1) {
            return Value::unknown().into();
        }
        self.analysis.code_depth += 1;
        let item = self.operands(nodes);
        self.analysis.code_depth -= 1;
        item
    }

    /// Works out an expression from left to right. Precedence does not matter for what we want to know.
    fn operands(&mut self, nodes: &[Node]) -> Item {
        let (mut result, mut operator): (Option<Item>, &str) = (None, "");
        let (mut at, mut last) = (0, 0..0);
        while let Some(node) = nodes.get(at) {
            if self.follows_calls
                && !node.is("async")
                && let Some((function, length)) = self.function_literal(&nodes[at..])
            {
                (result, at) = (Some(function), at + length);
                continue;
            }
            at += 1;
            match (&node.token, nodes.get(at)) {
                (Token::Symbol(symbol @ ("=" | ":=" | "+=" | ".=")), _) => {
                    let mut item = self.expression(&nodes[at..]);
                    if let Some(earlier) = result.filter(|_| symbol.starts_with(['+', '.'])) {
                        item = Value::joined(&[earlier.value, item.value], "").into();
                    }
                    let is_typed = last.start >= 2 && nodes[last.start - 1].is(":");
                    self.bind(
                        if is_typed { &nodes[last.start - 2..last.start - 1] } else { &nodes[last] },
                        &item,
                    );
                    return item;
                }
                (Token::Symbol("=>"), _) if self.language == Language::JavaScript => {
                    self.bind(&nodes[last.clone()], &self.subject.clone());
                }
                (Token::Symbol("|"), Some(parameter))
                    if nodes.get(at + 1).is_some_and(|node| node.is("|")) =>
                {
                    self.bind(std::slice::from_ref(parameter), &self.subject.clone());
                }
                (Token::Name("function"), Some(Node { token: Token::Group(..), .. })) => {
                    self.bind(&nodes[at..=at], &self.subject.clone());
                }
                (Token::Name("def" | "function" | "class" | "sub"), Some(name)) => {
                    if let Some(name) = name.name() {
                        self.variables.insert(name.into(), Value::unknown().into());
                    }
                    if let Some(parameters) = nodes.get(at + 1)
                        && parameters.is_group(b'(')
                    {
                        self.bind(std::slice::from_ref(parameters), &Value::unknown().into());
                    }
                    at += 1;
                }
                (Token::Name("as"), Some(_)) if self.language == Language::Python => {
                    self.bind(&nodes[at..=at], &result.clone().unwrap_or_default());
                }
                (Token::Name("in" | "of"), Some(_)) => {
                    let collection = self.operand(nodes, &mut at);
                    let member = collection.members.first().cloned().unwrap_or_else(|| collection.clone());
                    if collection.kind == Kind::Environment
                        && result.as_ref().is_some_and(|left| !left.value.is_unknown())
                    {
                        // `"NAME" in os.environ` only asks whether a name is set, and reveals no value.
                        result = Some(Value::unknown().into());
                        continue;
                    }
                    self.bind(&nodes[last.clone()], &member);
                    result = Some(
                        Value::joined(&[result.unwrap_or_default().value, collection.value], "")
                            .to_unknown()
                            .into(),
                    );
                }
                (Token::Name("while"), Some(condition)) => {
                    self.is_in_endless_loop |=
                        matches_any("True true 1", condition.name().unwrap_or_default());
                    // In Perl's `fork while fork`, both processes go round again.
                    if condition.is("fork") && nodes[..at].iter().any(|node| node.is("fork")) {
                        self.analysis.note(Effect::Act(Act::ForkBomb));
                    }
                }
                (Token::Name(word), _) if is_keyword(word) => {}
                (Token::Symbol(symbol), _) => operator = symbol,
                _ => {
                    at -= 1;
                    let (start, item) = (at, self.operand(nodes, &mut at));
                    last = start..at;
                    result = Some(match result {
                        None => item,
                        Some(left) => self.combine(left, std::mem::take(&mut operator), &item),
                    });
                }
            }
        }
        result.unwrap_or_default()
    }

    fn combine(&mut self, left: Item, operator: &str, right: &Item) -> Item {
        self.analysis.spend(1 + (left.value.text.len() + right.value.text.len()) / 16);
        let joined = |separator| Value::joined(&[left.value.clone(), right.value.clone()], separator);
        match operator {
            "+" | "." if left.kind != Kind::List => joined("").into(),
            "/" if left.kind == Kind::Path => Item { kind: Kind::Path, ..joined("/").into() },
            "%" => Value { text: left.value.text.replacen("%s", &right.value.text, 1), ..joined("") }.into(),
            "||" | "?" if !left.value.is_unknown() => left,
            _ => {
                let mut value = Value::unknown();
                value.taint.merge(&left.value.taint);
                value.taint.merge(&right.value.taint);
                value.into()
            }
        }
    }

    /// Assigns `item` to a name, a field, or a pattern such as `{ a, b }`.
    pub(super) fn bind(&mut self, target: &[Node], item: &Item) {
        match target {
            [Node { token: Token::Name(name), .. }] => {
                self.variables.insert((*name).into(), item.clone());
            }
            [Node { token: Token::Group(bracket, names), .. }] => {
                for (index, name) in names.iter().filter_map(Node::name).take(64).enumerate() {
                    let member = match bracket {
                        b'{' => self.member(item, name),
                        b'[' if item.kind == Kind::List => self.member(item, &index.to_string()),
                        _ => item.clone(),
                    };
                    self.variables.insert(name.into(), member);
                }
            }
            [Node { token: Token::Name(name), .. }, dot, Node { token: Token::Name(field), .. }]
                if dot.is(".")
                    && self.follows_calls
                    && let Some(whole) = self.variables.get_mut(*name) =>
            {
                whole.value.taint.merge(&item.value.taint);
                whole.members.retain(|member| member.key != *field);
                if whole.kind == Kind::Object {
                    whole.members.insert(0, Item { key: (*field).into(), ..item.clone() });
                }
            }
            // Putting a secret in a field taints the whole.
            [Node { token: Token::Name(name), .. }, ..]
                if let Some(whole) = self.variables.get_mut(*name) =>
            {
                whole.value.taint.merge(&item.value.taint);
            }
            _ => {}
        }
    }

    /// A value with its chain of members, indexes and calls. It moves `at` past them.
    fn operand(&mut self, nodes: &[Node], at: &mut usize) -> Item {
        let start = nodes[*at].span.start;
        let mut item = self.primary(&nodes[*at]);
        let mut receiver = None;
        *at += 1;
        let dot_joins = matches!(self.language, Language::Perl | Language::Php);
        while self.analysis.spend(1 + item.value.text.len() / 16) {
            let arguments =
                match (nodes.get(*at).map(|node| &node.token), nodes.get(*at + 1).and_then(Node::name)) {
                    (Some(Token::Symbol(symbol @ ("." | "?." | "::" | "->"))), Some(name))
                        if *symbol != "." || !dot_joins =>
                    {
                        *at += 2;
                        let member = self.member(&item, name);
                        receiver = Some(std::mem::replace(&mut item, member));
                        // Ruby calls a method by naming it.
                        let is_bare_call = self.language == Language::Ruby
                            && *symbol == "."
                            && !nodes.get(*at).is_some_and(starts_arguments);
                        if !is_bare_call {
                            continue;
                        }
                        &nodes[..0]
                    }
                    (Some(Token::Group(b'(', arguments)), _) => {
                        *at += 1;
                        &arguments[..]
                    }
                    (Some(Token::Group(bracket, index)), _)
                        if *bracket == b'[' || item.kind == Kind::Environment =>
                    {
                        *at += 1;
                        let index = index
                            .first()
                            .and_then(Node::name)
                            .filter(|name| *bracket == b'{' || name.parse::<usize>().is_ok())
                            .map_or_else(|| self.expression(index).value.text, Into::into);
                        item = self.member(&item, &index);
                        continue;
                    }
                    (Some(_), _) if self.takes_bare_arguments(&item) && starts_arguments(&nodes[*at]) => {
                        let arguments = &nodes[*at..];
                        let end = arguments
                            .iter()
                            .position(|candidate| ARGUMENT_ENDS.iter().any(|word| candidate.is(word)));
                        *at += end.unwrap_or(arguments.len());
                        &arguments[..end.unwrap_or(arguments.len())]
                    }
                    _ => break,
                };
            let span = (!self.is_interpolating).then(|| start..nodes[*at - 1].span.end);
            let call = if self.follows_calls { Self::follow_call } else { Self::call };
            item = call(self, &receiver.take().unwrap_or_default(), &item, arguments, span);
            self.subject = item.clone();
        }
        item
    }

    fn primary(&mut self, node: &Node) -> Item {
        match &node.token {
            Token::Name(name) if name.starts_with(|first: char| first.is_ascii_digit()) => {
                Value::known(name).into()
            }
            Token::Name(HOLE_TEXT) => self.code.to_unknown().into(),
            Token::Name(name) => self
                .variables
                .get(*name)
                .cloned()
                .unwrap_or_else(|| self.named((*name).into(), &Taint::default())),
            Token::PlainText(text) if self.analysis.spend(text.len() / 16) => Value::known(text).into(),
            Token::PlainText(_) => Item::default(),
            Token::Text(segments) => self.text(segments).into(),
            Token::Command(segments) => {
                let code = self.text(segments);
                self.analysis.in_subshell(|analysis| analysis.shell(&code)).into()
            }
            Token::Group(bracket, nodes) => {
                let is_block = *bracket == b'{'
                    && matches!(self.language, Language::Perl | Language::Ruby)
                    && !nodes.iter().take(3).any(|node| node.is(":") || node.is("=>"));
                let calls_back = std::mem::take(&mut self.calls_back);
                let mut members = self.items(nodes, !is_block);
                self.calls_back = calls_back;
                if *bracket == b'(' && members.len() == 1 {
                    return members.remove(0);
                }
                let mut value = Value::unknown();
                for member in &members {
                    value.taint.merge(&member.value.taint);
                }
                Item {
                    members: members.into(),
                    kind: if *bracket == b'{' { Kind::Plain } else { Kind::List },
                    ..value.into()
                }
            }
            Token::Symbol(_) => Item::default(),
        }
    }

    fn text(&mut self, segments: &[Segment]) -> Value {
        let mut text = Value::default();
        let was_interpolating = std::mem::replace(&mut self.is_interpolating, true);
        for segment in segments {
            let piece = match segment {
                Segment::Literal(literal) => self.code.with_text(literal),
                Segment::Code(code) => {
                    let lexed = lex(code, 0, self.language);
                    self.analysis.spend(lexed.tokens);
                    self.expression(&lexed.nodes).value
                }
            };
            if self.analysis.spend(piece.text.len() / 16) {
                text.append(&piece);
            }
        }
        self.is_interpolating = was_interpolating;
        text
    }

    fn member(&mut self, of: &Item, name: &str) -> Item {
        let field = name
            .parse()
            .ok()
            .and_then(|index: usize| of.members.get(index))
            .or_else(|| of.members.iter().take(64).find(|member| member.key == name));
        match (&of.kind, field) {
            (_, Some(field)) => field.clone(),
            (Kind::Path, _) if name == "parents" => {
                let folders =
                    std::iter::successors(Some(parent(&of.value.text)), |folder| Some(parent(folder)));
                let members = folders
                    .take(6)
                    .map(|folder| Item { kind: Kind::Path, ..Value::known(folder).into() })
                    .collect();
                Item { members, ..Value::unknown().into() }
            }
            (Kind::Environment, _)
                if !matches_any("get fetch copy items values keys to_* inspect map each*", name) =>
            {
                self.analysis.variable(name).into()
            }
            (Kind::Path, _) if name == "parent" => {
                Item { kind: Kind::Path, ..Value::known(parent(&of.value.text)).into() }
            }
            _ => {
                let start = of.name.ceil_char_boundary(of.name.len().saturating_sub(MAX_NAME_BYTES));
                self.named(name_of([&of.name[start..], ".", name]), &of.value.taint)
            }
        }
    }

    /// What a dotted name means before it is called. `taint` is that of the value whose member it is.
    pub(super) fn named(&self, name: EcoString, taint: &Taint) -> Item {
        match name.as_str() {
            text if ENVIRONMENTS.contains(&text) => {
                Item { name, kind: Kind::Environment, ..Value::secret(Secret::Environment).into() }
            }
            "sys.stdin" | "process.stdin" | "STDIN" | "$stdin" => {
                Item { name, ..self.analysis.stdin().to_unknown().into() }
            }
            "sys.argv" | "process.argv" | "import.meta.url" | "import.meta.dirname" | "import.meta.dir"
                if let Some(known) = self.variables.get(&name) =>
            {
                known.clone()
            }
            _ => Item { name, ..Value { taint: taint.clone(), ..Value::unknown() }.into() },
        }
    }
}

fn starts_arguments(node: &Node) -> bool {
    !matches!(node.token, Token::Symbol(_) | Token::Group(b'{' | b'[', _))
        && !ARGUMENT_ENDS.iter().any(|word| node.is(word))
}
