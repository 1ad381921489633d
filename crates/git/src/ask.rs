use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// A hook must answer even when git does not.
const PATIENCE: Duration = Duration::from_secs(5);

/// Git's output, if it succeeds in time. It takes no lock, and starts no monitor that a repository names.
pub(crate) fn ask<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Option<String> {
    ask_within(PATIENCE, folder, arguments)
}

pub(crate) fn ask_within<'a>(
    patience: Duration,
    folder: &Path,
    arguments: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false", "-C"]).arg(folder).args(arguments);
    let mut child = git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut stdout, (sender, receiver)) = (child.stdout.take()?, std::sync::mpsc::channel());
    let reader = std::thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
    });
    let output = reader.ok().and_then(|_| receiver.recv_timeout(patience).ok()?.ok());
    if output.is_none() {
        let _ = child.kill();
    }
    child.wait().ok().filter(|status| status.success())?;
    Some(String::from_utf8_lossy(&output?).into_owned())
}
