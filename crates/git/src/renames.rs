//! The names that files had before they were renamed. A copy is no rename.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use bstr::ByteSlice;

use crate::WorkTree;
use crate::process::run;

const TIMEOUT: Duration = Duration::from_secs(20);
/// A file that was renamed more often than this is not followed further.
const MAX_STEPS: usize = 20;
const MAX_COMPARED_BYTES: usize = 1 << 20;
const MAX_COMPARED_FILES: usize = 1_000;
const LIST_RENAMES: [&str; 4] = ["-z", "--find-renames", "--diff-filter=R", "--name-status"];

/// A file's name before and after one rename, from the top of the work tree.
struct Rename {
    old: String,
    new: String,
}

impl WorkTree {
    /// The earlier names of each of `paths` that has any, latest first. It follows renames that are
    /// committed, staged, or only made on the disk. Where git fails, fewer names are found.
    pub fn earlier_names(&self, paths: &BTreeSet<String>) -> BTreeMap<String, Vec<String>> {
        let mut names: BTreeMap<String, Vec<String>> =
            paths.iter().map(|path| (path.clone(), Vec::new())).collect();
        let oldest_names = |names: &BTreeMap<String, Vec<String>>| -> BTreeSet<String> {
            names.iter().map(|(path, earlier)| earlier.last().unwrap_or(path).clone()).collect()
        };
        let staged = self.output_or_empty(&[&["diff", "--cached"][..], &LIST_RENAMES].concat(), Vec::new());
        add_earlier_names(&mut names, &parse_renames(&staged));
        let unstaged = self.renames_on_disk(&oldest_names(&names)).unwrap_or_default();
        add_earlier_names(&mut names, &unstaged);
        let mut asked = BTreeSet::new();
        for _ in 0..MAX_STEPS {
            let wanted = &oldest_names(&names) - &asked;
            if wanted.is_empty() {
                break;
            }
            add_earlier_names(&mut names, &self.committed_renames(&wanted));
            asked.extend(wanted);
        }
        names.retain(|_, earlier| !earlier.is_empty());
        names
    }

    /// The renames in the commits that added these paths. Looking for renames in every commit would be slow.
    fn committed_renames(&self, paths: &BTreeSet<String>) -> Vec<Rename> {
        let lines = paths.iter().filter(|path| !path.contains('\n')).map(|path| format!("{path}\n"));
        let request = format!("HEAD\n--\n{}", lines.collect::<String>());
        let log = "--literal-pathspecs log --stdin --no-follow --no-renames --no-show-signature --diff-filter=A --format=%H";
        let commits = self.output_or_empty(&log.split(' ').collect::<Vec<_>>(), request.into_bytes());
        if commits.is_empty() {
            return Vec::new();
        }
        let diff = ["diff-tree", "--stdin", "-r", "--no-commit-id"];
        parse_renames(&self.output_or_empty(&[diff, LIST_RENAMES].concat(), commits))
    }

    /// Pairs files that HEAD lacks with files of HEAD that are gone, as git will once both are staged.
    fn renames_on_disk(&self, paths: &BTreeSet<String>) -> Option<Vec<Rename>> {
        let committed = self.files_in(&self.head().ok()??, None).ok()?;
        let mut added = paths.clone();
        for file in &committed {
            added.remove(&*file.path.to_str_lossy());
        }
        if added.is_empty() {
            return None;
        }
        let is_gone = |path: &[u8]| self.top.join(path.to_path_lossy()).symlink_metadata().is_err();
        let gone: Vec<_> =
            committed.iter().filter(|file| is_gone(&file.path)).take(MAX_COMPARED_FILES).collect();
        let ids: Vec<_> = gone.iter().map(|file| file.id).collect();
        let contents = self.read_objects(&ids, MAX_COMPARED_BYTES).ok()?;
        let mut renames = Vec::new();
        for new in added.into_iter().take(MAX_COMPARED_FILES) {
            let Some(text) = crate::read_text(&self.top.join(&new)) else { continue };
            let scored = gone.iter().zip(&contents).filter_map(|(file, content)| {
                let has_same_name = file.path.rsplit_str("/").next() == new.as_bytes().rsplit_str("/").next();
                Some((shared_percent(content.as_ref()?, text.as_bytes()), has_same_name, &file.path))
            });
            if let Some((50.., _, old)) = scored.max() {
                renames.push(Rename { old: old.to_string(), new });
            }
        }
        Some(renames)
    }

    fn output_or_empty(&self, arguments: &[&str], input: Vec<u8>) -> Vec<u8> {
        run(TIMEOUT, &self.top, arguments.iter().copied(), input).unwrap_or_default()
    }
}

/// Adds one earlier name to each file whose oldest known name was given to it by one of `renames`.
fn add_earlier_names(names: &mut BTreeMap<String, Vec<String>>, renames: &[Rename]) {
    // The latest rename is listed first, and must win.
    let old_names: HashMap<&String, &String> =
        renames.iter().rev().map(|rename| (&rename.new, &rename.old)).collect();
    for (path, earlier) in names {
        if let Some(&old) = old_names.get(earlier.last().unwrap_or(path)) {
            earlier.push(old.clone());
        }
    }
}

/// Each rename is three fields: its status, the old name and the new one.
fn parse_renames(listing: &[u8]) -> Vec<Rename> {
    let fields: Vec<String> =
        listing.split_str("\0").map(|field| field.to_str_lossy().into_owned()).collect();
    fields.as_chunks().0.iter().map(|[_, old, new]| Rename { old: old.clone(), new: new.clone() }).collect()
}

/// How much of the larger text is in lines that the other has too. Git takes half for a rename.
pub fn shared_percent(one: &[u8], other: &[u8]) -> usize {
    let mut unmatched: HashMap<&[u8], usize> = HashMap::new();
    for line in one.lines() {
        *unmatched.entry(line).or_default() += 1;
    }
    let mut shared_bytes = 0;
    for line in other.lines() {
        if let Some(left @ 1..) = unmatched.get_mut(line) {
            *left -= 1;
            shared_bytes += line.len() + 1;
        }
    }
    shared_bytes * 100 / one.len().max(other.len()).max(1)
}
