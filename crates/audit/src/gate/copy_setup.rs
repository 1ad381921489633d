//! Gives a temporary copy of a commit what its checks need besides the commit's files.
//!
//! Installed dependencies are linked. What a build has made is never shared as long as it can be told apart, since a
//! build of the copy would leave its results in the user's folder, where they would pass for up to date.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use ccaudit_git::{Result, WorkTree};
use ccaudit_sys::files::{self, real_path};

use super::build_cache;
use crate::Plan;

const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", "vendor", "bower_components", "Pods"];
const CACHE_FOLDERS: [&str; 5] = ["__pycache__", ".cache", ".vite", ".vite-temp", ".vitest"];
/// A folder that is too large to copy is left out if it has one of these names, and linked otherwise.
const OUTPUT_FOLDERS: [&str; 9] =
    ["target", "build", "_build", "dist", "out", "obj", "coverage", ".next", ".nuxt"];
/// The bounds for copying one ignored file or folder.
const MAX_COPIED_FILES: usize = 2_000;
const MAX_COPIED_BYTES: u64 = 32 << 20;

pub(super) struct CopySetup<'a> {
    pub(super) original: &'a WorkTree,
    pub(super) copy: &'a WorkTree,
    pub(super) cache_dir: Option<&'a Path>,
}

