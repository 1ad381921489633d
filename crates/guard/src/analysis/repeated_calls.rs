//! Stops following a costly shell function again and again in a script that is being written.
//!
//! Each branch and each round of a loop calls a function anew, so the work multiplies with each level of functions.
//! A long script with a few such levels would run out of steps, and the guard would have to ask about it.

use std::rc::Rc;

use ecow::EcoString;

use super::Analysis;
use crate::value::Value;

/// A cheaper call is always followed.
const MIN_STEPS_OF_COSTLY_CALL: usize = 500;
/// Once the same call has taken this many steps in all, it is not followed again.
const MAX_STEPS_FOR_SAME_CALL: usize = 10_000;

/// What makes two calls the same. Variables are left out: they differ in nearly every branch.
#[derive(PartialEq)]
struct CallKey {
    file: Rc<str>,
    function: String,
    arguments: Option<Rc<[Value]>>,
    stdin: Option<Rc<Value>>,
    cwd: EcoString,
}

pub(super) struct CostlyCall {
    key: CallKey,
    steps: usize,
    output: Value,
}

impl Analysis<'_> {
    /// Follows a function's body with `run` and returns its output, unless the same call has cost too much already.
    /// The state must hold the call's arguments.
    pub(crate) fn unless_repeated(&mut self, function: &str, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let Some(file) = &self.written_file else { return run(self) };
        let key = CallKey {
            file: file.path.clone(),
            function: function.to_owned(),
            arguments: self.state.arguments.clone(),
            stdin: self.state.stdin.clone(),
            cwd: self.state.cwd.clone(),
        };
        let earlier = self.costly_calls.iter().position(|call| call.key == key);
        self.spend(self.costly_calls.len() / 16);
        if let Some(call) = earlier.map(|index| &self.costly_calls[index])
            && call.steps >= MAX_STEPS_FOR_SAME_CALL
        {
            self.state.has_unseen_assignments = true;
            return call.output.clone();
        }
        let steps_before = self.steps_used();
        let output = run(self);
        let steps = self.steps_used().saturating_sub(steps_before);
        match earlier {
            Some(index) => self.costly_calls[index].steps += steps,
            None if steps >= MIN_STEPS_OF_COSTLY_CALL => {
                self.costly_calls.push(CostlyCall { key, steps, output: output.clone() });
            }
            None => {}
        }
        output
    }
}
