//! What was committed, pushed and stashed in a period, as the reflogs tell it.

use std::collections::HashMap;
use std::time::SystemTime;

use bstr::ByteSlice;

use crate::history::origin_of;
use crate::{Origin, Result, WorkTree};

const STASH: &str = "refs/stash";
const REMOTES: &str = "refs/remotes/";

/// What happened in a repository during a period. Each list is oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    pub commits: Vec<MadeCommit>,
    pub pushes: Vec<Push>,
    /// Only the stashes that still exist. Git forgets a stash once it is popped or dropped.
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
