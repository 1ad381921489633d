//! Caches a shell check's last pass, which is reused while the check and its `inputs` are unchanged.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use ccaudit_sys::files;
use ccaudit_sys::hash::{self, Hasher};
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use crate::plan::Check;
use crate::{Context, Outcome, Paths, Verdict, script_text};

const MAX_ENTRIES: usize = 2_000;
/// A larger file in the cache counts as missing.
const MAX_ENTRY_BYTES: u64 = 16 << 20;
/// A pass expires, because the tools that a check runs get updated and are not among its inputs.
const LIFETIME: Duration = Duration::from_hours(7 * 24);
/// A script with one of these words depends on the list of changes, and not only on the files.
const READS_CHANGES: [&str; 3] = ["CCAUDIT_CHANGED_", "CCAUDIT_DELETED_", "CCAUDIT_BASE"];
/// A script with one of these words may read the hook's payload.
const READS_PAYLOAD: [&str; 6] = ["stdin", "$(cat)", "jq ", "read ", "tool_input", "tool_response"];

#[derive(Serialize, Deserialize)]
struct Entry {
    key: String,
    /// A digest of the changed inputs, for a run about changes. The check may have looked at no others.
    scope: Option<String>,
    tests_run: Option<usize>,
}

/// The cache file for one check's pass, and the state of its inputs before it ran.
pub(crate) struct LastPass {
    file: PathBuf,
    key: String,
    scope: Option<String>,
    inputs: Inputs,
}

impl LastPass {
    /// `None` for a check whose pass is never reused. An error says why this one's cannot be.
    pub(crate) fn of(check: &Check, context: &Context) -> io::Result<Option<Self>> {
        // The file is used even with `--no-cache`, so that a failure removes the pass that it contradicts.
        let folder = context.tree.cache_dir().filter(|_| check.is_cacheable);
        let Some((globs, folder)) = check.inputs.as_ref().zip(folder) else { return Ok(None) };
        let commands = script_text::commands_of(check);
        if check.requires_transcript || commands.contains("CCAUDIT_TRANSCRIPT") {
            return Err(io::Error::other("it reads the transcript"));
        }
        let inputs = Inputs::read(globs, check, context)?;
        let name = hash::of(format!("{:?}", (&context.tree.root, &check.id, &check.cwd)).as_bytes());
        Ok(Some(Self {
            file: folder.join(format!("passes/{name}.json")),
            key: key(check, &commands, &inputs, context),
            scope: scope(globs, check, context),
            inputs,
        }))
    }

    pub(crate) fn reuse(&self, context: &Context) -> Option<Outcome> {
        if context.cache_dir.is_none() || !files::is_fresh(&self.file, LIFETIME) {
            return None;
        }
        let entry = self.entry().filter(|entry| entry.scope.is_none() || entry.scope == self.scope)?;
        Some(Outcome::Pass(Verdict { tests_run: entry.tests_run, ..Verdict::default() }))
    }

    /// Stores a pass if its inputs did not change during the run, and removes a stored pass after any other outcome.
    pub(crate) fn record(&self, outcome: &Outcome, check: &Check, context: &Context) -> io::Result<()> {
        let verdict = match outcome {
            // With known findings, the command failed and only the baseline made a pass of it.
            Outcome::Pass(verdict) if verdict.known == 0 => verdict,
            _ if self.entry().is_some() => return files::remove_if_present(&self.file),
            _ => return Ok(()),
        };
        if !Self::of(check, context)?.is_some_and(|now| now.key == self.key && now.inputs == self.inputs) {
            return Err(io::Error::other("its `inputs` changed while it ran"));
        }
        let entry = Entry { key: self.key.clone(), scope: self.scope.clone(), tests_run: verdict.tests_run };
        files::replace_private(&self.file, &serde_json::to_vec(&entry)?)?;
        if let Some(folder) = self.file.parent() {
            files::keep_newest(folder, MAX_ENTRIES);
        }
        Ok(())
    }

    /// The stored pass, if it is about the same check and the same files.
    fn entry(&self) -> Option<Entry> {
        let entry: Entry =
            serde_json::from_slice(&files::read_regular(&self.file, MAX_ENTRY_BYTES).ok()?).ok()?;
        (entry.key == self.key).then_some(entry)
    }
}

/// `commands` has the check's lines, and those of the scripts that it calls.
fn key(check: &Check, commands: &str, inputs: &Inputs, context: &Context) -> String {
    let globs = [&check.inputs, &check.paths].map(|globs| globs.as_ref().map(|paths| &paths.written));
    let settings = (globs, check.timeout, &check.report, &check.package, &context.caller.variables);
    let mut key = Hasher::default();
    key.add(env!("CARGO_PKG_VERSION")).add(check.script()).add(commands).add(format!("{settings:?}"));
    key.add(&inputs.contents);
    let mentions = |words: &[&str]| words.iter().any(|word| commands.contains(word));
    if mentions(&READS_CHANGES) {
        key.add(format!("{:?}", context.changes.map(|changes| &changes.base.commit)));
        for change in context.changes_for(check).unwrap_or_default() {
            key.add(&change.path).add([u8::from(change.is_deleted)]);
        }
    }
    if let Some(hook) = context.hook.filter(|_| mentions(&READS_PAYLOAD)) {
        key.add(&hook.payload);
    }
    key.finish()
}

fn scope(globs: &Paths, check: &Check, context: &Context) -> Option<String> {
    let (prefix, mut digest) = (context.tree.root_prefix() + &check.package, Hasher::default());
    for change in context.changes_for(check)?.iter().filter(|change| globs.covers(&prefix, &change.path)) {
        digest.add(&change.path);
    }
    Some(digest.finish())
}
