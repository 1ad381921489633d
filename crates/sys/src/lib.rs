//! What differs by operating system: process groups, limits, private files and standard input.

mod capture;
pub mod checksum;
pub mod encoding;
pub mod expiring;
pub mod files;
pub mod hash;
mod job;
pub mod name_service;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod platform;
mod stamp;

pub use job::{Ending, Finished, Headroom};
pub use platform::supervisor::{Interrupt, Supervisor, is_shortage};
pub use platform::{process, stdin};
pub use stamp::Stamp;
