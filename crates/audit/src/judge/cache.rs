//! Caches verdicts by the content that they depend on. A stale pass would be worst, so in doubt nothing is cached.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use ccaudit_agent::judge::ToolUse;
use ccaudit_sys::files;
use ccaudit_sys::hash::Hasher;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::inputs::{self, Input};
use crate::Context;
use crate::plan::Check;

const MAX_ENTRIES: usize = 2_000;
const MAX_ENTRY_BYTES: usize = 128 << 10;
/// Entries expire, because an alias such as `haiku` comes to mean a newer model.
const LIFETIME: Duration = Duration::from_hours(30 * 24);

#[derive(Serialize, Deserialize)]
struct Entry {
    verdict: Value,
    /// Each input that the judge read, with its digest. An older entry lacks this field, and so is not used.
    traced: Vec<(Input, String)>,
}

/// The cache file for one question about one state of the files.
pub(super) struct CacheSlot {
    file: PathBuf,
    question: String,
}

/// The time, files and history when a judge started.
pub(super) struct StateAtStart {
    time: SystemTime,
    digests: [(Input, Option<String>); 2],
}

impl CacheSlot {
    /// `question` is a digest of all that the judge is given.
    pub(super) fn new(question: String, check: &Check, context: &Context) -> Option<Self> {
        let folder = context.cache_dir.as_ref().filter(|_| check.is_cacheable)?.join("verdicts");
        let snapshot = match context.tree.snapshot() {
            Ok(snapshot) => snapshot,
            Err(error) => {
                log::debug!("no cache: {error}");
                return None;
            }
        };
        let prefix = context.tree.root_prefix() + &check.package;
        let files =
            snapshot.digest(|path| check.paths.as_ref().is_none_or(|paths| paths.covers(&prefix, path)));
        let mut key = Hasher::default();
        key.add(&question).add(files);
        Some(Self { file: folder.join(format!("{}.json", key.finish())), question })
    }

    pub(super) fn verdict(&self, context: &Context) -> Option<Value> {
        if !files::is_fresh(&self.file, LIFETIME) {
            return None;
        }
        let entry: Entry =
            serde_json::from_slice(&files::read_regular(&self.file, MAX_ENTRY_BYTES as u64).ok()?).ok()?;
        for (input, digest) in &entry.traced {
            if input.digest(context, None).as_ref() != Some(digest) {
                log::debug!("a cached verdict is out of date: {input:?}");
                return None;
            }
        }
        Some(entry.verdict)
    }

    /// Stores the verdict. Returns `None` if it was not stored, such as when an input changed while the judge ran.
    pub(super) fn store(
        &self,
        verdict: Value,
        looks: &[ToolUse],
        at_start: &StateAtStart,
        check: &Check,
        context: &Context,
    ) -> Option<()> {
        let mut inputs = inputs::of(looks, &check.cwd)?;
        if check.requires_transcript {
            inputs.insert(Input::Session);
        }
        context.tree.forget();
        let current = Self::new(self.question.clone(), check, context)?;
        if current.file != self.file {
            return None;
        }
        let digests = inputs.into_iter().map(|input| {
            let digest = input.digest(context, Some(at_start.time))?;
            let is_same = at_start
                .digests
                .iter()
                .all(|(other, earlier)| *other != input || earlier.as_ref() == Some(&digest));
            is_same.then_some((input, digest))
        });
        let entry = serde_json::to_vec(&Entry { verdict, traced: digests.collect::<Option<_>>()? }).ok()?;
        if entry.len() > MAX_ENTRY_BYTES {
            return None;
        }
        files::replace_private(&self.file, &entry).ok()?;
        files::keep_newest(self.file.parent()?, MAX_ENTRIES);
        Some(())
    }
}

impl StateAtStart {
    pub(super) fn now(context: &Context) -> Self {
        let digests = [Input::Tree, Input::History].map(|input| (input.clone(), input.digest(context, None)));
        Self { time: SystemTime::now(), digests }
    }
}
