//! The limits on a baseline, which stays in memory for a whole run.

pub(crate) const MAX_BASELINE_MIB: usize = 32;
const MAX_ENTRIES: usize = 200_000;

/// How much some records hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    /// Findings and other lines. A repeated finding is one entry.
    pub(crate) entries: usize,
    pub(crate) text_bytes: usize,
}

impl Size {
    pub(crate) fn add(&mut self, other: Self) {
        self.entries += other.entries;
        self.text_bytes += other.text_bytes;
    }

    pub(crate) fn is_over_limit(self) -> bool {
        self.entries > MAX_ENTRIES || self.text_bytes > MAX_BASELINE_MIB << 20
    }
}

/// A baseline that is too large to be written or loaded.
#[derive(Debug)]
pub struct BaselineTooLarge;

impl BaselineTooLarge {
    pub const HINT: &str = "narrow the checks, or split the audit";
}

impl std::fmt::Display for BaselineTooLarge {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the baseline is over the limit of {MAX_ENTRIES} entries or {MAX_BASELINE_MIB} MiB")
    }
}
