//! The functions of a stored program. Each is followed when it is called, so one that nothing calls, or that only
//! handles a server's requests, counts for nothing.

use std::ops::Range;

use ecow::EcoString;

use super::Language;
use super::item::{Function, Item, Kind};
use super::lexer::{Node, Token};
use super::reader::{EarlyExit, Reader};
use crate::limits::MAX_NESTING;
use crate::places::parent;
use crate::value::{HOLE, HOLE_TEXT, Value};

/// Functions and methods that call the function that they are given. Any other is taken to keep it for later.
const CALLBACK_CALLERS: &[&str] = &[
    "$transaction",
    "Fire",
    "Promise",
    "Thread",
    "access",
    "catch",
    "connect",
    "each",
    "end",
    "exec",
    "every",
    "filter",
    "finally",
    "flatMap",
    "forEach",
    "map",
    "nextTick",
    "query",
    "readFile",
    "readdir",
    "reduce",
    "run",
    "run_sync",
    "serialize",
    "setImmediate",
    "setTimeout",
    "some",
    "stat",
    "submit",
    "then",
    "transaction",
    "withTransaction",
];
/// Words around a subcommand's own in the name of its function, as in `cmd_reset`.
const COMMAND_WORDS: &[&str] = &["cmd", "command", "do", "handle", "run"];
/// A function that is called again and again is followed this often.
const MAX_CALLS: usize = 40;

impl Function {
    pub(super) fn item(parameters: Option<&Node>, body: &[Node]) -> Item {
        let parameters = match parameters {
            Some(Node { token: Token::Group(..), span }) => span.start + 1..span.end,
            other => span_of(other.map_or(&[], std::slice::from_ref)),
        };
        let body = match body {
            [Node { token: Token::Group(b'{', inner), .. }] => span_of(inner),
            _ => span_of(body),
        };
        Item { kind: Kind::Function(Box::new(Self { parameters, body })), ..Value::unknown().into() }
    }
}

