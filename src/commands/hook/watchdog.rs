//! A hook that stalls is dropped, and the call runs. So if ours stalls, on a dead mount say, this asks instead.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ccaudit_claude::{HookEvent, Reply};

use crate::output::Stdout;

const PATIENCE: Duration = Duration::from_secs(20);

static IS_ANSWERED: AtomicBool = AtomicBool::new(false);

pub(super) fn watch(event: &HookEvent, judge: impl FnOnce() -> Reply) -> Reply {
    let reason =
        "ccaudit guard [too-complex]: this call could not be judged in time. Split it into smaller calls.";
    let fallback =
        Reply { ask: Some(reason.to_owned()), ..Reply::default() }.to_json(event).unwrap_or_default();
    let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        std::thread::sleep(PATIENCE);
        if !IS_ANSWERED.swap(true, Ordering::SeqCst) {
            let _ = Stdout::print_all(&format!("{fallback}\n"));
            std::process::exit(0);
        }
    });
    let reply = judge();
    while IS_ANSWERED.swap(true, Ordering::SeqCst) {
        std::thread::park();
    }
    reply
}
