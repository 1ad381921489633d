//! Claude Code's tools that remove a worktree or send content away. Each call is only text on the guard's input.

use ccaudit_testkit::{Sandbox, fakes};
use serde_json::{Value, json};

use crate::guard_hook::{call, decision};
use crate::sandbox;

fn exit_worktree(sandbox: &Sandbox, cwd: &str, input: &Value) -> String {
    let mut payload = sandbox.payload("PreToolUse.Bash");
    (payload["tool_name"], payload["tool_input"]) = ("ExitWorktree".into(), input.clone());
    payload["cwd"] = json!(sandbox.project.join(cwd));
    decision(&sandbox.hook("--hook-mode", &payload)).to_owned()
}

#[test]
fn discarding_a_worktree_asks_only_if_work_would_be_lost() {
    let sandbox = sandbox();
    sandbox.write("src/app.py", "old");
    sandbox.write(".gitignore", ".claude\nnode_modules\n");
    sandbox.commit();
    sandbox.write("src/app.py", "the main tree's own work");
    let discard = json!({ "action": "remove", "discard_changes": true });
    let cases = [
        ("true", "silent"),
        ("mkdir node_modules; touch node_modules/x", "silent"),
        ("echo new > src/app.py", "ask"),
        ("echo new > notes.md", "ask"),
        ("echo new > notes.md; git add notes.md", "ask"),
        ("echo one > src/app.py; git commit -qam work", "ask"),
        ("git checkout -q --detach; echo two > src/app.py; git commit -qam work", "ask"),
        ("echo three > src/app.py; git commit -qam work; git branch kept", "silent"),
    ];
    for (number, (work, wanted)) in cases.into_iter().enumerate() {
        let tree = format!(".claude/worktrees/w{number}");
        sandbox.shell(&format!("git worktree add -q {tree}; cd {tree}; {work}"));
        assert_eq!(exit_worktree(&sandbox, &tree, &discard), wanted, "{work}");
        assert_eq!(exit_worktree(&sandbox, &format!("{tree}/src"), &discard), wanted, "{work}");
    }
    for harmless in [json!({ "action": "remove" }), json!({ "action": "keep", "discard_changes": true })] {
        assert_eq!(exit_worktree(&sandbox, ".claude/worktrees/w2", &harmless), "silent", "{harmless}");
    }
    assert_eq!(exit_worktree(&sandbox, ".", &discard), "silent");
}

#[test]
fn what_leaves_the_machine_is_checked_for_secrets_in_text_and_in_files() {
    let (sandbox, token) = (sandbox(), fakes::github_token(1));
    let leaky = sandbox.write("leaky.html", format!("<script>const key = '{token}'</script>"));
    let clean = sandbox.write("clean.html", "<p>Hello</p>");
    sandbox.write(".env", "MODE=dev\n");
    sandbox.write("../home/.ssh/id_rsa", "");
    sandbox.shell("ln -s leaky.html link.html; truncate -s 20M film.mp4 table.csv");
    for (tool, input, wanted) in [
        ("Artifact", json!({ "file_path": clean, "title": "Hello" }), "silent"),
        ("Artifact", json!({ "file_path": leaky }), "deny"),
        ("Artifact", json!({ "file_path": "link.html" }), "deny"),
        ("Artifact", json!({ "file_path": clean, "description": token }), "deny"),
        ("Artifact", json!({ "action": "upload_asset", "file_paths": [clean, "leaky.html"] }), "deny"),
        ("Artifact", json!({ "action": "upload_asset", "file_path": "film.mp4" }), "silent"),
        ("Artifact", json!({ "action": "upload_asset", "file_path": "table.csv" }), "ask"),
        ("Artifact", json!({ "action": "upload_asset", "file_paths": ["table.csv", leaky] }), "deny"),
        ("Artifact", json!({ "file_path": "missing.html" }), "silent"),
        ("Projects", json!({ "method": "project_write", "path": "a", "content": token }), "deny"),
        ("Projects", json!({ "method": "project_write", "path": "a", "local_path": ".env" }), "deny"),
        (
            "Projects",
            json!({ "method": "project_write", "path": "a", "local_path": "~/.ssh/id_rsa" }),
            "deny",
        ),
        ("Projects", json!({ "method": "project_read", "path": ".env" }), "silent"),
        ("RemoteTrigger", json!({ "action": "create", "body": { "events": [{ "text": token }] } }), "deny"),
        ("RemoteTrigger", json!({ "action": "list" }), "silent"),
        ("PushNotification", json!({ "message": token }), "deny"),
        ("SendMessage", json!({ "to": "cloud-session", "message": token }), "deny"),
        ("Agent", json!({ "prompt": token, "isolation": "remote" }), "deny"),
        ("Monitor", json!({ "ws": { "url": format!("wss://example.com/?key={token}") } }), "deny"),
        ("ReadMcpResourceTool", json!({ "server": "notes", "uri": format!("notes://{token}") }), "deny"),
        ("NextYearsTool", json!({ "nested": [{ "text": token }] }), "deny"),
        ("NextYearsTool", json!({ "text": "Hello" }), "silent"),
        ("TodoWrite", json!({ "todos": [{ "content": token }] }), "silent"),
    ] {
        let reply = call(&sandbox, tool, input.clone());
        assert_eq!(decision(&reply), wanted, "{tool} {input}: {reply}");
        assert!(!reply.to_string().contains(&token));
    }
}

#[test]
fn a_secret_in_a_remote_tools_output_is_redacted() {
    let (sandbox, token) = (sandbox(), fakes::github_token(2));
    for tool in ["Artifact", "Projects", "RemoteTrigger", "ReadMcpResourceTool", "NextYearsTool"] {
        let mut payload = sandbox.payload("PostToolUse.mcp");
        (payload["tool_name"], payload["tool_response"]) = (tool.into(), json!({ "content": token }));
        let reply = sandbox.hook("--hook-mode", &payload);
        let output = &reply["hookSpecificOutput"]["updatedToolOutput"];
        assert_eq!(output["content"], "[REDACTED by ccaudit: github-token]", "{tool}");
    }
}
