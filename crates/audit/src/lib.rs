//! Audits: load a plan from `.ccaudit/`, schedule its checks, run them and report their outcomes.

mod capacity;
mod judge;
mod load;
pub mod mcp;
mod outcome;
mod plan;
mod project;
mod run;
mod schedule;
mod scratch;
mod settings;
mod shell;
mod text;

pub use load::load;
pub use outcome::{Outcome, Skip, Tally, Verdict};
pub use plan::{Check, Kind, Plan, Policy};
pub use project::Project;
pub use run::{Context, Event, Hook, Report, run};
pub use settings::Settings;
pub use text::keep_ends;
