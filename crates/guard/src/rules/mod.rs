//! The guard's rules, in one file for each subject. Each rule's examples are its tests.
//!
//! To add a rule, see "Adding a guard rule" in `docs/architecture.md`.

mod code;
mod destruction;
mod losses;
mod off_switches;
mod purpose;
mod secrets;
mod services;
mod settings_changes;
mod shared_things;
mod system;
mod tampering;

pub use purpose::AskInstead;
pub(crate) use services::is_within_domain;

use crate::effect::Effect;
use crate::places::{Places, Site};
use crate::response::Response;
use crate::risk::AtRisk;
use crate::world::World;

/// Decides a rule's default answer: see [`Rule::default_response`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Critical,
    /// Cannot be undone, but people sometimes mean it.
    Irreversible,
    High,
    Medium,
    Low,
}

/// Whether a rule also applies to code that is only being written to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InFiles {
    No,
    /// Yes, unless the file runs in CI or in an image build.
    RunHere,
    Yes,
}

pub struct Rule {
    /// The name that settings and replies use. It must never change.
    pub id: &'static str,
    pub summary: &'static str,
    pub severity: Severity,
    /// Tells the agent why the call is dangerous.
    pub why: &'static str,
    /// Tells the agent what to do instead.
    pub instead: &'static str,
    /// Commands that the rule must match. They are judged for a user at `/home/dev` with uncommitted work in
    /// `~/app/src`. `{{TOKEN}}` stands for a GitHub token.
    pub matches: &'static [&'static str],
    /// Similar commands that the rule must not match.
    pub ignores: &'static [&'static str],
    pub(crate) in_files: InFiles,
    pub(crate) applies: fn(&Effect, &Context) -> bool,
}

/// What a rule can look at besides the effect.
pub(crate) struct Context<'a> {
    pub(crate) world: &'a dyn World,
    pub(crate) trusted_hosts: &'a [String],
    /// The effect comes from code in a file that is being written. Rules are less strict about those.
    pub(crate) is_content: bool,
    pub(crate) places: &'a Places<'a>,
    /// Where the command runs.
    pub(crate) site: Site,
    /// The files that the effect would destroy. Finding them runs git, so it is done only when a rule asks.
    pub(crate) at_risk: &'a dyn Fn() -> &'a AtRisk,
}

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
        .flatten()
    }

    pub fn find(id: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.id.eq_ignore_ascii_case(id))
    }

    pub fn default_response(&self) -> Response {
        match self.severity {
            Severity::Critical => Response::Deny,
            Severity::Irreversible => Response::Ask,
            Severity::High | Severity::Medium | Severity::Low => Response::Warn,
        }
    }
}

pub(crate) use code::DANGEROUS_CONTENT;
pub(crate) use destruction::{DISCARD_WORK, ONLY_COPY};
pub(crate) use secrets::SECRET_EXPOSED;
pub(crate) use tampering::{PROTECTED_PATH, altered_place};

impl Context<'_> {
    pub(crate) fn risk(&self) -> &AtRisk {
        (self.at_risk)()
    }

    fn trusts(&self, host: &str) -> bool {
        self.trusted_hosts.iter().any(|trusted| is_within_domain(host, trusted))
    }
}
