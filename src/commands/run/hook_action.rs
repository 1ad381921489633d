//! Decides what an audit's hook does with an event. It reads no state, so a table can test it.

use ccaudit_agent::{Event, EventKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Run nothing and print nothing.
    Ignore,
    /// Record the state of the files, so that a later stop can tell what the agent changed.
    RecordSessionStart,
    /// Audit the agent's work, and send the agent back if it fails.
    GateStop,
    /// Audit the call if it would commit or push.
    GateCommit,
    /// Run the audit, and block on any failure. This is for tool calls and prompts.
    RunOnce,
    /// Tell the user that `--before` is hooked to the wrong event.
    ReportMisplacedBeforeFlag,
    /// Tell the user that audits cannot run on this event.
    ReportUnsupportedEvent,
}

/// How the hook's process was started.
#[derive(Clone, Copy)]
pub(super) struct Invocation {
    /// A judge is an agent too, and its own hooks must not start another audit.
    pub(super) is_inside_judge: bool,
    pub(super) has_before_flag: bool,
    /// False for `--output hook` with nothing on stdin. There is then no session for the gate to follow.
    pub(super) has_payload: bool,
}

pub(super) fn decide(event: &Event, invocation: Invocation) -> Action {
    if invocation.is_inside_judge {
        return Action::Ignore;
    }
    match event.kind {
        EventKind::InternalStop => Action::Ignore,
        // Some agents report an interrupted turn with their usual stop event.
        EventKind::CutOff(_) if event.can_run_audit() => Action::Ignore,
        EventKind::BeforeCall(_) if invocation.has_before_flag => Action::GateCommit,
        _ if invocation.has_before_flag => Action::ReportMisplacedBeforeFlag,
        EventKind::SessionStart(_) => Action::RecordSessionStart,
        EventKind::Stop(_) if invocation.has_payload => Action::GateStop,
        _ if event.can_run_audit() => Action::RunOnce,
        _ => Action::ReportUnsupportedEvent,
    }
}

#[cfg(test)]
mod tests {
    use ccaudit_agent::{CutOff, DEFAULT_AGENT, NoEnvironment};
    use serde_json::json;

    use super::Action::*;
    use super::*;

    fn event(name: &str, agent_type: &str) -> Event {
        let payload = json!({
            "hook_event_name": name,
            "agent_type": agent_type,
            "source": "startup",
            "prompt": "Hello",
            "tool_name": "Bash",
            "tool_input": { "command": "ls" },
        });
        Event::parse(payload.to_string().as_bytes(), DEFAULT_AGENT, &NoEnvironment).unwrap()
    }

    #[test]
    fn each_event_gets_its_action() {
        let mut interrupted = event("Stop", "");
        interrupted.kind = EventKind::CutOff(CutOff::Interrupt);
        // The event, its action, and its action with `--before`.
        let cases = [
            (event("SessionStart", ""), RecordSessionStart, ReportMisplacedBeforeFlag),
            (event("UserPromptSubmit", ""), RunOnce, ReportMisplacedBeforeFlag),
            (event("PreToolUse", ""), RunOnce, GateCommit),
            (event("PostToolUse", ""), RunOnce, ReportMisplacedBeforeFlag),
            (event("Stop", ""), GateStop, ReportMisplacedBeforeFlag),
            (event("SubagentStop", "Explore"), GateStop, ReportMisplacedBeforeFlag),
            (event("SubagentStop", ""), Ignore, Ignore),
            (interrupted, Ignore, Ignore),
            (event("SessionEnd", ""), ReportUnsupportedEvent, ReportMisplacedBeforeFlag),
            (event("Notification", ""), ReportUnsupportedEvent, ReportMisplacedBeforeFlag),
            (Event::unknown(DEFAULT_AGENT), RunOnce, ReportMisplacedBeforeFlag),
        ];
        for (event, usual, with_before) in cases {
            for (has_before_flag, expected) in [(false, usual), (true, with_before)] {
                let has_payload = event.name.is_some();
                let action = |is_inside_judge| {
                    decide(&event, Invocation { is_inside_judge, has_before_flag, has_payload })
                };
                assert_eq!(action(false), expected, "{:?}, --before: {has_before_flag}", event.name);
                assert_eq!(action(true), Ignore, "{:?} inside a judge", event.name);
            }
        }
    }
}
