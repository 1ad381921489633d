//! A finished check's output, cleaned for reading and shortened for showing.

use ccaudit_sys::Finished;

use crate::keep_ends;
use crate::text::sanitized;

const SHOWN_BYTES: usize = 32 << 10;

/// A check's stdout and stderr, without colour and without secrets.
pub(super) struct Streams {
    pub(super) sanitized: [String; 2],
    /// By how many bytes each stream was longer than what was kept.
    dropped: [u64; 2],
    pub(super) is_cut: bool,
}

impl Streams {
    pub(super) fn of(finished: &Finished) -> Self {
        let texts = [&finished.stdout, &finished.stderr];
        Self {
            sanitized: texts.map(|text| sanitized(text)),
            dropped: [0, 1].map(|index| finished.lengths[index].saturating_sub(texts[index].len() as u64)),
            is_cut: finished.is_cut,
        }
    }

    /// Like [`Self::of`], and frees the raw output, which may take as much memory again.
    pub(super) fn take(finished: &mut Finished) -> Self {
        let streams = Self::of(finished);
        (finished.stdout, finished.stderr) = (String::new(), String::new());
        streams
    }

    pub(super) fn texts(&self) -> [&str; 2] {
        self.sanitized.each_ref().map(String::as_str)
    }

    pub(super) fn shown(&self) -> [String; 2] {
        [0, 1].map(|index| {
            let marker = |cut| format!("\n[… {} bytes left out …]\n", cut as u64 + self.dropped[index]);
            keep_ends(self.sanitized[index].clone(), SHOWN_BYTES, marker)
        })
    }
}
