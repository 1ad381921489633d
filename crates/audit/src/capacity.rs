//! How many checks may run at once.

use std::cell::OnceCell;

use ccaudit_sys::Headroom;

/// Our own files, and those that a start needs for a moment.
const RESERVED_FILES: u64 = 24;
const FILES_PER_CHECK: u64 = 2;
/// A shell with a short pipeline.
const SHELL_PROCESSES: u64 = 8;
const SHELL_MEMORY: u64 = 8 << 20;
/// Claude Code's threads, its tools and our MCP server.
const JUDGE_PROCESSES: u64 = 48;
const JUDGE_MEMORY: u64 = 160 << 20;

#[derive(Default)]
pub(crate) struct Capacity {
    /// 0 sets no limit.
    max_runners: u64,
    shells: u64,
    judges: u64,
    /// Measured when a second check wants to run beside the first.
    room: OnceCell<Headroom>,
    /// A start has failed for want of resources, and nothing has ended since.
    exhausted: bool,
}

impl Capacity {
    pub(crate) fn new(max_runners: usize) -> Self {
        Self { max_runners: max_runners as u64, ..Self::default() }
    }

    /// One check always fits, or the run would never end.
    pub(crate) fn fits(&self, judge: bool) -> bool {
        let running = self.shells + self.judges;
        if running == 0 || self.exhausted || running == self.max_runners {
            return running == 0;
        }
        let room = self.room.get_or_init(|| {
            let room = Headroom::measure();
            log::debug!("free: {room:?}");
            room
        });
        let (shells, judges) = (self.shells + u64::from(!judge), self.judges + u64::from(judge));
        RESERVED_FILES + (shells + judges) * FILES_PER_CHECK <= room.files
            && shells * SHELL_PROCESSES + judges * JUDGE_PROCESSES <= room.processes
            && shells * SHELL_MEMORY + judges * JUDGE_MEMORY <= room.memory_bytes
    }

    pub(crate) fn take(&mut self, judge: bool) {
        *(if judge { &mut self.judges } else { &mut self.shells }) += 1;
    }

    pub(crate) fn release(&mut self, judge: bool) {
        *(if judge { &mut self.judges } else { &mut self.shells }) -= 1;
        self.exhausted = false;
    }

    pub(crate) fn mark_exhausted(&mut self) {
        self.exhausted = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(room: Headroom, judge: bool) -> usize {
        let mut capacity = Capacity { room: room.into(), ..Capacity::default() };
        std::iter::from_fn(|| capacity.fits(judge).then(|| capacity.take(judge))).take(1000).count()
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
