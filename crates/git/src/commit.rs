use std::path::Path;
use std::time::Duration;

use ccaudit_sys::files;

use crate::WorkTree;
use crate::ask::ask_within;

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
    /// `None` if git cannot say at once, and `Some(None)` before the first commit. A commit never changes, so what
    /// git says of it is kept in `memo_dir`, which spares most events the start of git.
    pub fn last_commit(&self, memo_dir: Option<&Path>) -> Option<Option<Commit>> {
        let memo = |hash: &str| Some(memo_dir?.join(hash));
        let remembered =
            self.loose_head().and_then(|hash| parse(&std::fs::read_to_string(memo(&hash)?).ok()?));
        if remembered.is_some() {
            return Some(remembered);
        }
        let format = "--format=%H%x00%s%x00%an%x00%aI";
        let arguments = [
            "log",
            "-1",
            "--ignore-missing",
            "--no-show-signature",
            "--no-mailmap",
            "--encoding=UTF-8",
            format,
            "HEAD",
            "--",
        ];
        let output = ask_within(PATIENCE, &self.top, arguments)?;
        let commit = parse(&output);
        if let Some((file, folder)) =
            commit.as_ref().and_then(|it| memo(&it.hash)).filter(|it| !it.exists()).zip(memo_dir)
        {
            let _ = files::replace_private(&file, output.as_bytes());
            files::keep_newest(folder, MAX_REMEMBERED);
        }
        Some(commit)
    }
}

fn parse(output: &str) -> Option<Commit> {
    let fields: Vec<String> = output.trim_end().split('\0').map(str::to_owned).collect();
    let [hash, subject, author, date] = fields.try_into().ok()?;
    Some(Commit { hash, subject, author, date })
}
