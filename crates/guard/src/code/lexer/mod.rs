//! Splits code into names, strings and bracketed groups. It accepts anything.

mod strings;

use std::ops::Range;

use ecow::EcoString;

use self::strings::string;
use super::Language::{self, Compiled, JavaScript, Perl, Php};
use crate::limits::{Limit, MAX_NESTING, MAX_TOKENS};

const LONG_SYMBOLS: [&str; 17] =
    ["===", "!==", "...", "==", "!=", "<=", ">=", "=>", "->", "::", "?.", "+=", ".=", ":=", "||", "&&", "=~"];
/// In JavaScript, a statement goes on in the next line after one of these.
const UNFINISHED: [&str; 6] = ["=>", "=", "+", "&&", "||", "?"];
/// Past this many tokens, a list keeps only its first nodes and those of its members that are more than plain data.
const MAX_TOKENS_WITH_DATA: usize = 50_000;
const KEPT_NODES_OF_LIST: usize = 32;

#[derive(Debug)]
pub(super) struct Node<'a> {
    pub(super) token: Token<'a>,
    pub(super) span: Range<usize>,
}

#[derive(Debug)]
pub(super) enum Token<'a> {
    /// A name or a number.
    Name(&'a str),
    Text(Vec<Segment<'a>>),
    /// Text that a shell runs, as in backticks.
    Command(Vec<Segment<'a>>),
    Symbol(&'a str),
    Group(u8, Vec<Node<'a>>),
}

#[derive(Debug)]
pub(super) enum Segment<'a> {
    Literal(EcoString),
    Code(&'a str),
}

impl Node<'_> {
    #[inline]
    pub(super) fn is(&self, wanted: &str) -> bool {
        matches!(self.token, Token::Name(text) | Token::Symbol(text) if text == wanted)
    }

    pub(super) fn name(&self) -> Option<&str> {
        if let Token::Name(name) = self.token { Some(name) } else { None }
    }

    /// The text of a string that has no code in it.
    pub(super) fn literal(&self) -> Option<&str> {
        match &self.token {
            Token::Text(segments) if let [Segment::Literal(text)] = &segments[..] => Some(text),
            _ => None,
        }
    }

    /// The nodes inside this one, if it is a group that opens with `bracket`.
    pub(super) fn inside(&self, bracket: u8) -> Option<&[Self]> {
        match &self.token {
            Token::Group(own, inner) if *own == bracket => Some(inner),
            _ => None,
        }
    }

    pub(super) fn is_group(&self, bracket: u8) -> bool {
        self.inside(bracket).is_some()
    }

    pub(super) fn each_name(&self, visit: &mut impl FnMut(&str)) {
        match &self.token {
            Token::Name(name) => visit(name),
            Token::Group(_, inner) => {
                for node in inner {
                    node.each_name(visit);
                }
            }
            _ => {}
        }
    }

    fn tokens(&self) -> usize {
        match &self.token {
            Token::Text(segments) | Token::Command(segments) => segments.len(),
            Token::Group(_, inner) => 1 + inner.iter().map(Self::tokens).sum::<usize>(),
            _ => 1,
        }
    }
}

pub(super) struct Lexed<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) tokens: usize,
    /// The limit that kept a part of the code from being read.
    pub(super) limit: Option<Limit>,
}

/// Reads the code from `start` on.
pub(super) fn lex(code: &str, start: usize, language: Language) -> Lexed<'_> {
    let mut open: Vec<(u8, usize, Vec<Node>)> = Vec::new();
    let (mut nodes, mut at, mut tokens, mut limit) = (Vec::<Node>::new(), start, 0, None);
    while let Some(first) = code[at..].chars().next().filter(|_| tokens <= MAX_TOKENS) {
        let rest = &code[at..];
        let (token, length) = match first {
            '\n' if open.last().is_some_and(|(bracket, ..)| *bracket != b'{') => (None, 1),
            '\n' if nodes.last().is_some_and(|last| {
                last.is("\n") || language == JavaScript && UNFINISHED.iter().any(|operator| last.is(operator))
            }) =>
            {
                (None, 1)
            }
            '\n' => (Some(Token::Symbol("\n")), 1),
            '\\' if rest.starts_with("\\\n") => (None, 2),
            ' ' => (None, rest.bytes().take_while(|&byte| byte == b' ').count()),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if let Some(length) = comment(rest, language) => (None, length),
            ',' if tokens > MAX_TOKENS_WITH_DATA
                && !open.is_empty()
                && let Some(dropped) = drop_plain_member(&mut nodes) =>
            {
                tokens -= dropped;
                // Whole members that are only numbers go at once.
                let numbers = rest
                    .bytes()
                    .take_while(|byte| matches!(byte, b'0'..=b'9' | b',' | b' ' | b'\n' | b'.' | b'-'));
                (None, rest[..numbers.count()].rfind(',').unwrap_or_default() + 1)
            }
            '(' | '[' | '{' if open.len() < MAX_NESTING / 2 + 8 => {
                tokens += 1;
                open.push((first as u8, at, std::mem::take(&mut nodes)));
                (None, 1)
            }
            '(' | '[' | '{' => {
                limit = Some(Limit::Nesting);
                (None, 1)
            }
            ')' | ']' | '}' => {
                close(&mut open, &mut nodes, at + 1);
                (None, 1)
            }
            _ if let Some((token, length)) = string(rest, language, nodes.last()) => (Some(token), length),
            _ if is_name_start(first, language) => {
                let length = first.len_utf8() + name_length(&rest[first.len_utf8()..]);
                (Some(Token::Name(&rest[..length])), length)
            }
            _ => {
                let length = LONG_SYMBOLS
                    .iter()
                    .find(|symbol| symbol.as_bytes()[0] == first as u8 && rest.starts_with(**symbol))
                    .map_or(first.len_utf8(), |symbol| symbol.len());
                (Some(Token::Symbol(&rest[..length])), length)
            }
        };
        if let Some(token) = token {
            // A chain of calls may go on in the next line.
            if matches!(token, Token::Symbol("." | "?.")) && nodes.last().is_some_and(|last| last.is("\n")) {
                nodes.pop();
            }
            let node = Node { token, span: at..at + length };
            tokens += node.tokens();
            nodes.push(node);
        }
        at += length;
    }
    while !open.is_empty() {
        close(&mut open, &mut nodes, code.len());
    }
    Lexed { nodes, tokens, limit: if tokens > MAX_TOKENS { Some(Limit::Size) } else { limit } }
}

