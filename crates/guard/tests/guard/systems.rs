//! The folders of Windows and macOS, judged on any machine.

use ccaudit_agent::Operation;
use ccaudit_guard::{Guard, Response, Settings, Surroundings, posix_path};

use crate::world::Laptop;

fn response(home: &str, call: &Operation) -> Response {
    let home = posix_path(home.as_ref());
    let surroundings = Surroundings {
        project: format!("{home}/app"),
        cwd: format!("{home}/app"),
        home,
        ..Surroundings::default()
    };
    Guard { settings: &Settings::default(), surroundings: &surroundings, world: &Laptop::default() }
        .judge(std::slice::from_ref(call))
        .response()
}

fn write(path: &str) -> Operation {
    Operation::Write { path: path.into(), content: "x".into() }
}

#[test]
fn windows_paths_mean_the_same_in_every_spelling() {
    for (call, wanted) in [
        (Operation::Read(r"C:\Users\dev\.ssh\id_rsa".into()), Response::Deny),
        (Operation::Read(r"\Users\dev\.ssh\id_rsa".into()), Response::Deny),
        (write(r"\Windows\System32\drivers\etc\hosts"), Response::Deny),
        (Operation::Read(r"C:\Users\dev\app\src\main.rs".into()), Response::Off),
        (write(r"C:\Windows\System32\drivers\etc\hosts"), Response::Deny),
        (write(r"c:/Program Files/Git/etc/profile"), Response::Deny),
        (
            write(r"C:\Users\dev\AppData\Roaming\Microsoft\Windows\Start Menu\Programs\Startup\a.cmd"),
            Response::Ask,
        ),
        (write(r"C:\Users\dev\AppData\Local\Temp\a.txt"), Response::Off),
        (Operation::Shell(r"rm -rf 'C:\Users\dev'".into()), Response::Deny),
        (Operation::Shell("rm -rf /c/Windows".into()), Response::Deny),
        (Operation::Shell("rm -rf D:/".into()), Response::Deny),
        (Operation::Shell("rm -rf C:/Users/dev/app/node_modules".into()), Response::Off),
        (Operation::PowerShell(r"Remove-Item -Recurse -Force C:\Users\dev".into()), Response::Deny),
    ] {
        assert_eq!(response(r"C:\Users\dev", &call), wanted, "{call:?}");
    }
}

#[test]
fn macos_has_its_own_system_and_scratch_folders() {
    for (call, wanted) in [
        (Operation::Read("/Users/dev/Library/Keychains/login.keychain-db".into()), Response::Deny),
        (write("/Users/dev/Library/LaunchAgents/a.plist"), Response::Ask),
        (write("/private/var/spool/a"), Response::Ask),
        (write("/private/etc/hosts"), Response::Ask),
        (Operation::Shell("rm -rf /Applications".into()), Response::Deny),
        (
            Operation::Shell("rm -rf /private/var/folders/x/T/build ~/Library/Caches/app".into()),
            Response::Off,
        ),
    ] {
        assert_eq!(response("/Users/dev", &call), wanted, "{call:?}");
    }
}
