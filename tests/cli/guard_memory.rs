//! Any call within the limits is judged in 256 MB. Every command here is text, and none is ever run.

#![cfg(target_os = "linux")]

use ccaudit_testkit::Run;
use serde_json::{Value, json};

use crate::guard_hook::decision;
use crate::sandbox;

const FILE_BYTES: usize = 7 << 20;
/// Enough for more tokens than any limit allows.
const DENSE_FILE_BYTES: usize = 3 << 20;
const COMMAND_BYTES: usize = 1_000_000;

/// On a busy machine a debug build may run out of time first, and then it asks. The guard's own tests, which have
/// no clock, check the answers again.
#[track_caller]
fn assert_judged_in_256_mb(tool: &str, input: Value, wanted: &str) {
    let sandbox = sandbox();
    let mut payload = sandbox.payload("PreToolUse.Bash");
    (payload["tool_name"], payload["tool_input"]) = (tool.into(), input);
    let mut command = sandbox.command("bash");
    let ran = command.args(["-c", "ulimit -d 262144; exec ccaudit --hook-mode"]).feed(payload.to_string());
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
    let wanted = if ran.stdout.contains("could not be judged in time") { "ask" } else { wanted };
    assert_eq!(decision(&serde_json::from_str(&ran.stdout).unwrap_or_default()), wanted, "{}", ran.stdout);
}

fn repeated(start: &str, piece: &str, end: &str, bytes: usize) -> String {
    format!("{start}{}{end}", piece.repeat(bytes / piece.len()))
}

#[test]
fn a_file_with_one_long_list_is_silent() {
    let input = json!({ "file_path": "a.py", "content": repeated("a = [", "1,", "]\n", FILE_BYTES) });
    assert_judged_in_256_mb("Write", input, "silent");
}

#[test]
fn no_shape_of_file_runs_out_of_memory() {
    for (path, start, piece, wanted) in [
        ("a.py", "a = [", "[a],", "ask"),
        ("a.py", "f'", "{a}", "ask"),
        ("a.rb", "", "a\n", "ask"),
        ("a.ps1", "echo ", "a ", "ask"),
        ("a.bat", "echo ", "a ", "ask"),
        ("Makefile", "", "\n", "silent"),
        ("Dockerfile", "RUN [", "1,", "ask"),
    ] {
        let input = json!({ "file_path": path, "content": repeated(start, piece, "", DENSE_FILE_BYTES) });
        assert_judged_in_256_mb("Write", input, wanted);
    }
}

#[test]
fn no_shape_of_command_runs_out_of_memory() {
    let documents = format!("cat <<E\n{}\nE\n", "$(a)".repeat(20_000));
    assert_judged_in_256_mb("Bash", json!({ "command": documents.repeat(12) }), "ask");
    for (start, piece, wanted) in
        [("echo ", "$a", "silent"), ("echo ", "`a;a;a;a`", "ask"), ("cat <<E\n", "$(a)", "ask")]
    {
        let input = json!({ "command": repeated(start, piece, "", COMMAND_BYTES) });
        assert_judged_in_256_mb("Bash", input, wanted);
    }
}
