//! Starts git, and gives up on it after a timeout.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::ignore_file::find_special_ignore_file;
use crate::{Error, Result, deadline};

/// The timeout for a quick query. A hook must answer even when git does not.
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);
/// How long git may run before we search for a `.gitignore` that blocks it, and how long that search may take.
const STALL_TIMEOUT: Duration = Duration::from_secs(2);
/// Inside one of git's own hooks, these variables would point every command at that hook's repository.
const LOCAL_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The output of a quick git command. `None` if it fails or takes too long.
pub(crate) fn query<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let output = run(QUERY_TIMEOUT, folder, arguments, Vec::new()).ok()?;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// The value of one of git's settings in this folder.
pub fn setting(folder: &Path, key: &str) -> Option<String> {
    let folder = folder.ancestors().find(|folder| folder.is_dir())?;
    query(folder, ["config", "--get", key]).map(|value| value.trim_end().to_owned())
}

/// A git command that takes no lock, and starts no file monitor that the repository names. `core.fsmonitor` is left
/// empty, because an old git would take `false` for the name of a program.
pub(crate) fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.safecrlf=false", "-C"]);
    git.arg(folder);
    for name in LOCAL_VARIABLES {
        git.env_remove(name);
    }
    git
}

/// Runs git in `folder` with `input` on its standard input, and returns its standard output.
pub(crate) fn run<'a>(
    timeout: Duration,
    folder: &Path,
    arguments: impl IntoIterator<Item = &'a str>,
    input: Vec<u8>,
) -> Result<Vec<u8>> {
    output_of(command(folder).args(arguments), timeout, input)
}

pub(crate) fn output_of(git: &mut Command, timeout: Duration, input: Vec<u8>) -> Result<Vec<u8>> {
    output_and_warnings(git, timeout, input).map(|(output, _)| output)
}

/// Git's standard output and standard error. A quick query drops the latter, which saves a thread.
pub(crate) fn output_and_warnings(
    git: &mut Command,
    timeout: Duration,
    input: Vec<u8>,
) -> Result<(Vec<u8>, Vec<u8>)> {
    git.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    git.stdout(Stdio::piped());
    git.stderr(if timeout > QUERY_TIMEOUT { Stdio::piped() } else { Stdio::null() });
    let mut child = git.spawn().map_err(Error::CannotStart)?;
    if let Some(mut stdin) = child.stdin.take() {
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let stderr_reader = stderr.and_then(|pipe| thread::Builder::new().spawn(|| read_all(pipe)).ok());
        let Some(output) = stdout.and_then(read_all) else { return };
        let warnings = stderr_reader.and_then(|reader| reader.join().ok()?).unwrap_or_default();
        let _ = sender.send((output, warnings));
    })?;
    let timeout = deadline::time_for_one_step().map_or(timeout, |time| time.min(timeout));
    let (output, warnings) = match wait_for_output(git, &receiver, timeout) {
        Ok(streams) => streams,
        Err(error) => {
            let _ = child.kill();
            child.wait()?;
            return Err(error);
        }
    };
    if child.wait()?.success() {
        Ok((output, warnings))
    } else {
        Err(Error::Refused(String::from_utf8_lossy(&warnings).trim().to_owned()))
    }
}

/// Git waits for ever on a `.gitignore` that is a named pipe. So when it is slow, we look for one instead of waiting
/// out a long timeout.
fn wait_for_output<T>(git: &Command, receiver: &mpsc::Receiver<T>, timeout: Duration) -> Result<T> {
    let began = Instant::now();
    if timeout > QUERY_TIMEOUT {
        if let Ok(streams) = receiver.recv_timeout(STALL_TIMEOUT) {
            return Ok(streams);
        }
        let folder = git.get_args().skip_while(|argument| *argument != "-C").nth(1);
        if let Some(error) =
            folder.and_then(|folder| find_special_ignore_file(Path::new(folder), STALL_TIMEOUT))
        {
            return Err(error);
        }
    }
    receiver.recv_timeout(timeout.saturating_sub(began.elapsed())).map_err(|_| Error::TimedOut)
}

fn read_all(mut pipe: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
