//! Runs many processes from one thread, each in its own process group.
//!
//! A job is over when its first process exits, not when its pipes close: a background child may hold
//! those for ever.

use std::collections::HashMap;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustix::buffer::spare_capacity;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, kill_process_group, test_kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTTIN, SIGTTOU};

use super::descendants::groups_below;
use crate::capture::Capture;
use crate::{Ending, Finished};

const READ_BYTES: usize = 64 * 1024;
/// How long the processes that outlive their job get between SIGTERM and SIGKILL.
const LEFTOVER_GRACE: Duration = Duration::from_millis(50);

/// A signal that asked this process to end.
#[derive(Clone, Copy, Debug)]
pub struct Interrupt(i32);

impl Interrupt {
    pub fn name(self) -> &'static str {
        signal_name(self.0)
    }

    /// Dies of the signal, which is how a calling shell learns to stop its own script.
    pub fn resume(self) {
        let _ = signal_hook::low_level::emulate_default_handler(self.0);
    }
}

/// Whether a start failed for want of something that a running job will give back.
pub fn is_shortage(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE | Errno::AGAIN | Errno::NOMEM))
}

struct Stream {
    pipe: Option<OwnedFd>,
    capture: Capture,
}

struct Job {
    id: usize,
    streams: [Stream; 2],
    /// The groups that we have asked to end; empty until then.
    stopping: Vec<Pid>,
    needed_terminal: bool,
    kill_at: Option<Instant>,
}

/// Takes over this process's signals and children: make one, and start no child beside it.
pub struct Supervisor {
    jobs: HashMap<Pid, Job>,
    /// Groups whose job is over. They live to the end, since one job may start a server for the next.
    leftovers: Vec<Pid>,
    wakeups: UnixStream,
    interrupt: Arc<AtomicUsize>,
    /// Room for one read. It is not filled with zeros first, so a run that prints little touches few of its pages.
    buffer: Vec<u8>,
}

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        let (wakeups, waker) = UnixStream::pair()?;
        let interrupt = Arc::new(AtomicUsize::new(0));
        let ignored = ignored_signals();
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
            // Under `nohup`, a hang-up must not end the run.
            if signal != SIGHUP || ignored & (1 << (SIGHUP - 1)) == 0 {
                signal_hook::flag::register_usize(signal, interrupt.clone(), signal as usize)?;
                signal_hook::low_level::pipe::register(signal, waker.try_clone()?)?;
            }
        }
        signal_hook::low_level::pipe::register(SIGCHLD, waker)?;
        Ok(Self {
            jobs: HashMap::new(),
            leftovers: Vec::new(),
            wakeups,
            interrupt,
            buffer: Vec::with_capacity(READ_BYTES),
        })
    }

    pub fn interrupt(&self) -> Option<Interrupt> {
        let signal = self.interrupt.load(Ordering::SeqCst);
        (signal != 0).then_some(Interrupt(signal as i32))
    }

    /// Starts a job and keeps `bytes_per_end` from each end of its stdout and stderr.
    pub fn start(&mut self, id: usize, command: &mut Command, bytes_per_end: usize) -> io::Result<()> {
        let mut child = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
        let streams = pipes.map(|pipe| Stream { pipe, capture: Capture::new(bytes_per_end) });
        self.jobs.insert(
            Pid::from_child(&child),
            Job { id, streams, stopping: Vec::new(), needed_terminal: false, kill_at: None },
        );
        Ok(())
    }

    /// Asks a job's whole group to end, and kills it after `grace`.
    pub fn stop(&mut self, id: usize, grace: Duration) {
        if let Some((&group, job)) =
            self.jobs.iter_mut().find(|(_, job)| job.id == id && job.stopping.is_empty())
        {
            job.stopping = groups_below(group);
            signal_all(&job.stopping, Signal::TERM);
            job.kill_at = Some(Instant::now() + grace);
        }
    }

    /// Collects output until something happens or `patience` runs out, and returns the jobs that ended.
    pub fn wait(&mut self, patience: Duration) -> io::Result<Vec<Finished>> {
        let patience = self.kill_overdue().map_or(patience, |next_kill| next_kill.min(patience));
        // Forget an empty group promptly, before its number can be given to a stranger.
        self.leftovers.retain(|&group| test_kill_process_group(group).is_ok());

        let mut streams: Vec<&mut Stream> = self
            .jobs
            .values_mut()
            .flat_map(|job| &mut job.streams)
            .filter(|stream| stream.pipe.is_some())
            .collect();
        let mut watched: Vec<PollFd> = streams
            .iter()
            .flat_map(|stream| &stream.pipe)
            .map(|pipe| PollFd::new(pipe, PollFlags::IN))
            .collect();
        watched.push(PollFd::new(&self.wakeups, PollFlags::IN));
        match poll(&mut watched, Timespec::try_from(patience).ok().as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready: Vec<bool> = watched.iter().map(|pipe| !pipe.revents().is_empty()).collect();
        for (stream, _) in streams.iter_mut().zip(&ready).filter(|(_, ready)| **ready) {
            stream.read_once(&mut self.buffer);
        }
        if ready.last() != Some(&true) {
            return Ok(Vec::new());
        }
        let _signals = self.wakeups.read(&mut [0; 256])?;
        Ok(self.reap())
    }

    /// Returns how long it is until the next kill is due.
    fn kill_overdue(&mut self) -> Option<Duration> {
        let now = Instant::now();
        for job in self.jobs.values_mut() {
            if job.kill_at.take_if(|due| *due <= now).is_some() {
                signal_all(&job.stopping, Signal::KILL);
            }
        }
        self.jobs.values().filter_map(|job| job.kill_at).min().map(|due| due - now)
    }

    fn reap(&mut self) -> Vec<Finished> {
        let mut finished = Vec::new();
        while let Ok(Some((group, status))) =
            rustix::process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED)
        {
            if let Some(signal) = status.stopping_signal() {
                if let Some(job) =
                    self.jobs.get_mut(&group).filter(|_| signal == SIGTTIN || signal == SIGTTOU)
                {
                    job.needed_terminal = true;
                    signal_all(&groups_below(group), Signal::KILL);
                }
                continue;
            }
            let Some(job) = self.jobs.remove(&group) else { continue };
            signal_all(&job.stopping, Signal::KILL);
            if job.stopping.is_empty() && test_kill_process_group(group).is_ok() {
                self.leftovers.push(group);
            }
            let ending = if job.needed_terminal { Ending::NeededTerminal } else { ending(status) };
            let captures = job.streams.map(|stream| stream.finish(&mut self.buffer));
            finished.push(Finished::new(job.id, ending, captures));
        }
        finished
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let mut groups: Vec<Pid> = self.jobs.keys().chain(&self.leftovers).copied().collect();
        groups.retain(|&group| kill_process_group(group, Signal::TERM).is_ok());
        if !groups.is_empty() {
            std::thread::sleep(LEFTOVER_GRACE);
        }
        signal_all(&groups, Signal::KILL);
    }
}

