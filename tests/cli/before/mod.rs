//! Audits before a commit or a push. The commands in these tests are only sent to the hook, and are never run.

mod commits;
mod copies;
mod outcomes;
mod pushes;
mod setup;

use ccaudit_testkit::Sandbox;
use serde_json::{Value, json};

const LINT: &str = "echo run >> ~/runs; ! grep -rn BAD --include='*.py' .";
const SEPARATE: &str = "in a call of its own";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    /// The checks ran and passed.
    Passes,
    Fails,
    /// The call is denied, because ccaudit cannot know in advance what it would commit or push.
    Unforeseen,
    /// No check ran, and the hook printed nothing.
    Ignored,
}

/// A project whose `main` is on a remote.
fn project() -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.check("a/lint.sh", "", LINT);
    for file in ["a.py", "b.py", "sub/c.py"] {
        sandbox.write(file, "fine\n");
    }
    sandbox.commit();
    sandbox.shell("git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
    sandbox
}

fn payload(sandbox: &Sandbox, command: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": sandbox.project, "tool_use_id": "t",
        "tool_name": "Bash", "tool_input": { "command": command },
    })
}

fn ask(sandbox: &Sandbox, before: &str, command: &str) -> Value {
    sandbox.hook(&format!("run a --before {before}"), &payload(sandbox, command))
}

fn reason(reply: &Value) -> &str {
    reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap_or_default()
}

/// Every file of the project and of its repository, and what is left in the temporary folder.
fn state(sandbox: &Sandbox) -> String {
    sandbox.shell("find . -type f -exec cksum {} + | sort; ls -A ../tmp")
}

/// Runs `setup` in a new project, sends each command to the hook, and checks its answer. The project must not change.
fn check(before: &str, setup: &str, cases: &[(&str, Answer)]) {
    let sandbox = project();
    sandbox.shell(setup);
    let (initial, mut wrong) = (state(&sandbox), Vec::new());
    for (command, expected) in cases {
        sandbox.write("../home/runs", "");
        let reply = ask(&sandbox, before, command);
        let answer = match reply {
            Value::Null if sandbox.read("../home/runs").is_empty() => Some(Answer::Ignored),
            Value::Null => Some(Answer::Passes),
            _ if reason(&reply).contains("1 failing check") => Some(Answer::Fails),
            _ if reason(&reply).contains(SEPARATE) => Some(Answer::Unforeseen),
            _ => None,
        };
        if answer != Some(*expected) {
            wrong.push(format!("{command}: {answer:?}, not {expected:?}: {reply}"));
        }
    }
    assert!(wrong.is_empty(), "after `{setup}`:\n{}", wrong.join("\n"));
    assert_eq!(state(&sandbox), initial);
}
