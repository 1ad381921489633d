//! `install --before` and `install --matcher`.

use ccaudit_testkit::Run;
use serde_json::Value;

use super::project;

#[test]
fn one_audit_can_gate_commits_pushes_and_stops_in_every_agent() {
    for (agent, file, event, timeout) in [
        ("claude", ".claude/settings.json", "PreToolUse", 960),
        ("codex", ".codex/hooks.json", "PreToolUse", 960),
        ("copilot", ".github/hooks/ccaudit.json", "PreToolUse", 960),
        ("gemini", ".gemini/settings.json", "BeforeTool", 960_000),
    ] {
        let sandbox = project();
        sandbox.check("a/lint.sh", "timeout: 900", "true");
        let install_all = || {
            for options in ["--before commit", "--before push", "", "--on PreToolUse --matcher Edit"] {
                sandbox.shell(&format!("ccaudit install --agent {agent} --audit a {options}"));
            }
            sandbox.read(file)
        };
        let text = install_all();
        assert_eq!(install_all(), text);
        let settings: Value = serde_json::from_str(&text).unwrap();
        let groups = settings["hooks"][event].as_array().unwrap();
        assert_eq!((groups.len(), settings["hooks"].as_object().unwrap().len()), (3, 3), "{text}");
        for (group, action) in groups.iter().zip(["commit", "push"]) {
            let entry = &group["hooks"][0];
            assert!(
                entry["command"].as_str().unwrap().contains(&format!("run a --before {action} ")),
                "{text}"
            );
            assert_eq!(entry["timeout"], timeout);
        }
        let status = || sandbox.ccaudit(&format!("status --agent {agent}")).ran().to_string();
        for line in ["runs before each commit", "runs before each push", "for `Edit`"] {
            assert!(status().contains(line), "{}", status());
        }
        sandbox.check("a/lint.sh", "timeout: 2000", "true");
        assert!(status().contains("ccaudit install --audit a --before push"), "{}", status());
        sandbox.shell("ccaudit uninstall --audit a --before push");
        let left = sandbox.read(file);
        assert!(left.contains("--before commit") && left.contains("Edit") && !left.contains("--before push"));
        sandbox.shell("ccaudit uninstall --audit a");
        assert!(!sandbox.exists(file) || !sandbox.read(file).contains("ccaudit"));
    }
}

#[test]
fn a_new_matcher_replaces_the_old_one_and_none_keeps_it() {
    let sandbox = project();
    for (options, matcher) in
        [("--matcher Edit", "Edit"), ("--matcher 'Edit|Write'", "Edit|Write"), ("", "Edit|Write")]
    {
        sandbox.shell(&format!("ccaudit install --audit a --on PostToolUse {options}"));
        let settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
        let groups = settings["hooks"]["PostToolUse"].as_array().unwrap();
        assert_eq!(groups.iter().map(|group| &group["matcher"]).collect::<Vec<_>>(), [matcher]);
    }
}

#[test]
fn flags_that_do_not_go_together_are_refused() {
    let sandbox = project();
    for (arguments, complaint) in [
        ("install --before push", "--audit"),
        ("install --before push --no-trail", "cannot be used with"),
        ("install --audit a --before merge", "commit, push"),
        ("install --audit a --before push --on Stop", "cannot be used with"),
        ("install --audit a --before push --matcher Bash", "cannot be used with"),
        ("install --audit a --matcher Bash", "needs `--on PreToolUse`"),
        ("install --audit a --on PreToolUse --matcher (", "regular expression"),
        ("install --audit a --on PreToolUse --matcher=", "is empty"),
        ("run a --before push --changed", "cannot be used with"),
    ] {
        let ran = sandbox.ccaudit(arguments).ran();
        assert!(ran.code == Some(1) && ran.stderr.contains(complaint), "{arguments}: {ran}");
    }
    assert!(!sandbox.exists(".claude"));
}
