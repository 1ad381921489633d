//! `gofmt -d`. With `-l` it prints bare names, which `file_list.rs` reads.
//!
//! ```text
//! diff cart/cart.go.orig cart/cart.go
//! --- cart/cart.go.orig
//! +++ cart/cart.go
//! @@ -1,2 +1,3 @@
//! ```

use crate::Diagnostic;
use crate::blocks::lines_after;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "gofmt",
    stage: Stage::Tool,
    markers: &[".go.orig "],
    read,
    language: Some("Go"),
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        let Some((_, file)) = line.text.strip_prefix("diff ").and_then(|text| text.split_once(".go.orig "))
        else {
            continue;
        };
        let is_diff = |text: &str| text.is_empty() || text.starts_with([' ', '-', '+', '@', '\\']);
        collector.consume_all(lines_after(lines, line, is_diff));
        let message = "not formatted as gofmt would format it".to_owned();
        collector.report(line, Diagnostic { file: Some(file.to_owned()), message, ..Diagnostic::default() });
    }
}
