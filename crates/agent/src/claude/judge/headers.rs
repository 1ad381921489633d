//! The headers that a gateway needs. Claude Code takes `customHeadersHelper` only from settings that a judge does not
//! load, so we run the user's helper, and pass on what it prints.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::claude::settings::{InheritedSettings, Scopes};

pub(super) const VARIABLE: &str = "ANTHROPIC_CUSTOM_HEADERS";
const HELPER_TIMEOUT: Duration = Duration::from_secs(30);

/// The value for [`VARIABLE`], if the user has a helper. `fixed` is the value that it has without one.
pub(super) fn from_helper(config_dir: &Path, fixed: &str) -> io::Result<Option<String>> {
    // Only the user's settings are read, so that a project cannot choose the helper or its environment.
    let users = InheritedSettings::read(
        &Scopes { config_dir: Some(config_dir.to_owned()), projects: Vec::new() },
        &[],
    )?;
    let Some(helper) = users.headers_helper else { return Ok(None) };
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, &helper]).current_dir(config_dir);
    command.envs(users.env.iter().filter_map(|(name, value)| Some((name, value.as_str()?))));
    let headers = output_of(&mut command).and_then(|output| merged(fixed, &output)).map_err(|cause| {
        io::Error::other(format!(
            "the judge was not started, since `customHeadersHelper` in {} failed: {cause}",
            config_dir.join("settings.json").display()
        ))
    })?;
    Ok(Some(headers))
}

fn output_of(command: &mut Command) -> io::Result<String> {
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (stdout, (sender, receiver)) = (child.stdout.take(), mpsc::channel());
    std::thread::spawn(move || stdout.map(|stdout| sender.send(io::read_to_string(stdout))));
    let Ok(output) = receiver.recv_timeout(HELPER_TIMEOUT) else {
        child.kill()?;
        child.wait()?;
        return Err(io::Error::other(format!("it did not finish in {} s", HELPER_TIMEOUT.as_secs())));
    };
    let status = child.wait()?;
    if status.success() { output } else { Err(io::Error::other(format!("it ended with {status}"))) }
}

/// One line for each header. The helper's headers replace fixed ones of the same name. Errors never quote a header,
/// since it may hold a key.
fn merged(fixed: &str, output: &str) -> io::Result<String> {
    let is_one_line = |text: &String| !text.contains(['\r', '\n']);
    let fresh = serde_json::from_str::<BTreeMap<String, String>>(output.trim_start_matches('\u{feff}'))
        .ok()
        .filter(|headers| headers.keys().chain(headers.values()).all(is_one_line))
        .ok_or_else(|| {
            io::Error::other("it did not print a JSON object with one line of text for each header")
        })?;
    let is_kept = |line: &&str| {
        let name = line.split(':').next().unwrap_or_default().trim();
        !fresh.keys().any(|other| other.eq_ignore_ascii_case(name))
    };
    let lines = fixed.lines().filter(is_kept).map(str::to_owned);
    Ok(lines
        .chain(fresh.iter().map(|(name, value)| format!("{name}: {value}")))
        .collect::<Vec<_>>()
        .join("\n"))
}
