//! Follows values through expressions and assignments. `calls.rs` says what each call does.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use ecow::{EcoString, EcoVec};

use super::Language;
use super::lexer::{Node, Segment, Token, lex};
use crate::analysis::Analysis;
use crate::effect::{Act, Change, Effect};
use crate::limits::{Limit, MAX_NESTING, MAX_WORDS};
use crate::places::parent;
use crate::value::{Secret, Value};
use crate::wildcard::matches_any;

pub(super) const MAX_NAME_BYTES: usize = 80;
/// These end a list of arguments that has no brackets.
const ARGUMENT_ENDS: [&str; 7] = ["do", "or", "and", "if", "unless", "while", "end"];
const KEYWORDS: [&str; 21] = [
    "await", "new", "const", "let", "var", "my", "our", "return", "async", "with", "if", "elif", "else",
    "not", "yield", "do", "then", "try", "for", "while", "use",
];

#[derive(Clone, Debug, Default)]
pub(super) struct Item {
    pub(super) value: Value,
    /// How it was reached, such as `os.path.join` or `open().read`.
    pub(super) name: EcoString,
    /// The label that it has as an argument or a field.
    pub(super) key: EcoString,
    pub(super) members: EcoVec<Item>,
    pub(super) kind: Kind,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Plain,
    List,
    Path,
    Environment,
    /// Its members are the words so far.
    Command,
    /// Open for writing.
    File(EcoString, Change),
    /// To this host.
    Connection(Rc<str>),
    Function(Box<Function>),
    /// A class of the program's own, or an instance of one. Its members are its methods and fields.
    Object,
}

/// Where a function's parts are in the code. They are read again for each call.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Function {
    pub(super) parameters: Range<usize>,
    pub(super) body: Range<usize>,
}

/// Why the statements that follow do not run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Return,
    Exit,
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        Self { value, ..Self::default() }
    }
}

pub(super) struct Reader<'r, 'a> {
    pub(super) analysis: &'r mut Analysis<'a>,
    pub(super) language: Language,
    pub(super) code: &'r Value,
    pub(super) variables: BTreeMap<EcoString, Item>,
    /// What a callback's or a block's parameter stands for.
    pub(super) subject: Item,
    pub(super) printed: Value,
    pub(super) has_socket: bool,
    /// What the code has passed to calls that connect to a database or a cloud.
    pub(super) stores: Vec<Value>,
    /// The call that started a shell with no script.
    pub(super) shell_part: Option<(Rc<str>, usize)>,
    pub(super) is_in_endless_loop: bool,
    /// Within a string, where positions are not those of the code.
    pub(super) is_interpolating: bool,
    /// The code is a stored program, whose functions count only when they are called.
    pub(super) follows_calls: bool,
    pub(super) arguments: &'r [Value],
    /// The call whose arguments are being read calls any function among them.
    pub(super) calls_back: bool,
    /// The latest subcommand to be declared is the one that was asked for.
    pub(super) is_in_chosen_command: bool,
    /// Both by where each function's body starts.
    pub(super) call_counts: BTreeMap<usize, usize>,
    pub(super) running: Vec<usize>,
    pub(super) ending: Option<Ending>,
    pub(super) returned: Option<Item>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub(super) fn new(
        analysis: &'r mut Analysis<'a>,
        language: Language,
        code: &'r Value,
        path: Option<&str>,
        arguments: &'r [Value],
    ) -> Self {
        let mut variables = BTreeMap::new();
        if let Some(path) = path {
            let own =
                [("__file__", path), ("__filename", path), ("__FILE__", path), ("import.meta.url", path)];
            let folders = ["__dirname", "__dir__", "__DIR__", "import.meta.dirname", "import.meta.dir"];
            let all = own.into_iter().chain(folders.map(|name| (name, parent(path))));
            variables.extend(all.map(|(name, path)| (name.into(), Value::known(path).into())));
        }
        if !arguments.is_empty() || path.is_some() {
            let skipped = match language {
                Language::Ruby | Language::Perl => 0,
                Language::JavaScript if path.is_some() => 2,
                _ => 1,
            };
            let argument = |value| Item { name: "argv".into(), ..Item::from(value) };
            let members: EcoVec<Item> = std::iter::repeat_n(Value::unknown(), skipped)
                .chain(arguments.iter().cloned())
                .map(argument)
                .collect();
            let list = Item { members, kind: Kind::List, ..argument(Value::unknown()) };
            variables.extend(
                ["sys.argv", "process.argv", "ARGV", "$ARGV", "$argv"]
                    .map(|name| (name.into(), list.clone())),
            );
        }
        let (subject, printed) = (Value::unknown().into(), Value::default());
        Self {
            follows_calls: analysis.is_in_script(),
            analysis,
            language,
            code,
            variables,
            subject,
            printed,
            has_socket: false,
            stores: Vec::new(),
            shell_part: None,
            is_in_endless_loop: false,
            is_interpolating: false,
            arguments,
            calls_back: false,
            is_in_chosen_command: true,
            call_counts: BTreeMap::new(),
            running: Vec::new(),
            ending: None,
            returned: None,
        }
    }

