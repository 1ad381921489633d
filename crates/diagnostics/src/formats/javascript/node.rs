//! What Node prints for an error that nothing caught, and any other stack trace outside a test report.
//!
//! ```text
//! Error: no items
//!     at total (/project/src/cart.js:2:21)
//!
//! Node.js v20.20.2
//! ```
//!
//! A frame looks like a `file:line:` finding and is none. The message above it is left as an other line.

use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;
use crate::text::number;

pub(super) const FORMAT: Format =
    Format { name: "node", stage: Stage::Tool, cues: &["    at ", "Node.js v"], read };

fn read(lines: &[Line], found: &mut Found) {
    for &line in lines {
        if is_frame(line.text) {
            found.explain(line);
        } else if line
            .text
            .strip_prefix("Node.js v")
            .is_some_and(|it| it.split('.').all(|it| number(it).is_some()))
        {
            found.explain(line);
            found.gap("A Node program died of an error that it did not catch.");
        }
    }
}

fn is_frame(text: &str) -> bool {
    let mut parts = text.trim_end_matches([')', ' ', '{']).rsplit(':');
    text.starts_with("    ")
        && text.trim_start().starts_with("at ")
        && parts.next().and_then(number).and(parts.next().and_then(number)).is_some()
}
