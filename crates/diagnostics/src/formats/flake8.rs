//! flake8, and pycodestyle, whose format it shares. It prints no total unless asked.
//!
//! ```text
//! ./app.py:1:1: F401 'os' imported but unused
//! ```

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::python::is_rule_code;
use crate::text::{number, parse_located_message};

/// ruff prints the same shape, and goes first because its summary says which lines are its own.
pub(super) const FORMAT: Format = Format {
    name: "flake8",
    stage: Stage::Generic,
    markers: &[".py"],
    read,
    language: Some("Python"),
    ..Format::DEFAULT
};

const MAX_SOURCE_LINES: usize = 20;

fn read(lines: &[Line], collector: &mut Collector) {
    let mut reported = 0;
    // The index of the first line that is not yet part of this run's output.
    let mut next = None;
    for &line in lines {
        let is_next = next == Some(line.index);
        if let Some(place) = parse_located_message(line.text).filter(|place| place.has_column)
            && let Some((rule, message)) = split_rule(place.message)
        {
            collector.report(line, place.diagnostic(Some(rule), message));
            reported = if is_next { reported + 1 } else { 1 };
            let below = &lines[line.index + 1..];
            // `--show-source` prints the line, or all lines of a string, and then a caret.
            let mut source = below
                .iter()
                .take(MAX_SOURCE_LINES)
                .take_while(|line| parse_located_message(line.text).is_none());
            let frame = source.position(|line| line.text.trim_start() == "^").map_or(0, |caret| caret + 1);
            collector.consume_all(&below[..frame]);
            next = Some(line.index + 1 + frame);
        } else if is_next && is_statistic(line.text) {
            collector.consume(line);
            next = Some(line.index + 1);
        } else if is_next && let Some(counted) = number(line.text) {
            // Lower totals are normal: the findings of two runs can follow each other directly.
            collector.compare_totals("findings", counted, reported.min(counted));
            collector.consume(line);
        }
    }
}

fn split_rule(text: &str) -> Option<(&str, &str)> {
    text.split_once(' ').filter(|(code, _)| is_rule_code(code))
}

/// A line of `--statistics`: `2     F401 'os' imported but unused`.
fn is_statistic(text: &str) -> bool {
    text.split_once(' ')
        .is_some_and(|(count, rest)| number(count).and(split_rule(rest.trim_start())).is_some())
}
