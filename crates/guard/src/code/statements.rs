//! The statements of a stored program: what it defines, and which of its branches its arguments choose.

use super::Language;
use super::item::{Function, Item, Kind};
use super::lexer::{Node, Token};
use super::reader::{EarlyExit, Reader};
use crate::limits::MAX_NESTING;
use crate::value::{HOLE, Value};

/// Words that may stand before a definition.
const MODIFIERS: &[&str] =
    &["export", "default", "async", "public", "private", "protected", "static", "abstract", "final"];
/// Words that open a block of statements.
const BLOCK_KEYWORDS: &[&str] = &[
    "if", "elif", "elsif", "elseif", "else", "unless", "for", "foreach", "while", "with", "try", "except",
    "catch", "rescue", "finally", "do", "switch", "match", "case", "when", "def", "function", "sub", "class",
];

/// A simple statement, or a keyword with what follows it and its block.
struct Statement<'n, 't> {
    /// Empty for a simple statement.
    keyword: &'n str,
    head: &'n [Node<'t>],
    body: &'n [Node<'t>],
}

impl Reader<'_, '_> {
    /// Runs the statements of a block, and returns the value of the last one.
    pub(super) fn statements(&mut self, mut nodes: &[Node]) -> Option<Item> {
        let mut statements = Vec::new();
        while !nodes.is_empty() && self.analysis.spend(1) {
            statements.extend(self.next_statement(&mut nodes));
        }
        // A function may be called before the line that defines it.
        for statement in statements
            .iter()
            .filter(|statement| matches!(statement.keyword, "def" | "function" | "sub" | "class"))
        {
            if let Some((name, item)) = self.definition(statement) {
                self.variables.insert(name.into(), item);
            }
        }
        // Whether a branch of the present `if` was surely taken, or surely none.
        let (mut was_taken, mut last) = (None, None);
        for Statement { keyword, head, body } in statements {
            if self.early_exit.is_some() || !self.analysis.spend(1) {
                break;
            }
            match keyword {
                "def" | "function" | "sub" | "class" => {}
                "if" | "unless" | "elif" | "elsif" | "elseif" | "else" => {
                    let earlier = if matches!(keyword, "if" | "unless") { Some(false) } else { was_taken };
                    let holds = match keyword {
                        _ if earlier == Some(true) => continue,
                        "else" => Some(true),
                        _ => self.condition_value(head).map(|holds| holds != (keyword == "unless")),
                    };
                    if holds != Some(false) {
                        was_taken = holds;
                        self.block(body, holds.is_some() && earlier.is_some());
                    } else {
                        was_taken = earlier;
                    }
                }
                "switch" | "match" | "case" if !head.is_empty() => self.switch(head, body),
                "" => last = self.simple_statement(head),
                _ => {
                    self.items(
                        head.iter()
                            .find_map(|node| node.inside(b'('))
                            .filter(|_| !self.is_indented())
                            .unwrap_or(head),
                        false,
                    );
                    if keyword.starts_with("for") {
                        self.narrow_loop(head, body);
                    }
                    was_taken = None;
                    self.block(body, matches!(keyword, "with" | "try" | "finally"));
                }
            }
        }
        last
    }

    fn is_indented(&self) -> bool {
        matches!(self.language, Language::Python | Language::Ruby)
    }

    /// Runs a nested block. Unless the block `is_sure` to run, a `return` or an exit in it ends only the block.
    pub(super) fn block(&mut self, body: &[Node], is_sure: bool) {
        if self.analysis.code_depth < 2 * MAX_NESTING {
            self.analysis.code_depth += 1;
            self.statements(body);
            self.analysis.code_depth -= 1;
        }
        self.early_exit = self.early_exit.filter(|_| is_sure);
    }

    fn simple_statement(&mut self, nodes: &[Node]) -> Option<Item> {
        let first = nodes.first()?;
        // Ruby and Perl put a condition after its statement.
        let has_modifiers = matches!(self.language, Language::Ruby | Language::Perl);
        if let Some(at) = nodes.iter().position(|node| has_modifiers && (node.is("if") || node.is("unless")))
        {
            if self.condition_value(&nodes[at + 1..]) != Some(nodes[at].is("unless")) {
                self.block(&nodes[..at], false);
            }
            return None;
        }
        let is_list =
            first.is("import") || first.is("from") || !has_modifiers && nodes.iter().any(|node| node.is(","));
        let mut item = if is_list { self.items(nodes, false).pop() } else { Some(self.expression(nodes)) };
        if let (Language::Ruby | Language::Perl, [_], Some(function)) = (self.language, nodes, &item) {
            item = Some(self.invoke(function, &Item::default(), &[]).0);
        }
        if first.is("return") || first.is("throw") || first.is("raise") {
            self.early_exit.get_or_insert(EarlyExit::Return);
        }
        if first.is("return") {
            let is_only = self.returned.is_none() && nodes.len() > 1;
            self.returned = item.take().filter(|_| is_only).or_else(|| Some(Value::unknown().into()));
        }
        item
    }

