//! Finds which lines of a changed file are new, as a diff with rename detection does.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use bstr::{BStr, ByteSlice};
use ccaudit_git::{Change, Changes, Tree, shared_percent};
use similar::{Algorithm, DiffOp};

use super::files::text_of;

/// After this time a diff is only approximate, and more lines count as added.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);
/// Git's own limit and threshold for renames with edits.
const MAX_COMPARED_FILES: usize = 1_000;
const MIN_SHARED_PERCENT: usize = 50;
/// Past this, only renames without edits are found.
const MAX_COMPARED_BYTES: usize = 32 << 20;

/// The earlier texts of changed files. An unavailable text counts as empty, so that no added line is missed.
pub(super) struct EarlierTexts<'a> {
    changes: &'a Changes,
    tree: &'a Tree,
    /// The deleted files that no new file has been paired with. Their texts are read when first needed.
    deleted: Option<Vec<(&'a Change, Option<String>)>>,
}

impl<'a> EarlierTexts<'a> {
    pub(super) fn new(changes: &'a Changes, tree: &'a Tree) -> Self {
        Self { changes, tree, deleted: None }
    }

    /// Returns those of the `wanted` line indexes whose lines the file had before.
    pub(super) fn unchanged(&mut self, path: &BStr, text: &str, wanted: &[usize]) -> HashSet<usize> {
        let earlier = match self.changes.get(path) {
            Some(change) if change.before.is_some() => self.text_before(change).map(|text| (change, text)),
            _ => self.take_renamed(path, text),
        };
        let Some((change, before)) = earlier else { return HashSet::new() };
        // A session stores the text of an uncommitted file redacted, so the current text must be redacted too.
        let is_redacted = change.before.as_ref().is_some_and(|version| version.text.is_some());
        let redacted = if is_redacted { ccaudit_secrets::redact(text) } else { None };
        let text = redacted.as_ref().map_or(text, |redacted| &redacted.text);
        unchanged_lines(before.trim_start_matches('\u{feff}'), text, wanted)
    }

    fn text_before(&self, change: &Change) -> Option<String> {
        let version = change.before.as_ref()?;
        let mut text = version.text.clone();
        if let (None, Some(git)) = (&text, &self.tree.git) {
            let read = git.read_blobs(&[version.id], |_, content| {
                text = text_of(content, 0)?;
                Ok(())
            });
            if let Err(error) = read {
                log::debug!("all of {} counts as added: {error}", change.path);
            }
        }
        // A submodule keeps its contents apart.
        text.or_else(|| self.changes.earlier_texts(self.tree, &[change]).next()?)
    }

    /// The deleted file that a new one was renamed from. Each is used once, because a copy is not a rename.
    fn take_renamed(&mut self, path: &BStr, text: &str) -> Option<(&'a Change, String)> {
        let (changes, tree) = (self.changes, self.tree);
        let deleted = self.deleted.get_or_insert_with(|| {
            let files: Vec<&Change> = changes.files.iter().filter(|change| change.is_deleted).collect();
            let (mut texts, mut bytes) = (Vec::new(), 0);
            for text in changes.earlier_texts(tree, &files[..files.len().min(MAX_COMPARED_FILES)]) {
                bytes += text.as_ref().map_or(0, String::len);
                if bytes > MAX_COMPARED_BYTES {
                    break;
                }
                texts.push(text);
            }
            files.into_iter().zip(texts.into_iter().chain(std::iter::repeat(None))).collect()
        });
        let id = tree.snapshot().ok()?.get(path)?.id;
        if let Some(index) =
            deleted.iter().position(|(old, _)| old.before.as_ref().is_some_and(|version| version.id == id))
        {
            let (change, before) = deleted.swap_remove(index);
            return Some((change, before.unwrap_or_else(|| text.to_owned())));
        }
        let scored = deleted.iter().enumerate().filter_map(|(index, (old, before))| {
            let has_same_name = old.path.rsplit_str("/").next() == path.rsplit_str("/").next();
            Some((shared_percent(before.as_ref()?.as_bytes(), text.as_bytes()), has_same_name, index))
        });
        let (.., index) = scored.max().filter(|(percent, ..)| *percent >= MIN_SHARED_PERCENT)?;
        let (change, before) = deleted.swap_remove(index);
        Some((change, before?))
    }
}

fn unchanged_lines(before: &str, now: &str, wanted: &[usize]) -> HashSet<usize> {
    // Lines are compared by number, and those that only one side has are left out, which makes most diffs tiny.
    let numbers: HashMap<&str, usize> = before.lines().zip(0..).collect();
    let (indexes, new): (Vec<usize>, Vec<usize>) =
        now.lines().enumerate().filter_map(|(index, line)| Some((index, *numbers.get(line)?))).unzip();
    if !wanted.iter().any(|index| indexes.binary_search(index).is_ok()) {
        return HashSet::new();
    }
    let kept: HashSet<usize> = new.iter().copied().collect();
    let old: Vec<usize> =
        before.lines().map(|line| numbers[line]).filter(|number| kept.contains(number)).collect();
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let equal = steps.iter().filter(|step| matches!(step, DiffOp::Equal { .. })).flat_map(DiffOp::new_range);
    equal.map(|position| indexes[position]).filter(|index| wanted.binary_search(index).is_ok()).collect()
}
