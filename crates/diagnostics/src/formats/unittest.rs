//! Python's unittest, which Django's test runner uses too.
//!
//! ```text
//! ======================================================================
//! FAIL: test_even (test_calc.Calc.test_even) (number=1)
//! ----------------------------------------------------------------------
//! Traceback (most recent call last):
//! ----------------------------------------------------------------------
//! Ran 7 tests in 0.001s
//!
//! FAILED (failures=1)
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::{Line, Stream};
use crate::text::{count_before, number, parse_located_message, regex};

/// pytest goes first, because its tracebacks may quote unittest's report.
pub(super) const FORMAT: Format = Format {
    name: "unittest",
    stage: Stage::TestRunner,
    markers: &["\nRan ", "\nFAIL: ", "\nERROR: ", ") ... "],
    read,
    runs_after: &["pytest"],
    language: Some("Python"),
    ..Format::DEFAULT
};

const SEPARATOR_WIDTH: usize = 70;

fn read(lines: &[Line], collector: &mut Collector) {
    let mut start = 0;
    let mut headings = Vec::new();
    for &line in lines {
        if line.index > 0 && lines[line.index - 1].stream != line.stream && headings.is_empty() {
            start = line.index;
        }
        if line.index > start
            && is_separator(lines[line.index - 1].text, b'=')
            && parse_heading(line.text).is_some()
        {
            headings.push(line.index - 1);
        } else if line.index > start
            && is_separator(lines[line.index - 1].text, b'-')
            && is_summary(line.text)
        {
            let end = line.index - 1;
            read_progress(&lines[start..*headings.first().unwrap_or(&end)], collector);
            report_failures(&lines[..end], &headings, collector);
            collector.consume_all(&lines[end..=line.index]);
            start = read_totals(lines, line, &headings, collector);
            headings.clear();
        }
    }
    let is_verbose_result = |line: &Line| {
        let start = line.text.split_once(") ...").and_then(|(start, _)| start.split_once(" ("));
        start.is_some_and(|(method, _)| method.starts_with("test") && !method.contains(' '))
    };
    if !headings.is_empty() || lines[start..].iter().any(is_verbose_result) {
        report_failures(lines, &headings, collector);
        collector.report_unfinished();
    }
    // The runner writes to stderr, and leaves stdout to the tests.
    if lines.iter().any(|line| line.stream == Stream::Stderr && is_summary(line.text)) {
        collector
            .mark_possible_test_output(&lines[..lines.partition_point(|line| line.stream == Stream::Stdout)]);
    }
}

/// Compares the totals below the summary with the failures, and returns the index at which the run ends.
fn read_totals(lines: &[Line], summary: Line, headings: &[usize], collector: &mut Collector) -> usize {
    let is_verdict =
        |line: &&Line| ["OK", "FAILED (", "NO TESTS RAN"].iter().any(|start| line.text.starts_with(start));
    let Some(&outcome) = lines.get(summary.index + 2).filter(is_verdict) else {
        collector.report_unfinished();
        return summary.index + 1;
    };
    let total = |name: &str| {
        let mut parts = outcome.text.split(['(', ',', ')']);
        parts.find_map(|part| number(part.trim().strip_prefix(name)?.strip_prefix('=')?)).unwrap_or(0)
    };
    let counted =
        ["failures", "errors", "unexpected successes"].map(total).into_iter().fold(0, usize::saturating_add);
    collector.compare_totals("failures", counted, headings.len());
    collector.add_tests_run(count_before(summary.text, "test").unwrap_or(0).saturating_sub(total("skipped")));
    collector.consume(outcome);
    outcome.index + 1
}

/// Nothing marks where a run begins, so other lines may as well be those of a tool that ran before.
fn read_progress(lines: &[Line], collector: &mut Collector) {
    collector.mark_possible_test_output(lines);
    for (position, &line) in lines.iter().enumerate() {
        let text = line.text;
        let below = lines.get(position + 1);
        let is_marks = text.bytes().all(|byte| b".FEsxu".contains(&byte));
        let is_result = text.contains(" ... ")
            || text.ends_with(" ...")
            || ["ok", "FAIL", "ERROR"].contains(&text)
            || text.ends_with(')') && text.starts_with("test") && text.contains(" (");
        if is_marks || is_result {
            collector.consume(line);
        }
        let category = parse_located_message(text).and_then(|place| place.message.split_once(": "));
        if category.is_some_and(|(category, _)| category.ends_with("Warning")) {
            collector.consume(line);
            if let Some(&source) = below.filter(|line| line.text.starts_with("  ")) {
                collector.consume(source);
            }
        }
    }
}

/// `headings` are the indexes of the separator lines above the failures. The last failure runs to the end of
/// `lines`.
fn report_failures(lines: &[Line], headings: &[usize], collector: &mut Collector) {
    for (position, &start) in headings.iter().enumerate() {
        let block = &lines[start..*headings.get(position + 1).unwrap_or(&lines.len())];
        collector.consume_all(block);
        let Some((outcome, name)) = parse_heading(block[1].text) else { continue };
        let mut frames = block.iter().filter_map(|line| parse_frame(line.text));
        let place = frames.find(|(file, _)| !is_library(file));
        let last_frame =
            block.iter().rposition(|line| parse_frame(line.text).is_some()).unwrap_or(block.len());
        let exception = block[last_frame..].iter().find(|line| line.text.starts_with(char::is_alphabetic));
        let diagnostic = Diagnostic {
            file: place.map(|(file, _)| file.to_owned()),
            line: place.map(|(_, line)| line),
            rule: (outcome == "ERROR").then(|| "error".to_owned()),
            message: exception.map_or_else(|| outcome.to_lowercase(), |line| line.text.to_owned()),
            test: Some(full_name(name)),
            ..Diagnostic::default()
        };
        collector.report(block[1], diagnostic);
    }
}

fn parse_heading(text: &str) -> Option<(&str, &str)> {
    text.split_once(": ").filter(|(outcome, _)| matches!(*outcome, "FAIL" | "ERROR" | "UNEXPECTED SUCCESS"))
}

/// Turns `test (module.Class.test)` into `module.Class.test`. Python before 3.11 printed `test (module.Class)`. A
/// subtest's parameters follow the name.
fn full_name(printed: &str) -> String {
    let parts = printed.split_once(" (").and_then(|(method, rest)| Some((method, rest.split_once(')')?)));
    match parts {
        Some((method, (path, parameters))) if path.ends_with(&format!(".{method}")) => {
            format!("{path}{parameters}")
        }
        Some((method, (class, parameters))) => format!("{class}.{method}{parameters}"),
        None => printed.to_owned(),
    }
}

fn parse_frame(text: &str) -> Option<(&str, usize)> {
    let (file, rest) = text.strip_prefix("  File \"")?.split_once("\", line ")?;
    Some((file, number(rest.split(',').next()?)?))
}

fn is_library(file: &str) -> bool {
    file.starts_with('<')
        || ["/lib/python", "/lib64/python", "\\Lib\\", "site-packages"].iter().any(|part| file.contains(part))
}

fn is_separator(text: &str, character: u8) -> bool {
    text.len() >= SEPARATOR_WIDTH && text.bytes().rev().take(SEPARATOR_WIDTH).all(|byte| byte == character)
}

fn is_summary(text: &str) -> bool {
    text.starts_with("Ran ") && regex!(r"^Ran \d+ tests? in [\d.]+s$").is_match(text)
}
