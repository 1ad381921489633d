//! Which files a `forbid` check searches, and their text.

use std::io::{self, Read};
use std::path::Path;

use bstr::{BString, ByteSlice};
use ccaudit_sys::encoding::{decode, is_utf16};

use crate::plan::Check;
use crate::project::MANIFEST;
use crate::{Context, baseline, examples};

const MAX_FILE_MIB: u64 = 64;
/// The limits on a file that has a match or is not UTF-8, since several copies are made of such a file.
const MAX_COPIED_MIB: usize = 32;
const MAX_COPIED_LINES: usize = 4_000_000;
/// How much of a file's start decides whether it is binary. Git looks at as much.
const SNIFFED_BYTES: u64 = 8_000;

/// The files to search, relative to the top of the tree.
pub(super) fn to_search(check: &Check, context: &Context) -> ccaudit_git::Result<Vec<BString>> {
    let mut paths: Vec<BString> = match context.changes {
        Some(changes) => changes
            .files
            .iter()
            .filter(|change| !change.is_deleted)
            .map(|change| change.path.clone())
            .collect(),
        None => context.tree.snapshot()?.files.iter().map(|file| file.path.clone()).collect(),
    };
    let prefix = context.tree.root_prefix() + &check.package;
    paths.retain(|path| is_searched(path, &prefix, check, context));
    Ok(paths)
}

/// The files that should be searched but cannot be read, and the closed folders that may contain such files.
pub(super) fn unreadable_paths(check: &Check, context: &Context) -> ccaudit_git::Result<Vec<BString>> {
    let prefix = context.tree.root_prefix() + &check.package;
    let may_hide_file = |path: &BString| {
        let (path, Some(globs)) = (path.to_path_lossy(), &check.paths) else { return false };
        context.tree.top.join(&path).is_dir()
            && path.strip_prefix(&prefix).is_ok_and(|folder| globs.may_cover_inside(folder))
            && !is_audit_data_file(&path, check, context)
    };
    let mut paths = context.tree.snapshot()?.unreadable.clone();
    paths.retain(|path| is_searched(path, &prefix, check, context) || may_hide_file(path));
    Ok(paths)
}

fn is_searched(path: &[u8], prefix: &str, check: &Check, context: &Context) -> bool {
    let is_covered = match &check.paths {
        Some(globs) => globs.covers(prefix, path),
        None => path.starts_with(prefix.as_bytes()),
    };
    is_covered && !is_audit_data_file(&path.to_path_lossy(), check, context)
}

/// An audit's `audit.yaml`, baseline and examples hold what is forbidden on purpose.
fn is_audit_data_file(path: &Path, check: &Check, context: &Context) -> bool {
    let is_audit_data = |name: &std::ffi::OsStr| {
        [MANIFEST, baseline::FILE, examples::FOLDER].iter().any(|known| name == *known)
    };
    let own_folder = context.project.in_audited_tree(&check.audit_dir);
    let in_own_folder = context
        .tree
        .top
        .join(path)
        .strip_prefix(own_folder)
        .is_ok_and(|relative| relative.iter().take(1).any(is_audit_data));
    in_own_folder || path.iter().skip_while(|part| *part != ".ccaudit").any(is_audit_data)
}

/// Reads a file's text. Returns `None` for a binary file, a link, or a file that is gone.
pub(super) fn read(place: &Path) -> io::Result<Option<String>> {
    let metadata = match place.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => metadata,
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => return Ok(None),
    };
    text_of(std::fs::File::open(place)?, metadata.len())
}

/// Whether a file that starts with these bytes is binary. Git says so for a single NUL, but source code with a stray
/// NUL still runs, so it must still be searched.
fn is_binary(start: &[u8]) -> bool {
    let is_not_text = |character: &char| {
        *character == char::REPLACEMENT_CHARACTER || character.is_control() && !character.is_whitespace()
    };
    start.contains(&0) && !is_utf16(start) && start.chars().filter(is_not_text).count() * 10 > start.len()
}

/// Reads text, or returns `None` for binary content. `length` is a lower bound on its size.
pub(super) fn text_of(mut content: impl Read, length: u64) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    content.by_ref().take(SNIFFED_BYTES).read_to_end(&mut bytes)?;
    if is_binary(&bytes) {
        return Ok(None);
    }
    if length <= MAX_FILE_MIB << 20 {
        bytes.reserve_exact(length as usize);
        content.take(MAX_FILE_MIB << 20).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > MAX_FILE_MIB << 20 {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {MAX_FILE_MIB} MiB; leave it out with `paths`"
        )));
    }
    match String::from_utf8(bytes) {
        Ok(mut text) => {
            if text.starts_with('\u{feff}') {
                text.remove(0);
            }
            Ok(Some(text))
        }
        Err(error) if error.as_bytes().len() > MAX_COPIED_MIB << 20 => Err(io::Error::other(format!(
            "it is not UTF-8, and is larger than the limit of {MAX_COPIED_MIB} MiB for that; leave it out with `paths`"
        ))),
        Err(error) => Ok(Some(decode(error.as_bytes()))),
    }
}

/// Fails for a file that is too large to make findings of its matches.
pub(super) fn check_size_for_findings(text: &str) -> io::Result<()> {
    if text.len() > MAX_COPIED_MIB << 20 || text.lines().nth(MAX_COPIED_LINES).is_some() {
        return Err(io::Error::other(format!(
            "a line matches, but the file is over the limit of {MAX_COPIED_MIB} MiB or {MAX_COPIED_LINES} lines; leave it out with `paths`"
        )));
    }
    Ok(())
}
