//! Rewrites a record that is too large or too deep to parse, so that its other fields can still be read.
//!
//! A list or object with too many values, or too many levels, becomes a string that holds its own JSON text. No text
//! is lost, and a string takes little memory.

use std::ops::Range;

const MAX_VALUES: usize = 100_000;
/// Safely below the depth of 128 at which the parser gives up.
const MAX_DEPTH: usize = 100;
/// Where a record is too deep, the part at this depth is quoted. The fields that we read all lie above it.
const QUOTED_DEPTH: usize = 16;

/// The record with its large parts quoted. `None` if it is incomplete, or has too many values even without them.
pub(super) fn quote_large_parts(json: Vec<u8>) -> Option<Vec<u8>> {
    let parts = large_parts(&json)?;
    if parts.is_empty() {
        return Some(json);
    }
    let (mut quoted, mut done) = (Vec::with_capacity(json.len() + json.len() / 2), 0);
    for part in parts {
        quoted.extend(&json[done..part.start]);
        done = part.end;
        serde_json::to_writer(&mut quoted, &String::from_utf8_lossy(&json[part])).ok()?;
    }
    quoted.extend(&json[done..]);
    Some(quoted)
}

/// A list or object whose end has not been reached yet.
struct OpenPart {
    start: usize,
    values: usize,
    is_too_deep: bool,
}

fn large_parts(json: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut open: Vec<OpenPart> = Vec::new();
    let mut parts: Vec<Range<usize>> = Vec::new();
    // Levels beyond `MAX_DEPTH` are only counted, so that they take no memory.
    let mut extra_depth = 0_usize;
    let mut at = 0;
    loop {
        match json.get(at)? {
            b'"' => at = end_of_string(json, at)?,
            b'[' | b'{' if open.len() == MAX_DEPTH => {
                open[QUOTED_DEPTH].is_too_deep = true;
                extra_depth += 1;
            }
            b']' | b'}' if extra_depth > 0 => extra_depth -= 1,
            b'[' | b'{' => open.push(OpenPart { start: at, values: 1, is_too_deep: false }),
            b',' => open.last_mut()?.values += 1,
            b']' | b'}' => {
                let part = open.pop()?;
                let Some(outer) = open.last_mut() else {
                    return (part.values <= 2 * MAX_VALUES).then_some(parts);
                };
                if part.values > MAX_VALUES || part.is_too_deep {
                    // The parts inside this one are quoted along with it.
                    parts.truncate(parts.partition_point(|inner| inner.start < part.start));
                    parts.push(part.start..at + 1);
                } else {
                    outer.values += part.values;
                }
            }
            _ => {}
        }
        at += 1;
    }
}

fn end_of_string(json: &[u8], opening_quote: usize) -> Option<usize> {
    let mut at = opening_quote + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', json.get(at..)?)?;
        if json[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}
