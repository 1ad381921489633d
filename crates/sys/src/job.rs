//! What a supervisor deals in, on any system.

use crate::capture::Capture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(&'static str),
    /// It tried to use the terminal, which suspends a background group, so we killed it.
    NeededTerminal,
}

#[derive(Debug)]
pub struct Finished {
    pub id: usize,
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
    /// How many bytes it wrote to each of the two.
    pub lengths: [u64; 2],
    /// The middle of one of them was not kept.
    pub is_cut: bool,
}

impl Finished {
    pub(crate) fn new(id: usize, ending: Ending, mut captures: [Capture; 2]) -> Self {
        for capture in &mut captures {
            capture.shrink_if_binary();
        }
        let (lengths, is_cut) =
            (captures.each_ref().map(Capture::length), captures.iter().any(Capture::is_cut));
        let [stdout, stderr] = captures.map(Capture::into_text);
        Self { id, ending, stdout, stderr, lengths, is_cut }
    }
}

/// What is free now; `u64::MAX` where there is no limit or the system does not say.
#[derive(Clone, Copy, Debug)]
pub struct Headroom {
    pub files: u64,
    /// Threads count as processes.
    pub processes: u64,
    pub memory_bytes: u64,
}
