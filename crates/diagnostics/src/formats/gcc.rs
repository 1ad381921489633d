//! gcc and g++, which print no total.
//!
//! ```text
//! main.c: In function ‘main’:
//! main.c:6:9: warning: unused variable ‘unused’ [-Wunused-variable]
//! ```

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::c_message::messages;

/// clang prints the same shape, and goes first because its totals say which lines are its own.
pub(super) const FORMAT: Format = Format {
    name: "gcc",
    stage: Stage::Generic,
    markers: &["error: ", ": warning: "],
    read,
    reads_across_files: true,
    language: Some("C, C++"),
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for message in messages(lines) {
        message.report(collector);
    }
    for &line in lines {
        let (program, message) = line.text.split_once(": ").unwrap_or_default();
        let is_compiler =
            matches!(program, "cc1" | "cc1plus" | "cc" | "c++" | "gcc" | "g++" | "<command-line>");
        if line.text.starts_with("compilation terminated") {
            collector.add_gap(format!("gcc stopped early: {}", line.text));
            collector.consume(line);
        } else if is_compiler && message.ends_with("warnings being treated as errors") {
            collector.consume(line);
        } else if is_compiler && message.contains("error: ")
            || line.text.contains(": internal compiler error: ")
        {
            collector.report_unplaced_error(line);
        }
    }
}
