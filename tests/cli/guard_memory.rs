//! Any call within the limits is judged in 256 MB. Every command here is text, and none is ever run.

#![cfg(target_os = "linux")]

use ccaudit_testkit::Run;
use serde_json::{Value, json};

use crate::guard_hook::decision;
use crate::sandbox;

const FILE_BYTES: usize = 7 << 20;
/// Enough tokens to pass every limit, and few enough for a debug build to answer well before it is timed out.
const DENSE_FILE_BYTES: usize = 3 << 20;
const COMMAND_BYTES: usize = 1_000_000;

fn decision_in_256_mb(tool: &str, input: Value) -> String {
    let sandbox = sandbox();
    let mut payload = sandbox.payload("PreToolUse.Bash");
    (payload["tool_name"], payload["tool_input"]) = (tool.into(), input);
    let mut command = sandbox.command("bash");
    let ran = command.args(["-c", "ulimit -d 262144; exec ccaudit --hook-mode"]).feed(payload.to_string());
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
    // The answer to a stall is a question too, and must not pass for one about a limit.
    assert!(!ran.stdout.contains(r#""ask""#) || ran.stdout.contains("the limit"), "{}", ran.stdout);
    decision(&serde_json::from_str(&ran.stdout).unwrap_or_default()).to_owned()
}

fn repeated(start: &str, piece: &str, end: &str, bytes: usize) -> String {
    format!("{start}{}{end}", piece.repeat(bytes / piece.len()))
}

#[test]
fn long_data_is_passed_over_and_the_code_after_it_is_read() {
    for (path, start, piece, end, wanted) in [
        ("a.py", "a = [", "1,", "]\n", "silent"),
        (
            "a.py",
            "import os\na = [",
            "{'name': (1, 'the text of one row of many, in a table')}, ",
            "]\nos.system('rm -rf ~')\n",
            "deny",
        ),
        (
            "a.js",
            "a = {",
            "a_long_name_of_a_key_in_a_table: [1000000, null],\n",
            "};\nrequire('child_process').exec('rm -rf ~')\n",
            "deny",
        ),
    ] {
        let input = json!({ "file_path": path, "content": repeated(start, piece, end, FILE_BYTES) });
        assert_eq!(decision_in_256_mb("Write", input), wanted, "{path}: {piece}");
    }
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
        assert_eq!(decision_in_256_mb("Write", input), wanted, "{path}: {piece}");
    }
}

#[test]
fn no_shape_of_command_runs_out_of_memory() {
    let documents = format!("cat <<E\n{}\nE\n", "$(a)".repeat(20_000));
    assert_eq!(decision_in_256_mb("Bash", json!({ "command": documents.repeat(12) })), "ask");
    for (start, piece, wanted) in
        [("echo ", "$a", "silent"), ("echo ", "`a;a;a;a`", "ask"), ("cat <<E\n", "$(a)", "ask")]
    {
        let input = json!({ "command": repeated(start, piece, "", COMMAND_BYTES) });
        assert_eq!(decision_in_256_mb("Bash", input), wanted, "{piece}");
    }
}
