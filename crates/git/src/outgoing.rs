//! What a commit or a push would carry, and what a forced push would overwrite.

use std::path::Path;

use crate::WorkTree;
use crate::process::query;

/// A branch that has no commit yet, or was never pushed, holds nothing. Without this, git would fail on it.
const IGNORE_MISSING: &str = "--ignore-missing";
/// Keeps a repository's own settings from running a program, or from changing the form of a patch.
const PLAIN_PATCH: [&str; 7] = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--unified=0",
    "--diff-filter=d",
    "--find-renames",
    "--dst-prefix=b/",
];

/// Which added lines [`new_text`] returns.
#[derive(Clone, Copy, Debug)]
pub enum NewText<'a> {
    Staged,
    /// The unstaged changes within these paths.
    Unstaged(&'a [String]),
    /// The changes in the commits up to this one that no remote is known to have. A wildcard selects several
    /// references.
    Unpushed(&'a str),
}

/// Each file by its absolute path, with the lines that are added to it. `None` if git cannot say.
pub fn new_text(folder: &Path, which: NewText) -> Option<Vec<(String, String)>> {
    let Some(tree) = WorkTree::enclosing(folder).next() else { return Some(Vec::new()) };
    let glob = if let NewText::Unpushed(tip) = which { format!("--glob={tip}") } else { String::new() };
    let (command, rest): (&str, Vec<&str>) = match which {
        NewText::Staged => ("diff", vec!["--cached"]),
        NewText::Unstaged(paths) => {
            ("diff", ["--"].into_iter().chain(paths.iter().map(String::as_str)).collect())
        }
        NewText::Unpushed(tip) if tip.starts_with('-') => return Some(Vec::new()),
        NewText::Unpushed(tip) => (
            "log",
            vec![
                "--patch",
                "--format=",
                "--no-show-signature",
                IGNORE_MISSING,
                "--cc",
                if tip.contains('*') { &glob } else { tip },
                "--not",
                "--remotes",
                "--",
            ],
        ),
    };
    let arguments = ["-c", "core.quotePath=false", "-c", "diff.relative=false", command]
        .into_iter()
        .chain(PLAIN_PATCH)
        .chain(rest);
    let patch = query(folder, arguments)?;
    let mut files: Vec<(String, String)> = Vec::new();
    let mut is_in_header = false;
    for line in patch.lines() {
        if line.starts_with("diff ") || line.starts_with("@@") {
            is_in_header = line.starts_with("diff ");
        } else if is_in_header && let Some(name) = line.strip_prefix("+++ ") {
            let name = name.trim_matches(['"', '\t']);
            files.push((
                format!("{}/{}", tree.top.display(), name.strip_prefix("b/").unwrap_or(name)),
                String::new(),
            ));
        } else if let (Some(added), Some((_, text))) = (line.strip_prefix('+'), files.last_mut()) {
            text.extend([added, "\n"]);
        }
    }
    Some(files)
}

/// The files within `paths` that `git add` would start to track, by their absolute paths. `None` if git cannot say.
pub fn new_files(top: &Path, paths: &[String], with_ignored: bool) -> Option<Vec<String>> {
    crate::check_ignore_file(top).ok()?;
    let exclusion = (!with_ignored).then_some("--exclude-standard");
    let options = ["ls-files", "-z", "--others"].into_iter().chain(exclusion).chain(["--"]);
    let listing = query(top, options.chain(paths.iter().map(String::as_str)))?;
    Some(listing.split_terminator('\0').map(|name| format!("{}/{name}", top.display())).collect())
}

/// Whether `remote`, as last fetched, has commits by someone else that `local` has in no form. `None` if git
/// cannot say.
pub fn lacks_commits_of_others(folder: &Path, local: &str, remote: &str) -> Option<bool> {
    let range = format!("{local}...{remote}");
    let options = [
        "log",
        "--right-only",
        "--cherry-pick",
        "--no-merges",
        IGNORE_MISSING,
        "--no-show-signature",
        "--format=%ae",
        "--end-of-options",
    ];
    let authors = query(folder, options.into_iter().chain([range.as_str(), "--"]))?;
    if authors.is_empty() {
        return Some(false);
    }
    let own = query(folder, ["config", "--default", "", "user.email"])?;
    Some(authors.lines().any(|author| !author.eq_ignore_ascii_case(own.trim())))
}
