//! Counts how often an audit has sent the agent back in this turn. Claude Code's own limit is no help: any
//! tool call resets it.

use std::io;

use ccaudit_claude::HookEvent;

use crate::output::text::count;
use crate::state;

/// Uses up one of the turn's blocks, or says why there is none left.
pub(super) fn claim(event: &HookEvent, audit: &str, max_blocks: usize) -> Result<(), String> {
    if max_blocks == 0 {
        return Err("`maxBlocks` is 0, so the agent was not sent back".to_owned());
    }
    match try_claim(event, audit, max_blocks) {
        Ok(true) => Ok(()),
        Ok(false) => Err(format!("the agent was let go after {}", count(max_blocks, "attempt"))),
        // With no memory, only the first block of a turn is sure to be within the limit.
        Err(_) if !event.stop_hook_active() => Ok(()),
        Err(error) => Err(format!("the agent was let go because its attempts cannot be counted: {error}")),
    }
}

fn try_claim(event: &HookEvent, audit: &str, max_blocks: usize) -> io::Result<bool> {
    let session = event.session_id().ok_or_else(|| io::Error::other("the event names no session"))?;
    let file =
        state::file("blocks", &[session, event.agent_id().unwrap_or_default(), audit].join("\0"), "txt")?;
    let turn = event.prompt_id().unwrap_or_default();
    let same_turn = |earlier: &str| earlier == turn && (!turn.is_empty() || event.stop_hook_active());
    let stored = std::fs::read_to_string(&file).unwrap_or_default();
    let blocks = stored
        .split_once(' ')
        .filter(|(_, earlier)| same_turn(earlier))
        .and_then(|(it, _)| it.parse().ok())
        .unwrap_or(0);
    if blocks < max_blocks {
        ccaudit_sys::files::replace_private(&file, format!("{} {turn}", blocks + 1).as_bytes())?;
    }
    Ok(blocks < max_blocks)
}
