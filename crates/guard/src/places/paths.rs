//! Operations on paths as text. Paths use `/` on every system, and nothing here looks at the disk.

use crate::value::HOLE;
use crate::wildcard;

/// WSL has the drive `C:` at `/mnt/c`, where Git Bash has it at `/c`.
pub(super) fn without_wsl_mount(path: &str) -> &str {
    let is_on_drive =
        |rest: &&str| matches!(rest.as_bytes(), [b'/', b'a'..=b'z'] | [b'/', b'a'..=b'z', b'/', ..]);
    path.strip_prefix("/mnt").filter(is_on_drive).unwrap_or(path)
}

pub(crate) fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Matches a path against a pattern. A pattern that ends in `/` matches the folder and everything below it.
pub(super) fn covers(pattern: &str, path: &str) -> bool {
    match pattern.strip_suffix('/') {
        Some(folder) if folder.contains('*') => {
            wildcard::matches(folder, path) || wildcard::matches(&format!("{pattern}*"), path)
        }
        Some(folder) => is_under(path, folder),
        None => wildcard::matches(pattern, path),
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

pub(crate) fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        // The parent of an unknown path is unknown: this is `HOLE` as a string.
        None if path.contains(HOLE) => "\0",
        None => ".",
    }
}

/// Removes `.`, `..` and doubled slashes from a path, without looking at the disk.
pub(crate) fn normalize(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    let is_absolute = path.starts_with('/');
    for part in path.split('/') {
        match part {
            "" | "." => {}
            // The parent of an unknown folder is unknown too.
            ".." if !is_absolute && parts.len() <= 1 => {}
            ".." => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    format!("{}{}", if is_absolute { "/" } else { "" }, parts.join("/"))
}
