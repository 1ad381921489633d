//! How many checks may run at once.

use std::cell::OnceCell;

use ccaudit_sys::Headroom;

use crate::{Baseline, Check, shell};

/// File descriptors for ccaudit itself, and for starting a process.
const RESERVED_FILES: u64 = 24;
const FILES_PER_CHECK: u64 = 2;
/// An estimate for a shell with a short pipeline.
const SHELL_PROCESSES: u64 = 8;
/// An estimate for Claude Code's threads, its tools and our MCP server.
const JUDGE: Load = Load { processes: 48, memory_bytes: 160 << 20 };

/// What running checks use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    processes: u64,
    memory_bytes: u64,
}

impl Load {
    pub(crate) fn of(check: &Check, baseline: &Baseline) -> Self {
        if check.is_judged() { JUDGE } else { Self::of_shell(shell::output_bytes_per_end(check, baseline)) }
    }

    /// Both ends of both streams are kept in memory.
    fn of_shell(output_bytes_per_end: usize) -> Self {
        Self { processes: SHELL_PROCESSES, memory_bytes: 4 * output_bytes_per_end as u64 }
    }
}

#[derive(Default)]
pub(crate) struct Capacity {
    /// 0 sets no limit.
    max_runners: u64,
    running: u64,
    load: Load,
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
    pub(crate) fn fits(&self, load: Load) -> bool {
        let running = self.running;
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
        RESERVED_FILES + (running + 1) * FILES_PER_CHECK <= headroom.files
            && self.load.processes + load.processes <= headroom.processes
            && self.load.memory_bytes + load.memory_bytes <= headroom.memory_bytes
    }

    pub(crate) fn take(&mut self, load: Load) {
        self.running += 1;
        self.load.processes += load.processes;
        self.load.memory_bytes += load.memory_bytes;
    }

    pub(crate) fn release(&mut self, load: Load) {
        self.running -= 1;
        self.load.processes -= load.processes;
        self.load.memory_bytes -= load.memory_bytes;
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
        let (load, mut count) = (if is_judge { JUDGE } else { Load::of_shell(2 << 20) }, 0);
        while count < 1000 && capacity.fits(load) {
            capacity.take(load);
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
