use std::time::Duration;

use crate::WorkTree;
use crate::ask::ask_within;

/// A prompt waits for this answer.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    pub author: String,
    /// The author's, in ISO 8601.
    pub date: String,
}

impl WorkTree {
    /// `None` if git cannot say at once, and `Some(None)` before the first commit.
    pub fn last_commit(&self) -> Option<Option<Commit>> {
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
        let fields: Vec<String> = output.trim_end().split('\0').map(str::to_owned).collect();
        Some(fields.try_into().ok().map(|[hash, subject, author, date]: [String; 4]| Commit {
            hash,
            subject,
            author,
            date,
        }))
    }
}
