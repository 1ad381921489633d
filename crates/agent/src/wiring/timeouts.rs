//! The two time limits of an audit's hook: the agent's `timeout`, and our own `--deadline`.
//!
//! An agent drops a hook at its `timeout` without a word. `--deadline` tells us that number, so that we can
//! answer in time. The two must agree, and must leave room for the audit's checks.

use std::time::Duration;

use super::HookEntry;

/// No hook is installed with less than this.
pub const MIN_SECONDS: u64 = 600;
/// Extra time for a hook's work besides running checks, such as finding what changed.
const MARGIN_SECONDS: u64 = 60;
/// The `timeout` of a check that sets none.
const DEFAULT_CHECK_SECONDS: u64 = 300;
/// A JavaScript timer of more than 2^31 milliseconds fires at once.
const MAX_SECONDS: u64 = 2_000_000;

/// The timeout for an audit whose checks can take `longest_run`. It is no lower than any limit in `present`.
pub fn to_install<'a>(longest_run: Duration, present: impl IntoIterator<Item = &'a HookEntry>) -> u64 {
    let mut seconds = (whole_seconds(longest_run) + MARGIN_SECONDS).clamp(MIN_SECONDS, MAX_SECONDS);
    for entry in present {
        for limit in [entry.timeout(), deadline(entry)].into_iter().flatten() {
            seconds = seconds.max(whole_seconds(limit));
        }
    }
    seconds
}

/// The problem with an entry's time limits, in words that follow "the hook".
pub fn problem(entry: &HookEntry, longest_run: Duration) -> Option<String> {
    let default_timeout = entry.wiring.default_timeout(&entry.event);
    let timeout = whole_seconds(entry.timeout().unwrap_or(default_timeout));
    let given_deadline = deadline(entry).map(whole_seconds);
    let deadline = given_deadline.unwrap_or(default_timeout.as_secs());
    let needed = whole_seconds(longest_run).min(MAX_SECONDS);
    let our_limit = match given_deadline {
        Some(seconds) => format!("`--deadline {seconds}`"),
        None => format!("no `--deadline`, so ccaudit counts on {deadline} s"),
    };
    if deadline > timeout {
        let agent = entry.wiring.agent().title();
        return Some(format!("is dropped by {agent} after {timeout} s, but has {our_limit}"));
    }
    // In a longer command, the rest of the time may be meant for the other programs.
    let shares_its_time = entry.runs_other_programs();
    // A `--deadline` a little below the `timeout` is a margin of the user's own.
    if timeout - deadline > MARGIN_SECONDS && !shares_its_time {
        return Some(format!("has a `timeout` of {timeout} s, but {our_limit}"));
    }
    // A prompt's hook gets less time by default than one check does. That is not reported unless the user has set a
    // limit.
    let is_all_default =
        entry.timeout().is_none() && given_deadline.is_none() && needed <= DEFAULT_CHECK_SECONDS;
    if deadline < needed && !is_all_default {
        return Some(format!("ends after {deadline} s, but the audit's checks may take {needed} s"));
    }
    None
}

fn deadline(entry: &HookEntry) -> Option<Duration> {
    let seconds = entry.run_command().values_of("--deadline").first()?.parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

fn whole_seconds(duration: Duration) -> u64 {
    duration.as_secs().saturating_add(u64::from(duration.subsec_nanos() > 0))
}
