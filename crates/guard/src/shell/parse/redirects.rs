//! Parses redirections, and reads the bodies of here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{ParseError, Parsed, Parser};
use crate::shell::ast::{Part, Redirect, Target, Word, literal};

/// A here-document whose `<<` has been read. Its body starts on the next line.
pub(super) struct PendingHereDocument {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        const OPERATORS: [&str; 12] =
            ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
        self.skip_blanks();
        let digits = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        let (number, rest) = self.rest().split_at(digits);
        let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator));
        let Some(operator) = operator.filter(|operator| operator.len() > 1 || !rest[1..].starts_with('('))
        else {
            return Ok(None);
        };
        self.at += digits + operator.len();
        if !self.sees_word() {
            return Err(ParseError::Syntax);
        }
        let (start, word) = (self.at, self.word()?);
        let target = match operator {
            "<<<" => Target::HereString(word),
            "<<" | "<<-" => {
                let (written, body) = (&self.text[start..self.at], Rc::new(OnceCell::new()));
                self.pending.push(PendingHereDocument {
                    delimiter: literal(&word).unwrap_or_else(|| written.replace(['\'', '"'], "")),
                    expands: !written.contains(['\'', '"', '\\']),
                    strips_tabs: operator == "<<-",
                    body: body.clone(),
                });
                Target::HereDocument(body)
            }
            "<&" | ">&" => Target::Duplicate { word, is_input: operator == "<&" },
            "<>" => Target::ReadWrite(word),
            "<" => Target::Read(word),
            ">>" | "&>>" => Target::Append(word),
            _ => Target::Write(word),
        };
        Ok(Some(Redirect { descriptor: number.parse().ok(), target }))
    }

    /// A here-document that never ends takes the rest of the text, as in bash.
    pub(super) fn read_here_documents(&mut self) -> Parsed<()> {
        for pending in std::mem::take(&mut self.pending) {
            let mut body = String::new();
            for whole in self.rest().split_inclusive('\n') {
                let line = if pending.strips_tabs { whole.trim_start_matches('\t') } else { whole };
                match line.strip_prefix(&pending.delimiter) {
                    Some("" | "\n") => self.at += whole.len(),
                    Some(after) if after.starts_with(')') && self.depth > 0 => {
                        self.at += whole.len() - after.len();
                    }
                    _ => {
                        self.at += whole.len();
                        body += line;
                        continue;
                    }
                }
                break;
            }
            let word = if pending.expands {
                self.here_document(&body)?
            } else {
                vec![Part::Text { text: body, quoted: true }]
            };
            pending.body.get_or_init(|| word);
        }
        Ok(())
    }
}
