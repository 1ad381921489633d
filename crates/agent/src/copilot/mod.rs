//! GitHub Copilot CLI.

mod borrowing;
mod events;
mod files;
mod obstacles;
mod protection;
mod replies;
mod tools;
mod transcript;
mod trust;
mod wiring;

use std::path::PathBuf;

use serde_json::Value;

use crate::borrowing::Borrowing;
use crate::payload::Payload;
use crate::protection::Protection;
use crate::transcript::Transcripts;
use crate::wiring::Wiring;
use crate::{Agent, Capabilities, Environment, Event, Reply};

pub(crate) struct Copilot;

impl Agent for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            can_ask: true,
            can_notify_user: true,
            can_warn_model: true,
            block_limit: Some(8),
            unguarded_calls: &["A command that you type after `!`"],
            unredacted_output: &[
                "The error of a call that fails",
                "The output of a background command that ends while the model does something else",
            ],
            tested_version: Some("1.0.102"),
        }
    }

    fn protection(&self) -> &'static Protection {
        &protection::PROTECTION
    }

    fn config_dir(&self, environment: &dyn Environment) -> Option<PathBuf> {
        environment.path("COPILOT_HOME").or_else(|| Some(environment.home()?.join(".copilot")))
    }

    fn is_sender_of(&self, payload: &Payload) -> bool {
        events::is_from_copilot(payload)
    }

    fn read_event(&'static self, payload: Payload, environment: &dyn Environment) -> Event {
        events::read(self, payload, environment)
    }

    fn write_reply(&self, reply: &Reply, event: &Event) -> Option<Value> {
        replies::write(reply, event)
    }

    fn audit_events(&self) -> &'static [&'static str] {
        &["Stop", "SubagentStop", "PreToolUse", "PostToolUse", "UserPromptSubmit"]
    }

    fn wiring(&self) -> Option<&'static dyn Wiring> {
        Some(&wiring::CopilotWiring)
    }

    fn borrowing(&self) -> Option<&'static dyn Borrowing> {
        Some(&Self)
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&transcript::CopilotTranscripts)
    }
}
