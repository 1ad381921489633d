//! Prevents duplicate work when one agent runs hooks that were installed for another. For example, Copilot also runs
//! ("borrows") the hooks in Claude Code's settings.
//!
//! An entry that was written for the running agent always does its work, and a borrowed entry then does nothing. If
//! several borrowed entries have the same work, the first to start does it.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::Context;
use ccaudit_agent::borrowing::{Borrowing, Source, StartedEntries};
use ccaudit_agent::wiring::{HookEntry, Jobs};
use ccaudit_agent::{Agent, DEFAULT_AGENT, Event, EventKind, Reply};
use ccaudit_git::Handover;
use ccaudit_sys::{files, hash};
use serde_json::json;
use serde_json::value::RawValue;

use crate::cli::RunArguments;
use crate::hook_support::hook_input;
use crate::output::Stdout;
use crate::{environment, state};

/// An event that an agent has sent to a hook which was written for another.
pub(crate) struct BorrowedHook {
    borrowing: &'static dyn Borrowing,
    entries: StartedEntries,
    event_key: String,
    is_before_call: bool,
    /// The event's call has no id, so another call may have the very same payload.
    may_have_duplicate: bool,
}

impl BorrowedHook {
    /// `None` if the event comes from the agent that the hook was written for, or from one that borrows no hooks.
    pub(crate) fn detect(
        event: &Event,
        payload: &[u8],
        written_for: &dyn Agent,
        source: Source,
    ) -> Option<Self> {
        let borrowing = event.agent.borrowing().filter(|_| event.agent.name() != written_for.name())?;
        Some(Self {
            borrowing,
            entries: borrowing.started_entries(event, source, &environment::Process),
            event_key: event_key(payload, borrowing),
            is_before_call: matches!(event.kind, EventKind::BeforeCall(_)),
            may_have_duplicate: event.call().is_some_and(|call| call.id.is_none()),
        })
    }

    /// The jobs that this process must do. One process does all of them, so that the guard's verdict reaches the
    /// trail.
    pub(crate) fn jobs_left(&self, jobs: Jobs) -> Jobs {
        let borrowed: Vec<Jobs> = self.entries.borrowed.iter().filter_map(HookEntry::jobs).collect();
        if borrowed.is_empty() {
            return jobs;
        }
        let left = without(borrowed.iter().copied().fold(jobs, Jobs::union), &self.entries.own);
        if left != Jobs::NONE && self.claim_position(borrowed.len(), "jobs") == 0 { left } else { Jobs::NONE }
    }

    /// The jobs that the plugin's hook must do: only those that no entry in the settings does.
    pub(crate) fn jobs_left_for_plugin(&self, jobs: Jobs) -> Jobs {
        without(without(jobs, &self.entries.own), &self.entries.borrowed)
    }

    /// Whether another process runs these checks of the audit for this event.
    pub(crate) fn is_audit_run_elsewhere(&self, arguments: &RunArguments) -> bool {
        let (audit, checks, before) =
            (&arguments.audit, &arguments.check, arguments.before.map(Handover::name));
        let does_the_same = |entry: &&HookEntry| {
            entry.runs_audit(audit) && entry.chosen_checks() == *checks && entry.before().as_deref() == before
        };
        let count = |entries: &[HookEntry]| entries.iter().filter(does_the_same).count();
        let borrowed = count(&self.entries.borrowed);
        borrowed > 0
            && (count(&self.entries.own) > 0
                || self.claim_position(borrowed, &format!("audit {audit} {checks:?} {before:?}")) > 0)
    }

    /// Makes the reply consistent with those of the event's other hooks, and cleans up.
    pub(crate) fn finish(&self, reply: &mut Reply) {
        if !self.is_before_call || self.entries.borrowed.len() < 2 {
            return;
        }
        if self.may_have_duplicate {
            self.share_refusal(reply);
        }
        // After a denial, the agent skips the last hook, which would have removed the marker files.
        if reply.block.is_some() && self.borrowing.denial_skips_later_hooks() {
            self.remove_marks();
        }
    }

    /// Gives identical parallel calls the same denial or question.
    ///
    /// The agent runs one entry for all the calls before it runs the next entry, and we cannot tell which call a
    /// process belongs to. So the processes that do the work may all belong to one call. They run in sequence, so
    /// each call's last hook can read the earlier answers from a file.
    fn share_refusal(&self, reply: &mut Reply) {
        let Ok(file) = state::file("objections", &self.event_key, "json") else { return };
        let stored = state::read_json(&file);
        let (block, ask): (Option<String>, Option<String>) = stored.unwrap_or_default();
        reply.block = reply.block.take().or(block);
        reply.ask = reply.ask.take().or(ask);
        if reply.block.is_some() || reply.ask.is_some() {
            let _ = files::replace_private(&file, json!([reply.block, reply.ask]).to_string().as_bytes());
        }
    }

