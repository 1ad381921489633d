//! What the project's files declare, before any of it is judged.

pub(crate) mod makefile;
pub(crate) mod package;
pub(crate) mod python;
pub(crate) mod tsconfig;
