//! The lock that keeps entries from moving into or out of archives while a command reads them. Hooks only add
//! entries, so they need no lock.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ccaudit_sys::files;

use crate::Trail;

/// A shorter wait is not worth a message.
const QUIET_WAIT: Duration = Duration::from_secs(1);
/// A pager can hold the lock for days, and the daily compactions must not pile up behind it.
const TIMEOUT: Duration = Duration::from_mins(10);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// The right to change archives. It lasts until it is dropped.
pub struct WriteLock {
    _file: File,
}

impl Trail {
    /// Waits until no other command reads or changes the archives. If that takes long, `on_wait` is called once.
    pub fn lock_for_writing(&self, on_wait: impl FnOnce()) -> io::Result<WriteLock> {
        self.create()?;
        let file = files::open_private(&self.lock_file())?;
        let (began, mut on_wait) = (Instant::now(), Some(on_wait));
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(WriteLock { _file: file }),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => {
                    let message = format!("cannot lock `{}`: {error}", self.lock_file().display());
                    return Err(io::Error::new(error.kind(), message));
                }
            }
            if began.elapsed() > TIMEOUT {
                let message = format!(
                    "another command has used the trail for {} minutes; close any pager that shows \
                     `ccaudit trail log`, and try again",
                    TIMEOUT.as_secs() / 60
                );
                return Err(io::Error::new(io::ErrorKind::TimedOut, message));
            }
            if let Some(on_wait) = on_wait.take_if(|_| began.elapsed() > QUIET_WAIT) {
                on_wait();
            }
            std::thread::sleep(RETRY_INTERVAL);
        }
    }

    /// `None` for a folder that we may not write to, which is read without the lock.
    pub(crate) fn lock_for_reading(&self) -> Option<File> {
        let path = self.lock_file();
        let file = files::open_regular(&path).or_else(|_| files::open_private(&path)).ok()?;
        file.lock_shared().ok()?;
        Some(file)
    }

    fn lock_file(&self) -> PathBuf {
        self.dir.join(".ccaudit-lock")
    }
}
