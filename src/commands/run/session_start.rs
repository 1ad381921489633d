//! At the start of a session no check runs. The gate notes how the files stand, so that a stop can tell what
//! the agent changed.

use std::path::Path;
use std::time::SystemTime;

use ccaudit_agent::transcript::Actions;
use ccaudit_agent::{Event, Reply, StartCause};
use ccaudit_audit::Hook;
use ccaudit_audit::gate::Memory;

use super::sessions::Sessions;
use super::{hook_place, observe};
use crate::audit_setup::AuditSetup;
use crate::output::text::printable_line;
use crate::unloaded_gates;

pub(super) fn reply(name: &str, hook: &Hook) -> Reply {
    let mut reply = Reply::default();
    // A mistake in the audit is told at the first stop.
    if hook.event.start_cause() != Some(StartCause::Compaction)
        && hook.event.session_id.as_deref().is_some()
        && let Ok(project) = hook_place::project(name, Some(hook))
    {
        let sessions = Sessions { audit: name, session_dir: &hook_place::session_dir(Some(hook)) };
        if let Err(error) = remember(&sessions, &hook.event, AuditSetup::load(Ok(project), name)) {
            reply.add_notice(printable_line(&format!(
                "ccaudit: audit `{name}` may miss what this session commits: {error}. Mend that, and start a new session."
            )));
        }
    }
    if let Some(notice) = unloaded_gates::notice(&hook.event) {
        reply.add_notice(notice);
    }
    reply
}

fn remember(sessions: &Sessions, event: &Event, audit: AuditSetup) -> anyhow::Result<()> {
    let cause = event.start_cause().unwrap_or(StartCause::New);
    if let Some(mut memory) = event.session_id.as_deref().and_then(|id| sessions.load(id, None)) {
        catch_up(sessions, &mut memory, audit, event.transcript.as_deref())?;
        return Ok(sessions.save(event, &memory, false)?);
    }
    if cause == StartCause::Clear
        && let Some(ended) = sessions.before_clear(event)
        && let Some(mut memory) = sessions.load(&ended.id, None)
    {
        let caught_up = catch_up(sessions, &mut memory, audit, ended.transcript.as_deref());
        sessions.save(event, &memory.for_new_transcript(), false)?;
        return Ok(caught_up?);
    }
    // Older releases of Claude Code report a fork as a resume with a new id.
    let is_fork = matches!(cause, StartCause::Fork | StartCause::Resume);
    match Memory::starting_now(&audit.tree) {
        Ok(mut memory) => {
            if let Some(work) = memory.work_mut(&audit.tree.top) {
                work.changed_audit_files(&audit.plan, &audit.project, &audit.tree);
            }
            Ok(sessions.save(event, &memory, is_fork)?)
        }
        // Outside git, every check then runs on all files, and nothing is missed.
        Err(_) if audit.tree.git.is_none() => Ok(()),
        Err(error) => {
            sessions.save(event, &Memory::started_at(Some(SystemTime::now())), is_fork)?;
            Err(error.into())
        }
    }
}

/// Sorts out what changed while the session was away: the rest of a turn that was cut off, and others' work.
fn catch_up(
    sessions: &Sessions,
    memory: &mut Memory,
    audit: AuditSetup,
    transcript: Option<&Path>,
) -> ccaudit_git::Result<()> {
    let actions = transcript.and_then(|file| Actions::read(file).ok());
    let activity = actions.map(|actions| observe::recent_activity(memory, actions, &audit.tree, false));
    let mut audits =
        observe::other_trees(sessions.audit, sessions.session_dir, &audit.tree, memory, activity.as_ref());
    audits.insert(0, audit);
    memory.reopen_cut_off_turn();
    memory.begin_turn(None);
    observe::look(memory, &audits, activity.as_ref(), false)
}
