//! The statements of a stored program: what it defines, and which of its branches its arguments choose.

use super::Language;
use super::lexer::{Node, Token};
use super::reader::{Ending, Function, Item, Kind, Reader};
use crate::limits::MAX_NESTING;
use crate::value::{HOLE, Value};

/// Words that may stand before a definition.
const MODIFIERS: &[&str] =
    &["export", "default", "async", "public", "private", "protected", "static", "abstract", "final"];
/// Words that open a block of statements.
const OPENERS: &[&str] = &[
    "if", "elif", "elsif", "elseif", "else", "unless", "for", "foreach", "while", "with", "try", "except",
    "catch", "rescue", "finally", "do", "switch", "match", "case", "when", "def", "function", "sub", "class",
];

/// A simple statement, or a keyword with what follows it and its block.
struct Statement<'n, 't> {
    keyword: &'n str,
    head: &'n [Node<'t>],
    body: &'n [Node<'t>],
}

impl Reader<'_, '_> {
    /// Returns the value of the last one.
    pub(super) fn statements(&mut self, mut nodes: &[Node]) -> Option<Item> {
        let mut statements = Vec::new();
        while !nodes.is_empty() && self.analysis.spend(1) {
            statements.extend(self.next_statement(&mut nodes));
        }
        // A function may be called before the line that defines it.
        for statement in
            statements.iter().filter(|it| matches!(it.keyword, "def" | "function" | "sub" | "class"))
        {
            if let Some((name, item)) = self.definition(statement) {
                self.variables.insert(name.into(), item);
            }
        }
        // Whether a branch of the present `if` was surely taken, or surely none.
        let (mut was_taken, mut last) = (None, None);
        for Statement { keyword, head, body } in statements {
            if self.ending.is_some() || !self.analysis.spend(1) {
                break;
            }
            match keyword {
                "def" | "function" | "sub" | "class" => {}
                "if" | "unless" | "elif" | "elsif" | "elseif" | "else" => {
                    let earlier = if matches!(keyword, "if" | "unless") { Some(false) } else { was_taken };
                    let holds = match keyword {
                        _ if earlier == Some(true) => continue,
                        "else" => Some(true),
                        _ => self.truth(head).map(|holds| holds != (keyword == "unless")),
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
                            .find_map(|it| it.inside(b'('))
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

    /// A `return` or an exit in a block that may not run ends only that block.
    pub(super) fn block(&mut self, body: &[Node], is_sure: bool) {
        if self.analysis.code_depth < 2 * MAX_NESTING {
            self.analysis.code_depth += 1;
            self.statements(body);
            self.analysis.code_depth -= 1;
        }
        self.ending = self.ending.filter(|_| is_sure);
    }

    fn simple_statement(&mut self, nodes: &[Node]) -> Option<Item> {
        let first = nodes.first()?;
        // Ruby and Perl put a condition after its statement.
        let has_modifiers = matches!(self.language, Language::Ruby | Language::Perl);
        if let Some(at) = nodes.iter().position(|it| has_modifiers && (it.is("if") || it.is("unless"))) {
            if self.truth(&nodes[at + 1..]) != Some(nodes[at].is("unless")) {
                self.block(&nodes[..at], false);
            }
            return None;
        }
        let is_list =
            first.is("import") || first.is("from") || !has_modifiers && nodes.iter().any(|it| it.is(","));
        let mut item = if is_list { self.items(nodes, false).pop() } else { Some(self.expression(nodes)) };
        if let (Language::Ruby | Language::Perl, [_], Some(function)) = (self.language, nodes, &item) {
            item = Some(self.invoke(function, &Item::default(), &[]).0);
        }
        if first.is("return") || first.is("throw") || first.is("raise") {
            self.ending.get_or_insert(Ending::Return);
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
                if let Some(item) = self.variables.get_mut(name).filter(|it| it.value.text.ends_with("/*")) {
                    item.value.text.pop();
                    item.value.text.push(HOLE);
                }
            };
            head.iter().for_each(|node| node.each_name(&mut narrow));
        }
    }

    fn definition<'n>(&mut self, statement: &Statement<'n, '_>) -> Option<(&'n str, Item)> {
        let name = statement.head.iter().filter_map(Node::name).find(|name| *name != "self")?;
        if statement.keyword != "class" {
            let parameters = statement.head.iter().find(|it| it.is_group(b'('));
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
            pair[0].name().is_some_and(|it| MODIFIERS.contains(&it)) && pair[1].name().is_some()
        };
        let rest = &all[all.windows(2).take_while(is_modifier).count()..];
        let line = rest.iter().position(|it| it.is("\n") || it.is(";")).unwrap_or(rest.len());
        let continues = rest.get(1).is_some_and(|next| next.is("=") || next.is("."));
        let keyword = rest[0].name().filter(|word| OPENERS.contains(word) && !continues);
        let compound = match keyword {
            Some(keyword) if self.is_indented() => self.indented_statement(keyword, &all[0], &rest[1..]),
            Some(keyword) => braced_statement(keyword, &rest[1..]),
            None => None,
        };
        if let Some((statement, after)) = compound {
            *nodes = after;
            return Some(statement);
        }
        *nodes = rest.get(line + 1..).unwrap_or_default();
        (line > 0 && !rest[0].is("@")).then(|| Statement { keyword: "", head: &rest[..line], body: &[] })
    }

    /// The block is the lines that are indented further. Ruby's need not be, but they are.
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
        let head_end =
            rest.iter().position(|it| it.is("\n") || it.is(":") && self.language == Language::Python)?;
        let leaves = |pair: &[Node]| pair[0].is("\n") && !pair[1].is("\n") && column(&pair[1]) <= own_column;
        let end = rest.windows(2).position(leaves).unwrap_or(rest.len());
        let is_block = self.language == Language::Ruby || rest[head_end].is(":");
        let body = rest.get(head_end + 1..end).unwrap_or_default();
        is_block.then(|| (Statement { keyword, head: &rest[..head_end], body }, &rest[end..]))
    }

    /// Runs the arms of a `switch` or a `match` that the program's arguments may choose.
    fn switch(&mut self, subject: &[Node], body: &[Node]) {
        let subject = self.expression(subject);
        let is_label = |index: &usize| {
            (body[*index].is("case") || body[*index].is("default"))
                && (*index == 0 || !body[index - 1].is("."))
        };
        let starts: Vec<usize> = (0..body.len()).filter(is_label).chain([body.len()]).collect();
        let arms = starts.windows(2).map(|pair| {
            let arm = &body[pair[0]..pair[1]];
            arm.split_at(arm.iter().position(|it| it.is(":")).map_or(arm.len(), |colon| colon + 1))
        });
        let names_argument =
            |label: &[Node]| label.iter().filter_map(Node::literal).any(|it| self.was_given(it));
        let chosen: Vec<bool> = arms.clone().map(|(label, _)| names_argument(label)).collect();
        let is_decided = chosen.contains(&true);
        let mut falls_through = false;
        for ((label, statements), is_chosen) in arms.zip(chosen) {
            let text = label.iter().find_map(Node::literal);
            let is_ruled_out =
                is_decided || text.is_some_and(|it| it.starts_with('-') || is_argument(&subject));
            let runs = is_chosen || falls_through || !is_ruled_out;
            if runs {
                self.block(statements, false);
            }
            falls_through = runs && statements.iter().all(|it| it.is("\n"));
        }
    }

    pub(super) fn was_given(&self, word: &str) -> bool {
        self.arguments.iter().any(|it| it.text.split('=').next() == Some(word))
    }

    /// Whether a condition holds, as far as the program's arguments decide it.
    fn truth(&mut self, nodes: &[Node]) -> Option<bool> {
        for (words, decisive) in [(["or", "||"], true), (["and", "&&"], false)] {
            let joins = |node: &Node| words.iter().any(|word| node.is(word));
            if nodes.iter().any(joins) {
                let mut whole = Some(!decisive);
                for side in nodes.split(joins) {
                    match self.truth(side) {
                        Some(holds) if holds == decisive => return Some(decisive),
                        Some(_) => {}
                        None => whole = None,
                    }
                }
                return whole;
            }
        }
        let negations = nodes.iter().take_while(|it| it.is("not") || it.is("!")).count();
        let holds = match &nodes[negations..] {
            [only] if let Some(inner) = only.inside(b'(') => self.truth(inner),
            test => self.test(test),
        };
        holds.map(|holds| holds == (negations % 2 == 0))
    }

    fn test(&mut self, nodes: &[Node]) -> Option<bool> {
        let is_sign = |node: &Node| ["==", "===", "eq", "!=", "!==", "ne", "in"].iter().any(|it| node.is(it));
        if let Some(at) = nodes.iter().position(is_sign) {
            let is_negated =
                ["!=", "!==", "ne"].iter().any(|it| nodes[at].is(it)) || at > 0 && nodes[at - 1].is("not");
            let (left, right) =
                (&nodes[..at - usize::from(at > 0 && nodes[at - 1].is("not"))], &nodes[at + 1..]);
            let choices = right.first().and_then(|it| it.inside(b'(').or(it.inside(b'['))).unwrap_or(right);
            let holds = match (left, literals(choices)) {
                (_, Some(texts)) => self.is_one_of(left, &texts),
                ([option], _) if let Some(text) = option.literal() => self.is_one_of(right, &[text]),
                _ => {
                    self.expression(left);
                    self.expression(right);
                    None
                }
            };
            return holds.map(|holds| holds != is_negated);
        }
        self.expression(nodes);
        match nodes {
            [.., method, given] if ["includes", "include", "has"].iter().any(|it| method.is(it)) => {
                let option = given.inside(b'(')?.first()?.literal()?;
                option.starts_with('-').then(|| self.was_given(option))
            }
            [.., name] if nodes.len() <= 5 => self.is_switch_on(name.name()?),
            _ => None,
        }
    }

    fn is_one_of(&mut self, subject: &[Node], texts: &[&str]) -> Option<bool> {
        let item = self.expression(subject);
        if texts.iter().any(|text| self.was_given(text)) || texts == ["__main__"] {
            return Some(true);
        }
        // What is compared with one of the arguments elsewhere is the subcommand, and so it is not this.
        let spelling = &self.code.text[subject.first()?.span.start..subject.last()?.span.end];
        self.analysis.spend(self.code.text.len() / 1024);
        let is_subcommand = self.code.text.match_indices(spelling).take(200).any(|(at, _)| {
            let after = &self.code.text[at + spelling.len()..];
            let compared = after.trim_start().strip_prefix("==").and_then(|it| it.split(['"', '\'']).nth(1));
            compared.is_some_and(|it| self.was_given(it))
        });
        let has_default = texts.iter().any(|text| {
            ["default=", "|| ", "?? ", "else "].iter().any(|before| {
                ['"', '\'']
                    .iter()
                    .any(|quote| self.code.text.contains(&format!("{before}{quote}{text}{quote}")))
            })
        });
        let is_option = texts.iter().all(|text| text.starts_with('-'));
        (is_subcommand || is_option || is_argument(&item) && !has_default).then_some(false)
    }

    /// Of a name such as `args.dry_run` or `dryRun`, where the program has an option `--dry-run`.
    fn is_switch_on(&mut self, name: &str) -> Option<bool> {
        let is_constant = !name.contains(char::is_lowercase);
        let letters = name.trim_start_matches('$').chars().flat_map(|it| {
            let starts_word = it.is_uppercase() && !is_constant;
            starts_word.then_some('-').into_iter().chain([if it == '_' {
                '-'
            } else {
                it.to_ascii_lowercase()
            }])
        });
        let words: String = letters.collect();
        let bare = ["is-", "should-", "do-"].iter().find_map(|it| words.strip_prefix(it)).unwrap_or(&words);
        let option = format!("--{bare}");
        self.analysis.spend(self.code.text.len() / 1024);
        let is_quoted =
            |(at, _): &(usize, &str)| self.code.text[at + option.len()..].starts_with(['"', '\'']);
        let (at, _) = self.code.text.match_indices(&option).find(is_quoted)?;
        let line_start = self.code.text[..at].rfind('\n').map_or(0, |it| it + 1);
        let line = self.code.text[line_start..].lines().next().unwrap_or_default();
        let is_short_form =
            |it: &Value| it.text.len() == 2 && it.text.starts_with('-') && line.contains(it.text.as_str());
        if self.was_given(&option) || self.arguments.iter().any(is_short_form) {
            return Some(true);
        }
        (!line.contains("default") || line.contains("default=False")).then_some(false)
    }
}

/// Whether a value comes from the program's command line.
fn is_argument(item: &Item) -> bool {
    item.name.contains("argv") || item.name.contains("parse_args")
}

/// The texts of a list that holds nothing else.
fn literals<'n>(nodes: &'n [Node]) -> Option<Vec<&'n str>> {
    nodes
        .iter()
        .filter(|it| !it.is(","))
        .map(Node::literal)
        .collect::<Option<Vec<_>>>()
        .filter(|it| !it.is_empty())
}

/// The block is in braces, or else is the one statement after the head.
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
            rest[at].is_group(b'{') && !["<", ":", "|", ","].iter().any(|it| rest[at - 1].is(it))
        })?,
        "else" | "try" | "finally" | "do" => 0,
        _ => rest.iter().take(4).position(|it| it.is_group(b'(')).map_or(0, |at| at + 1),
    };
    let (head, rest) = rest.split_at(head_end);
    let rest = &rest[rest.iter().take_while(|it| it.is("\n")).count()..];
    let (body, end) = match &rest.first()?.token {
        Token::Group(b'{', inner) => (&inner[..], 1),
        _ => {
            let end = rest.iter().position(|it| it.is("\n") || it.is(";")).unwrap_or(rest.len());
            (&rest[..end], end)
        }
    };
    Some((Statement { keyword, head, body }, &rest[end..]))
}
