//! Rust's compiler, linter, formatter and test runners.

mod cargo;
mod cargo_test;
mod lint_names;
mod nextest;
mod rustc;
mod rustfmt;

use super::Format;

/// nextest quotes the report that `cargo test` reads, so it comes first.
pub(super) const FORMATS: &[Format] =
    &[nextest::FORMAT, cargo_test::FORMAT, rustfmt::FORMAT, rustc::FORMAT, cargo::FORMAT];
