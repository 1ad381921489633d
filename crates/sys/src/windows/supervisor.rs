//! Runs many processes, each in a job object of its own, which ends all that the process starts.
//!
//! A job is over when its first process exits, not when its pipes close: a background child may hold
//! those for ever.

use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Once};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use win32job::{ExtendedLimitInfo, Job as JobObject};

use crate::capture::Capture;
use crate::{Ending, Finished, Headroom};

/// How often we look for a process that has exited with its pipes still open.
const GLANCE: Duration = Duration::from_millis(15);
/// How long the output that is still in such a pipe may take to arrive.
const DRAIN: Duration = Duration::from_millis(100);
/// What Windows gives a process that Ctrl-C ended.
const CONTROL_C_EXIT: i32 = 0xC000_013A_u32 as i32;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Ctrl-C, or the closing of the console.
#[derive(Clone, Copy, Debug)]
pub struct Interrupt;

impl Interrupt {
    pub fn name(self) -> &'static str {
        "Ctrl-C"
    }

    pub fn resume(self) {
        std::process::exit(CONTROL_C_EXIT);
    }
}

/// Whether a start failed for want of something that a running job will give back.
pub fn is_shortage(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::OutOfMemory
}

impl Headroom {
    /// Each check costs two threads here, and Git Bash fails to fork among hundreds of its kind.
    pub fn measure() -> Self {
        Self { files: u64::MAX, processes: 512, memory_bytes: u64::MAX }
    }
}

struct Job {
    id: usize,
    child: Child,
    /// Dropping it ends every process in it.
    object: Option<JobObject>,
    streams: [(Arc<Mutex<Capture>>, JoinHandle<()>); 2],
    exited: Option<(i32, Instant)>,
}

pub struct Supervisor {
    jobs: Vec<Job>,
    /// Those whose first process is over. They live to the end, since one job may start a server for the next.
    leftovers: Vec<JobObject>,
    wakeups: (Sender<()>, Receiver<()>),
}

impl Supervisor {
    pub fn new() -> io::Result<Self> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| _ = ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::SeqCst)));
        Ok(Self { jobs: Vec::new(), leftovers: Vec::new(), wakeups: mpsc::channel() })
    }

    pub fn interrupt(&self) -> Option<Interrupt> {
        IS_INTERRUPTED.load(Ordering::SeqCst).then_some(Interrupt)
    }

    /// Starts a job and keeps `bytes_per_end` from each end of its stdout and stderr.
    pub fn start(&mut self, id: usize, command: &mut Command, bytes_per_end: usize) -> io::Result<()> {
        let object = JobObject::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // This fails for a process that has already exited.
        let _ = object.assign_process(child.as_raw_handle() as isize);
        let streams = [
            self.follow(child.stdout.take(), bytes_per_end)?,
            self.follow(child.stderr.take(), bytes_per_end)?,
        ];
        self.jobs.push(Job { id, child, object: Some(object), streams, exited: None });
        Ok(())
    }

    fn follow(
        &self,
        mut pipe: Option<impl Read + Send + 'static>,
        bytes_per_end: usize,
    ) -> io::Result<(Arc<Mutex<Capture>>, JoinHandle<()>)> {
        let capture = Arc::new(Mutex::new(Capture::new(bytes_per_end)));
        let (shared, waker) = (capture.clone(), self.wakeups.0.clone());
        let reader = std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Some(Ok(count @ 1..)) = pipe.as_mut().map(|pipe| pipe.read(&mut buffer)) {
                let _ = shared.lock().map(|mut capture| capture.push(&buffer[..count]));
            }
            let _ = waker.send(());
        })?;
        Ok((capture, reader))
    }

    /// Windows has no gentle way to ask, so the job ends at once.
    pub fn stop(&mut self, id: usize, _grace: Duration) {
        for job in self.jobs.iter_mut().filter(|job| job.id == id) {
            job.object = None;
            let _ = job.child.kill();
        }
    }

    /// Waits until something happens or `patience` runs out, and returns the jobs that ended.
    pub fn wait(&mut self, patience: Duration) -> io::Result<Vec<Finished>> {
        let _ = self.wakeups.1.recv_timeout(patience.min(GLANCE));
        for job in self.jobs.iter_mut().filter(|job| job.exited.is_none()) {
            job.exited = job.child.try_wait()?.map(|status| (status.code().unwrap_or(1), Instant::now()));
        }
        let is_drained = |job: &Job| job.streams.iter().all(|(_, reader)| reader.is_finished());
        let over = self.jobs.extract_if(.., |job| {
            job.exited.is_some_and(|(_, time)| is_drained(job) || time.elapsed() > DRAIN)
        });
        let finished = over.map(|job| {
            self.leftovers.extend(job.object);
            let take = |(capture, _): (Arc<Mutex<Capture>>, _)| {
                capture.lock().map_or(Capture::new(0), |mut it| std::mem::replace(&mut *it, Capture::new(0)))
            };
            // A negative status is one of the system's own codes for a crash.
            let ending = job
                .exited
                .filter(|(code, _)| *code >= 0)
                .map_or(Ending::Signalled("the system"), |(code, _)| Ending::Exited(code));
            Finished::new(job.id, ending, job.streams.map(take))
        });
        Ok(finished.collect())
    }
}
