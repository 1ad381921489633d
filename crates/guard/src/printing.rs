//! Finds out whether a call is meant to print a secret. If it is, redaction hides a bare value in the output even
//! though the value has no known shape.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ccaudit_agent::Operation;

use crate::effect::Effect;
use crate::guard::Guard;
use crate::places::Places;
use crate::tools;
use crate::value::Secret;

/// Programs that print nothing of their own: they are silent, start another, or pass on what they are given.
#[rustfmt::skip]
const PASS_THROUGH_PROGRAMS: &[&str] = &[
    "cd", "pushd", "export", "set", "unset", "source", ".", "true", "test", "[", "echo", "printf", "sudo", "env",
    "bash", "sh", "timeout", "ssh", "base64", "jq", "yq", "tr", "cut", "head", "tail", "sed", "awk", "grep", "xargs",
];

/// Whether a call prints a secret, and whether it prints anything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretPrinting {
    None,
    /// All of the call's output comes from the command that prints the secret.
    Alone,
    AmongOtherOutput,
}

impl Guard<'_> {
    /// Whether the call prints a secret, as `gh auth token`, `op read` and `echo $API_TOKEN` do.
    pub fn secret_printing(&self, call: &[Operation]) -> SecretPrinting {
        let places = Places::new(self.surroundings, self.world).without_git();
        let Ok(records) = catch_unwind(AssertUnwindSafe(|| tools::effects(call, &places, true))) else {
            return SecretPrinting::AmongOtherOutput;
        };
        let (mut shows_secret, mut shows_variable, mut programs) = (false, false, 0);
        for record in records.iter().filter(|record| record.written_file.is_none()) {
            match &record.effect {
                Effect::Show(Secret::Named(name)) => {
                    shows_secret = true;
                    shows_variable |=
                        call.iter().filter_map(Operation::subject).any(|command| is_expanded(name, command));
                }
                Effect::Program { name, .. } if !PASS_THROUGH_PROGRAMS.contains(&name.as_str()) => {
                    programs += 1;
                }
                _ => {}
            }
        }
        // A variable is printed by a relay, so any other program beside it is a second source of output.
        match programs + usize::from(shows_variable) {
            _ if !shows_secret => SecretPrinting::None,
            0 | 1 => SecretPrinting::Alone,
            _ => SecretPrinting::AmongOtherOutput,
        }
    }
}

fn is_expanded(variable: &str, command: &str) -> bool {
    command.split('$').skip(1).any(|rest| rest.trim_start_matches('{').starts_with(variable))
}
