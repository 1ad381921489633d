//! Claude Code drops a hook that stalls, and lets the call run. So if ours stalls, on a dead mount say, another
//! thread answers for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ccaudit_claude::{HookEvent, Reply};

use crate::output::Stdout;

/// Does the work, or else prints `fallback` and ends the process.
pub(super) fn within<T>(
    patience: Duration,
    fallback: &Reply,
    event: &HookEvent,
    work: impl FnOnce() -> T,
) -> T {
    let fallback = fallback.to_json(event).unwrap_or_default();
    let is_settled = Arc::new(AtomicBool::new(false));
    let watched = is_settled.clone();
    let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        std::thread::sleep(patience);
        if !watched.swap(true, Ordering::SeqCst) {
            let _ = Stdout::print_all(&format!("{fallback}\n"));
            std::process::exit(0);
        }
    });
    let result = work();
    while is_settled.swap(true, Ordering::SeqCst) {
        std::thread::park();
    }
    result
}