fn span_of(nodes: &[Node]) -> Range<usize> {
    nodes.first().zip(nodes.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
}

impl Reader<'_, '_> {
    /// The function that is defined at the start of `nodes`, as by `x => …` or `lambda`, and how many nodes it
    /// takes.
    pub(super) fn function_literal(&self, nodes: &[Node]) -> Option<(Item, usize)> {
        if self.is_interpolating {
            return None;
        }
        let position = |wanted: &dyn Fn(&Node) -> bool| nodes.iter().take(24).position(wanted);
        let (first, second) = (nodes.first()?, nodes.get(1)?);
        if first.is("lambda") {
            let colon = position(&|node| node.is(":"))?;
            return Some((
                Function::item(nodes.get(1).filter(|_| colon > 1), &nodes[colon + 1..]),
                nodes.len(),
            ));
        } else if matches!(self.language, Language::Python | Language::Ruby) {
            return None;
        } else if self.language == Language::JavaScript
            && (second.is("=>") || first.is_group(b'(') && second.is(":"))
        {
            let arrow = position(&|node| node.is("=>"))?;
            return Some((Function::item(Some(first), &nodes[arrow + 1..]), nodes.len()));
        }
        let is_method = first.name().is_some()
            && second.is_group(b'(')
            && nodes.get(2).is_some_and(|node| node.is_group(b'{') || node.is(":"))
            && nodes.last().is_some_and(|node| node.is_group(b'{'));
        if !is_method && !first.is("function") && !first.is("sub") {
            return None;
        }
        let body = if is_method { nodes.len() - 1 } else { position(&|node| node.is_group(b'{'))? };
        let function =
            Function::item(nodes[..body].iter().find(|node| node.is_group(b'(')), &nodes[body..=body]);
        Some((
            Item { key: first.name().filter(|_| is_method).unwrap_or_default().into(), ..function },
            body + 1,
        ))
    }

    /// Follows a call in a program on the disk, where it may be to one of the program's own functions.
    pub(super) fn follow_call(
        &mut self,
        receiver: &Item,
        callee: &Item,
        nodes: &[Node],
        span: Option<Range<usize>>,
    ) -> Item {
        let method = callee.last_name();
        // As in `program.command("reset").action(…)`.
        if method == "command" {
            let name = nodes.first().and_then(Node::literal).and_then(|usage| usage.split(' ').next());
            self.is_in_chosen_command = name.is_some_and(|name| self.was_given(name));
        }
        let calls_back =
            CALLBACK_CALLERS.contains(&method) || method == "action" && self.is_in_chosen_command;
        let outer = std::mem::replace(&mut self.calls_back, calls_back);
        let result = match (&callee.kind, callee.name.as_str()) {
            (Kind::Function(_), _) => {
                let arguments = self.items(nodes, true);
                self.invoke(callee, receiver, &arguments).0
            }
            (Kind::Object, _) => {
                let arguments = self.items(nodes, true);
                let is_constructor =
                    |member: &&Item| ["__init__", "constructor", "__construct"].contains(&&*member.key);
                let constructor = callee.members.iter().find(is_constructor);
                constructor
                    .map_or_else(|| callee.clone(), |function| self.invoke(function, callee, &arguments).1)
            }
            (_, "sys.exit" | "exit" | "quit" | "os._exit" | "process.exit" | "Deno.exit") => {
                self.items(nodes, true);
                self.early_exit = Some(EarlyExit::Exit);
                Value::unknown().into()
            }
            (_, "os.path.dirname" | "path.dirname" | "File.dirname" | "dirname") => {
                let path = self.expression(nodes).value;
                path.with_text(if path.text.contains(HOLE) { HOLE_TEXT } else { parent(&path.text) }).into()
            }
            (_, "url.fileURLToPath") => self.expression(nodes),
            _ if method == "slice" && receiver.kind == Kind::List => {
                let start = nodes.first().and_then(Node::name).and_then(|number| number.parse().ok());
                let members = start.and_then(|start: usize| receiver.members.get(start..));
                Item { members: members.unwrap_or_default().into(), ..receiver.clone() }
            }
            _ => self.call(receiver, callee, nodes, span),
        };
        self.calls_back = outer;
        result
    }

    /// Calls one of the program's own functions. Returns its result, and its `self` or `this` afterwards.
    pub(super) fn invoke(&mut self, callee: &Item, receiver: &Item, arguments: &[Item]) -> (Item, Item) {
        let unknown = || (Value::unknown().into(), receiver.clone());
        let Kind::Function(function) = &callee.kind else { return unknown() };
        let has_known_argument =
            arguments.iter().any(|argument| !argument.value.is_unknown() || !argument.members.is_empty());
        let calls = self.call_counts.entry(function.body.start).or_default();
        *calls += 1;
        if *calls > if has_known_argument { MAX_CALLS } else { 2 }
            || self.running.contains(&function.body.start)
            || self.analysis.code_depth > MAX_NESTING
            || !self.analysis.spend(function.body.len() / 16)
        {
            return unknown();
        }
        let code = self.code;
        let lex = |range: &Range<usize>| {
            super::lexer::lex(&code.text[..range.end], range.start, self.language).nodes
        };
        let (parameters, body) = (lex(&function.parameters), lex(&function.body));
        // All variables share one map, so the caller's are put back afterwards.
        let mut outer: Vec<(EcoString, Option<Item>)> = Vec::new();
        let mut remember = |name: &str| outer.push((name.into(), self.variables.get(name).cloned()));
        remember("self");
        remember("this");
        for node in parameters.iter().chain(&body) {
            node.each_name(&mut remember);
        }
        let own_name = if self.language == Language::Python { "self" } else { "this" };
        if receiver.kind == Kind::Object {
            self.variables.insert(own_name.into(), receiver.clone());
        }
        self.bind_parameters(&parameters, arguments);
        self.running.push(function.body.start);
        let caller = (
            self.returned.take(),
            std::mem::take(&mut self.calls_back),
            std::mem::take(&mut self.is_interpolating),
        );
        let last = self.statements(&body);
        let is_expression = !code.text[..function.body.start].trim_end().ends_with(['{', ':']);
        let result = self.returned.take().or(last.filter(|_| is_expression));
        (self.returned, self.calls_back, self.is_interpolating) = caller;
        self.running.pop();
        self.early_exit.take_if(|early_exit| *early_exit == EarlyExit::Return);
        let own = self.variables.get(own_name).cloned().unwrap_or_default();
        for (name, item) in outer {
            match item {
                Some(item) => self.variables.insert(name, item),
                None => self.variables.remove(&name),
            };
        }
        (result.unwrap_or_else(|| Value::unknown().into()), own)
    }

    fn bind_parameters(&mut self, parameters: &[Node], arguments: &[Item]) {
        let mut positional = arguments.iter().filter(|argument| argument.key.is_empty());
        for parameter in parameters.split(|node| node.is(",")) {
            let Some(at) = parameter.iter().position(|node| !matches!(node.token, Token::Symbol(_))) else {
                continue;
            };
            let name = parameter[at].name().unwrap_or_default();
            let default = parameter.iter().position(|node| node.is("=")).map(|at| &parameter[at + 1..]);
            let item = match arguments.iter().find(|argument| argument.key == name && !name.is_empty()) {
                _ if name == "self" || name == "cls" => continue,
                _ if parameter[0].is("*") || parameter[0].is("...") => Item {
                    members: positional.by_ref().cloned().collect(),
                    kind: Kind::List,
                    ..Value::unknown().into()
                },
                Some(named) => Item { key: EcoString::new(), ..named.clone() },
                None if let Some(given) = positional.next() => given.clone(),
                None => default.map_or_else(|| Value::unknown().into(), |default| self.expression(default)),
            };
            self.bind(&parameter[at..=at], &item);
        }
    }

    /// Follows the function that is named after the program's subcommand, which a library would look up and call.
    pub(super) fn invoke_subcommand(&mut self) {
        let words = |name: &str| {
            let mut spaced = String::new();
            for letter in name.chars() {
                if letter.is_uppercase() {
                    spaced.push('_');
                }
                spaced.push(letter);
            }
            let words = spaced.split(['_', '-', ':']).map(str::to_lowercase);
            words
                .filter(|word| !word.is_empty() && !COMMAND_WORDS.contains(&word.as_str()))
                .collect::<Vec<_>>()
        };
        let wanted = self
            .arguments
            .iter()
            .find(|argument| !argument.text.starts_with('-'))
            .map(|argument| words(&argument.text));
        let Some(wanted) = wanted.filter(|wanted| !wanted.is_empty()) else { return };
        let is_uncalled = |item: &Item| matches!(&item.kind, Kind::Function(it) if !self.call_counts.contains_key(&it.body.start));
        let found = self.variables.iter().filter(|(name, item)| is_uncalled(item) && words(name) == wanted);
        if let Some(function) = found.min_by_key(|(name, _)| *name).map(|(_, item)| item.clone()) {
            self.early_exit = None;
            self.invoke(&function, &Item::default(), &[]);
        }
    }
}
