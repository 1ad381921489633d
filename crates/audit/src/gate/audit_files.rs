//! Notices when the audit's own files change during a session, which could turn any failure into a pass.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ccaudit_git::Tree;
use ccaudit_sys::{files, hash};

use super::Work;
use crate::{Plan, Project};

const MAX_FILES: usize = 25_000;

impl Work {
    /// The audit's files that have changed since the first call, by their paths in the project.
    pub(super) fn changed_audit_files(
        &mut self,
        plan: &Plan,
        project: &Project,
        tree: &Tree,
    ) -> BTreeSet<String> {
        let now = hashes(plan, project);
        let first = self.audit_files.get_or_insert_with(|| now.clone());
        let names = now.keys().chain(first.keys());
        let mut changed: BTreeSet<String> =
            names.filter(|name| now.get(*name) != first.get(*name)).cloned().collect();

        // In a tree that we first saw at a stop, only git shows what the agent did before that.
        let (prefix, folders) = (tree.root_prefix(), folders(plan));
        let changes = self.changes(tree).map(|changes| changes.files).unwrap_or_default();
        for path in
            changes.iter().filter(|change| change.before.is_some()).map(|change| change.path.to_string())
        {
            let Some(name) = path.strip_prefix(&prefix) else { continue };
            let place = project.dir.join(name);
            if now.contains_key(name) || place.parent().is_some_and(|folder| folders.contains(folder)) {
                changed.insert(name.to_owned());
            }
        }
        changed
    }
}

fn folders(plan: &Plan) -> BTreeSet<PathBuf> {
    let homes = plan.checks.iter().filter_map(|check| check.file.parent());
    let homes = homes.filter(|folder| folder.iter().any(|part| part == ".ccaudit"));
    plan.folders.iter().cloned().chain(homes.map(Path::to_owned)).collect()
}

/// Hashes the audit's files directly, because git may ignore them. Examples are left out, since they affect no
/// verdict.
fn hashes(plan: &Plan, project: &Project) -> BTreeMap<String, String> {
    let walk = |folder| {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false)
            .filter_entry(|entry| entry.file_name() != "tests" && entry.file_name() != "__pycache__");
        walk.build().flatten().map(ignore::DirEntry::into_path)
    };
    let checks = plan.checks.iter().map(|check| check.file.clone());
    let all = checks
        .chain([project.dir.join(".ccaudit/settings.json")])
        .chain(folders(plan).into_iter().flat_map(walk));
    let all: BTreeSet<PathBuf> = all.take(MAX_FILES).collect();
    let dir = files::real_path(&project.dir);
    let name = |file: &Path| file.strip_prefix(&dir).unwrap_or(file).to_string_lossy().replace('\\', "/");
    all.iter().filter_map(|file| Some((name(file), hash::of_file(file).ok()?))).collect()
}
