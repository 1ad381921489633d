//! All that ccaudit knows of Claude Code: hook events and replies, transcripts, settings and the CLI.
//!
//! Its data changes under us, so unknown events, fields and records are ignored throughout.

mod event;
pub mod headless;
mod json;
mod reply;
pub mod settings;
mod tool;
pub mod transcript;

pub use event::{EventKind, HookEvent};
pub use reply::Reply;
pub use tool::{Replacement, ToolCall};
