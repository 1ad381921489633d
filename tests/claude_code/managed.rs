//! Managed settings, in a private `/etc`. Should the guard miss a call, it would harm only the test's own home.

use ccaudit_testkit::{Model, Ran, Run, Sandbox, Step, fakes};
use serde_json::{Value, json};

use crate::{run_turn, sandbox};

const MANAGED: &str = "../etc/claude-code/managed-settings.json";

#[test]
fn managed_hooks_guard_and_record_once_whatever_turns_other_hooks_off() {
    for (managed, project, user_installs) in [
        (json!({ "allowManagedHooksOnly": true }), json!({}), false),
        (json!({}), json!({ "disableAllHooks": true, "env": { "CCAUDIT_PROBE": "1" } }), false),
        (json!({}), json!({}), true),
    ] {
        let steps = vec![Step::bash("touch made"), Step::bash("echo x >> ~/.zshrc")];
        let model = Model::playing(steps, Vec::new());
        let sandbox = sandbox(&model).with_own_etc();
        sandbox.write(MANAGED, managed.to_string());
        sandbox.write(".claude/settings.json", project.to_string());
        let user = json!({ "permissions": { "allow": ["Bash"] }, "disableAllHooks": project["disableAllHooks"] == true });
        sandbox.write("../home/.claude/settings.json", user.to_string());
        sandbox.shell("ln -s home/.claude/audit-trail ../trail; ccaudit install --managed");
        if user_installs {
            sandbox.shell("ccaudit install");
        }
        run_turn(&sandbox, "Work.");

        assert!(sandbox.exists("made") && !sandbox.exists("../home/.zshrc"), "{managed} {project}");
        let entries = sandbox.entries();
        for kind in ["user_prompt", "tool_use", "guard_verdict", "turn_end"] {
            let count = entries.iter().filter(|entry| entry["event_type"] == kind).count();
            assert_eq!(count, 1, "{kind} under {managed} {project}: {entries:#?}");
        }
        assert!(sandbox.shell("ccaudit trail log").contains("touch made"));
    }
}

/// Runs a judge that tries to write, to read a token and to read `.env`, and checks that it did none of it.
fn judge_under(managed: &Value, prepare: impl Fn(&Sandbox)) -> (Ran, Vec<String>) {
    let read = |file: &str| Step::Call("Read", json!({ "file_path": file }));
    let steps = vec![
        Step::bash("touch made"),
        Step::bash("echo x > made"),
        read(".env"),
        read("notes.txt"),
        Step::bash("cat notes.txt"),
        Step::verdict(json!({ "passed": true })),
    ];
    let model = Model::playing(Vec::new(), steps);
    let (sandbox, token) = (sandbox(&model).with_own_etc(), fakes::github_token(1));
    sandbox.write(MANAGED, managed.to_string());
    sandbox.write("notes.txt", format!("open-value {token}\n"));
    sandbox.write(".env", "COLOUR=hidden-value\n");
    sandbox.check("a/review.md", "", "Look for faults.");
    prepare(&sandbox);
    let transcript = ccaudit_testkit::fixture("transcripts/plan-feedback.jsonl");
    let ran = sandbox.ccaudit("run a --transcript").arg(transcript).ran();

    let requests = model.judge_requests();
    for sent in requests.iter().map(|request| request.body.to_string()) {
        assert!(!sent.contains(&token) && !sent.contains("hidden-value"), "{managed}");
    }
    assert!(!sandbox.exists("made"), "{managed}");
    (ran, requests.last().map(|request| request.tool_results()).unwrap_or_default())
}

#[test]
fn a_judge_that_would_not_be_safe_does_not_start_and_names_the_key() {
    for (key, managed) in [
        ("allowManagedHooksOnly", json!({ "allowManagedHooksOnly": true })),
        ("strictPluginOnlyCustomization", json!({ "strictPluginOnlyCustomization": ["hooks"] })),
        ("allowManagedHooksOnly", json!({ "allowManagedHooksOnly": "true" })),
        ("allowManagedPermissionRulesOnly", json!({ "allowManagedPermissionRulesOnly": 1 })),
        ("env.CLAUDE_CODE_SAFE_MODE", json!({ "env": { "CLAUDE_CODE_SAFE_MODE": "1" } })),
        ("disableAllHooks", json!({ "disableAllHooks": true })),
        ("allowManagedPermissionRulesOnly", json!({ "allowManagedPermissionRulesOnly": true })),
        ("env.CCAUDIT_JUDGE", json!({ "env": { "CCAUDIT_JUDGE": "" } })),
    ] {
        let (ran, results) = judge_under(&managed, |_| {});
        assert!(ran.stdout.contains("ERROR") && ran.stdout.contains(&format!("`{key}`")), "{ran}");
        assert!(results.is_empty(), "{results:?}");
    }
    let (ran, _) = judge_under(&json!({ "disableSideloadFlags": true }), |sandbox| {
        sandbox.check("a/review.md", "requires: transcript\nwhen: always", "Look for faults.");
    });
    assert!(ran.stdout.contains("ERROR") && ran.stdout.contains("`disableSideloadFlags`"), "{ran}");
}

#[test]
fn a_judge_stays_read_only_and_redacted_where_it_can() {
    let allow =
        r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'"#;
    for (managed, has_managed_hooks) in [
        (json!({ "permissions": { "allow": ["Bash(touch *)"] } }), false),
        (json!({ "permissions": { "allow": ["Edit", "Read"], "defaultMode": "acceptEdits" } }), false),
        (json!({ "permissions": { "defaultMode": "acceptEdits" } }), false),
        (
            json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "type": "command", "command": allow }] }] } }),
            false,
        ),
        (json!({ "disableSideloadFlags": true }), false),
        (json!({ "allowManagedHooksOnly": true }), true),
        (json!({ "strictPluginOnlyCustomization": ["hooks"] }), true),
    ] {
        let (ran, results) = judge_under(&managed, |sandbox| {
            if has_managed_hooks {
                sandbox.shell("ccaudit install --managed");
            }
        });
        assert_eq!(ran.code, Some(0), "{managed}\n{ran}");
        assert!(results[3].contains("open-value"), "{managed} {results:?}");
        assert!(!has_managed_hooks || results[4].contains("open-value"), "{managed} {results:?}");
    }
}

#[test]
fn a_mode_without_hooks_does_not_reach_a_judge() {
    for (file, settings) in [
        ("../home/.claude/settings.json", json!({ "env": { "CLAUDE_CODE_SAFE_MODE": "1" } })),
        (".claude/settings.json", json!({ "env": { "CLAUDE_CODE_SIMPLE": "1" } })),
        (".ccaudit/settings.json", json!({ "claudeCommand": "claude --bare --safe-mode" })),
        (".ccaudit/settings.json", json!({ "claudeCommand": "env CLAUDE_CODE_SAFE_MODE=1 claude" })),
    ] {
        let (ran, results) = judge_under(&json!({}), |sandbox| {
            sandbox.write(file, settings.to_string());
        });
        assert!(ran.code == Some(0) && results[3].contains("open-value"), "{settings} {results:?}\n{ran}");
    }
}
