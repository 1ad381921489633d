//! GNU ld, as gcc and clang run it.
//!
//! ```text
//! link.c:(.text+0x5): undefined reference to `absent'
//! collect2: error: ld returned 1 exit status
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

/// Compilers such as rustc and gcc quote the linker within their own errors, and go first.
pub(super) const FORMAT: Format = Format {
    name: "ld",
    stage: Stage::Generic,
    markers: FAILURES,
    read,
    runs_after: &["gcc"],
    reads_across_files: true,
    language: None,
    ..Format::DEFAULT
};

const FAILURES: &[&str] = &["error: ld returned ", "error: linker command failed "];

fn read(lines: &[Line], collector: &mut Collector) {
    let mut has_cause = false;
    for &line in lines {
        let text = line.text;
        let is_from_linker =
            text.split_once(": ").is_some_and(|(program, _)| program == "ld" || program.ends_with("/ld"));
        if let Some((rule, message)) = parse_symbol_error(text) {
            let rule = Some(rule.to_owned());
            collector.report(line, Diagnostic { rule, message: message.to_owned(), ..Diagnostic::default() });
            has_cause = true;
        } else if is_from_linker
            && (text.ends_with("':") || text.contains("warning: ") || text.contains("NOTE: "))
        {
            collector.consume(line);
        } else if is_from_linker {
            collector.report_unplaced_error(line);
        } else if FAILURES.iter().any(|failure| text.contains(failure)) {
            if !has_cause {
                collector.report_unplaced_error(line);
            }
            collector.consume(line);
            has_cause = false;
        }
    }
}

/// The rule and message of a symbol error. The location is dropped: it is an offset in an object file, which often
/// has a temporary name.
fn parse_symbol_error(text: &str) -> Option<(&'static str, &str)> {
    [("undefined-reference", "undefined reference to "), ("multiple-definition", "multiple definition of ")]
        .into_iter()
        .find_map(|(rule, start)| Some((rule, text[text.find(start)?..].split(';').next()?)))
}
