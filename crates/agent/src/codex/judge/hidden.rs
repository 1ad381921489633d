//! The files that are kept from Codex as a judge.
//!
//! On Linux, every command fails if a denied path is a link or lies within another one. Codex's own globs can yield
//! both, so we find the files ourselves.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use ignore::{DirEntry, WalkBuilder};

use crate::AGENTS;
use crate::codex::config::PROJECT_FOLDER;
use crate::judge::{JudgeContext, credentials};

/// All hidden paths go into one argument, which Linux limits to 128 KiB.
const MAX_PATH_BYTES: usize = 100_000;

/// The files hidden in every agent's folder: logins, settings, and unredacted session records.
const IN_CONFIG_DIR: [&str; 8] =
    ["*.json", "*.toml", "*.jsonl", "*.sqlite*", ".env", "sessions", "archived_sessions", "shell_snapshots"];

/// Folders that are not searched for credentials. They are large, and any keys in them are other people's test
/// data.
const SKIPPED_FOLDERS: [&str; 3] = [".git", "node_modules", "site-packages"];

/// The real paths that commands may not read, none within another.
pub(super) fn paths(
    context: &JudgeContext,
    private_paths: &[String],
    private_dir: &Path,
) -> io::Result<Vec<PathBuf>> {
    let mut found = vec![private_dir.to_owned()];
    if let Some(home) = context.environment.home() {
        found.extend(
            credentials::in_home().chain(credentials::anywhere()).flat_map(|pattern| below(&home, pattern)),
        );
    }
    for folder in AGENTS.iter().filter_map(|agent| agent.config_dir(context.environment)) {
        found.extend(IN_CONFIG_DIR.iter().flat_map(|pattern| below(&folder, pattern)));
    }
    found.extend(private_paths.iter().flat_map(|pattern| matching(pattern).chain([pattern.into()])));
    found.extend(in_projects(context)?);

    let real: BTreeSet<PathBuf> =
        found.iter().filter(|path| path.exists()).map(|path| ccaudit_sys::files::real_path(path)).collect();
    // `.envrc` may be a link to /dev/null, which commands need.
    let mut paths: Vec<PathBuf> = real.into_iter().filter(|path| path.is_file() || path.is_dir()).collect();
    paths.dedup_by(|later, earlier| later.starts_with(earlier));
    if paths.iter().map(|path| path.as_os_str().len() + r#""" = "deny", "#.len()).sum::<usize>()
        > MAX_PATH_BYTES
    {
        return Err(io::Error::other(format!(
            "{} credential files are too many to hide from Codex: name their folders in `guard.privatePaths`",
            paths.len()
        )));
    }
    Ok(paths)
}

fn in_projects(context: &JudgeContext) -> io::Result<Vec<PathBuf>> {
    let globs = credentials::anywhere()
        .map(|name| GlobBuilder::new(&format!("**/{name}")).literal_separator(true).build());
    let globs = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(io::Error::other)?;
    let mut roots: Vec<&Path> = context.projects.iter().map(PathBuf::as_path).chain([context.cwd]).collect();
    roots.sort();
    roots.dedup_by(|later, earlier| later.starts_with(earlier));
    let is_searched = |entry: &DirEntry| {
        let is_cache = || {
            entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.path().join("CACHEDIR.TAG").exists()
        };
        !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name) && !is_cache()
    };
    let walk =
        |root| WalkBuilder::new(root).standard_filters(false).filter_entry(is_searched).build().flatten();
    // A folder named `.env` is a Python environment.
    let files = roots.into_iter().flat_map(walk).map(DirEntry::into_path);
    Ok(files.filter(|path| globs.is_match(path) && path.is_file()).collect())
}

/// Every skill that Codex would find. A `$name` anywhere in the prompt, even in a diff, would bring that skill's
/// text in as the user's own words.
pub(super) fn skills(context: &JudgeContext, config_dir: Option<&Path>) -> BTreeSet<PathBuf> {
    let (home, cwd) = (context.environment.home(), ccaudit_sys::files::real_path(context.cwd));
    let holders = cwd
        .ancestors()
        .chain(home.as_deref())
        .flat_map(|folder| [folder.join(".agents"), folder.join(PROJECT_FOLDER)]);
    let folders = holders.chain(config_dir.map(Path::to_owned)).map(|holder| holder.join("skills"));
    let walk = |folder| WalkBuilder::new(folder).standard_filters(false).follow_links(true).build().flatten();
    let files = folders.flat_map(walk).filter(|entry| entry.file_name() == "SKILL.md");
    files.map(|entry| ccaudit_sys::files::real_path(entry.path())).collect()
}

fn below(folder: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    matching(&format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy())))
}

fn matching(pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    glob::glob(pattern.trim_end_matches("/**")).into_iter().flatten().flatten()
}
