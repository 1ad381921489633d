//! Finds the files and commits that one commit, push or pull request would carry.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};

use super::step::PushRequest;
use crate::{Error, Result, WorkTree};

/// Where a pull request goes if the call does not say.
const USUAL_BASES: [&str; 3] = ["HEAD", "main", "master"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// The commit that holds the files. It may exist only in the simulation.
    pub commit: String,
    /// The commit that the new work builds on. `None` if the whole history is new.
    pub base: Option<String>,
    /// The files that the new commits change, from the top of the work tree. A merge brings others' files too.
    pub changed: BTreeSet<BString>,
}

/// The commit at HEAD. `None` if it changes no file.
pub(super) fn of_last_commit(git: &WorkTree) -> Result<Option<Content>> {
    let commit = git.line(["rev-parse", "HEAD"])?;
    let changed = changed_files(git, &["--max-count=1", &commit])?;
    let base = git.commit_named("HEAD^")?;
    Ok((!changed.is_empty()).then_some(Content { commit, base, changed }))
}

/// The content of a push, for each reference that would gain commits. The remote is not asked: it is taken to be as
/// last fetched.
pub(super) fn of_push(git: &WorkTree, request: &PushRequest) -> Result<Vec<Content>> {
    let remote = match &request.remote {
        Some(remote) => remote.clone(),
        None => default_remote(git)?,
    };
    let refspecs =
        if request.refspecs.is_empty() { default_refspecs(git, &remote)? } else { request.refspecs.clone() };
    let mut contents = Vec::new();
    for refspec in &refspecs {
        for (source, target) in expand_refspec(git, refspec.trim_start_matches('+'), &remote)? {
            let commit = existing_commit(git, &source)?;
            let present = git.commit_named(&format!("refs/remotes/{remote}/{target}"))?;
            // A topic branch merges in what others have pushed. The main branch answers for all that it gains.
            let mut content = None;
            if present.is_none() || !is_main_branch(git, &remote, &target) {
                content = content_beyond(git, &commit, &format!("--remotes={remote}"))?;
            }
            // Commits that the remote has on one branch are still new to another.
            if let (None, Some(present)) = (&content, &present) {
                content = content_beyond(git, &commit, present)?;
            }
            contents.extend(content);
        }
    }
    Ok(contents)
}

fn is_main_branch(git: &WorkTree, remote: &str, branch: &str) -> bool {
    let default = || git.line(["symbolic-ref", "--quiet", &format!("refs/remotes/{remote}/HEAD")]);
    USUAL_BASES.contains(&branch)
        || default().is_ok_and(|name| name == format!("refs/remotes/{remote}/{branch}"))
}

/// All that the branch adds to its base, whether or not it has been pushed.
pub(super) fn of_pull_request(
    git: &WorkTree,
    head: Option<&str>,
    base: Option<&str>,
) -> Result<Option<Content>> {
    // A head may be written `owner:branch`.
    let head = head.and_then(|head| head.rsplit(':').next()).unwrap_or("HEAD");
    let remote = default_remote(git)?;
    let commit = match git.commit_named(head)? {
        Some(commit) => commit,
        None => existing_commit(git, &format!("refs/remotes/{remote}/{head}"))?,
    };
    let bases = base.map_or(USUAL_BASES.to_vec(), |base| vec![base]);
    for base in bases {
        if let Some(base) = git.commit_named(&format!("refs/remotes/{remote}/{base}"))? {
            return content_beyond(git, &commit, &base);
        }
    }
    let changed = changed_files(git, &[&commit])?;
    Ok(Some(Content { commit, base: None, changed }))
}

fn existing_commit(git: &WorkTree, name: &str) -> Result<String> {
    git.commit_named(name)?.ok_or_else(|| Error::Refused(format!("`{name}` is not a commit")))
}

/// What `commit` has and `known` lacks. `known` is a commit, or an option of `git rev-list` that selects some.
fn content_beyond(git: &WorkTree, commit: &str, known: &str) -> Result<Option<Content>> {
    let listed = git.lines(["rev-list", "--boundary", "--topo-order", commit, "--not", known, "--"])?;
    if listed.is_empty() {
        return Ok(None);
    }
    let boundary: Vec<&str> = listed.iter().filter_map(|line| line.strip_prefix('-')).collect();
    let base = match boundary[..] {
        [] => None,
        [only] => Some(only.to_owned()),
        _ => git.lines(["merge-base", "--independent"].into_iter().chain(boundary))?.into_iter().next(),
    };
    let changed = changed_files(git, &[commit, "--not", known])?;
    Ok(Some(Content { commit: commit.to_owned(), base, changed }))
}

