//! Detects whether Claude Code has written its last records yet, which it may not have at a stop.

use std::io;
use std::path::Path;

use super::record;
use crate::Event;
use crate::transcript::lines::{Line, LineReader};
use crate::transcript::pending::Pending;
use crate::transcript::{Entry, Lag};

/// The file has caught up when it ends with the reply that the stop reports. A subagent's reply is in a file of
/// its own.
pub(super) fn measure(transcript: &Path, event: &Event) -> Lag {
    let Some(stop) = event.stop().filter(|stop| stop.last_message.is_some()) else { return Lag::Unknown };
    let file = match &stop.subagent_transcript {
        Some(own) => own,
        None if stop.is_subagent => return Lag::Unknown,
        None => transcript,
    };
    if ends_with_reply(file, event).unwrap_or(false) { Lag::CaughtUp } else { Lag::Behind }
}

fn ends_with_reply(file: &Path, event: &Event) -> io::Result<bool> {
    let mut lines = LineReader::open_tail(file)?;
    let mut pending = Pending::of(event);
    while let Some(line) = lines.next_line(record::parse)? {
        let entries = match line {
            Line::Parsed(record) => record.entries,
            Line::Skipped(notice) => vec![*notice],
        };
        for entry in entries {
            pending.observe(&Entry { agent: event.subagent_id.clone(), ..entry });
        }
    }
    Ok(pending.take_missing().is_empty())
}
