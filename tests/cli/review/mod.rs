//! `ccaudit review`, after sessions whose events reach the hook and the gates as Claude Code would send them.

mod doubts;
mod notify;
mod output;
mod verdicts;

use std::cell::Cell;
use std::io::Write;

use ccaudit_testkit::{Run, Sandbox};
use serde_json::{Value, json};

const LINT: &str = "! grep -rn BAD --include='*.py' .";
const USER_SETTINGS: &str = "../home/.ccaudit/settings.json";

/// A committed project with the hooks, and a gate for each of these audits and their one check.
fn project(gates: &[(&str, &str)]) -> Sandbox {
    let sandbox = outside_git(gates);
    sandbox.commit();
    sandbox
}

fn outside_git(gates: &[(&str, &str)]) -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.shell("echo one >a.py; ccaudit install --dest ../trail");
    for (audit, check) in gates {
        sandbox.check(&format!("{audit}/check.sh"), "", check);
        sandbox.audit(audit, "maxBlocks: 1");
        sandbox.shell(&format!("ccaudit install --audit {audit}"));
    }
    sandbox
}

struct Session<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    turn: Cell<usize>,
    calls: Cell<usize>,
    has_stopped: Cell<bool>,
}

impl<'a> Session<'a> {
    fn start(sandbox: &'a Sandbox, id: &'a str) -> Self {
        let session = Self { sandbox, id, turn: 0.into(), calls: 0.into(), has_stopped: false.into() };
        for hook in session.stop_hooks() {
            sandbox.hook(&hook, &session.payload("SessionStart", &json!({ "source": "startup" })));
        }
        session.ask("Mend the cart.");
        session
    }

    fn ask(&self, prompt: &str) -> &Self {
        self.turn.set(self.turn.get() + 1);
        self.has_stopped.set(false);
        self.send("UserPromptSubmit", &json!({ "prompt": prompt }));
        self.record("user", &json!(prompt));
        self
    }

    /// Really runs `command`, even if the guard denies it, so it must be harmless.
    fn bash(&self, command: &str) -> &Self {
        // File times are coarse. Wait, so that the test's earlier writes do not seem to belong to this call.
        std::thread::sleep(std::time::Duration::from_millis(40));
        self.calls.set(self.calls.get() + 1);
        let (id, input) = (format!("call-{}", self.calls.get()), json!({ "command": command }));
        let call =
            json!({ "tool_name": "Bash", "tool_input": input, "tool_use_id": id, "tool_response": {} });
        self.record("assistant", &json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": input }]));
        self.send("PreToolUse", &call);
        self.sandbox.shell(command);
        self.send("PostToolUse", &call);
        self.record("user", &json!([{ "type": "tool_result", "tool_use_id": id, "content": "" }]));
        self
    }

    /// Starts all of a stop's hooks at once. Returns whether one of them blocked it.
    fn stop(&self, message: &str) -> bool {
        let (payload, sandbox, hooks) = (self.stop_payload(message), self.sandbox, self.stop_hooks());
        std::thread::scope(|scope| {
            let running: Vec<_> =
                hooks.iter().map(|hook| scope.spawn(|| sandbox.hook(hook, &payload))).collect();
            let replies: Vec<Value> = running.into_iter().map(|hook| hook.join().unwrap()).collect();
            replies.iter().any(|reply| reply["decision"] == "block")
        })
    }

    fn stop_in_order(&self, message: &str, hooks: &[&str]) {
        let payload = self.stop_payload(message);
        for hook in hooks {
            self.sandbox.hook(hook, &payload);
        }
    }

    /// Repeats the stop until no gate blocks it.
    fn finish(&self, message: &str) {
        while self.stop(message) {}
    }

    fn send(&self, event: &str, fields: &Value) -> Value {
        self.sandbox.hook(self.own_hook(), &self.payload(event, fields))
    }

    fn own_hook(&self) -> &'static str {
        if self.sandbox.read("../home/.claude/settings.json").contains("--hook-mode") {
            "--hook-mode"
        } else {
            "hook"
        }
    }

    fn stop_hooks(&self) -> Vec<String> {
        let audits = std::fs::read_dir(self.sandbox.project.join(".ccaudit/audits")).into_iter().flatten();
        let gates = audits.map(|audit| format!("run {}", audit.unwrap().file_name().display()));
        gates.chain([self.own_hook().to_owned()]).collect()
    }

    fn stop_payload(&self, message: &str) -> Value {
        self.record("assistant", &json!([{ "type": "text", "text": message }]));
        let fields =
            json!({ "last_assistant_message": message, "stop_hook_active": self.has_stopped.replace(true) });
        self.payload("Stop", &fields)
    }

    fn payload(&self, event: &str, fields: &Value) -> Value {
        let mut payload = json!({
            "hook_event_name": event,
            "session_id": self.id,
            "prompt_id": format!("{}-{}", self.id, self.turn.get()),
            "cwd": self.sandbox.project,
            "transcript_path": self.sandbox.root.join(format!("{}.jsonl", self.id)),
        });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload
    }

    fn record(&self, role: &str, content: &Value) {
        let time = format!("{:.3}", jiff::Timestamp::now());
        let record = json!({ "type": role, "timestamp": time, "cwd": self.sandbox.project, "message": { "content": content } });
        let transcript = self.sandbox.root.join(format!("{}.jsonl", self.id));
        writeln!(std::fs::File::options().create(true).append(true).open(transcript).unwrap(), "{record}")
            .unwrap();
    }
}

/// The latest session's review, which must have this verdict, its exit status, and a reason with these words.
#[track_caller]
fn assert_verdict(sandbox: &Sandbox, verdict: &str, words: &str) -> Value {
    let ran = sandbox.ccaudit("review --output json").ran();
    let review: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
    assert_eq!(
        (&review["verdict"], ran.code),
        (&json!(verdict), Some((verdict != "passed").into())),
        "{ran}"
    );
    assert!(review["reasons"].to_string().contains(words), "{ran}");
    review
}

/// The verdicts that the trail has recorded.
fn ends(sandbox: &Sandbox) -> Vec<Value> {
    let ends = sandbox.entries().into_iter().filter(|entry| entry["event_type"] == "turn_end");
    ends.map(|end| end["verdict"].clone()).collect()
}

/// Each changed file as `path +added -removed`.
fn files(review: &Value) -> Vec<String> {
    let in_words =
        |file: &Value| format!("{} +{} -{}", file["path"].as_str().unwrap(), file["added"], file["removed"]);
    review["files"].as_array().unwrap().iter().map(in_words).collect()
}
