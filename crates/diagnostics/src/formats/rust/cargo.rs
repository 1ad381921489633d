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
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "cargo",
    stage: Stage::Wrapper,
    cues: &["  Compiling ", "  Checking ", "  Finished ", "  Blocking ", "  Updating ", "Caused by:"],
    read,
};

fn read(lines: &[Line], found: &mut Found) {
    for &line in lines {
        if is_progress(line.text) {
            found.explain(line);
        } else if line.text.starts_with("error: ")
            && let Some(&cause) = lines.get(line.index + 2).filter(|it| it.text == "Caused by:")
        {
            found.unplaced_error(line);
            found.explain(cause);
            found.explain_all(lines_after(lines, cause, |text| is_blank_or_indented(text, 2)));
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
