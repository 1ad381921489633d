//! Audits whose hooks Claude Code does not load, because the session started in another folder.

use ccaudit_testkit::{Run, Sandbox};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox;

/// A repository with the guard and the trail installed, and with a hooked audit `a` in each of `folders`.
fn repository_with_gates(folders: &[&str]) -> Sandbox {
    let sandbox = sandbox();
    sandbox.program("claude", "true");
    sandbox.write("packages/api/src/main.py", "");
    sandbox.commit();
    for folder in folders {
        sandbox.check(&format!("../../{folder}/.ccaudit/audits/a/x.sh"), "", "touch ~/ran; false");
        sandbox.shell(&format!("cd {folder}; ccaudit install --audit a"));
    }
    sandbox.shell("ccaudit install");
    sandbox
}

fn session_start(sandbox: &Sandbox, folder: &str, session: &str, source: &str) -> String {
    let folder = sandbox.project.join(folder);
    let payload =
        json!({ "hook_event_name": "SessionStart", "session_id": session, "source": source, "cwd": folder });
    let ran = sandbox.ccaudit("hook").env("CLAUDE_PROJECT_DIR", &folder).feed(payload.to_string());
    assert_eq!(ran.code, Some(0), "{ran}");
    assert!(!sandbox.exists("../home/ran"));
    if ran.stdout.is_empty() {
        return String::new();
    }
    let reply: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(reply.as_object().unwrap().len(), 1, "nothing is for the model: {reply}");
    reply["systemMessage"].as_str().unwrap().replace(sandbox.root.to_str().unwrap(), "[ROOT]")
}

/// The notice that a new session in `folder` gets. Asserts that `status` fails if, and only if, there is one.
fn notice(sandbox: &Sandbox, folder: &str) -> String {
    let session = sandbox.shell("date +%N");
    let notice = session_start(sandbox, folder, session.trim(), "startup");
    let status = sandbox.ccaudit("status").current_dir(sandbox.project.join(folder)).ran();
    assert_eq!(status.code, Some((!notice.is_empty()).into()), "{notice}\n{status}");
    notice
}

#[test]
fn a_session_in_a_subfolder_is_warned_once_and_a_local_hook_fixes_it() {
    let sandbox = repository_with_gates(&["."]);
    assert_eq!(notice(&sandbox, "."), "");
    assert_snapshot!(notice(&sandbox, "packages"), @"ccaudit: audit `a` does not run on Stop in a session started here, because Claude Code does not load [ROOT]/project/.claude/settings.json. To fix it, start Claude Code in [ROOT]/project, or run `ccaudit install --audit a --local` in [ROOT]/project.");
    assert!(!sandbox.shell("cd packages; ! ccaudit status").contains("hooked"));

    assert_eq!(session_start(&sandbox, "packages", "one", "compact"), "");
    assert_ne!(session_start(&sandbox, "packages", "one", "startup"), "");
    assert_eq!(session_start(&sandbox, "packages", "one", "resume"), "");

    sandbox.shell("ccaudit install --audit a --local");
    assert_eq!(notice(&sandbox, "packages"), "");
    assert!(sandbox.shell("cd packages; ccaudit status").contains("audit `a` is hooked to Stop"));
}

#[test]
fn the_main_checkouts_local_hook_covers_the_subfolders_of_a_worktree() {
    let sandbox = repository_with_gates(&["."]);
    sandbox.commit();
    sandbox.shell("git worktree add -q .claude/worktrees/w");
    assert_eq!(notice(&sandbox, ".") + &notice(&sandbox, ".claude/worktrees/w"), "");
    assert!(notice(&sandbox, ".claude/worktrees/w/packages").ends_with("--local` in [ROOT]/project."));
    sandbox.shell("ccaudit install --audit a --local");
    assert_eq!(notice(&sandbox, ".claude/worktrees/w/packages"), "");
}

#[test]
fn a_hook_in_the_users_own_settings_counts() {
    let sandbox = repository_with_gates(&["."]);
    let mut settings: Value = serde_json::from_str(&sandbox.read("../home/.claude/settings.json")).unwrap();
    let group = json!({ "hooks": [{ "type": "command", "command": "ccaudit run a" }] });
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(group);
    sandbox.write("../home/.claude/settings.json", settings.to_string());
    assert_eq!(notice(&sandbox, "packages/api"), "");
}

#[test]
fn a_session_at_the_root_is_warned_of_a_packages_gate_until_an_audit_includes_it() {
    let sandbox = repository_with_gates(&["packages/api"]);
    assert_eq!(notice(&sandbox, "packages/api"), "");
    assert_snapshot!(notice(&sandbox, "."), @r#"ccaudit: audit `a` does not run on Stop in a session started here, because Claude Code does not load [ROOT]/project/packages/api/.claude/settings.json. To fix it, start Claude Code in [ROOT]/project/packages/api, or list "../../../packages/api/.ccaudit/audits/a" under `checks` in [ROOT]/project/.ccaudit/audits/packages/audit.yaml and run `ccaudit install --audit packages`."#);
    sandbox.audit("packages", r#"checks: ["../../../packages/api/.ccaudit/audits/a"]"#);
    sandbox.shell("ccaudit install --audit packages");
    assert_eq!(notice(&sandbox, "."), "");
}

#[test]
fn an_audit_of_the_same_name_is_not_the_same_gate() {
    let sandbox = repository_with_gates(&[".", "packages/api"]);
    assert!(notice(&sandbox, ".").contains("to `checks` in [ROOT]/project/.ccaudit/audits/a/audit.yaml"));
    assert!(notice(&sandbox, "packages/api").ends_with("To fix it, start Claude Code in [ROOT]/project."));
}

#[test]
fn the_roots_audit_runs_for_a_session_in_a_package_that_has_other_audits() {
    let sandbox = repository_with_gates(&["."]);
    sandbox.write("packages/api/.ccaudit/audits/other/audit.yaml", "");
    sandbox.shell("ccaudit install --audit a --local");
    assert_eq!(notice(&sandbox, "packages/api"), "");
    let mut run = sandbox.ccaudit("run a");
    run.env("CLAUDE_PROJECT_DIR", sandbox.project.join("packages/api"));
    assert!(run.feed(sandbox.payload("PostToolUse.Bash").to_string()).stdout.contains(r#""block""#));
}

#[test]
fn gates_of_vendored_ignored_and_nested_projects_are_not_reported() {
    let sandbox = repository_with_gates(&["node_modules/x", "ignored/x", "clone"]);
    sandbox.shell("echo ignored > .gitignore; git init -q clone");
    assert_eq!(notice(&sandbox, "."), "");
}
