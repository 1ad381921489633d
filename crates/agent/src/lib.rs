//! Coding agents, in one neutral model: an [`Event`] comes in, with its [`ToolCall`], and a [`Reply`] goes out.
//!
//! Each agent has a folder, and only that folder knows the agent's names and formats. Other code asks an
//! [`Agent`] what it can do, and never which one it is. Agents' data changes under us, so unknown events, fields
//! and records are ignored throughout.

mod agent;
pub mod borrowing;
mod call;
mod capabilities;
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod event;
mod gemini;
pub mod json;
pub mod judge;
mod patch;
mod payload;
pub mod protection;
mod reply;
pub mod transcript;
pub mod wiring;
pub mod worktrees;

pub use agent::{AGENTS, Agent, DEFAULT_AGENT, Environment, NoEnvironment, agent_named};
pub use call::{Operation, Replacement, ToolCall, ToolResult, UserAnswer};
pub use capabilities::Capabilities;
pub use event::{Event, EventKind, Prompt, StartCause, Stop};
pub use reply::{AUDIT_OPENING, Reply, is_our_feedback};
