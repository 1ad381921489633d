//! This process, the programs that it starts, and those that outlive it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;

/// Makes a write past the limit on file size an error, like a full disk, instead of the end of the process.
pub fn survive_file_size_limit() {
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Starts a command that holds none of our streams, so that nobody who waits for us waits for it. It is no child of
/// ours either, since an agent that ends a hook may end the hook's descendants too.
pub fn start_detached(command: &mut Command) -> io::Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    #[expect(unsafe_code, reason = "`fork` and `_exit` may be called between a fork and an exec")]
    unsafe {
        command.pre_exec(|| match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => Ok(()),
            _ => libc::_exit(0),
        });
    }
    command.spawn()?.wait().map(drop)
}

pub fn command(program: &str) -> Command {
    Command::new(program)
}

/// Has a shell run this text.
pub fn add_shell_text(shell: &mut Command, text: &str) {
    shell.args(["-c", text]);
}

/// Has a shell run this file.
pub fn add_shell_file(shell: &mut Command, file: &std::path::Path) {
    shell.arg(file);
}
