//! The commits that a repository has gained since an earlier time, and how each got there.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use bstr::{BString, ByteSlice};

use crate::{Result, WorkTree};

/// How a commit came to be in the repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It was made here, or nothing shows that it was made elsewhere.
    Written,
    /// A rebase copied it from another commit with the same [`NewCommit::identity`].
    Replayed,
    /// Git joined two lines of history without help.
    Merged,
    /// It came from another repository.
    Fetched,
}

#[derive(Clone, Debug)]
pub struct NewCommit {
    pub id: String,
    pub parents: Vec<String>,
    /// When it was committed, to the second.
    pub time: SystemTime,
    /// The author, the author's date and the subject, all of which a rebase keeps.
    pub identity: String,
    pub origin: Origin,
    /// The top of the work tree in which it was made, if that still exists and keeps a reflog.
    pub made_in: Option<PathBuf>,
}

/// One line of a reflog.
struct RefUpdate {
    commit: String,
    /// Such as `HEAD`, `worktrees/side/HEAD` or `refs/remotes/origin/main`.
    reference: String,
    origin: Option<Origin>,
}

impl WorkTree {
    /// The commits that branches, tags, remote branches and the work trees' HEADs point to.
    pub fn tips(&self) -> Result<BTreeSet<String>> {
        let listing =
            self.run(["rev-list", "--no-walk", "--ignore-missing", "--exclude=refs/stash", "--all", "--"])?;
        Ok(lines(&listing).collect())
    }

    /// The commits that `old_tips` did not reach, including those that were made and then rewritten. Without
    /// `old_tips`, those that were committed after `since`.
    pub fn new_commits(
        &self,
        tips: &BTreeSet<String>,
        old_tips: Option<&BTreeSet<String>>,
        since: SystemTime,
    ) -> Result<Vec<NewCommit>> {
        let seconds = since.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let since = format!("--since=@{} +0000", seconds.saturating_sub(1));
        let main = self.main().unwrap_or_else(|| self.clone());
        let updates = main.ref_updates(&since)?;

        let logged = updates.iter().filter(|update| update.origin.is_some()).map(|update| &update.commit);
        let mut options = vec!["log", "--no-show-signature", "--format=%H%x00%P%x00%ct%x00%ae %at %s"];
        if old_tips.is_none() {
            options.push(&since);
        }
        let log = self.walk(&options, tips.iter().chain(logged), old_tips.into_iter().flatten())?;
        let mut commits: Vec<NewCommit> = lines(&log).filter_map(|line| parse_commit(&line)).collect();

        let fetched_tips = updates.iter().filter(|update| update.origin == Some(Origin::Fetched));
        let fetched_tips = fetched_tips.map(|update| update.commit.clone()).chain(self.fetch_heads());
        let fetched = ancestors_among(&commits, fetched_tips.collect());
        let mut updates_by_commit: HashMap<&str, Vec<&RefUpdate>> = HashMap::new();
        for update in &updates {
            updates_by_commit.entry(&update.commit).or_default().push(update);
        }
        let work_trees = self.work_trees();
        for commit in &mut commits {
            let updates = updates_by_commit.get(&*commit.id).map_or(&[][..], Vec::as_slice);
            let made_as = |origin| updates.iter().filter(move |update| update.origin == Some(origin));
            let made_here = [Origin::Replayed, Origin::Merged, Origin::Written]
                .into_iter()
                .find(|origin| made_as(*origin).next().is_some());
            let otherwise = if fetched.contains(&commit.id) { Origin::Fetched } else { Origin::Written };
            commit.origin = made_here.unwrap_or(otherwise);
            let was_made_in = |tree: &&WorkTree| {
                let head = tree.head_as_seen_from(&main);
                made_as(commit.origin).any(|update| update.reference == head)
            };
            commit.made_in = work_trees.iter().find(was_made_in).map(|tree| tree.top.clone());
        }
        Ok(commits)
    }

