//! The guard: tool call → effects → rules → verdict. It never executes any part of a call.

mod analysis;
mod arguments;
mod assessment;
mod code;
mod content;
mod effect;
mod guard;
mod language;
mod limits;
mod places;
mod powershell;
mod programs;
mod redaction;
mod response;
mod risk;
mod rules;
mod settings;
mod shell;
mod shell_ast;
mod surroundings;
mod tools;
mod value;
mod verdict;
mod wildcard;
mod world;

pub use assessment::Assessment;
pub use guard::Guard;
pub use redaction::{Screened, screen_output, screen_prompt};
pub use response::Response;
pub use risk::{AtRisk, FileAtRisk, Standing, Unknown};
pub use rules::{OnPurpose, Rule, Severity};
pub use settings::{Origin, Owner, Settings, suggest_rule};
pub use shell::reach_of;
pub use surroundings::Surroundings;
pub use verdict::{Finding, Verdict};
pub use world::{FileFacts, FileKind, Machine, NewText, Status, Uncommitted, World, spelt};
