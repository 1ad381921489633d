//! Parses what the project's files declare. Nothing here decides what becomes a check.

pub(crate) mod makefile;
pub(crate) mod package;
pub(crate) mod python;
pub(crate) mod tsconfig;
