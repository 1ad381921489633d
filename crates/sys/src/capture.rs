use std::collections::VecDeque;

/// The start and the end of a stream of any length, in bounded memory.
#[derive(Debug)]
pub(crate) struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    bytes_per_end: usize,
    dropped: u64,
}

impl Capture {
    pub(crate) fn new(bytes_per_end: usize) -> Self {
        Self { head: Vec::new(), tail: VecDeque::new(), bytes_per_end, dropped: 0 }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(self.bytes_per_end - self.head.len()));
        self.head.extend_from_slice(head);
        let kept = &rest[rest.len().saturating_sub(self.bytes_per_end)..];
        let evicted = (self.tail.len() + kept.len()).saturating_sub(self.bytes_per_end);
        self.tail.drain(..evicted);
        self.tail.extend(kept);
        self.dropped += (evicted + rest.len() - kept.len()) as u64;
    }

    /// Keeps less of a stream that is mostly not UTF-8, because each invalid byte takes three in the text.
    pub(crate) fn shrink_if_binary(&mut self) {
        let count_invalid =
            |bytes: &[u8]| bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum::<usize>();
        let (length, kept_per_end) = (self.head.len() + self.tail.len(), self.bytes_per_end / 3);
        if length <= 2 * kept_per_end
            || count_invalid(&self.head) + count_invalid(self.tail.make_contiguous()) <= kept_per_end
        {
            return;
        }
        let mut smaller = Self { dropped: self.dropped, ..Self::new(kept_per_end) };
        smaller.push(&self.head);
        smaller.push(self.tail.make_contiguous());
        *self = smaller;
    }

    pub(crate) fn length(&self) -> u64 {
        (self.head.len() + self.tail.len()) as u64 + self.dropped
    }

    pub(crate) fn is_cut(&self) -> bool {
        self.dropped > 0
    }

    /// What was kept, with a line that marks any gap.
    pub(crate) fn into_text(self) -> String {
        let mut bytes = self.head;
        if self.dropped > 0 {
            bytes.extend(format!("\n[… {} bytes left out …]\n", self.dropped).bytes());
        }
        bytes.extend(self.tail);
        bytes.shrink_to_fit();
        String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::Capture;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn less_is_kept_of_a_binary_stream() {
        let text_of = |bytes: &[u8]| {
            let mut capture = Capture::new(6);
            capture.push(bytes);
            capture.shrink_if_binary();
            capture.into_text()
        };
        assert_eq!(text_of(b"caf\xe9 au lait"), "caf\u{fffd} au lait");
        assert_eq!(text_of(b"ab\xff\xff\xff\xffcd"), "ab\n[… 4 bytes left out …]\ncd");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn keeps_both_ends_however_the_stream_is_split(chunks in prop::collection::vec("[a-z]{0,30}", 0..6)) {
            let mut capture = Capture::new(10);
            for chunk in &chunks {
                capture.push(chunk.as_bytes());
            }
            let whole = chunks.concat();
            let expected = match whole.len() {
                0..=20 => whole,
                length => format!("{}\n[… {} bytes left out …]\n{}", &whole[..10], length - 20, &whole[length - 10..]),
            };
            prop_assert_eq!(capture.into_text(), expected);
        }
    }
}