impl CopySetup<'_> {
    /// Returns the locks on the build folders that the copy uses.
    pub(super) fn add_dependencies(&self) -> Result<Vec<File>> {
        let mut paths = self.original.ignored_paths()?;
        let untracked = self.original.untracked_paths()?;
        paths.extend(untracked.into_iter().filter(|path| is_dependency(&self.original.top.join(path))));
        // Git also lists a folder that only happens to hold nothing but ignored files, and then each of those.
        let holders: Vec<PathBuf> = paths
            .windows(2)
            .filter(|pair| pair[1].starts_with(&pair[0]))
            .map(|pair| pair[0].clone())
            .collect();
        let mut locks = Vec::new();
        for path in &paths {
            let (from, to) = (self.original.top.join(path), self.copy.top.join(path));
            if holders.contains(path) && !is_dependency(&from) || !self.is_free(&to) {
                continue;
            }
            fs_err::create_dir_all(to.parent().unwrap_or(&to))?;
            if from.join(".rustc_info.json").exists() {
                locks.extend(self.link_own_build_folder(&from, &to)?);
            } else {
                self.add_ignored(&from, &to)?;
            }
            self.copy.exclude(path)?;
        }
        if let Some(cache_dir) = self.cache_dir {
            build_cache::prune(cache_dir);
        }
        for path in self.copy.submodule_paths()? {
            for item in std::fs::read_dir(self.original.top.join(&path)).into_iter().flatten().flatten() {
                if item.file_name() != ".git" {
                    files::make_link(&item.path(), &self.copy.top.join(&path).join(item.file_name()))?;
                }
            }
        }
        // Node also looks in the folders above, which is how a worktree inside the main checkout finds its packages.
        let above = self
            .original
            .top
            .ancestors()
            .skip(1)
            .map(|folder| folder.join("node_modules"))
            .find(|folder| folder.is_dir());
        if let Some(modules) = above {
            files::make_link(&modules, &self.copy.top.with_file_name("node_modules"))?;
        }
        Ok(locks)
    }

    /// Whether nothing is at this path in the copy, and no link leads from there out of the copy.
    fn is_free(&self, path: &Path) -> bool {
        let is_missing = path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
        is_missing && real_path(path).starts_with(&self.copy.top)
    }

    fn add_ignored(&self, from: &Path, to: &Path) -> io::Result<()> {
        if has_name(from, &["node_modules"]) && from.is_dir() {
            self.mirror_packages(from, to)
        } else if is_dependency(from) {
            files::make_link(from, to)
        } else if has_name(from, &CACHE_FOLDERS)
            || from.join("CACHEDIR.TAG").exists()
            || from.join(".git").exists()
        {
            Ok(())
        } else if is_small(from) {
            self.copy_all(from, to)
        } else if has_name(from, &OUTPUT_FOLDERS) {
            Ok(())
        } else {
            files::make_link(from, to)
        }
    }

    /// Cargo would build every dependency anew in each copy, so the copies share a `target` of their own.
    fn link_own_build_folder(&self, from: &Path, to: &Path) -> io::Result<Option<File>> {
        let Some(cache_dir) = self.cache_dir else { return Ok(None) };
        let Ok((folder, lock)) = build_cache::claim(cache_dir, from) else { return Ok(None) };
        files::make_link(&folder, to).map(|()| Some(lock))
    }

    /// Links each package by itself, so that a workspace's link to one of its own packages leads into the copy.
    fn mirror_packages(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs_err::create_dir(to)?;
        for item in fs_err::read_dir(from)? {
            let item = item?;
            let (name, kind) = (item.file_name(), item.file_type()?);
            let (from, to) = (item.path(), to.join(&name));
            if kind.is_symlink() {
                self.copy_link(&from, &to)?;
            } else if kind.is_dir() && (name == ".bin" || name.as_encoded_bytes().starts_with(b"@")) {
                self.mirror_packages(&from, &to)?;
            } else if kind.is_file() {
                fs_err::copy(&from, &to)?;
            } else if !has_name(&from, &CACHE_FOLDERS) {
                files::make_link(&from, &to)?;
            }
        }
        Ok(())
    }

    fn copy_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        let target = real_path(from);
        match target.strip_prefix(&self.original.top) {
            Ok(below) => files::make_link(&self.copy.top.join(below), to),
            Err(_) => files::make_link(&target, to),
        }
    }

    /// Files keep their times, so that a build takes them to be older than the copy's sources.
    fn copy_all(&self, from: &Path, to: &Path) -> io::Result<()> {
        let metadata = fs_err::symlink_metadata(from)?;
        if !real_path(to).starts_with(&self.copy.top) {
            return Ok(());
        } else if metadata.is_dir() {
            fs_err::create_dir_all(to)?;
            for item in fs_err::read_dir(from)? {
                let name = item?.file_name();
                self.copy_all(&from.join(&name), &to.join(&name))?;
            }
        } else if metadata.is_symlink() {
            files::remove_if_present(to)?;
            self.copy_link(from, to)?;
        } else if metadata.is_file() && File::open(from).is_ok() {
            files::remove_if_present(to)?;
            fs_err::copy(from, to)?;
            // A failure is ignored, because build tools also compare sizes or contents.
            let _ = metadata.modified().and_then(|time| files::set_modified(to, time));
        }
        Ok(())
    }

    /// Puts the audit, as it stands in the user's files, in the copy, and has its checks start there. A check that
    /// finds the project from its own path then finds the copy.
    pub(super) fn move_checks(&self, plan: &mut Plan) -> Result<()> {
        let mut moved: Vec<&Path> = Vec::new();
        for folder in &plan.folders {
            let folder = folder.ancestors().find(|ancestor| ancestor.ends_with(".ccaudit")).unwrap_or(folder);
            if let Ok(below) = folder.strip_prefix(&self.original.top)
                && !moved.contains(&folder)
            {
                self.copy_all(folder, &self.copy.top.join(below))?;
                self.copy.exclude(below)?;
                moved.push(folder);
            }
        }
        for path in plan.checks.iter_mut().flat_map(|check| [&mut check.file, &mut check.audit_dir]) {
            if let Ok(below) = path.strip_prefix(&self.original.top)
                && self.copy.top.join(below).exists()
            {
                *path = self.copy.top.join(below);
            }
        }
        Ok(())
    }
}

fn has_name(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

fn is_dependency(path: &Path) -> bool {
    has_name(path, &DEPENDENCY_FOLDERS)
        || path.join("pyvenv.cfg").exists()
        || path.join("conda-meta").exists()
}

fn is_small(path: &Path) -> bool {
    let (mut pending, mut count, mut bytes) = (vec![path.to_owned()], 1, 0);
    while let Some(path) = pending.pop() {
        let Ok(metadata) = path.symlink_metadata() else { return false };
        bytes += metadata.len();
        if metadata.is_dir() {
            let (Ok(items), known) = (std::fs::read_dir(&path), pending.len()) else { return false };
            pending.extend(items.flatten().take(MAX_COPIED_FILES).map(|item| item.path()));
            count += pending.len() - known;
        }
        if count > MAX_COPIED_FILES || bytes > MAX_COPIED_BYTES {
            return false;
        }
    }
    true
}
