//! Removes terminal colour codes, which may stand between a name and its value, or inside either.

use std::ops::Range;

use memchr::memchr2_iter;

use crate::Secret;
use crate::alphabet::{Alphabet, DIGITS};
use crate::bytes::{head, strip_any};

const PARAMETERS: &Alphabet = &DIGITS.with(b";");
const MAX_PARAMETERS: usize = 32;

/// `text` without its codes, or `None` if it has none.
pub(crate) fn strip(text: &[u8]) -> Option<Vec<u8>> {
    let mut codes = codes(text).peekable();
    let mut copied = codes.peek()?.start;
    let mut plain = Vec::with_capacity(text.len());
    plain.extend_from_slice(&text[..copied]);
    for code in codes {
        plain.extend_from_slice(&text[copied..code.start]);
        copied = code.end;
    }
    plain.extend_from_slice(&text[copied..]);
    Some(plain)
}

/// Moves secrets that were found in the stripped text to where they are in `text`. Codes around a secret stay outside it.
pub(crate) fn restore_offsets(text: &[u8], secrets: &mut [Secret]) {
    let mut codes = codes(text).peekable();
    let mut removed = 0;
    let mut restore = |offset: usize| {
        while let Some(code) = codes.next_if(|code| code.start <= offset + removed) {
            removed += code.len();
        }
        offset + removed
    };
    for secret in secrets {
        secret.range = restore(secret.range.start)..restore(secret.range.end - 1) + 1;
    }
}

/// The positions of the colour codes in `text`, whether raw or escaped for JSON.
fn codes(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr2_iter(0x1b, b'\\', text).filter_map(|start| {
        let parameters = strip_any(&text[start..], &["\x1b[", "\\u001b["])?;
        let length = PARAMETERS.prefix_length(head(parameters, MAX_PARAMETERS));
        matches!(parameters.get(length), Some(b'm' | b'K'))
            .then(|| start..text.len() - parameters.len() + length + 1)
    })
}
