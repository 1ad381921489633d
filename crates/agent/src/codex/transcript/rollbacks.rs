//! Finds what the user rewound away in the older form of history, where a later record takes back a number of prompts.

use std::io::{self, BufRead};
use std::ops::Range;

use memchr::memmem::Finder;
use serde::Deserialize;

use crate::transcript::lines::read_raw_line;

/// The lines that were taken back, counted from 0. The ranges are in order and do not overlap.
pub(super) fn rolled_back_lines(mut file: impl BufRead) -> io::Result<Vec<Range<usize>>> {
    let marks = [r#""user_message""#, r#""UserMessage""#, r#""thread_rolled_back""#].map(Finder::new);
    let (mut prompts, mut line) = (Vec::new(), Vec::new());
    let mut rolled_back: Vec<Range<usize>> = Vec::new();
    for number in 0.. {
        if read_raw_line(&mut file, &mut line)?.is_none() {
            break;
        }
        if marks.iter().all(|mark| mark.find(&line).is_none()) {
            continue;
        }
        let record: Record = crate::json::parse(&line).unwrap_or_default();
        let event = record.payload;
        if event.r#type == "user_message"
            || event.r#type == "item_completed" && event.item.r#type == "UserMessage"
        {
            prompts.push(number);
        } else if event.r#type == "thread_rolled_back" {
            let undone = prompts.split_off(prompts.len().saturating_sub(event.num_turns));
            if let Some(&first) = undone.first() {
                // This rollback covers any earlier one that started after its first prompt.
                rolled_back.truncate(rolled_back.partition_point(|lines| lines.start < first));
                rolled_back.push(first..number);
            }
        }
    }
    Ok(rolled_back)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    r#type: String,
    item: Item,
    num_turns: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    r#type: String,
}
