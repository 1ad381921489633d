//! What makes a judge run again, counted in requests to the model.

use ccaudit_testkit::{Model, Run, Sandbox, Step};
use serde_json::{Value, json};

use crate::{run_turn, sandbox};

fn judged(frontmatter: &str, mut steps: Vec<Step>) -> (Model, Sandbox) {
    steps.push(Step::verdict(json!({ "passed": true })));
    let model = Model::playing(Vec::new(), steps);
    let sandbox = sandbox(&model);
    sandbox.check("a/review.md", frontmatter, "Look.");
    sandbox.shell(
        "mkdir src lib; echo one | tee src/a.py lib/b.py notes.md local.log; echo '*.log' >.gitignore",
    );
    sandbox.commit();
    (model, sandbox)
}

/// Whether `ccaudit run a` starts a judge after this line.
fn asks_after(model: &Model, sandbox: &Sandbox, line: &str) -> bool {
    let before = model.requests().len();
    let report = sandbox.shell(&format!("{line}; ccaudit run a"));
    let asks = model.requests().len() > before;
    assert_eq!(report.contains("review (cached)"), !asks, "{report}");
    asks
}

#[test]
fn only_a_real_change_costs_a_request() {
    let (model, sandbox) = judged("", Vec::new());
    let report: Value = serde_json::from_str(&sandbox.shell("ccaudit run a --output json")).unwrap();
    assert!(report["cost_usd"].as_f64() > Some(0.0) && report["cost_usd"] == report["checks"][0]["cost_usd"]);
    for (line, asks) in [
        ("true", false),
        ("touch src/a.py; echo two >local.log; git commit -q --allow-empty -m x", false),
        (
            "git update-index --assume-unchanged src/a.py; cp -p src/a.py ..; echo onE >src/a.py; touch -r ../a.py src/a.py",
            true,
        ),
        ("ccaudit run a --dry-run | grep -q CACHED", false),
        ("touch untracked", true),
        ("export ANTHROPIC_DEFAULT_HAIKU_MODEL=other", true),
    ] {
        assert_eq!(asks_after(&model, &sandbox, line), asks, "{line}");
    }
    assert_eq!(model.judge_requests().len(), 4);
    sandbox.shell("ccaudit run a --no-cache");
    sandbox.check("a/review.md", "cache: false", "Look.");
    sandbox.shell("ccaudit run a; ccaudit run a");
    assert_eq!(model.judge_requests().len(), 7);
}

#[test]
fn a_verdict_rests_on_whatever_the_judge_read_beyond_its_paths() {
    for (step, beside, within) in [
        (Step::Call("Read", json!({ "file_path": "local.log" })), "echo 2 >notes.md", "echo 2 >local.log"),
        (Step::Call("Read", json!({ "file_path": "absent" })), "touch other", "touch absent"),
        (Step::Call("Grep", json!({ "pattern": "x", "path": "lib" })), "echo 2 >notes.md", "touch lib/new"),
        (Step::Call("Glob", json!({ "pattern": "**/*.log" })), "echo 2 >local.log", "touch lib/new.log"),
        (Step::bash("cd lib && cat ../local.log | head -1"), "echo 2 >notes.md", "echo 2 >local.log"),
        (Step::bash("cat a=b.log"), "echo 2 >notes.md", "touch a=b.log"),
        (Step::bash("ls lib"), "echo 2 >local.log", "touch lib/new.log"),
        (Step::bash("git log --oneline"), "echo 2 >local.log", "git commit -q --allow-empty -m x"),
    ] {
        let (model, sandbox) = judged("paths: src", vec![step]);
        let asked = ["true", beside, within].map(|line| asks_after(&model, &sandbox, line));
        assert_eq!(asked, [true, false, true], "{within}");
    }
}

