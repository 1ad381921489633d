//! `file:line: message`, with or without a column, from any tool or script.

use super::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;
use crate::text::split_place;

pub(super) const FORMAT: Format = Format { name: "plain", stage: Stage::Generic, cues: &[":"], read };

fn read(lines: &[Line], found: &mut Found) {
    for &line in lines {
        if let Some(place) = split_place(line.text) {
            found.report(line, place.diagnostic(None, place.message));
        }
    }
}
