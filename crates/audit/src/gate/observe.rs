//! Gathers what the gate needs to tell whose each change is: the transcript, and the work trees.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ccaudit_agent::transcript::{Actions, Effect, FileAccess, Lag, lag};
use ccaudit_agent::{Event, worktrees};

use super::{Activity, Host, Memory};
use crate::deadline::TRANSCRIPT_TIMEOUT;
use crate::{Deadline, LoadedAudit, Project, Tree};

/// The calls up to this stop. `None` if the transcript cannot be had or does not catch up, since a call that is
/// missing would make the agent's change look like someone else's.
pub(super) fn actions_at_stop(event: &Event, deadline: Deadline) -> Option<Actions> {
    let transcript = event.transcript.as_deref()?;
    let (began, max_wait) = (Instant::now(), TRANSCRIPT_TIMEOUT.min(deadline.time_to_reply() / 4));
    loop {
        match lag(transcript, event) {
            Lag::CaughtUp => break,
            // A session that keeps no transcript has no folder for it either.
            Lag::Behind if began.elapsed() < max_wait && transcript.parent()?.exists() => {
                std::thread::sleep(Duration::from_millis(20));
            }
            Lag::Behind | Lag::Unknown => return None,
        }
    }
    let mut actions = match Actions::read(transcript) {
        Ok(actions) => actions,
        Err(error) => {
            log::debug!("{error}");
            return None;
        }
    };
    if let Some(subagent) = event.subagent_id.as_deref() {
        actions.list.retain(|action| action.subagent.as_deref() == Some(subagent));
    }
    Some(actions)
}

/// Whether the transcript, once it has caught up, shows that the agent only waits for a subagent.
pub(super) fn has_running_subagent(event: &Event) -> bool {
    let stored = event.agent.transcripts().zip(event.transcript.as_deref());
    stored.is_some_and(|(format, transcript)| format.has_running_subagent(transcript))
}

/// Whether the latest turn has made no call that could write.
pub(super) fn is_last_turn_idle(host: &Host, actions: &Actions) -> bool {
    let mut in_turn = actions.list.iter().filter(|action| action.turn == actions.last_turn);
    in_turn.all(
        |action| matches!(&action.effect, Effect::Command(line) if (host.reach_of)(line) == FileAccess::OnlyReads),
    )
}

/// What the agent may have written since the last scan.
pub(super) fn recent_activity(
    host: &Host,
    memory: &mut Memory,
    mut actions: Actions,
    tree: &Tree,
    is_stop: bool,
) -> Activity {
    actions.list.retain_mut(|action| {
        let Effect::Command(command) = &action.effect else { return true };
        let reach = (host.reach_of)(command);
        if reach == FileAccess::MayWriteLater {
            action.ended = None;
        }
        reach != FileAccess::OnlyReads
    });
    Activity::new(memory.take_recent(actions, is_stop), &all_tops(tree), &memory.tops(), &tree.top)
}

/// Loads the audit in each other work tree that the agent has worked in. Without a transcript that may be any.
pub(super) fn other_trees(
    host: &Host,
    current: &Tree,
    memory: &Memory,
    activity: Option<&Activity>,
) -> Vec<LoadedAudit> {
    let visited = memory.tops();
    let is_agents = |top: &PathBuf| match activity {
        _ if visited.contains(top) => true,
        Some(activity) => {
            activity.trees().any(|(other, agents)| other == top && !is_left_to_subagent(top, agents))
        }
        None => !worktrees::is_for_subagent(top),
    };
    let tops = all_tops(current).into_iter().filter(|top| *top != current.top).filter(is_agents);
    let audits = tops.map(|top| {
        ((host.load)(Project::find_for_hook(host.session_dir, &top, host.audit), host.audit), top)
    });
    audits.filter(|(audit, top)| audit.tree.top == *top).map(|(audit, _)| audit).collect()
}

/// Whether only a subagent worked in a tree that was made for it. That work is a proposal, until the main agent
/// takes it over.
pub(super) fn is_left_to_subagent(top: &Path, agents: &BTreeSet<Option<String>>) -> bool {
    worktrees::is_for_subagent(top) && !agents.contains(&None)
}

/// Brings the memory up to date with the files of these trees.
pub(super) fn scan_trees(
    memory: &mut Memory,
    audits: &[LoadedAudit],
    activity: Option<&Activity>,
    is_stop: bool,
) -> ccaudit_git::Result<()> {
    let trees: Vec<&Tree> = audits.iter().map(|audit| &audit.tree).collect();
    memory.observe(&trees, activity, is_stop)
}

fn all_tops(tree: &Tree) -> Vec<PathBuf> {
    match &tree.git {
        Some(git) => git.work_trees().into_iter().map(|other| other.top).collect(),
        None => vec![tree.top.clone()],
    }
}
