//! What Rust does around `main`, for a program that is entered straight from C.

use std::os::fd::AsRawFd;
use std::process::ExitCode;
use std::sync::Arc;

use rustix::fs::{Mode, OFlags};

const PANIC_STATUS: u8 = 101;

/// Leaves out only the message for a stack overflow, which then ends the process by SIGSEGV.
pub fn run(main: fn() -> ExitCode, has_home_variable: bool) -> ! {
    // Otherwise the next file that we open would take the place of a closed stream, and receive its output.
    while let Ok(null) = rustix::fs::open("/dev/null", OFlags::RDWR, Mode::empty())
        && null.as_raw_fd() <= libc::STDERR_FILENO
    {
        std::mem::forget(null);
    }
    // A closed pipe becomes an error to handle.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGPIPE, Arc::default());
    // Without HOME, Rust looks the user up to find the home folder, for us and for our libraries.
    if !has_home_variable {
        crate::name_service::use_built_in_sources();
    }
    let code = std::panic::catch_unwind(main).ok();
    // An `ExitCode` does not give up its number.
    let status = (0..=u8::MAX).find(|&number| code == Some(number.into()));
    std::process::exit(status.unwrap_or(PANIC_STATUS).into())
}
