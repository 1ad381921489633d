//! Paths from the project's root, with `/` between folders. The root itself is the empty path.

/// A result outside the project starts with `..` or `/`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') {
        return path.to_owned();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

pub(crate) fn is_outside(path: &str) -> bool {
    path == ".." || path.starts_with("../") || path.starts_with(['/', '~'])
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder itself, and then each one above it up to the root.
pub(crate) fn upward(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    upward(path).any(|above| above == folder)
}

/// The way from `folder` up to `above`, such as `../../`.
pub(crate) fn way_up(folder: &str, above: &str) -> String {
    "../".repeat(upward(folder).take_while(|it| *it != above).count())
}

/// As in the lists of workspace members: `*` stays within a folder.
pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(path))
}
