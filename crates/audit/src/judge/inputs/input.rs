//! One thing that a verdict depends on, and a digest of its current state.

use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use ccaudit_agent::transcript::Session;
use ccaudit_git::slashed;
use ccaudit_sys::Stamp;
use ccaudit_sys::files::{mode_of, real_path};
use ccaudit_sys::hash::{self, Hasher};
use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use serde::{Deserialize, Serialize};

use crate::Context;

/// Each walked entry takes about 300 bytes. A verdict that depends on more is not cached.
const MAX_WALKED: usize = 200_000;
/// A larger file in a search is identified by its stamp and is not hashed.
const MAX_HASHED_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Input {
    /// A file, even if it is ignored or missing.
    File(PathBuf),
    /// The content of the files that ripgrep would search. A glob reaches files that git ignores.
    Search {
        folder: PathBuf,
        globs: Vec<String>,
    },
    /// The names and kinds of all that is below a folder, or of the files whose own name fits `glob`.
    Names {
        folder: PathBuf,
        glob: Option<String>,
        depth: Option<usize>,
    },
    /// The modes, owners, sizes and times of a place and of all that is below it.
    Metadata {
        place: PathBuf,
        depth: Option<usize>,
    },
    /// The fact that git, run in this folder, finds the repository under audit.
    Repository(PathBuf),
    /// Every file that git does not ignore.
    Tree,
    History,
    Session,
}

/// Where a path may lead from any of these folders. After a link, programs differ on what `..` means.
pub(super) fn places(folders: &[PathBuf], path: &str) -> Vec<PathBuf> {
    let mut places = Vec::new();
    for place in folders.iter().map(|folder| folder.join(path)) {
        let mut shortened = PathBuf::new();
        for part in place.components() {
            if part == Component::ParentDir {
                shortened.pop();
            } else {
                shortened.push(part);
            }
        }
        if real_path(&shortened) != real_path(&place) {
            places.push(place);
        }
        places.push(shortened);
    }
    places
}

/// A glob for the names of the files that `glob` matches, wherever they are. `None` if they may have any name.
pub(super) fn name_glob(glob: &str) -> Option<String> {
    let name = glob.rsplit('/').next()?;
    let is_balanced = |open, close| name.matches(open).count() == name.matches(close).count();
    let is_plain = !glob.starts_with('!') && !glob.contains('\\') && !name.starts_with(['!', '#']);
    (is_plain && !name.is_empty() && is_balanced('{', '}') && is_balanced('[', ']')).then(|| name.to_owned())
}

impl Input {
    /// A glob that excludes is dropped, since without it the search only covers more.
    pub(super) fn search(folder: PathBuf, globs: &[String]) -> Self {
        Self::Search { folder, globs: globs.iter().filter(|glob| !glob.starts_with('!')).cloned().collect() }
    }

    /// Returns `None` if the input cannot be read, or if a part of it was touched after `since`.
    pub(crate) fn digest(&self, context: &Context, since: Option<SystemTime>) -> Option<String> {
        match self {
            Self::File(path) => of_file(path, since),
            Self::Search { folder, .. } if !folder.is_dir() => of_file(folder, since),
            Self::Search { folder, globs } => of_search(&real_path(folder), globs, context, since),
            Self::Names { folder, glob, depth } => of_names(folder, glob.as_deref(), *depth, since),
            Self::Metadata { place, depth } => of_metadata(place, *depth, since),
            Self::Repository(folder) => {
                let top = |folder: &Path| {
                    real_path(folder)
                        .ancestors()
                        .find(|ancestor| ancestor.join(".git").exists())
                        .map(Path::to_owned)
                };
                (top(folder) == top(&context.tree.top)).then(String::new)
            }
            Self::Tree => context.tree.digest().ok(),
            Self::History => Some(hash::of(
                &context.tree.git.as_ref().map_or(Ok(Vec::new()), |git| git.history_state()).ok()?,
            )),
            Self::Session => of_session(context, since),
        }
    }
}

fn is_untouched_since(metadata: &Metadata, since: Option<SystemTime>) -> bool {
    since.is_none_or(|since| Stamp::of(metadata).touched < since)
}

fn of_file(path: &Path, since: Option<SystemTime>) -> Option<String> {
    let real = real_path(path);
    let content = match path.metadata() {
        Err(error) => return of_absence(path, &error, since),
        Ok(_) if real == Path::new("/dev/null") => String::new(),
        // Files in `/proc` depend on the process that reads them.
        Ok(_) if real.starts_with("/proc") => return None,
        Ok(metadata) if metadata.is_dir() => "a folder".to_owned(),
        Ok(metadata)
            if is_untouched_since(&metadata, since)
                && is_untouched_since(&path.symlink_metadata().ok()?, since) =>
        {
            hash::of_file(path).ok()?
        }
        Ok(_) => return None,
    };
    Some(format!("{content} {}", real.display()))
}

/// The digest of a missing file. Its folder's time shows whether it was removed after the judge had read it.
fn of_absence(path: &Path, error: &io::Error, since: Option<SystemTime>) -> Option<String> {
    let folder = path.ancestors().find_map(|ancestor| ancestor.metadata().ok())?;
    is_untouched_since(&folder, since).then(|| format!("{} {:?}", error.kind(), path.read_link().ok()))
}

