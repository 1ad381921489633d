//! Expands make's variables, and the functions that depend on them, such as `$(foreach …)` and `$(call …)`.

use super::makefile::{Makefile, Variable};
use super::syntax::find_outside_brackets;
use super::text_functions::text_function;
use crate::analysis::Analysis;
use crate::programs::runners::{environment, output_of};
use crate::value::HOLE;

/// These marks surround the name of an unset variable in expanded text. Conditions treat the variable as
/// empty, which is the most likely case. Recipes treat it as unknown, since the environment may set it.
const UNSET_START: char = '\u{1}';
const UNSET_END: char = '\u{2}';

impl Makefile {
    /// Expands text for make's own use.
    pub(super) fn text(&mut self, analysis: &mut Analysis, text: &str) -> String {
        let expanded = self.expand(analysis, text);
        expanded.split(UNSET_START).map(|piece| piece.rsplit(UNSET_END).next().unwrap_or_default()).collect()
    }

    /// Expands text for a shell.
    pub(super) fn command(&mut self, analysis: &mut Analysis, text: &str) -> String {
        analysis.state.has_unseen_assignments |= self.is_partial;
        self.expand(analysis, text).replace(UNSET_START, "${").replace(UNSET_END, "}")
    }

    pub(super) fn shell(&mut self, analysis: &mut Analysis, text: &str) -> String {
        let command = self.command(analysis, text);
        output_of(analysis, &command)
    }

    pub(super) fn expand(&mut self, analysis: &mut Analysis, mut text: &str) -> String {
        // Plain text costs steps too, since `$(foreach …)` or a rule with many targets repeats it.
        if !analysis.spend(text.len() / 64) {
            return HOLE.into();
        }
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once('$') {
            expanded += before;
            let (reference, length) = match after.chars().next() {
                Some(open @ ('(' | '{')) => {
                    let close = if open == '(' { ')' } else { '}' };
                    let end = find_outside_brackets(&after[1..], &[close]).map_or(after.len(), |end| end + 1);
                    (&after[1..end], after.len().min(end + 1))
                }
                Some(letter) => (&after[..letter.len_utf8()], letter.len_utf8()),
                None => ("$", 0),
            };
            text = &after[length..];
            let value = analysis.nested(|analysis| self.reference(analysis, reference));
            match value.filter(|value| analysis.spend((value.len() + length) / 32)) {
                Some(value) => expanded += &value,
                None => return HOLE.into(),
            }
        }
        expanded + text
    }

    /// The value of `$(reference)`.
    fn reference(&mut self, analysis: &mut Analysis, reference: &str) -> String {
        if reference == "$" {
            return "$".into();
        } else if let Some(at) = find_outside_brackets(reference, &[' ', '\t', ':']) {
            let (name, rest) = (&reference[..at], &reference[at + 1..]);
            return match rest.split_once('=').filter(|_| reference[at..].starts_with(':')) {
                Some((old, new)) => {
                    let stem = if old.contains('%') { "" } else { "%" };
                    self.function(analysis, "patsubst", &format!("{stem}{old},{stem}{new},$({name})"))
                }
                None => self.function(analysis, name, rest.trim_start()),
            };
        }
        let name = self.text(analysis, reference);
        match self.variables.get(&name).cloned() {
            Some(Variable { text, is_expanded: true }) => text.to_string(),
            Some(Variable { text, .. }) => self.expand(analysis, &text),
            None if let Some(value) = environment(analysis, &name) => value,
            None if name.starts_with(char::is_alphabetic)
                && name.chars().all(|character| character.is_alphanumeric() || character == '_') =>
            {
                format!("{UNSET_START}{name}{UNSET_END}")
            }
            None if name.parse::<u8>().is_ok() => String::new(),
            None => HOLE.into(),
        }
    }

    fn function(&mut self, analysis: &mut Analysis, name: &str, text: &str) -> String {
        let (mut arguments, mut rest) = (Vec::new(), text);
        while let Some(comma) = find_outside_brackets(rest, &[',']) {
            arguments.push(&rest[..comma]);
            rest = &rest[comma + 1..];
        }
        arguments.push(rest);
        match (name, &arguments[..]) {
            ("shell", _) => self.shell(analysis, text),
            ("info" | "warning" | "error", _) => String::new(),
            ("eval", _) => {
                self.is_partial = true;
                String::new()
            }
            ("if", [condition, then, otherwise @ ..]) => match self.text(analysis, condition).trim() {
                "" => self.expand(analysis, &otherwise.join(",")),
                _ => self.expand(analysis, then),
            },
            ("or", _) => {
                let mut values = arguments.iter().map(|argument| self.text(analysis, argument.trim()));
                values.find(|value| !value.is_empty()).unwrap_or_default()
            }
            ("foreach", [variable, list, body]) => {
                let list = self.text(analysis, list);
                let each =
                    |word: &str| self.expand_with(analysis, &[(variable.trim().into(), word.into())], body);
                list.split_whitespace().map(each).collect::<Vec<_>>().join(" ")
            }
            ("call", [function, given @ ..]) => {
                let numbered = |index: usize| (index + 1).to_string();
                let values: Vec<_> = given
                    .iter()
                    .enumerate()
                    .map(|(index, argument)| (numbered(index), self.expand(analysis, argument)))
                    .collect();
                self.expand_with(analysis, &values, &format!("$({})", function.trim()))
            }
            _ => {
                let values: Vec<String> =
                    arguments.iter().map(|argument| self.text(analysis, argument)).collect();
                text_function(analysis, name, &values.iter().map(String::as_str).collect::<Vec<_>>())
            }
        }
    }

    /// Expands text with some variables set temporarily.
    fn expand_with(&mut self, analysis: &mut Analysis, values: &[(String, String)], text: &str) -> String {
        let mut outer = Vec::new();
        for (name, value) in values {
            outer.push((name, self.variables.insert(name.clone(), Variable::expanded(value))));
        }
        let expanded = self.expand(analysis, text);
        for (name, earlier) in outer {
            match earlier {
                Some(earlier) => self.variables.insert(name.clone(), earlier),
                None => self.variables.remove(name),
            };
        }
        expanded
    }
}
