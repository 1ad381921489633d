//! The guard's four answers.

/// An answer to a call. The variants are ordered from the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    Off,
    Warn,
    Ask,
    Deny,
}

impl Response {
    pub(crate) const BY_NAME: [(&str, Self); 4] =
        [("off", Self::Off), ("warn", Self::Warn), ("ask", Self::Ask), ("deny", Self::Deny)];

    pub fn name(self) -> &'static str {
        Self::BY_NAME[self as usize].0
    }
}
