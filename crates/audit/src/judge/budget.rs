//! Divides `maxCostUsd` among the judges of one run.

use std::collections::{BTreeSet, HashMap};

pub(crate) struct Budget {
    /// Dollars that are neither spent nor promised.
    free: f64,
    /// The judges that are expected to need a share.
    waiting: BTreeSet<usize>,
    promised: HashMap<usize, f64>,
}

impl Budget {
    pub(crate) fn new(dollars: f64, waiting: BTreeSet<usize>) -> Self {
        Self { free: dollars, waiting, promised: HashMap::new() }
    }

    /// Reserves an equal share of what is free for this check. Returns `None` if nothing is left.
    pub(crate) fn share(&mut self, check: usize) -> Option<f64> {
        if !self.promised.contains_key(&check) {
            self.waiting.insert(check);
            let share = self.free.max(0.0) / self.waiting.len() as f64;
            self.waiting.remove(&check);
            self.free -= share;
            self.promised.insert(check, share);
        }
        Some(self.promised[&check]).filter(|share| *share > 1e-9)
    }

    /// Returns the unspent part of a share to the pool. A judge that reported no cost has spent all of its share.
    pub(crate) fn settle(&mut self, check: usize, cost: Option<f64>) {
        self.waiting.remove(&check);
        self.free += self.promised.remove(&check).map_or(0.0, |share| share - cost.unwrap_or(share));
    }
}
