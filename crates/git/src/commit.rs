use std::path::Path;
use std::time::Duration;

use ccaudit_sys::files;

use crate::ask::run;
use crate::{Error, Result, WorkTree};

/// A prompt waits for this answer.
const PATIENCE: Duration = Duration::from_millis(500);
const MAX_REMEMBERED: usize = 100;

#[derive(Clone, Debug)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    pub author: String,
    /// The author's, in ISO 8601.
    pub date: String,
}

impl WorkTree {
    /// Whether git refuses this repository because another user owns it. We never overrule that, since the
    /// repository's settings can name programs for git to run.
    pub fn is_refused_for_its_owner(&self) -> bool {
        // The name of the setting is in git's complaint in every language.
        matches!(self.run(["rev-parse", "--git-dir"]), Err(Error::Refused(text)) if text.contains("safe.directory"))
    }

    /// It fails if git cannot say at once, and is `None` before the first commit. A commit never changes, so what
    /// git says of it is kept in `memo_dir`, which spares most events the start of git.
    pub fn last_commit(&self, memo_dir: Option<&Path>) -> Result<Option<Commit>> {
        let memo = |hash: &str| Some(memo_dir?.join(hash));
        let read_memo = |hash: &str| {
            String::from_utf8(ccaudit_sys::files::read_regular(&memo(hash)?, 16 << 20).ok()?).ok()
        };
        let remembered = self.loose_head().and_then(|hash| parse(&read_memo(&hash)?));
        if remembered.is_some() {
            return Ok(remembered);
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
        let output = run(PATIENCE, &self.top, arguments, Vec::new())?;
        let output = String::from_utf8_lossy(&output);
        let commit = parse(&output);
        if let Some((file, folder)) =
            commit.as_ref().and_then(|it| memo(&it.hash)).filter(|it| !it.exists()).zip(memo_dir)
        {
            let _ = files::replace_private(&file, output.as_bytes());
            files::keep_newest(folder, MAX_REMEMBERED);
        }
        Ok(commit)
    }
}

fn parse(output: &str) -> Option<Commit> {
    let fields: Vec<String> = output.trim_end().split('\0').map(str::to_owned).collect();
    let [hash, subject, author, date] = fields.try_into().ok()?;
    Some(Commit { hash, subject, author, date })
}
