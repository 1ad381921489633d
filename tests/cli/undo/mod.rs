//! Checkpoints and `undo`. The commands here really run, and touch only their own sandbox.

mod bounds;
mod choices;
mod losses;
mod permissions;
mod places;
mod verdicts;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;

use ccaudit_testkit::{Ran, Run, Sandbox, tree_of};
use serde_json::{Value, json};

use crate::sandbox;

/// Plays an agent's session: sends each hook its event, and does what the call says in between.
pub(crate) struct Agent<'a> {
    sandbox: &'a Sandbox,
    session: &'a str,
    turn: Cell<usize>,
    calls: Cell<usize>,
    /// The notices that the hooks have shown to the user.
    notices: RefCell<Vec<String>>,
}

impl<'a> Agent<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, session: &'a str) -> Self {
        Self { sandbox, session, turn: Cell::new(0), calls: Cell::new(0), notices: RefCell::default() }
    }

    pub(crate) fn event(&self, name: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = name.into();
        fields["session_id"] = self.session.into();
        fields["prompt_id"] = format!("turn-{}", self.turn.get()).into();
        fields["cwd"] = self.sandbox.project.to_str().into();
        fields
    }

    fn send(&self, name: &str, fields: Value) -> Value {
        let reply = self.sandbox.hook("--hook-mode", &self.event(name, fields));
        self.notices.borrow_mut().extend(reply["systemMessage"].as_str().map(str::to_owned));
        reply
    }

    pub(crate) fn prompt(&self, text: &str) {
        self.turn.set(self.turn.get() + 1);
        self.send("UserPromptSubmit", json!({ "prompt": text }));
    }

    fn new_call(&self, tool: &str, input: Value) -> Value {
        self.calls.set(self.calls.get() + 1);
        json!({ "tool_name": tool, "tool_input": input, "tool_use_id": format!("call-{}", self.calls.get()) })
    }

    /// Sends `PreToolUse` for a command, but does not run the command.
    pub(crate) fn announce(&self, command: &str) -> Value {
        self.send("PreToolUse", self.new_call("Bash", json!({ "command": command })))
    }

    fn call(&self, tool: &str, input: Value, work: impl FnOnce()) -> Value {
        let mut call = self.new_call(tool, input);
        let reply = self.send("PreToolUse", call.clone());
        assert_ne!(reply["hookSpecificOutput"]["permissionDecision"], "deny", "{reply}");
        work();
        call["tool_response"] = json!({ "stdout": "" });
        self.send("PostToolUse", call);
        reply
    }

    pub(crate) fn bash(&self, command: &str) -> Value {
        self.call("Bash", json!({ "command": command }), || drop(self.sandbox.shell(command)))
    }

    /// Runs `script`, while the hooks see only the name of a program that the guard does not know.
    pub(crate) fn unknown_program(&self, script: &str) {
        self.call("Bash", json!({ "command": "mystery --go" }), || drop(self.sandbox.shell(script)));
    }

    pub(crate) fn write(&self, path: &str, content: &str) {
        let input = json!({ "file_path": self.sandbox.project.join(path), "content": content });
        self.call("Write", input, || drop(self.sandbox.write(path, content)));
    }

    pub(crate) fn stop(&self) {
        self.send("Stop", json!({ "stop_hook_active": false }));
    }

    pub(crate) fn turn(&self, prompt: &str, work: impl FnOnce(&Self)) {
        self.prompt(prompt);
        work(self);
        self.stop();
    }

    pub(crate) fn notices(&self) -> String {
        self.notices.borrow().join("\n")
    }
}

/// A repository with committed, edited, untracked and ignored files.
pub(crate) fn project() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write(".gitignore", ".env\n*.db*\nnode_modules/\ntarget/\n");
    for file in ["README.md", "src/a.py", "src/b.py"] {
        sandbox.write(file, format!("first {file}\n"));
    }
    sandbox.commit();
    sandbox.write("src/b.py", "first src/b.py\nedited by the user\n");
    sandbox.write("notes/plan.md", "first plan\n");
    sandbox.write(".env", "PORT=3000\n");
    sandbox.write("shop.db", b"\0\xff first rows");
    sandbox
}

pub(crate) fn tree(sandbox: &Sandbox) -> BTreeMap<PathBuf, String> {
    tree_of(&sandbox.project)
}

#[track_caller]
pub(crate) fn undo(sandbox: &Sandbox, arguments: &str) -> Ran {
    let ran = sandbox.ccaudit(&format!("undo --yes {arguments}")).ran();
    assert_eq!(ran.code, Some(0), "{ran}");
    ran
}

fn list(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_str(&sandbox.ccaudit("undo --list --json").ran().stdout).unwrap()
}

/// The id of the turn or the step whose prompt or command holds these words.
#[track_caller]
pub(crate) fn id_of(sandbox: &Sandbox, words: &str) -> String {
    let items = list(sandbox);
    let has_words =
        |item: &&Value| ["prompt", "command"].iter().any(|key| item[key].to_string().contains(words));
    let item = items.iter().find(has_words).unwrap_or_else(|| panic!("no `{words}` in {items:#?}"));
    item["id"].as_str().unwrap().to_owned()
}

/// A command's output, with ids and times masked.
fn masked(sandbox: &Sandbox, ran: &Ran) -> String {
    let script = r"s/\b[0-9a-f]{10}\b/[ID]/g; s/[0-9-]{10} [0-9:]{5}|[0-9:]{8}/[TIME]/g";
    sandbox.command("sed").args(["-E", script]).feed(ran.to_string()).stdout
}

pub(crate) fn store_dir(sandbox: &Sandbox) -> PathBuf {
    let stores = sandbox.home.join(".local/state/ccaudit/checkpoints/1");
    stores.read_dir().unwrap().next().unwrap().unwrap().path()
}

fn stored_text(sandbox: &Sandbox) -> String {
    tree_of(&store_dir(sandbox).join("objects")).into_values().collect()
}

fn set(sandbox: &Sandbox, checkpoints: &Value) {
    sandbox.write("../home/.ccaudit/settings.json", json!({ "checkpoints": checkpoints }).to_string());
}
