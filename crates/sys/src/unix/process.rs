//! This process, the programs that it starts, and those that outlive it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;

/// Makes a write past the limit on file size an error, like a full disk, instead of the end of the process.
pub fn survive_file_size_limit() {
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Under `ulimit -v`, makes all threads share one heap. glibc reserves 64 MB of addresses for each thread's own heap,
/// so a few threads would use up a small limit while they hold almost no memory.
pub fn fit_address_space_limit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        #[expect(unsafe_code, reason = "it sets one number in the allocator")]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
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
