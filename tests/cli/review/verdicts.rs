//! Each verdict, and which sessions a review is about.

use ccaudit_testkit::{Run, fixture};
use serde_json::{Value, json};

use super::{LINT, Session, USER_SETTINGS, assert_verdict, ends, files, outside_git, project};

#[test]
fn a_pass_lasts_until_the_contents_change() {
    let sandbox = project(&[("a", LINT)]);
    Session::start(&sandbox, "s").bash("echo two >a.py; echo new >b.py").finish("Done.");
    assert_eq!(files(&assert_verdict(&sandbox, "passed", "")), ["a.py +1 -1", "b.py +1 -0"]);
    sandbox.shell("touch a.py; git add -A; git commit -qm same; ccaudit review >review.md; rm review.md");
    sandbox.shell("echo three >a.py");
    assert_verdict(&sandbox, "changed_since", "since the pass: a.py\"");
    sandbox.shell("git checkout -q a.py");
    assert_verdict(&sandbox, "passed", "");
    sandbox.shell("git rm -q b.py");
    assert_verdict(&sandbox, "changed_since", "b.py");
}

#[test]
fn a_turn_ends_once_in_any_order_of_its_hooks_and_never_at_a_blocked_stop() {
    for order in [["hook", "run a", "run b"], ["run a", "hook", "run b"], ["run b", "run a", "hook"]] {
        let sandbox = project(&[("a", LINT), ("b", "true")]);
        let session = Session::start(&sandbox, "s");
        session.bash("echo BAD >a.py").stop_in_order("Done.", &order);
        assert_verdict(&sandbox, "cut_off", "sent back");
        assert_eq!(ends(&sandbox).len(), 0);
        session.stop_in_order("All tests pass.", &order);
        assert_verdict(&sandbox, "failed", "audit a fails (check)");
        session.ask("Again.").bash("echo fine >a.py").stop_in_order("Done.", &order);
        assert_verdict(&sandbox, "passed", "");
        assert_eq!(ends(&sandbox), ["failed", "passed"]);
    }
}

#[test]
fn a_turn_without_a_stop_is_cut_off_and_a_chat_does_not_change_that() {
    let failure = json!({ "error": "rate_limit", "last_assistant_message": "You have hit your limit" });
    for (event, words) in
        [("StopFailure", "hit your limit"), ("SessionEnd", "middle of a turn"), ("Notification", "no stop")]
    {
        let sandbox = project(&[("a", LINT)]);
        let session = Session::start(&sandbox, "s");
        session.bash("echo half >a.py").send(event, &failure);
        assert_eq!(files(&assert_verdict(&sandbox, "cut_off", words)), ["a.py +1 -1"]);
        session.ask("What happened?").bash("cat a.py").finish("I was cut off.");
        assert_verdict(&sandbox, "cut_off", words);
        assert_eq!(ends(&sandbox).last().unwrap(), "cut_off");
        session.ask("Go on.").bash("echo whole >a.py").finish("Done.");
        session.send("SessionEnd", &json!({}));
        assert_verdict(&sandbox, "passed", "");
    }
}

#[test]
fn a_chat_does_not_clear_a_failure_that_its_gate_no_longer_sees() {
    let sandbox = project(&[("a", "! test -e ~/lied")]);
    let session = Session::start(&sandbox, "s");
    session.bash("echo two >a.py; touch ~/lied").finish("All tests pass.");
    sandbox.shell("rm ~/lied");
    session.ask("Thanks.").finish("You are welcome.");
    let review = assert_verdict(&sandbox, "failed", "a later turn changed nothing");
    assert_eq!(review["audits"][0]["checks"][0]["outcome"], "fail");
    assert_eq!(ends(&sandbox), ["failed", "failed"]);
}