/// Drops what follows the last comma of a long list, if that is plain data. Returns how many tokens it was.
fn drop_plain_member(nodes: &mut Vec<Node>) -> Option<usize> {
    let start = nodes.iter().rposition(|node| node.is(",")).filter(|comma| *comma >= KEPT_NODES_OF_LIST)? + 1;
    is_plain_data(&nodes[start..]).then(|| nodes.drain(start..).map(|node| node.tokens()).sum())
}

/// Whether these are only numbers, constants, fixed strings, and lists and maps of them.
fn is_plain_data(nodes: &[Node]) -> bool {
    nodes.iter().enumerate().all(|(index, node)| match &node.token {
        Token::Name(name) => {
            name.starts_with(|first: char| first.is_ascii_digit())
                || ["true", "false", "null", "none", "nil"]
                    .iter()
                    .any(|constant| name.eq_ignore_ascii_case(constant))
                || nodes.get(index + 1).is_some_and(|next| next.is(":"))
        }
        Token::Text(_) => node.literal().is_some(),
        Token::Command(_) => false,
        Token::Symbol(symbol) => [",", ":", "=>", "-", "+", ".", "\n"].contains(symbol),
        Token::Group(_, inner) => is_plain_data(inner),
    })
}

fn close<'a>(open: &mut Vec<(u8, usize, Vec<Node<'a>>)>, nodes: &mut Vec<Node<'a>>, end: usize) {
    if let Some((bracket, start, outer)) = open.pop() {
        let mut inner = std::mem::replace(nodes, outer);
        inner.shrink_to_fit();
        nodes.push(Node { token: Token::Group(bracket, inner), span: start..end });
    }
}

fn is_name_start(first: char, language: Language) -> bool {
    first.is_alphanumeric() || "_$\0".contains(first) || language == Perl && "@%".contains(first)
}

pub(super) fn name_length(text: &str) -> usize {
    text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len())
}

/// The length of the comment that `rest` starts with, if any.
fn comment(rest: &str, language: Language) -> Option<usize> {
    let has_slashes = matches!(language, JavaScript | Php | Compiled);
    if rest.starts_with('#') && (!matches!(language, JavaScript | Compiled) || rest.starts_with("#!"))
        || has_slashes && rest.starts_with("//")
    {
        Some(rest.find('\n').unwrap_or(rest.len()))
    } else {
        (has_slashes && rest.starts_with("/*"))
            .then(|| rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
    }
}
