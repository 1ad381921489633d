//! Verdicts by content. A stale pass is the worst fault here, so whatever is in doubt is not kept.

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
/// An alias such as `haiku` comes to mean a newer model.
const LIFETIME: Duration = Duration::from_hours(30 * 24);

#[derive(Serialize, Deserialize)]
struct Entry {
    verdict: Value,
    /// An entry from before modes and links were traced has no such field, and so is not used.
    traced: Vec<(Input, String)>,
}

/// The place for the verdict on one question about the files as they were when it was made.
pub(super) struct Slot {
    file: PathBuf,
    question: String,
}

/// How things stood when a judge began.
pub(super) struct Outset {
    time: SystemTime,
    digests: [(Input, Option<String>); 2],
}

impl Slot {
    /// `question` is a digest of all that the judge is given.
    pub(super) fn new(question: String, check: &Check, context: &Context) -> Option<Self> {
        let folder = context.cache_dir.as_ref().filter(|_| check.is_cacheable)?.join("verdicts");
        let snapshot = context.tree.snapshot().inspect_err(|error| log::debug!("no cache: {error}")).ok()?;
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
        let entry: Entry = serde_json::from_slice(&std::fs::read(&self.file).ok()?).ok()?;
        let changed =
            entry.traced.iter().find(|(input, digest)| input.digest(context, None).as_ref() != Some(digest));
        changed
            .inspect(|(input, _)| log::debug!("a cached verdict is out of date: {input:?}"))
            .is_none()
            .then_some(entry.verdict)
    }

    /// Keeps the verdict, unless something that it rests on changed while the judge was at work.
    pub(super) fn keep(
        &self,
        verdict: Value,
        looks: &[ToolUse],
        outset: &Outset,
        check: &Check,
        context: &Context,
    ) -> Option<()> {
        let mut inputs = inputs::of(looks, &check.cwd)?;
        inputs.extend(check.requires_transcript.then_some(Input::Session));
        context.tree.forget();
        Self::new(self.question.clone(), check, context).filter(|now| now.file == self.file)?;
        let digests = inputs.into_iter().map(|input| {
            let digest = input.digest(context, Some(outset.time))?;
            let is_same =
                outset.digests.iter().all(|(it, earlier)| *it != input || earlier.as_ref() == Some(&digest));
            is_same.then_some((input, digest))
        });
        let entry = serde_json::to_vec(&Entry { verdict, traced: digests.collect::<Option<_>>()? }).ok()?;
        (entry.len() <= MAX_ENTRY_BYTES).then(|| files::replace_private(&self.file, &entry).ok())??;
        self.file.parent().map(|folder| files::keep_newest(folder, MAX_ENTRIES))
    }
}

impl Outset {
    pub(super) fn now(context: &Context) -> Self {
        let digests = [Input::Tree, Input::History].map(|input| (input.clone(), input.digest(context, None)));
        Self { time: SystemTime::now(), digests }
    }
}
