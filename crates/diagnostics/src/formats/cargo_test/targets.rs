//! Cargo's own lines about the test targets: which ones failed, and whether it went on after them.

use crate::CARGO_STOPPED_EARLY;
use crate::blocks::lines_after;
use crate::collector::Collector;
use crate::lines::Line;
use crate::text::count_before;

pub(super) struct FailedTarget {
    /// Tells apart tests of one name in different binaries: `tests/api.rs`, or `shop tests/api.rs` in a
    /// workspace. With `--quiet` cargo prints no path, and it is `--test api`.
    pub label: String,
    pub is_doc_tests: bool,
}

pub(super) fn read(lines: &[Line], collector: &mut Collector) -> Vec<FailedTarget> {
    let mut failed = Vec::new();
    let mut source_file = None;
    let (mut libraries, mut doc_targets) = (0, 0);
    let mut unlisted_failures = 0;
    let mut was_last_target = false;
    let mut has_stopped_early = false;
    for &line in lines {
        if let Some(running) = line.text.strip_prefix("     Running ") {
            source_file = running.trim_start_matches("unittests ").rsplit_once(" (").map(|(file, _)| file);
            libraries += usize::from(source_file.is_some_and(|file| file.ends_with("lib.rs")));
        } else if line.text.starts_with("   Doc-tests ") {
            doc_targets += 1;
        } else if let Some(arguments) = parse_rerun_hint(line.text) {
            let package = arguments.strip_prefix("-p ").and_then(|rest| rest.split(' ').next());
            let is_doc_tests = arguments.ends_with("--doc");
            let label = match (package, source_file.take()) {
                (Some(package), Some(file)) => format!("{package} {file}"),
                (None, Some(file)) => file.to_owned(),
                (_, None) => arguments.to_owned(),
            };
            failed.push(FailedTarget { label, is_doc_tests });
            unlisted_failures += 1;
            // Doc tests come last, one target for each library.
            was_last_target =
                is_doc_tests && (package.is_none() || (libraries > 0 && doc_targets >= libraries));
            collector.consume(line);
            read_abnormal_exit(lines, line, collector);
        } else if let Some(counted) = parse_closing_line(line.text) {
            // More failures than are listed come from an earlier run of cargo, which stopped at its own.
            has_stopped_early |= unlisted_failures > counted;
            collector.compare_totals("failed targets", counted, unlisted_failures.min(counted));
            (libraries, doc_targets, unlisted_failures) = (0, 0, 0);
            collector.consume(line);
            collector.consume_all(lines_after(lines, line, |text| text.starts_with("    `")));
            continue;
        } else if !line.text.starts_with("all doctests ran in ")
            && !line.text.starts_with("note: test exited abnormally")
        {
            continue;
        }
        collector.consume(line);
    }
    if has_stopped_early || unlisted_failures > usize::from(was_last_target) {
        // The output does not say whether any target was left, and a failure in one would never be seen.
        collector.add_gap(CARGO_STOPPED_EARLY);
        collector.add_caution(
            "cargo runs no later test target after one fails, so add `--no-fail-fast` to `cargo test`.",
        );
    }
    failed
}

/// The arguments in ``error: test failed, to rerun pass `--lib` ``.
fn parse_rerun_hint(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("error: ")?.trim_start_matches("doc");
    Some(rest.strip_prefix("test failed, to rerun pass ")?.trim_matches(['`', '\'']))
}

/// `error: 3 targets failed:`, which only `--no-fail-fast` prints.
fn parse_closing_line(text: &str) -> Option<usize> {
    count_before(text.strip_prefix("error: ")?.strip_suffix(" failed:")?, "target")
}

/// Adds a gap if cargo prints `Caused by:`, which it does when a test binary crashed or exited with an unusual
/// status.
fn read_abnormal_exit(lines: &[Line], hint: Line, collector: &mut Collector) {
    if let Some([_, caused_by, cause]) = lines.get(hint.index + 1..hint.index + 4)
        && caused_by.text == "Caused by:"
    {
        collector.consume_all(&[*caused_by, *cause]);
        let status = cause.text.rsplit_once("` ").map_or("", |(_, status)| status);
        collector.add_gap(format!("A test binary ended abnormally {status}."));
    }
}
