//! Splits code into names, strings and bracketed groups. It accepts anything.

mod strings;

use std::ops::Range;

use ecow::EcoString;
use memchr::memchr;

use self::strings::{may_start_string, string};
use super::Language::{self, Compiled, JavaScript, Perl, Php};
use crate::limits::{Limit, MAX_NESTING, MAX_TOKENS};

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
    /// A string with no escapes and no code in it, as most are.
    PlainText(&'a str),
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
            Token::PlainText(text) => Some(text),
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

/// A bracket that is not closed yet.
struct OpenGroup {
    bracket: u8,
    start: usize,
    /// Where the group's nodes begin. All open groups keep theirs in one list, so that each needs only one allocation.
    first_node: usize,
}

/// Reads the code from `start` on.
pub(super) fn lex(code: &str, start: usize, language: Language) -> Lexed<'_> {
    let mut open: Vec<OpenGroup> = Vec::new();
    let (mut nodes, mut at, mut tokens, mut limit) = (Vec::<Node>::new(), start, 0, None);
    while let Some(first) = code[at..].chars().next().filter(|_| tokens <= MAX_TOKENS) {
        let rest = &code[at..];
        let first_node = open.last().map_or(0, |group| group.first_node);
        let previous = nodes[first_node..].last();
        // Most tokens are plain names, which need none of the tests below.
        if first.is_ascii_alphanumeric() && !may_start_string(rest, language) {
            let length = name_length(rest);
            nodes.push(Node { token: Token::Name(&rest[..length]), span: at..at + length });
            (tokens, at) = (tokens + 1, at + length);
            continue;
        }
        let (token, length) = match first {
            '\n' if open.last().is_some_and(|group| group.bracket != b'{') => (None, 1),
            '\n' if previous.is_some_and(|last| {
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
                && let Some(dropped) = drop_plain_member(&mut nodes, first_node) =>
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
                open.push(OpenGroup { bracket: first as u8, start: at, first_node: nodes.len() });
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
            _ if let Some((token, length)) = string(rest, language, nodes[first_node..].last()) => {
                (Some(token), length)
            }
            _ if is_name_start(first, language) => {
                let length = first.len_utf8() + name_length(&rest[first.len_utf8()..]);
                (Some(Token::Name(&rest[..length])), length)
            }
            _ => {
                let length = long_symbol_length(rest).unwrap_or(first.len_utf8());
                (Some(Token::Symbol(&rest[..length])), length)
            }
        };
        if let Some(token) = token {
            // A chain of calls may go on in the next line.
            if matches!(token, Token::Symbol("." | "?."))
                && nodes[first_node..].last().is_some_and(|last| last.is("\n"))
            {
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
    if tokens > MAX_TOKENS_WITH_DATA {
        nodes.shrink_to_fit();
    }
    Lexed { nodes, tokens, limit: if tokens > MAX_TOKENS { Some(Limit::Size) } else { limit } }
}

/// Drops what follows the last comma of a long list, if that is plain data. Returns how many tokens it was.
fn drop_plain_member(nodes: &mut Vec<Node>, first_node: usize) -> Option<usize> {
    let comma = nodes[first_node..].iter().rposition(|node| node.is(","));
    let start = first_node + comma.filter(|comma| *comma >= KEPT_NODES_OF_LIST)? + 1;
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
        Token::PlainText(_) | Token::Text(_) => node.literal().is_some(),
        Token::Command(_) => false,
        Token::Symbol(symbol) => [",", ":", "=>", "-", "+", ".", "\n"].contains(symbol),
        Token::Group(_, inner) => is_plain_data(inner),
    })
}

fn close(open: &mut Vec<OpenGroup>, nodes: &mut Vec<Node>, end: usize) {
    if let Some(OpenGroup { bracket, start, first_node }) = open.pop() {
        let inner = nodes.split_off(first_node);
        nodes.push(Node { token: Token::Group(bracket, inner), span: start..end });
    }
}

fn is_name_start(first: char, language: Language) -> bool {
    first.is_alphanumeric()
        || matches!(first, '_' | '$' | '\0')
        || language == Perl && matches!(first, '@' | '%')
}

pub(super) fn name_length(text: &str) -> usize {
    let ascii = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len())
}

/// The length of the operator that `rest` starts with, if it has more than one character.
fn long_symbol_length(rest: &str) -> Option<usize> {
    match rest.as_bytes() {
        [b'=' | b'!', b'=', b'=', ..] | [b'.', b'.', b'.', ..] => Some(3),
        [b'=' | b'!' | b'<' | b'>' | b'+' | b'.' | b':', b'=', ..]
        | [b'=' | b'-', b'>', ..]
        | [b':', b':', ..]
        | [b'?', b'.', ..]
        | [b'|', b'|', ..]
        | [b'&', b'&', ..]
        | [b'=', b'~', ..] => Some(2),
        _ => None,
    }
}

/// The length of the comment that `rest` starts with, if any.
fn comment(rest: &str, language: Language) -> Option<usize> {
    let has_slashes = matches!(language, JavaScript | Php | Compiled);
    if rest.starts_with('#') && (!matches!(language, JavaScript | Compiled) || rest.starts_with("#!"))
        || has_slashes && rest.starts_with("//")
    {
        Some(memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()))
    } else {
        (has_slashes && rest.starts_with("/*"))
            .then(|| rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
    }
}
