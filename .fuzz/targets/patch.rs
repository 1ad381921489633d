//! Any text as an `apply_patch` patch, sent as a tool's input and through the shell. Nothing is applied.
#![no_main]

mod fake_world;

use ccaudit_agent::{Event, NoEnvironment, Operation, agent_named};
use serde_json::json;

fn operations(tool: &str, command: &str) -> Vec<Operation> {
    let payload = json!({ "hook_event_name": "PreToolUse", "turn_id": "t", "model": "m", "tool_name": tool,
        "tool_input": { "command": command } });
    let event = Event::parse(payload.to_string().as_bytes(), agent_named("codex").unwrap(), &NoEnvironment);
    event.unwrap().call().unwrap().operations.clone()
}

fn names(operation: &Operation, file: &str) -> bool {
    match operation {
        Operation::Write { path, .. } | Operation::Edit { path, .. } | Operation::Delete(path) => {
            path == file
        }
        Operation::Move { from, .. } => from == file,
        _ => false,
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let direct = operations("apply_patch", text);
    assert!(!direct.is_empty(), "a patch passed unseen");
    // A last line that ends in `EOF` may close a here-document.
    for line in text.lines().filter(|line| !line.trim_end().ends_with("EOF")) {
        let markers = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];
        let file = markers.iter().find_map(|marker| line.strip_prefix(marker)).unwrap_or_default().trim();
        assert!(file.is_empty() || direct.iter().any(|it| names(it, file)), "{file:?} is not in {direct:?}");
    }
    if !text.contains('\r') {
        assert_eq!(operations("apply_patch", &text.replace('\n', "\r\n")), direct);
    }
    fake_world::judge(&direct, &[("a.py", "import os\n\nprint(1)\n"), ("package.json", "{\n}\n")]);
    for command in [text, &format!("apply_patch <<'EOF'\n{text}\nEOF\n")] {
        assert!(!operations("Bash", command).is_empty(), "a command passed unseen");
    }
});
