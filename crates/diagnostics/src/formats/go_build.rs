//! `go build` and `go vet`.
//!
//! ```text
//! # example.com/shop/cart
//! cart/cart.go:3:41: not enough arguments in call to total
//! ```
//!
//! Newer versions of vet print no package above their findings, so the plain format reads those.

use crate::blocks::{lines_after, text_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{LocatedMessage, parse_located_message};

pub(super) const FORMAT: Format = Format {
    name: "go build",
    stage: Stage::Tool,
    markers: &[".go:", "go: downloading "],
    read,
    reads_across_files: true,
    language: Some("Go"),
    commands: &["go build", "go vet"],
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let mut is_under_package = false;
    for &line in lines {
        let vet_error = line.text.strip_prefix("vet: ");
        if is_package_heading(lines, line) {
            is_under_package = true;
            collector.consume(line);
        } else if (is_under_package || vet_error.is_some())
            && let Some(place) = parse_error(line.text)
        {
            collector.consume_all(lines_after(lines, line, |text| text.starts_with('\t')));
            if place.message == "too many errors" {
                collector.consume(line);
                collector
                    .add_gap("go stopped after ten errors in a package. Pass `-gcflags=-e` to see them all.");
                continue;
            }
            if vet_error.is_some() {
                collector.add_gap("go vet stopped at the first error in a package that does not compile.");
            }
            collector.report(line, place.diagnostic(None, place.message));
        } else if line.text.starts_with("go: downloading ") {
            collector.consume(line);
        } else if !line.text.starts_with('\t') {
            is_under_package = false;
        }
    }
}

/// `# package`, or `# package [package.test]`. vet may add a second line, `# [package]`.
fn is_package_heading(lines: &[Line], line: Line) -> bool {
    let Some(package) = line.text.strip_prefix("# ") else { return false };
    let next = text_after(lines, line);
    let is_import_path = package.split(" [").next().is_some_and(|path| !path.contains(' '));
    is_import_path && (next.starts_with("# [") || parse_error(next).is_some())
}

fn parse_error(text: &str) -> Option<LocatedMessage<'_>> {
    let place = parse_located_message(text.strip_prefix("vet: ").unwrap_or(text))?;
    (place.file.ends_with(".go") && !text.starts_with('\t')).then_some(place)
}
