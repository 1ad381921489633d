//! Linux and macOS.

mod descendants;
pub(crate) mod disk;
mod headroom;
pub mod process;
pub mod stdin;
pub(crate) mod supervisor;
