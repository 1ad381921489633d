//! Claude Code.

mod answers;
mod doctor;
mod events;
mod judge;
mod login;
pub mod managed;
mod modes;
mod obstacles;
mod protection;
mod replies;
pub mod settings;
mod tools;
mod transcript;
mod wiring;

use std::path::PathBuf;

use serde_json::Value;

pub(crate) use judge::ClaudeJudge;
pub use tools::{is_known_tool, is_shell_tool};
pub use transcript::Script;

use crate::judge::Judge;
use crate::payload::Payload;
use crate::protection::Protection;
use crate::transcript::Transcripts;
use crate::wiring::Wiring;
use crate::worktrees::Worktrees;
use crate::{Agent, Capabilities, Environment, Event, Reply};

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            can_ask: true,
            can_notify_user: true,
            can_warn_model: true,
            block_limit: Some(8),
            unguarded_calls: &["Reading a file that you name with `@`", "A command that you type after `!`"],
            unredacted_output: &["The output of a command that fails", "Files that you name with `@`"],
            tested_version: Some("2.1.358"),
        }
    }

    fn protection(&self) -> &'static Protection {
        &protection::PROTECTION
    }

    fn config_dir(&self, environment: &dyn Environment) -> Option<PathBuf> {
        environment.path("CLAUDE_CONFIG_DIR").or_else(|| Some(environment.home()?.join(".claude")))
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CODE_SESSION_ID")
    }

    fn worktrees(&self) -> Option<&'static Worktrees> {
        Some(&Worktrees {
            folders: &[".claude/worktrees", ".claude/worktree"],
            subagent_prefix: Some("agent-"),
        })
    }

    /// The other agents copy Claude Code's payloads and add fields of their own, so no field identifies Claude Code.
    fn is_sender_of(&self, _: &Payload) -> bool {
        false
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
        Some(&wiring::ClaudeWiring)
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts> {
        Some(&transcript::ClaudeTranscripts)
    }

    fn judge(&self) -> Option<&'static dyn Judge> {
        Some(&ClaudeJudge)
    }
}
