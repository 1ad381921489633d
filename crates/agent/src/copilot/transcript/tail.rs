//! Reads the end of a transcript at a stop. Copilot writes its records in batches, a moment after the event.

use std::collections::HashSet;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use super::record::Record;
use crate::files::open_regular;
use crate::transcript::lines::{TAIL_BYTES, parse_raw_record};

/// A subagent that was started further back counts as finished, so the stop is audited.
const BYTES_FOR_SUBAGENTS: u64 = 16 << 20;

/// Whether the file holds a record from the time of the stop, or ends with a last reply of the agent that stops.
pub(super) fn has_reached(transcript: &Path, stop_time: Option<SystemTime>, subagent: Option<&str>) -> bool {
    let tail = read(transcript, TAIL_BYTES).unwrap_or_default();
    for record in tail.rsplit(|byte| *byte == b'\n').map(parse_raw_record::<Record>) {
        if record.time().zip(stop_time).is_some_and(|(time, stop_time)| time >= stop_time) {
            return true;
        }
        match record.kind() {
            _ if record.subagent() != subagent => {}
            "assistant.message" => return record.data["toolRequests"].as_array().is_none_or(Vec::is_empty),
            "session.shutdown" => return true,
            // The reply before an earlier stop is not this stop's.
            "hook.start"
            | "hook.end"
            | "user.message"
            | "tool.execution_start"
            | "tool.execution_complete" => {
                return false;
            }
            _ => {}
        }
    }
    false
}

/// Whether a subagent that was started in the latest turn is still at work.
pub(super) fn has_running_subagent(transcript: &Path) -> bool {
    let tail = read(transcript, BYTES_FOR_SUBAGENTS).unwrap_or_default();
    let mut ended = HashSet::new();
    for record in tail.rsplit(|byte| *byte == b'\n').map(parse_raw_record::<Record>) {
        let call = record.text("toolCallId").unwrap_or_default();
        match record.kind() {
            "subagent.completed" | "subagent.failed" => {
                ended.insert(call.to_owned());
            }
            "subagent.started" if record.data["executionMode"] == "background" && !ended.contains(call) => {
                return true;
            }
            "user.message" | "session.resume" | "abort" if record.subagent().is_none() => return false,
            _ => {}
        }
    }
    false
}

fn read(transcript: &Path, length: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut tail) = (open_regular(transcript)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length)))?;
    file.take(length).read_to_end(&mut tail)?;
    Ok(tail)
}
