use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::{Error, Result, deadline};

/// A hook must answer even when git does not.
const PATIENCE: Duration = Duration::from_secs(5);
/// Inside one of git's own hooks, these would turn every question to that repository.
const LOCAL_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// Git's output, if it succeeds in time.
pub(crate) fn ask<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let output = run(PATIENCE, folder, arguments, Vec::new()).ok()?;
    Some(String::from_utf8_lossy(&output).into_owned())
}

/// The value of one of git's settings in this folder.
pub fn setting(folder: &Path, key: &str) -> Option<String> {
    let folder = folder.ancestors().find(|folder| folder.is_dir())?;
    ask(folder, ["config", "--get", key]).map(|value| value.trim_end().to_owned())
}

/// Git takes no lock, and starts no monitor that a repository names. That setting is left empty, since an old
/// git would take `false` for the name of a program.
pub(crate) fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.safecrlf=false", "-C"]);
    git.arg(folder);
    for name in LOCAL_VARIABLES {
        git.env_remove(name);
    }
    git
}

/// A quick question does without git's complaints.
pub(crate) fn run<'a>(
    patience: Duration,
    folder: &Path,
    arguments: impl IntoIterator<Item = &'a str>,
    input: Vec<u8>,
) -> Result<Vec<u8>> {
    output_of(command(folder).args(arguments), patience, input)
}

pub(crate) fn output_of(git: &mut Command, patience: Duration, input: Vec<u8>) -> Result<Vec<u8>> {
    output_and_warnings(git, patience, input).map(|(output, _)| output)
}

pub(crate) fn output_and_warnings(
    git: &mut Command,
    patience: Duration,
    input: Vec<u8>,
) -> Result<(Vec<u8>, Vec<u8>)> {
    git.stdout(Stdio::piped()).stderr(if patience > PATIENCE { Stdio::piped() } else { Stdio::null() });
    git.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let mut child = git.spawn().map_err(Error::CannotStart)?;
    if let Some(mut stdin) = child.stdin.take() {
        std::thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let (streams, (sender, receiver)) =
        (child.stdout.take().map(|stdout| (stdout, child.stderr.take())), std::sync::mpsc::channel());
    std::thread::Builder::new().spawn(move || {
        let (stdout, stderr) = streams?;
        let complaint = stderr.and_then(|pipe| std::thread::Builder::new().spawn(|| read_all(pipe)).ok());
        sender.send((read_all(stdout)?, complaint.and_then(|it| it.join().ok()?).unwrap_or_default())).ok()
    })?;
    let patience = deadline::time_for_one_step().map_or(patience, |time| time.min(patience));
    let answer = receiver.recv_timeout(patience).inspect_err(|_| _ = child.kill());
    match (child.wait()?.success(), answer) {
        (true, Ok(streams)) => Ok(streams),
        (false, Ok((_, complaint))) => {
            Err(Error::Refused(String::from_utf8_lossy(&complaint).trim().to_owned()))
        }
        (_, Err(_)) => Err(Error::TimedOut),
    }
}

fn read_all(mut pipe: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).ok().map(|_| bytes)
}
