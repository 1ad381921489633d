//! The corners of SARIF and JUnit that the captured examples do not reach.

use ccaudit_diagnostics::read_report;

#[test]
fn sarif_resolves_locations_and_skips_passed_and_suppressed_results() {
    let parsed = read_report(concat!(
        "\u{feff}",
        r#"{"runs": [{
            "tool": {"driver": {"rules": [{"id": "R1", "defaultConfiguration": {"level": "note"},
                "messageStrings": {"m": {"text": "{0} is bad"}}}]}},
            "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "TOP"}, "TOP": {"uri": "file:///C:/p/"}},
            "results": [
                {"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}, "locations": [{"physicalLocation":
                    {"artifactLocation": {"uri": "a%20b.c", "uriBaseId": "SRC"}, "region": {"startLine": 3}}}]},
                {"message": {"text": "accepted"}, "suppressions": [{"kind": "inSource"}]},
                {"message": {"text": "passed"}, "kind": "pass"},
                {"message": {"text": "rejected"}, "suppressions": [{"status": "rejected"}]}
            ]}]}"#
    ))
    .unwrap();
    let [placed, rejected] = &parsed.diagnostics[..] else { panic!("{parsed:?}") };
    assert_eq!(placed.printed, "a b.c:3: x is bad");
    assert_eq!((placed.folder.as_deref(), placed.rule.as_deref()), (Some("C:/p/src/"), Some("R1")));
    assert!(placed.is_warning && !rejected.is_warning);
    assert_eq!(rejected.message, "rejected");
}

#[test]
fn junit_names_a_test_by_its_nested_suites() {
    let parsed = read_report(
        r#"<testsuites><testsuite name="a"><testsuite name="b">
            <testcase name="c" file="t.js" line="4"><failure>1 &lt; 2
            stack</failure></testcase>
            <testcase name="d"><skipped/></testcase><testcase name="e"/>
        </testsuite></testsuite></testsuites>"#,
    )
    .unwrap();
    let [failure] = &parsed.diagnostics[..] else { panic!("{parsed:?}") };
    assert_eq!((failure.printed.as_str(), failure.line), ("a > b > c: 1 < 2", Some(4)));
    assert_eq!(parsed.tests_run, Some(2));
}

#[test]
fn an_incomplete_report_has_a_gap() {
    for report in [
        r#"{"runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}"#,
        r#"{"runs": [{"results": null}]}"#,
        r#"<testsuite failures="1"><testcase name="a"/></testsuite>"#,
        r#"<testsuite><error message="cannot load"/></testsuite>"#,
    ] {
        assert_eq!(read_report(report).unwrap().gaps.len(), 1, "{report}");
    }
}

#[test]
fn a_broken_report_is_an_error_with_its_line() {
    for (report, line, cause) in [
        (" \n", 1, "empty"),
        ("ok", 1, "neither"),
        ("{\n\"runs\": [", 2, "EOF"),
        ("{}", 1, "runs"),
        (r#"{"runs": [{},]}"#, 1, "column 14: trailing comma"),
        ("{\"runs\": [\n{\"results\": [{\"level\": 7}]}]}", 2, "column 24: invalid type"),
        ("<html/>", 1, "<html>"),
        ("<testsuite>\n<testcase>", 2, "ends inside <testcase>"),
    ] {
        let error = read_report(report).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{report}: {error}");
    }
}
