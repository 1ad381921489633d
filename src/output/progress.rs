//! A progress line for slow commands.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::environment;

const INTERVAL: Duration = Duration::from_millis(100);

/// One line on standard error, erased on drop. It appears only on a terminal, and only if the work is slow.
pub(crate) struct Progress {
    doing: &'static str,
    /// `None` off a terminal.
    last_drawn: Option<Instant>,
    is_shown: bool,
}

impl Progress {
    pub(crate) fn new(doing: &'static str) -> Self {
        let has_screen = io::stderr().is_terminal() && !environment::is_dumb_terminal();
        Self { doing, last_drawn: has_screen.then(Instant::now), is_shown: false }
    }

    pub(crate) fn show(&mut self, done: usize, total: usize) {
        if self.last_drawn.is_some_and(|time| time.elapsed() >= INTERVAL) {
            super::to_stderr(&format!(
                "\r\x1b[K{} {done} of {total} ({}%)",
                self.doing,
                done * 100 / total.max(1)
            ));
            (self.last_drawn, self.is_shown) = (Some(Instant::now()), true);
        }
    }

    pub(crate) fn wipe(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            super::to_stderr("\r\x1b[K");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.wipe();
    }
}