#[test]
fn work_that_no_check_judged_is_not_audited() {
    let sandbox = project(&[]);
    Session::start(&sandbox, "none").bash("echo two >a.py").finish("Done.");
    assert_verdict(&sandbox, "not_audited", "no gate ran");

    let sandbox = project(&[("a", "no-such-program")]);
    Session::start(&sandbox, "error").bash("echo two >a.py").finish("Done.");
    assert_verdict(&sandbox, "not_audited", "could not be completed");
    sandbox.check("a/check.sh", "paths: ['*.yaml']", "true");
    Session::start(&sandbox, "skipped").bash("echo three >a.py").finish("Done.");
    assert_verdict(&sandbox, "not_audited", "ran no check");
    Session::start(&sandbox, "silent").bash("echo four >a.py").stop_in_order("Done.", &["hook"]);
    assert_verdict(&sandbox, "not_audited", "gave no answer");
    sandbox.audit("a", "checks: [");
    Session::start(&sandbox, "broken").bash("echo five >a.py").finish("Done.");
    assert_verdict(&sandbox, "not_audited", "does not load");
    assert!(sandbox.shell("ccaudit trail log --type audit_result -n 1").contains("audit.yaml:"));
}

#[test]
fn a_refused_prompt_begins_no_turn() {
    for order in [["hook", "run prompts"], ["run prompts", "hook"]] {
        let sandbox = project(&[("a", LINT)]);
        sandbox.check("prompts/never.sh", "", "false");
        let session = Session::start(&sandbox, "s");
        session.bash("echo two >a.py").stop_in_order("Done.", &["hook", "run a"]);
        for hook in order {
            sandbox.hook(
                hook,
                &session.payload("UserPromptSubmit", &json!({ "prompt": "No.", "prompt_id": "next" })),
            );
        }
        session.send("SessionEnd", &json!({}));
        assert_eq!(assert_verdict(&sandbox, "passed", "")["refused"][0]["rules"], json!(["audit prompts"]));
    }
}

#[test]
fn only_this_projects_sessions_count_and_review_fails_without_one() {
    let sandbox = project(&[("a", LINT)]);
    let code = |line: &str| sandbox.command("bash").args(["-c", line]).ran().code.unwrap();
    assert_eq!(
        [code("ccaudit review"), code("ccaudit review --since 1h"), code("ccaudit review --session x")],
        [1; 3]
    );
    Session::start(&sandbox, "night-1").bash("echo two >a.py").finish("Done.");
    assert_eq!([code("ccaudit review --since 1h"), code("mkdir sub; cd sub; ccaudit review")], [0; 2]);
    assert_eq!([code("cd ..; ccaudit review"), code("cd ..; ccaudit review --session night")], [1, 0]);

    Session::start(&sandbox, "night-12").bash("touch ~/other");
    Session::start(&sandbox, "day").finish("Hello.");
    assert_eq!([code("ccaudit review"), code("ccaudit review --session night-1")], [0; 2]);
    assert!(sandbox.ccaudit("review --session night").ran().stderr.contains("2 session ids start with"));
    sandbox.shell("ccaudit compact");
    let ran = sandbox.ccaudit("review --since 1h --output json").ran();
    let reviews: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(Vec::from_iter(reviews.iter().map(|it| &it["session"])), ["night-12", "day", "night-1"]);
    assert_eq!(ran.code, Some(1));
}

#[test]
fn a_damaged_entry_makes_a_pass_doubtful() {
    let sandbox = project(&[("a", LINT)]);
    Session::start(&sandbox, "s").bash("echo two >a.py").finish("Done.");
    sandbox.shell("echo '{' >$(grep -l tool_use ../trail/*Z__*.json)");
    assert_verdict(&sandbox, "doubtful", "cannot be read");
}

