//! Counts the secrets in a text of any length, in little memory.

use std::collections::BTreeMap;

use crate::find;

/// How many bytes are searched at a time.
const WINDOW: usize = 1 << 20;
/// How many bytes on each side are searched with a window, since many secrets are recognised by their context.
const MARGIN: usize = 32 << 10;

/// How many secrets there are of each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SecretCounts(BTreeMap<&'static str, usize>);

impl SecretCounts {
    /// Counts the secrets in `text`.
    pub fn of(text: &[u8]) -> Self {
        let mut counts = Self::default();
        counts.scan(text, 0);
        counts
    }

    /// Adds the secrets that begin at the offset `from` or later.
    pub(crate) fn scan(&mut self, text: &[u8], from: usize) {
        for start in (from..text.len()).step_by(WINDOW) {
            let offset = start.saturating_sub(MARGIN);
            let secrets = find(&text[offset..text.len().min(start + WINDOW + MARGIN)]);
            // A secret that starts in a margin is counted with the neighbouring window.
            let window = start..start + WINDOW;
            let in_window = secrets.iter().filter(|secret| window.contains(&(offset + secret.range.start)));
            self.extend(in_window.map(|secret| secret.kind));
        }
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// The kinds that were found, in alphabetical order.
    pub fn kinds(&self) -> Vec<&'static str> {
        self.0.keys().copied().collect()
    }
}

impl Extend<&'static str> for SecretCounts {
    fn extend<Kinds: IntoIterator<Item = &'static str>>(&mut self, kinds: Kinds) {
        for kind in kinds {
            *self.0.entry(kind).or_default() += 1;
        }
    }
}