/// A merge changes the files in which it differs from all of its parents.
fn changed_files(git: &WorkTree, commits: &[&str]) -> Result<BTreeSet<BString>> {
    let ids = git.run_with_input(["rev-list"].iter().chain(commits).chain(&["--"]).copied(), Vec::new())?;
    let options = ["diff-tree", "--stdin", "--root", "-r", "-c", "-z", "--name-only", "--no-commit-id"];
    let names = git.run_with_input(options, ids)?;
    Ok(names.split_str("\0").filter(|name| !name.is_empty()).map(BString::from).collect())
}

/// All the values of a setting.
fn setting(git: &WorkTree, key: &str) -> Result<Vec<String>> {
    match git.lines(["config", "--get-all", key]) {
        Err(Error::Refused(_)) => Ok(Vec::new()),
        values => values,
    }
}

fn default_remote(git: &WorkTree) -> Result<String> {
    let branch = git.branch().unwrap_or_default();
    for key in
        [&format!("branch.{branch}.pushRemote"), "remote.pushDefault", &format!("branch.{branch}.remote")]
    {
        if let Some(remote) = setting(git, key)?.pop() {
            return Ok(remote);
        }
    }
    let remotes = git.lines(["remote"])?;
    Ok(if let [only] = &remotes[..] { only.clone() } else { "origin".to_owned() })
}

fn default_refspecs(git: &WorkTree, remote: &str) -> Result<Vec<String>> {
    let configured = setting(git, &format!("remote.{remote}.push"))?;
    if !configured.is_empty() {
        return Ok(configured);
    }
    let is_mirror =
        setting(git, &format!("remote.{remote}.mirror"))?.pop().is_some_and(|value| value == "true");
    let refspec = match setting(git, "push.default")?.pop().as_deref() {
        _ if is_mirror => "refs/*".to_owned(),
        Some("matching") => ":".to_owned(),
        Some("upstream" | "tracking") => {
            let upstream = setting(git, &format!("branch.{}.merge", git.branch().unwrap_or_default()))?.pop();
            format!("HEAD:{}", upstream.as_deref().unwrap_or("HEAD"))
        }
        _ => "HEAD".to_owned(),
    };
    Ok(vec![refspec])
}

/// Each source of a refspec, with the name of the branch that it goes to. A deletion has none.
fn expand_refspec(git: &WorkTree, refspec: &str, remote: &str) -> Result<Vec<(String, String)>> {
    let branch_of = |name: &str| match name {
        "HEAD" | "@" => git.branch().unwrap_or_default(),
        _ => name.trim_start_matches("refs/heads/").to_owned(),
    };
    let (source, target) = refspec.split_once(':').unwrap_or((refspec, refspec));
    if refspec != ":" && !source.contains('*') {
        let sends_nothing = source.is_empty() || source.starts_with('^');
        return Ok(if sends_nothing { Vec::new() } else { vec![(source.to_owned(), branch_of(target))] });
    }
    let references = git.lines(["for-each-ref", "--format=%(refname)"])?;
    let is_selected = |name: &&String| match source.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        // A bare colon means the branches that both sides have.
        None => name
            .strip_prefix("refs/heads/")
            .is_some_and(|branch| references.contains(&format!("refs/remotes/{remote}/{branch}"))),
    };
    // Of many tags, most are on the remote already. One git command here saves several for each tag.
    let unpushed = git.lines(["rev-list", "--all", "--not", &format!("--remotes={remote}"), "--"])?;
    let unpushed: BTreeSet<String> = unpushed.into_iter().collect();
    let tags =
        git.lines(["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)", "refs/tags"])?;
    let old_tags: BTreeSet<&str> = tags
        .iter()
        .filter(|line| !line.split(' ').any(|id| unpushed.contains(id)))
        .filter_map(|line| line.split(' ').next())
        .collect();
    let selected = references.iter().filter(is_selected).filter(|name| !old_tags.contains(name.as_str()));
    Ok(selected.map(|name| (name.clone(), branch_of(name))).collect())
}
