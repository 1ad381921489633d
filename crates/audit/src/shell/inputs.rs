//! The files that a check's `inputs` name, whether or not git ignores them.

use std::io;
use std::path::Path;
use std::time::SystemTime;

use ccaudit_git::slashed;
use ccaudit_sys::hash::{self, Hasher};
use ccaudit_sys::{Stamp, files};

use crate::plan::Check;
use crate::{Context, Paths};

const MAX_ENTRIES: usize = 500_000;
/// After this many bytes, files are identified by their stamps, so that hashing never takes as long as the check.
const MAX_READ_BYTES: u64 = 64 << 20;

#[derive(PartialEq, Eq)]
pub(super) struct Inputs {
    /// A digest of the files' names, modes and contents.
    pub(super) contents: String,
    /// A digest that also shows an edit which was taken back.
    stamps: String,
}

impl Inputs {
    /// Hashes the matching files. An error says why a pass cannot be cached for them.
    pub(super) fn read(globs: &Paths, check: &Check, context: &Context) -> io::Result<Self> {
        let root = context.tree.root.join(&check.package);
        let report = check.report.as_ref().map(|report| files::real_path(&check.cwd.join(report)));
        let (mut contents, mut stamps) = (Hasher::default(), Hasher::default());
        let (mut room, now) = (MAX_READ_BYTES, SystemTime::now());
        let mut unmatched = globs.inclusions();
        let names = list(globs, &root)?;
        for name in &names {
            let place = root.join(name);
            if report.as_ref() == Some(&place) {
                continue;
            }
            globs.drop_matching(&mut unmatched, name);
            let metadata = fs_err::metadata(&place)?;
            let stamp = Stamp::of(&metadata);
            let content = match stamp.marks {
                Some(marks) if metadata.len() > room && stamp.is_settled_at(now) => format!("{marks:?}"),
                _ => hash::of_file(&place)?,
            };
            room = room.saturating_sub(metadata.len());
            contents.add(slashed(name)).add(files::mode_of(&metadata).to_le_bytes()).add(content);
            stamps.add(format!("{stamp:?}"));
        }
        if unmatched == globs.inclusions() && (names.is_empty() || !unmatched.is_empty()) {
            return Err(io::Error::other("no file matches its `inputs`"));
        }
        // A glob that matches nothing may have a typo, so the pass then depends on all of the project's files.
        if !unmatched.is_empty() {
            context.tree.forget();
            contents.add(context.tree.digest().map_err(io::Error::other)?);
        }
        Ok(Self { contents: contents.finish(), stamps: stamps.finish() })
    }
}

/// Lists the matching files, sorted and relative to `root`. Links are followed, as a check would follow them.
fn list(globs: &Paths, root: &Path) -> io::Result<Vec<std::path::PathBuf>> {
    let (own_globs, own_root) = (globs.clone(), root.to_owned());
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).follow_links(true).filter_entry(move |entry| {
        let folder = entry.path().strip_prefix(&own_root).unwrap_or(entry.path());
        !entry.file_type().is_some_and(|kind| kind.is_dir())
            || own_globs.may_cover_inside(folder)
                && (!is_made_by_tools(entry.path()) || own_globs.names_literally(entry.file_name()))
    });
    let mut names = Vec::new();
    for (count, entry) in walk.build().enumerate() {
        if count == MAX_ENTRIES {
            return Err(io::Error::other(format!("its `inputs` lead through over {MAX_ENTRIES} files")));
        }
        let entry = match entry {
            Ok(entry) => entry,
            // A link that leads nowhere, or in a circle, adds no file.
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() == io::ErrorKind::NotFound) => {
                continue;
            }
            Err(error) => return Err(io::Error::other(error)),
        };
        let name = entry.path().strip_prefix(root).unwrap_or(entry.path());
        if entry.file_type().is_some_and(|kind| kind.is_file()) && globs.covers("", &slashed(name)) {
            names.push(name.to_owned());
        }
    }
    names.sort();
    Ok(names)
}

/// Whether a folder is a cache that running the check rewrites. Cargo, pytest, mypy and ruff mark theirs with
/// `CACHEDIR.TAG`.
fn is_made_by_tools(folder: &Path) -> bool {
    folder.ends_with(".git") || folder.ends_with("__pycache__") || folder.join("CACHEDIR.TAG").exists()
}
