//! Checkpoints: what each of an agent's calls did to the files, and the content that it takes to undo that.
//!
//! A hook has about a millisecond, so a call only saves the files that it names, and adds a line to the
//! [call log](call_log). Now and then a [checkpoint](checkpoint) scans the whole project, compares it with the
//! [index](index), [gives each change to its call](attribution), and adds the result to the [history](history),
//! which is all that [undo](undo) reads.

mod attribution;
mod call_log;
mod checkpoint;
mod history;
mod index;
mod json_lines;
mod listing;
mod moment;
mod objects;
mod path;
mod prune;
mod recorder;
mod scan;
mod session;
mod settings;
mod spelling;
mod staged_name;
mod state;
mod state_files;
mod store;
mod turn_name;
mod undo;

pub use checkpoint::Notice;
pub use history::{Step, Turn, net_changes};
pub use moment::Moment;
pub use path::FilePath;
pub use recorder::{NewCall, Recorder, SavedCall};
pub use settings::Settings;
pub use state::{Change, Content, ContentId, FileState, LeftOut, State};
pub use store::Store;
pub use undo::{Action, Failure, KeepReason, Kept, Outcome, Plan, Selection};
