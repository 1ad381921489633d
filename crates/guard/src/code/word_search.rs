//! Finds every occurrence of many words in a text, including those that overlap.
//!
//! Each word is known by its rarest three bytes in a row, its key. The search looks up every three bytes of the text in
//! a table of the keys' hashes, and compares whole words only where the table has an entry. No step waits for the one
//! before it, as it must in an automaton, so this is faster than Aho-Corasick.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use memchr::memmem;

type Key = [u8; KEY_LENGTH];
const KEY_LENGTH: usize = 3;
const SLOTS: usize = 1 << 16;
/// The text is searched in blocks, with one bit for each position.
const BLOCK_LENGTH: usize = u64::BITS as usize;
/// The commonest bytes in source code, in order.
const COMMON_BYTES: &[u8] = b" etrsianolc_dpf.um,()h'\"g=:";

pub(super) struct WordSearch {
    /// Whether any key has this hash.
    is_used: Box<[bool; SLOTS]>,
    by_key: HashMap<Key, Vec<Word>, RandomState>,
    /// The words that are too short for a key, with their indexes.
    short_words: Vec<(usize, memmem::Finder<'static>)>,
}

struct Word {
    index: usize,
    text: String,
    key_offset: usize,
}

impl WordSearch {
    pub(super) fn new(words: &[&str]) -> Self {
        let mut counts: HashMap<Key, usize, RandomState> = HashMap::default();
        for key in words.iter().flat_map(|word| word.as_bytes().array_windows()) {
            *counts.entry(*key).or_default() += 1;
        }
        let mut search =
            Self { is_used: Box::new([false; SLOTS]), by_key: HashMap::default(), short_words: Vec::new() };
        for (index, text) in words.iter().enumerate() {
            // A key that many words have, as those in `import` are, would have to be compared with them all.
            let keys = text.as_bytes().array_windows().enumerate();
            match keys.max_by_key(|(_, key)| rarity(key).saturating_sub(counts[*key])) {
                Some((key_offset, &key @ [first, second, third])) => {
                    search.is_used[slot_of(&[first, second, third, 0])] = true;
                    search.by_key.entry(key).or_default().push(Word {
                        index,
                        text: (*text).to_owned(),
                        key_offset,
                    });
                }
                None => search.short_words.push((index, memmem::Finder::new(text).into_owned())),
            }
        }
        search
    }

    /// Calls `visit` with the index of a word and its position, in no set order.
    pub(super) fn search(&self, text: &str, mut visit: impl FnMut(usize, usize)) {
        let text = text.as_bytes();
        for block_start in (0..text.len()).step_by(BLOCK_LENGTH) {
            let rest = &text[block_start..];
            let mut positions = match rest.first_chunk() {
                Some(block) => self.likely_keys(block),
                None => {
                    self.likely_keys(&std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default()))
                }
            };
            while positions != 0 {
                self.visit_words(text, block_start + positions.trailing_zeros() as usize, &mut visit);
                positions &= positions - 1;
            }
        }
        for (index, finder) in &self.short_words {
            let mut from = 0;
            while let Some(skipped) = text.get(from..).and_then(|rest| finder.find(rest)) {
                visit(*index, from + skipped);
                from += skipped + 1;
            }
        }
    }

    /// A bit for each position in the block that may hold a key.
    #[inline(never)]
    fn likely_keys(&self, block: &[u8; BLOCK_LENGTH + KEY_LENGTH]) -> u64 {
        let bits = block.array_windows().map(|bytes| u64::from(self.is_used[slot_of(bytes)]));
        bits.rev().fold(0, |positions, bit| 2 * positions + bit)
    }

    /// Visits the words that are in the text with their key at `key_start`.
    fn visit_words(&self, text: &[u8], key_start: usize, visit: &mut impl FnMut(usize, usize)) {
        let key = text.get(key_start..).and_then(<[u8]>::first_chunk);
        for word in key.and_then(|key: &Key| self.by_key.get(key)).into_iter().flatten() {
            if let Some(start) = key_start.checked_sub(word.key_offset)
                && text[start] == word.text.as_bytes()[0]
                && text[start..].starts_with(word.text.as_bytes())
            {
                visit(word.index, start);
            }
        }
    }
}

/// A hash of the first three bytes. It takes four because a processor loads four at once.
fn slot_of(bytes: &[u8; 4]) -> usize {
    // The multiplier's last byte is zero, so the fourth byte overflows out of the result.
    (u32::from_le_bytes(*bytes).wrapping_mul(0x9e37_b100) >> 16) as usize
}

fn rarity(key: &Key) -> usize {
    let rank =
        |byte: &u8| COMMON_BYTES.iter().position(|common| common == byte).unwrap_or(COMMON_BYTES.len());
    key.iter().map(rank).sum()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, ..Default::default() })]

        #[test]
        fn it_finds_what_a_plain_search_finds(words in prop::collection::vec("[ab]{1,5}", 1..5), text in "[abé]{0,150}") {
            let mut found = BTreeSet::new();
            let search = super::WordSearch::new(&words.iter().map(String::as_str).collect::<Vec<_>>());
            search.search(&text, |word, start| {
                found.insert((word, start));
            });
            let places = (0..words.len()).flat_map(|word| (0..text.len()).map(move |start| (word, start)));
            let expected = places.filter(|&(word, start)| text.as_bytes()[start..].starts_with(words[word].as_bytes()));
            prop_assert_eq!(found, expected.collect::<BTreeSet<_>>());
        }
    }
}
