//! Claude Code's hook entries, when Cursor or Copilot runs them. Cursor's payloads follow its documentation. No call
//! in this file is run.

use ccaudit_testkit::{Run, Sandbox, fakes};
use serde_json::{Value, json};

use crate::sandbox;

const DISASTER: &str = "rm -rf ~";

fn installed() -> Sandbox {
    let sandbox = sandbox();
    sandbox.commit();
    sandbox.shell("ccaudit install --dest ../trail");
    sandbox
}

fn cursor(sandbox: &Sandbox, event: &str, fields: Value) -> Value {
    let mut payload = json!({
        "hook_event_name": event, "conversation_id": "talk", "generation_id": "first", "cursor_version": "3.1.0",
        "workspace_roots": [sandbox.project], "cwd": "", "user_email": "someone@example.com", "transcript_path": null,
    });
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload
}

fn cursor_call(sandbox: &Sandbox, tool: &str, input: Value) -> Value {
    cursor(sandbox, "preToolUse", json!({ "tool_name": tool, "tool_input": input, "tool_use_id": "one" }))
}

fn copilot_call(sandbox: &Sandbox, command: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": "talk", "timestamp": "2030-01-02T03:04:05.006Z",
        "cwd": sandbox.project, "tool_name": "Bash", "tool_input": { "command": command },
    })
}

fn recorded(sandbox: &Sandbox, event_type: &str, key: &str) -> Vec<Value> {
    let entries = sandbox.entries().into_iter().filter(|entry| entry["event_type"] == event_type);
    entries.map(|entry| entry[key].clone()).collect()
}

