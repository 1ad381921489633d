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
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::Capture;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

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
