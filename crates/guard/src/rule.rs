//! The definition of a rule. The rules themselves are in `rules/`, and in the tables of `programs/subcommands/`.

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
    pub(crate) ask_instead: Option<AskInstead>,
}

/// The cases in which a denying rule only asks, because a careful person may do this on purpose. They are ignored
/// if the settings choose an answer for the rule.
pub struct AskInstead {
    pub summary: &'static str,
    /// Commands that the rule must ask about, judged for the same user as the rule's own examples.
    pub asks: &'static [&'static str],
    /// Similar commands that the rule must still deny.
    pub denies: &'static [&'static str],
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
    pub fn default_response(&self) -> Response {
        match self.severity {
            Severity::Critical => Response::Deny,
            Severity::Irreversible => Response::Ask,
            Severity::High | Severity::Medium | Severity::Low => Response::Warn,
        }
    }

    pub fn ask_instead(&self) -> Option<&AskInstead> {
        self.ask_instead.as_ref()
    }

    pub(crate) fn asks_instead_of_denying(&self, effect: &Effect, context: &Context) -> bool {
        self.ask_instead().is_some_and(|cases| (cases.applies)(effect, context))
    }
}

impl Context<'_> {
    pub(crate) fn risk(&self) -> &AtRisk {
        (self.at_risk)()
    }
}
