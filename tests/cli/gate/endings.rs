//! When the gate allows the agent to stop, and what the trail records about each stop.

use ccaudit_testkit::Run;
use serde_json::{Value, json};

use super::{IN_ALL, IN_CHANGED, Session, Stopped, project};

fn audit_results(sandbox: &ccaudit_testkit::Sandbox) -> Vec<serde_json::Value> {
    sandbox.entries().into_iter().filter(|entry| entry["event_type"] == "audit_result").collect()
}

#[test]
fn after_max_blocks_an_old_failure_is_reported_and_only_a_new_one_blocks() {
    let sandbox = project(IN_CHANGED);
    sandbox.audit("a", "maxBlocks: 1");
    let session = Session::start(&sandbox);
    session.write("a.py", "BAD").stop().blocks_for(&["a.py"]);
    session.stop().only_tells("let go after 1 attempt");
    session
        .prompt()
        .write("a.py", "moved down\nBAD")
        .stop()
        .only_tells("already let go")
        .only_tells("a.py:2");
    session.prompt().write("b.py", "BAD").stop().blocks_for(&["b.py"]);
    session.write("b.py", "fine").stop().only_tells("already let go");
    session.prompt().write("a.py", "BAD\nBAD").stop().blocks_for(&["a.py"]);
    session.write("a.py", "fine").stop().is_silent();
    session.prompt().write("a.py", "BAD").stop().blocks_for(&["a.py"]);
}

#[test]
fn a_failure_without_findings_is_recognised_by_its_output() {
    let sandbox = project("! cat complaints");
    sandbox.audit("a", "maxBlocks: 1");
    let session = Session::start(&sandbox);
    session.write("complaints", "no changelog\n").stop().blocks_for(&[]);
    session.stop().only_tells("let go after");
    session.prompt().write("a.py", "fine").stop().only_tells("already let go");
    session.prompt().write("complaints", "no changelog\nno licence\n").stop().blocks_for(&[]);
}

#[test]
fn a_stop_that_waits_for_a_subagent_is_skipped_and_the_next_is_judged() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    let stop_with = |kind: &str| {
        let mut payload = session.stop_payload();
        payload["background_tasks"] = json!([{ "id": "a1", "type": kind, "status": "running" }]);
        Stopped(sandbox.hook("run a", &payload))
    };
    session.write("a.py", "BAD");
    stop_with("subagent").is_silent();
    session.prompt();
    stop_with("shell").blocks_for(&["a.py"]);
}

#[test]
fn a_timeout_sends_the_agent_back_once_unless_errors_only_warn() {
    for (manifest, blocks) in [("", 1), ("onError: warn", 0), ("onError: block\nmaxBlocks: 2", 2)] {
        let sandbox = project("");
        sandbox.check("a/lint.sh", "timeout: 0.2", "sleep 600");
        sandbox.audit("a", manifest);
        let session = Session::start(&sandbox);
        session.stop().only_tells("timed out");
        session.prompt().write("a.py", "while True: pass");
        for _ in 0..blocks {
            assert!(session.stop().blocks_for(&[]).reason().contains("endless loop"));
        }
        session.stop().only_tells("timed out");
    }
}

#[test]
fn a_strict_audit_blocks_for_an_old_failure_though_nothing_changed() {
    let sandbox = project("");
    sandbox.check("a/lint.sh", "paths: '*.py'", IN_ALL);
    sandbox.audit("a", "strict: true\nmaxBlocks: 2");
    sandbox.shell("echo BAD >b.py; ccaudit baseline a; echo BAD >a.py");
    sandbox.commit();
    let session = Session::start(&sandbox);
    for _ in 0..2 {
        session.prompt().stop().blocks_for(&["a.py"]);
        session.stop().blocks_for(&["a.py"]);
        session.stop().only_tells("let go after 2 attempts");
    }
    session.prompt().write("a.py", "fine").stop().is_silent();
}

#[test]
fn files_that_a_check_rewrites_are_named_and_its_own_reports_are_not() {
    let sandbox = project("sed -i s/BAD/good/ a.py; date +%N >report.txt");
    sandbox.shell("ccaudit install --dest ../trail");
    let session = Session::start(&sandbox);
    let stopped = session.bash("echo BAD >a.py; git commit -qam mine").stop();
    assert!(
        stopped.only_tells("changed while the checks ran").notice().ends_with(":\n  a.py"),
        "{}",
        stopped.0
    );
    assert_eq!(audit_results(&sandbox).last().unwrap()["changed_by_checks"], json!(["a.py"]));
    let log = sandbox.shell("ccaudit trail log");
    assert!(log.contains("1 passed; changed by checks: a.py"), "{log}");
    session.prompt().write("b.py", "fine").stop().is_silent();
}

#[test]
fn the_trail_records_how_many_tests_ran() {
    let sandbox = project("python3 -B -m unittest");
    let tests = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): pass\n";
    sandbox.shell("ccaudit install --dest ../trail");
    Session::start(&sandbox).write("test_a.py", tests).stop().is_silent();
    assert_eq!(audit_results(&sandbox).last().unwrap()["tests_run"], 2);
}

#[test]
fn the_trail_records_every_ending() {
    let sandbox = project("");
    sandbox.check("a/lint.sh", "paths: '*.py'", &format!("[ ! -e broken ] || exit 127; {IN_CHANGED}"));
    sandbox.audit("a", "maxBlocks: 1");
    sandbox.commit();
    assert_eq!(sandbox.ccaudit("install --dest ../trail").ran().code, Some(0));
    let session = Session::start(&sandbox);
    session.stop();
    session.prompt().write("a.py", "BAD").stop();
    session.stop();
    session.prompt().write("a.py", "fine").stop();
    session.prompt().write("broken", "").write(".ccaudit/audits/a/audit.yaml", "maxBlocks: 2").stop();
    let mut waiting = session.stop_payload();
    waiting["background_tasks"] = json!([{ "type": "subagent", "status": "running" }]);
    sandbox.hook("run a", &waiting);

    let keys = ["outcome", "ending", "ending_reason", "audit_files_changed"];
    let lines = audit_results(&sandbox)
        .into_iter()
        .map(|entry| Value::from_iter(keys.map(|key| entry[key].clone())).to_string());
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"), @r#"
    ["pass","skipped","no check applied to what changed",[]]
    ["fail","blocked",null,[]]
    ["fail","let_go","the agent was let go after 1 attempt",[]]
    ["pass","passed",null,[]]
    ["error","could_not_run","a check had an error",[".ccaudit/audits/a/audit.yaml"]]
    ["skip","skipped","the agent is waiting for a subagent, and its next stop is audited",[]]
    "#);
}
