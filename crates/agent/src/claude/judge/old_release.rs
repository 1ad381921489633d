//! Keeps a judge from reading files on a release of Claude Code that cannot hide secrets from it.
//!
//! Our redaction hook is a program with `args`, which older releases do not know, so the hook would never run there.
//! Asking for the version first would cost every check a process. Instead, a hook entry stops only those releases
//! before their first request, and the first record of their output tells us why the run ended.

use serde_json::{Value, json};

use crate::claude::wiring::HOOK_ARGS;
use crate::wiring::Release;

/// The tools whose output only the redaction hook screens. Our MCP server redacts its own output.
const TOOLS_NEEDING_REDACTION: [&str; 3] = ["Read", "Grep", "Bash"];

/// An entry for `UserPromptSubmit`. An old release ignores `args` and gives `command` to a shell, whose exit code 2
/// blocks the prompt. A newer release looks for a program of that name, finds none, and carries on.
pub(super) fn blocking_hook() -> Value {
    json!({ "type": "command", "command": "exit 2", "args": [] })
}

/// The error for a run whose `init` record shows an old release with tools that need redaction.
pub(super) fn error(init: &Value) -> Option<String> {
    let release = Release::find_in(init["claude_code_version"].as_str()?)?;
    let tools = init["tools"].as_array()?;
    let needs_redaction = TOOLS_NEEDING_REDACTION.iter().any(|name| tools.iter().any(|tool| tool == name));
    if !needs_redaction || !HOOK_ARGS.is_missing_in(release) {
        return None;
    }
    Some(format!(
        "Claude Code {release} is too old to hide secrets in the files that a judge reads; update it to {} or later",
        HOOK_ARGS.first_with
    ))
}