    /// The files that each commit changed. For a merge, those that differ from every parent.
    pub fn paths_changed_by<'a>(
        &self,
        commits: impl IntoIterator<Item = &'a String>,
    ) -> Result<HashMap<String, Vec<BString>>> {
        let input: String = commits.into_iter().map(|id| format!("{id}\n")).collect();
        let mut paths: HashMap<String, Vec<BString>> = HashMap::new();
        if input.is_empty() {
            return Ok(paths);
        }
        let ids: HashSet<&[u8]> = input.lines().map(str::as_bytes).collect();
        let options = ["diff-tree", "--stdin", "--root", "-r", "-c", "-z", "--name-only", "--no-renames"];
        let mut commit = String::new();
        for field in self.run_with_input(options, input.clone().into_bytes())?.split_str("\0") {
            if ids.contains(field) {
                commit = field.to_str_lossy().into_owned();
            } else if !field.is_empty() {
                paths.entry(commit.clone()).or_default().push(field.into());
            }
        }
        Ok(paths)
    }

    /// Those of `commits` and their ancestors that none of `tips` reaches.
    pub fn not_reached_from<'a>(
        &self,
        commits: impl IntoIterator<Item = &'a String>,
        tips: impl IntoIterator<Item = &'a String>,
    ) -> Result<HashSet<String>> {
        Ok(lines(&self.walk(&["rev-list"], commits, tips)?).collect())
    }

    /// The first branch, local ones before remote ones, that holds a commit.
    pub fn branch_with(&self, commit: &str) -> Option<String> {
        let format = "--format=%(refname:short)";
        let listing = self.run(["for-each-ref", format, "--contains", commit, "refs/heads", "refs/remotes"]);
        lines(&listing.ok()?).next()
    }

    /// The commit that an unfinished merge is bringing in.
    pub fn merge_head(&self) -> Option<String> {
        lines(&std::fs::read(self.git_file("MERGE_HEAD")).ok()?).next()
    }

    /// What the latest fetch in each work tree brought. A fetch from a plain path leaves no other record.
    fn fetch_heads(&self) -> Vec<String> {
        let mut heads = Vec::new();
        for tree in self.work_trees() {
            let text = std::fs::read(tree.git_file("FETCH_HEAD")).unwrap_or_default();
            heads.extend(lines(&text).filter_map(|line| Some(line.split_once('\t')?.0.to_owned())));
        }
        heads
    }

    fn ref_updates(&self, since: &str) -> Result<Vec<RefUpdate>> {
        let log = self.run([
            "log",
            "--no-show-signature",
            "-g",
            "--all",
            since,
            "--format=%H%x00%gD%x00%gs",
            "--",
        ])?;
        let updates = lines(&log).filter_map(|line| {
            let [commit, selector, message] = line.splitn(3, '\0').collect::<Vec<_>>().try_into().ok()?;
            let reference = selector.split("@{").next()?.to_owned();
            Some(RefUpdate { commit: commit.to_owned(), origin: origin_of(&reference, message), reference })
        });
        Ok(updates.collect())
    }

    /// Runs a command that walks from `starts` back to `ends`. Commits that are gone are passed over.
    fn walk<'a>(
        &self,
        command: &[&str],
        starts: impl IntoIterator<Item = &'a String>,
        ends: impl IntoIterator<Item = &'a String>,
    ) -> Result<Vec<u8>> {
        let mut input: String = starts.into_iter().map(|id| format!("{id}\n")).collect();
        if input.is_empty() {
            return Ok(Vec::new());
        }
        input.extend(ends.into_iter().map(|id| format!("^{id}\n")));
        // If every start is gone, an old `git log` walks from HEAD, unless it was also given a pattern.
        let arguments = command.iter().copied().chain([
            "--glob=refs/ccaudit-none/*",
            "--ignore-missing",
            "--stdin",
            "--",
        ]);
        self.run_with_input(arguments, input.into_bytes())
    }
}

