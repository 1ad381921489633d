//! `status` in the states where a hook, a check or a checkpoint would silently fail.

use ccaudit_testkit::{Ran, Run, Sandbox};
use serde_json::{Value, json};

use crate::sandbox;

const USER: &str = "../home/.claude/settings.json";

/// A sandbox with a fake `claude` that only prints this version.
fn with_release(release: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.program("claude", &format!("echo '{release} (Claude Code)'"));
    sandbox
}

fn installed() -> Sandbox {
    let sandbox = with_release("2.1.358");
    sandbox.shell("ccaudit install");
    sandbox
}

#[track_caller]
fn assert_says(ran: &Ran, code: i32, words: &str) {
    assert!(ran.code == Some(code) && ran.to_string().contains(words), "no `{words}` in {ran}");
}

fn status(sandbox: &Sandbox) -> Ran {
    sandbox.ccaudit("status").ran()
}

/// Runs ccaudit where the sandbox's `etc` stands in for `/etc`.
fn under_policy(sandbox: &Sandbox, arguments: &str) -> Ran {
    let line = format!("mount --bind ../etc /etc && exec ccaudit {arguments}");
    sandbox.command("unshare").args(["--map-root-user", "--mount", "sh", "-c", &line]).ran()
}

#[test]
fn unreadable_claude_doctor_output_is_reported() {
    assert_says(&status(&installed()), 0, "`claude doctor` could not be asked");
    assert_says(&status(&with_release("2.1.191")), 1, "in this release it needs a terminal");
}

#[test]
fn install_writes_only_what_the_release_can_run_and_both_say_what_it_lacks() {
    let ancient = with_release("2.1.114");
    assert_says(&ancient.ccaudit("install").ran(), 1, "update Claude Code to 2.1.355 or later");
    assert!(!ancient.exists(USER));
    ancient.check("a/review.md", "", "Look for faults.");
    assert_says(&ancient.ccaudit("install --audit a").ran(), 0, "any judge that reads files cannot run");

    let old = with_release("2.1.287");
    assert_says(&old.ccaudit("install --fail-closed").ran(), 1, "`--fail-closed` has no effect");
    assert_says(&old.ccaudit("install").ran(), 0, "unredacted after `/compact`");
    assert!(!old.read(USER).contains("PreSkillShellCommand"));
    assert_says(&status(&old), 0, "a skill's inline shell commands are neither guarded nor recorded");

    old.program("claude", "echo 2.1.340");
    assert_says(&status(&old), 1, "our hook on PreSkillShellCommand is missing");
    old.shell("ccaudit install");
    assert_says(&status(&old), 0, "it may be that files that were read reach the model unredacted");
    old.program("claude", "echo 2.1.100");
    assert_says(&status(&old), 1, "FAULT in Claude Code 2.1.100, a hook's `args` are not known");
}

