//! JUnit XML, with a test case for each check.

use ccaudit_audit::Outcome;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Results;
use crate::output::{audit_changes, problems, wording};

const WARNING: &str = "warning: ";

pub(super) fn render(results: &Results) -> anyhow::Result<String> {
    let mut suite = TestSuite::new(xml_safe(results.audit));
    let mut add = |name: &str, mut status: TestCaseStatus, text: String, time| {
        let text = xml_safe(&text);
        status.set_message(text.lines().next().unwrap_or_default()).set_description(text.as_str());
        let is_success = matches!(status, TestCaseStatus::Success { .. });
        let mut case = TestCase::new(xml_safe(name), status);
        // A success has no message, so a warning's text would be lost.
        if is_success && text.starts_with(WARNING) {
            case.set_system_out(text);
        }
        case.set_classname(xml_safe(results.audit)).set_time(time);
        suite.add_test_case(case);
    };
    for (check, result) in results.checks() {
        let is_warning = check.is_warning(&result.outcome);
        let status = match result.outcome {
            _ if is_warning => TestCaseStatus::success(),
            Outcome::Pass(_) => TestCaseStatus::success(),
            Outcome::Fail(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Outcome::Error(_) => TestCaseStatus::non_success(NonSuccessKind::Error),
            Outcome::Skip(_) => TestCaseStatus::skipped(),
        };
        let reason = wording::reason(results.plan, &result.outcome).unwrap_or_default();
        add(
            &check.label,
            status,
            if is_warning { format!("{WARNING}{reason}") } else { reason },
            result.elapsed,
        );
    }
    for mistake in results.mistakes() {
        let status = TestCaseStatus::non_success(NonSuccessKind::Error);
        add(
            &results.in_repository(&mistake.file),
            status,
            problems::to_one_line(mistake),
            Default::default(),
        );
    }
    if let Some(sentence) = audit_changes::sentence(results.changed_audit_files) {
        suite.set_system_out(xml_safe(&sentence));
    }
    suite.set_time(results.report.elapsed);
    let mut report = Report::new("ccaudit");
    report.set_time(results.report.elapsed).add_test_suite(suite);
    Ok(report.to_string()?)
}

/// The library removes control characters, but not these two, which XML forbids as well.
fn xml_safe(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
