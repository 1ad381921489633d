//! The gate at a stop: whose work it judges, and how each stop ends.

mod endings;
mod history;
mod inline;
mod obstacles;
mod sessions;
mod work_trees;

use std::cell::Cell;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use ccaudit_testkit::Sandbox;
use serde_json::{Value, json};

/// Finds the word BAD in the files that changed.
const IN_CHANGED: &str = r#"! xargs -0 -r grep -nH BAD <"$CCAUDIT_CHANGED_FILES" | grep ."#;
/// Finds the word BAD in all files, as a linter with no arguments would.
const IN_ALL: &str = "! grep -rn BAD --include='*.py' . | sort | grep .";

/// A committed project with one check, a remote, and a teammate's clone in `../mate`.
fn project(check: &str) -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.check("a/lint.sh", "", check);
    sandbox.shell("echo one | tee a.py b.py; git config --global user.name Test; git config --global user.email test@example.com");
    sandbox.commit();
    sandbox.shell(
        "git init -q --bare -b main ../remote; git remote add origin ../remote; git push -qu origin main",
    );
    sandbox.shell("git clone -q ../remote ../mate");
    sandbox
}

fn teammate_pushes(sandbox: &Sandbox, change: &str) {
    sandbox
        .shell(&format!("cd ../mate; git pull -q; {change}; git add -A; git commit -qm theirs; git push -q"));
}

/// An agent's session, which writes a transcript as Claude Code does.
struct Session<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    turn: Cell<usize>,
    records: Cell<usize>,
    has_stopped_in_turn: Cell<bool>,
}

impl<'a> Session<'a> {
    fn start(sandbox: &'a Sandbox) -> Self {
        Self::start_as(sandbox, "first", "startup")
    }

    fn start_as(sandbox: &'a Sandbox, id: &'a str, source: &str) -> Self {
        let session = Self::unannounced(sandbox, id);
        session.announce(source);
        session.prompt();
        session
    }

    fn unannounced(sandbox: &'a Sandbox, id: &'a str) -> Self {
        Self { sandbox, id, turn: 0.into(), records: 0.into(), has_stopped_in_turn: false.into() }
    }

    fn announce(&self, source: &str) {
        let mut payload = self.payload("SessionStart");
        payload["source"] = source.into();
        assert_eq!(self.sandbox.hook("run a", &payload), Value::Null);
    }

    fn prompt(&self) -> &Self {
        self.turn.set(self.turn.get() + 1);
        self.has_stopped_in_turn.set(false);
        self.record("user", &json!("Work."));
        self
    }

    fn bash(&self, command: &str) -> &Self {
        self.call("Bash", &json!({ "command": command }), || drop(self.sandbox.shell(command)))
    }

    fn write(&self, path: &str, content: &str) -> &Self {
        let input = json!({ "file_path": self.sandbox.project.join(path), "content": content });
        self.call("Write", &input, || drop(self.sandbox.write(path, content)))
    }

    fn call(&self, tool: &str, input: &Value, effect: impl FnOnce()) -> &Self {
        // File times are coarse. Wait, so that the test's earlier writes do not seem to belong to this call.
        std::thread::sleep(Duration::from_millis(40));
        let id = format!("{}-{}", self.id, self.records.get());
        self.record("assistant", &json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]));
        effect();
        self.record("user", &json!([{ "type": "tool_result", "tool_use_id": id, "content": "" }]));
        self
    }

    fn stop(&self) -> Stopped {
        Stopped(self.sandbox.hook("run a", &self.stop_payload()))
    }

    fn stop_payload(&self) -> Value {
        let mut payload = self.payload("Stop");
        payload["prompt_id"] = format!("{} {}", self.id, self.turn.get()).into();
        payload["stop_hook_active"] = self.has_stopped_in_turn.replace(true).into();
        self.record("assistant", &json!([{ "type": "text", "text": payload["last_assistant_message"] }]));
        payload
    }

    fn payload(&self, event: &str) -> Value {
        let mut payload = self.sandbox.payload(event);
        (payload["session_id"], payload["transcript_path"]) = (self.id.into(), json!(self.transcript()));
        payload
    }

    fn transcript(&self) -> PathBuf {
        self.sandbox.root.join(format!("{}.jsonl", self.id))
    }

    fn record(&self, role: &str, content: &Value) {
        self.records.set(self.records.get() + 1);
        let time = format!("{:.3}", jiff::Timestamp::now());
        let record = json!({ "type": role, "timestamp": time, "cwd": self.sandbox.project, "message": { "content": content } });
        let mut file = std::fs::File::options().create(true).append(true).open(self.transcript()).unwrap();
        writeln!(file, "{record}").unwrap();
    }
}

/// The gate's reply to a stop.
struct Stopped(Value);

impl Stopped {
    fn reason(&self) -> &str {
        self.0["reason"].as_str().unwrap_or_default()
    }

    fn notice(&self) -> &str {
        self.0["systemMessage"].as_str().unwrap_or_default()
    }

    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(self.0, Value::Null);
    }

    /// Asserts that the gate blocked, and that its reason names exactly these Python files.
    #[track_caller]
    fn blocks_for(&self, files: &[&str]) -> &Self {
        let words = self.reason().split([' ', ':', '\n']).filter(|word| word.ends_with(".py"));
        let mut named: Vec<&str> = words.map(|word| word.trim_start_matches("./")).collect();
        named.sort_unstable();
        named.dedup();
        assert_eq!((self.0["decision"].as_str(), &named[..]), (Some("block"), files), "{}", self.0);
        self
    }

    #[track_caller]
    fn only_tells(&self, words: &str) -> &Self {
        assert!(self.0["decision"].is_null() && self.notice().contains(words), "{}", self.0);
        self
    }
}
