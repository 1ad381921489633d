//! The two jobs of `ccaudit hook`, and the entries that give them to an agent.

use super::{HookEntry, Wiring};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jobs {
    pub guard: bool,
    pub trail: bool,
}

impl Jobs {
    pub const BOTH: Self = Self { guard: true, trail: true };
    pub const NONE: Self = Self { guard: false, trail: false };
    pub const GUARD: Self = Self { guard: true, trail: false };
    pub const TRAIL: Self = Self { guard: false, trail: true };

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { guard: self.guard || other.guard, trail: self.trail || other.trail }
    }

    pub fn events(self, wiring: &dyn Wiring) -> Vec<&'static str> {
        let mut events = self.required_events(wiring);
        for event in [&wiring.events().stop].into_iter().chain(wiring.events().cut_offs) {
            if self != Self::NONE && !events.contains(event) {
                events.push(event);
            }
        }
        events
    }

    /// The events without which these jobs cannot be done. The others only report sooner how a turn ended, and the
    /// entries that version 0.1 wrote lack them.
    pub fn required_events(self, wiring: &dyn Wiring) -> Vec<&'static str> {
        let mut events = if self.guard { wiring.events().guard.to_vec() } else { Vec::new() };
        for event in wiring.events().trail {
            if self.trail && !events.contains(event) {
                events.push(event);
            }
        }
        events
    }

    /// The entries that have `program` do these jobs. `None` if no shell line can name the program.
    pub fn entries(
        self,
        wiring: &'static dyn Wiring,
        program: &str,
        fails_closed: bool,
    ) -> Option<Vec<HookEntry>> {
        self.entries_with(&self.arguments(wiring), wiring, program, fails_closed)
    }

    /// The entries for an agent's managed settings, which always get both jobs.
    pub fn managed_entries(
        wiring: &'static dyn Wiring,
        program: &str,
        fails_closed: bool,
    ) -> Option<Vec<HookEntry>> {
        let arguments = [&Self::BOTH.arguments(wiring)[..], &["--managed"]].concat();
        Self::BOTH.entries_with(&arguments, wiring, program, fails_closed)
    }

    fn entries_with(
        self,
        arguments: &[&str],
        wiring: &'static dyn Wiring,
        program: &str,
        fails_closed: bool,
    ) -> Option<Vec<HookEntry>> {
        let mut entries = Vec::new();
        for event in self.events(wiring) {
            let entry = HookEntry::for_program(wiring, event, program, arguments)?;
            entries.push(match event == wiring.events().before_call {
                true if fails_closed => entry.failing_closed(),
                true => entry.failing_open(),
                false => entry,
            });
        }
        Some(entries)
    }

    fn arguments(self, wiring: &'static dyn Wiring) -> Vec<&'static str> {
        if wiring.is_default() && self == Self::GUARD {
            return vec!["--hook-mode"];
        }
        let mut arguments = vec!["hook"];
        if !wiring.is_default() {
            arguments.extend(["--agent", wiring.agent().name()]);
        }
        arguments.extend(self.flag());
        arguments
    }

    fn flag(self) -> Option<&'static str> {
        match (self.guard, self.trail) {
            (true, true) => None,
            (true, false) => Some("--no-trail"),
            (false, _) => Some("--no-guard"),
        }
    }

    pub fn install_command(self, wiring: &'static dyn Wiring) -> String {
        let flag = self.flag().map(|flag| format!(" {flag}")).unwrap_or_default();
        format!("ccaudit install{}{flag}", wiring.agent_flag())
    }

    /// The jobs as a phrase for messages.
    pub fn description(self) -> &'static str {
        match (self.guard, self.trail) {
            (true, true) => "the guard and the trail",
            (true, false) => "the guard",
            (false, _) => "the trail",
        }
    }
}
