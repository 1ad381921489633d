//! rustc and clippy, alone or under cargo.
//!
//! ```text
//! error[E0425]: cannot find function `missing` in this scope
//!  --> src/main.rs:5:5
//!   |
//! 5 |     missing();
//!   |     ^^^^^^^ not found in this scope
//!
//! error: could not compile `shop` (bin "shop") due to 1 previous error
//! ```

mod lint_names;

use std::collections::{HashMap, HashSet};

use self::lint_names::LintNames;
use super::cargo;
use crate::Diagnostic;
use crate::blocks::{indentation, lines_after, text_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{count_before, number, parse_located_message};

/// rustfmt goes first, because the indented lines of its diffs could pass for the body of an error.
pub(super) const FORMAT: Format = Format {
    name: "rustc",
    stage: Stage::Tool,
    markers: &[
        ".rs:",
        "Cargo.toml:",
        "error[E",
        "error: could not compile ",
        "error: aborting due to ",
        " generated ",
    ],
    read,
    runs_after: &["rustfmt"],
    reads_across_files: true,
    language: Some("Rust"),
    commands: &["rustc", "clippy"],
    ..Format::DEFAULT
};

/// `error[E0425]: message`
struct Heading<'a> {
    is_warning: bool,
    code: Option<&'a str>,
    message: &'a str,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let mut lint_names = LintNames::default();
    let mut totals = Totals::default();
    // A crate is compiled once as a library and once for its tests, and both may print the same diagnostic.
    let mut seen = HashSet::new();
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        if totals.add(line.text) || is_notice(line.text) {
            collector.consume(line);
            continue;
        }
        let (heading, location, body) = if let Some(heading) = parse_heading(line.text) {
            let body = lines_after(lines, line, is_body);
            at += body.len();
            (heading, primary_location(body), body)
        } else if let Some((location, heading)) = parse_short_form(line.text) {
            (heading, Some(location), &[][..])
        } else {
            continue;
        };
        let Some((location, (file, line_number))) =
            location.and_then(|location| Some((location, parse_location(location)?)))
        else {
            if location.is_none() && is_error_of_rustc(&heading, text_after(lines, line)) {
                totals.printed += 1;
                collector.report_unplaced_error(line);
                collector.consume_all(body);
            }
            continue;
        };
        totals.printed += usize::from(!heading.is_warning);
        collector.consume(line);
        collector.consume_all(body);
        let rule = heading.code.map(str::to_owned).or_else(|| lint_names.find(heading.message, body));
        if seen.insert((location, heading.message, heading.is_warning)) {
            let is_clippy = rule.as_ref().is_some_and(|name| name.starts_with("clippy::"));
            let diagnostic = Diagnostic {
                tool: if is_clippy { "clippy" } else { "rustc" },
                file: Some(file.to_owned()),
                line: Some(line_number),
                rule,
                message: heading.message.to_owned(),
                is_warning: heading.is_warning,
                ..Diagnostic::default()
            };
            collector.report(line, diagnostic);
        }
    }
    totals.compare(collector);
}

fn parse_heading(text: &str) -> Option<Heading<'_>> {
    let (label, message) = text.split_once(": ")?;
    let (level, code) = match label.strip_suffix(']').and_then(|label| label.split_once('[')) {
        Some((level, code)) => (level, Some(code)),
        None => (label, None),
    };
    matches!(level, "error" | "warning").then_some(Heading { is_warning: level == "warning", code, message })
}

/// `--message-format short` prints `src/main.rs:4:10: error[E0308]: message`.
fn parse_short_form(text: &str) -> Option<(&str, Heading<'_>)> {
    let (location, rest) = text.split_once(": ")?;
    let place = parse_located_message(text)?;
    let heading = parse_heading(rest)?;
    (place.has_column && place.file.ends_with(".rs")).then_some((location, heading))
}

