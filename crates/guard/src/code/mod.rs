//! Reads code in Python, JavaScript, Ruby, Perl, PHP and a few compiled languages, to find the calls that matter.
//!
//! These languages are alike enough in strings, calls and assignment for one loose reader. It follows values through
//! variables and chains of calls. A string that no dangerous call receives is only data.

mod calls;
mod conditions;
mod data_calls;
mod expressions;
mod functions;
mod imports;
mod item;
mod lexer;
mod names;
mod network_calls;
mod prefilter;
mod reader;
mod statements;
mod word_search;

use crate::analysis::{Analysis, Script};
use crate::effect::{Act, Effect};
use crate::language::Language;
use crate::limits::Limit;
use crate::value::Value;
pub(crate) use prefilter::may_be_dangerous;
use reader::Reader;

impl Analysis<'_> {
    /// Runs a program's file, and returns what it prints.
    pub(crate) fn run_code_file(
        &mut self,
        language: Language,
        script: &Script,
        arguments: &[Value],
    ) -> Value {
        // We cannot follow how a program handles these options, so assume that it does if it mentions them.
        let is_given =
            |options: [&str; 2]| arguments.iter().any(|word| options.contains(&word.text.as_str()));
        let mentions = |word: &str| script.code.text.contains(word);
        let is_read_only = is_given(["--dry-run", "--dryrun"]) && mentions("dry")
            || is_given(["--help", "-h"]) && (mentions("help") || mentions("argparse"));
        if script.is_stored && is_read_only {
            return Value::unknown();
        }
        self.in_script(script, |analysis| {
            analysis.read_code(language, &script.code, Some(&script.path), arguments)
        })
    }

    /// Returns what the code prints.
    pub(crate) fn run_code(&mut self, language: Language, code: &Value, arguments: &[Value]) -> Value {
        self.read_code(language, code, None, arguments)
    }

    fn read_code(
        &mut self,
        language: Language,
        code: &Value,
        path: Option<&str>,
        arguments: &[Value],
    ) -> Value {
        self.earlier_arguments.push(code.text.clone());
        if code.is_unknown() {
            return self.run_unknown_code(code);
        } else if !self.spend(code.text.len() / 16) {
            return Value::unknown();
        }
        let lexer::Lexed { nodes, tokens, limit } = lexer::lex(&code.text, 0, language);
        if let Some(limit) = limit.filter(|limit| *limit != Limit::Nesting || self.written_file.is_none()) {
            self.exceed(limit);
        }
        // The tokens of the code around this one are still in memory.
        if self.code_depth > 0 {
            self.spend(4 * tokens);
        }
        let run = |analysis: &mut Analysis| {
            analysis.parses += 1;
            let mut reader = Reader::new(analysis, language, code, path, arguments);
            if reader.follows_calls {
                reader.statements(&nodes);
                reader.invoke_subcommand();
            } else {
                reader.items(&nodes, false);
            }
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
