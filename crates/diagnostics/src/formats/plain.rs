//! `file:line: message`, with or without a column, from any tool or script.

use super::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;
use crate::text::{Place, split_place};

pub(super) const FORMAT: Format = Format { name: "plain", stage: Stage::Plain, cues: &[":"], read };

fn read(lines: &[Line], found: &mut Found) {
    for &line in lines {
        if let Some(place) = split_place(line.text).filter(|place| !is_time_of_day(place)) {
            found.report(line, place.diagnostic(None, place.message));
        }
    }
}

/// A log's `2026-01-09 12:30:45 started` is not line 30 of a file.
fn is_time_of_day(place: &Place) -> bool {
    let before_hour = place.file.trim_end_matches(|it: char| it.is_ascii_digit());
    let seconds = place.message.bytes().take_while(u8::is_ascii_digit).count();
    place.file.len() - before_hour.len() == 2
        && (before_hour.is_empty() || before_hour.ends_with([' ', 'T', '[']))
        && place.line < 60
        && seconds == 2
}
