//! Matches words against the formats in `token_formats`.

use crate::Secret;
use crate::alphabet::{ALNUM, BASE64, DIGITS, DOTTED, HEX};
use crate::bytes::{head, strip_any, tail};
use crate::placeholder::is_placeholder;
use crate::randomness::{could_be_random, is_random};
use crate::token_formats::{PREFIXED_TOKENS, Part, PrefixedFormat, SHAPES, Shape, WEBHOOKS};
use crate::triggers::MIN_TOKEN_LENGTH;

/// Only this many bytes at the start of a token are tested for randomness.
const SAMPLE_LENGTH: usize = 160;

/// How far into a word a token may start, as in `backup-TOKEN`.
const MAX_TOKEN_OFFSET: usize = 16;

/// A word shorter than this starts no `Shape`, so the shapes need not be tried on it.
const MIN_SHAPE_WORD_LENGTH: usize = {
    let mut shortest = usize::MAX;
    let mut shapes = SHAPES;
    while let [shape, later_shapes @ ..] = shapes {
        let length = first_word_length(shape.parts);
        // A shape that starts with a shorter word is found from the word after it, by `starting_before_colon`.
        if length >= MIN_TOKEN_LENGTH && length < shortest {
            shortest = length;
        }
        shapes = later_shapes;
    }
    shortest
};

/// The least length of the first word in a token that is made of `parts`.
const fn first_word_length(mut parts: &[Part]) -> usize {
    let mut length = 0;
    while let [part, later_parts @ ..] = parts {
        match part {
            Part::Run(_, lengths) => length += *lengths.start(),
            Part::Text(text) => {
                let mut bytes = text.as_bytes();
                while let [byte, later_bytes @ ..] = bytes {
                    if !DOTTED.has(*byte) {
                        return length;
                    }
                    length += 1;
                    bytes = later_bytes;
                }
            }
        }
        parts = later_parts;
    }
    length
}

/// A bit set of the hashed first three bytes of every prefix. It rules out most words without a search of the
/// table.
const PREFIX_FILTER: &[u64; 256] = &{
    let mut filter = [0; 256];
    let mut formats = PREFIXED_TOKENS;
    while let [format, later_formats @ ..] = formats {
        let mut prefixes = format.prefixes;
        while let [prefix, later_prefixes @ ..] = prefixes {
            let slot = slot_of_prefix(prefix);
            filter[slot / 64] |= 1 << (slot % 64);
            prefixes = later_prefixes;
        }
        formats = later_formats;
    }
    filter
};

/// For each format, a bit for the slot of each of its prefixes. Several slots share each bit.
const SLOTS_OF_FORMATS: &[u64; PREFIXED_TOKENS.len()] = &{
    let mut slots = [0; PREFIXED_TOKENS.len()];
    let mut index = 0;
    while index < slots.len() {
        let mut prefixes = PREFIXED_TOKENS[index].prefixes;
        while let [prefix, later_prefixes @ ..] = prefixes {
            slots[index] |= 1 << (slot_of_prefix(prefix) % 64);
            prefixes = later_prefixes;
        }
        index += 1;
    }
    slots
};

const fn slot_of_prefix(prefix: &str) -> usize {
    filter_slot(prefix.as_bytes().first_chunk().expect("a prefix has three characters"))
}

const fn filter_slot(&[first, second, third]: &[u8; 3]) -> usize {
    (u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9e37_79b1) >> 18) as usize
}

/// The first token in the word that begins at `start`.
pub(crate) fn in_word(text: &[u8], start: usize) -> Option<Secret> {
    let word = &text[start..];
    let escape = escape_length(&text[..start], word);
    let may_be_shape = DOTTED.prefix_length(head(word, MIN_SHAPE_WORD_LENGTH)) == MIN_SHAPE_WORD_LENGTH;
    let token_at = |at| match match_prefixed(text, at) {
        None if may_be_shape => match_shape(text, at),
        secret => secret,
    };
    if let Some(secret) = token_at(start) {
        return Some(secret);
    }
    if escape > 0
        && let Some(secret) = token_at(start + escape)
    {
        return Some(secret);
    }
    // A diff's `-` may stand before any token. Further into a word, only a token with a known prefix counts.
    if word.starts_with(b"-")
        && let Some(secret) = token_at(start + 1)
    {
        return Some(secret);
    }
    after_separator(text, start).or_else(|| starting_before_colon(text, start))
}

/// A token of the form `digits:word`, such as Telegram's, whose word begins at `word_start`.
fn starting_before_colon(text: &[u8], word_start: usize) -> Option<Secret> {
    let before_colon = text[..word_start].strip_suffix(b":")?;
    let digits = DIGITS.suffix_length(tail(before_colon, 11));
    if digits == 0 { None } else { match_shape(text, before_colon.len() - digits) }
}

/// The token that follows a `_`, `-` or `.` shortly after `from`, in the same word.
pub(crate) fn after_separator(text: &[u8], from: usize) -> Option<Secret> {
    let lead = head(&text[from..], MAX_TOKEN_OFFSET);
    // Listing the separators as bits avoids a test for each byte, which the processor could not predict.
    let mut separators = lead.iter().rev().fold(0u32, |bits, &byte| bits << 1 | u32::from(!ALNUM.has(byte)));
    while separators != 0 {
        let at = separators.trailing_zeros() as usize;
        if !DOTTED.has(lead[at]) {
            break;
        } else if let Some(secret) = match_prefixed(text, from + at + 1) {
            return Some(secret);
        }
        separators &= separators - 1;
    }
    None
}