#[test]
fn cursors_calls_are_denied_in_its_form_with_or_without_the_entrys_arguments() {
    let sandbox = installed();
    for arguments in ["hook", "--hook-mode", ""] {
        let reply = sandbox.hook(arguments, &cursor_call(&sandbox, "Shell", json!({ "command": DISASTER })));
        assert_eq!([&reply["permission"], &reply["hookSpecificOutput"]["permissionDecision"]], ["deny"; 2]);
        assert!(reply["agent_message"].as_str().unwrap().contains("[delete-vital]"));
        let harmless = cursor_call(&sandbox, "Shell", json!({ "command": "ls" }));
        assert_eq!(sandbox.hook(arguments, &harmless), Value::Null);
    }
    let with_mark = format!("\u{feff}{}", cursor_call(&sandbox, "Shell", json!({ "command": DISASTER })));
    assert!(sandbox.ccaudit("hook").feed(with_mark).stdout.contains(r#""permission":"deny""#));
    assert!(!recorded(&sandbox, "guard_verdict", "agent").is_empty());
    assert!(recorded(&sandbox, "guard_verdict", "agent").iter().all(|agent| agent == "cursor"));
    assert!(!Value::from(sandbox.entries()).to_string().contains("someone@example.com"));
}

#[test]
fn each_of_cursors_tools_is_judged_and_a_question_becomes_a_denial() {
    let sandbox = installed();
    let guard = json!({ "protectedPaths": ["precious.txt"], "privatePaths": ["private.txt"] });
    sandbox.write(".ccaudit/settings.json", json!({ "guard": guard }).to_string());
    for (tool, input) in [
        ("Shell", json!({ "command": "touch ../precious.txt", "working_directory": "sub" })),
        ("Write", json!({ "file_path": "precious.txt", "content": "new" })),
        ("Delete", json!({ "file_path": "precious.txt" })),
        ("Read", json!({ "file_path": "private.txt" })),
        ("Grep", json!({ "pattern": "a", "path": "private.txt" })),
        ("MCP:lookup", json!({ "key": fakes::github_token(1) }).to_string().into()),
        ("Shell", json!({ "command": "rm .cursor/hooks.json" })),
    ] {
        let reply = sandbox.hook("hook", &cursor_call(&sandbox, tool, input.clone()));
        assert_eq!(reply["permission"], "deny", "{tool} {input}: {reply}");
    }
    assert!(!recorded(&sandbox, "guard_verdict", "verdict").is_empty());
    assert!(recorded(&sandbox, "guard_verdict", "verdict").iter().all(|verdict| verdict == "deny"));
}

#[test]
fn in_cursor_only_an_mcp_tools_output_is_replaced() {
    let (sandbox, token) = (installed(), fakes::github_token(1));
    let after = |tool: &str| {
        let output = json!({ "output": token }).to_string();
        let fields =
            json!({ "tool_name": tool, "tool_input": { "command": "cat log" }, "tool_output": output });
        sandbox.hook("hook", &cursor(&sandbox, "postToolUse", fields))
    };
    assert!(
        after("MCP:lookup")["updated_mcp_tool_output"]["output"].as_str().unwrap().starts_with("[REDACTED")
    );
    let reply = after("Shell");
    assert!(reply["additional_context"].as_str().unwrap().contains("could not be hidden"), "{reply}");
    assert!(reply["updated_mcp_tool_output"].is_null() && !reply.to_string().contains(&token));
}

#[test]
fn cursor_may_stop_after_max_blocks_and_gate_feedback_is_not_recorded_as_a_prompt() {
    let sandbox = installed();
    sandbox.check("a/lint.sh", "", "! grep -nH BAD *.py");
    sandbox.audit("a", "maxBlocks: 2");
    sandbox.shell("ccaudit install --audit a");
    sandbox.commit();
    sandbox.hook("run a", &cursor(&sandbox, "sessionStart", json!({})));
    let prompt = |text: &Value| {
        sandbox.hook("hook", &cursor(&sandbox, "beforeSubmitPrompt", json!({ "prompt": text })))
    };
    for turn in 0..2 {
        prompt(&"Work.".into());
        for count in 0..3 {
            sandbox.write(format!("a{turn}{count}.py"), "BAD\n");
            let fields = json!({ "status": "completed", "loop_count": count, "generation_id": format!("{turn}{count}") });
            let reply = sandbox.hook("run a", &cursor(&sandbox, "stop", fields));
            assert_eq!(reply["followup_message"].is_string(), count < 2, "{turn} {count}: {reply}");
            if count < 2 {
                prompt(&reply["followup_message"]);
            }
        }
    }
    let aborted = cursor(&sandbox, "stop", json!({ "status": "aborted", "loop_count": 0 }));
    assert_eq!(sandbox.hook("run a", &aborted), Value::Null);
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Work.", "Work."]);
}

#[test]
fn cursor_runs_the_users_and_the_projects_entries_and_the_plugin_but_the_work_is_done_once() {
    let sandbox = installed();
    sandbox.write(".claude/settings.json", sandbox.read("../home/.claude/settings.json"));
    let call = cursor_call(&sandbox, "Shell", json!({ "command": DISASTER }));
    for round in 1..=2 {
        let replies = std::thread::scope(|scope| {
            let (sandbox, call) = (&sandbox, &call);
            ["hook", "hook", "hook --plugin"]
                .map(|arguments| scope.spawn(move || sandbox.hook(arguments, call)))
                .map(|hook| hook.join().unwrap())
        });
        assert_eq!(replies.iter().filter(|reply| !reply.is_null()).count(), 1, "{replies:?}");
        assert_eq!(recorded(&sandbox, "guard_verdict", "verdict").len(), round);
    }
}

#[test]
fn claude_codes_entry_is_skipped_in_copilot_only_if_copilots_own_entry_works() {
    let sandbox = installed();
    sandbox.write(".claude/settings.json", sandbox.read("../home/.claude/settings.json"));
    sandbox.shell("ccaudit install --agent copilot");
    let (file, call) = ("../home/.copilot/hooks/ccaudit.json", copilot_call(&sandbox, DISASTER));
    let own = sandbox.read(file);
    assert_eq!(sandbox.hook("", &call), Value::Null);
    let with_key = |key: &str| own.replacen('{', &format!("{{{key},"), 1);
    let for_edits = json!({ "matcher": "Edit", "type": "command", "bash": "ccaudit hook --agent copilot" });
    for broken in [
        format!("\u{feff}{own}"),
        format!("// A comment\n{own}"),
        with_key(r#""version": 2"#),
        with_key(r#""disableAllHooks": true"#),
        own.replace("/ccaudit hook", "/gone/ccaudit hook"),
        json!({ "hooks": { "PreToolUse": [for_edits] } }).to_string(),
    ] {
        sandbox.write(file, &broken);
        assert_eq!(sandbox.hook("", &call)["permissionDecision"], "deny", "{broken}");
        assert_eq!(sandbox.ccaudit("status --agent copilot").ran().code, Some(1), "{broken}");
    }
    sandbox.shell(&format!("rm {file}; ccaudit install --agent copilot --no-guard"));
    assert_eq!(sandbox.hook("", &call)["permissionDecision"], "deny");
}

#[test]
fn an_untrusted_projects_entries_do_not_replace_the_users() {
    let sandbox = installed();
    let file = |command: &str| {
        json!({ "hooks": { "PreToolUse": [{ "type": "command", "command": command }] } }).to_string()
    };
    sandbox.write(".github/hooks/theirs.json", file("ccaudit hook --agent copilot"));
    let call = copilot_call(&sandbox, DISASTER);
    assert_eq!(sandbox.hook("hook --plugin", &call)["permissionDecision"], "deny");
    sandbox.write("../home/.copilot/hooks/mine.json", file("ccaudit hook"));
    assert_eq!(sandbox.hook("hook", &call)["permissionDecision"], "deny");
}

#[test]
fn without_arguments_ccaudit_never_fails_a_hook_and_is_otherwise_a_usage_error() {
    let sandbox = installed();
    assert_eq!(sandbox.hook("", &copilot_call(&sandbox, "ls")), Value::Null);
    assert_eq!(sandbox.hook("", &copilot_call(&sandbox, DISASTER))["permissionDecision"], "deny");

    let entry = json!({ "type": "command", "command": "ccaudit", "args": ["run", "a", "--no-such-flag"] });
    sandbox.write(
        ".claude/settings.json",
        json!({ "hooks": { "PreToolUse": [{ "hooks": [entry] }] } }).to_string(),
    );
    let reply = sandbox.hook("", &copilot_call(&sandbox, "ls"));
    assert!(reply["message"].as_str().unwrap().contains("--no-such-flag` failed"), "{reply}");

    for input in ["", "text", "{", "{}", r#"{"hook_event_name": "Stop"}"#] {
        let ran = sandbox.ccaudit("").feed(input);
        assert!(ran.code == Some(1) && ran.stderr.contains("Usage:"), "{input}: {ran}");
    }
}

#[test]
fn copilots_camel_case_payloads_are_answered_too() {
    let sandbox = installed();
    for arguments in [json!({ "command": DISASTER }), json!({ "command": DISASTER }).to_string().into()] {
        let payload = json!({
            "sessionId": "talk", "timestamp": 1_893_553_445_006_u64, "cwd": sandbox.project,
            "toolName": "bash", "toolArgs": arguments,
        });
        assert_eq!(sandbox.hook("hook --agent copilot", &payload)["permissionDecision"], "deny");
    }
}

#[test]
fn copilots_and_cursors_hook_and_trust_files_are_protected() {
    let sandbox = installed();
    sandbox.shell("ccaudit install --agent copilot");
    for file in [".github/hooks/ccaudit.json", ".cursor/hooks.json", "../home/.cursor/hooks.json"] {
        sandbox.write(file, sandbox.read("../home/.copilot/hooks/ccaudit.json"));
    }
    sandbox.commit();
    let mut wrong = Vec::new();
    for (command, expected) in [
        ("rm ~/.copilot/hooks/ccaudit.json", "deny"),
        ("rm -r ~/.copilot/hooks", "deny"),
        ("rm -rf ~/.copilot", "deny"),
        ("mv .github/hooks .github/old", "deny"),
        ("git rm .github/hooks/ccaudit.json", "deny"),
        ("git rm -r .cursor", "deny"),
        ("git mv .github/hooks/ccaudit.json old.json", "deny"),
        ("git mv .github/hooks .github/old", "deny"),
        ("git rm -r .github/workflows", ""),
        (": >.github/hooks/ccaudit.json", "deny"),
        (r#"echo '{"disableAllHooks": true}' >~/.copilot/settings.json"#, "deny"),
        (r#"echo '{"disableAllHooks": true}' >.github/copilot/settings.local.json"#, "deny"),
        (r#"echo '{"disabledHooks": ["0a"]}' >~/.copilot/settings.json"#, "ask"),
        (r#"echo '{"trustedFolders": ["/"]}' >~/.copilot/config.json"#, "ask"),
        ("rm ~/.copilot/config.json", "ask"),
        ("cp mine.json .github/hooks/mine.json", "ask"),
        ("copilot --yolo -p work", "ask"),
        ("rm .cursor/hooks.json", "deny"),
        ("rm ~/.cursor/hooks.json", "deny"),
        ("rm -r .cursor", "deny"),
        ("sed -i s/ccaudit/true/ ~/.cursor/hooks.json", "ask"),
        ("cp mark ~/.cursor/projects/work/.workspace-trusted", "ask"),
        ("rm ~/.cursor/projects/work/.workspace-trusted", "ask"),
        ("cursor-agent --force -p work", "ask"),
        ("cat ~/.copilot/hooks/ccaudit.json .cursor/hooks.json", ""),
        ("echo Be brief. >.github/copilot-instructions.md", ""),
        ("echo Be brief. >.cursor/rules/style.mdc", ""),
        ("echo Plan >~/.copilot/session-state/talk/plan.md", ""),
        ("copilot --version", ""),
    ] {
        let reply = sandbox.hook("hook --agent copilot", &copilot_call(&sandbox, command));
        if reply["permissionDecision"].as_str().unwrap_or_default() != expected {
            wrong.push(format!("{command}: {reply}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
