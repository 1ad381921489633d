//! Walks a script as bash would run it, noting effects instead of causing them.

use std::rc::Rc;

use super::ast::{Command, Ending, Kind, Part, Pipeline, Word, literal};
use super::parse::{ParseError, parse};
use crate::analysis::{Analysis, Jump, Status};
use crate::effect::{Act, Effect};
use crate::limits::{Limit, MAX_COMMAND_BYTES};
use crate::value::{HOLE, Value};

impl Analysis<'_> {
    /// Runs shell text as a script of its own, whose `exit` ends nothing else. Returns what it prints.
    pub(crate) fn shell(&mut self, code: &Value) -> Value {
        self.joined(|analysis| analysis.in_this_shell(code))
    }

    /// Runs shell text as `eval` does.
    pub(crate) fn in_this_shell(&mut self, code: &Value) -> Value {
        self.state.has_unseen_assignments |= code.text.contains(HOLE);
        if code.text.len() > MAX_COMMAND_BYTES {
            self.exceed(Limit::Size);
        }
        if !self.spend(1 + code.text.len() / 16) {
            return Value::unknown();
        }
        let (script, error) = parse(&code.text, self.depth);
        let outer_taint = self.code_taint.clone();
        self.code_taint.merge(&code.taint);
        self.parses += 1;
        let output = self.script(&script);
        match error {
            Some((ParseError::TooDeep, _)) => self.exceed(Limit::Nesting),
            Some((ParseError::TooLong, _)) => self.exceed(Limit::Size),
            Some((ParseError::Syntax, start)) => {
                self.joined(|analysis| analysis.guess_effects(&code.text[start..]));
            }
            None => {}
        }
        self.parses -= 1;
        self.code_taint = outer_taint;
        output
    }

    pub(super) fn pipeline(&mut self, pipeline: &Pipeline) -> Value {
        let outer_part = std::mem::replace(&mut self.part, pipeline.source.clone());
        if self.parses == 1 {
            self.offset = pipeline.offset;
        }
        let forks = pipeline.ending == Ending::Background || pipeline.commands.len() > 1;
        self.forks += usize::from(forks);
        let mut output = Value::default();
        let mut input = self.state.stdin.clone();
        for command in &pipeline.commands {
            output = if forks {
                self.in_subshell(|analysis| {
                    analysis.state.stdin = input.take();
                    analysis.command(command)
                })
            } else {
                self.scoped(
                    |analysis| analysis.command(command),
                    |_, flow| {
                        if pipeline.is_negated && flow.jump.is_none() {
                            flow.status = flow.status.negated();
                        }
                    },
                )
            };
            input = forks.then(|| Rc::new(output.clone()));
        }
        self.forks -= usize::from(forks);
        if self.depth == 1 {
            self.show(&std::mem::take(&mut output));
        }
        self.part = outer_part;
        output
    }

    fn command(&mut self, command: &Command) -> Value {
        if !self.spend(4) {
            return Value::unknown();
        }
        self.flow.status = Status::Unknown;
        // Bash expands a simple command's words before it opens its files.
        let words =
            if let Kind::Simple { words, .. } = &command.kind { self.arguments(words) } else { Vec::new() };
        self.redirected(&command.redirects, &words, |analysis| match &command.kind {
            Kind::Simple { assignments, .. } => analysis.simple(assignments, &words),
            Kind::Group(script) => analysis.script(script),
            Kind::Subshell(script) => {
                let outer = analysis.state.clone();
                analysis.scoped(
                    |analysis| analysis.script(script),
                    |state, flow| (*state, flow.jump) = (outer.clone(), None),
                )
            }
            Kind::If { clauses, otherwise } => analysis.conditional(clauses, otherwise),
            Kind::Case { subject, arms } => analysis.case(subject, arms),
            Kind::For { variable, values, body } => analysis.for_loop(variable, values, body),
            Kind::While { condition, body, is_until } => analysis.while_loop(condition, body, *is_until),
            Kind::Test(words) => {
                let words: Vec<Value> = words.iter().map(|word| analysis.expand_one(word)).collect();
                analysis.test(&words);
                Value::default()
            }
            Kind::Arithmetic(word) => {
                let expression = analysis.expand_one(word);
                analysis.flow.status = match analysis.arithmetic(&expression.text) {
                    Some(0) => Status::Failure,
                    Some(_) => Status::Success,
                    None => Status::Unknown,
                };
                Value::default()
            }
            Kind::Function { name, body } => {
                analysis.state.functions.define(name, body);
                // We cannot see who will call a function in a file that is being written, so assume that someone
                // does.
                if analysis.written_file.is_some() {
                    analysis.in_subshell(|analysis| analysis.call_function(name, None));
                }
                Value::default()
            }
        })
    }

    /// Expands a simple command's words. In `export a=$b` nothing is split, just as in `a=$b`.
    fn arguments(&mut self, words: &[Word]) -> Vec<Value> {
        let declares =
            words.first().and_then(literal).is_some_and(|name| super::builtins::is_declaration(&name));
        if !declares {
            return self.expand_all(words);
        }
        let (arrays, others): (Vec<&Word>, Vec<&Word>) =
            words.iter().partition(|word| matches!(word.last(), Some(Part::Array(_))));
        for word in arrays {
            self.assignment(word);
        }
        others.into_iter().map(|word| self.expand_one(word)).collect()
    }

    fn simple(&mut self, assignments: &[Word], words: &[Value]) -> Value {
        let before = self.branch();
        for word in assignments {
            self.assignment(word);
        }
        let [name, arguments @ ..] = words else {
            self.assume_success(before);
            return Value::default();
        };
        // Assignments before a command last only for that command, but `IFS= read line` must keep `line`.
        let variables =
            (!assignments.is_empty() && name.text != "read").then(|| before.state.variables.clone());
        self.scoped(
            |analysis| {
                if let Some(output) = analysis.call_function(&name.text, Some(arguments)) {
                    return output;
                }
                let output = analysis.invoke(words);
                analysis.end_program(words, before);
                output
            },
            |state, _| {
                if let Some(variables) = &variables {
                    state.variables = variables.clone();
                }
            },
        )
    }

    fn assignment(&mut self, word: &Word) {
        if let [Part::Text { text, .. }, Part::Array(items)] = &word[..] {
            let name = text.trim_end_matches(['=', '+']);
            let earlier = self.state.variables.get(name).filter(|_| text.ends_with("+="));
            let mut values = earlier.map(|values| values.to_vec()).unwrap_or_default();
            values.extend(self.expand_all(items));
            self.assign_all(name, values);
        } else {
            let value = self.expand_one(word);
            self.assign_from_word(&value);
        }
    }

    /// Calls a shell function, and returns what it prints. `None` if there is no such function.
    fn call_function(&mut self, name: &str, arguments: Option<&[Value]>) -> Option<Value> {
        let body = self.state.functions.get(name)?.clone();
        if let Some((_, forks_at_entry)) = self.calls.iter().find(|(open, _)| open == name) {
            // Recursion with arguments is normal work, such as a walk through folders.
            if self.forks > *forks_at_entry && arguments.is_some_and(<[Value]>::is_empty) {
                self.note(Effect::Act(Act::ForkBomb));
            }
            return Some(Value::unknown());
        }
        self.calls.push((name.to_owned(), self.forks));
        let outer = std::mem::replace(&mut self.state.arguments, arguments.map(Rc::from));
        let output = self.scoped(
            |analysis| {
                analysis.nested(|analysis| analysis.unless_repeated(name, |analysis| analysis.command(&body)))
            },
            |state, flow| {
                state.arguments.clone_from(&outer);
                flow.jump.take_if(|jump| *jump == Jump::Return);
            },
        );
        self.calls.pop();
        Some(output.unwrap_or_else(Value::unknown))
    }
}
