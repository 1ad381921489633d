//! An agent drops a hook that stalls, and lets the call run. So if ours stalls, on a dead mount say, another
//! thread answers for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ccaudit_agent::{Event, Reply};

use crate::output::Stdout;

/// How long the process lives on after a fallback, for the sake of its record.
const TIME_TO_RECORD: Duration = Duration::from_secs(2);

/// The guard's limit on nesting counts on as much stack as the main thread has.
const MAIN_STACK_BYTES: usize = 8 << 20;

/// Does the work, or else prints `fallback` and ends the process.
pub(crate) fn within<T>(patience: Duration, fallback: &Reply, event: &Event, work: impl FnOnce() -> T) -> T {
    within_or_record(patience, fallback, event, || {}, work)
}

/// As [`within`], but calls `record_fallback` once the fallback is printed.
pub(crate) fn within_or_record<T>(
    patience: Duration,
    fallback: &Reply,
    event: &Event,
    record_fallback: impl FnOnce() + Send + 'static,
    work: impl FnOnce() -> T,
) -> T {
    let fallback = fallback.render(event).unwrap_or_default();
    let is_settled = Arc::new(AtomicBool::new(false));
    let watched = is_settled.clone();
    let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        std::thread::sleep(patience);
        if !watched.swap(true, Ordering::SeqCst) {
            let _ = Stdout::print_all(&format!("{fallback}\n"));
            // What stalled the work may stall the record too, so that gets a thread of its own.
            let (is_done, done) = std::sync::mpsc::channel();
            let _ = std::thread::Builder::new().spawn(move || {
                record_fallback();
                let _ = is_done.send(());
            });
            let _ = done.recv_timeout(TIME_TO_RECORD);
            std::process::exit(0);
        }
    });
    let result = work();
    while is_settled.swap(true, Ordering::SeqCst) {
        std::thread::park();
    }
    result
}

/// For a step that the answer can do without. `None` if it stalls, and then it is left behind.
pub(crate) fn attempt<T: Send + 'static>(
    patience: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::Builder::new().stack_size(MAIN_STACK_BYTES).spawn(move || sender.send(work()).ok()).ok()?;
    receiver.recv_timeout(patience).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_stalls_is_left_behind() {
        assert_eq!(attempt(Duration::from_secs(60), || 1), Some(1));
        assert_eq!(attempt(Duration::from_millis(1), || std::thread::sleep(Duration::from_secs(60))), None);
    }

    /// The watchdog ends its process, so the test starts a copy of itself to stall.
    #[test]
    fn work_that_stalls_is_answered_for() {
        let event = Event::parse(
            br#"{"hook_event_name":"PreToolUse"}"#,
            ccaudit_agent::DEFAULT_AGENT,
            &ccaudit_agent::NoEnvironment,
        )
        .unwrap();
        let fallback = Reply { ask: Some("stalled".to_owned()), ..Reply::default() };
        if std::env::var_os("STALL").is_some() {
            within(Duration::ZERO, &fallback, &event, || std::thread::sleep(Duration::from_secs(60)));
            panic!("the watchdog did not end the process");
        }
        let mut copy = std::process::Command::new(std::env::current_exe().unwrap());
        let output = copy.arg("work_that_stalls").env_clear().env("STALL", "1").output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success() && said.ends_with(&(fallback.render(&event).unwrap() + "\n")),
            "{said}"
        );
    }
}
