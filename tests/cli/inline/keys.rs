//! `severity`, `unless`, `hint` and `CCAUDIT_BASE`.

use ccaudit_testkit::{Run, Sandbox};
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{json, project};

fn with_warnings() -> Sandbox {
    let sandbox = project(
        "
- { name: todo, forbid: TODO, severity: warn }
- { name: broken, run: exit 127, severity: warn }
- script.sh
- { name: after, run: 'true', dependencies: [todo, broken, script] }",
    );
    sandbox.check("a/script.sh", "severity: warn\nhint: Try again.", "exit 1");
    sandbox.write("a.py", "TODO\n");
    sandbox
}

#[test]
fn a_warning_fails_nothing_and_holds_nothing_up() {
    let sandbox = with_warnings();
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 0
    WARN  todo
          | No line may match `TODO`
          | - a.py:1: TODO
    WARN  broken
          | a command was not found (exit status 127)
    WARN  script
          | exit status 1, with no output
          | hint: Try again.
    PASS  after
    audit a: 1 passed, 3 warnings
    ");
    assert_snapshot!(sandbox.ccaudit("list").ran(), @"
    exit 0
    a  4 checks
      - todo    forbid  TODO (only warns)
      - broken  shell   exit 127 (only warns)
      - script  shell   (only warns)
      - after   shell   true (after todo, broken, script)
    ");
}

#[test]
fn each_format_calls_a_warning_a_warning() {
    let sandbox = with_warnings();
    let output = |format: &str| sandbox.shell(&format!("ccaudit run a --output {format}"));
    let result = json(&sandbox, "");
    let seen = [&result["outcome"], &result["summary"]["warnings"], &result["checks"][0]["outcome"]];
    assert_eq!(json!(seen), json!(["pass", 3, "warn"]));

    let sarif = output("sarif");
    assert_eq!((sarif.matches(r#""level": "warning""#).count(), sarif.contains(r#""error""#)), (3, false));
    let run = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0];
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    assert_eq!(run["results"][0]["ruleId"], "a/audit.yaml#todo");

    let github = output("github");
    assert!(github.contains("::warning file=a.py,line=1,") && !github.contains("::error"), "{github}");
    let junit = output("junit");
    assert!(
        junit.contains("a.py:1: TODO") && !junit.contains("<failure") && !junit.contains("<error"),
        "{junit}"
    );
    assert_eq!(output("interactive").matches('△').count(), 3);
}

#[test]
fn unless_skips_a_check_when_its_files_changed_too() {
    let sandbox = project("- { name: tested, run: exit 1, paths: src/**, unless: tests/**, severity: warn }");
    sandbox.shell("mkdir src tests; touch src/a.py tests/a.py");
    sandbox.commit();
    let first_line = |options: &str| sandbox.shell(&format!("ccaudit run a {options} | sed -n 1p"));
    assert_eq!(first_line("--changed"), "SKIP  tested: none of its `paths` changed\n");
    sandbox.write("src/a.py", "new");
    assert_eq!(first_line("--changed"), "WARN  tested\n");
    assert_eq!(first_line(""), "SKIP  tested: with `unless`, it runs only on changes\n");
    sandbox.write("tests/b.py", "new");
    assert_eq!(first_line("--changed"), "SKIP  tested: a file of its `unless` changed\n");

    for file in ["fail-alone/src/a.py", "pass-both/src/a.py", "pass-both/tests/a.py"] {
        sandbox.write(format!(".ccaudit/audits/a/tests/tested/{file}"), "");
    }
    assert!(sandbox.shell("ccaudit test a").ends_with("2 of 2 examples as expected\n"));
}

#[test]
fn the_base_is_the_commit_that_this_run_compares_with() {
    let sandbox = project(r#"- { name: base, run: 'echo "${CCAUDIT_BASE-unset}" >../base' }"#);
    sandbox.commit();
    sandbox.shell("git checkout -qb topic; git commit -q --allow-empty -m more");
    for (options, expected) in
        [("--changed", "git rev-parse HEAD"), ("--changed=main", "git rev-parse main"), ("", "echo unset")]
    {
        sandbox.shell(&format!("CCAUDIT_BASE=outer ccaudit run a {options}"));
        assert_eq!(sandbox.read("../base"), sandbox.shell(expected), "{options}");
    }
}
