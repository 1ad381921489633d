//! Runs the user's `notify` command when a turn ends in anything but a pass.
//!
//! The hook must not wait for it. So the hook writes a ticket file, and starts a detached `ccaudit notify` that reads
//! it.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use ccaudit_config::Problems;
use ccaudit_sys::{Ending, Supervisor, files};
use ccaudit_trail::entry::Verdict;
use ccaudit_trail::review::Session;
use ccaudit_trail::{Damage, Observer, SessionIds};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::journal::{self, Journal, JournalData};
use super::summary::Review;
use crate::{environment, settings, state, trail_setup};

const TIMEOUT: Duration = Duration::from_mins(1);
/// How long to wait for a gate to start: briefly if no settings file names one, and longer if one does. Some agents
/// run their hooks one after another.
const TIME_FOR_UNKNOWN_GATE: Duration = Duration::from_secs(1);
const TIME_FOR_KNOWN_GATE: Duration = Duration::from_secs(20);
const TIME_FOR_ENTRY: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// What `ccaudit notify` must wait for before the verdict is final.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Wait {
    No,
    /// No gate is known, but one may be hooked where we do not look.
    ForUnknownGate,
    /// The last gate to answer will notify. This is in case one never does.
    ForGates,
    /// The turn was cut off, and the hook that records that may not live to finish.
    ForEntry,
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    /// A copy from the journal, because the agent may be in its next turn by the time the ticket is read.
    session: Session,
    events_seen: usize,
    time: Timestamp,
    wait: Wait,
}

/// The user's `notify` command. `None` if that command started this process, since it may run an agent and so cause a
/// loop. Problems in the settings are left for the guard to report.
pub(super) fn command() -> Option<String> {
    if environment::is_inside_notify() {
        return None;
    }
    settings::load::<settings::Notify>(None, &mut Problems::default()).command
}

pub(super) fn start(notes: &JournalData, wait: Wait) {
    if command().is_none() {
        return;
    }
    let ticket = Ticket {
        session: notes.session.clone(),
        events_seen: notes.events_seen,
        time: Timestamp::now(),
        wait,
    };
    let hand_over = || -> io::Result<()> {
        let file = state::file("tickets", &format!("{} {}", ticket.time, std::process::id()), "json")?;
        files::create_private_dir(file.parent().unwrap_or(&file))?;
        files::write_private(&file, &serde_json::to_vec(&ticket)?)?;
        ccaudit_sys::process::start_detached(Command::new(std::env::current_exe()?).arg("notify").arg(file))
    };
    if let Err(error) = hand_over() {
        record_outcome(Err(error));
    }
}

/// `ccaudit notify`.
pub(crate) fn execute(ticket_file: &Path) -> anyhow::Result<ExitCode> {
    let ticket: Ticket = serde_json::from_slice(&fs_err::read(ticket_file)?)?;
    fs_err::remove_file(ticket_file)?;
    let Some(command) = command() else { return Ok(ExitCode::SUCCESS) };
    match review_to_send(ticket) {
        Ok(None) => {}
        Ok(Some(review)) => record_outcome(run(&command, &review)),
        Err(error) => record_outcome(Err(error)),
    }
    Ok(ExitCode::SUCCESS)
}

/// The review to send. `None` if the turn passed, is still going, or is reported by another process.
fn review_to_send(mut ticket: Ticket) -> io::Result<Option<Review>> {
    if ticket.wait == Wait::ForEntry {
        wait_for_entry(&mut ticket)?;
    } else if ticket.wait != Wait::No && !wait_for_gates(&mut ticket)? {
        return Ok(None);
    }
    let Ticket { session: noted, time, .. } = ticket;
    // If another tool's hook blocks a stop, we see the same turn end twice. The key makes sure that it is reported
    // once.
    let turn = match (noted.prompts, noted.turn_id()) {
        (0, None) => format!("{}", noted.turn_number),
        named => format!("{named:?}"),
    };
    let key = format!("notify {} {turn}", noted.id);
    let session = recorded(&noted.id, time).unwrap_or(noted);
    let review = Review::new(&session, session.judge(|_| Vec::new()), false);
    let _no_other_process = Journal::open(&session.id)?;
    Ok((review.verdict != Verdict::Passed && state::is_first_time(&key)).then_some(review))
}

