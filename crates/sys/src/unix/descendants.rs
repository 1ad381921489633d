//! Finds the process groups below a process. `timeout` and job control move children into new ones.

use std::fs;

use rustix::process::{Pid, getpgid, getpgrp};

/// The leader's own group comes first. Where there is no `/proc`, it is the only one.
pub(crate) fn groups_below(leader: Pid) -> Vec<Pid> {
    let (mut groups, mut unvisited) = (vec![leader], vec![leader]);
    while let Some(process) = unvisited.pop() {
        let threads =
            fs::read_dir(format!("/proc/{}/task", process.as_raw_nonzero())).into_iter().flatten().flatten();
        for children in threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()) {
            unvisited
                .extend(children.split_whitespace().filter_map(|child| Pid::from_raw(child.parse().ok()?)));
        }
        groups.extend(
            getpgid(Some(process)).ok().filter(|group| !groups.contains(group) && *group != getpgrp()),
        );
    }
    groups
}
