//! Finds and decodes text in base64, so that it can be searched for secrets too.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::alphabet::{ALNUM, Alphabet, BASE64, DOTTED};
use crate::bytes::{head, tail};
use crate::name::is_csrf_or_page_token;
use crate::words::{is_one_of, words};

pub(crate) const KIND: &str = "encoded-secret";

const DIGITS_OF_BASE64: &Alphabet = &ALNUM.with(b"+/");
const OPERATOR_AND_QUOTES: &Alphabet = &Alphabet::NONE.with(b" :=\"'\\");
/// Longer base64 is a file, such as a source map, and not a setting.
const MAX_LENGTH: usize = 256 << 10;
/// This many characters must decode to text before the rest is read.
const SAMPLE_LENGTH: usize = 20;
/// Where `openssl` and `base64` break their lines.
const LINE_LENGTHS: [usize; 2] = [64, 76];

/// The base64 that begins at `start`, over all of its lines, if it stands for text.
pub(crate) fn text_at(text: &[u8], start: usize) -> Option<Range<usize>> {
    // Most long words are names with a `_` or a `.`, which are quicker to rule out than to decode.
    let digits =
        text.get(start..start + SAMPLE_LENGTH).filter(|digits| DIGITS_OF_BASE64.matches_all(digits))?;
    let mut sample = [0; SAMPLE_LENGTH];
    let length = STANDARD_NO_PAD.decode_slice(digits, &mut sample).ok()?;
    if !is_text(&sample[..length]) {
        return None;
    }
    let mut line = start..start + DIGITS_OF_BASE64.prefix_length(&text[start..]);
    while LINE_LENGTHS.contains(&line.len()) && text.get(line.end) == Some(&b'\n') {
        let next = &text[line.end + 1..];
        let length = BASE64.prefix_length(head(next, line.len()));
        if length == 0 || !length.is_multiple_of(4) || !matches!(next.get(length), None | Some(b'\n')) {
            break;
        }
        line = line.end + 1..line.end + 1 + DIGITS_OF_BASE64.prefix_length(next);
    }
    let padding = head(&text[line.end..], 2).iter().take_while(|&&byte| byte == b'=').count();
    Some(start..line.end + padding)
}

pub(crate) fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\r' | b'\n'))
}

/// Reads base64 that may be cut off anywhere, or broken into lines.
pub(crate) fn decode(encoded: &[u8]) -> Option<Vec<u8>> {
    if encoded.len() > MAX_LENGTH {
        return None;
    }
    let mut digits: Vec<u8> =
        encoded.iter().copied().take_while(|&byte| byte != b'=').filter(|&byte| byte != b'\n').collect();
    STANDARD_NO_PAD.decode(&digits).ok().or_else(|| {
        digits.truncate(digits.len() / 4 * 4);
        STANDARD_NO_PAD.decode(&digits).ok()
    })
}

/// Whether the value at `start` is a pagination cursor, judging by its name. Cursors often encode a row's key.
pub(crate) fn is_page_token(text: &[u8], start: usize) -> bool {
    let before = OPERATOR_AND_QUOTES.skip_back(tail(&text[..start], 64));
    let name = tail(before, DOTTED.suffix_length(before));
    is_csrf_or_page_token(name)
        || words(name)
            .iter()
            .any(|word| is_one_of(word, &["next", "page", "cursor", "marker", "continue", "after"]))
}
