//! Finds the folders around a session's own that have an agent's settings and belong to the same project.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ccaudit_git::WorkTree;

/// Folders for third-party code, test data and build output, whose hooks nobody expects to run.
const SKIPPED_FOLDERS: [&str; 8] =
    ["node_modules", "vendor", "third_party", "target", "venv", "site-packages", "fixtures", "testdata"];

pub(super) struct Search<'a> {
    pub(super) session_dir: &'a Path,
    /// The name of the folder in which a project keeps the agent's settings.
    pub(super) settings_folder: &'a OsStr,
    pub(super) home: Option<PathBuf>,
}

impl Search<'_> {
    /// The folders with settings above the session's, up to the top of the work tree or, outside git, the nearest with
    /// audits.
    pub(super) fn above(&self) -> Vec<PathBuf> {
        let session_dir = self.session_dir;
        let top = match WorkTree::enclosing(session_dir).next() {
            Some(tree) => Some(tree.top),
            None => session_dir.ancestors().skip(1).find(|folder| has_audits(folder)).map(Path::to_owned),
        };
        let Some(top) = top else { return Vec::new() };
        let folders = session_dir.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
        folders
            .filter(|folder| folder.join(self.settings_folder).is_dir() && !self.is_home(folder))
            .map(Path::to_owned)
            .collect()
    }

    /// The folders with settings below the session's, nearest first. A nested repository is a separate project and is
    /// skipped.
    pub(super) fn below(&self, max_folders: usize) -> Vec<PathBuf> {
        let session_dir = self.session_dir;
        let is_in_git = WorkTree::enclosing(session_dir).next().is_some();
        // A folder that only holds projects, such as the home folder, has no packages.
        if self.is_home(session_dir) || !(is_in_git || has_audits(session_dir)) {
            return Vec::new();
        }
        let mut found = Vec::new();
        let mut pending = VecDeque::from([session_dir.to_owned()]);
        for _ in 0..max_folders {
            let Some(folder) = pending.pop_front() else { break };
            let Ok(items) = std::fs::read_dir(&folder) else { continue };
            let mut items: Vec<_> = items.flatten().collect();
            if folder != session_dir {
                if items.iter().any(|item| item.file_name() == ".git") {
                    continue;
                }
                if items.iter().any(|item| item.file_name() == self.settings_folder) {
                    found.push(folder);
                }
            }
            items.retain(|item| item.file_type().is_ok_and(|kind| kind.is_dir()));
            items.sort_by_key(std::fs::DirEntry::file_name);
            for item in items {
                let name = item.file_name();
                let name = name.to_string_lossy();
                if !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&&*name) {
                    pending.push_back(item.path());
                }
            }
        }
        // No work tree owns a folder that git ignores.
        found.retain(|folder| !is_in_git || WorkTree::owning(folder).is_some());
        found
    }

    fn is_home(&self, folder: &Path) -> bool {
        self.home.as_deref() == Some(folder)
    }
}

fn has_audits(folder: &Path) -> bool {
    folder.join(".ccaudit/audits").is_dir()
}
