//! Hook entries that were written for Claude Code, and a session that shows each of their jobs being done once.

use ccaudit_testkit::{Model, Ran, Sandbox, Step};
use serde_json::{Value, json};

use crate::Cli;
use crate::scenarios::{agent, recorded};

/// An entry as `install` writes it for Claude Code, with `args`.
pub(crate) fn claude_entry(arguments: &[&str]) -> Value {
    json!({ "hooks": [{ "type": "command", "command": env!("CARGO_BIN_EXE_ccaudit"), "args": arguments }] })
}

pub(crate) fn guard_and_gate_script() -> Model {
    agent(vec![
        Step::bash("touch denied"),
        Step::bash("echo BAD >a.py"),
        Step::say("Finished."),
        Step::bash("echo fine >a.py"),
    ])
}

pub(crate) fn assert_all_was_done_once<C: Cli>(sandbox: &Sandbox, session: &Ran) {
    assert!(!sandbox.exists("denied"), "{session}");
    assert_eq!(recorded(sandbox, "guard_verdict", "verdict"), ["deny"], "{session}");
    assert_eq!(recorded(sandbox, "tool_use", "agent"), [C::NAME; 2], "{session}");
    assert_eq!(recorded(sandbox, "audit_result", "ending"), ["blocked", "passed"], "{session}");
    assert_eq!(recorded(sandbox, "user_prompt", "message"), ["Work."]);
}

/// The guard's and an audit's entries, in the words that the first release wrote.
pub(crate) fn released_settings() -> (Value, Value) {
    let events = ["PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit"];
    let mut users = json!({});
    for event in events.into_iter().chain(["PreSkillShellCommand", "SessionStart", "Stop"]) {
        users["hooks"][event] = json!([claude_entry(&["hook"])]);
    }
    let audit = |rest: &str| {
        let line = format!("if command -v ccaudit >/dev/null; then exec ccaudit run a{rest}; fi");
        json!([{ "hooks": [{ "type": "command", "command": line, "timeout": 600 }] }])
    };
    let stop = audit(r#" --deadline 600; else printf %s '{"systemMessage":"Not on your PATH."}'"#);
    (users, json!({ "hooks": { "Stop": stop, "SessionStart": audit("") } }))
}
