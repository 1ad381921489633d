//! The guard's rules, in one file for each subject. Each rule's examples are its tests.
//!
//! To add a rule, see "Adding a guard rule" in `docs/architecture.md`.

mod code;
mod destruction;
mod losses;
mod off_switches;

mod secrets;
mod services;
mod settings_changes;
mod shared_things;
mod system;
mod tampering;

pub(crate) use services::is_within_domain;

use crate::programs::RULES_IN_TABLES;
use crate::rule::{Context, Rule};

impl Rule {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [
            tampering::RULES,
            secrets::RULES,
            code::RULES,
            system::RULES,
            destruction::RULES,
            shared_things::RULES,
        ]
        .into_iter()
        .chain(RULES_IN_TABLES.iter().copied())
        .flatten()
    }

    pub fn find(id: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.id.eq_ignore_ascii_case(id))
    }
}

pub(crate) use code::DANGEROUS_CONTENT;
pub(crate) use destruction::{DISCARD_WORK, ONLY_COPY};
pub(crate) use secrets::SECRET_EXPOSED;
pub(crate) use tampering::{PROTECTED_PATH, altered_place};

impl Context<'_> {
    fn trusts(&self, host: &str) -> bool {
        self.trusted_hosts.iter().any(|trusted| is_within_domain(host, trusted))
    }
}
