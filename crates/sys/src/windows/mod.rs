//! Windows.

pub(crate) mod disk;
pub mod process;
pub mod stdin;
pub(crate) mod supervisor;
