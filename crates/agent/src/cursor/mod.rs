//! Cursor, which runs the hook entries that were written for Claude Code, and so needs none of its own.
//!
//! All of this rests on Cursor's documentation and its users' reports: it cannot be run without a login. Its
//! transcripts are not read.

mod borrowing;
mod events;
mod protection;
mod replies;
mod tools;

use std::path::PathBuf;

use serde_json::Value;

use crate::borrowing::Borrowing;
use crate::payload::Payload;
use crate::protection::Protection;
use crate::transcript::Transcripts;
use crate::{Agent, Capabilities, Environment, Event, Reply};

pub(crate) struct Cursor;

impl Agent for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    /// Cursor accepts a hook's `ask`, and then runs the call without asking.
    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            can_ask: false,
            can_notify_user: false,
            can_warn_model: false,
            block_limit: None,
            unguarded_calls: &["Tab completions", "Any tool that its docs do not list for hooks"],
            unredacted_output: &["All output but that of MCP tools"],
            tested_version: None,
        }
    }

    fn protection(&self) -> &'static Protection {
        &protection::PROTECTION
    }

    fn config_dir(&self, environment: &dyn Environment) -> Option<PathBuf> {
        Some(environment.home()?.join(".cursor"))
    }

    fn is_sender_of(&self, payload: &Payload) -> bool {
        payload.text("cursor_version").is_some() || payload.get("workspace_roots").is_array()
    }

    fn read_event(&'static self, payload: Payload, environment: &dyn Environment) -> Event {
        events::read(self, payload, environment)
    }

    fn write_reply(&self, reply: &Reply, event: &Event) -> Option<Value> {
        replies::write(reply, event)
    }

    fn audit_events(&self) -> &'static [&'static str] {
        &["stop", "subagentStop", "preToolUse", "postToolUse", "beforeSubmitPrompt"]
    }

    fn borrowing(&self) -> Option<&'static dyn Borrowing> {
        Some(&Self)
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        None
    }
}
