//! Sets of ASCII characters, with methods that measure how many characters in a row belong to a set.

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
/// Every printable character except the space.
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

    pub(crate) fn matches_all(&self, text: &[u8]) -> bool {
        self.prefix_length(text) == text.len()
    }

    /// How many bytes at the start of `text` are in this set.
    pub(crate) fn prefix_length(&self, text: &[u8]) -> usize {
        text.iter().position(|&byte| !self.has(byte)).unwrap_or(text.len())
    }

    /// How many bytes at the end of `text` are in this set.
    pub(crate) fn suffix_length(&self, text: &[u8]) -> usize {
        text.iter().rev().position(|&byte| !self.has(byte)).unwrap_or(text.len())
    }

    pub(crate) fn skip_back<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[..text.len() - self.suffix_length(text)]
    }

    pub(crate) fn skip<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.prefix_length(text)..]
    }
}
