//! `prettier --check`. With `--list-different` it prints bare names, which `file_list.rs` reads.
//!
//! ```text
//! Checking formatting...
//! [warn] src/cart.js
//! [warn] Code style issues found in the above file. Run Prettier with --write to fix.
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{count_before, is_code_frame, number};

pub(super) const FORMAT: Format = Format {
    name: "prettier",
    stage: Stage::Tool,
    markers: &[START, ISSUES_FOUND, ": SyntaxError: "],
    read,
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

const START: &str = "Checking formatting...";
const ISSUES_FOUND: &str = "[warn] Code style issues found in ";

fn read(lines: &[Line], collector: &mut Collector) {
    // Other programs write `[warn]` and `[error]` too.
    let is_check = lines.iter().any(|line| line.text == START || line.text.starts_with(ISSUES_FOUND));
    let (mut started, mut finished) = (0, 0);
    let (mut files, mut counted) = (0, 0_usize);
    // After a syntax error, prettier 3 does not count the files that are not formatted.
    let mut has_every_count = true;
    let mut is_after_syntax_error = false;
    for &line in lines {
        let error = line.text.strip_prefix("[error]").map(str::trim_start);
        let is_frame =
            is_after_syntax_error && error.is_some_and(|text| is_code_frame(text.trim_start_matches('>')));
        is_after_syntax_error = is_frame;
        if is_frame {
            collector.consume(line);
        } else if let Some(diagnostic) = error.and_then(parse_syntax_error) {
            is_after_syntax_error = true;
            collector.report(line, diagnostic);
        } else if !is_check {
            continue;
        } else if line.text == START {
            started += 1;
            collector.consume(line);
        } else if line.text.starts_with(ISSUES_FOUND) {
            finished += 1;
            // Before 2.7 it was "in the above file(s)" for any number.
            has_every_count &= !line.text.contains("file(s)");
            counted = counted.saturating_add(count_before(line.text, "files").unwrap_or(1));
            collector.consume(line);
        } else if line.text.starts_with("Error occurred when checking code style in ") {
            finished += 1;
            has_every_count = false;
            collector.consume(line);
        } else if line.text == "All matched files use Prettier code style!" {
            finished += 1;
            collector.consume(line);
        } else if let Some(file) = line.text.strip_prefix("[warn] ").filter(|text| is_file_name(text)) {
            files += 1;
            let message = "not formatted as prettier would format it".to_owned();
            collector
                .report(line, Diagnostic { file: Some(file.to_owned()), message, ..Diagnostic::default() });
        } else if error.is_some() {
            collector.report_unplaced_error(line);
        }
    }
    if finished < started {
        collector.report_unfinished();
    } else if has_every_count {
        collector.compare_totals("files", counted, files);
    }
}

/// Parses `src/a.js: SyntaxError: Unexpected token (1:11)`.
fn parse_syntax_error(text: &str) -> Option<Diagnostic> {
    let (file, message) =
        text.split_once(": ").filter(|(_, message)| message.starts_with("SyntaxError: "))?;
    let (message, position) = message.strip_suffix(')')?.rsplit_once(" (")?;
    Some(Diagnostic {
        file: Some(file.to_owned()),
        line: Some(number(position.split_once(':')?.0)?),
        message: message.to_owned(),
        ..Diagnostic::default()
    })
}

/// Whether a `[warn]` line names a file. A warning about an option is a sentence instead.
fn is_file_name(text: &str) -> bool {
    let ending = text.rsplit(['.', '/']).next().unwrap_or_default();
    !ending.is_empty() && !ending.contains(' ')
}
