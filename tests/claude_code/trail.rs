//! The trail of a real session. If the guard missed the denied call, only the test's throwaway home would be
//! harmed.

use ccaudit_testkit::{Model, Step};

use crate::{run_turn, sandbox};

#[test]
fn install_records_a_session_once_and_uninstall_leaves_the_settings_as_they_were() {
    let steps = vec![Step::bash("touch made"), Step::bash("echo x >> ~/.zshrc"), Step::bash("exit 3")];
    let model = Model::playing(steps, vec![Step::verdict(serde_json::json!({ "passed": true }))]);
    let (sandbox, theirs) = (sandbox(&model), "{ \"permissions\": { \"allow\": [\"Bash\"] } }\n");
    sandbox.write("../home/.claude/settings.json", theirs);
    sandbox.check("a/review.md", "", "Look.");
    sandbox.commit();
    sandbox
        .shell("mkdir ~/'my bin'; cp ../bin/ccaudit ~/'my bin'; ~/'my bin'/ccaudit install --dest ../trail");
    sandbox.shell("ccaudit install --audit a; ccaudit status");
    run_turn(&sandbox, "Work.");

    let entries = sandbox.entries();
    // The hook and the gate run at once, so `agent_stop` has no fixed place.
    let facts = entries.iter().filter(|it| it["event_type"] != "agent_stop").map(|it| {
        let detail = ["verdict", "outcome", "success", "message"].iter().find_map(|key| it.get(key));
        format!("{} {}\n", it["event_type"], detail.unwrap())
    });
    insta::assert_snapshot!(facts.collect::<String>(), @r#"
    "user_prompt" "Work."
    "tool_use" true
    "guard_verdict" "deny"
    "tool_use" false
    "audit_result" "pass"
    "turn_end" "passed"
    "#);
    assert!(
        entries
            .iter()
            .all(|entry| entry["prompt_id"].is_string() && entry["prompt_id"] == entries[0]["prompt_id"])
    );
    assert!(sandbox.exists("made") && !sandbox.exists("../home/.zshrc"));

    sandbox.shell("ccaudit uninstall; ccaudit uninstall --audit a");
    assert_eq!(sandbox.read("../home/.claude/settings.json"), theirs);
    assert_eq!((sandbox.shell("git status --porcelain"), sandbox.entries()), ("?? made\n".into(), entries));
}

#[test]
fn the_plugin_guards_alone_and_does_nothing_twice_beside_install() {
    let model = Model::playing(vec![Step::bash("echo x >> ~/.zshrc")], Vec::new());
    let sandbox = sandbox(&model);
    sandbox.write("../home/.claude/settings.json", r#"{"permissions": {"allow": ["Bash"]}}"#);
    let source = env!("CARGO_MANIFEST_DIR");
    sandbox.shell(&format!(
        "claude plugin marketplace add '{source}'; claude plugin install ccaudit; ccaudit status"
    ));
    run_turn(&sandbox, "Work.");
    assert!(model.agent_requests().last().unwrap().text().contains("[persistence]"));
    sandbox.shell("ccaudit install --dest ../trail");
    run_turn(&sandbox, "Work.");
    assert_eq!(
        sandbox.entries().iter().map(|it| &it["event_type"]).collect::<Vec<_>>(),
        ["user_prompt", "guard_verdict", "turn_end"]
    );
    assert!(!sandbox.exists("../home/.zshrc"));
}
