//! Checks whether the files have changed since an audit passed. Only names and contents count, so committing them is
//! not a change.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use ccaudit_git::{Base, Tree, TreePath, Version};
use ccaudit_sys::files;
use ccaudit_trail::Damage;
use ccaudit_trail::entry::{TreeState, Verdict};
use ccaudit_trail::review::{Judgement, Pass, Session, abbreviated_list};

use super::changes::is_touched_since;
use crate::{environment, state};

/// A tree keeps the list of each commit that it is compared with, so it is replaced after this many comparisons.
const MAX_USES_OF_TREE: usize = 8;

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

/// Gives sessions their verdicts, with the files as they are now.
pub(crate) struct Judge<'a> {
    /// What follows `__` in the names of damaged entries, which is where an entry's name has its session.
    damaged_sessions: BTreeSet<&'a str>,
    /// The file that the review is written to. It does not count as a change to the project.
    output: PathBuf,
    /// The digests of each work tree's files, with and without `output`, or why they cannot be read.
    digests: HashMap<String, Result<[String; 2], String>>,
    /// Only one tree is kept, since a report may cover any number of projects.
    open_tree: Option<OpenTree>,
}

struct OpenTree {
    path: String,
    tree: Tree,
    uses: usize,
}

impl<'a> Judge<'a> {
    /// Without `output`, the review goes to standard output, for which the shell may have made a file.
    pub(crate) fn new(damages: &'a [Damage], output: Option<&Path>) -> Self {
        let output = files::real_path(output.unwrap_or(Path::new("/dev/stdout")));
        let places = damages.iter().map(|damage| &damage.place);
        let damaged_sessions = places
            .flat_map(|place| place.match_indices("__").map(|(at, mark)| &place[at + mark.len()..]))
            .collect();
        Self { damaged_sessions, output, digests: HashMap::new(), open_tree: None }
    }

    pub(crate) fn session(&mut self, session: &Session) -> Judgement {
        let mut judgement = session.judge(|pass| self.differences(session, pass));
        let mut from_id =
            self.damaged_sessions.range::<str, _>((Bound::Included(&*session.id), Bound::Unbounded));
        let is_damaged = from_id.next().is_some_and(|name| name.starts_with(&session.id));
        if judgement.verdict == Verdict::Passed && is_damaged {
            judgement.verdict = Verdict::Doubtful;
            judgement.reasons.push("some of the session's entries cannot be read".to_owned());
        }
        // The verdict comes from the entries that sort last, which may not be the ones that were written last.
        let present = super::end_of_present();
        if session.started <= Some(present) && session.last_active > Some(present) {
            if judgement.verdict == Verdict::Passed {
                judgement.verdict = Verdict::Doubtful;
            }
            let reason =
                "some of the session's entries are dated in the future, so its last turn is not known";
            judgement.reasons.push(reason.to_owned());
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
        if !self.digests.contains_key(path) {
            let (tree, is_not_output) = self.tree(path);
            let digests = tree.snapshot().map(|files| [files.digest(|_| true), files.digest(is_not_output)]);
            self.digests.insert(path.clone(), digests.map_err(|error| error.to_string()));
        }
        match &self.digests[path] {
            Ok(digests) if digests.contains(passed) => return None,
            Ok(_) => {}
            Err(error) => {
                return Some(format!(
                    "the files in {path} cannot be compared with those that passed: {error}"
                ));
            }
        }
        let mut names: Vec<String> = Vec::new();
        if let Some(listing) = listing_file(passed).and_then(|file| state::read_json(&file)) {
            let (tree, is_not_output) = self.tree(path);
            let changes = tree.changes(listing).map(|problem| problem.files).unwrap_or_default();
            names.extend(
                changes
                    .iter()
                    .filter(|change| is_not_output(&change.path))
                    .map(|change| change.path.to_string()),
            );
        }
        Some(if names.is_empty() {
            format!("the files in {path} are no longer those that passed")
        } else {
            format!("files have changed since the pass: {}", abbreviated_list(&names))
        })
    }

    /// The work tree at `path`, and a test for whether a file in it is not the output.
    fn tree(&mut self, path: &str) -> (&Tree, impl Fn(&[u8]) -> bool + use<>) {
        self.open_tree.take_if(|open| open.path != path || open.uses == MAX_USES_OF_TREE);
        let open = self.open_tree.get_or_insert_with(|| {
            let tree = Tree::new(Path::new(path), environment::cache_dir().as_deref());
            OpenTree { path: path.to_owned(), tree, uses: 0 }
        });
        open.uses += 1;
        let output = self.output.strip_prefix(&open.tree.top).ok().map(ccaudit_git::slashed);
        (&open.tree, move |file: &[u8]| output.as_ref().is_none_or(|output| output != file))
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