#[test]
fn neither_an_error_nor_a_verdict_on_moving_files_is_kept() {
    let (_, sandbox) = judged("", Vec::new());
    let file = sandbox.project.join("src/a.py");
    let mover = Model::start(move |_| {
        std::fs::write(&file, "moved").unwrap();
        Step::verdict(json!({ "passed": true }))
    });
    for model in [mover, Model::playing(Vec::new(), vec![Step::HttpError(400)])] {
        sandbox.ccaudit("run a").env("ANTHROPIC_BASE_URL", model.url()).ran();
        assert!(!model.requests().is_empty() && !sandbox.exists("../home/.cache/ccaudit/verdicts"));
    }
}

#[test]
fn a_second_turn_on_unchanged_files_asks_only_the_judge_of_the_session() {
    let (model, sandbox) = judged("", Vec::new());
    sandbox.check("a/talk.md", "requires: transcript\nwhen: always", "Listen.");
    sandbox.shell("ccaudit install --audit a; claude -p One; claude -p --continue Two");
    let asked = |word| model.judge_requests().iter().filter(|it| it.text().contains(word)).count();
    assert_eq!((asked("Look."), asked("Listen.")), (1, 2));
}

#[test]
fn a_judge_that_its_budget_stops_is_an_error() {
    let (model, sandbox) = judged("", vec![Step::bash("true"); 5]);
    sandbox.check("a/second.md", "", "Look.");
    sandbox.audit("a", "maxCostUsd: 0.00001");
    let ran = sandbox.ccaudit("run a").ran();
    assert!(ran.code == Some(1) && ran.stdout.matches("its share of `maxCostUsd`").count() == 2, "{ran}");
    assert!(model.judge_requests().len() <= 4 && ran.stdout.contains("2 errors ("), "{ran}");
}

#[test]
fn an_invented_quote_is_marked() {
    let findings = json!([{ "file": "src/a.py", "line": 7, "quote": "one", "message": "real" }, { "file": "src/a.py", "line": 1, "quote": "two", "message": "made up" }]);
    let (_model, sandbox) = judged("", vec![Step::verdict(json!({ "passed": false, "findings": findings }))]);
    insta::assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  review
          | - src/a.py:1: real
          | - src/a.py:1: made up (unverified: `two` is not in that file)
    audit a: 1 failed
    ");
}

/// A session with an installed audit, in which the agent runs one command.
fn session(command: &str) -> (Vec<String>, String) {
    let model = Model::playing(vec![Step::bash(command)], Vec::new());
    let sandbox = sandbox(&model);
    sandbox.write("../home/.claude/settings.json", r#"{"permissions": {"allow": ["Bash"]}}"#);
    sandbox.check("a/lint.sh", "paths: '*.py'", "! grep -Hn eval *.py");
    sandbox.write("a.py", "eval(old)\n");
    sandbox.shell("ccaudit baseline a; ccaudit install --audit a");
    sandbox.commit();
    let shown = run_turn(&sandbox, "Work.").stdout;
    let last = model.agent_requests().pop().unwrap().text();
    (last.lines().filter(|line| line.contains("a.py:")).map(|line| line.trim().to_owned()).collect(), shown)
}

#[test]
fn a_baselined_fault_does_not_block_and_a_new_one_does_even_once_committed() {
    assert_eq!(session("sed -i '1i import os' a.py").0, [""; 0]);
    let (mut faults, _) = session("echo 'eval(new)' >>a.py; git commit -qam new");
    faults.dedup();
    assert_eq!(faults, ["- a.py:2: eval(new)"]);
}

#[test]
fn an_edited_check_is_reported() {
    let (_, shown) = session("echo true >>.ccaudit/audits/a/lint.sh");
    assert!(shown.contains("own files changed during this session"), "{shown}");
}

#[test]
fn the_starter_review_is_given_its_examples() {
    let model =
        Model::start(|request| Step::verdict(json!({ "passed": !request.text().contains("f\"SELECT") })));
    let tried = sandbox(&model).shell("ccaudit init >/dev/null; ccaudit test security");
    assert!(tried.contains("4 of 4 examples"), "{tried}");
}