    /// A loop over all that is in a folder, with a condition inside, acts only on some of it.
    fn narrow_loop(&mut self, head: &[Node], body: &[Node]) {
        if body.iter().any(|node| node.is("if")) {
            let mut narrow = |name: &str| {
                if let Some(item) =
                    self.variables.get_mut(name).filter(|item| item.value.text.ends_with("/*"))
                {
                    item.value.text.pop();
                    item.value.text.push(HOLE);
                }
            };
            for node in head {
                node.each_name(&mut narrow);
            }
        }
    }

    fn definition<'n>(&mut self, statement: &Statement<'n, '_>) -> Option<(&'n str, Item)> {
        let name = statement.head.iter().filter_map(Node::name).find(|name| *name != "self")?;
        if statement.keyword != "class" {
            let parameters = statement.head.iter().find(|node| node.is_group(b'('));
            return Some((name, Function::item(parameters, statement.body)));
        }
        let (mut rest, mut class) = (statement.body, Item { kind: Kind::Object, ..Value::unknown().into() });
        while !rest.is_empty() && self.analysis.spend(1) {
            let Some(member) = self.next_statement(&mut rest) else { continue };
            let method = match member.keyword {
                "def" | "function" => {
                    self.definition(&member).map(|(key, item)| Item { key: key.into(), ..item })
                }
                _ => self.function_literal(member.head).map(|(item, _)| item),
            };
            class.members.extend(method);
        }
        Some((name, class))
    }

    /// Takes one statement from the start of `nodes`. `None` for an empty one, or a decorator.
    fn next_statement<'n, 't>(&self, nodes: &mut &'n [Node<'t>]) -> Option<Statement<'n, 't>> {
        let all = *nodes;
        let is_modifier = |pair: &&[Node]| {
            pair[0].name().is_some_and(|word| MODIFIERS.contains(&word)) && pair[1].name().is_some()
        };
        let rest = &all[all.windows(2).take_while(is_modifier).count()..];

        let continues = rest.get(1).is_some_and(|next| next.is("=") || next.is("."));
        let keyword = rest[0].name().filter(|word| BLOCK_KEYWORDS.contains(word) && !continues);
        let compound = match keyword {
            Some(keyword) if self.is_indented() => self.indented_statement(keyword, &all[0], &rest[1..]),
            Some(keyword) => braced_statement(keyword, &rest[1..]),
            None => None,
        };
        if let Some((statement, after)) = compound {
            *nodes = after;
            return Some(statement);
        }
        let line = rest.iter().position(|node| node.is("\n") || node.is(";")).unwrap_or(rest.len());
        *nodes = rest.get(line + 1..).unwrap_or_default();
        (line > 0 && !rest[0].is("@")).then(|| Statement { keyword: "", head: &rest[..line], body: &[] })
    }

    /// Takes a statement whose block is the lines that are indented further. Ruby does not require that, but its
    /// code is written so.
    fn indented_statement<'n, 't>(
        &self,
        keyword: &'n str,
        first: &Node,
        rest: &'n [Node<'t>],
    ) -> Option<(Statement<'n, 't>, &'n [Node<'t>])> {
        let column = |node: &Node| {
            self.code.text[..node.span.start].bytes().rev().take_while(|byte| b" \t".contains(byte)).count()
        };
        let own_column = column(first);
        let head_end = rest
            .iter()
            .position(|node| node.is("\n") || node.is(":") && self.language == Language::Python)?;
        let leaves = |pair: &[Node]| pair[0].is("\n") && !pair[1].is("\n") && column(&pair[1]) <= own_column;
        let end = rest.windows(2).position(leaves).unwrap_or(rest.len());
        let is_block = self.language == Language::Ruby || rest[head_end].is(":");
        let body = rest.get(head_end + 1..end).unwrap_or_default();
        is_block.then(|| (Statement { keyword, head: &rest[..head_end], body }, &rest[end..]))
    }
}

/// Takes a statement whose block is in braces, or else is the one statement after its head.
fn braced_statement<'n, 't>(
    mut keyword: &'n str,
    mut rest: &'n [Node<'t>],
) -> Option<(Statement<'n, 't>, &'n [Node<'t>])> {
    if keyword == "else" && rest.first()?.is("if") {
        (keyword, rest) = ("elif", &rest[1..]);
    }
    let head_end = match keyword {
        // A type in braces may stand before the body.
        "function" | "sub" | "class" => (1..rest.len().min(64)).find(|&at| {
            rest[at].is_group(b'{') && !["<", ":", "|", ","].iter().any(|operator| rest[at - 1].is(operator))
        })?,
        "else" | "try" | "finally" | "do" => 0,
        _ => rest.iter().take(4).position(|node| node.is_group(b'(')).map_or(0, |at| at + 1),
    };
    let (head, rest) = rest.split_at(head_end);
    let rest = &rest[rest.iter().take_while(|node| node.is("\n")).count()..];
    let (body, end) = match &rest.first()?.token {
        Token::Group(b'{', inner) => (&inner[..], 1),
        _ => {
            let end = rest.iter().position(|node| node.is("\n") || node.is(";")).unwrap_or(rest.len());
            (&rest[..end], end)
        }
    };
    Some((Statement { keyword, head, body }, &rest[end..]))
}
