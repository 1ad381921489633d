//! Walks a script as bash would run it, noting effects instead of causing them.

use std::rc::Rc;

use super::ast::{Command, Ending, Kind, Part, Pipeline, Script, Word, literal};
use super::parse::{Fault, parse};
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::limits::{Limit, MAX_COMMAND_BYTES};
use crate::value::Value;
use crate::wildcard::listed;

/// A loop over more lines than this sees them as one unknown line.
const MAX_LINES_READ: usize = 64;

impl Analysis<'_> {
    /// Runs shell text in the current shell, and returns what it prints.
    pub(crate) fn shell(&mut self, code: &Value) -> Value {
        if code.text.len() > MAX_COMMAND_BYTES {
            self.exceed(Limit::Size);
        }
        if !self.spend(1 + code.text.len() / 16) {
            return Value::unknown();
        }
        let (script, fault) = parse(&code.text, self.depth);
        let outer_taint = self.hole_taint.clone();
        self.hole_taint.merge(&code.taint);
        self.parses += 1;
        let output = self.script(&script);
        match fault {
            Some((Fault::TooDeep, _)) => self.exceed(Limit::Nesting),
            Some((Fault::TooLong, _)) => self.exceed(Limit::Size),
            Some((Fault::Syntax, start)) => self.salvage(&code.text[start..]),
            None => {}
        }
        self.parses -= 1;
        self.hole_taint = outer_taint;
        output
    }

    pub(super) fn script(&mut self, script: &Script) -> Value {
        let mut output = Value::default();
        self.nested(|analysis| {
            let (mut opening_cd, mut earlier) = (None, Ending::Plain);
            for pipeline in script {
                match std::mem::replace(&mut earlier, pipeline.ending) {
                    Ending::Or => opening_cd = None,
                    Ending::Plain if opening_cd.is_some() => analysis.state.unchecked_cd = opening_cd.take(),
                    _ => {}
                }
                output.append(&analysis.pipeline(pipeline));
                opening_cd = analysis.state.opening_cd.take().or(opening_cd);
            }
        });
        output
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Value {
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
                self.command(command)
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
        // Bash expands a simple command's words before it opens its files.
        let words =
            if let Kind::Simple { words, .. } = &command.kind { self.arguments(words) } else { Vec::new() };
        let keeps_files = matches!(&words[..], [only] if only.text == "exec");
        self.redirected(&command.redirects, keeps_files, |analysis| match &command.kind {
            Kind::Simple { assignments, .. } => analysis.simple(assignments, &words),
            Kind::Group(script) => analysis.script(script),
            Kind::Subshell(script) => analysis.in_subshell(|analysis| analysis.script(script)),
            Kind::For { variable, values, body } => {
                let mut output = Value::default();
                for value in analysis.expand_all(values) {
                    analysis.assign(variable, value);
                    output.append(&analysis.script(body));
                }
                output
            }
            Kind::While(script) => analysis.while_loop(script),
            Kind::Expansions(words) => {
                words.iter().for_each(|word| drop(analysis.expand_one(word)));
                analysis.has_begun = true;
                Value::default()
            }
            Kind::Function { name, body } => {
                Rc::make_mut(&mut analysis.state.functions).insert(name.clone(), body.clone());
                // Who will call a function in a file, and how, is not ours to see.
                if analysis.written.is_some() {
                    analysis.in_subshell(|analysis| analysis.call_function(name, None));
                }
                Value::default()
            }
        })
    }

    /// `export a=$b` assigns as `a=$b` does: nothing is split.
    fn arguments(&mut self, words: &[Word]) -> Vec<Value> {
        let declares =
            words.first().and_then(literal).is_some_and(|name| super::builtins::is_declaration(&name));
        if !declares {
            return self.expand_all(words);
        }
        let (arrays, others): (Vec<&Word>, Vec<&Word>) =
            words.iter().partition(|it| matches!(it.last(), Some(Part::Array(_))));
        arrays.into_iter().for_each(|word| self.assignment(word));
        others.into_iter().map(|word| self.expand_one(word)).collect()
    }

    fn simple(&mut self, assignments: &[Word], words: &[Value]) -> Value {
        let before = (!words.is_empty() && !assignments.is_empty()).then(|| self.state.variables.clone());
        assignments.iter().for_each(|word| self.assignment(word));
        let output = match words {
            [] => Value::default(),
            [name, arguments @ ..] => {
                self.call_function(&name.text, Some(arguments)).unwrap_or_else(|| self.invoke(words))
            }
        };
        self.has_begun |= words.first().is_some_and(|it| !listed(": true echo printf pwd", &it.text));
        // `IFS= read line` sets its variable for good.
        if let Some(variables) = before.filter(|_| words[0].text != "read") {
            self.state.variables = variables;
        }
        output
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
            self.assign_written(&value);
        }
    }

    /// `None` if there is no such function.
    fn call_function(&mut self, name: &str, arguments: Option<&[Value]>) -> Option<Value> {
        let body = self.state.functions.get(name)?.clone();
        if let Some((_, forks_at_entry)) = self.calls.iter().find(|(open, _)| open == name) {
            // A call with arguments is working through something, as a walk of folders does.
            if self.forks > *forks_at_entry && arguments.is_some_and(<[Value]>::is_empty) {
                self.note(Effect::Act(Act::ForkBomb));
            }
            return Some(Value::unknown());
        }
        self.calls.push((name.to_owned(), self.forks));
        let outer = std::mem::replace(&mut self.state.arguments, arguments.map(Rc::from));
        let output = self.nested(|analysis| analysis.command(&body));
        self.state.arguments = outer;
        self.calls.pop();
        Some(output.unwrap_or_else(Value::unknown))
    }

    /// Runs once for each line of input that a `read` could take, or else once.
    fn while_loop(&mut self, script: &Script) -> Value {
        let Some(input) = self
            .state
            .stdin
            .clone()
            .filter(|input| (2..=MAX_LINES_READ).contains(&input.text.lines().count()))
        else {
            return self.script(script);
        };
        let mut output = Value::default();
        for line in input.text.lines() {
            self.state.stdin = Some(Rc::new(input.with_text(line)));
            output.append(&self.script(script));
        }
        output
    }
}
