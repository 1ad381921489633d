//! Limits on the work of judging one call. A crash or a stall would let the call run, so the guard asks the user
//! when a call goes past a limit.

pub(crate) const MAX_COMMAND_BYTES: usize = 1 << 20;
/// The size of code that is written to a file.
pub(crate) const MAX_CONTENT_BYTES: usize = 8 << 20;
/// How many paths through a script are followed at once.
pub(crate) const MAX_BRANCHES: usize = 24;
/// The same limit for a file that is only being written. Such a file is often long, and needs less precision.
pub(crate) const MAX_BRANCHES_IN_FILE: usize = 2;
pub(crate) const MAX_NESTING: usize = 64;
/// Words in one script, as written. Each may take a kilobyte once it is parsed.
pub(crate) const MAX_SCRIPT_WORDS: usize = 80_000;
/// Words in one command, after expansion.
pub(crate) const MAX_WORDS: usize = 10_000;
/// The budget of work for a call. A command costs about ten steps, a path twenty, and 16 bytes of text one.
pub(crate) const MAX_STEPS: usize = 2_000_000;
/// The bytes of scripts that one call reads from the disk. `analysis/stored_files.rs` has the limits for one file.
pub(crate) const MAX_BYTES_OF_SCRIPTS: usize = 32 << 20;
/// How deep scripts on the disk are followed when one starts another.
pub(crate) const MAX_SCRIPT_DEPTH: usize = 8;
/// The budgets for one script on the disk, and for all in a call. They do not count against `MAX_STEPS`.
pub(crate) const MAX_STEPS_IN_SCRIPT: usize = 150_000;
pub(crate) const MAX_STEPS_IN_SCRIPTS: usize = 300_000;
/// Names, strings and signs in code other than a shell's. Long runs of plain data do not count.
pub(crate) const MAX_TOKENS: usize = 1_000_000;

/// Why the analysis stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Size,
    Nesting,
    Words,
    Branches,
    Steps,
    /// Our own analysis panicked.
    Panic,
}
