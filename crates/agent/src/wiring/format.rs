//! The facts in which agents' hook settings differ.
//!
//! All agents share this shape: `{"hooks": {"EVENT": [{"matcher": "…", "hooks": [ENTRY]}]}}`.

use std::time::Duration;

use serde_json::Value;

#[derive(Debug)]
pub struct HookFormat {
    pub command_form: CommandForm,
    /// The keys that may hold an entry's command. We write the first.
    pub command_keys: &'static [&'static str],
    /// The keys that may hold an entry's timeout. We write the first.
    pub timeout_keys: &'static [&'static str],
    pub timeout_unit: TimeoutUnit,
    /// The timeout for the guard's and the trail's entries. They need one if the agent's default is under a minute.
    pub guard_timeout: Option<Duration>,
    pub allows_comments: bool,
    /// Whether an entry also runs when it stands directly in an event's list, with no group around it.
    pub runs_flat_entries: bool,
    /// The events on which a flat entry makes the agent ignore the whole file.
    pub flat_entry_voids_file_on: &'static [&'static str],
    /// The key and value that make the agent refuse a call when the hook cannot run.
    pub fail_closed_field: Option<(&'static str, &'static str)>,
    /// The agent refuses a call whenever the hook before it fails or is missing, unless the shell line hides that.
    pub failure_denies_call: bool,
    /// The user's trust in an entry is lost when the entry changes or moves.
    pub trusts_by_position: bool,
}

impl HookFormat {
    /// The format of most agents. Each agent's own format lists only its differences.
    pub const COMMON: Self = Self {
        command_form: CommandForm::ShellLine,
        command_keys: &["command"],
        timeout_keys: &["timeout"],
        timeout_unit: TimeoutUnit::Seconds,
        guard_timeout: None,
        allows_comments: false,
        runs_flat_entries: false,
        flat_entry_voids_file_on: &[],
        fail_closed_field: None,
        failure_denies_call: false,
        trusts_by_position: false,
    };

    /// Whether an entry can have the agent refuse a call when the hook cannot run.
    pub fn can_fail_closed(&self) -> bool {
        self.fail_closed_field.is_some() || self.failure_denies_call
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandForm {
    /// An entry may list its arguments in `args`, and then starts without a shell.
    ProgramAndArguments,
    /// An entry is always a line for a shell.
    ShellLine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeoutUnit {
    Seconds,
    Milliseconds,
}

impl TimeoutUnit {
    fn per_second(self) -> u32 {
        match self {
            Self::Seconds => 1,
            Self::Milliseconds => 1000,
        }
    }

    /// The number that a settings file needs for this many seconds.
    pub fn number_for(self, seconds: u64) -> u64 {
        seconds.saturating_mul(self.per_second().into())
    }

    pub(super) fn read(self, number: &Value) -> Option<Duration> {
        Some(Duration::try_from_secs_f64(number.as_f64()?).ok()? / self.per_second())
    }
}

/// An agent's own names for the events that we hook.
#[derive(Debug)]
pub struct HookEvents {
    /// The guard's events: a call, its output, or a prompt.
    pub guard: &'static [&'static str],
    /// The trail's events, which report what was done.
    pub trail: &'static [&'static str],
    /// The event at which the agent has finished its turn. The trail's list has it, and the guard gets it too, for
    /// its checkpoints.
    pub stop: &'static str,
    /// The events that end a turn which the agent did not finish. The guard and the trail both get them.
    pub cut_offs: &'static [&'static str],
    /// The guard's event at which a call can still be refused.
    pub before_call: &'static str,
    pub session_start: &'static str,
    /// The events at which an audit can run, as pairs of the familiar name and the agent's own. The familiar
    /// names are `Stop`, `SubagentStop`, `PreToolUse`, `PostToolUse` and `UserPromptSubmit`.
    pub audits: &'static [(&'static str, &'static str)],
}

impl HookEvents {
    /// The familiar name of the event at which an audit runs unless the user chooses another.
    pub const USUAL_AUDIT_EVENT: &str = "Stop";

    /// The agent's name for an audit's event, from either of its names in any letter case.
    pub fn audit_event(&self, typed: &str) -> Option<&'static str> {
        let mut names = self.audits.iter();
        let found =
            names.find(|(familiar, own)| [familiar, own].iter().any(|name| name.eq_ignore_ascii_case(typed)));
        found.map(|(_, own)| *own)
    }

    pub fn can_run_audit(&self, event: &str) -> bool {
        self.audits.iter().any(|(_, own)| *own == event)
    }

    /// Whether this is an audit's event that is about one tool call.
    pub fn is_about_tool(&self, event: &str) -> bool {
        self.audits
            .iter()
            .any(|(familiar, own)| *own == event && ["PreToolUse", "PostToolUse"].contains(familiar))
    }

    /// Whether the agent, or a subagent, has finished its work at this event.
    pub fn is_stop(&self, event: &str) -> bool {
        self.audits.iter().any(|(familiar, own)| *own == event && ["Stop", "SubagentStop"].contains(familiar))
    }
}
