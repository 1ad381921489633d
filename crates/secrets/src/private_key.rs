//! Finds private keys. The text between a key's lines varies (escapes, quotes, line numbers, file names), so a key
//! is read as long runs of base64 with short gaps of any text between them.

use std::ops::Range;

use memchr::{memchr_iter, memmem, memrchr};

use crate::Secret;
use crate::alphabet::{Alphabet, BASE64, BLANK, UPPER};
use crate::bytes::{head, strip_any, tail};
use crate::randomness::could_be_random;

const KIND: &str = "private-key";
const LABEL: &Alphabet = &UPPER.with(b" ");
const MIN_LINE_LENGTH: usize = 40;

/// The most text that may lie between two parts of a key.
struct Gap {
    bytes: usize,
    newlines: usize,
}

/// Room for headers such as `Proc-Type` and `Comment`.
const BEFORE_BODY: Gap = Gap { bytes: 600, newlines: 5 };
const BETWEEN_LINES: Gap = Gap { bytes: 240, newlines: 2 };
/// Room for a short last line and PGP's checksum.
const AFTER_BODY: Gap = Gap { bytes: 600, newlines: 3 };

/// The key whose BEGIN or END line has its `KEY` just before `at`. It starts no earlier than `min_start`.
pub(crate) fn pem_key(text: &[u8], at: usize, min_start: usize) -> Option<Secret> {
    let before = text[..at].strip_suffix(b"PRIVATE KEY")?;
    let after = strip_any(&text[at..], &["-----", " BLOCK-----", " ----"])?;
    let label_start = before.len() - LABEL.suffix_length(tail(before, 32));
    let label = BLANK.skip(&before[label_start..]);
    let start =
        label_start - tail(&before[..label_start], 5).iter().rev().take_while(|&&byte| byte == b'-').count();
    let end = text.len() - after.len();
    let range = if label.starts_with(b"BEGIN ") {
        let body_end = body_end(text, end)?;
        start..end_line(text, body_end).unwrap_or_else(|| short_line_end(text, body_end))
    } else if label.starts_with(b"END ") {
        min_start + headless_body_start(text.get(min_start..start)?)?..end
    } else {
        return None;
    };
    Some(Secret::without_hosts(KIND, range))
}

/// The private half of a PuTTY file, if `at` is in its `Private-Lines` header.
pub(crate) fn putty(text: &[u8], at: usize) -> Option<Secret> {
    if !text[..at].ends_with(b"Private-Lin") || !text[at..].starts_with(b"es: ") {
        return None;
    }
    let start = next_line(text, at, &BETWEEN_LINES)?.start;
    Some(Secret::without_hosts(KIND, start..short_line_end(text, body_end(text, at)?)))
}

fn body_end(text: &[u8], from: usize) -> Option<usize> {
    let mut end = next_line(text, from, &BEFORE_BODY)?.end;
    while let Some(line) = next_line(text, end, &BETWEEN_LINES) {
        end = line.end;
    }
    Some(end)
}

/// The next line of key material, unless a BEGIN or END line or too wide a gap comes first.
fn next_line(text: &[u8], from: usize, gap: &Gap) -> Option<Range<usize>> {
    let (mut at, mut newlines) = (from, 0);
    while at - from <= gap.bytes && newlines <= gap.newlines {
        match &text[at..] {
            [] | [b'-', b'-', b'-', b'-', ..] => return None,
            [b'\\', b'n' | b'r', ..] => at += 2,
            [byte, ..] => {
                let run = &text[at..at + base64_length(&text[at..])];
                if is_key_material(run) {
                    return Some(at..at + run.len());
                }
                newlines += usize::from(*byte == b'\n');
                at += run.len().max(1);
            }
        }
    }
    None
}

/// Counts a slash that JSON has escaped as part of the run.
fn base64_length(text: &[u8]) -> usize {
    let mut rest = BASE64.skip(text);
    while let Some(after) = rest.strip_prefix(b"\\/") {
        rest = BASE64.skip(after);
    }
    text.len() - rest.len()
}

fn is_key_material(run: &[u8]) -> bool {
    let sample = head(run, 80);
    run.len() >= MIN_LINE_LENGTH
        && sample.iter().any(u8::is_ascii_uppercase)
        && sample.iter().any(u8::is_ascii_lowercase)
        && could_be_random(sample)
}

/// The offset past the END line that follows the body.
fn end_line(text: &[u8], body_end: usize) -> Option<usize> {
    let gap = head(&text[body_end..], AFTER_BODY.bytes);
    let dashes = memmem::find(gap, b"----")?;
    let label = strip_any(&gap[dashes..], &["-----END ", "---- END "])?;
    let rest = strip_any(LABEL.skip(label), &["-----", "----"])?;
    (memchr_iter(b'\n', &gap[..dashes]).count() <= AFTER_BODY.newlines)
        .then(|| body_end + gap.len() - rest.len())
}

/// The end of the key, including the short or truncated line that may follow the last full one.
fn short_line_end(text: &[u8], body_end: usize) -> usize {
    let Some(rest) = strip_any(&text[body_end..], &["\n", "\r\n", "\\n"]) else { return body_end };
    let line =
        head(rest, BETWEEN_LINES.bytes).split(|byte| b"\r\n\"\\".contains(byte)).next().unwrap_or_default();
    let last_word = tail(line, BASE64.suffix_length(line));
    let is_key =
        last_word.len() < MIN_LINE_LENGTH && (last_word.ends_with(b"=") || could_be_random(last_word));
    if is_key { text.len() - rest.len() + line.len() } else { body_end }
}

/// Where a key without a BEGIN line starts, as in the output of `tail`. `text` ends just before the END line.
fn headless_body_start(text: &[u8]) -> Option<usize> {
    let line_end_before = |at: usize| {
        let window = tail(&text[..at], BETWEEN_LINES.bytes);
        memrchr(b'\n', window).map(|newline| at - window.len() + newline)
    };
    let (mut at, mut start) = (text.len(), None);
    for index in 0.. {
        let Some(line_end) = line_end_before(at) else { break };
        let line = text[..line_end].strip_suffix(b"\r").unwrap_or(&text[..line_end]);
        at = line.len() - BASE64.suffix_length(line);
        if is_key_material(&line[at..]) {
            start = Some(at);
        } else if start.is_some() || at == line.len() || index + 1 == AFTER_BODY.newlines {
            break;
        }
    }
    start
}
