//! Counts the secrets in a text of any length, in little memory.

use std::collections::BTreeMap;

use crate::find;

/// How much is searched at a time.
const WINDOW: usize = 1 << 20;
/// How much of the text on each side is searched with it, since a secret is often known by what stands around it.
const MARGIN: usize = 32 << 10;

/// How many secrets there are of each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SecretCounts(BTreeMap<&'static str, usize>);

impl SecretCounts {
    pub fn of(text: &[u8]) -> Self {
        let mut tally = Self::default();
        tally.scan(text, 0);
        tally
    }

    /// Adds the secrets that begin at the offset `from` or later.
    pub(crate) fn scan(&mut self, text: &[u8], from: usize) {
        for start in (from..text.len()).step_by(WINDOW) {
            let offset = start.saturating_sub(MARGIN);
            let secrets = find(&text[offset..text.len().min(start + WINDOW + MARGIN)]);
            let own = secrets
                .iter()
                .filter(|secret| (start..start + WINDOW).contains(&(offset + secret.range.start)));
            self.extend(own.map(|secret| secret.kind));
        }
    }

    pub fn total(&self) -> usize {
        self.0.values().sum()
    }

    /// In alphabetical order.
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
