//! Matches the formats in `providers`.

use crate::Secret;
use crate::alphabet::{ALNUM, BASE64, DIGITS, DOTTED, HEX, head, strip_any, tail};
use crate::placeholder::is_placeholder;
use crate::providers::{Format, Part, SHAPES, Shape, TOKENS, WEBHOOKS};
use crate::randomness::{could_be_random, is_random};

/// How much of a token is judged; more than any bound in the table.
const SAMPLE: usize = 160;

/// How far into a word a token may start, as in `backup-TOKEN`.
const MAX_LEAD: usize = 16;

/// No `Shape` has a shorter word.
const SHORTEST_SHAPE: usize = 34;

/// A filter over the first three bytes of every prefix, so that few words meet the table itself.
const PREFIX_FILTER: &[u64; 256] = &{
    let mut filter = [0; 256];
    let mut formats = TOKENS;
    while let [format, later_formats @ ..] = formats {
        let mut prefixes = format.prefixes;
        while let [prefix, later_prefixes @ ..] = prefixes {
            let slot = filter_slot(prefix.as_bytes().first_chunk().expect("a prefix has three characters"));
            filter[slot / 64] |= 1 << (slot % 64);
            prefixes = later_prefixes;
        }
        formats = later_formats;
    }
    filter
};

const fn filter_slot(&[first, second, third]: &[u8; 3]) -> usize {
    (u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9e37_79b1) >> 18) as usize
}

/// The first token in the word that begins at `start`.
pub(crate) fn in_word(text: &[u8], start: usize) -> Option<Secret> {
    let word = &text[start..];
    let escape = escape_length(&text[..start], word);
    let may_be_shape = DOTTED.leading(head(word, SHORTEST_SHAPE)) == SHORTEST_SHAPE;
    let token_at = |at| prefixed(text, at).or_else(|| may_be_shape.then(|| shaped(text, at))?);
    if let Some(secret) = token_at(start).or_else(|| (escape > 0).then(|| token_at(start + escape))?) {
        return Some(secret);
    }
    // A diff's `-` may stand before any token; deeper in a word, only a prefix is evidence enough.
    if let Some(secret) = word.starts_with(b"-").then(|| token_at(start + 1)).flatten() {
        return Some(secret);
    }
    after_separator(text, start).or_else(|| {
        // Telegram's bot id comes before a colon, which splits the word.
        let id = DIGITS.trailing(tail(text[..start].strip_suffix(b":")?, 11));
        (id > 0).then(|| shaped(text, start - 1 - id))?
    })
}

/// The token that follows a `_`, `-` or `.` shortly after `from`, in the same word.
pub(crate) fn after_separator(text: &[u8], from: usize) -> Option<Secret> {
    let lead = head(&text[from..], MAX_LEAD).iter().take_while(|&&byte| DOTTED.has(byte));
    lead.enumerate().filter(|&(_, &byte)| !ALNUM.has(byte)).find_map(|(at, _)| prefixed(text, from + at + 1))
}

/// The secret half of an AWS key, which tables and CSV files print after its id with no name in between.
pub(crate) fn after_aws_id(text: &[u8], id_end: usize) -> Option<Secret> {
    let mut start = id_end;
    for word in head(&text[id_end..], 120).split(|&byte| !BASE64.has(byte)) {
        let is_whole = !text.get(start + word.len()).is_some_and(|&next| DOTTED.has(next));
        if word.len() == 40 && is_whole && !HEX.covers(word) && is_random(word) && !is_placeholder(word) {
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
            let digits = DIGITS.leading(head(word, 3));
            if matches!(word.get(digits), Some(b'm' | b'K')) { digits + 1 } else { 0 }
        }
        _ => 0,
    };
    length.min(word.len())
}

fn prefixed(text: &[u8], start: usize) -> Option<Secret> {
    let slot = filter_slot(text[start..].first_chunk()?);
    if PREFIX_FILTER[slot / 64] & 1 << (slot % 64) == 0 {
        return None;
    }
    let may_fit = |format: &&Format| format.prefixes.iter().any(|prefix| prefix.as_bytes()[0] == text[start]);
    TOKENS.iter().filter(may_fit).find_map(|format| {
        let body = strip_any(&text[start..], format.prefixes)?;
        let end = text.len() - body.len() + body_length(format, body)?;
        Some(Secret { kind: format.kind, range: start..end, hosts: format.hosts })
    })
}

fn body_length(format: &Format, body: &[u8]) -> Option<usize> {
    // A full stop after a token belongs to the sentence.
    let length_within = |text: &[u8]| {
        let run = &text[..format.alphabet.leading(text)];
        run.len() - usize::from(run.ends_with(b"."))
    };
    let sample = &body[..length_within(head(body, SAMPLE))];
    let is_whole = sample.len() == SAMPLE || !body.get(sample.len()).is_some_and(u8::is_ascii_alphanumeric);
    (is_whole && format.length.contains(&sample.len()) && is_generated(sample)).then(|| length_within(body))
}

fn shaped(text: &[u8], start: usize) -> Option<Secret> {
    SHAPES.iter().find_map(|shape| {
        Some(Secret {
            kind: shape.kind,
            range: start..start + shape_length(shape, &text[start..])?,
            hosts: shape.hosts,
        })
    })
}

fn shape_length(shape: &Shape, text: &[u8]) -> Option<usize> {
    let mut rest = text;
    for part in shape.parts {
        rest = match part {
            Part::Text(literal) => rest.strip_prefix(literal.as_bytes())?,
            Part::Run(alphabet, lengths) => {
                let length = alphabet.leading(head(rest, lengths.end().saturating_add(1)));
                lengths.contains(&length).then(|| &rest[length..])?
            }
        };
    }
    let token = &text[..text.len() - rest.len()];
    // The end is where a JWT has its signature; what precedes it is the same in samples and real ones.
    (!rest.first().is_some_and(u8::is_ascii_alphanumeric) && is_generated(tail(token, 43)))
        .then_some(token.len())
}

fn is_generated(sample: &[u8]) -> bool {
    could_be_random(sample) && !is_placeholder(sample)
}