fn is_body(text: &str) -> bool {
    let gutter = text.split(' ').next().unwrap_or_default();
    (indentation(text) > 0 && !cargo::is_progress(text))
        || number(gutter).is_some()
        || ["note:", "help:", "..."].contains(&gutter)
}

/// The first arrow, unless it belongs to a note.
fn primary_location<'a>(body: &[Line<'a>]) -> Option<&'a str> {
    let mut before_notes = body.iter().take_while(|line| indentation(line.text) > 0);
    before_notes.find_map(|line| line.text.trim_start().strip_prefix("--> "))
}

/// Other tools draw the same arrows, so the file must be Rust's.
fn parse_location(location: &str) -> Option<(&str, usize)> {
    let (file, line) = location.rsplit_once(':')?.0.rsplit_once(':')?;
    (file.ends_with(".rs") || file.ends_with("Cargo.toml")).then_some((file, number(line)?))
}

/// Whether an error with no place is surely from rustc or cargo. Any program may print `error:`.
fn is_error_of_rustc(heading: &Heading, next_line: &str) -> bool {
    !heading.is_warning
        && (heading.code.is_some_and(|code| code.strip_prefix('E').and_then(number).is_some())
            || next_line == "  |"
            || ["could not compile `", "internal compiler error"]
                .iter()
                .any(|start| heading.message.starts_with(start)))
}

fn is_notice(text: &str) -> bool {
    const STARTS: &[&str] = &[
        "Some errors have detailed explanations: ",
        "For more information about this error, try `rustc ",
        "For more information about an error, try `rustc ",
        "warning: build failed, waiting for other jobs",
        "error: could not document `",
    ];
    STARTS.iter().any(|start| text.starts_with(start))
        || (text.starts_with("warning: `") && text.contains(") generated "))
        || (text.starts_with("warning: ")
            && text.ends_with(" emitted")
            && count_before(text, "warning").is_some())
}

/// The errors that were printed, and those that the closing lines count.
#[derive(Default)]
struct Totals<'a> {
    printed: usize,
    /// Cargo prints an error once if several targets of a package have it, but counts it for each. So the
    /// number printed lies between the sum of each package's largest count and the sum of all counts.
    largest_by_package: HashMap<&'a str, usize>,
    sum: usize,
    /// The number of errors that rustc counts when it runs without cargo.
    without_cargo: usize,
    is_documentation: bool,
}

impl<'a> Totals<'a> {
    /// Adds the count from a line such as `could not compile … due to 2 previous errors`. Returns whether it was
    /// such a line.
    fn add(&mut self, text: &'a str) -> bool {
        self.is_documentation |= text.starts_with("error: could not document `");
        if !text.starts_with("error: ") {
            return false;
        }
        let Some((subject, reason)) = text.split_once(" due to ") else { return false };
        // Older versions write "due to previous error" for one.
        let count = count_before(reason, "previous error").unwrap_or(1);
        if subject == "error: aborting" {
            self.without_cargo = self.without_cargo.saturating_add(count);
        } else if let Some(package) = subject.strip_prefix("error: could not compile `") {
            let largest =
                self.largest_by_package.entry(package.split('`').next().unwrap_or(package)).or_default();
            *largest = count.max(*largest);
            self.sum = self.sum.saturating_add(count);
        } else {
            return false;
        }
        true
    }

    fn compare(&self, collector: &mut Collector) {
        let least = self.largest_by_package.values().copied().fold(self.without_cargo, usize::saturating_add);
        let most = self.sum.saturating_add(self.without_cargo);
        if self.sum > 0 {
            collector.add_caution(
                "cargo stops at the first crate that fails to compile, so errors in other crates and targets \
                 may stay unseen until this one is repaired.",
            );
        }
        // `cargo doc` closes without a count.
        if self.is_documentation {
            return;
        }
        if most == 0 && self.printed > 0 {
            collector.report_unfinished();
        } else {
            collector.compare_totals("errors", self.printed.clamp(least, most), self.printed);
        }
    }
}
