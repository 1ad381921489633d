//! Yarn 1. Later versions print nothing of their own around a script.
//!
//! ```text
//! yarn run v1.22.22
//! $ tsc
//! error Command failed with exit code 2.
//! ```

use crate::blocks::lines_after;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "yarn",
    stage: Stage::Wrapper,
    markers: &["yarn run v", "yarnpkg.com"],
    read,
    language: None,
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    const HARMLESS: &[&str] = &[
        "yarn run v",
        "yarn workspace v",
        "yarn workspaces v",
        "$ ",
        "Done in ",
        "info Visit https://yarnpkg.com/",
        "error Command failed with exit code ",
    ];
    const DETAILS: &[&str] = &["Exit code: ", "Command: ", "Arguments: ", "Directory: ", "Output:"];
    let runs_all_workspaces = lines.iter().any(|line| line.text.starts_with("yarn workspaces v"));
    for &line in lines {
        if HARMLESS.iter().any(|start| line.text.starts_with(start))
            || (runs_all_workspaces && line.text.starts_with("> "))
            || (line.text.starts_with("warning ") && line.text.ends_with("No license field"))
        {
            collector.consume(line);
        } else if line.text == "error Command failed." {
            collector.consume(line);
            collector.consume_all(lines_after(lines, line, |text| {
                DETAILS.iter().any(|start| text.starts_with(start))
            }));
            if runs_all_workspaces {
                collector
                    .add_gap("yarn stopped at the first workspace that failed, so later ones did not run.");
            }
        } else if line.text.starts_with("error Command ") {
            collector.report_unplaced_error(line);
        }
    }
}
