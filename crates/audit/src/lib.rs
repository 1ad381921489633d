//! Audits: load a plan from `.ccaudit/`, schedule its checks, run them and report their outcomes.

mod baseline;
mod capacity;
mod context;
mod duration;
pub mod examples;
mod finding;
mod forecast;
mod isolation;
mod judge;
mod load;
pub mod mcp;
mod outcome;
mod paths;
mod plan;
mod project;
mod run;
mod schedule;
mod scratch;
mod settings;
mod shell;
mod text;

pub use baseline::Baseline;
pub use ccaudit_git::{Base, Changes, Tree};
pub use context::{Context, Hook};
pub use duration::longest_run;
pub use finding::Finding;
pub use forecast::{Forecast, forecast};
pub use isolation::CallerEnvironment;
pub use load::{CHECK_KEYS, MANIFEST_KEYS, load};
pub use outcome::{Conclusion, Outcome, Skip, Tally, Verdict};
pub use paths::Paths;
pub use plan::{Check, Kind, Plan, Policy};
pub use project::Project;
pub use run::{Event, Report, run};
pub use settings::Settings;
pub use text::keep_ends;
