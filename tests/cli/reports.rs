//! `report:`, the SARIF or JUnit file that a check writes.

use ccaudit_testkit::{Run, Sandbox, fakes};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox;

fn sarif(level: &str, message: &str) -> String {
    let place = json!({ "artifactLocation": { "uri": "a%20b.py" }, "region": { "startLine": 1 } });
    let result = json!({ "ruleId": "S307", "level": level, "message": { "text": message }, "locations": [{ "physicalLocation": place }] });
    json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": { "name": "scanner" } }, "results": [result] }] })
        .to_string()
}

fn junit(failing: &[&str]) -> String {
    let case = |name: &&str| {
        format!(r#"<testcase classname="Shop" name="{name}"><failure message="{name} broke"/></testcase>"#)
    };
    let cases: String = failing.iter().map(case).collect();
    format!(r#"<testsuite name="all"><testcase classname="Shop" name="fine"/>{cases}</testsuite>"#)
}

/// A project whose check writes `report` to `out/report`, and then runs `rest`.
fn reporting(report: &str, rest: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("a b.py", "eval(x)\n");
    sandbox.write("../report", report);
    sandbox.check("a/scan.sh", "report: out/report", &format!("mkdir -p out; cp ../report out; {rest}"));
    sandbox
}

#[test]
fn errors_in_a_report_fail_a_check_that_exits_0_and_warnings_do_not() {
    let sandbox = reporting(&sarif("error", &format!("eval of {}", fakes::github_token(1))), "true");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  scan
          | - a b.py:1: S307 eval of [REDACTED by ccaudit: github-token]
    audit a: 1 failed
    ");
    sandbox.write("../report", junit(&["pays"]));
    assert!(sandbox.ccaudit("run a").ran().stdout.contains("FAIL"));
    sandbox.write("../report", sarif("note", "fine"));
    sandbox.shell("ccaudit run a");
    sandbox.write("../report", junit(&[]));
    sandbox.shell("ccaudit run a --output json | grep '\"tests_run\": 1'");
}

#[test]
fn a_rule_is_in_every_format() {
    let sandbox = reporting(&sarif("error", "no eval"), "exit 1");
    let output = |format: &str| sandbox.ccaudit(&format!("run a --output {format}")).ran().stdout;
    for format in ["plain", "interactive", "junit", "github", "sarif"] {
        assert!(output(format).contains("S307 no eval"), "{}", output(format));
    }
    let finding = &serde_json::from_str::<Value>(&output("json")).unwrap()["checks"][0]["findings"][0];
    assert_eq!((&finding["rule"], &finding["message"]), (&json!("S307"), &json!("no eval")));
    let result = &serde_json::from_str::<Value>(&output("sarif")).unwrap()["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["properties"]["rule"]), (&json!("a/scan.sh"), &json!("S307")));
    let reply = sandbox.hook("run a", &sandbox.payload("Stop"));
    assert!(reply["reason"].as_str().unwrap().contains("a b.py:1: S307 no eval"), "{reply}");
}

#[test]
fn a_failing_test_with_no_place_is_known_by_its_name_and_reaches_every_format() {
    let sandbox = reporting(&junit(&["old"]), "echo \"seed $(mktemp -u XXXXXXXX)\"; exit 1");
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    sandbox.write("../report", junit(&["old", "new"]));
    for format in ["plain", "json", "junit", "github", "sarif"] {
        let text = sandbox.ccaudit(&format!("run a --output {format}")).ran().stdout;
        assert!(text.contains("new broke") && !text.contains("old broke"), "{text}");
    }
}

#[test]
fn a_report_does_not_hide_another_tool_or_a_crash() {
    let sandbox = reporting(&sarif("error", "no eval"), "sh ../rest; exit 1");
    sandbox.write("../rest", "");
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    for rest in ["echo 'a b.py:2: other'", "echo 'error: rules not loaded'", "echo Killed"] {
        sandbox.write("../rest", rest);
        assert_eq!(sandbox.ccaudit("run a").ran().code, Some(1), "{rest}");
    }
}

#[test]
fn a_report_that_is_missing_stale_broken_or_huge_is_an_error() {
    let sandbox = sandbox();
    sandbox.write("old.xml", junit(&[]));
    sandbox.check("a/1-missing.sh", "report: none.xml", "echo 'no such option'; exit 2");
    sandbox.check("a/2-stale.sh", "report: old.xml", "true");
    sandbox.check("a/3-broken.sh", "report: text.xml", "echo hello > text.xml");
    sandbox.check("a/4-huge.sh", "report: huge.xml", "truncate -s 129M huge.xml");
    sandbox.check("a/5-pipe.sh", "report: pipe.xml", "mkfifo pipe.xml");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    ERROR 1-missing
          | its report `none.xml` is missing: there is no [ROOT]/project/none.xml (exit status 2)
          | no such option
    ERROR 2-stale
          | its report `old.xml` is stale: this run did not write it (exit status 0)
    ERROR 3-broken
          | its report `text.xml` cannot be read: line 1: it is neither SARIF (JSON) nor JUnit (XML) (exit status 0)
    ERROR 4-huge
          | its report `huge.xml` is larger than the limit of 64 MiB (exit status 0)
    ERROR 5-pipe
          | its report `pipe.xml` is not a regular file (exit status 0)
    audit a: 5 errors
    ");
    assert!(sandbox.exists("old.xml"));
}

#[test]
fn a_report_on_an_agent_check_causes_a_warning() {
    let sandbox = sandbox();
    sandbox.check("a/review.md", "report: out.xml", "Look.");
    let ran = sandbox.ccaudit("list").ran();
    assert!(ran.to_string().contains("`report` has no effect on an agent check"), "{ran}");
}

#[test]
fn a_reported_test_stays_known_when_its_module_is_renamed_but_not_copied() {
    let in_module = |module: &str| junit(&["pays"]).replace("Shop", module);
    let sandbox = reporting(&in_module("tests.test_shop"), "exit 1");
    sandbox.write("tests/test_shop.py", "def pays():\n    assert False\n");
    sandbox.shell("ccaudit baseline a");
    sandbox.commit();
    sandbox.shell("mkdir tests/unit; cp tests/test_shop.py tests/unit/test_store.py");
    sandbox.write("../report", in_module("tests.unit.test_store"));
    assert_eq!(sandbox.ccaudit("run a").ran().code, Some(1));
    sandbox.shell("git mv -f tests/test_shop.py tests/unit/test_store.py; ccaudit run a");
}
