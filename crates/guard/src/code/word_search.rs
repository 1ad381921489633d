//! Finds every occurrence of many words in a text, including those that overlap.

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;

/// Each step of an automaton waits for the step before it. Searching this many parts of the text side by side lets the
/// processor work on one while the others wait, which the library's own search does not do.
const PARTS: usize = 4;

pub(super) struct WordSearch {
    automaton: DFA,
}

impl WordSearch {
    pub(super) fn new<'a>(words: impl Iterator<Item = &'a str>) -> Option<Self> {
        DFA::builder().prefilter(false).build(words).ok().map(|automaton| Self { automaton })
    }

    /// Calls `visit` with the index of a word and its position, in no set order. An occurrence may be visited twice.
    pub(super) fn search(&self, text: &str, mut visit: impl FnMut(usize, usize)) {
        let automaton = &self.automaton;
        let start_state = automaton.start_state(Anchored::No).expect("the default automaton is not anchored");
        // The parts overlap by a word's length, so that a word on the border lies whole in one of them.
        let stride = text.len().div_ceil(PARTS);
        let length = text.len().min(stride + automaton.max_pattern_len());
        let starts: [usize; PARTS] = std::array::from_fn(|part| (part * stride).min(text.len() - length));
        let parts = starts.map(|start| &text.as_bytes()[start..][..length]);
        let mut states = [start_state; PARTS];
        for offset in 0..length {
            for (state, part) in states.iter_mut().zip(parts) {
                *state = automaton.next_state(Anchored::No, *state, part[offset]);
            }
            if !states.iter().any(|&state| automaton.is_special(state)) {
                continue;
            }
            for (state, start) in
                states.into_iter().zip(starts).filter(|(state, _)| automaton.is_match(*state))
            {
                for index in 0..automaton.match_len(state) {
                    let word = automaton.match_pattern(state, index);
                    visit(word.as_usize(), start + offset + 1 - automaton.pattern_len(word));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, ..Default::default() })]

        #[test]
        fn it_finds_what_a_plain_search_finds(words in prop::collection::vec("[ab]{1,5}", 1..5), text in "[abé]{0,80}") {
            let mut found = BTreeSet::new();
            let search = super::WordSearch::new(words.iter().map(String::as_str)).unwrap();
            search.search(&text, |word, start| {
                found.insert((word, start));
            });
            let places = (0..words.len()).flat_map(|word| (0..text.len()).map(move |start| (word, start)));
            let expected = places.filter(|&(word, start)| text.as_bytes()[start..].starts_with(words[word].as_bytes()));
            prop_assert_eq!(found, expected.collect::<BTreeSet<_>>());
        }
    }
}
