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
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;
use crate::lines::Stream;
use crate::text::{count_before, number, regex, split_place};

pub(super) const FORMAT: Format = Format {
    name: "unittest",
    stage: Stage::TestRunner,
    cues: &["\nRan ", "\nFAIL: ", "\nERROR: ", ") ... "],
    read,
};

const RULE_WIDTH: usize = 70;

fn read(lines: &[Line], found: &mut Found) {
    let mut start = 0;
    let mut headings = Vec::new();
    for &line in lines {
        if line.index > 0 && lines[line.index - 1].stream != line.stream && headings.is_empty() {
            start = line.index;
        }
        if line.index > start
            && is_rule(lines[line.index - 1].text, b'=')
            && parse_heading(line.text).is_some()
        {
            headings.push(line.index - 1);
        } else if line.index > start && is_rule(lines[line.index - 1].text, b'-') && is_summary(line.text) {
            let end = line.index - 1;
            read_progress(&lines[start..*headings.first().unwrap_or(&end)], found);
            report_failures(&lines[..end], &headings, found);
            found.explain_all(&lines[end..=line.index]);
            start = read_totals(lines, line, &headings, found);
            headings.clear();
        }
    }
    let is_verbose_result = |line: &Line| {
        let start = line.text.split_once(") ...").and_then(|(start, _)| start.split_once(" ("));
        start.is_some_and(|(method, _)| method.starts_with("test") && !method.contains(' '))
    };
    if !headings.is_empty() || lines[start..].iter().any(is_verbose_result) {
        report_failures(lines, &headings, found);
        found.unfinished();
    }
    // The runner writes to stderr, and leaves stdout to the tests.
    if lines.iter().any(|line| line.stream == Stream::Stderr && is_summary(line.text)) {
        found.possible_test_output(&lines[..lines.partition_point(|line| line.stream == Stream::Stdout)]);
    }
}

/// Compares the totals below the summary with the failures, and returns the index at which the run ends.
fn read_totals(lines: &[Line], summary: Line, headings: &[usize], found: &mut Found) -> usize {
    let is_verdict =
        |line: &&Line| ["OK", "FAILED (", "NO TESTS RAN"].iter().any(|it| line.text.starts_with(it));
    let Some(&verdict) = lines.get(summary.index + 2).filter(is_verdict) else {
        found.unfinished();
        return summary.index + 1;
    };
    let total = |name: &str| {
        let mut parts = verdict.text.split(['(', ',', ')']);
        parts.find_map(|part| number(part.trim().strip_prefix(name)?.strip_prefix('=')?)).unwrap_or(0)
    };
    let counted =
        ["failures", "errors", "unexpected successes"].map(total).into_iter().fold(0, usize::saturating_add);
    found.compare_totals("failures", counted, headings.len());
    found.add_tests_run(count_before(summary.text, "test").unwrap_or(0).saturating_sub(total("skipped")));
    found.explain(verdict);
    verdict.index + 1
}

/// Nothing marks where a run begins, so other lines may as well be those of a tool that ran before.
fn read_progress(lines: &[Line], found: &mut Found) {
    found.possible_test_output(lines);
    for (position, &line) in lines.iter().enumerate() {
        let text = line.text;
        let below = lines.get(position + 1);
        let is_marks = text.bytes().all(|byte| b".FEsxu".contains(&byte));
        let is_result = text.contains(" ... ")
            || text.ends_with(" ...")
            || ["ok", "FAIL", "ERROR"].contains(&text)
            || text.ends_with(')') && text.starts_with("test") && text.contains(" (");
        if is_marks || is_result {
            found.explain(line);
        }
        if split_place(text)
            .and_then(|place| place.message.split_once(": "))
            .is_some_and(|it| it.0.ends_with("Warning"))
        {
            found.explain(line);
            if let Some(&source) = below.filter(|it| it.text.starts_with("  ")) {
                found.explain(source);
            }
        }
    }
}

/// `headings` are the indexes of the rules above the failures, the last of which ends with `lines`.
fn report_failures(lines: &[Line], headings: &[usize], found: &mut Found) {
    for (position, &start) in headings.iter().enumerate() {
        let block = &lines[start..*headings.get(position + 1).unwrap_or(&lines.len())];
        found.explain_all(block);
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
        found.report(block[1], diagnostic);
    }
}

fn parse_heading(text: &str) -> Option<(&str, &str)> {
    text.split_once(": ").filter(|(outcome, _)| matches!(*outcome, "FAIL" | "ERROR" | "UNEXPECTED SUCCESS"))
}

/// Makes `module.Class.test` of `test (module.Class.test)`, and of the `test (module.Class)` that Python
/// printed before 3.11. A subtest's parameters follow it.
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
        || ["/lib/python", "/lib64/python", "\\Lib\\", "site-packages"].iter().any(|it| file.contains(it))
}

fn is_rule(text: &str, character: u8) -> bool {
    text.len() >= RULE_WIDTH && text.bytes().rev().take(RULE_WIDTH).all(|byte| byte == character)
}

fn is_summary(text: &str) -> bool {
    text.starts_with("Ran ") && regex!(r"^Ran \d+ tests? in [\d.]+s$").is_match(text)
}
