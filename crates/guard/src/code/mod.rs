//! The common calls in Python, JavaScript, Ruby, Perl, PHP and a few compiled languages.
//!
//! They are alike enough in strings, calls and assignment for one loose reader. It follows values through
//! variables and chains of calls, and a string that no dangerous call receives stays data.

mod calls;
mod data_calls;
mod lexer;
mod names;
mod reader;
mod sieve;

use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::language::Language;
use crate::limits::Limit;
use crate::value::Value;
use reader::Reader;
pub(crate) use sieve::may_be_dangerous;

impl Analysis<'_> {
    /// Returns what the code prints.
    pub(crate) fn run_code(&mut self, language: Language, code: &Value, arguments: &[Value]) -> Value {
        self.earlier_words.push(code.text.clone());
        if code.is_unknown() {
            return self.run_unknown_code(code);
        } else if !self.spend(code.text.len() / 16) {
            return Value::unknown();
        }
        let (nodes, is_too_deep) = lexer::lex(&code.text, language);
        if is_too_deep && self.written.is_none() {
            self.exceed(Limit::Nesting);
        }
        let run = |analysis: &mut Analysis| {
            analysis.parses += 1;
            let mut reader = Reader::new(analysis, language, code, arguments);
            reader.items(&nodes, false);
            let (printed, shell_part) = (reader.printed, reader.shell_part.filter(|_| reader.has_socket));
            if let Some((part, offset)) = shell_part {
                (analysis.part, analysis.offset) = (part, offset);
                analysis.note(Effect::Act(Act::RemoteShell));
            }
            analysis.parses -= 1;
            printed
        };
        let outer_part = self.part.clone();
        let printed = self.nested(|analysis| analysis.in_subshell(run));
        self.part = outer_part;
        printed.unwrap_or_else(Value::unknown)
    }
}
