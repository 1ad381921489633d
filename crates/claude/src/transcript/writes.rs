//! Whether the turn that has just ended wrote to files, as far as its transcript tells.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

use super::{Kind, Session, has_caught_up};
use crate::HookEvent;

const EDITORS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
const HARMLESS: [&str; 10] = [
    "Read",
    "Grep",
    "Glob",
    "WebFetch",
    "WebSearch",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "TodoWrite",
    "ToolSearch",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writes {
    None,
    /// It ran a command, say, or the transcript cannot be had.
    Maybe,
    Some,
}

/// Only files below `folder` count.
pub fn writes_in_turn(event: &HookEvent, folder: &Path) -> Writes {
    let transcript = event
        .transcript_path()
        .filter(|it| event.last_assistant_message().is_some() && has_caught_up(it, event));
    let Some(session) = transcript.and_then(|it| Session::open(it, None).ok()) else { return Writes::Maybe };
    let (mut writes, mut edits) = (Writes::Maybe, HashSet::new());
    for entry in session {
        let Ok(entry) = entry else { return Writes::Maybe };
        match (entry.kind, entry.tool.as_deref().unwrap_or_default()) {
            (Kind::Prompt, _) if entry.agent.is_none() => writes = Writes::None,
            (Kind::ToolCall, tool) if EDITORS.contains(&tool) => {
                let input: Value = serde_json::from_str(&entry.text).unwrap_or_default();
                let path =
                    input["file_path"].as_str().or(input["notebook_path"].as_str()).unwrap_or_default();
                edits.extend(
                    entry
                        .call_id
                        .filter(|_| ccaudit_sys::files::real_path(&folder.join(path)).starts_with(folder)),
                );
            }
            (Kind::ToolResult, _) if entry.call_id.is_some_and(|id| edits.contains(&id)) => {
                writes = Writes::Some;
            }
            (Kind::ToolCall, tool) if !HARMLESS.contains(&tool) => writes = writes.max(Writes::Maybe),
            // Work from an earlier turn may have gone on in the background.
            (Kind::Notice, _) if entry.text.starts_with("<task-notification>") => {
                writes = writes.max(Writes::Maybe);
            }
            _ => {}
        }
    }
    writes
}
