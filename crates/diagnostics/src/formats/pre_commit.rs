//! pre-commit's own lines. The `- hook id:` of each hook that failed stays among the other lines, so that
//! a new one is noticed.

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "pre-commit",
    stage: Stage::Wrapper,
    markers: &["..Passed", "..Failed", ")Skipped"],
    read,
    language: None,
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        let text = line.text;
        let is_result =
            text.contains("..") && ["Passed", "Failed", "Skipped"].iter().any(|end| text.ends_with(end));
        if text.starts_with("- exit code: -") {
            collector.add_gap("A signal ended a hook that pre-commit ran.");
        }
        if is_result
            || ["- exit code: ", "- duration: ", "[INFO] "].iter().any(|start| text.starts_with(start))
        {
            collector.consume(line);
        }
    }
}
