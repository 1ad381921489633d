//! Parses one word: quotes, parameters and substitutions.

use super::{ParseError, Parsed, Parser, name_length, starts_with_assignment};
use crate::shell::ast::{Parameter, Part, Word};
use crate::shell::builtins::unescape;

/// The operators in `${name…}`. The longest come first, so that `:-` is not read as `:`.
const PARAMETER_OPERATORS: [&str; 20] = [
    ":-", ":=", ":?", ":+", "##", "%%", "//", "^^", ",,", "-", "=", "?", "+", "#", "%", "/", "^", ",", ":",
    "@",
];

fn push_text(word: &mut Word, more: &str, is_quoted: bool) {
    match word.last_mut() {
        Some(Part::Text { text, quoted }) if *quoted == is_quoted => *text += more,
        _ => word.push(Part::Text { text: more.to_owned(), quoted: is_quoted }),
    }
}

impl<'a> Parser<'a> {
    pub(super) fn sees_process_substitution(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    pub(super) fn word(&mut self) -> Parsed<Word> {
        self.count_word()?;
        let (start, mut word) = (self.at, Word::with_capacity(1));
        // Brackets of an extended glob, such as `!(a|b)`, that are still open.
        let mut open_groups = 0;
        while let Some(next) = self.peek() {
            let so_far = &self.text[start..self.at];
            match next {
                b'<' | b'>' if self.sees_process_substitution() => {
                    self.at += 2;
                    word.push(Part::Process { script: self.substitution()?, is_sink: next == b'>' });
                }
                b'(' if so_far.ends_with('=') && starts_with_assignment(so_far) => {
                    word.push(self.nested(Self::array)?);
                }
                b'(' if open_groups > 0 || so_far.ends_with(['?', '*', '+', '@', '!']) => {
                    open_groups += 1;
                    push_text(&mut word, self.character(), false);
                }
                b')' | b'|' if open_groups > 0 => {
                    open_groups -= usize::from(next == b')');
                    push_text(&mut word, self.character(), false);
                }
                b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>' => break,
                _ => self.unquoted_piece(&mut word)?,
            }
        }
        if self.at == start { Err(ParseError::Syntax) } else { Ok(word) }
    }

    fn character(&mut self) -> &'a str {
        let length = self.rest().chars().next().map_or(0, char::len_utf8);
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    fn array(&mut self) -> Parsed<Part> {
        self.expect("(")?;
        let mut items = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                return Ok(Part::Array(items));
            }
            items.push(self.word()?);
        }
    }

    fn unquoted_piece(&mut self, word: &mut Word) -> Parsed<()> {
        if self.eat("\\\n") {
        } else if self.eat("\\") {
            push_text(word, self.character(), true);
        } else if self.eat("'") {
            let (text, _) = self.rest().split_once('\'').ok_or(ParseError::Syntax)?;
            self.at += text.len() + 1;
            push_text(word, text, true);
        } else if self.eat("$'") {
            push_text(word, &unescape(self.raw_until(b'\'')?), true);
        } else if self.eat("\"") || self.eat("$\"") {
            push_text(word, "", true);
            while !self.eat("\"") {
                self.quoted_piece(word, "$`\"\\")?;
            }
        } else if !self.expansion(word, false)? {
            push_text(word, self.character(), false);
        }
        Ok(())
    }

    fn quoted_piece(&mut self, word: &mut Word, escapable: &str) -> Parsed<()> {
        self.peek().ok_or(ParseError::Syntax)?;
        if !self.eat("\\\n") && !self.expansion(word, true)? {
            if self
                .rest()
                .strip_prefix('\\')
                .is_some_and(|rest| rest.starts_with(|next| escapable.contains(next)))
            {
                self.at += 1;
            }
            push_text(word, self.character(), true);
        }
        Ok(())
    }

    /// The text before an unescaped `end`, which is consumed.
    fn raw_until(&mut self, end: u8) -> Parsed<&'a str> {
        let start = self.at;
        while self.peek().ok_or(ParseError::Syntax)? != end {
            self.eat("\\");
            self.character();
        }
        self.at += 1;
        Ok(&self.text[start..self.at - 1])
    }

    /// Parses a here-document's body. Bash expands it only when the command runs, so a syntax error in it does not
    /// stop the rest of the script.
    pub(super) fn here_document(&mut self, body: &str) -> Parsed<Word> {
        let (mut parser, mut word) = (self.inner(body), Word::new());
        while parser.peek().is_some() {
            let start = parser.at;
            match parser.quoted_piece(&mut word, "$`\\") {
                Err(ParseError::Syntax) => {
                    push_text(&mut word, &body[start..], true);
                    break;
                }
                other => other?,
            }
        }
        self.words = parser.words;
        Ok(word)
    }

    /// Parses a `$` expansion or backticks into `word`. Returns false if none starts here.
    fn expansion(&mut self, word: &mut Word, quoted: bool) -> Parsed<bool> {
        if self.eat("`") {
            word.push(self.backticks(quoted)?);
            return Ok(true);
        }
        if !self.eat("$") {
            return Ok(false);
        }
        let name = match self.peek() {
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => &self.rest()[..1],
            _ => &self.rest()[..name_length(self.rest())],
        };
        if self.sees_arithmetic() {
            word.push(Part::Arithmetic(self.arithmetic()?));
        } else if self.eat("(") {
            word.push(Part::Substitution { script: self.substitution()?, quoted });
        } else if self.eat("{") {
            word.push(Part::Parameter { parameter: self.nested(|parser| parser.parameter(quoted))?, quoted });
        } else if name.is_empty() {
            push_text(word, "$", quoted);
        } else {
            self.at += name.len();
            word.push(Part::Parameter {
                parameter: Parameter { name: name.to_owned(), ..Parameter::default() },
                quoted,
            });
        }
        Ok(true)
    }

    /// The command between backticks, after the opening one.
    fn backticks(&mut self, quoted: bool) -> Parsed<Part> {
        let unescape_piece = |piece: &str| {
            let piece = piece.replace("\\`", "`").replace("\\$", "$");
            if quoted { piece.replace("\\\"", "\"") } else { piece }
        };
        let text = self.raw_until(b'`')?.split("\\\\").map(unescape_piece).collect::<Vec<_>>().join("\\");
        let parse = |outer: &mut Self| {
            let mut parser = outer.inner(&text);
            let parsed = parser.lines();
            outer.words = parser.words;
            outer.count_word().map(|()| parsed)
        };
        match self.nested(parse)? {
            // Bash finds a syntax error in here too late to stop the rest of the script.
            (script, None | Some((ParseError::Syntax, _))) => Ok(Part::Substitution { script, quoted }),
            (_, Some((error, _))) => Err(error),
        }
    }

    fn parameter(&mut self, quoted: bool) -> Parsed<Parameter> {
        let prefix = self.peek().filter(|first| b"#!".contains(first) && !self.rest()[1..].starts_with('}'));
        self.at += usize::from(prefix.is_some());
        let length = match self.peek() {
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => 1,
            _ => self.rest().bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
        };
        let name = self.rest()[..length].to_owned();
        self.at += length;
        let index = if self.eat("[") { Some(self.pieces_until("]", quoted)?) } else { None };
        let operator =
            PARAMETER_OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        Ok(Parameter { prefix, name, index, operator, operand: self.pieces_until("}", quoted)? })
    }

    fn pieces_until(&mut self, end: &str, quoted: bool) -> Parsed<Word> {
        let mut word = Word::new();
        while !self.eat(end) {
            // Within double quotes, single ones protect nothing.
            match self.peek().ok_or(ParseError::Syntax)? {
                b'\'' if quoted => push_text(&mut word, self.character(), true),
                _ => self.unquoted_piece(&mut word)?,
            }
        }
        Ok(word)
    }

    /// `((` opens arithmetic only if `))` closes it; otherwise it is two subshells.
    pub(super) fn sees_arithmetic(&self) -> bool {
        let Some(inside) = self.rest().strip_prefix("((") else { return false };
        let mut open = 1;
        let close = inside.bytes().position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        close.is_some_and(|close| inside[close..].starts_with("))"))
    }

    pub(super) fn arithmetic(&mut self) -> Parsed<Word> {
        self.expect("((")?;
        self.nested(|parser| {
            let (mut word, mut open) = (Word::new(), 0);
            while open > 0 || !parser.eat("))") {
                open += i32::from(parser.peek() == Some(b'(')) - i32::from(parser.peek() == Some(b')'));
                parser.quoted_piece(&mut word, "$`\\")?;
            }
            Ok(word)
        })
    }
}
