//! Runs a short-lived program with a timeout.

use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use ccaudit_sys::{Ending, Supervisor};

const OUTPUT_BYTES_PER_END: usize = 256 << 10;

/// Returns the program's standard output if it succeeds in time.
pub(super) fn output(command: &mut Command, timeout: Duration) -> io::Result<String> {
    let (mut supervisor, began) = (Supervisor::new()?, Instant::now());
    supervisor.start(0, command, OUTPUT_BYTES_PER_END)?;
    while let Some(left) = timeout.checked_sub(began.elapsed()).filter(|_| supervisor.interrupt().is_none()) {
        if let Some(finished) = supervisor.wait(left)?.pop() {
            let error = || io::Error::other(format!("it failed: {}", finished.stderr.trim()));
            return if finished.ending == Ending::Exited(0) { Ok(finished.stdout) } else { Err(error()) };
        }
    }
    Err(io::Error::other("it did not finish"))
}
