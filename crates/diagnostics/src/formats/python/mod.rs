//! Python's linters, type checkers and test runners.

mod pyright;

use super::Format;

pub(super) const FORMATS: &[Format] = &[pyright::FORMAT];
