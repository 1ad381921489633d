//! At the start of a session no check runs. The gate notes how the files stand, so that a stop can tell what
//! the agent changed.

use std::error::Error;
use std::path::Path;
use std::time::SystemTime;

use ccaudit_agent::transcript::Actions;
use ccaudit_agent::{Event, StartCause};

use super::sessions::Sessions;
use super::{Host, Memory, observe};
use crate::LoadedAudit;

/// Saves the state of the files at the start of a session. After an error, the next stop may miss what the session
/// commits.
pub fn record_session_start(host: &Host, event: &Event, audit: LoadedAudit) -> Result<(), Box<dyn Error>> {
    let sessions = Sessions(host);
    let cause = event.start_cause().unwrap_or(StartCause::New);
    if let Some(mut memory) = event.session_id.as_deref().and_then(|id| sessions.load(id, None)) {
        catch_up(host, &mut memory, audit, event.transcript.as_deref())?;
        return Ok(sessions.save(event, &memory, false)?);
    }
    if cause == StartCause::Clear
        && let Some(ended) = sessions.before_clear(event)
        && let Some(mut memory) = sessions.load(&ended.id, None)
    {
        let caught_up = catch_up(host, &mut memory, audit, ended.transcript.as_deref());
        sessions.save(event, &memory.for_new_transcript(), false)?;
        return Ok(caught_up?);
    }
    // Some agents report a fork as a resume with a new id.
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

/// Assigns the changes made while the session was closed: the rest of an interrupted turn, and others' work.
fn catch_up(
    host: &Host,
    memory: &mut Memory,
    audit: LoadedAudit,
    transcript: Option<&Path>,
) -> ccaudit_git::Result<()> {
    let actions = transcript.and_then(|file| Actions::read(file).ok());
    let activity = actions.map(|actions| observe::recent_activity(host, memory, actions, &audit.tree, false));
    let mut audits = observe::other_trees(host, &audit.tree, memory, activity.as_ref());
    audits.insert(0, audit);
    memory.reopen_interrupted_turn();
    memory.begin_turn(None);
    observe::scan_trees(memory, &audits, activity.as_ref(), false)
}
