//! Bounds on the work of judging one call. A crash or a stall would let the call run, so past one we ask.

pub(crate) const MAX_COMMAND_BYTES: usize = 1 << 20;
/// Of code that is written to a file.
pub(crate) const MAX_CONTENT_BYTES: usize = 8 << 20;
/// Ways through a script that are followed at once.
pub(crate) const MAX_BRANCHES: usize = 24;
/// The same in a file that is only being written, which is often long and is held to a looser standard.
pub(crate) const MAX_BRANCHES_IN_FILE: usize = 2;
pub(crate) const MAX_NESTING: usize = 64;
/// Words in one script, as written. Each may take a kilobyte once it is parsed.
pub(crate) const MAX_SCRIPT_WORDS: usize = 80_000;
/// In one command, after expansion.
pub(crate) const MAX_WORDS: usize = 10_000;
/// A command costs about ten steps, a path twenty, and 16 bytes of text one.
pub(crate) const MAX_STEPS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Size,
    Nesting,
    Words,
    Branches,
    Steps,
    /// Our own analysis panicked.
    Fault,
}
