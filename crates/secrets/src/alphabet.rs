//! Sets of ASCII characters, and runs of them.

#[derive(Clone, Copy)]
pub(crate) struct Alphabet([bool; 256]);

pub(crate) const BLANK: &Alphabet = &Alphabet::NONE.with(b" \t");
pub(crate) const DIGITS: &Alphabet = &Alphabet::NONE.with(b"0123456789");
pub(crate) const HEX: &Alphabet = &DIGITS.with(b"abcdefABCDEF");
pub(crate) const UPPER: &Alphabet = &DIGITS.with(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub(crate) const ALNUM: &Alphabet = &UPPER.with(b"abcdefghijklmnopqrstuvwxyz");
pub(crate) const WORD: &Alphabet = &ALNUM.with(b"_");
pub(crate) const URL_SAFE: &Alphabet = &ALNUM.with(b"_-");
pub(crate) const DOTTED: &Alphabet = &URL_SAFE.with(b".");
pub(crate) const PATH: &Alphabet = &URL_SAFE.with(b"/");
pub(crate) const BASE64: &Alphabet = &ALNUM.with(b"+/=");
pub(crate) const ANY_BASE64: &Alphabet = &BASE64.with(b"_-");
/// All that is printed, but for the space.
pub(crate) const GRAPHIC: &Alphabet = &ALNUM.with(b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~");

impl Alphabet {
    pub(crate) const NONE: Self = Self([false; 256]);

    pub(crate) const fn with(mut self, more: &[u8]) -> Self {
        let mut at = 0;
        while at < more.len() {
            self.0[more[at] as usize] = true;
            at += 1;
        }
        self
    }

    pub(crate) const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }

    pub(crate) fn covers(&self, text: &[u8]) -> bool {
        self.leading(text) == text.len()
    }

    /// The length of the run that starts `text`.
    pub(crate) fn leading(&self, text: &[u8]) -> usize {
        text.iter().position(|&byte| !self.has(byte)).unwrap_or(text.len())
    }

    /// The length of the run that ends `text`.
    pub(crate) fn trailing(&self, text: &[u8]) -> usize {
        text.iter().rev().position(|&byte| !self.has(byte)).unwrap_or(text.len())
    }

    pub(crate) fn skip_back<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[..text.len() - self.trailing(text)]
    }

    pub(crate) fn skip<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.leading(text)..]
    }
}

/// At most the first `limit` bytes. Looking no further until a match is certain keeps the scan linear.
pub(crate) fn head(text: &[u8], limit: usize) -> &[u8] {
    &text[..text.len().min(limit)]
}

/// At most the last `limit` bytes.
pub(crate) fn tail(text: &[u8], limit: usize) -> &[u8] {
    &text[text.len().saturating_sub(limit)..]
}

pub(crate) fn strip_any<'a>(text: &'a [u8], prefixes: &[&str]) -> Option<&'a [u8]> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix.as_bytes()))
}

pub(crate) fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window[0] == part.as_bytes()[0] && window == part.as_bytes())
}
