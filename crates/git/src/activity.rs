//! What was committed, pushed and stashed in a period, as the reflogs tell it.

use std::collections::HashMap;
use std::time::SystemTime;

use bstr::ByteSlice;

use crate::history::origin_of;
use crate::{Origin, Result, WorkTree};

const STASH: &str = "refs/stash";
const REMOTES: &str = "refs/remotes/";

/// Each list is oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    pub commits: Vec<MadeCommit>,
    pub pushes: Vec<Push>,
    /// Those that are still there. Git forgets a stash once it is popped or dropped.
    pub stashes: Vec<Stash>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MadeCommit {
    pub id: String,
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Push {
    /// Such as `origin/main`.
    pub remote_branch: String,
    /// `None` if the push made the branch, or git has no record of where it stood.
    pub old: Option<String>,
    pub new: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stash {
    pub id: String,
    /// Such as `stash@{0}`. It changes with each later stash.
    pub name: String,
    pub subject: String,
}

/// One line of a reflog.
struct Update<'a> {
    commit: &'a str,
    reference: &'a str,
    seconds: u64,
    message: &'a str,
    subject: &'a str,
}

impl WorkTree {
    /// The commits that were made in this work tree, and the repository's pushes and stashes. Git keeps whole
    /// seconds, so the first and the last second count in full. A commit that was amended since is left out.
    pub fn activity(&self, since: SystemTime, until: Option<SystemTime>) -> Result<Activity> {
        let seconds = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let period = seconds(since).as_secs()..=until.map_or(u64::MAX, |time| seconds(time).as_secs());
        let log = self.run([
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--encoding=UTF-8",
            "--ignore-missing",
            "--date=unix",
            &format!("--since=@{} +0000", period.start().saturating_sub(1)),
            "--format=%H%x00%gD%x00%gs%x00%s",
            "HEAD",
            STASH,
            "--glob=refs/remotes/*",
            "--",
        ])?;
        let log = log.to_str_lossy();
        let mut activity = Activity::default();
        // For each reference, how many newer updates it has, which is git's number for the next one.
        let mut newer: HashMap<&str, usize> = HashMap::new();
        let mut was_amended = false;
        for update in log.lines().filter_map(parse_update) {
            let count = newer.entry(update.reference).or_default();
            let number = std::mem::replace(count, *count + 1);
            if !period.contains(&update.seconds) {
                continue;
            }
            let (id, subject) = (update.commit.to_owned(), update.subject.to_owned());
            let origin = origin_of(update.reference, update.message);
            if update.reference == STASH {
                activity.stashes.push(Stash { id, name: format!("stash@{{{number}}}"), subject });
            } else if let Some(branch) = update.reference.strip_prefix(REMOTES) {
                if origin == Some(Origin::Written) && !branch.ends_with("/HEAD") {
                    let old = self.value_before(update.reference, number);
                    activity.pushes.push(Push { remote_branch: branch.to_owned(), old, new: id });
                }
            } else {
                if matches!(origin, Some(Origin::Written | Origin::Merged)) && !was_amended {
                    activity.commits.push(MadeCommit { id, subject });
                }
                was_amended = update.message.starts_with("commit (amend)");
            }
        }
        activity.commits.reverse();
        activity.pushes.reverse();
        activity.stashes.reverse();
        Ok(activity)
    }

    /// Where a reference stood before the update with this number.
    fn value_before(&self, reference: &str, number: usize) -> Option<String> {
        let name = format!("{reference}@{{{}}}", number + 1);
        let id = self.run(["rev-parse", "--quiet", "--verify", &name]).ok()?;
        Some(id.trim_ascii().to_str_lossy().into_owned()).filter(|id| id.bytes().any(|digit| digit != b'0'))
    }
}

fn parse_update(line: &str) -> Option<Update<'_>> {
    let [commit, selector, message, subject] = line.splitn(4, '\0').collect::<Vec<_>>().try_into().ok()?;
    let (reference, seconds) = selector.strip_suffix('}')?.rsplit_once("@{")?;
    Some(Update { commit, reference, seconds: seconds.parse().ok()?, message, subject })
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;
    use std::time::Duration;

    use super::*;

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
}
