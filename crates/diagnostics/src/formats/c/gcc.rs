//! gcc and g++, which print no total.
//!
//! ```text
//! main.c: In function ‘main’:
//! main.c:6:9: warning: unused variable ‘unused’ [-Wunused-variable]
//! ```

use super::message::messages;
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;

/// clang prints the same shape, and goes first because its totals say which lines are its own.
pub(super) const FORMAT: Format =
    Format { name: "gcc", stage: Stage::Generic, cues: &["error: ", ": warning: "], read };

fn read(lines: &[Line], found: &mut Found) {
    for message in messages(lines) {
        message.report(found);
    }
    for &line in lines {
        let (program, message) = line.text.split_once(": ").unwrap_or_default();
        let is_compiler =
            matches!(program, "cc1" | "cc1plus" | "cc" | "c++" | "gcc" | "g++" | "<command-line>");
        if line.text.starts_with("compilation terminated") {
            found.gap(format!("gcc stopped early: {}", line.text));
            found.explain(line);
        } else if is_compiler && message.ends_with("warnings being treated as errors") {
            found.explain(line);
        } else if is_compiler && message.contains("error: ")
            || line.text.contains(": internal compiler error: ")
        {
            found.unplaced_error(line);
        }
    }
}
