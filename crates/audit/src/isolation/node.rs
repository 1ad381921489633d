//! Notices when Node loads a workspace package from another checkout in place of the worktree's.
//!
//! A worktree inside the main checkout resolves the main checkout's `node_modules`, whose workspace links lead
//! to the main checkout's packages. Each tool resolves imports in its own way, so we cannot turn them to the
//! worktree. Instead, if the worktree's copy of such a package differs, a script that Node loads first notes
//! whether the check reads the other copy. A formatter or a linter that never does is not affected.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use ccaudit_sys::files::real_path;
use serde_json::json;

use super::worktree::{Worktree, replacements_of, words};
use crate::Context;
use crate::plan::Check;
use crate::scratch::Scratch;

const WATCHER: &str = include_str!("watch-reads.cjs");
/// These resolve and read packages without Node, so the watcher cannot see what they load.
const NATIVE_TOOLS: [&str; 5] = ["bun", "bunx", "deno", "esbuild", "tsgo"];

pub(super) fn watch_reads(
    command: &mut Command,
    index: usize,
    check: &Check,
    worktree: &Worktree,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<()> {
    let packages = outdated_packages(check, worktree, context);
    let Some(first) = packages.first() else { return Ok(()) };
    let settings = json!({
        "packages": packages.iter().map(|package| package.to_string_lossy()).collect::<Vec<_>>(),
        "worktree": worktree.top.to_string_lossy(),
        "report": scratch.dir()?.join(report_name(index)).to_string_lossy(),
        "nativeTools": NATIVE_TOOLS,
    });
    scratch.file(&suspect_name(index), || Ok(first.to_string_lossy().into_owned()))?;
    let watcher = scratch.file(&format!("watch-reads-{index}.cjs"), || {
        Ok(format!("const settings = {settings};\n{WATCHER}"))
    })?;
    let mut options = OsString::from(format!("--require {} ", json!(watcher.to_string_lossy())));
    options.push(context.caller.get("NODE_OPTIONS").unwrap_or_default());
    command.env("NODE_OPTIONS", options);
    Ok(())
}

/// Why the check has, or may have, loaded another checkout's package.
pub(super) fn doubt(index: usize, commands: &str, scratch: &mut Scratch) -> Option<String> {
    let folder = scratch.dir().ok()?;
    let suspect = std::fs::read_to_string(folder.join(suspect_name(index))).ok()?;
    let report = std::fs::read_to_string(folder.join(report_name(index)));
    let is_hidden = report.is_ok()
        || commands.contains("NODE_OPTIONS") && !replacements_of("NODE_OPTIONS", commands).is_empty()
        || words(commands).any(|word| NATIVE_TOOLS.contains(&word.rsplit('/').next().unwrap_or(word)));
    let what_happened = match report.unwrap_or_default().lines().find(|line| !line.is_empty()) {
        Some(package) => format!("it loaded `{package}`"),
        None if is_hidden => format!("it may have loaded `{suspect}`"),
        None => return None,
    };
    Some(format!(
        "{what_happened} and not this worktree's copy of that package, because a link in `node_modules` leads \
         there. Give the worktree a `node_modules` of its own: run `npm install`, or your package manager's equal, in it"
    ))
}

/// The watcher adds a line to this file for each package that was read, or an empty one if it cannot tell.
fn report_name(index: usize) -> String {
    format!("packages-read-{index}")
}

/// This file exists if the check is watched, and names one of the packages.
fn suspect_name(index: usize) -> String {
    format!("packages-watched-{index}")
}

/// The packages in other checkouts that links lead to from here, and whose copy in the worktree differs.
fn outdated_packages(check: &Check, worktree: &Worktree, context: &Context) -> Vec<PathBuf> {
    let cwd = real_path(&check.cwd);
    let mut links = BTreeMap::new();
    // The nearest `node_modules` comes last, and hides the same name in those above.
    for folder in cwd.ancestors().collect::<Vec<_>>().into_iter().rev() {
        links.extend(installed_packages(&folder.join("node_modules")));
    }
    let mut targets: BTreeSet<PathBuf> = links.into_values().flatten().collect();
    // A package's own `node_modules` may be a link into the main checkout too.
    if cwd.ancestors().any(|folder| folder.join("package.json").exists())
        && let Ok(snapshot) = context.tree.snapshot()
    {
        for folder in snapshot.files.iter().filter_map(|file| file.path.strip_suffix(b"/package.json")) {
            let modules = worktree.top.join(folder.to_path_lossy()).join("node_modules");
            targets.extend(installed_packages(&modules).into_iter().filter_map(|(_, target)| target));
        }
    }
    targets.retain(|target| !target.iter().any(|part| part == "node_modules"));
    targets.into_iter().filter(|target| worktree.differs_from(target, context)).collect()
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