    /// The statements of a block, or the arguments or members within brackets.
    pub(super) fn items(&mut self, mut nodes: &[Node], in_brackets: bool) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        while let Some(first) = nodes.first().filter(|_| self.analysis.spend(0)) {
            let imports = first.is("import") && !nodes.get(1).is_some_and(|next| next.is("."))
                || first.is("from") && self.language == Language::Python;
            let splits_at_comma =
                !imports && (in_brackets || !matches!(self.language, Language::Ruby | Language::Perl));
            let ends = |index: usize| {
                let node = &nodes[index];
                node.is("\n") && !nodes.get(index + 1).is_some_and(|next| next.is("."))
                    || node.is(";")
                    || node.is(",") && splits_at_comma
                    || node.is(":") && self.language == Language::Python && !in_brackets
            };
            let (mut statement, rest) =
                nodes.split_at((0..nodes.len()).find(|&index| ends(index)).unwrap_or(nodes.len()));
            nodes = rest.get(1..).unwrap_or_default();
            let mut key = EcoString::new();
            if let [label, mark, value @ ..] = statement
                && in_brackets
                && (mark.is(":")
                    || mark.is("=") && self.language == Language::Python
                    || mark.is("=>") && self.language != Language::JavaScript)
            {
                key = label.name().map_or_else(|| self.expression(&statement[..1]).value.text, Into::into);
                statement = value;
            }
            if imports {
                self.import(statement);
            }
            if !statement.is_empty() {
                let mut item = self.expression(statement);
                // A method in an object has its own name for a key.
                if !key.is_empty() || !statement.last().is_some_and(|it| it.is_group(b'{')) {
                    item.key = key;
                }
                if self.calls_back && matches!(item.kind, Kind::Function(_)) {
                    let subject = self.subject.members.first().unwrap_or(&self.subject).clone();
                    self.invoke(&item, &Item::default(), &[Item { key: EcoString::new(), ..subject }]);
                    self.ending = None;
                }
                // A later argument may be the callback for the address in the first.
                if items.is_empty() && self.subject.name == "request" {
                    self.subject = Value::downloaded(&crate::analysis::host_of(&item.value.text)).into();
                }
                let is_full = items.len() >= MAX_WORDS;
                match items.last_mut() {
                    Some(last) if is_full => last.value.taint.merge(&item.value.taint),
                    _ => items.extend(in_brackets.then_some(item)),
                }
            }
        }
        items
    }

    fn import(&mut self, statement: &[Node]) {
        let dotted =
            |nodes: &[Node]| nodes.iter().filter_map(Node::name).take(8).collect::<Vec<_>>().join(".");
        let after =
            |word| statement.iter().position(|node| node.is(word)).map_or(statement.len(), |index| index + 1);
        let (module, names) = match (self.language, statement.last()) {
            (Language::JavaScript, Some(last)) => (
                module_name(&self.expression(std::slice::from_ref(last)).value.text).into(),
                &statement[1..after("from").saturating_sub(1).max(1)],
            ),
            _ => (
                dotted(statement.get(1..after("import").saturating_sub(1)).unwrap_or_default()),
                &statement[after("import")..],
            ),
        };
        let inner = names.iter().filter_map(|node| {
            if let Token::Group(_, inner) = &node.token { Some((&inner[..], true)) } else { None }
        });
        for (list, is_member) in inner.chain([(names, self.language == Language::Python)]) {
            for clause in list.split(|node| node.is(",")) {
                let original = dotted(clause.split(|node| node.is("as")).next().unwrap_or_default());
                let name = if is_member {
                    format!("{module}.{original}").trim_start_matches('.').to_owned()
                } else {
                    module.clone()
                };
                if let Some(alias) = clause
                    .iter()
                    .rev()
                    .find_map(Node::name)
                    .filter(|_| !original.contains('.') || clause.iter().any(|it| it.is("as")))
                {
                    let item = self.named(name.into(), &Value::unknown().into());
                    self.variables.insert(alias.into(), item);
                }
            }
        }
    }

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
                (Token::Symbol("|"), Some(parameter)) if nodes.get(at + 1).is_some_and(|it| it.is("|")) => {
                    self.bind(std::slice::from_ref(parameter), &self.subject.clone());
                }
                (Token::Name("function"), Some(Node { token: Token::Group(..), .. })) => {
                    self.bind(&nodes[at..=at], &self.subject.clone());
                }
                (Token::Name("def" | "function" | "class" | "sub"), Some(name)) => {
                    self.variables.extend(name.name().map(|name| (name.into(), Value::unknown().into())));
                    nodes
                        .get(at + 1..at + 2)
                        .filter(|it| matches!(it[0].token, Token::Group(b'(', _)))
                        .inspect(|it| self.bind(it, &Value::unknown().into()));
                    at += 1;
                }
                (Token::Name("as"), Some(_)) if self.language == Language::Python => {
                    self.bind(&nodes[at..=at], &result.clone().unwrap_or_default());
                }
                (Token::Name("in" | "of"), Some(_)) => {
                    let collection = self.operand(nodes, &mut at);
                    let member = collection.members.first().cloned().unwrap_or_else(|| collection.clone());
                    if collection.kind == Kind::Environment
                        && result.as_ref().is_some_and(|it| !it.value.is_unknown())
                    {
                        // It only asks whether a name is set.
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
                    // Both sides of the fork go round again.
                    if condition.is("fork") && nodes[..at].iter().any(|node| node.is("fork")) {
                        self.analysis.note(Effect::Act(Act::ForkBomb));
                    }
                }
                (Token::Name(word), _) if KEYWORDS.contains(word) => {}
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
            _ => joined("").to_unknown().into(),
        }
    }

    pub(super) fn bind(&mut self, target: &[Node], item: &Item) {
        match target {
            [Node { token: Token::Name(name), .. }] => {
                drop(self.variables.insert((*name).into(), item.clone()));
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
        let mut receiver = Item::default();
        *at += 1;
        let dot_joins = matches!(self.language, Language::Perl | Language::Php);
        while self.analysis.spend(1 + item.value.text.len() / 16) {
            let arguments =
                match (nodes.get(*at).map(|node| &node.token), nodes.get(*at + 1).and_then(Node::name)) {
                    (Some(Token::Symbol(symbol @ ("." | "?." | "::" | "->"))), Some(name))
                        if *symbol != "." || !dot_joins =>
                    {
                        *at += 2;
                        receiver = item;
                        item = self.member(&receiver, name);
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
                            .filter(|it| *bracket == b'{' || it.parse::<usize>().is_ok())
                            .map_or_else(|| self.expression(index).value.text, Into::into);
                        item = self.member(&item, &index);
                        continue;
                    }
                    (Some(_), _) if self.takes_bare_arguments(&item) && starts_arguments(&nodes[*at]) => {
                        let arguments = &nodes[*at..];
                        let end =
                            arguments.iter().position(|it| ARGUMENT_ENDS.iter().any(|word| it.is(word)));
                        *at += end.unwrap_or(arguments.len());
                        &arguments[..end.unwrap_or(arguments.len())]
                    }
                    _ => break,
                };
            let span = (!self.is_interpolating).then(|| start..nodes[*at - 1].span.end);
            let call = if self.follows_calls { Self::follow_call } else { Self::call };
            item = call(self, &std::mem::take(&mut receiver), &item, arguments, span);
            self.subject = item.clone();
        }
        item
    }

    fn primary(&mut self, node: &Node) -> Item {
        match &node.token {
            Token::Name(name) if name.starts_with(|first: char| first.is_ascii_digit()) => {
                Value::known(name).into()
            }
            Token::Name("\0") => self.code.to_unknown().into(),
            Token::Name(name) => self
                .variables
                .get(*name)
                .cloned()
                .unwrap_or_else(|| self.named((*name).into(), &Value::unknown().into())),
            Token::Text(segments) => self.text(segments).into(),
            Token::Command(segments) => {
                let code = self.text(segments);
                self.analysis.in_subshell(|analysis| analysis.shell(&code)).into()
            }
            Token::Group(bracket, nodes) => {
                let is_block = *bracket == b'{'
                    && matches!(self.language, Language::Perl | Language::Ruby)
                    && !nodes.iter().take(3).any(|it| it.is(":") || it.is("=>"));
                let calls_back = std::mem::take(&mut self.calls_back);
                let mut members = self.items(nodes, !is_block);
                self.calls_back = calls_back;
                if *bracket == b'(' && members.len() == 1 {
                    return members.remove(0);
                }
                let mut value = Value::unknown();
                members.iter().for_each(|member| value.taint.merge(&member.value.taint));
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
            .or_else(|| of.members.iter().take(64).find(|it| it.key == name));
        match (&of.kind, field) {
            (_, Some(field)) => field.clone(),
            (Kind::Path, _) if name == "parents" => {
                let folders =
                    std::iter::successors(Some(parent(&of.value.text)), |folder| Some(parent(folder)));
                let members =
                    folders.take(6).map(|it| Item { kind: Kind::Path, ..Value::known(it).into() }).collect();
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
                self.named(EcoString::from_iter([&of.name[start..], ".", name]), of)
            }
        }
    }

    /// What a dotted name means before it is called.
    fn named(&self, name: EcoString, of: &Item) -> Item {
        match name.as_str() {
            "os.environ" | "process.env" | "Deno.env" | "Bun.env" | "ENV" | "%ENV" | "$ENV" | "$_ENV" => {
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
            _ => Item { name, ..of.value.to_unknown().into() },
        }
    }
}

fn starts_arguments(node: &Node) -> bool {
    !matches!(node.token, Token::Symbol(_) | Token::Group(b'{' | b'[', _))
        && !ARGUMENT_ENDS.iter().any(|word| node.is(word))
}

pub(super) fn module_name(specifier: &str) -> EcoString {
    specifier
        .trim_start_matches("node:")
        .trim_end_matches("/promises")
        .trim_end_matches("-extra")
        .chars()
        .take(MAX_NAME_BYTES)
        .collect()
}
