//! The changes as a judge is shown them.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use bstr::ByteSlice;
use ccaudit_git::{Change, Changes, Tree, read_text};

const MAX_LISTED: usize = 1_000;
const MAX_DIFFED: usize = 200;
const MAX_DIFF_BYTES: usize = 100_000;
/// So that one generated file does not crowd out the rest.
const MAX_DIFF_BYTES_PER_FILE: usize = 30_000;

/// A list of `files`, then as much of their diff as fits. `name` gives a path as the judge would write it.
pub(crate) fn describe(
    tree: &Tree,
    changes: &Changes,
    files: &[&Change],
    name: impl Fn(&Change) -> String,
    is_readable: impl Fn(&Path) -> bool,
) -> String {
    let mut text = String::new();
    for change in files.iter().take(MAX_LISTED) {
        let how = if change.is_deleted {
            "deleted"
        } else if change.before.is_none() {
            "added"
        } else {
            "modified"
        };
        let _ = writeln!(text, "{how} {}", name(change));
    }
    if files.len() > MAX_LISTED {
        let _ = writeln!(text, "… and {} more", files.len() - MAX_LISTED);
    }
    let (mut room, mut is_whole) = (MAX_DIFF_BYTES, files.len() <= MAX_DIFFED);
    let files = &files[..files.len().min(MAX_DIFFED)];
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
        let shown = &diff[..diff.floor_char_boundary(room.min(MAX_DIFF_BYTES_PER_FILE))];
        let _ = write!(text, "\n--- a/{0}\n+++ b/{0}\n{shown}", name(change));
        if shown.len() < diff.len() {
            text += "\n[cut]\n";
            is_whole = false;
        }
        room -= shown.len();
        if room == 0 {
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
