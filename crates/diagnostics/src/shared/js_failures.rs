//! Parsers that the JavaScript test runners share: stack frames, and tests that fail with several errors.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;

use crate::Diagnostic;
use crate::collector::Collector;
use crate::lines::Line;
use crate::text::{MAX_VALUE_BYTES, is_code_frame, number, shortened_value};

/// A place in the project's own code, from a stack trace.
pub(crate) struct Frame {
    pub file: String,
    pub line: usize,
}

/// Parses `at name (file:1:2)` or `at file:1:2`. Frames of Node itself and of dependencies give nothing.
pub(crate) fn parse_frame(text: &str) -> Option<Frame> {
    parse_call(text.trim_start().strip_prefix("at ")?)
}

/// Parses a frame without its `at`.
pub(crate) fn parse_call(text: &str) -> Option<Frame> {
    // The error's own properties follow its last frame in braces.
    let text = text.trim_end_matches(" {").trim_start_matches("async ");
    let in_brackets = text.strip_suffix(')').and_then(|text| text.split_once(" ("));
    parse_location(in_brackets.map_or(text, |(_, location)| location))
}

/// Parses `file:line:column`, where the file may be a URL.
pub(crate) fn parse_location(text: &str) -> Option<Frame> {
    let (rest, column) = text.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    let line = number(column).and(number(line))?;
    if ["node:", "internal/", "<anonymous>"].iter().any(|start| file.starts_with(start))
        || file.contains("node_modules")
    {
        return None;
    }
    let file = match file.strip_prefix("file://") {
        Some(url) => percent_decode_str(url).decode_utf8_lossy().into_owned(),
        None => file.to_owned(),
    };
    Some(Frame { file, line })
}

/// The first line of an error. If that line only announces a comparison, as with Node's `assert` and jest's
/// `expect`, the compared values are appended, because with a baseline the user sees only this message.
pub(crate) fn error_message(error: &[Line]) -> String {
    let mut texts = error.iter().map(|line| line.text.trim_start()).filter(|text| !text.is_empty());
    let Some(first) = texts.next() else { return "failed".to_owned() };
    if !first.ends_with(':') && !first.starts_with("expect(") {
        return first.to_owned();
    }
    let is_after_values = |text: &str| {
        // mocha repeats the values in a diff of its own.
        text.starts_with("at ")
            || is_code_frame(text.trim_start_matches('>'))
            || text == "+ expected - actual"
    };
    let values = texts.take_while(|text| !is_after_values(text)).flat_map(str::split_whitespace);
    let values = values.take(MAX_VALUE_BYTES).collect::<Vec<_>>().join(" ");
    if values.is_empty() {
        return first.to_owned();
    }
    format!("{}: {}", first.trim_end_matches(':'), shortened_value(&values))
}

pub(crate) fn failed_test(name: String, message: &str, frame: Option<Frame>) -> Diagnostic {
    Diagnostic {
        line: frame.as_ref().map(|frame| frame.line),
        file: frame.map(|frame| frame.file),
        message: message.to_owned(),
        test: Some(name),
        ..Diagnostic::default()
    }
}

/// Reports the `counted` tests that failed, given one entry for each error.
///
/// A name that repeats is either one test with two errors, or two tests of one name, and the report looks
/// the same for both. Unless the count shows that no two tests share a name, every error is reported.
pub(crate) fn report_failures(collector: &mut Collector, errors: Vec<(Line, Diagnostic)>, counted: usize) {
    let names = errors.iter().map(|(_, error)| &error.test).collect::<HashSet<_>>().len();
    collector.compare_totals("failures", counted, counted.clamp(names, errors.len()));
    let mut seen = HashSet::new();
    for (line, error) in errors {
        if counted > names || seen.insert(error.test.clone()) {
            collector.report(line, error);
        }
    }
}
