//! Checks whether the files have changed since an audit passed. Only names and contents count, so committing them is
//! not a change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ccaudit_git::{Base, Tree, TreePath, Version};
use ccaudit_sys::files;
use ccaudit_trail::Damage;
use ccaudit_trail::entry::{TreeState, Verdict};
use ccaudit_trail::review::{Judgement, Pass, Session, abbreviated_list};

use super::changes::is_touched_since;
use crate::{environment, state};

/// Returns the digest of the files, for the trail. After a pass it also saves their ids, so that a review can name
/// the files that change later.
pub(crate) fn record(tree: &Tree, has_passed: bool) -> TreeState {
    let sha256 = tree.digest().inspect_err(|error| log::debug!("{error}")).ok();
    let listing = sha256.as_deref().filter(|_| has_passed).and_then(listing_file);
    if let Some(file) = listing.filter(|file| !file.exists())
        && let Ok(Ok(bytes)) = listing_of(tree).map(|listing| serde_json::to_vec(&listing))
        && let Some(folder) = file.parent()
    {
        let _ = files::create_private_dir(folder).and_then(|()| files::write_private(&file, &bytes));
    }
    TreeState { path: tree.root.to_string_lossy().into_owned(), sha256 }
}

fn listing_file(sha256: &str) -> Option<PathBuf> {
    state::file("passes", sha256, "json").ok()
}

/// The commit and the ids of the uncommitted files. It holds no file contents.
fn listing_of(tree: &Tree) -> ccaudit_git::Result<Base> {
    let head = tree.git.as_ref().and_then(ccaudit_git::WorkTree::head_if_known);
    let (changes, snapshot) = (tree.changes(Base::at(head))?, tree.snapshot()?);
    let mut listing = changes.base;
    for change in changes.files {
        let version = snapshot.get(&change.path).map(Version::of);
        listing.uncommitted.insert(TreePath(change.path), version);
    }
    Ok(listing)
}

/// Gives sessions their verdicts, with the files as they are now. It reads each work tree once.
pub(crate) struct Judge<'a> {
    damages: &'a [Damage],
    /// The file that the review is written to. It does not count as a change to the project.
    output: PathBuf,
    trees: HashMap<String, Tree>,
}

impl<'a> Judge<'a> {
    /// Without `output`, the review goes to standard output, for which the shell may have made a file.
    pub(crate) fn new(damages: &'a [Damage], output: Option<&Path>) -> Self {
        let output = files::real_path(output.unwrap_or(Path::new("/dev/stdout")));
        Self { damages, output, trees: HashMap::new() }
    }

    pub(crate) fn session(&mut self, session: &Session) -> Judgement {
        let mut judgement = session.judge(|pass| self.differences(session, pass));
        // An entry's file is named after its session.
        let is_damaged =
            self.damages.iter().any(|damage| damage.place.contains(&format!("__{}", session.id)));
        if judgement.verdict == Verdict::Passed && is_damaged {
            judgement.verdict = Verdict::Doubtful;
            judgement.reasons.push("some of the session's entries cannot be read".to_owned());
        }
        judgement
    }

    /// Describes how the files differ from those that passed.
    fn differences(&mut self, session: &Session, pass: &Pass) -> Vec<String> {
        if pass.trees.is_empty() {
            return Vec::from_iter(differences_in_written(session, pass));
        }
        pass.trees.iter().filter_map(|state| self.difference(state)).collect()
    }

    fn difference(&mut self, TreeState { path, sha256 }: &TreeState) -> Option<String> {
        let Some(passed) = sha256 else {
            return Some(format!(
                "the files in {path} could not be read at the pass, so they cannot be compared"
            ));
        };
        if !Path::new(path).is_dir() {
            return Some(format!("{path}, where the audit passed, is gone"));
        }
        let new_tree = || Tree::new(Path::new(path), environment::cache_dir().as_deref());
        let tree = self.trees.entry(path.clone()).or_insert_with(new_tree);
        let snapshot = match tree.snapshot() {
            Ok(snapshot) => snapshot,
            Err(error) => {
                return Some(format!(
                    "the files in {path} cannot be compared with those that passed: {error}"
                ));
            }
        };
        let output = self.output.strip_prefix(&tree.top).ok().map(ccaudit_git::slashed);
        let is_not_output = |file: &[u8]| output.as_ref().is_none_or(|output| output != file);
        if snapshot.digest(|_| true) == *passed
            || output.is_some() && snapshot.digest(is_not_output) == *passed
        {
            return None;
        }
        let listing = listing_file(passed).and_then(|file| state::read_json(&file));
        let changes =
            listing.and_then(|listing| tree.changes(listing).ok()).map(|it| it.files).unwrap_or_default();
        let names: Vec<String> =
            changes.iter().filter(|it| is_not_output(&it.path)).map(|it| it.path.to_string()).collect();
        Some(if names.is_empty() {
            format!("the files in {path} are no longer those that passed")
        } else {
            format!("files have changed since the pass: {}", abbreviated_list(&names))
        })
    }
}

/// Version 0.1 noted nothing at a pass, so only the files that the agent's tools wrote can be compared.
fn differences_in_written(session: &Session, pass: &Pass) -> Option<String> {
    let changed = session.files.written.values().filter(|file| {
        let place = Path::new(&file.path);
        is_touched_since(place, super::system_time(pass.time))
            && ccaudit_sys::hash::of_file(place).ok() != file.sha256
    });
    let names: Vec<String> = changed.map(|file| file.path.clone()).collect();
    (!names.is_empty()).then(|| format!("files have changed since the pass: {}", abbreviated_list(&names)))
}