fn wait_for_entry(ticket: &mut Ticket) -> io::Result<()> {
    let began = Instant::now();
    while began.elapsed() < TIME_FOR_ENTRY {
        let notes = Journal::open(&ticket.session.id)?.notes;
        if notes.events_seen != ticket.events_seen {
            break;
        } else if notes.cut_off.is_none() {
            (ticket.session, ticket.time) = (notes.session, Timestamp::now());
            break;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

/// Waits for the gates. Returns true if they never all answered, so this process must send the notification.
fn wait_for_gates(ticket: &mut Ticket) -> io::Result<bool> {
    let (id, mut since) = (ticket.session.id.clone(), Instant::now());
    loop {
        std::thread::sleep(POLL_INTERVAL);
        let running = journal::running_gates(&id)?;
        if running.try_lock().is_err() {
            running.lock()?;
            since = Instant::now();
        }
        drop(running);
        let JournalData { session, events_seen, .. } = Journal::open(&id)?.notes;
        if session.gates.is_empty() {
            if since.elapsed() > TIME_FOR_UNKNOWN_GATE {
                return Ok(true);
            }
        } else if events_seen != ticket.events_seen || !session.has_turn_ended() || session.has_all_answers()
        {
            return Ok(false);
        } else if since.elapsed() > TIME_FOR_KNOWN_GATE {
            (ticket.session, ticket.time) = (session, Timestamp::now());
            return Ok(true);
        }
    }
}

/// The session from the trail, which also knows its calls. `None` if the trail lacks the turn's end.
fn recorded(id: &str, until: Timestamp) -> Option<Session> {
    struct SilentObserver;
    impl Observer for SilentObserver {
        fn progress(&mut self, _: usize, _: usize) {}
        fn damage(&mut self, _: Damage) {}
    }
    let sessions = trail_setup::configured().ok()??.sessions(
        &SessionIds::of(id),
        Some(until),
        &environment::temp_dir(),
        &mut SilentObserver,
    );
    sessions.ok()?.next()?.ok().filter(|session| session.has_turn_ended() && session.prompts > 0)
}

/// Runs the command with the review on stdin. It runs in the home folder, so that a relative path cannot run a
/// project's file.
fn run(line: &str, review: &Review) -> io::Result<()> {
    let folder = files::private_temp_dir(&environment::temp_dir())?;
    let file = folder.path().join("review.json");
    let mut input = std::fs::File::options().read(true).write(true).create_new(true).open(file)?;
    writeln!(input, "{}", serde_json::to_string(review)?)?;
    input.rewind()?;
    let mut command = ccaudit_sys::process::command("sh");
    ccaudit_sys::process::add_shell_text(&mut command, line);
    command.env(environment::NOTIFY_VARIABLE, "1").stdin(input);
    command.current_dir(environment::home().as_deref().unwrap_or(folder.path()));
    let (mut supervisor, began) = (Supervisor::new()?, Instant::now());
    supervisor.start(0, &mut command, 300)?;
    while let Some(timeout) =
        TIMEOUT.checked_sub(began.elapsed()).filter(|_| supervisor.interrupt().is_none())
    {
        let Some(finished) = supervisor.wait(timeout)?.pop() else { continue };
        let ending = match finished.ending {
            Ending::Exited(0) => return Ok(()),
            Ending::Exited(code) => format!("it exited with {code}"),
            Ending::Signalled(signal) => format!("it was ended by {signal}"),
            Ending::NeededTerminal => "it needs a terminal".to_owned(),
        };
        return Err(io::Error::other(
            format!("{ending}: {}", finished.stderr.trim()).trim_end_matches([':', ' ']),
        ));
    }
    Err(io::Error::other("it did not finish within a minute"))
}

/// A failure is kept until the command next succeeds.
fn record_outcome(outcome: io::Result<()>) {
    let Some(file) = error_file() else { return };
    let _ = match outcome {
        Ok(()) => files::remove_if_present(&file),
        Err(error) => {
            let mut error = format!("the `notify` command failed at {:.0}: {error}", Timestamp::now());
            ccaudit_secrets::redact_in_place(&mut error);
            files::replace_private(&file, error.as_bytes())
        }
    };
}

/// The error from the command's last run, if it failed and is still configured.
pub(crate) fn last_error() -> Option<String> {
    state::read_text(&error_file()?).filter(|_| command().is_some())
}

fn error_file() -> Option<PathBuf> {
    state::path("notify-fault")
}
