//! Files' exact bytes, under the names that git gives them.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;

use bstr::ByteSlice;

use crate::contents::parse_id;
use crate::{Error, ObjectId, Result, WorkTree, process};

impl WorkTree {
    /// HEAD's commit. Git is started only if no plain file names it. `None` if there is none, or git cannot say.
    pub fn head_if_known(&self) -> Option<String> {
        self.loose_head().or_else(|| self.head().ok()?)
    }

    /// The contents that a commit of this repository holds. Submodules are left out.
    pub fn blobs_in(&self, commit: &str) -> Result<HashSet<ObjectId>> {
        let listing = self.run(["ls-tree", "-r", "-z", "--full-tree", commit])?;
        Ok(listing.split_str("\0").filter_map(|line| parse_id(line.split_str(" ").nth(2)?)).collect())
    }

    /// Hands each of these contents to `take` as a stream, and skips any that git no longer has.
    pub fn read_blobs(
        &self,
        ids: &[ObjectId],
        mut take: impl FnMut(ObjectId, &mut dyn Read) -> io::Result<()>,
    ) -> Result<()> {
        let mut git = process::command(&self.top);
        // A partial clone would otherwise fetch what it lacks, and write it to `.git`. A git that is too old for
        // the first variable is left with no protocol to fetch by.
        git.args(["cat-file", "--batch=%(objectsize)"]);
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().map_err(Error::CannotStart)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut requests, replies) = pipes.ok_or_else(|| io::Error::other("git has no pipes"))?;
        let mut replies = BufReader::new(replies);
        let read_one = |id: &ObjectId| -> io::Result<()> {
            let name: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
            requests.write_all(format!("{name}\n").as_bytes())?;
            let mut header = String::new();
            replies.read_line(&mut header)?;
            if let Ok(length) = header.trim_end().parse() {
                let mut content = replies.by_ref().take(length);
                take(*id, &mut content)?;
                io::copy(&mut content, &mut io::sink())?;
                replies.read_line(&mut header)?;
            }
            Ok(())
        };
        let result = ids.iter().try_for_each(read_one);
        drop((requests, replies));
        child.wait()?;
        Ok(result?)
    }
}
