//! The languages, other than shells, whose code the guard reads.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Php,
    /// Rust, Go and Java, of which we know only how they start programs and delete folders.
    Compiled,
}
