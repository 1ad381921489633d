//! Calls to a script's own functions, and the `param(…)` lists of scripts and functions.

use std::collections::BTreeMap;

use super::expressions::variable_name;
use super::tokens::{Token, next_token};
use super::{MAX_OBJECTS, Objects, Session};
use crate::value::Value;

/// One entry of a `param(…)` list.
struct Parameter<'t> {
    name: String,
    is_switch: bool,
    default: Option<&'t str>,
}

impl Session<'_, '_> {
    /// Calls a function, and returns its output. `None` if the code has defined no such function.
    pub(super) fn call_function(&mut self, name: &str, arguments: &[Value]) -> Option<Objects> {
        // The function is removed while it runs, so that it cannot call itself without end.
        let (parameters, body) = self.functions.remove(name)?;
        let variables = self.analysis.state.variables.clone();
        self.arguments = Some(arguments.into());
        if !parameters.is_empty() {
            self.bind_parameters(&parameters);
        }
        let output = self.run_optional_block(&body);
        self.analysis.state.variables = variables;
        self.functions.insert(name.to_owned(), (parameters, body));
        Some(output)
    }

    /// Assigns the arguments of the running script or function to the parameters in `list`.
    pub(super) fn bind_parameters(&mut self, list: &str) {
        let mut given = self.arguments.take();
        let parameters = self.declared_parameters(list);
        let mut named = BTreeMap::new();
        for Parameter { name, is_switch, .. } in parameters.iter().take(MAX_OBJECTS) {
            let is_its_option = |word: &Value| {
                word.text.strip_prefix('-').is_some_and(|start| name.starts_with(&start.to_uppercase()))
            };
            if let Some(given) = &mut given
                && let Some(at) = given.iter().position(is_its_option)
            {
                let end = given.len().min(at + if *is_switch { 1 } else { 2 });
                named.insert(name, given.drain(at..end).next_back());
            }
        }
        let mut positional = given.iter().flatten().cloned();
        for Parameter { name, is_switch, default } in &parameters {
            let value =
                named.remove(name).flatten().or_else(|| if *is_switch { None } else { positional.next() });
            let objects = match (value, default) {
                (Some(value), _) => vec![value],
                _ if given.is_none() => vec![Value::unknown()],
                (None, Some(default)) => self.word(default),
                (None, None) => vec![if *is_switch { Value::default() } else { Value::unknown() }],
            };
            self.analysis.assign_all(name, objects);
        }
    }

    /// Parses the inside of `param(…)`.
    fn declared_parameters<'t>(&mut self, mut list: &'t str) -> Vec<Parameter<'t>> {
        let mut parameters: Vec<Parameter> = Vec::new();
        let (mut is_switch, mut awaits_default) = (false, false);
        while let Some(token) = next_token(&mut list, true)
            && self.analysis.spend(1)
        {
            match (token, parameters.last_mut()) {
                (Token::Assign { .. }, _) => awaits_default = true,
                (Token::Word(word), Some(last)) if awaits_default => {
                    last.default = Some(word);
                    awaits_default = false;
                }
                (Token::Word(word), _) => {
                    is_switch |= word.to_ascii_lowercase().contains("[switch]");
                    if let Some(name) =
                        word.rsplit(']').next().and_then(|variable| variable.strip_prefix('$'))
                    {
                        parameters.push(Parameter { name: variable_name(name), is_switch, default: None });
                        is_switch = false;
                    }
                }
                _ => {}
            }
        }
        parameters
    }
}
