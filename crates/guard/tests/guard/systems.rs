//! The folders of Windows and macOS, judged on any machine.

use ccaudit_claude::ToolCall;
use ccaudit_guard::{Guard, Response, Settings, Surroundings, spelt};

use crate::world::Laptop;

fn response(home: &str, call: &ToolCall) -> Response {
    let home = spelt(home.as_ref());
    let surroundings = Surroundings {
        project: format!("{home}/app"),
        cwd: format!("{home}/app"),
        home,
        ..Surroundings::default()
    };
    Guard { settings: &Settings::default(), surroundings: &surroundings, world: &Laptop::default() }
        .judge(call)
        .response()
}

fn write(path: &str) -> ToolCall<'_> {
    ToolCall::Write { path, content: "x" }
}

#[test]
fn windows_paths_mean_the_same_in_every_spelling() {
    for (call, wanted) in [
        (ToolCall::Read(r"C:\Users\dev\.ssh\id_rsa"), Response::Deny),
        (ToolCall::Read(r"C:\Users\dev\app\src\main.rs"), Response::Off),
        (write(r"C:\Windows\System32\drivers\etc\hosts"), Response::Deny),
        (write(r"c:/Program Files/Git/etc/profile"), Response::Deny),
        (
            write(r"C:\Users\dev\AppData\Roaming\Microsoft\Windows\Start Menu\Programs\Startup\a.cmd"),
            Response::Deny,
        ),
        (write(r"C:\Users\dev\AppData\Local\Temp\a.txt"), Response::Off),
        (ToolCall::Shell(r"rm -rf 'C:\Users\dev'"), Response::Deny),
        (ToolCall::Shell("rm -rf /c/Windows"), Response::Deny),
        (ToolCall::Shell("rm -rf D:/"), Response::Deny),
        (ToolCall::Shell("rm -rf C:/Users/dev/app/node_modules"), Response::Off),
        (ToolCall::PowerShell(r"Remove-Item -Recurse -Force C:\Users\dev"), Response::Deny),
    ] {
        assert_eq!(response(r"C:\Users\dev", &call), wanted, "{call:?}");
    }
}

#[test]
fn macos_has_its_own_system_and_scratch_folders() {
    for (call, wanted) in [
        (ToolCall::Read("/Users/dev/Library/Keychains/login.keychain-db"), Response::Deny),
        (write("/Users/dev/Library/LaunchAgents/a.plist"), Response::Deny),
        (write("/private/var/spool/a"), Response::Deny),
        (write("/private/etc/hosts"), Response::Deny),
        (ToolCall::Shell("rm -rf /Applications"), Response::Deny),
        (ToolCall::Shell("rm -rf /private/var/folders/x/T/build ~/Library/Caches/app"), Response::Off),
    ] {
        assert_eq!(response("/Users/dev", &call), wanted, "{call:?}");
    }
}
