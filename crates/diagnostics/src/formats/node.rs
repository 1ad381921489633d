//! What Node prints for an error that nothing caught, and any other stack trace outside a test report.
//!
//! ```text
//! Error: no items
//!     at total (/project/src/cart.js:2:21)
//!
//! Node.js v20.20.2
//! ```
//!
//! A stack frame looks like a `file:line:` finding, but is not one. The error's message stays in `other_lines`.

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::number;

pub(super) const FORMAT: Format = Format {
    name: "node",
    stage: Stage::Tool,
    markers: &["    at ", "Node.js v"],
    read,
    language: None,
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        if is_frame(line.text) {
            collector.consume(line);
        } else if is_version_line(line.text) {
            collector.consume(line);
            collector.add_gap("A Node program died of an error that it did not catch.");
        }
    }
}

/// Node prints its version last when it dies of an uncaught error.
fn is_version_line(text: &str) -> bool {
    text.strip_prefix("Node.js v")
        .is_some_and(|version| version.split('.').all(|part| number(part).is_some()))
}

fn is_frame(text: &str) -> bool {
    let mut parts = text.trim_end_matches([')', ' ', '{']).rsplit(':');
    text.starts_with("    ")
        && text.trim_start().starts_with("at ")
        && parts.next().and_then(number).and(parts.next().and_then(number)).is_some()
}