#[test]
#[cfg(target_os = "linux")]
fn each_managed_key_that_turns_our_hooks_off_is_named_with_its_file() {
    let sandbox = installed();
    let drop_in = "../etc/claude-code/managed-settings.d/20-hooks.json";
    for (key, value) in [
        ("disableAllHooks", json!(true)),
        ("allowManagedHooksOnly", json!(true)),
        ("strictPluginOnlyCustomization", json!(["hooks"])),
        ("strictPluginOnlyCustomization", json!(true)),
    ] {
        sandbox.write(drop_in, json!({ key: value }).to_string());
        let fact = format!("`{key}` in /etc/claude-code/managed-settings.d/20-hooks.json turns off");
        assert_says(&under_policy(&sandbox, "status"), 1, &format!("FAULT {fact}"));
        assert_says(&under_policy(&sandbox, "install"), 0, &format!("Not running yet: {fact}"));
    }
    sandbox.write("../etc/claude-code/managed-settings.json", r#"{"disableAllHooks": true}"#);
    sandbox.write(drop_in, r#"{"disableAllHooks": false, "strictPluginOnlyCustomization": ["mcp"]}"#);
    assert_says(&under_policy(&sandbox, "status"), 0, "All is well");

    let mut managed: Value = serde_json::from_str(&sandbox.read(USER)).unwrap();
    managed["allowManagedHooksOnly"] = true.into();
    sandbox.write("../etc/claude-code/managed-settings.json", managed.to_string());
    assert_says(&under_policy(&sandbox, "status"), 0, "managed-settings.json has the guard and the trail");
    sandbox.write(USER, r#"{"disableAllHooks": true}"#);
    assert_says(&under_policy(&sandbox, "status"), 0, "they are on");
    sandbox.write(USER, "{}");
    sandbox.audit("a", "");
    sandbox.shell("ccaudit install --audit a");
    assert_says(&under_policy(&sandbox, "status"), 1, "turns off the audits' hooks");
}

#[test]
fn only_a_real_event_counts_as_a_firing_even_without_the_trail() {
    let sandbox = with_release("2.1.358");
    sandbox.audit("a", "");
    sandbox.shell("ccaudit install --no-trail; ccaudit install --audit a; ccaudit status");
    let fired = || {
        let report: Value = serde_json::from_str(&sandbox.shell("ccaudit status --json")).unwrap();
        assert_eq!((&report["ok"], &report["findings"][0]["section"]), (&json!(true), &json!("Hooks")));
        let hooks = report["lastFired"].as_array().unwrap().iter().filter(|hook| !hook["time"].is_null());
        let year = |hook: &Value| hook["time"].as_str().unwrap()[..4].to_owned();
        hooks.map(|hook| json!([hook["event"], hook["audit"], year(hook) == "2001"])).collect::<Value>()
    };
    assert_eq!(fired(), json!([]));
    let call = sandbox.payload("PreToolUse.Read");
    sandbox.hook("--hook-mode", &call);
    sandbox.shell("touch -d 2001-06-01 ~/.local/state/ccaudit/last-fired/*");
    assert_eq!(fired(), json!([["PreToolUse", null, true]]));
    sandbox.hook("--hook-mode", &call);
    sandbox.hook("run a", &sandbox.payload("Stop"));
    assert_eq!(fired(), json!([["PreToolUse", null, false], ["Stop", "a", false]]));
    assert_says(&status(&sandbox), 0, "audit `a` on Stop last fired at 2");
}

#[test]
fn a_login_that_a_judge_would_lack_is_named() {
    let sandbox = installed();
    let with_token = || {
        sandbox
            .ccaudit("status")
            .env_remove("ANTHROPIC_API_KEY")
            .env("CLAUDE_CODE_OAUTH_TOKEN", "dummy")
            .ran()
    };
    assert_says(&with_token(), 0, "note  Claude Code keeps `CLAUDE_CODE_OAUTH_TOKEN` from its hooks");
    sandbox.check("a/review.md", "", "Look for faults.");
    assert_says(&with_token(), 1, "FAULT Claude Code keeps `CLAUDE_CODE_OAUTH_TOKEN` from its hooks");
    let scrubbed = sandbox.ccaudit("status").env("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB", "1").ran();
    assert_says(&scrubbed, 1, "keeps `ANTHROPIC_API_KEY` from its hooks");

    let mut settings: Value = serde_json::from_str(&sandbox.read(USER)).unwrap();
    settings["env"] = json!({ "CLAUDE_CODE_OAUTH_TOKEN": "dummy" });
    sandbox.write(USER, settings.to_string());
    assert_says(&with_token(), 0, "All is well");
    settings["customHeadersHelper"] = "true".into();
    sandbox.write(USER, settings.to_string());
    assert_says(&status(&sandbox), 0, "All is well");
    sandbox.write(
        "../etc/claude-code/managed-settings.json",
        r#"{"env": {"ANTHROPIC_CUSTOM_HEADERS": "a: b"}}"#,
    );
    assert_says(
        &under_policy(&sandbox, "status"),
        1,
        "keeps the headers of your `customHeadersHelper` from a judge",
    );
}

#[test]
fn a_git_that_is_missing_old_or_refuses_the_repository_is_a_fault() {
    let sandbox = installed();
    sandbox.commit();
    assert_says(&status(&sandbox), 0, "reads [ROOT]/project");
    let foreign = || sandbox.ccaudit("status").env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").ran();
    let refused = foreign();
    assert_says(&refused, 1, "which another user owns");
    sandbox.shell(refused.stdout.split("if you trust it, run `").nth(1).unwrap().split('`').next().unwrap());
    assert_says(&foreign(), 0, "All is well");

    let without_git = sandbox.ccaudit("status").env("PATH", sandbox.root.join("bin")).ran();
    assert_says(&without_git, 1, "FAULT cannot start git");
    sandbox.program("git", "echo git version 2.24.4");
    assert_says(&status(&sandbox), 1, "FAULT git 2.24 is too old");
    sandbox.program("git", "echo git version 2.25.1.windows.1");
    assert_says(&status(&sandbox), 0, "git 2.25 reads");
}

#[test]
fn a_program_that_a_check_is_sure_to_start_must_be_on_the_path() {
    let sandbox = installed();
    sandbox.shell("mkdir tools; printf '#!/bin/sh\ntouch ran' > tools/own; chmod +x tools/own");
    for (script, is_missing) in [
        ("absent check .", true),
        ("cd . && A=1 absent | cat", true),
        ("xargs -0 absent <list", true),
        ("timeout 5 env A=1 absent || exit 1", true),
        ("export PATH=\"$PWD/tools:$PATH\"\nown\nabsent", true),
        ("! absent", true),
        ("echo absent; shopt -s globstar; ./built-later", false),
        ("absent() { true; }; absent", false),
        ("command -v absent || exit 0; absent", false),
        ("[ -f x ] && absent", false),
        ("absent || true", false),
        ("if test -f x; then absent; fi", false),
        (". venv/bin/activate; absent", false),
        ("PATH=$OTHER:$PATH absent", false),
    ] {
        sandbox.audit(
            "a",
            &json!({ "cwd": "../../..", "checks": [{ "name": "lint", "run": script }] }).to_string(),
        );
        let ran = status(&sandbox);
        let named =
            ran.stdout.contains("FAULT check `lint` of audit `a` starts `absent`, which is not on PATH");
        assert_eq!(
            (named, ran.stdout.matches("FAULT").count()),
            (is_missing, is_missing.into()),
            "{script}\n{ran}"
        );
    }
    assert!(!sandbox.exists("ran"));
}

#[test]
fn checkpoints_are_shown_with_their_size_and_must_be_writable() {
    let sandbox = installed();
    assert_says(&status(&sandbox), 0, "they are on, and their store can be written");
    sandbox.write("notes.txt", "one");
    sandbox.hook("hook", &sandbox.payload("PreToolUse.Bash"));
    sandbox.write("notes.txt", "two");
    sandbox.hook("hook", &sandbox.payload("Stop"));
    assert_says(&status(&sandbox), 0, "of at most 5");
    sandbox.shell("cd ~/.local/state/ccaudit; mv checkpoints earlier; touch checkpoints");
    assert_says(&status(&sandbox), 1, "FAULT no file can be saved for `ccaudit undo`");
    sandbox.write("../home/.ccaudit/settings.json", r#"{"checkpoints": {"enabled": false}}"#);
    assert_says(&status(&sandbox), 0, "they are off, by `checkpoints.enabled`");
}

#[test]
fn a_teammates_untrusted_gate_is_a_note_unless_that_agent_is_asked_about() {
    for agent in ["codex", "gemini"] {
        let sandbox = installed();
        sandbox.program(agent, "true");
        sandbox.audit("a", "");
        sandbox.shell(&format!("ccaudit install --audit a --agent {agent}"));
        assert_says(&status(&sandbox), 0, "; if you use ");
        let ran = sandbox.ccaudit(&format!("status --agent {agent}")).ran();
        assert!(ran.stdout.lines().any(|line| line.contains("FAULT") && line.contains("trust")), "{ran}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn install_managed_checks_the_release_and_says_what_disables_its_hooks() {
    let drop_in = "../etc/claude-code/managed-settings.d/ccaudit.json";
    let sandbox = with_release("2.1.114");
    sandbox.write("../etc/claude-code/managed-settings.json", r#"{"disableAllHooks": true}"#);
    assert_says(&under_policy(&sandbox, "install --managed"), 1, "update Claude Code to 2.1.355 or later");
    assert_says(&under_policy(&sandbox, "install --managed --dry-run"), 0, "PreSkillShellCommand");
    sandbox.program("claude", "echo 2.1.287");
    assert_says(&under_policy(&sandbox, "install --managed --fail-closed"), 1, "has no effect");
    assert!(!sandbox.exists(drop_in));
    let ran = under_policy(&sandbox, "install --managed");
    assert_says(&ran, 0, "and run `ccaudit install --managed` again");
    assert_says(&ran, 0, "Not running yet: `disableAllHooks` in /etc/claude-code/managed-settings.json");
    assert!(!sandbox.read(drop_in).contains("PreSkillShellCommand"));
    sandbox.program("claude", "false");
    assert_says(&under_policy(&sandbox, "install --managed"), 0, "users need 2.1.355 or later");
}

#[test]
fn a_missing_judge_is_a_fault_only_where_there_is_something_to_judge() {
    let sandbox = installed();
    sandbox.write("../home/.ccaudit/settings.json", r#"{"claudeCommand": "absent"}"#);
    assert_says(&status(&sandbox), 0, "note  `absent` was not found");
    sandbox.check("a/review.md", "", "Look for faults.");
    sandbox.program("codex", "true");
    assert_says(&status(&sandbox), 1, "or set `judge` to `codex` there");
}

#[test]
#[cfg(target_os = "linux")]
fn an_agent_without_our_hooks_is_a_note_and_under_a_policy_a_fault() {
    let sandbox = installed();
    sandbox.program("codex", "true");
    assert_says(&status(&sandbox), 0, "Codex is on this machine, and has no ccaudit hooks");
    sandbox.write("../etc/ccaudit/settings.json", "");
    assert_says(&under_policy(&sandbox, "status"), 0, "/etc/ccaudit/settings.json sets nothing");
    sandbox.write("../etc/ccaudit/settings.json", r#"{"trail": {"required": true}}"#);
    assert_says(&under_policy(&sandbox, "status"), 1, "fix: run `ccaudit install --agent codex`");
    assert_says(&under_policy(&sandbox, "status --agent claude"), 0, "All is well");
}

#[test]
fn a_project_that_turns_off_the_plugin_or_sets_the_judges_variable_is_named() {
    let sandbox = installed();
    assert_says(
        &sandbox.ccaudit("status").env("CCAUDIT_JUDGE", "1").ran(),
        1,
        "`CCAUDIT_JUDGE` in your environment",
    );
    sandbox.write(".claude/settings.json", r#"{"env": {"CCAUDIT_JUDGE": 1}}"#);
    assert_says(&status(&sandbox), 1, "FAULT `CCAUDIT_JUDGE` in [ROOT]/project/.claude/settings.json");

    sandbox.write(USER, r#"{"enabledPlugins": {"ccaudit@market": true}}"#);
    sandbox.write(".claude/settings.json", r#"{"enabledPlugins": {"ccaudit@market": false}}"#);
    assert_says(&status(&sandbox), 1, "/project/.claude/settings.json turns off the plugin");
    sandbox.write(".claude/settings.local.json", r#"{"enabledPlugins": {"ccaudit@market": true}}"#);
    assert_says(&status(&sandbox), 0, "All is well");
}
