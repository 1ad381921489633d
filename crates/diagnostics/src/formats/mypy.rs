//! mypy, with or without `--pretty`. A note belongs to the error before it, and is no finding.
//!
//! ```text
//! app.py:5: error: Incompatible return value type (got "int", expected "str")  [return-value]
//! Found 1 error in 1 file (checked 2 source files)
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::python::is_python_file;
use crate::text::{count_before, number, regex};

pub(super) const FORMAT: Format = Format {
    name: "mypy",
    stage: Stage::Tool,
    markers: &[": error:", "Success: no issues found in "],
    read,
    reads_across_files: true,
    language: Some("Python"),
    ..Format::DEFAULT
};

/// How many lines `--pretty` may wrap a message over.
const MAX_WRAPPED_LINES: usize = 30;

struct Heading<'a> {
    file: &'a str,
    line: Option<usize>,
    is_error: bool,
    message: &'a str,
}

fn read(lines: &[Line], collector: &mut Collector) {
    // Without a summary or an error code, these lines could be any script's.
    let has_code =
        |line: &Line| parse_heading(line.text).is_some_and(|heading| split_code(heading.message).1.is_some());
    if !lines.iter().any(|line| is_summary(line.text) || has_code(line)) {
        return;
    }
    let (mut errors, mut counted, mut is_running) = (0, 0, false);
    for &line in lines {
        if let Some(heading) = parse_heading(line.text) {
            collector.consume(line);
            if heading.message.starts_with("INTERNAL ERROR") {
                collector.add_gap("mypy crashed with an internal error.");
            } else if heading.is_error {
                report(&heading, line, &lines[line.index + 1..], collector);
                errors += 1;
                is_running = true;
            } else if heading.message.starts_with("(Skipping most remaining errors") {
                collector.add_gap("mypy skipped some errors because there were too many.");
            }
        } else if is_summary(line.text) {
            counted = count_before(line.text, "error").unwrap_or(0).saturating_add(counted);
            is_running = false;
            collector.consume(line);
            if line.text.contains("errors prevented further checking") {
                collector.add_gap("mypy stopped early: errors prevented further checking.");
            }
        } else if line.text.starts_with("mypy: ") {
            collector.report_unplaced_error(line);
        } else if line.text.contains(": note: unused section(s): ") {
            collector.consume(line);
        }
    }
    // Some errors go to stderr, which is read after the summary that counts them.
    if is_running && errors > counted {
        collector.report_unfinished();
    } else {
        collector.compare_totals("errors", counted, errors);
    }
}

fn report(heading: &Heading, line: Line, below: &[Line], collector: &mut Collector) {
    let is_own =
        |line: &&Line| !line.text.is_empty() && parse_heading(line.text).is_none() && !is_summary(line.text);
    let own = &below[..below.iter().take(MAX_WRAPPED_LINES).take_while(is_own).count()];
    let caret =
        own.iter().position(|line| line.text.starts_with(' ') && line.text.trim_start().starts_with('^'));
    let wrapped = match caret {
        Some(caret) => caret.saturating_sub(1),
        None if split_code(heading.message).1.is_some() => 0,
        None => own.iter().position(|line| ends_with_code(line.text)).map_or(0, |last| last + 1),
    };
    collector.consume_all(&own[..caret.map_or(wrapped, |caret| caret + 1)]);
    let mut text = heading.message.to_owned();
    for line in &own[..wrapped] {
        let is_only_code = line.text.trim_start().starts_with('[') && ends_with_code(line.text);
        text.extend([if is_only_code { "  " } else { " " }, line.text.trim()]);
    }
    let (message, code) = split_code(&text);
    let diagnostic = Diagnostic {
        file: Some(heading.file.to_owned()),
        line: heading.line,
        rule: code.map(str::to_owned),
        message: message.trim().to_owned(),
        ..Diagnostic::default()
    };
    collector.report(line, diagnostic);
}

/// The place is a file, and up to four numbers: the line and column of the start and of the end.
fn parse_heading(text: &str) -> Option<Heading<'_>> {
    let (mut file, rest) = text.split_once(": ")?;
    let (level, message) = rest.split_once(':')?;
    let mut line = None;
    while let Some((start, value)) =
        file.rsplit_once(':').and_then(|(start, end)| Some((start, number(end)?)))
    {
        (file, line) = (start, Some(value));
    }
    let heading = Heading { file, line, is_error: level == "error", message: message.trim() };
    (matches!(level, "error" | "note") && is_python_file(file)).then_some(heading)
}

fn split_code(text: &str) -> (&str, Option<&str>) {
    match text.strip_suffix(']').and_then(|text| text.rsplit_once("  [")) {
        Some((message, code)) if is_code(code) => (message, Some(code)),
        _ => (text, None),
    }
}

fn ends_with_code(text: &str) -> bool {
    text.strip_suffix(']').and_then(|text| text.rsplit_once('[')).is_some_and(|(_, code)| is_code(code))
}

fn is_code(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'-'))
}

fn is_summary(text: &str) -> bool {
    text.starts_with("Success: no issues found in ")
        || text.starts_with("Found ") && regex!(r"^Found \d+ errors? in \d+ files? \(").is_match(text)
}
