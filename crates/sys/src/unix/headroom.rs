//! How much more work the machine can take. Asking first matters: when processes or memory run out, it is
//! a check's own commands that fail, and that would read as the check's verdict.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::process::{Resource, getrlimit, getuid};

use crate::Headroom;

/// Counting the user's processes is slow, and under a limit this high it would change nothing.
const AMPLE_PROCESSES: u64 = 16_384;

impl Headroom {
    pub fn measure() -> Self {
        let mut room = Self {
            files: getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX),
            processes: match getrlimit(Resource::Nproc).current {
                Some(limit) if limit < AMPLE_PROCESSES => limit.saturating_sub(own_threads()),
                limit => limit.unwrap_or(u64::MAX),
            },
            memory_bytes: field(Path::new("/proc/meminfo"), "MemAvailable:")
                .map_or(u64::MAX, |kib| kib * 1024),
        };
        // The output of running checks is kept in our own memory, which `ulimit -v` bounds. Most of it is
        // left for the baseline and the findings.
        if let Some(limit) = getrlimit(Resource::As).current {
            room.memory_bytes = room.memory_bytes.min(limit / 4);
        }
        for group in control_groups() {
            room.processes = room.processes.min(free(&group, "pids.max", "pids.current"));
            room.memory_bytes = room.memory_bytes.min(free_memory(&group));
        }
        room
    }
}

fn own_threads() -> u64 {
    let user = getuid().as_raw();
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    // A task folder has one link per thread, plus two.
    processes
        .filter_map(|process| fs::metadata(process.path().join("task")).ok())
        .filter(|tasks| tasks.uid() == user)
        .map(|tasks| tasks.nlink().saturating_sub(2))
        .sum()
}

/// The folders of our control groups and their parents, any of which may set a limit.
fn control_groups() -> Vec<PathBuf> {
    let listing = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let mut folders = Vec::new();
    for line in listing.lines() {
        if let [_, controller @ ("" | "memory" | "pids"), path] = line.splitn(3, ':').collect::<Vec<_>>()[..]
        {
            let root = Path::new("/sys/fs/cgroup").join(controller);
            folders.extend(Path::new(path.trim_start_matches('/')).ancestors().map(|group| root.join(group)));
        }
    }
    folders
}

fn free_memory(group: &Path) -> u64 {
    let free = free(group, "memory.max", "memory.current").min(free(
        group,
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
    ));
    if free == u64::MAX {
        return free;
    }
    // The kernel gives up cached files before it runs out.
    free.saturating_add(field(&group.join("memory.stat"), "inactive_file ").unwrap_or(0))
}

fn free(group: &Path, limit: &str, used: &str) -> u64 {
    field(&group.join(limit), "")
        .map_or(u64::MAX, |limit| limit.saturating_sub(field(&group.join(used), "").unwrap_or(0)))
}

/// The number after `label` on the first line that starts with it.
fn field(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}
