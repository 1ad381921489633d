//! The changes as a judge is shown them.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use bstr::ByteSlice;
use ccaudit_git::{Change, Changes, Tree, read_text};

const MAX_DIFFED: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) listed_files: usize,
    pub(super) bytes: usize,
    /// Keeps one generated file from crowding out the rest.
    pub(super) bytes_per_file: usize,
}

impl Limits {
    pub(super) const FULL: Self = Self { listed_files: 1_000, bytes: 100_000, bytes_per_file: 30_000 };
}

pub(super) fn kind_of_change(change: &Change) -> &'static str {
    if change.is_deleted {
        "deleted"
    } else if change.before.is_none() {
        "added"
    } else {
        "modified"
    }
}

/// A list of `files`, then as much of their diff as fits. `name` gives a path as the judge would write it.
pub(super) fn describe(
    tree: &Tree,
    changes: &Changes,
    files: &[&Change],
    limits: Limits,
    name: impl Fn(&Change) -> String,
    is_readable: impl Fn(&Path) -> bool,
) -> String {
    let mut text = String::new();
    for change in files.iter().take(limits.listed_files) {
        let _ = writeln!(text, "{} {}", kind_of_change(change), name(change));
    }
    if files.len() > limits.listed_files {
        let _ = writeln!(text, "… and {} more", files.len() - limits.listed_files);
    }
    let diffed = files.len().min(limits.listed_files).min(MAX_DIFFED);
    let (mut room, mut is_whole) = (limits.bytes, diffed == files.len());
    let files = &files[..diffed];
    for (change, before) in files.iter().zip(changes.earlier_texts(tree, files)) {
        let place = tree.top.join(change.path.to_path_lossy());
        let after = if change.is_deleted { Some(String::new()) } else { read_text(&place) };
        let diff = match before.zip(after) {
            _ if !is_readable(&place) => "[not shown: it may hold credentials]\n".to_owned(),
            Some((mut before, mut after)) => {
                // Redaction comes first, since a diff could show a part of a key that would not be recognised.
                ccaudit_secrets::redact_in_place(&mut before);
                ccaudit_secrets::redact_in_place(&mut after);
                let diff = similar::TextDiff::configure()
                    .timeout(Duration::from_secs(1))
                    .diff_lines(&before, &after);
                diff.unified_diff().to_string()
            }
            None => "[not shown: it is no text, or it is too large]\n".to_owned(),
        };
        let shown = &diff[..diff.floor_char_boundary(room.min(limits.bytes_per_file))];
        let _ = write!(text, "\n--- a/{0}\n+++ b/{0}\n{shown}", name(change));
        if shown.len() < diff.len() {
            text += "\n[cut]\n";
            is_whole = false;
        }
        room -= shown.len();
        if room == 0 {
            is_whole = false;
            break;
        }
    }
    if !is_whole {
        let commit = changes.base.commit.as_ref().map(|id| format!(", or run `git diff {id} -- FILE`"));
        let _ = writeln!(
            text,
            "\nThe diff is not whole. For the rest, read the files{}.",
            commit.unwrap_or_default()
        );
    }
    text
}
