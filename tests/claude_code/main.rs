//! ccaudit with the real Claude Code, which talks to a scripted model on loopback.

mod audit_hooks;
mod conduct;
mod gate;
mod guard;
mod judge;
mod managed;
mod review;
mod spending;
mod status;
mod subfolders;
mod tools;
mod traces;
mod trail;
mod undo;

use ccaudit_testkit::{Model, Ran, Run, Sandbox};
use serde_json::{Value, json};

fn sandbox(model: &Model) -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_ccaudit")).with_claude(model)
}

/// Settings that allow every tool and run `command` on `event`.
fn settings_with_hook(event: &str, command: &str) -> Value {
    json!({
        "permissions": { "allow": ["Bash", "Read", "Write", "Edit", "Agent", "EnterWorktree"] },
        "hooks": { event: [{ "hooks": [{ "type": "command", "command": command }] }] },
    })
}

fn hook_audit(sandbox: &Sandbox, event: &str) {
    // Claude Code takes no allow rule from a project that nobody has said they trust.
    let permissions = &settings_with_hook(event, "")["permissions"];
    sandbox.write("../home/.claude/settings.json", json!({ "permissions": permissions }).to_string());
    sandbox.write(".claude/settings.json", settings_with_hook(event, "ccaudit run a").to_string());
}

/// One turn of a session. Its output is every message, including those for the user alone.
fn run_turn(sandbox: &Sandbox, prompt: &str) -> Ran {
    let ran =
        sandbox.command("claude").args(["-p", "--output-format", "stream-json", "--verbose"]).feed(prompt);
    assert_eq!(ran.code, Some(0), "{ran}");
    ran
}