    /// The path that all marker files of this event share, apart from their extension.
    fn mark_stem(&self) -> Option<PathBuf> {
        state::file("claims", &self.event_key, "mark").ok()
    }

    fn remove_marks(&self) {
        let Some(stem) = self.mark_stem() else { return };
        let Some(Ok(items)) = stem.parent().map(std::fs::read_dir) else { return };
        for mark in items.flatten().map(|item| item.path()) {
            if mark.file_stem() == stem.file_stem() {
                let _ = std::fs::remove_file(mark);
            }
        }
    }

    /// The `args` of the entry that has started this process without them.
    fn dropped_arguments(&self) -> Option<Vec<String>> {
        let entries: Vec<_> =
            self.entries.borrowed.iter().filter(|entry| entry.has_argument_list()).collect();
        Some(entries.get(self.claim_position(entries.len(), "arguments"))?.words().split_off(1))
    }

    /// Gives each of the `count` processes of one event a different number, from 0. Each creates a marker file, and
    /// the last removes them all. If no marker can be created the result is 0, so that the work is never skipped.
    fn claim_position(&self, count: usize, purpose: &str) -> usize {
        if count < 2 {
            return 0;
        }
        let Some(stem) = self.mark_stem() else { return 0 };
        if stem.parent().is_none_or(|folder| files::create_private_dir(folder).is_err()) {
            return 0;
        }
        let purpose = hash::of(purpose.as_bytes());
        let marks: Vec<_> =
            (0..count).map(|place| stem.with_extension(format!("{purpose:.8}-{place}"))).collect();
        for (place, mark) in marks.iter().enumerate() {
            match std::fs::File::create_new(mark) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                Err(_) => return 0,
                Ok(_) => {}
            }
            if place + 1 == count {
                for mark in &marks {
                    let _ = std::fs::remove_file(mark);
                }
            }
            return place;
        }
        0
    }
}

/// A key that is equal for all hooks of one event, even after one of them has redacted the call's output.
fn event_key(payload: &[u8], borrowing: &dyn Borrowing) -> String {
    let Ok(mut fields) = serde_json::from_slice::<BTreeMap<String, &RawValue>>(payload) else {
        return hash::of(payload);
    };
    fields.retain(|name, _| !borrowing.replaceable_fields().contains(&name.as_str()));
    hash::of(&serde_json::to_vec(&fields).unwrap_or_default())
}

fn without(jobs: Jobs, entries: &[HookEntry]) -> Jobs {
    let taken = entries.iter().filter_map(HookEntry::jobs).fold(Jobs::NONE, Jobs::union);
    Jobs { guard: jobs.guard && !taken.guard, trail: jobs.trail && !taken.trail }
}

/// Handles `ccaudit` with no arguments. Some agents drop the `args` of a borrowed entry, so this finds the entry and
/// runs its full command. `None` if no such agent started us.
pub(crate) fn run_with_dropped_arguments() -> Option<anyhow::Result<ExitCode>> {
    let (event, payload) = hook_input::read(environment::is_in_hook(), DEFAULT_AGENT).ok()??;
    let arguments =
        BorrowedHook::detect(&event, &payload, DEFAULT_AGENT, Source::Settings)?.dropped_arguments();
    // An entry in an unknown file is most likely the guard's. `--plugin` makes it yield to the entries that we know.
    let arguments = arguments.unwrap_or_else(|| vec!["hook".to_owned(), "--plugin".to_owned()]);
    let Err(error) = run_again(&arguments, &payload) else { return Some(Ok(ExitCode::SUCCESS)) };
    // Report the failure with exit status 0, or the agent would deny every call.
    let notice =
        Reply::notice(format!("ccaudit: the hook `ccaudit {}` failed: {error:#}.", arguments.join(" ")));
    let line = notice.render(&event).unwrap_or_default();
    Some(Stdout::print_all(&format!("{line}\n")).map(|()| ExitCode::SUCCESS))
}

fn run_again(arguments: &[String], payload: &[u8]) -> anyhow::Result<()> {
    let mut child = Command::new(std::env::current_exe()?).args(arguments).stdin(Stdio::piped()).spawn()?;
    // A command that ends before it has read its input is judged by its exit status.
    let _ = child.stdin.take().context("it has no input")?.write_all(payload);
    let status = child.wait()?;
    anyhow::ensure!(status.success(), "{status}");
    Ok(())
}
