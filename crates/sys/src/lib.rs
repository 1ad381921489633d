//! What differs by operating system: process groups, limits, private files and standard input.

mod capture;
mod descendants;
pub mod files;
pub mod hash;
mod headroom;
pub mod process;
mod stamp;
pub mod stdin;
mod supervisor;

pub use capture::Capture;
pub use headroom::Headroom;
pub use stamp::Stamp;
pub use supervisor::{Ending, Finished, Interrupt, Supervisor, is_shortage};