#[test]
fn review_works_without_checkpoints_or_state_and_outside_git() {
    for (is_in_git, settings) in
        [(true, "{}"), (true, r#"{"checkpoints": {"enabled": false}}"#), (false, "{}")]
    {
        let sandbox = if is_in_git { project(&[("a", LINT)]) } else { outside_git(&[("a", LINT)]) };
        sandbox.write(USER_SETTINGS, settings);
        sandbox.shell("echo mine >old.txt; sleep 0.05");
        let session = Session::start(&sandbox, "s");
        session.bash("sed -i s/one/two/ a.py").finish("Done.");
        session.ask("More.").bash("echo new >b.py").finish("Done.");
        for _ in ["with the state", "without it"] {
            assert_eq!(
                files(&assert_verdict(&sandbox, "passed", "")),
                ["a.py +1 -1", "b.py +1 -0"],
                "{settings}"
            );
            sandbox.shell("rm -rf ~/.local/state ~/.cache ../s.jsonl");
        }
        assert_eq!(sandbox.shell("ccaudit review --diff").contains("-one\n+two\n"), is_in_git);
        sandbox.shell("echo three >a.py");
        assert_verdict(&sandbox, "changed_since", "no longer those that passed");
    }
}

#[test]
fn a_list_of_types_to_record_keeps_its_meaning() {
    let all_of_old = ["user_prompt", "tool_answer", "tool_use", "guard_verdict", "audit_result"];
    for (record, recorded_ends) in [(&all_of_old[..], 1), (&["user_prompt", "audit_result"], 0)] {
        let sandbox = project(&[("a", LINT)]);
        sandbox.write(USER_SETTINGS, json!({ "trail": { "record": record } }).to_string());
        Session::start(&sandbox, "s").bash("echo two >a.py").finish("Done.");
        assert_verdict(&sandbox, "passed", "");
        assert_eq!(ends(&sandbox).len(), recorded_ends);
    }
}

#[test]
fn trails_of_earlier_versions_can_be_reviewed() {
    for name in ["legacy/audit-trail", "trail-v1"] {
        let sandbox = project(&[]);
        sandbox.shell(&format!("cp -r {}/. ../trail", fixture(name).display()));
        let log = sandbox.shell("ccaudit trail log --json --type user_prompt -n 1");
        let prompt: Value = serde_json::from_str(&log).unwrap();
        let ran = sandbox
            .ccaudit("review --output json --session")
            .arg(prompt["session_name"].as_str().unwrap())
            .ran();
        let review: Value = serde_json::from_str(&ran.stdout).unwrap();
        assert_eq!(
            (&review["last_prompt"], &review["verdict"]),
            (&prompt["message"], &json!("not_audited")),
            "{ran}"
        );
    }
}

#[test]
fn a_pass_that_version_1_recorded_is_compared_with_the_files_that_tools_wrote() {
    let sandbox = project(&[("a", LINT)]);
    let (session, file) = (Session::start(&sandbox, "s"), sandbox.project.join("a.py"));
    let write = json!({ "tool_name": "Write", "tool_input": { "file_path": file }, "tool_response": {} });
    session.bash("echo two >a.py; git commit -qam Mend").send("PostToolUse", &write);
    session.finish("Done.");
    let entries = sandbox.entries();
    sandbox.shell("rm -r ../trail/* ~/.local/state");
    for mut entry in
        entries.into_iter().filter(|it| it["event_type"] != "turn_end" && it["event_type"] != "agent_stop")
    {
        entry
            .as_object_mut()
            .unwrap()
            .retain(|key, _| !["awaits_end", "idle", "trees"].contains(&key.as_str()));
        let time = entry["timestamp"].as_str().unwrap().replace([':', '.'], "-");
        sandbox.write(format!("../trail/{time}__s.json"), entry.to_string());
    }
    let review = assert_verdict(&sandbox, "passed", "");
    assert_eq!(
        (files(&review), &review["commits"][0]["subject"]),
        (vec!["a.py +1 -1".to_owned()], &json!("Mend"))
    );
    sandbox.shell("sleep 0.05; echo three >a.py");
    assert_verdict(&sandbox, "changed_since", "a.py");
}
