//! The TypeScript compiler, and programs that print as it does, such as vue-tsc.
//!
//! ```text
//! src/index.ts(1,30): error TS2304: Cannot find name 'missing'.
//! ```
//!
//! Only with `--pretty` does it print code frames and a total:
//!
//! ```text
//! src/index.ts:1:30 - error TS2304: Cannot find name 'missing'.
//!
//! 1 export const total: number = missing;
//!                                ~~~~~~~
//!
//! Found 1 error in src/index.ts:1
//! ```

use crate::Diagnostic;
use crate::blocks::{indentation, lines_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{count_before, number, regex};

pub(super) const FORMAT: Format = Format {
    name: "tsc",
    stage: Stage::Tool,
    markers: &["error TS", "warning TS", "Projects in this build"],
    read,
    reads_across_files: true,
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

struct Heading {
    diagnostic: Diagnostic,
    is_pretty: bool,
}

fn read(lines: &[Line], collector: &mut Collector) {
    // The errors of a pretty run whose total is still to come.
    let mut pretty_errors = 0;
    let mut errors_without_file = 0;
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        let mut body: &[Line] = &[];
        if let Some(Heading { diagnostic, is_pretty }) = parse_heading(line.text) {
            body = if is_pretty {
                lines_after(lines, line, is_pretty_body)
            } else {
                continuation_lines(lines, line)
            };
            pretty_errors += usize::from(is_pretty && !diagnostic.is_warning);
            if diagnostic.file.is_some() {
                collector.report(line, diagnostic);
            } else {
                errors_without_file += 1;
                collector.report_unplaced_error(line);
            }
        } else if pretty_errors > 0
            && line.text.starts_with("Found ")
            && let Some(counted) = count_before(line.text, "error")
        {
            collector.compare_totals("errors", counted, pretty_errors + errors_without_file);
            (pretty_errors, errors_without_file) = (0, 0);
            collector.consume(line);
            body = lines_after(lines, line, is_table_of_files);
        } else if is_build_progress(line.text) {
            collector.consume(line);
            body = lines_after(lines, line, |text| text.starts_with("    * "));
        }
        collector.consume_all(body);
        at += 1 + body.len();
    }
    if pretty_errors > 0 {
        collector.report_unfinished();
    }
}

fn parse_heading(text: &str) -> Option<Heading> {
    let (place, rest, is_warning) = match text.split_once("error TS") {
        Some((place, rest)) => (place, rest, false),
        None => text.split_once("warning TS").map(|(place, rest)| (place, rest, true))?,
    };
    let (code, message) = rest.split_once(": ")?;
    let mut diagnostic = Diagnostic {
        rule: Some(format!("TS{}", number(code)?)),
        message: message.to_owned(),
        is_warning,
        ..Diagnostic::default()
    };
    let pretty_place = place.strip_suffix(" - ");
    if !place.is_empty() {
        let (file, line) = match pretty_place {
            Some(place) => place.rsplit_once(':')?.0.rsplit_once(':')?,
            None => place.strip_suffix("): ")?.rsplit_once(',')?.0.rsplit_once('(')?,
        };
        diagnostic.line = Some(number(line)?);
        diagnostic.file = Some(file.to_owned());
    }
    Some(Heading { diagnostic, is_pretty: pretty_place.is_some() })
}

/// The further lines of a message. Each is indented by at most one step more than the line above.
fn continuation_lines<'a, 'b>(lines: &'b [Line<'a>], heading: Line) -> &'b [Line<'a>] {
    let mut deepest = 2;
    lines_after(lines, heading, |text| {
        let width = indentation(text);
        let belongs = (2..=deepest).contains(&width) && width.is_multiple_of(2);
        deepest = width + 2;
        belongs
    })
}

fn is_pretty_body(text: &str) -> bool {
    let gutter = text.split(' ').next().unwrap_or_default();
    (gutter.is_empty() || gutter == "..." || number(gutter).is_some()) && parse_heading(text).is_none()
}

fn is_table_of_files(text: &str) -> bool {
    text.is_empty() || text == "Errors  Files" || regex!(r"^ +\d+  \S.*:\d+$").is_match(text)
}

/// What `tsc --build --verbose` says after the time of day.
fn is_build_progress(text: &str) -> bool {
    text.contains("roject")
        && regex!(r"^\[?\d+:\d\d:\d\d(.[AP]M)?(\]| -) (Projects? |Building project |Updating )")
            .is_match(text)
}
