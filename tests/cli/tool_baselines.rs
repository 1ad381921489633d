//! Baselines of what real tools printed, in format 2 and in format 1 as version 0.1.0 wrote it.

use ccaudit_testkit::{Run, Sandbox, fixture};

use crate::baselines::{BASELINE, assert_fails_with, assert_passes};
use crate::sandbox;

/// A small project with a check for each of five tools, which replays what the tool really printed.
fn shop() -> Sandbox {
    let sandbox = sandbox();
    sandbox.shell(&format!("cp -r '{}'/. .", fixture("baselines/project").display()));
    for tool in ["gcc", "go", "mypy", "pytest", "ruff"] {
        replay(&sandbox, tool, tool);
    }
    sandbox
}

fn replay(sandbox: &Sandbox, tool: &str, output: &str) {
    let output = fixture(&format!("baselines/output/{output}.txt"));
    sandbox.check(&format!("a/{tool}.sh"), "", &format!("cat '{}'; exit 1", output.display()));
}

fn stored(format: u8) -> String {
    std::fs::read_to_string(fixture(&format!("baselines/format-{format}.json"))).unwrap()
}

#[test]
fn a_check_that_cannot_run_carries_its_format_1_findings_over() {
    let sandbox = shop();
    sandbox.write(BASELINE, stored(1));
    sandbox.check("a/pytest.sh", "", "exit 127");
    assert_eq!(sandbox.ccaudit("baseline a").ran().code, Some(1));
    assert!(sandbox.read(BASELINE).contains(r#"{"check":"a/pytest.sh","format":1}"#));
    replay(&sandbox, "pytest", "pytest");
    assert_passes(&sandbox.ccaudit("run a").ran());
}

#[test]
fn format_1_excuses_what_it_did_and_no_crash() {
    let sandbox = shop();
    sandbox.write(BASELINE, stored(1));
    let ran = sandbox.ccaudit("run a").ran();
    assert!(ran.stdout.contains("5 passed") && ran.stdout.contains(" 0 fixed"), "{ran}");
    replay(&sandbox, "pytest", "pytest-more-passing");
    assert_passes(&sandbox.ccaudit("run a").ran());
    replay(&sandbox, "go", "go-panic");
    assert_fails_with(&sandbox.ccaudit("run a --check go").ran(), "boom");
}

#[test]
fn a_stored_file_of_format_2_still_opens() {
    let sandbox = sandbox();
    sandbox.write("a.py", "eval(x)\neval(\"é\")\n");
    sandbox.check("a/lint.sh", "", "echo 'linting café'; ! grep -Hn eval a.py");
    sandbox.write(BASELINE, std::fs::read(fixture("baselines/format-2-grep.json")).unwrap());
    assert!(sandbox.shell("ccaudit run a").contains("2 known, 0 fixed"));
}
