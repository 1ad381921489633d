//! Gemini CLI.

mod events;
mod protection;
mod replies;
mod tools;
mod transcript;
mod trust;
mod wiring;

use std::path::PathBuf;

use serde_json::Value;

use crate::payload::Payload;
use crate::protection::Protection;
use crate::transcript::Transcripts;
use crate::wiring::Wiring;
use crate::{Agent, Capabilities, Environment, Event, Reply};

pub(crate) struct Gemini;

impl Agent for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    /// Gemini CLI supports `ask`, but quits or hangs on it without a terminal, and no payload says whether there is
    /// one. An `ask` would also turn the user's own deny rule into a prompt.
    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            can_ask: false,
            can_notify_user: true,
            can_warn_model: false,
            block_limit: None,
            unguarded_calls: &["Reading a file that you name with `@`"],
            unredacted_output: &["Files that you name with `@`"],
            tested_version: Some("0.72.0"),
        }
    }

    fn protection(&self) -> &'static Protection {
        &protection::PROTECTION
    }

    fn config_dir(&self, environment: &dyn Environment) -> Option<PathBuf> {
        Some(environment.path("GEMINI_CLI_HOME").or_else(|| environment.home())?.join(".gemini"))
    }

    fn is_sender_of(&self, payload: &Payload) -> bool {
        events::is_from_gemini(payload)
    }

    fn read_event(&'static self, payload: Payload, environment: &dyn Environment) -> Event {
        events::read(self, payload, environment)
    }

    fn write_reply(&self, reply: &Reply, event: &Event) -> Option<Value> {
        replies::write(reply, event)
    }

    fn audit_events(&self) -> &'static [&'static str] {
        &["AfterAgent", "BeforeTool", "AfterTool", "BeforeAgent"]
    }

    fn wiring(&self) -> Option<&'static dyn Wiring> {
        Some(&wiring::GeminiWiring)
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&transcript::GeminiTranscripts)
    }
}
