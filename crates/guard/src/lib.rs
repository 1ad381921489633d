//! The guard decides whether an agent's tool call is dangerous. It never runs any part of a call.
//!
//! A call is first turned into effects, such as "deletes this folder". Rules judge the effects, and the
//! strictest answer becomes the verdict. [`Guard`] is the entry point.

mod analysis;
mod arguments;
mod assessment;
mod changes;
mod code;
mod content;
mod effect;
mod guard;
mod language;
mod limits;
mod places;
mod printing;
mod programs;
mod redaction;
mod response;
mod risk;
mod rule;
mod rules;
mod saving;
mod settings;
mod shell;
mod shell_ast;
mod surroundings;
mod tools;
mod value;
mod verdict;
mod wildcard;
mod windows;
mod world;

pub use assessment::Assessment;
pub use guard::{Coverage, FileScanner, Guard, ScannedFile};
pub use printing::SecretPrinting;
pub use redaction::{Screened, screen_output, screen_prompt};
pub use response::Response;
pub use risk::{AtRisk, FileAtRisk, GitState, UnknownCause};
pub use rule::{AskInstead, Rule, Severity};
pub use saving::Losses;
pub use settings::{Origin, Owner, Settings, suggest_rule};
pub use shell::{NeededPrograms, needed_programs, reach_of};
pub use surroundings::{Surroundings, UNATTENDED_VARIABLE, means_unattended};
pub use verdict::{Changes, Finding, Verdict};
pub use world::{FileFacts, FileKind, Machine, NewText, Status, Uncommitted, World, posix_path};
