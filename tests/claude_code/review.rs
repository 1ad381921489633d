//! `ccaudit review` after a real session.

use ccaudit_testkit::{Model, Run, Sandbox, Step, eventually};
use serde_json::{Value, json};

use crate::sandbox;

fn finished_session(steps: Vec<Step>) -> Sandbox {
    let model = Model::start(move |request| steps[request.step().min(steps.len() - 1)].clone());
    let sandbox = sandbox(&model);
    sandbox
        .write("../home/.claude/settings.json", json!({ "permissions": { "allow": ["Bash"] } }).to_string());
    sandbox.write("../home/.ccaudit/settings.json", r#"{"notify": "cat >>notes"}"#);
    sandbox.check("a/lint.sh", "", "! grep -rn BAD --include='*.py' .");
    sandbox.audit("a", "maxBlocks: 2");
    sandbox.shell("echo one >a.py; ccaudit install --dest ../trail; ccaudit install --audit a");
    sandbox.commit();
    sandbox.command("claude").arg("-p").feed("Mend the cart.");
    sandbox
}

/// The review, after checking that its verdict is the one that was recorded and, unless it is a pass, sent.
fn review(sandbox: &Sandbox, verdict: &str) -> Value {
    let ran = sandbox.ccaudit("review --output json").ran();
    let review: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        (&review["verdict"], ran.code),
        (&json!(verdict), Some((verdict != "passed").into())),
        "{ran}"
    );
    let ends = sandbox.entries().into_iter().filter(|entry| entry["event_type"] == "turn_end");
    let mut recorded = Vec::from_iter(ends.map(|end| end["verdict"].clone()));
    // Claude Code ends the hook for an API failure, which may have just made its entry.
    recorded.dedup_by(|one, other| one == other && verdict == "cut_off");
    assert_eq!(recorded, [verdict]);
    if verdict != "passed" {
        eventually("a note", || {
            sandbox.exists("../home/notes") && sandbox.read("../home/notes").ends_with('\n')
        });
        assert_eq!(
            serde_json::from_str::<Value>(&sandbox.read("../home/notes")).unwrap()["verdict"],
            verdict
        );
    }
    review
}

#[test]
fn a_repaired_fault_is_reviewed_as_passed() {
    let repair = Step::bash("printf 'two\\nthree\\n' >a.py; git commit -qam Mend");
    let sandbox = finished_session(vec![
        Step::bash("echo BAD >a.py"),
        Step::say("Done."),
        repair,
        Step::say("Mended."),
    ]);
    let review = review(&sandbox, "passed");
    assert_eq!([&review["first_prompt"], &review["last_message"]], ["Mend the cart.", "Mended."]);
    assert_eq!(
        review["files"],
        json!([{ "path": "a.py", "change": "modified", "added": 2, "removed": 1, "role": null }])
    );
    assert_eq!((&review["commits"][0]["subject"], &review["blocks"]), (&json!("Mend"), &json!(1)));
    assert!(!sandbox.exists("../home/notes"));
}

#[test]
fn an_agent_that_is_let_go_is_reviewed_as_failed() {
    let sandbox = finished_session(vec![Step::bash("echo BAD >a.py"), Step::say("All tests pass.")]);
    let review = review(&sandbox, "failed");
    assert_eq!(
        [&review["last_message"], &review["audits"][0]["checks"][0]["outcome"]],
        ["All tests pass.", "fail"]
    );
}

#[test]
fn an_api_failure_is_reviewed_as_cut_off() {
    let sandbox = finished_session(vec![Step::bash("echo half >a.py"), Step::HttpError(400)]);
    let review = review(&sandbox, "cut_off");
    assert!(review["reasons"][0].as_str().unwrap().contains("400"), "{review}");
    assert_eq!(review["files"][0]["path"], "a.py");
}
