//! Evaluates a justfile's variables and expressions.

use super::tokens::{take_token, unquoted};
use super::{Justfile, Scope};
use crate::analysis::Analysis;
use crate::places::parent;
use crate::programs::runners::{environment, output_of, quoted};
use crate::value::HOLE;

impl Justfile {
    pub(super) fn variable(&mut self, analysis: &mut Analysis, name: &str) -> String {
        if !self.values.contains_key(name) {
            // The placeholder stops a variable that refers to itself from recursing for ever.
            self.values.insert(name.to_owned(), HOLE.into());
            if let Some(expression) = self.expressions.get(name).cloned() {
                let value = self.expression(analysis, &mut &expression[..], &Scope::new());
                self.values.insert(name.to_owned(), value);
            }
        }
        self.values[name].clone()
    }

    /// Takes one expression from the start of `rest`.
    pub(super) fn expression(
        &mut self,
        analysis: &mut Analysis,
        rest: &mut &[String],
        scope: &Scope,
    ) -> String {
        let mut value = self.operand(analysis, rest, scope);
        while let Some((_, joint)) =
            [("+", ""), ("/", "/")].into_iter().find(|(sign, _)| take_token(rest, sign))
        {
            value.extend([joint, &self.operand(analysis, rest, scope)]);
        }
        value
    }

    pub(super) fn operand(&mut self, analysis: &mut Analysis, rest: &mut &[String], scope: &Scope) -> String {
        let Some((first, after)) = rest.split_first() else { return String::new() };
        *rest = after;
        let value = analysis.nested(|analysis| match first.as_str() {
            "(" | "{" => {
                let value = self.expression(analysis, rest, scope);
                if !take_token(rest, ")") {
                    take_token(rest, "}");
                }
                value
            }
            "/" => format!("/{}", self.operand(analysis, rest, scope)),
            "if" => self.conditional(analysis, rest, scope),
            text if text.starts_with(['"', '\'']) => unquoted(text).to_owned(),
            command if command.starts_with('`') => output_of(analysis, unquoted(command)),
            name if take_token(rest, "(") => {
                let mut arguments = Vec::new();
                while !rest.is_empty() && !take_token(rest, ")") && analysis.spend(1) {
                    arguments.push(self.expression(analysis, rest, scope));
                    take_token(rest, ",");
                }
                self.function(analysis, name, &arguments)
            }
            name => scope.get(name).cloned().unwrap_or_else(|| self.variable(analysis, name)),
        });
        value.filter(|value| analysis.spend(value.len() / 16)).unwrap_or_else(|| HOLE.into())
    }

    fn conditional(&mut self, analysis: &mut Analysis, rest: &mut &[String], scope: &Scope) -> String {
        let left = self.expression(analysis, rest, scope);
        let operator = ["==", "!=", "=~"].into_iter().find(|operator| take_token(rest, operator));
        let right = self.expression(analysis, rest, scope);
        let then = self.operand(analysis, rest, scope);
        take_token(rest, "else");
        let otherwise = self.operand(analysis, rest, scope);
        match operator {
            _ if left.contains(HOLE) || right.contains(HOLE) => HOLE.into(),
            Some(operator @ ("==" | "!=")) if (left == right) == (operator == "==") => then,
            Some("==" | "!=") => otherwise,
            _ => HOLE.into(),
        }
    }

    fn function(&self, analysis: &Analysis, name: &str, arguments: &[String]) -> String {
        // Each `…_directory` function also has the short name `…_dir`.
        match (name.trim_end_matches("ectory"), arguments) {
            ("env" | "env_var" | "env_var_or_default", [variable, default @ ..]) => {
                environment(analysis, variable).or(default.first().cloned()).unwrap_or_else(|| HOLE.into())
            }
            ("justfile_dir" | "source_dir", _) => self.folder.clone(),
            ("invocation_dir", _) => self.invocation_folder.clone(),
            ("home_dir", _) => analysis.variable("HOME").text.into(),
            ("parent_dir", [path]) => parent(path).into(),
            ("quote", [text]) => quoted(text),
            ("join", _) => arguments.join("/"),
            _ => HOLE.into(),
        }
    }
}
