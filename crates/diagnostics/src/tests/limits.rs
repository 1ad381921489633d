//! Output that is huge or oddly shaped. The repetitive cases are large enough that quadratic work would stall.

use crate::limits::{MAX_FINDINGS, MAX_OTHER_LINES, over_limit_gap};
use crate::{read, read_report};

#[test]
fn findings_over_the_limit_leave_a_gap() {
    let parsed = read(&"a:1:x\n".repeat(MAX_FINDINGS + 1), "");
    assert_eq!((parsed.diagnostics.len(), parsed.gaps), (MAX_FINDINGS, vec![over_limit_gap()]));
}

#[test]
fn other_lines_over_the_limit_leave_a_gap() {
    let parsed = read(&"a\n".repeat(MAX_OTHER_LINES + 1), "");
    assert_eq!((parsed.other_lines.len(), parsed.gaps.len()), (MAX_OTHER_LINES, 1));
}

#[test]
fn a_long_name_that_every_finding_repeats_reaches_the_limit() {
    let name = "x".repeat(8000);
    for (heading, finding, ending) in [
        (format!("{name}\n"), "  1:1  error  message  rule\n", ""),
        (format!("FAIL {name}.js\n"), "  ● adds\n", ""),
        (format!("▶ {name}\n"), "  ✖ adds (1.1ms)\n", "ℹ duration_ms 1\n"),
        (format!("make: Entering directory '{name}'\n"), "a:1:x\n", "make: Leaving directory 'x'\n"),
    ] {
        let parsed = read(&format!("{heading}{}{ending}", finding.repeat(7000)), "");
        assert!(parsed.gaps.contains(&over_limit_gap()), "{finding}");
    }
    let cases = r#"<testcase name="a"><failure/></testcase>"#.repeat(7000);
    let parsed = read_report(&format!(r#"<testsuite name="{name}">{cases}</testsuite>"#)).unwrap();
    assert_eq!(parsed.gaps, [over_limit_gap()]);
}

#[test]
fn a_finding_that_looks_like_the_details_of_the_one_before_is_read_once() {
    for line in ["    a.py:1:1 - error: x\n", "a.c:1:1: error: x:   in y\n"] {
        assert_eq!(read(&line.repeat(20_000), "").diagnostics.len(), 20_000, "{line}");
    }
}

#[test]
fn a_very_long_line_is_one_finding_with_both_of_its_ends() {
    let parsed = read(&format!("a.py:1: start {} end", "b.py:2: x ".repeat(300_000)), "");
    let [diagnostic] = &parsed.diagnostics[..] else { panic!("{}", parsed.diagnostics.len()) };
    assert!(diagnostic.message.starts_with("start") && diagnostic.message.ends_with("end"));
    assert!(diagnostic.message.len() < 10_000);
}

#[test]
fn a_report_that_is_too_deep_or_too_long_is_refused() {
    let invocation = format!(r#"{{"toolExecutionNotifications": [{}{{}}]}},"#, "{},".repeat(1_000));
    for (report, cause) in [
        ("<testsuite>".repeat(100_000), "nested more than 64 deep"),
        (format!(r#"{{"runs": {}"#, "[".repeat(100_000)), "not valid SARIF"),
        (format!(r#"{{"runs": [{{"results": [{}{{}}]}}]}}"#, "{},".repeat(300_000)), "limit of 300000 items"),
        (
            format!(r#"{{"runs": [{{"invocations": [{}{{}}]}}]}}"#, invocation.repeat(400)),
            "limit of 300000 items",
        ),
        (format!(r#"{{"a": "\\", "runs": "\"{}"}}"#, "x".repeat(9 << 20)), "limit of 8 MiB"),
    ] {
        let error = read_report(&report).unwrap_err();
        assert!(error.cause.contains(cause), "{error}");
    }
    // A refused report leaves the whole limit to the next.
    assert!(
        read_report(&format!(r#"{{"runs": [{{"artifacts": [{}{{}}]}}]}}"#, "{},".repeat(290_000))).is_ok()
    );
}
