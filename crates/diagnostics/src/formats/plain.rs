//! `file:line: message`, with or without a column, from any tool or script.

use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{LocatedMessage, parse_located_message};

pub(super) const FORMAT: Format =
    Format { name: "plain", stage: Stage::Plain, markers: &[":"], read, language: None, ..Format::DEFAULT };

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        if let Some(place) = parse_located_message(line.text).filter(|place| !is_time_of_day(place)) {
            collector.report(line, place.diagnostic(None, place.message));
        }
    }
}

/// A log's `2026-01-09 12:30:45 started` is not line 30 of a file.
fn is_time_of_day(place: &LocatedMessage) -> bool {
    let before_hour = place.file.trim_end_matches(|character: char| character.is_ascii_digit());
    let seconds = place.message.bytes().take_while(u8::is_ascii_digit).count();
    place.file.len() - before_hour.len() == 2
        && (before_hour.is_empty() || before_hour.ends_with([' ', 'T', '[']))
        && place.line < 60
        && seconds == 2
}
