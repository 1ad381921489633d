//! Standard input that may be open and silent for ever.

use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// Reads what arrives within `patience`. Silence and the end of input both give 0.
pub fn read_within(patience: Duration, buffer: &mut [u8]) -> io::Result<usize> {
    let stdin = io::stdin();
    let timeout = Timespec::try_from(patience).ok();
    loop {
        let result = poll(&mut [PollFd::new(&stdin, PollFlags::IN)], timeout.as_ref())
            .and_then(|ready| if ready == 0 { Ok(0) } else { rustix::io::read(&stdin, &mut *buffer) });
        match result {
            Err(Errno::INTR | Errno::AGAIN) => {}
            // `nohup` leaves a descriptor that is open for writing only.
            Err(Errno::BADF) => return Ok(0),
            other => return Ok(other?),
        }
    }
}

/// Gives bytes back when the input is a file, so that a `while read` loop around us keeps its lines.
pub fn unread(count: usize) {
    let _ = rustix::fs::seek(io::stdin(), rustix::fs::SeekFrom::Current(-(count as i64)));
}
