//! What tells that a file has been touched, without reading it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, Debug)]
pub struct Stamp {
    /// While these stay the same, so does the content. `None` where a program can forge them all.
    pub marks: Option<[u64; 4]>,
    /// When the content or the name last changed.
    pub touched: SystemTime,
    pub is_executable: bool,
}

impl Stamp {
    /// No program can set `ctime`, so it shows an edit that keeps the size and the time of modification.
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let nanoseconds =
            |seconds: i64, part: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(part) as u64;
        let modified = nanoseconds(metadata.mtime(), metadata.mtime_nsec());
        let changed = nanoseconds(metadata.ctime(), metadata.ctime_nsec());
        Self {
            marks: Some([metadata.ino(), metadata.len(), modified, changed]),
            touched: SystemTime::UNIX_EPOCH + Duration::from_nanos(changed),
            is_executable: metadata.is_file() && metadata.mode() & 0o100 != 0,
        }
    }

    #[cfg(windows)]
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            marks: None,
            touched: metadata.modified().unwrap_or_else(|_| SystemTime::now()),
            is_executable: false,
        }
    }

    /// Whether a write after `time` is sure to change the marks. A file system's clock moves in steps.
    pub fn is_settled_at(&self, time: SystemTime) -> bool {
        let is_coarse =
            self.touched.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
        self.touched + Duration::from_millis(if is_coarse { 2000 } else { 20 }) < time
    }
}
