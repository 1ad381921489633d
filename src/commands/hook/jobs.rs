//! The hook's two jobs, and how each is wired.

use ccaudit_agent::claude::hooks::{GUARD_EVENTS, TRAIL_EVENTS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Jobs {
    pub(crate) guard: bool,
    pub(crate) trail: bool,
}

impl Jobs {
    pub(crate) fn events(self) -> Vec<&'static str> {
        let guard = GUARD_EVENTS.into_iter().filter(|_| self.guard);
        guard
            .chain(
                TRAIL_EVENTS
                    .into_iter()
                    .filter(|event| self.trail && !(self.guard && GUARD_EVENTS.contains(event))),
            )
            .collect()
    }

    pub(crate) fn arguments(self) -> &'static [&'static str] {
        match (self.guard, self.trail) {
            (true, true) => &["hook"],
            (true, false) => &["--hook-mode"],
            (false, _) => &["hook", "--no-guard"],
        }
    }

    pub(crate) fn install_command(self) -> &'static str {
        match (self.guard, self.trail) {
            (true, true) => "ccaudit install",
            (true, false) => "ccaudit install --no-trail",
            (false, _) => "ccaudit install --no-guard",
        }
    }

    pub(crate) fn in_words(self) -> &'static str {
        match (self.guard, self.trail) {
            (true, true) => "the guard and the trail",
            (true, false) => "the guard",
            (false, _) => "the trail",
        }
    }
}