/// The secret half of an AWS key, which tables and CSV files print after its id with no name in between.
pub(crate) fn after_aws_id(text: &[u8], id_end: usize) -> Option<Secret> {
    let mut start = id_end;
    for word in head(&text[id_end..], 120).split(|&byte| !BASE64.has(byte)) {
        let is_whole = !text.get(start + word.len()).is_some_and(|&next| DOTTED.has(next));
        if word.len() == 40 && is_whole && !HEX.matches_all(word) && is_random(word) && !is_placeholder(word)
        {
            return Some(Secret::without_hosts("secret", start..start + word.len()));
        }
        start += word.len() + 1;
    }
    None
}

/// The secret path of a URL whose host begins at `start`.
pub(crate) fn webhook(text: &[u8], start: usize) -> Option<Secret> {
    WEBHOOKS.iter().find_map(|format| {
        let path = strip_any(&text[start..], format.prefixes)?;
        let start = text.len() - path.len();
        Some(Secret {
            kind: format.kind,
            range: start..start + body_length(format, path)?,
            hosts: format.hosts,
        })
    })
}

/// How much of `word` belongs to a `\n`, a `%3D` or a terminal's colour code that began before it.
fn escape_length(before: &[u8], word: &[u8]) -> usize {
    let length = match (before.last(), word) {
        (Some(b'\\'), [b'u', ..]) => 5,
        (Some(b'\\'), _) => 1,
        (Some(b'%'), _) => 2,
        (Some(b'[' | b';'), _) => {
            let digits = DIGITS.prefix_length(head(word, 3));
            if matches!(word.get(digits), Some(b'm' | b'K')) { digits + 1 } else { 0 }
        }
        _ => 0,
    };
    length.min(word.len())
}

#[inline]
fn match_prefixed(text: &[u8], start: usize) -> Option<Secret> {
    let slot = filter_slot(text[start..].first_chunk()?);
    if PREFIX_FILTER[slot / 64] & 1 << (slot % 64) == 0 { None } else { match_in_slot(text, start, slot) }
}

/// The token at `start` with the longest prefix, among the formats that have a prefix in this slot of the filter.
#[inline(never)]
fn match_in_slot(text: &[u8], start: usize, slot: usize) -> Option<Secret> {
    let word = &text[start..];
    let mut longest: Option<(usize, Secret)> = None;
    let may_match = |(_, slots): &(_, &u64)| *slots & 1 << (slot % 64) != 0;
    for (format, _) in PREFIXED_TOKENS.iter().zip(SLOTS_OF_FORMATS).filter(may_match) {
        for prefix in format.prefixes.iter().map(|prefix| prefix.as_bytes()) {
            if prefix[0] == word[0]
                && let Some(body) = word.strip_prefix(prefix)
                && longest.as_ref().is_none_or(|(length, _)| prefix.len() > *length)
                && let Some(length) = body_length(format, body)
            {
                let range = start..start + prefix.len() + length;
                longest = Some((prefix.len(), Secret { kind: format.kind, range, hosts: format.hosts }));
            }
        }
    }
    longest.map(|(_, secret)| secret)
}

/// The length of what follows a token's prefix, if `body` starts with a random text that fits the format.
fn body_length(format: &PrefixedFormat, body: &[u8]) -> Option<usize> {
    // A full stop after a token belongs to the sentence.
    let length_within = |text: &[u8]| {
        let run = &text[..format.alphabet.prefix_length(text)];
        run.len() - usize::from(run.ends_with(b"."))
    };
    // Read only as far as is needed to check the length, so that a long word that is no token costs little.
    let needed = format.length.end().checked_add(1).unwrap_or(*format.length.start());
    let limit = needed.max(SAMPLE_LENGTH);
    let length = length_within(head(body, limit));
    let is_whole = length == limit || !body.get(length).is_some_and(u8::is_ascii_alphanumeric);
    let is_token =
        is_whole && format.length.contains(&length) && is_generated(head(&body[..length], SAMPLE_LENGTH));
    is_token.then(|| length_within(body))
}

/// The longest token at `start` that has one of the `SHAPES`.
fn match_shape(text: &[u8], start: usize) -> Option<Secret> {
    let matches = SHAPES.iter().filter_map(|shape| Some((shape, shape_length(shape, &text[start..])?)));
    let (shape, length) = matches.max_by_key(|(_, length)| *length)?;
    Some(Secret { kind: shape.kind, range: start..start + length, hosts: shape.hosts })
}

fn shape_length(shape: &Shape, text: &[u8]) -> Option<usize> {
    let mut rest = text;
    for part in shape.parts {
        rest = match part {
            Part::Text(literal) => rest.strip_prefix(literal.as_bytes())?,
            Part::Run(alphabet, lengths) => {
                let length = alphabet.prefix_length(head(rest, lengths.end().saturating_add(1)));
                if !lengths.contains(&length) {
                    return None;
                }
                &rest[length..]
            }
        };
    }
    let token = &text[..text.len() - rest.len()];
    // Test the end for randomness. A JWT has its signature there, and its start is the same in samples and real
    // tokens.
    (!rest.first().is_some_and(u8::is_ascii_alphanumeric) && is_generated(tail(token, 43)))
        .then_some(token.len())
}

fn is_generated(sample: &[u8]) -> bool {
    could_be_random(sample) && !is_placeholder(sample)
}
