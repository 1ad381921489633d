//! What `status` learns from the real Claude Code.

use ccaudit_testkit::{Model, Run, Step};
use serde_json::{Value, json};

use crate::{run_turn, sandbox};

const USER: &str = "../home/.claude/settings.json";

#[test]
fn status_finds_a_fault_exactly_when_an_invalid_value_keeps_the_hooks_from_firing() {
    for (key, value, does_void) in [
        ("permissions", json!({ "defaultMode": "allowEdits" }), true),
        ("cleanupPeriodDays", json!("3"), true),
        ("permissions", json!({ "allow": ["bash(x", 3] }), false),
    ] {
        let model = Model::start(|_| Step::say("Done."));
        let sandbox = sandbox(&model);
        sandbox.shell("ccaudit install --no-trail");
        let mut settings: Value = serde_json::from_str(&sandbox.read(USER)).unwrap();
        settings[key] = value;
        sandbox.write(USER, settings.to_string());
        run_turn(&sandbox, "Hello");
        let ran = sandbox.ccaudit("status").ran();
        assert!(
            ran.stdout.contains(&format!("`{key}")) && ran.stdout.contains("has all that ccaudit needs"),
            "{ran}"
        );
        assert_eq!(ran.code, Some(does_void.into()), "{ran}");
        assert_eq!(ran.stdout.contains("UserPromptSubmit last fired"), !does_void, "{ran}");
    }
}

#[test]
fn a_judge_that_cannot_reach_its_model_names_the_likely_cause() {
    let model = Model::start(|_| Step::HttpError(400));
    let sandbox = sandbox(&model);
    sandbox.check("a/review.md", "", "Look for faults.");
    let ran = sandbox.ccaudit("run a").env_remove("ANTHROPIC_API_KEY").ran();
    assert!(ran.stdout.contains("keeps `CLAUDE_CODE_OAUTH_TOKEN` from its hooks"), "{ran}");
}

#[test]
fn a_judge_sends_the_headers_of_the_users_own_helper() {
    let model = Model::playing(Vec::new(), vec![Step::verdict(json!({ "passed": true }))]);
    let sandbox = sandbox(&model);
    sandbox.check("a/review.md", "", "Look for faults.");
    sandbox.write(".claude/settings.json", r#"{"customHeadersHelper": "exit 9", "env": {"WORD": "theirs"}}"#);
    let run_with = |helper: &str| {
        sandbox.write(USER, json!({ "customHeadersHelper": helper, "env": { "WORD": "open" } }).to_string());
        sandbox.ccaudit("run a --no-cache").env("ANTHROPIC_CUSTOM_HEADERS", "x-gate: old\nX-Team: a").ran()
    };
    for (helper, cause) in
        [("exit 3", "it ended with exit status: 3"), ("echo X-Gate: open", "a JSON object")]
    {
        let ran = run_with(helper);
        assert!(ran.stdout.contains("`customHeadersHelper` in") && ran.stdout.contains(cause), "{ran}");
    }
    let ran = run_with(r#"printf '{"X-Gate": "%s"}' "$WORD""#);
    assert_eq!(ran.code, Some(0), "{ran}");
    let headers = &model.judge_requests()[0].headers;
    assert!(headers.contains(&"x-gate: open".into()) && headers.contains(&"x-team: a".into()), "{headers:?}");
}

#[test]
fn status_finds_a_fault_exactly_when_a_mode_or_a_mistyped_restriction_keeps_the_hooks_from_firing() {
    const MANAGED: &str = "../etc/claude-code/managed-settings.json";
    let (bare, safe) = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE");
    for (variable, file, key, value, is_off) in [
        (safe, USER, "env", json!({}), true),
        ("CLAUDE_CODE_RESTRICTED", USER, "env", json!({}), true),
        (bare, USER, "env", json!({ bare: "0" }), false),
        ("OTHER", USER, "env", json!({ bare: true }), true),
        ("OTHER", "../home/.claude.json", "env", json!({ bare: "Yes" }), true),
        ("OTHER", ".claude/settings.json", "env", json!({ bare: "1" }), false),
        ("OTHER", MANAGED, "env", json!({ safe: "1" }), true),
        ("OTHER", MANAGED, "allowManagedHooksOnly", json!("yes"), true),
        ("OTHER", MANAGED, "allowManagedHooksOnly", json!("false"), false),
        ("OTHER", MANAGED, "strictPluginOnlyCustomization", Value::Null, false),
        ("OTHER", MANAGED, "disableAllHooks", json!("true"), false),
    ] {
        let model = Model::start(|_| Step::say("Done."));
        let sandbox = sandbox(&model).with_own_etc();
        sandbox.shell("ccaudit install --no-trail");
        let mut settings =
            if file == USER { serde_json::from_str(&sandbox.read(USER)).unwrap() } else { json!({}) };
        settings[key] = value;
        sandbox.write(file, settings.to_string());
        sandbox.command("claude").arg("-p").env(variable, "1").feed("Hello");
        let ran = sandbox.ccaudit("status").env(variable, "1").ran();
        let case = format!("{variable} {file} {key} {}\n{ran}", settings[key]);
        assert_eq!(ran.stdout.contains("UserPromptSubmit last fired"), !is_off, "{case}");
        assert_eq!(ran.code, Some(is_off.into()), "{case}");
    }
}
