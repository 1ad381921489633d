//! Cargo's progress, which depends on what was built before, and its own errors.
//!
//! ```text
//!    Compiling shop v0.1.0 (/project)
//! error: failed to run custom build command for `shop v0.1.0 (/project)`
//!
//! Caused by:
//!   process didn't exit successfully
//! ```

use crate::blocks::{indentation, is_blank_or_indented, lines_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "cargo",
    stage: Stage::Wrapper,
    markers: &["  Compiling ", "  Checking ", "  Finished ", "  Blocking ", "  Updating ", "Caused by:"],
    read,
    language: None,
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        if is_progress(line.text) {
            collector.consume(line);
        } else if line.text.starts_with("error: ")
            && let Some(&cause) = lines.get(line.index + 2).filter(|line| line.text == "Caused by:")
        {
            collector.report_unplaced_error(line);
            collector.consume(cause);
            collector.consume_all(lines_after(lines, cause, |text| is_blank_or_indented(text, 2)));
        }
    }
}

/// Cargo aligns the verb of a progress line to end in column 12.
pub(super) fn is_progress(text: &str) -> bool {
    const VERBS: &[&str] = &[
        "Adding",
        "Blocking",
        "Checking",
        "Compiling",
        "Dirty",
        "Doc-tests",
        "Documenting",
        "Downloaded",
        "Downloading",
        "Executable",
        "Finished",
        "Fresh",
        "Generated",
        "Locking",
        "Running",
        "Updating",
    ];
    let verb = text.trim_start().split(' ').next().unwrap_or_default();
    indentation(text) + verb.len() == 12 && VERBS.contains(&verb)
}
