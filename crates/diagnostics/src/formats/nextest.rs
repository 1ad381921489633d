//! `cargo nextest run`, which writes to stderr.
//!
//! ```text
//!     Starting 2 tests across 1 binary
//!         FAIL [   0.018s] (1/2) shop tests::adds
//!         PASS [   0.032s] (2/2) shop tests::empty
//! ────────────
//!      Summary [   0.039s] 2 tests run: 1 passed, 1 failed, 0 skipped
//!         FAIL [   0.018s] (1/2) shop tests::adds
//! error: test run failed
//! ```

use std::collections::{BTreeMap, HashSet};

use crate::blocks::streams;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::rust_panics::{Cause, cause_of_failure};
use crate::text::count_before;

pub(super) const FORMAT: Format = Format {
    name: "nextest",
    stage: Stage::TestRunner,
    markers: &["    Starting "],
    read,
    language: Some("Rust"),
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for rest in streams(lines).into_iter().flat_map(|stream| stream.chunk_by(|_, next| !is_start(next.text)))
    {
        if !is_start(rest[0].text) {
            continue;
        }
        let above = &lines[rest[0].index.saturating_sub(2)..rest[0].index];
        for &line in above
            .iter()
            .filter(|line| line.text.starts_with('─') || line.text.starts_with(" Nextest run ID "))
        {
            collector.consume(line);
        }
        let Some(end) = rest.iter().position(|line| line.text.starts_with("     Summary [")) else {
            report_failures(rest, collector);
            collector.report_unfinished();
            continue;
        };
        let summary = rest[end].text;
        let closing = rest[end + 1..].iter().take_while(|line| is_closing_line(line.text)).count();
        collector.consume_all(&rest[..=end + closing]);
        let count = |word| count_before(summary, word).unwrap_or(0);
        let failed = [count("failed"), count("timed out"), count("exec failed")]
            .into_iter()
            .fold(0, usize::saturating_add);
        collector.add_tests_run(count("passed").saturating_add(failed));
        let listed = report_failures(&rest[..end], collector);
        collector.compare_totals("failures", failed, listed);
        // After an early stop, the summary reads `2/6 tests run`.
        if summary.contains('/') {
            collector.add_gap(
                "nextest stopped before it had run every test. Pass `--no-fail-fast` to run them all.",
            );
        }
    }
}

fn is_start(text: &str) -> bool {
    text.starts_with("    Starting ") && text.contains(" across ")
}

fn is_closing_line(text: &str) -> bool {
    parse_status(text).is_some()
        || text == "error: test run failed"
        || (text.starts_with("warning: ") && text.contains(" not run due to "))
}

/// Splits `FAIL [ 0.018s] (1/2) shop tests::adds` into the last word of the status, and the binary and test.
fn parse_status(text: &str) -> Option<(&str, &str)> {
    let (_, name) = text.get(12..)?.strip_prefix(" [")?.split_once("s] ")?;
    let name = name.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(name, |(_, name)| name);
    Some((text[..12].rsplit(' ').next()?, name))
}

/// Returns how many tests failed. A test that is tried again fails only if it never passes.
fn report_failures(lines: &[Line], collector: &mut Collector) -> usize {
    let mut failures = BTreeMap::new();
    let mut passed = HashSet::new();
    for block in lines.chunk_by(|_, next| parse_status(next.text).is_none()) {
        let Some((status, name)) = parse_status(block[0].text) else { continue };
        if matches!(status, "PASS" | "LEAK" | "TIMEOUT-PASS") {
            passed.insert(name);
        } else if ["FAIL", "SIG", "ABORT", "TIMEOUT", "TMT", "SEGV", "ABRT"]
            .iter()
            .any(|part| status.contains(part))
        {
            let cause = cause_of_failure(name.rsplit(' ').next().unwrap_or(name), &block[1..]);
            let message = cause.message.filter(|message| !message.contains("──")).or(Some(status));
            failures.insert(name, (block[0], Cause { message, ..cause }));
        }
    }
    failures.retain(|name, _| !passed.contains(name));
    for (name, (line, cause)) in &failures {
        collector.report(*line, cause.diagnostic((*name).to_owned()));
    }
    failures.len()
}
