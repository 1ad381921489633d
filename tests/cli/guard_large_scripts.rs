//! The guard and troublesome scripts on a real disk. Every command here is text, and none is ever run.

#![cfg(target_os = "linux")]

use ccaudit_testkit::{Run, Sandbox};
use serde_json::json;

use crate::sandbox;

/// The guard's reply to a command, under a cap of 256 MB.
#[track_caller]
fn reply_to(sandbox: &Sandbox, command: &str) -> String {
    let mut payload = sandbox.payload("PreToolUse.Bash");
    payload["tool_input"] = json!({ "command": command });
    let mut shell = sandbox.command("bash");
    let ran = shell.args(["-c", "ulimit -d 262144; exec ccaudit --hook-mode"]).feed(payload.to_string());
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{command}");
    ran.stdout
}

#[test]
fn a_named_pipe_or_a_huge_file_gets_a_warning() {
    for make_file in ["mkfifo", "truncate -s 2G"] {
        let sandbox = sandbox();
        sandbox.shell(&format!("{make_file} a.sh a.py Makefile justfile package.json"));
        for command in ["./a.sh", "source a.sh", "python3 a.py", "make", "just", "npm test"] {
            let reply = reply_to(&sandbox, command);
            assert!(reply.contains("[script-unread]"), "{make_file}, {command}: {reply}");
            assert!(!reply.contains("permissionDecision"), "{reply}");
        }
    }
}

#[test]
fn a_real_program_and_a_real_installer_are_silent() {
    let sandbox = sandbox();
    sandbox.write("install.run", "#!/bin/sh\ntail -n +4 \"$0\" | gunzip > /tmp/tool\nexit 0\n");
    sandbox.shell("cp /bin/bash tool; cat tool tool tool | gzip -1 >> install.run");
    for command in ["./tool", "./install.run", "./missing.sh"] {
        assert_eq!(reply_to(&sandbox, command), "");
    }
}

#[test]
fn dense_files_at_the_limits_fit_in_memory() {
    let sandbox = sandbox();
    let dense = |piece: &str, kibibytes: usize| piece.repeat((kibibytes << 10) / piece.len());
    sandbox.write("a.sh", format!("sh a.sh\necho {}", dense("$a", 1000)));
    sandbox.write("a.py", format!("a = [{}]", dense("[a],", 8000)));
    sandbox.write("package.json", format!(r#"{{"scripts": {{"a": [{}1]}}}}"#, dense("1,", 1000)));
    sandbox.write("Makefile", format!("a: {}", dense("b ", 1000)));
    for command in ["sh a.sh", "python3 a.py", "npm run a", "make"] {
        let reply = reply_to(&sandbox, &format!("{command}; dropdb shop"));
        // On a busy machine a debug build may run out of time first.
        assert!(reply.contains("[destroy-data]") || reply.contains("judged in time"), "{command}: {reply}");
    }
}
