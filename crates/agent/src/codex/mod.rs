//! OpenAI's Codex.

mod config;
mod events;
mod judge;
mod protection;
mod replies;
mod shell_patch;
mod tools;
mod transcript;
mod trust;
mod wiring;

use std::path::PathBuf;

use serde_json::Value;

use crate::judge::Judge;
use crate::payload::Payload;
use crate::protection::Protection;
use crate::transcript::Transcripts;
use crate::wiring::Wiring;
use crate::{Agent, Capabilities, Environment, Event, Reply};

pub(crate) struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    /// Codex takes `ask` for a mistake of the hook's, and runs the call. Only its interactive mode shows a notice.
    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            can_ask: false,
            can_notify_user: true,
            can_warn_model: true,
            block_limit: None,
            unguarded_calls: &["Text typed into a command that is still running", "Web search"],
            unredacted_output: &[
                "The output of a command that is still running",
                "The error of a patch that fails",
            ],
            tested_version: Some("0.177.3"),
        }
    }

    fn config_dir(&self, environment: &dyn Environment) -> Option<PathBuf> {
        environment.path("CODEX_HOME").or_else(|| Some(environment.home()?.join(".codex")))
    }

    fn protection(&self) -> &'static Protection {
        &protection::PROTECTION
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("CODEX_SESSION_ID")
    }

    fn is_sender_of(&self, payload: &Payload) -> bool {
        events::is_from_codex(payload)
    }

    fn read_event(&'static self, payload: Payload, environment: &dyn Environment) -> Event {
        events::read(self, payload, environment)
    }

    fn write_reply(&self, reply: &Reply, event: &Event) -> Option<Value> {
        replies::write(reply, event)
    }

    fn audit_events(&self) -> &'static [&'static str] {
        &events::AUDIT_EVENTS
    }

    fn wiring(&self) -> Option<&'static dyn Wiring> {
        Some(&wiring::CodexWiring)
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&transcript::CodexTranscripts)
    }

    fn judge(&self) -> Option<&'static dyn Judge> {
        Some(&judge::CodexJudge)
    }
}
