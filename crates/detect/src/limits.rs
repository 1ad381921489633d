//! Limits that keep detection quick and small, whatever a project's files hold. Real projects stay far below them.

/// The size of all parsed manifests together, since each stays in memory.
pub(crate) const MAX_TOTAL_VALUES: usize = 1_500_000;
/// How often a path is compared with a pattern, for all scripts together.
pub(crate) const MAX_PATH_MATCHES: usize = 10_000_000;
/// The scripts of one `package.json`, the targets of one Makefile, or the hooks of pre-commit.
pub(crate) const MAX_ENTRIES: usize = 2000;
/// A longer script is not parsed. Linux has the same limit on the argument of `sh -c`.
pub(crate) const MAX_SCRIPT_BYTES: usize = 128 << 10;
/// The size of a Makefile in memory, with its includes, its variables and a copy of each rule for every target.
pub(crate) const MAX_MAKEFILE_MIB: usize = 32;
/// How many commands are followed in the whole project. Long texts and long lists count as several.
pub(crate) const MAX_COMMANDS: usize = 50_000;
