//! `run` checks, whose command is written in `audit.yaml`.

use ccaudit_testkit::Run;
use insta::assert_snapshot;

use super::project;

#[test]
fn a_command_runs_in_bash_and_cannot_hide_a_failure() {
    let sandbox = project(
        r#"
- { name: passes, run: "[[ -d $CCAUDIT_AUDIT_DIR ]]" }
- { name: pipe, run: (echo broken; exit 3) | tail -1, hint: Repair it. }
- name: lines
  run: |
    false
    echo not reached
- { name: crash, run: "sh -c 'kill -KILL $$' 2>/dev/null", paths: "*.py" }
- { name: slow, run: sleep 600, timeout: 1s }
- { name: missing, run: exit 127 }"#,
    );
    let ran = sandbox.ccaudit("run a --output json").ran();
    let result: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    let outcomes: Vec<_> = result["checks"].as_array().unwrap().iter().map(|it| &it["outcome"]).collect();
    assert_eq!(outcomes, ["pass", "fail", "fail", "fail", "error", "error"]);
    assert_eq!(result["checks"][1]["hint"], "Repair it.");
    assert!(
        ran.stdout.contains("`timeout` in `audit.yaml` sets this") && !ran.stdout.contains("not reached")
    );
}

#[test]
fn a_dependency_may_be_the_name_of_any_check_in_the_audit() {
    let sandbox = project(
        "
- { name: tests, run: test -f built, dependencies: [Build All] }
- { name: build all, run: sleep 0.1; touch built, dependencies: setup }
- setup.sh
- { name: lint, run: exit 1 }
- { file: after.sh, dependencies: lint }",
    );
    sandbox.check("a/setup.sh", "", "true");
    sandbox.check("a/after.sh", "", "true");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    PASS  tests
    PASS  build all
    PASS  setup
    FAIL  lint
          | exit status 1, with no output
    SKIP  after: lint failed
    audit a: 3 passed, 1 failed, 1 skipped
    ");
    assert!(sandbox.ccaudit("run a --check tests").ran().stdout.ends_with("audit a: 3 passed\n"));
}

#[test]
fn a_command_may_have_a_folder_of_its_own() {
    let sandbox = project(
        "- { name: web, run: test -f web.txt, cwd: ../../../web }\n- { name: root, run: test -d web }",
    );
    sandbox.write("web/web.txt", "");
    assert!(sandbox.ccaudit("run a").ran().stdout.ends_with("audit a: 2 passed\n"));
}

#[test]
fn a_command_runs_in_the_root_wherever_ccaudit_is_invoked() {
    let sandbox = project("- { name: no prints, run: '! grep -rq print src' }");
    sandbox.write("src/a.py", "print(1)\n");
    assert!(sandbox.shell("cd src; ccaudit run a || true").contains("FAIL  no prints"));
}
