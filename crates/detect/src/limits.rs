//! Limits that keep detection quick and small, whatever a project's files hold. Real projects stay far below them.

/// The TOML parser needs over a hundred times a file's size in memory.
pub(crate) const MAX_TOML_KIB: usize = 512;
/// The JSON parser needs over a hundred bytes for each key and value. YAML has the same limit.
pub(crate) const MAX_JSON_VALUES: usize = 500_000;
/// The scripts of one `package.json`, the targets of one Makefile, or the hooks of pre-commit.
pub(crate) const MAX_ENTRIES: usize = 2000;
/// A longer script is not parsed. Linux has the same limit on the argument of `sh -c`.
pub(crate) const MAX_SCRIPT_BYTES: usize = 128 << 10;
/// The size of a Makefile in memory, with its includes, its variables and a copy of each rule for every target.
pub(crate) const MAX_MAKEFILE_MIB: usize = 32;
/// How many commands are followed in the whole project. Long texts and long lists count as several.
pub(crate) const MAX_COMMANDS: usize = 50_000;
