//! This process, the programs that it starts, and those that outlive it.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

/// Windows has no such limit.
pub fn survive_file_size_limit() {}

/// Starts a command that holds none of our streams, so that nobody who waits for us waits for it.
pub fn start_detached(command: &mut Command) -> io::Result<()> {
    // A child inherits every handle that allows it, whatever its own streams are.
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        #[expect(unsafe_code, reason = "it changes one flag of a handle that this process owns")]
        unsafe {
            SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0);
        }
    }
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW).spawn().map(drop)
}

/// Finds `claude.cmd` for `claude`, and Git's own programs for a shebang such as `/bin/bash`.
pub fn command(program: &str) -> Command {
    let name = program.strip_prefix('/').and_then(|path| path.rsplit('/').next()).unwrap_or(program);
    // The `bash` on PATH is often WSL's, which sees another file system.
    let shell = ["bash", "sh"].contains(&name).then(|| from_git(name)).flatten();
    Command::new(
        shell
            .or_else(|| which::which(name).ok())
            .or_else(|| from_git(name))
            .unwrap_or_else(|| program.into()),
    )
}

/// Has a shell run this text. It travels in a variable, because Git's shells split their command line by rules of
/// their own, which turn `\\` into `\`.
pub fn add_shell_text(shell: &mut Command, text: &str) {
    shell
        .env("CCAUDIT_SHELL_TEXT", text)
        .args(["-c", r#"eval "unset CCAUDIT_SHELL_TEXT; $CCAUDIT_SHELL_TEXT""#]);
}

/// Has a shell run this file. Without quotes, Git's shells would take the `'` of `O'Brien` for one, and expand `{a,b}`.
pub fn add_shell_file(shell: &mut Command, file: &Path) {
    // No file's name can hold a `"`.
    shell.raw_arg(format!("\"{}\"", file.to_string_lossy().replace('\\', "/")));
}

fn from_git(name: &str) -> Option<PathBuf> {
    let git = which::which("git").ok()?;
    let within = |home: &Path| ["bin", "usr/bin"].map(|folder| home.join(folder).join(format!("{name}.exe")));
    git.ancestors().skip(2).take(2).flat_map(within).find(|program| program.is_file())
}

/// Windows has no such limit.
pub fn fit_address_space_limit() {}
