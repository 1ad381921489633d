//! What `uv run` prints when it has to prepare the environment first, which it does only in some runs.

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "uv",
    stage: Stage::Wrapper,
    markers: &["Creating virtual environment", " package in ", " packages in "],
    read,
    language: None,
    ..Format::DEFAULT
};

const SETUP: &[&str] = &["Using CPython ", "Creating virtual environment", "Removed virtual environment"];
const STEPS: &[&str] = &["Resolved", "Prepared", "Installed", "Uninstalled", "Audited", "Checked"];
const PACKAGE_STEPS: &[&str] = &["Building", "Built", "Downloading", "Downloaded"];

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        let text = line.text.trim_start();
        let (verb, rest) = text.split_once(' ').unwrap_or_default();
        if SETUP.iter().any(|start| text.starts_with(start))
            || STEPS.contains(&verb) && rest.contains(" package")
            || PACKAGE_STEPS.contains(&verb)
                && (rest.contains(" @ ")
                    || rest.contains("==")
                    || rest.ends_with("iB)")
                    || !rest.contains(' '))
            || matches!(verb, "+" | "-" | "~")
                && rest.split(' ').next().is_some_and(|text| text.contains("=="))
        {
            collector.consume(line);
        }
    }
}
