//! Lock files, which keep hooks that run at the same time apart.

use std::fs::TryLockError;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{naming, open_private};

/// Waits for the lock, which lasts until the file is dropped or the process ends.
pub fn lock(path: &Path) -> io::Result<std::fs::File> {
    let file = open_private(path)?;
    file.lock().map(|()| file).map_err(|error| naming(path, &error))
}

/// As [`lock`], but gives up after `patience`.
pub fn lock_within(path: &Path, patience: Duration) -> io::Result<std::fs::File> {
    let (file, began) = (open_private(path)?, Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(naming(path, &error)),
            Err(TryLockError::WouldBlock) if began.elapsed() > patience => {
                let cause = format!("another process has held `{}` for too long", path.display());
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}
