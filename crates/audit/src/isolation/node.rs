//! Notices when Node loads a workspace package from another checkout in place of the worktree's.
//!
//! A worktree inside the main checkout resolves the main checkout's `node_modules`, whose workspace links lead
//! to the main checkout's packages. Each tool resolves imports in its own way, so we cannot turn them to the
//! worktree. Instead, if the worktree's copy of such a package differs, a script that Node loads first notes
//! whether the check reads the other copy. A formatter or a linter that never does is not affected.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use ccaudit_config::read_bytes;
use ccaudit_sys::files::real_path;
use serde_json::json;

use super::worktree::Worktree;
use crate::Context;
use crate::plan::Check;
use crate::scratch::Scratch;
use crate::script_text::{commands_of, replacements_of, words};

const WATCHER: &str = include_str!("watch-reads.cjs");
/// Tools that read packages without Node, so the watcher cannot see what they load.
const NATIVE_TOOLS: [&str; 5] = ["bun", "bunx", "deno", "esbuild", "tsgo"];
const SOURCE_ENDINGS: [&str; 11] =
    ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"];

pub(super) fn watch_reads(
    command: &mut Command,
    index: usize,
    check: &Check,
    worktree: &Worktree,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<()> {
    let packages = outdated_packages(check, worktree, context);
    if packages.is_empty() {
        return Ok(());
    }
    let settings = json!({
        "packages": packages.keys().map(|package| package.to_string_lossy()).collect::<Vec<_>>(),
        "worktree": worktree.top.to_string_lossy(),
        "report": scratch.dir()?.join(report_name(index)).to_string_lossy(),
        "nativeTools": NATIVE_TOOLS,
    });
    let watcher =
        scratch.file(&watcher_name(index), || Ok(format!("const settings = {settings};\n{WATCHER}")))?;
    let mut options = OsString::from(format!("--require {} ", json!(watcher.to_string_lossy())));
    options.push(context.caller.get("NODE_OPTIONS").unwrap_or_default());
    command.env("NODE_OPTIONS", options);
    Ok(())
}

/// A message if the check has, or may have, loaded another checkout's package.
pub(super) fn foreign_import_warning(
    index: usize,
    check: &Check,
    worktree: &Worktree,
    context: &Context,
    scratch: &mut Scratch,
) -> Option<String> {
    let folder = scratch.dir().ok().filter(|folder| folder.join(watcher_name(index)).exists())?;
    let report = std::fs::read_to_string(folder.join(report_name(index))).ok();
    let what_happened = match report.iter().flat_map(|text| text.lines()).find(|line| !line.is_empty()) {
        Some(package) => format!("it loaded `{package}`"),
        None if report.is_some() || avoids_watcher(&commands_of(check)) => {
            let mut packages = outdated_packages(check, worktree, context).into_iter();
            let (package, _) = packages.find(|(_, name)| is_imported(name, worktree, context))?;
            format!("it may have loaded `{}`", package.display())
        }
        None => return None,
    };
    Some(format!(
        "{what_happened} and not this worktree's copy of that package, because a link in `node_modules` leads \
         there. Give the worktree a `node_modules` of its own: run `npm install` in it, or the same with your package manager"
    ))
}

fn avoids_watcher(commands: &str) -> bool {
    let drops_options =
        commands.contains("NODE_OPTIONS") && !replacements_of("NODE_OPTIONS", commands).is_empty();
    drops_options
        || words(commands).any(|word| NATIVE_TOOLS.contains(&word.rsplit('/').next().unwrap_or(word)))
}

/// Whether a source file in the worktree has the package's name in quotes. An application is seldom imported.
fn is_imported(name: &Path, worktree: &Worktree, context: &Context) -> bool {
    let Ok(snapshot) = context.tree.snapshot() else { return true };
    let name = ccaudit_git::slashed(name);
    let spellings = ['"', '\''].map(|quote| [format!("{quote}{name}{quote}"), format!("{quote}{name}/")]);
    let files = snapshot.files.iter().map(|file| worktree.top.join(file.path.to_path_lossy()));
    let mut sources =
        files.filter(|file| SOURCE_ENDINGS.iter().any(|ending| file.extension() == Some(ending.as_ref())));
    sources.any(|file| {
        let text = read_bytes(&file).unwrap_or_default();
        spellings.as_flattened().iter().any(|spelling| text.contains_str(spelling))
    })
}

/// The watcher adds a line to this file for each package that was read, or an empty one if it cannot tell.
fn report_name(index: usize) -> String {
    format!("packages-read-{index}")
}

fn watcher_name(index: usize) -> String {
    format!("watch-reads-{index}.cjs")
}

/// The folders in other checkouts that links lead to from here and whose copy in the worktree differs, each with
/// the name by which it is imported.
fn outdated_packages(check: &Check, worktree: &Worktree, context: &Context) -> BTreeMap<PathBuf, PathBuf> {
    let cwd = real_path(&check.cwd);
    let mut visible = BTreeMap::new();
    // The nearest `node_modules` comes last, and hides the same name in those above.
    for folder in cwd.ancestors().collect::<Vec<_>>().into_iter().rev() {
        visible.extend(installed_packages(&folder.join("node_modules")));
    }
    let mut installed = Vec::from_iter(visible);
    // Where a check goes into a subfolder, that folder's own `node_modules` may lead to the main checkout too.
    if let Ok(snapshot) = context.tree.snapshot() {
        for folder in snapshot.files.iter().filter_map(|file| file.path.strip_suffix(b"/package.json")) {
            installed
                .extend(installed_packages(&worktree.top.join(folder.to_path_lossy()).join("node_modules")));
        }
    }
    let mut links: BTreeMap<PathBuf, PathBuf> =
        installed.into_iter().filter_map(|(name, target)| Some((target?, name))).collect();
    // pnpm links every package, to a store inside `node_modules`.
    links.retain(|target, _| {
        !target.iter().any(|part| part == "node_modules") && worktree.differs_from(target, context)
    });
    links
}

/// The name of each package in a `node_modules` folder and, if it is a link, where it leads.
fn installed_packages(modules: &Path) -> Vec<(PathBuf, Option<PathBuf>)> {
    let mut packages = Vec::new();
    for item in std::fs::read_dir(modules).into_iter().flatten().flatten() {
        let name = PathBuf::from(item.file_name());
        if name.as_os_str().as_encoded_bytes().starts_with(b"@") {
            let scoped = installed_packages(&item.path());
            packages.extend(scoped.into_iter().map(|(inner, target)| (name.join(inner), target)));
        } else {
            let is_link = item.file_type().is_ok_and(|kind| kind.is_symlink());
            packages.push((name, is_link.then(|| real_path(&item.path()))));
        }
    }
    packages
}