fn signal_all(groups: &[Pid], signal: Signal) {
    for &group in groups {
        let _ = kill_process_group(group, signal);
    }
}

impl Stream {
    fn read_once(&mut self, buffer: &mut Vec<u8>) -> usize {
        let Some(pipe) = &self.pipe else { return 0 };
        buffer.clear();
        match rustix::io::retry_on_intr(|| rustix::io::read(pipe, spare_capacity(buffer))) {
            Ok(count @ 1..) => {
                self.capture.push(buffer);
                count
            }
            _ => {
                self.pipe = None;
                0
            }
        }
    }

    /// Takes what is in the pipe now and no more, since a background child may go on writing.
    fn finish(mut self, buffer: &mut Vec<u8>) -> Capture {
        let mut waiting =
            self.pipe.as_ref().and_then(|pipe| rustix::io::ioctl_fionread(pipe).ok()).unwrap_or(0);
        while waiting > 0 && self.pipe.is_some() {
            waiting = waiting.saturating_sub(self.read_once(buffer) as u64);
        }
        self.capture
    }
}

fn ending(status: WaitStatus) -> Ending {
    match status.exit_status() {
        Some(code) => Ending::Exited(code),
        None => Ending::Signalled(signal_name(status.terminating_signal().unwrap_or(0))),
    }
}

fn signal_name(signal: i32) -> &'static str {
    signal_hook::low_level::signal_name(signal).unwrap_or("a signal")
}

/// A bit for each signal that our parent told us to ignore, where the system says.
fn ignored_signals() -> u64 {
    let mut status = String::with_capacity(4096);
    let _ = std::fs::File::open("/proc/self/status").and_then(|mut file| file.read_to_string(&mut status));
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}
