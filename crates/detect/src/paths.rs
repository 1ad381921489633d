//! Paths relative to the project's root, with `/` between folders. The root itself is the empty path.

/// Compiling a pattern takes long, and no real one comes near this length.
const MAX_PATTERN_BYTES: usize = 1024;

/// Joins and normalises a path. A result outside the project starts with `..` or `/`.
pub(crate) fn join(folder: &str, path: &str) -> String {
    if path.starts_with('/') {
        return path.to_owned();
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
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
pub(crate) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    ancestors(path).any(|above| above == folder)
}

/// The relative path from `folder` up to `above`, such as `../../`.
pub(crate) fn relative_path_up(folder: &str, above: &str) -> String {
    "../".repeat(ancestors(folder).take_while(|ancestor| *ancestor != above).count())
}

/// A pattern like those in a list of workspace members, where `*` stays within a folder.
pub(crate) struct Glob(Option<globset::GlobSet>);

impl Glob {
    /// An invalid pattern matches nothing.
    pub(crate) fn new(pattern: &str) -> Self {
        if pattern.len() > MAX_PATTERN_BYTES {
            return Self(None);
        }
        let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build();
        // A single glob's matcher would panic for a pattern that is too complex. A set returns an error.
        Self(glob.and_then(|glob| globset::GlobSet::new([glob])).ok())
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        self.0.as_ref().is_some_and(|matcher| matcher.is_match(path))
    }
}
