//! The commits and pushes of a session.

use std::time::{Duration, SystemTime};

use ccaudit_git::{Result, WorkTree};
use ccaudit_trail::entry::{MadeCommit, Push};

const MAX_LISTED: usize = 500;

#[derive(Default)]
pub(super) struct History {
    pub(super) commits: Vec<MadeCommit>,
    pub(super) pushes: Vec<Push>,
}

impl History {
    /// Reads the history between two times. `start` is the commit that HEAD was on at `since`. The result is empty if
    /// git fails.
    pub(super) fn of(
        git: &WorkTree,
        start: Option<&String>,
        since: SystemTime,
        until: Option<SystemTime>,
    ) -> Self {
        Self::read(git, start, since, until).unwrap_or_else(|error| {
            log::debug!("{error}");
            Self::default()
        })
    }

    /// Git's times are whole seconds, so `start` is used to exclude what was done just before the session.
    fn read(
        git: &WorkTree,
        start: Option<&String>,
        since: SystemTime,
        until: Option<SystemTime>,
    ) -> Result<Self> {
        let mut activity = git.activity(since, until)?;
        if let Some(start) = start {
            let new = git.not_reached_from(activity.commits.iter().map(|commit| &commit.id), [start])?;
            activity.commits.retain(|commit| new.contains(&commit.id));
            if activity.pushes.iter().any(|push| push.new == *start) {
                let later = git.activity(since + Duration::from_secs(1), until)?.pushes;
                activity.pushes.retain(|push| push.new != *start || later.contains(push));
            }
        }
        let commits = activity
            .commits
            .into_iter()
            .map(|commit| MadeCommit { hash: commit.id, subject: commit.subject });
        let pushes = activity.pushes.into_iter().map(|push| Push {
            remote_branch: push.remote_branch,
            old: push.old,
            new: push.new,
        });
        Ok(Self { commits: commits.take(MAX_LISTED).collect(), pushes: pushes.take(MAX_LISTED).collect() })
    }

    /// The commit that the work began from, for a session whose start is not on record.
    pub(super) fn base(&self, git: &WorkTree) -> Option<String> {
        match self.commits.first() {
            Some(first) => git.merge_base(&format!("{}^", first.hash)).ok(),
            None => git.head_if_known(),
        }
    }
}
