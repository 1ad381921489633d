//! Parses bash's grammar in one pass, without backtracking. This file has the parser's position in the text and its
//! limits. The grammar is in the three modules.

mod commands;
mod redirects;
mod words;

use redirects::PendingHereDocument;

use super::ast::Script;
use crate::limits::{MAX_NESTING, MAX_SCRIPT_WORDS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ParseError {
    Syntax,
    TooDeep,
    TooLong,
}

type Parsed<T> = Result<T, ParseError>;

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    pending: Vec<PendingHereDocument>,
    words: usize,
}

/// Returns the complete lines that parse, which bash would run, and the first error with the offset of its line.
pub(super) fn parse(text: &str, depth: usize) -> (Script, Option<(ParseError, usize)>) {
    Parser::new(text, depth).lines()
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, depth: usize) -> Self {
        Self { text, at: 0, depth, pending: Vec::new(), words: 0 }
    }

    /// A parser for text within this one's, whose words count towards the same limit.
    fn inner<'i>(&self, text: &'i str) -> Parser<'i> {
        Parser { words: self.words, ..Parser::new(text, self.depth) }
    }

    fn lines(&mut self) -> (Script, Option<(ParseError, usize)>) {
        let mut script = Script::new();
        while self.at < self.text.len() {
            let (start, complete) = (self.at, script.len());
            if let Err(error) = self.line(&mut script) {
                script.truncate(complete);
                return (script, Some((error, start)));
            }
        }
        (script, None)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(ParseError::Syntax) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(ParseError::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn count_word(&mut self) -> Parsed<()> {
        self.words += 1;
        if self.words > MAX_SCRIPT_WORDS { Err(ParseError::TooLong) } else { Ok(()) }
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_here_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn sees_keyword(&self, keyword: &str) -> bool {
        let after = self.rest().strip_prefix(keyword);
        after.is_some_and(|after| after.bytes().next().is_none_or(|next| b" \t\n;&|()<>".contains(&next)))
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.sees_keyword(keyword) && self.eat(keyword)
    }

    fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(ParseError::Syntax) }
    }

    fn sees_word(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_some_and(|next| !b"\n;&|()<>".contains(&next)) || self.sees_process_substitution()
    }
}

pub(super) fn name_length(text: &str) -> usize {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    if text.starts_with(|first: char| first.is_ascii_digit()) { 0 } else { length }
}

pub(super) fn starts_with_assignment(text: &str) -> bool {
    let (name, mut rest) = text.split_at(name_length(text));
    if rest.starts_with('[') {
        rest = rest.find([']', ' ', '\n']).and_then(|end| rest[end..].strip_prefix(']')).unwrap_or_default();
    }
    !name.is_empty() && (rest.starts_with('=') || rest.starts_with("+="))
}
