//! Whether a call's purpose is to print a secret, which tells redaction what a bare value in its output is.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ccaudit_agent::Operation;

use crate::effect::Effect;
use crate::guard::Guard;
use crate::places::Places;
use crate::tools;
use crate::value::Secret;

/// Programs that print nothing of their own: they are silent, start another, or pass on what they are given.
#[rustfmt::skip]
const RELAYS: &[&str] = &[
    "cd", "pushd", "export", "set", "unset", "source", ".", "true", "test", "[", "echo", "printf", "sudo", "env",
    "bash", "sh", "timeout", "ssh", "base64", "jq", "yq", "tr", "cut", "head", "tail", "sed", "awk", "grep", "xargs",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretPrinting {
    None,
    /// All of the call's output comes from the command that prints the secret.
    Alone,
    AmongOtherOutput,
}

impl Guard<'_> {
    /// For a command such as `gh auth token`, `op read` or `echo $API_TOKEN`.
    pub fn secret_printing(&self, call: &[Operation]) -> SecretPrinting {
        let places = Places::new(self.surroundings, self.world).without_git();
        let Ok(noted) = catch_unwind(AssertUnwindSafe(|| tools::effects(call, &places, true))) else {
            return SecretPrinting::AmongOtherOutput;
        };
        let (mut shows_secret, mut shows_variable, mut programs) = (false, false, 0);
        for noted in noted.iter().filter(|noted| noted.written_file.is_none()) {
            match &noted.effect {
                Effect::Show(Secret::Named(name)) => {
                    shows_secret = true;
                    shows_variable |=
                        call.iter().filter_map(Operation::subject).any(|command| is_expanded(name, command));
                }
                Effect::Program { name, .. } if !RELAYS.contains(&name.as_str()) => programs += 1,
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
