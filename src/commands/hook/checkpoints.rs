//! Takes checkpoints for `ccaudit hook`.

use std::path::Path;
use std::time::Duration;

use ccaudit_agent::{Event, EventKind, Operation, Reply, ToolCall};
use ccaudit_checkpoint::{FilePath, NewCall, Recorder, SavedCall};
use ccaudit_guard::{Losses, Verdict};
use ccaudit_sys::files::native_form;

use crate::checkpoint_setup::{self, SessionCheckpoints};
use crate::watchdog;

pub(super) const TIMEOUT: Duration = Duration::from_secs(25);
const MAX_FILES_IN_UNDO_COMMAND: usize = 5;

/// Saves the files that a call may change. Then updates the verdict: a loss that was saved is less serious than one
/// that was not.
pub(super) fn before_call(event: &Event, call: &ToolCall, verdict: &mut Verdict, reply: &mut Reply) {
    let Some(scope) = WriteScope::of(call) else { return };
    let Some(mut checkpoints) = SessionCheckpoints::for_event(event) else { return };
    // A worktree's checkpoints are looked up by its folder, so they cannot undo the removal of that folder.
    let losses = verdict.savable_losses().filter(|_| !call.operations.contains(&Operation::DiscardWorktree));
    let at_risk = losses.iter().flat_map(|losses| losses.only_copies.iter().chain(&losses.discarded));
    let new = NewCall {
        key: &key(call),
        turn_id: event.turn_id.as_deref().filter(|_| event.subagent_id.is_none()),
        command: &describe_call(call, &checkpoints.store().project),
        paths: verdict.changes.paths.iter().chain(at_risk).map(|path| native_form(path)).collect(),
        may_change_any_file: scope == WriteScope::AnyFile,
        changes_unnamed_files: verdict.changes.has_unknown_paths,
        outside_effects: verdict.changes.outside_effects.clone(),
    };
    match (checkpoints.run(|recorder| recorder.before_call(new)), losses) {
        (Ok(Some(saved)), Some(losses)) => update_verdict(&losses, &saved, &mut checkpoints, verdict),
        (Err(error), Some(_)) => verdict.ask_because_save_failed(&error),
        (Ok(None), _) | (_, None) => {}
    }
    checkpoints.finish(reply);
}

fn update_verdict(
    losses: &Losses,
    saved: &SavedCall,
    checkpoints: &mut SessionCheckpoints,
    verdict: &mut Verdict,
) {
    let stored = |paths: &[String]| -> Vec<FilePath> {
        paths.iter().map(|path| checkpoints.store().path_of(&native_form(path))).collect()
    };
    let (only_copies, discarded) = (stored(&losses.only_copies), stored(&losses.discarded));
    if let Some(cause) = only_copies.iter().find_map(|path| saved.left_out(path)) {
        return verdict.ask_because_save_failed(&cause);
    } else if !losses.is_complete {
        return verdict.ask_because_save_failed("the guard could not list them all");
    }
    let discards_only_own_work = !discarded.is_empty()
        && discarded.iter().all(|path| saved.left_out(path).is_none())
        && checkpoints.run(|recorder| recorder.has_written_alone(&discarded, saved)) == Ok(true);
    // The guard lets the agent run `undo` if the command names its files.
    let files: Vec<&String> = losses.only_copies.iter().chain(&losses.discarded).collect();
    let named = if files.len() <= MAX_FILES_IN_UNDO_COMMAND { &files[..] } else { &[] };
    let quoted = shlex::try_join(named.iter().map(|file| file.as_str())).unwrap_or_default();
    let command = format!("ccaudit undo --yes --step {} {quoted}", saved.step_id);
    verdict.note_saved(command.trim_end(), discards_only_own_work);
}

/// Handles every event except the one before a call, which [`before_call`] handles.
pub(super) fn on_other_event(event: &Event, reply: &mut Reply) {
    let work = |recorder: &mut Recorder| match &event.kind {
        EventKind::Prompt(prompt) if prompt.is_typed => {
            recorder.at_prompt(event.turn_id.as_deref(), prompt.content.as_str().unwrap_or_default())
        }
        EventKind::Prompt(_) => recorder.at_automatic_prompt(event.turn_id.as_deref()),
        EventKind::AfterCall(call, _) => recorder.after_call(&key(call)),
        EventKind::Stop(_) if !checkpoint_setup::is_end_of_turn(event) => recorder.save_progress(),
        _ => recorder.at_stop(),
    };
    let has_work = match &event.kind {
        EventKind::AfterCall(call, _) => WriteScope::of(call).is_some(),
        // A refused prompt starts no turn.
        EventKind::Prompt(_) => reply.block.is_none(),
        EventKind::Stop(_) => true,
        EventKind::CutOff(_) => event.subagent_id.is_none(),
        _ => false,
    };
    if !has_work {
        return;
    }
    let Some(mut checkpoints) = SessionCheckpoints::for_event(event) else { return };
    // A watchdog costs a thread, and is needed only where a stall would lose a reply, such as a redaction.
    let _ = if *reply == Reply::default() {
        checkpoints.run(work)
    } else {
        watchdog::within(TIMEOUT, reply, event, || checkpoints.run(work))
    };
    checkpoints.finish(reply);
}

/// Which files a call can change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WriteScope {
    /// Only the files that the call names, if any. It may also have effects outside this machine.
    NamedFiles,
    AnyFile,
}

impl WriteScope {
    /// `None` for a call that only reads.
    fn of(call: &ToolCall) -> Option<Self> {
        let of_operation = |operation: &Operation| match operation {
            Operation::Read(_) | Operation::Search { .. } | Operation::Send { .. } | Operation::Delegate => {
                None
            }
            Operation::Write { .. }
            | Operation::Edit { .. }
            | Operation::NotebookCell { .. }
            | Operation::Delete(_)
            | Operation::Move { .. }
            | Operation::Publish { .. } => Some(Self::NamedFiles),
            Operation::Shell(_)
            | Operation::PowerShell(_)
            | Operation::External { .. }
            | Operation::DiscardWorktree
            | Operation::TooLarge
            | Operation::ChangeUnknownFiles => Some(Self::AnyFile),
        };
        call.operations.iter().filter_map(of_operation).max()
    }
}

/// Identifies a call from its start to its end. The subject is included because some agents give calls no id.
fn key(call: &ToolCall) -> String {
    format!("{} {}", call.id.as_deref().unwrap_or_default(), call.subject().unwrap_or_default())
}

fn describe_call(call: &ToolCall, project: &Path) -> String {
    match (call.command(), call.subject()) {
        (Some(command), _) => command.to_owned(),
        (None, Some(subject)) if subject != call.tool => {
            let path = Path::new(subject);
            format!("{} {}", call.tool, path.strip_prefix(project).unwrap_or(path).display())
        }
        (None, _) => call.tool.clone(),
    }
}