fn of_search(
    folder: &Path,
    globs: &[String],
    context: &Context,
    since: Option<SystemTime>,
) -> Option<String> {
    let mut overrides = OverrideBuilder::new(folder);
    // The last glob that matches decides, so `*` reaches into `.git`.
    for glob in ["!.git"].into_iter().chain(globs.iter().map(String::as_str)) {
        overrides.add(glob).ok()?;
    }
    let mut builder = WalkBuilder::new(folder);
    builder.hidden(false).overrides(overrides.build().ok()?);
    let ignore_errors =
        ccaudit_git::filter_walk(&mut builder, &[folder], &[".ignore", ".rgignore"], |_| true);
    let places = walk(&builder)?;
    if ignore_errors.try_recv().is_ok() {
        return None;
    }
    let (snapshot, mut digest) = (context.tree.snapshot().ok()?, Hasher::default());
    for (place, metadata) in places {
        if !is_untouched_since(&metadata, since) {
            return None;
        } else if !metadata.is_file() {
            continue;
        }
        let known =
            place.strip_prefix(&context.tree.top).ok().and_then(|relative| snapshot.get(&slashed(relative)));
        digest.add(place.as_os_str().as_encoded_bytes());
        match (known, Stamp::of(&metadata).marks) {
            (Some(file), _) => file.add_to(&mut digest),
            (None, Some(marks)) if metadata.len() > MAX_HASHED_BYTES => {
                digest.add(format!("{marks:?}"));
            }
            (None, _) => {
                digest.add(hash::of_file(&place).ok()?);
            }
        }
    }
    Some(digest.finish())
}

fn of_names(
    folder: &Path,
    glob: Option<&str>,
    depth: Option<usize>,
    since: Option<SystemTime>,
) -> Option<String> {
    if let Err(error) = folder.metadata() {
        return of_absence(folder, &error, since);
    }
    let to_matcher = |text: &str| globset::GlobSet::new([globset::Glob::new(text.trim_end())?]);
    let glob = glob.map(to_matcher).transpose().ok()?;
    let mut digest = Hasher::default();
    for (place, metadata) in walk_all(&real_path(folder), depth)? {
        // A name that comes or goes touches its folder. Git's lock files do so whenever it runs.
        if metadata.is_dir() && !place.ends_with(".git") && !is_untouched_since(&metadata, since) {
            return None;
        }
        let name = place.file_name().unwrap_or_default();
        if glob.as_ref().is_none_or(|glob| !metadata.is_dir() && glob.is_match(name)) {
            let target = metadata.is_symlink().then(|| place.read_link().ok());
            digest.add(place.as_os_str().as_encoded_bytes()).add(format!("{} {target:?}", metadata.is_dir()));
        }
    }
    Some(digest.finish())
}

fn of_metadata(root: &Path, depth: Option<usize>, since: Option<SystemTime>) -> Option<String> {
    let mut places = match root.symlink_metadata() {
        Ok(metadata) => vec![(root.to_owned(), metadata)],
        Err(error) => return of_absence(root, &error, since),
    };
    if root.is_dir() {
        places.extend(walk_all(&real_path(root), depth)?);
    }
    let mut digest = Hasher::default();
    for (place, own) in places {
        digest.add(place.as_os_str().as_encoded_bytes());
        let target = if own.is_symlink() { place.metadata().ok() } else { None };
        for metadata in [own].into_iter().chain(target) {
            if !is_untouched_since(&metadata, since) {
                return None;
            }
            let facts = (Stamp::of(&metadata), mode_of(&metadata), metadata.len(), metadata.modified().ok());
            digest.add(format!("{facts:?}"));
        }
    }
    Some(digest.finish())
}

fn of_session(context: &Context, since: Option<SystemTime>) -> Option<String> {
    let (transcript, mut digest) = (context.transcript()?, Hasher::default());
    let session = Session::open(transcript, context.event()).ok()?;
    // `get_instructions` reads these files if the transcript has none.
    for name in session.format.instruction_files() {
        digest.add(of_file(&context.project.root.join(name), None)?);
    }
    let has_grown = !is_untouched_since(&transcript.metadata().ok()?, since);
    for entry in session {
        let entry = entry.ok()?;
        if has_grown && entry.time >= since {
            return None;
        }
        digest.add(format!("{entry:?}"));
    }
    Some(digest.finish())
}

fn walk_all(folder: &Path, depth: Option<usize>) -> Option<Vec<(PathBuf, Metadata)>> {
    walk(WalkBuilder::new(folder).standard_filters(false).max_depth(depth))
}

/// Lists all entries, sorted. As in the judge's own tools, links are not followed and unreadable entries are skipped.
fn walk(builder: &WalkBuilder) -> Option<Vec<(PathBuf, Metadata)>> {
    let found = builder.build().flatten().filter_map(|entry| {
        let metadata = entry.path().symlink_metadata().ok()?;
        Some((entry.into_path(), metadata))
    });
    let mut places: Vec<_> = found.take(MAX_WALKED + 1).collect();
    places.sort_by(|one, other| one.0.cmp(&other.0));
    (places.len() <= MAX_WALKED).then_some(places)
}
