//! Cursor runs the entries in the user's and the project's settings for Claude Code, each under its own name for
//! the event.

use super::Cursor;
use crate::borrowing::{Borrowing, Source, StartedEntries, entries_in, matches_tool};
use crate::claude::Claude;
use crate::{Agent, Environment, Event};

impl Borrowing for Cursor {
    fn started_entries(
        &self,
        event: &Event,
        source: Source,
        environment: &dyn Environment,
    ) -> StartedEntries {
        let (Some(wiring), Some(name)) = (Claude.wiring(), event.name.as_deref()) else {
            return StartedEntries::default();
        };
        let mut files = Vec::from_iter(environment.home().map(|home| home.join(".claude/settings.json")));
        // Nothing shows whether Cursor trusts the project, so a plugin does not count on its entries.
        if let Some(project) = event.session_dir.as_deref().filter(|_| source == Source::Settings) {
            files.extend(wiring.project_paths(project));
            files.dedup();
        }
        let claude_event = if name == "beforeSubmitPrompt" { "UserPromptSubmit" } else { name };
        let tool_names = event.call().map(|call| tool_names(&call.tool)).unwrap_or_default();
        let mut borrowed = entries_in(&files, wiring, environment);
        borrowed.retain(|entry| {
            entry.event.eq_ignore_ascii_case(claude_event)
                && !entry.is_misplaced()
                && matches_tool(entry, &tool_names)
        });
        StartedEntries { own: Vec::new(), borrowed }
    }
}

/// Cursor translates two of Claude Code's names in a matcher.
fn tool_names(tool: &str) -> Vec<&str> {
    match tool {
        "Shell" => vec![tool, "Bash"],
        "Write" => vec![tool, "Edit"],
        _ => vec![tool],
    }
}
