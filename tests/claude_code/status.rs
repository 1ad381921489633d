//! What `status` learns from the real Claude Code.

use ccaudit_testkit::{Model, Run, Step};
use serde_json::{Value, json};

use crate::{converse, sandbox};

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
        converse(&sandbox, "Hello");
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
    sandbox.write(USER, r#"{"customHeadersHelper": "echo {}"}"#);
    let ran = sandbox.ccaudit("run a").ran();
    assert!(ran.stdout.contains("a judge does not run `customHeadersHelper`"), "{ran}");
}