/// What a reflog's message tells of the commit that it points to. Moving to a commit tells nothing.
pub(crate) fn origin_of(reference: &str, message: &str) -> Option<Origin> {
    // A pull's own arguments may hold a colon, but git's part of the message begins after `: `.
    let (action, detail) = message.split_once(": ").unwrap_or((message, ""));
    let program = action.split(' ').next().unwrap_or_default();
    let step = action.strip_suffix(')').and_then(|text| text.rsplit_once('(')).map(|(_, step)| step);
    if reference.starts_with("refs/remotes/") {
        return match program {
            "fetch" | "pull" => Some(Origin::Fetched),
            _ if action == "update by push" => Some(Origin::Written),
            _ => None,
        };
    }
    match (program, step) {
        ("commit" | "cherry-pick" | "revert" | "am", _) => Some(Origin::Written),
        ("rebase" | "pull", Some("pick" | "reword" | "edit")) => Some(Origin::Replayed),
        ("rebase" | "pull", Some("continue" | "squash" | "fixup")) => Some(Origin::Written),
        ("merge" | "pull", None) if detail.starts_with("Merge made") => Some(Origin::Merged),
        // Before git 2.26, a plain rebase does not name its steps.
        ("rebase" | "pull", None) if reference.ends_with("HEAD") && is_subject(action, detail) => {
            Some(Origin::Replayed)
        }
        ("pull", Some("start") | None) | ("fetch", _) => Some(Origin::Fetched),
        _ => None,
    }
}

/// Whether the detail of a rebase's or a pull's reflog message is a commit's subject, and not git's own words.
fn is_subject(action: &str, detail: &str) -> bool {
    let is_checkout = detail.strip_prefix("checkout ").is_some_and(|name| !name.contains(' '));
    let is_move = ["Fast-forward", "fast-forward", "aborting", "updating HEAD"].contains(&detail);
    !is_checkout && !is_move && !action.ends_with(" finished")
}

fn parse_commit(line: &str) -> Option<NewCommit> {
    let [id, parents, time, identity] = line.splitn(4, '\0').collect::<Vec<_>>().try_into().ok()?;
    Some(NewCommit {
        id: id.to_owned(),
        parents: parents.split_whitespace().map(str::to_owned).collect(),
        time: SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(time.parse().unwrap_or(0)))?,
        identity: identity.to_owned(),
        origin: Origin::Written,
        made_in: None,
    })
}

/// `tips` and all their ancestors within `commits`.
fn ancestors_among(commits: &[NewCommit], mut tips: Vec<String>) -> HashSet<String> {
    let parents: HashMap<&String, &Vec<String>> =
        commits.iter().map(|commit| (&commit.id, &commit.parents)).collect();
    let mut found = HashSet::new();
    while let Some(id) = tips.pop() {
        if let Some(parents) = parents.get(&id)
            && found.insert(id)
        {
            tips.extend_from_slice(parents);
        }
    }
    found
}

fn lines(output: &[u8]) -> impl Iterator<Item = String> {
    output.lines().map(|line| line.to_str_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::Origin::{Fetched, Merged, Replayed, Written};

    #[test]
    fn a_reflog_message_tells_how_a_commit_arrived() {
        for (reference, message, origin) in [
            ("HEAD", "commit: pull the plug (pick)", Some(Written)),
            ("HEAD", "commit (amend): fix", Some(Written)),
            ("HEAD", "commit (merge): Merge branch 'a'", Some(Written)),
            ("HEAD", "rebase (continue): fix", Some(Written)),
            ("HEAD", "rebase -i (pick): fix", Some(Replayed)),
            ("HEAD", "pull -q --rebase (pick): fix", Some(Replayed)),
            ("HEAD", "pull -q --rebase (start): checkout 1dade36", Some(Fetched)),
            ("HEAD", "pull -q --rebase (finish): returning to refs/heads/main", None),
            ("HEAD", "pull git@example.com:a/b main: Fast-forward", Some(Fetched)),
            ("HEAD", "pull --no-edit: Merge made by the 'ort' strategy.", Some(Merged)),
            ("HEAD", "rebase: checkout main", None),
            ("HEAD", "rebase: fix", Some(Replayed)),
            ("HEAD", "rebase finished: returning to refs/heads/main", None),
            ("HEAD", "pull -q --rebase: checkout 1dade36", Some(Fetched)),
            ("HEAD", "pull -q --rebase: checkout page: fix", Some(Replayed)),
            ("refs/heads/side", "pull origin side:side: storing head", Some(Fetched)),
            ("HEAD", "merge topic: Fast-forward", None),
            ("HEAD", "checkout: moving from main to topic", None),
            ("refs/remotes/origin/main", "fetch: forced-update", Some(Fetched)),
            ("refs/remotes/origin/main", "update by push", Some(Written)),
        ] {
            assert_eq!(super::origin_of(reference, message), origin, "{message}");
        }
    }
}
