//! How many checks may run at once.

use std::cell::OnceCell;

use ccaudit_sys::Headroom;

/// File descriptors for ccaudit itself, and for starting a process.
const RESERVED_FILES: u64 = 24;
const FILES_PER_CHECK: u64 = 2;
/// An estimate for a shell with a short pipeline.
const SHELL_PROCESSES: u64 = 8;
const SHELL_MEMORY: u64 = 8 << 20;
/// An estimate for Claude Code's threads, its tools and our MCP server.
const JUDGE_PROCESSES: u64 = 48;
const JUDGE_MEMORY: u64 = 160 << 20;

#[derive(Default)]
pub(crate) struct Capacity {
    /// 0 sets no limit.
    max_runners: u64,
    shells: u64,
    judges: u64,
    /// Measured when a second check wants to run beside the first.
    headroom: OnceCell<Headroom>,
    /// A check could not start for lack of resources, and no check has ended since.
    is_exhausted: bool,
}

impl Capacity {
    pub(crate) fn new(max_runners: usize) -> Self {
        Self { max_runners: max_runners as u64, ..Self::default() }
    }

    /// Whether another check may start. The first always may, or the run would never end.
    pub(crate) fn fits(&self, is_judge: bool) -> bool {
        let running = self.shells + self.judges;
        if running == 0 {
            return true;
        }
        if self.is_exhausted || running == self.max_runners {
            return false;
        }
        let headroom = self.headroom.get_or_init(|| {
            let headroom = Headroom::measure();
            log::debug!("free: {headroom:?}");
            headroom
        });
        let (shells, judges) = (self.shells + u64::from(!is_judge), self.judges + u64::from(is_judge));
        RESERVED_FILES + (shells + judges) * FILES_PER_CHECK <= headroom.files
            && shells * SHELL_PROCESSES + judges * JUDGE_PROCESSES <= headroom.processes
            && shells * SHELL_MEMORY + judges * JUDGE_MEMORY <= headroom.memory_bytes
    }

    pub(crate) fn take(&mut self, is_judge: bool) {
        if is_judge {
            self.judges += 1;
        } else {
            self.shells += 1;
        }
    }

    pub(crate) fn release(&mut self, is_judge: bool) {
        if is_judge {
            self.judges -= 1;
        } else {
            self.shells -= 1;
        }
        self.is_exhausted = false;
    }

    pub(crate) fn mark_exhausted(&mut self) {
        self.is_exhausted = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(headroom: Headroom, is_judge: bool) -> usize {
        let mut capacity = Capacity { headroom: headroom.into(), ..Capacity::default() };
        let mut count = 0;
        while count < 1000 && capacity.fits(is_judge) {
            capacity.take(is_judge);
            count += 1;
        }
        count
    }

    #[test]
    fn the_scarcest_resource_sets_the_limit() {
        let ample = Headroom { files: u64::MAX, processes: u64::MAX, memory_bytes: u64::MAX };
        assert_eq!(admitted(ample, true), 1000);
        assert_eq!(admitted(Headroom { memory_bytes: 1 << 30, ..ample }, true), 6);
        assert_eq!(admitted(Headroom { processes: 100, ..ample }, false), 12);
        assert_eq!(admitted(Headroom { files: 256, ..ample }, false), 116);
        assert_eq!(admitted(Headroom { memory_bytes: 0, ..ample }, true), 1);
    }
}
