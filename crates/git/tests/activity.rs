//! What the real git's reflogs tell of a period.

#![cfg(unix)]

use std::process::Command;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use ccaudit_git::{Activity, MadeCommit, Push, WorkTree};

#[test]
fn the_reflogs_tell_what_was_done_in_a_period() {
    let folder = ccaudit_sys::files::private_temp_dir(&std::env::temp_dir()).unwrap();
    let shell_at = |seconds: u64, script: &str| {
        let output = Command::new("sh")
            .args(["-ec", script])
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs(["AUTHOR", "COMMITTER"].map(|role| (format!("GIT_{role}_NAME"), "T")))
            .envs(["AUTHOR", "COMMITTER"].map(|role| (format!("GIT_{role}_EMAIL"), "t@example.com")))
            .env("GIT_COMMITTER_DATE", format!("@{} +0000", 1_700_000_000 + seconds))
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout.trim_ascii().to_str_lossy().into_owned()
    };
    let time = |seconds: u64| SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000 + seconds);
    shell_at(0, "git init -q -b main --bare remote; git init -q -b main work");
    let tree = WorkTree::at(&folder.path().join("work")).unwrap();
    assert_eq!(tree.activity(time(0), None).unwrap(), Activity::default());

    let old = shell_at(
        0,
        "cd work; echo 1 >a; git add a; git commit -qm old; git remote add origin ../remote
         git push -q origin main; git remote set-head origin main; git rev-parse HEAD",
    );
    let new = shell_at(
        100,
        "cd work; echo 2 >a; git commit -qam typo; git commit -q --amend -m new; git checkout -qb side
         git push -q origin main side; echo 3 >a; git stash -q; git rev-parse HEAD",
    );
    shell_at(
        200,
        "cd work; echo 4 >a; git commit -qam later; git push -q origin side; echo 5 >a; git stash -q",
    );

    let Activity { commits, mut pushes, stashes } = tree.activity(time(100), Some(time(150))).unwrap();
    assert_eq!(commits, [MadeCommit { id: new.clone(), subject: "new".into() }]);
    pushes.sort_by(|one, other| one.remote_branch.cmp(&other.remote_branch));
    let push = |branch: &str, old| Push { remote_branch: branch.into(), old, new: new.clone() };
    assert_eq!(pushes, [push("origin/main", Some(old)), push("origin/side", None)]);
    assert_eq!(Vec::from_iter(stashes.iter().map(|stash| &stash.name)), ["stash@{1}"]);
    assert_eq!(tree.activity(time(100), None).unwrap().commits.len(), 2);
}
