//! Tests through the public functions. Every secret in them is generated as they run.

mod context;
mod formats;
mod private_keys;
mod properties;

use crate::alphabet::Alphabet;
use crate::{find, redact};

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn text(&mut self, alphabet: &Alphabet, length: usize) -> String {
        let letters: Vec<u8> = (0..128).filter(|&byte| alphabet.has(byte)).collect();
        (0..length).map(|_| char::from(letters[self.below(letters.len())])).collect()
    }

    fn hex(&mut self, length: usize) -> String {
        (0..length).map(|_| format!("{:x}", self.below(16))).collect()
    }
}

fn values(text: &str) -> Vec<&str> {
    find(text.as_bytes()).into_iter().map(|secret| &text[secret.range]).collect()
}

/// Each template, with `value` for its `§`, must yield that value and nothing else.
#[track_caller]
fn assert_found_in(templates: &[&str], value: &str) {
    let missed: Vec<_> = templates
        .iter()
        .map(|template| template.replace('§', value))
        .filter(|text| values(text) != [value] || redact(&redact(text).unwrap().text).is_some())
        .collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[track_caller]
fn assert_clean(templates: &[&str], value: &str) {
    let hits: Vec<_> = templates
        .iter()
        .map(|template| template.replace('§', value))
        .filter(|text| redact(text).is_some())
        .collect();
    assert!(hits.is_empty(), "{hits:#?}");
}

#[test]
fn this_crate_holds_no_secret() {
    let mut pending = vec![std::path::PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src")];
    let mut files_read = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            assert_eq!(values(&std::fs::read_to_string(&path).unwrap()), [""; 0], "{path:?}");
            files_read += 1;
        }
    }
    assert!(files_read > 0);
}
