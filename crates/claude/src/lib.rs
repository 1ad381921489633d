//! All that ccaudit knows of Claude Code: hook events and replies, transcripts, settings and the CLI.
//!
//! Its data changes under us, so unknown events, fields and records are ignored throughout.

mod event;
pub mod headless;
pub mod hooks;
pub mod json;
mod reply;
pub mod settings;
mod tool;
pub mod transcript;
mod words;

pub use event::{AUDIT_EVENTS, EventKind, HookEvent, StartCause};
pub use reply::Reply;
pub use tool::{Replacement, SHELL_TOOLS, ToolCall};
pub use words::UserAnswer;
