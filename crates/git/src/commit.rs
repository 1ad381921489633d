//! Reads the details of the commit at HEAD.

use std::path::Path;
use std::time::Duration;

use ccaudit_sys::files;

use crate::process::run;
use crate::work_tree::read_small_file;
use crate::{Error, Result, WorkTree};

/// Short, because the user's prompt waits for it.
const TIMEOUT: Duration = Duration::from_millis(500);
const MAX_CACHED_COMMITS: usize = 100;

#[derive(Clone, Debug)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    pub author: String,
    /// The author's date, in ISO 8601.
    pub date: String,
}

impl WorkTree {
    /// Whether git refuses this repository because another user owns it. We never overrule that, since the
    /// repository's settings can name programs for git to run.
    pub fn is_refused_for_its_owner(&self) -> bool {
        // The name of the setting is in git's message in every language.
        matches!(self.run(["rev-parse", "--git-dir"]), Err(Error::Refused(text)) if text.contains("safe.directory"))
    }

    /// The commit at HEAD, or `None` before the first commit. It fails if git does not answer quickly. A commit never
    /// changes, so the answer is kept in `cache_dir`, and most hook calls need not start git.
    pub fn last_commit(&self, cache_dir: Option<&Path>) -> Result<Option<Commit>> {
        let cached =
            cache_dir.zip(self.loose_head()).and_then(|(dir, hash)| read_small_file(&dir.join(hash)));
        if let Some(commit) = cached.as_deref().and_then(parse) {
            return Ok(Some(commit));
        }
        let format = "--format=%H%x00%s%x00%an%x00%aI";
        let arguments = [
            "log",
            "-1",
            "--ignore-missing",
            "--no-show-signature",
            "--no-use-mailmap",
            "--encoding=UTF-8",
            format,
            "HEAD",
            "--",
        ];
        let output = run(TIMEOUT, &self.top, arguments, Vec::new())?;
        let output = String::from_utf8_lossy(&output);
        let commit = parse(&output);
        if let Some((commit, dir)) = commit.as_ref().zip(cache_dir)
            && !dir.join(&commit.hash).exists()
        {
            let _ = files::replace_private(&dir.join(&commit.hash), output.as_bytes());
            files::keep_newest(dir, MAX_CACHED_COMMITS);
        }
        Ok(commit)
    }
}

fn parse(output: &str) -> Option<Commit> {
    let fields: Vec<String> = output.trim_end().split('\0').map(str::to_owned).collect();
    let [hash, subject, author, date] = fields.try_into().ok()?;
    Some(Commit { hash, subject, author, date })
}
