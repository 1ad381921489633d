//! `--audits-from`: an audit as a commit has it, run on the working tree.
//!
//! The commit's audit files are written to a temporary folder with the layout of the repository, and are loaded and
//! started from there. A check's `cwd` is still in the working tree.

mod redirect;
mod scripts;
mod working_files;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ccaudit_config::{Problem, Problems};
use ccaudit_git::{Base, StoredFile, StoredKind, WorkTree, slashed, write_stored_files};
use ccaudit_sys::files::{private_temp_dir, real_path};

use crate::project::{CommitCopy, MANIFEST, has_extension, is_in_ccaudit_folder};
use crate::script_helpers::{helpers_beside, is_shell_script};
use crate::{LoadedAudit, Project, Settings, Tree, baseline};
use scripts::Scripts;

pub struct AuditsFrom<'a> {
    /// The branch, tag or commit, as the user wrote it.
    pub reference: &'a str,
    pub invoked_in: &'a Path,
    pub temp_dir: &'a Path,
}

impl AuditsFrom<'_> {
    /// Loads the commit's audit. No cache is used, because a run of the working tree's own audit may have filled it.
    pub fn load(
        &self,
        name: &str,
        load_settings: impl FnOnce(&Path, &mut Problems) -> Settings,
    ) -> LoadedAudit {
        let (project, stored) = match self.project(name) {
            Ok(found) => found,
            Err(problem) => {
                let mut audit = LoadedAudit::new(Err(problem), name, None, load_settings);
                audit.tree = Tree::new(self.invoked_in, None);
                return audit;
            }
        };
        let mut audit = LoadedAudit::new(Ok(project), name, None, load_settings);
        if let Some(copy) = audit.project.commit_copy.clone()
            && !audit.problems.has_errors()
        {
            match complete(&mut audit, &copy, &stored) {
                Ok(problems) => {
                    for problem in problems {
                        audit.problems.add(problem);
                    }
                }
                Err(error) => audit.problems.add(self.unreadable(error)),
            }
        }
        audit
    }

    fn project(&self, name: &str) -> Result<(Project, Vec<StoredFile>), Problem> {
        let (here, reference) = (real_path(self.invoked_in), self.reference);
        let git = WorkTree::enclosing(&here).next().ok_or_else(|| {
            Problem::about(&here, "`--audits-from` needs a git repository", "run it in a checkout")
        })?;
        let commit =
            git.find_commit(reference).map_err(|error| self.unreadable(error))?.ok_or_else(|| {
                let hint = "check the name, and in CI fetch that commit first";
                Problem::about(&here, format!("`--audits-from`: there is no commit `{reference}`"), hint)
            })?;
        // Git prefers a tag to a branch, and pushing a tag takes no review.
        let find = |kind| git.find_commit(&format!("refs/{kind}/{reference}")).ok().flatten();
        if find("tags").is_some()
            && ["heads", "remotes"].into_iter().filter_map(find).any(|branch| branch != commit)
        {
            let message = format!("`--audits-from`: `{reference}` is both a tag and a branch");
            return Err(Problem::about(&here, message, "give its full name, which starts with `refs/`"));
        }
        let stored = git.stored_files(&commit).map_err(|error| self.unreadable(error))?;
        let folder = private_temp_dir(self.temp_dir).map_err(|error| self.unreadable(error))?;
        let copy = CommitCopy::new(folder, git.top, commit);
        write_stored_files(stored.iter().filter(|file| may_be_loaded(file)), &copy.top)
            .map_err(|error| self.unreadable(error))?;
        let project = Project::find_in_commit(copy, &here);
        let has_audit = |project: &Project| project.audits_dir().join(name).is_dir();
        let names = project.as_ref().and_then(|project| project.audit_names().ok()).unwrap_or_default();
        let project = project.filter(has_audit).ok_or_else(|| {
            let others = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let hint =
                format!("a new audit counts once it is in that commit, whose audits here are: {others}");
            Problem::about(&here, format!("there is no audit named `{name}` in `{reference}`"), hint)
        })?;
        Ok((project, stored))
    }

    fn unreadable(&self, error: impl std::fmt::Display) -> Problem {
        let message = format!("cannot take the audits from `{}`: {error}", self.reference);
        Problem::about(
            self.invoked_in,
            message,
            "git must be able to read all of that commit, and the temporary folder must be writable",
        )
    }
}

/// Whether the loader may need this file. An `audit.yaml` can name checks anywhere in the repository.
fn may_be_loaded(file: &StoredFile) -> bool {
    is_in_ccaudit_folder(&file.path)
        || file.kind == StoredKind::Link
        || has_extension(&file.path, "sh")
        || has_extension(&file.path, "md")
        || [MANIFEST, baseline::FILE].iter().any(|name| file.path.ends_with(name))
}

/// Writes the rest of the audit to the copy, and removes the commit's other files, so that no check audits those by
/// mistake. Returns a problem for each way in which the working tree could still change the audit.
fn complete(
    audit: &mut LoadedAudit,
    copy: &CommitCopy,
    stored: &[StoredFile],
) -> ccaudit_git::Result<Vec<Problem>> {
    let places = audit_places(audit, copy, stored);
    let is_audit_file = |path: &Path| {
        is_in_ccaudit_folder(path) || path.ancestors().any(|ancestor| places.contains(ancestor))
    };
    let (own, others): (Vec<_>, Vec<_>) = stored.iter().partition(|file| is_audit_file(&file.path));
    write_stored_files(own.iter().copied(), &copy.top)?;
    // A link on the way to an audit file must stay.
    let is_spare = |file: &&&StoredFile| {
        let target = || real_path(&copy.top.join(&file.path));
        file.kind != StoredKind::Link
            || !places.iter().any(|place| copy.top.join(place).starts_with(target()))
    };
    for file in others.iter().filter(|file| may_be_loaded(file)).filter(is_spare) {
        ccaudit_sys::files::remove_if_present(&copy.top.join(&file.path))?;
    }

    let mut problems = missing_submodules(audit, copy, stored);
    let files = audit.plan.checks.iter().map(|check| &check.file).chain(&audit.plan.folders);
    for file in files.map(|file| real_path(file)) {
        if file.starts_with(&copy.working_top) && !file.starts_with(&copy.top) {
            let message =
                "an absolute path leads to this file of the working tree, which `--audits-from` cannot trust";
            problems.push(Problem::about(&file, message, "name it by a relative path"));
        }
    }
    let mut scripts = Scripts::read(audit, copy, &own);
    if scripts.name_audit_files() || places.iter().any(|place| !is_in_ccaudit_folder(place)) {
        let changed = changed_files(audit, copy, &own, &is_audit_file)?;
        redirect::to_commit(&mut audit.plan, copy, &own, &changed)?;
        scripts = Scripts::read(audit, copy, &own);
        problems.extend(scripts.uses_of(&changed, audit));
    }
    problems.extend(scripts.changed_guard_settings(audit));
    if scripts.may_search_outside_audit(audit) {
        working_files::add(&audit.tree, copy, &is_audit_file)?;
    }
    Ok(problems)
}

/// The working tree's audit files that differ from the commit's, from the top. A link differs if what it leads to does.
fn changed_files(
    audit: &LoadedAudit,
    copy: &CommitCopy,
    audit_files: &[&StoredFile],
    is_audit_file: &dyn Fn(&Path) -> bool,
) -> ccaudit_git::Result<Vec<String>> {
    let changes = audit.tree.changes(Base::at(Some(copy.commit.clone())))?;
    let changed = changes.files.iter().map(|change| change.path.to_string());
    let mut changed: BTreeSet<String> = changed.filter(|path| is_audit_file(Path::new(path))).collect();
    for link in audit_files.iter().filter(|file| file.kind == StoredKind::Link) {
        let target = real_path(&copy.top.join(&link.path));
        let Ok(target) = target.strip_prefix(&copy.top) else { continue };
        let behind = changed.iter().filter_map(|file| Path::new(file).strip_prefix(target).ok());
        let aliases = behind.map(|rest| link.path.iter().chain(rest).collect::<PathBuf>());
        let aliases: Vec<String> = aliases.map(|path| slashed(&path).to_string()).collect();
        changed.extend(aliases);
    }
    Ok(changed.into_iter().collect())
}

/// The audit's files and folders, from the top: those that it loads, those that its links lead to, and the shell
/// scripts beside a check or run from below it. Never a folder that holds the whole project.
fn audit_places(audit: &LoadedAudit, copy: &CommitCopy, stored: &[StoredFile]) -> BTreeSet<PathBuf> {
    let below_top = |path: &Path| {
        let below = path.strip_prefix(&copy.top).ok().filter(|_| !audit.project.dir.starts_with(path));
        below.map(Path::to_owned)
    };
    let checks = audit.plan.checks.iter().map(|check| check.file.clone());
    let judge = [audit.settings.judge_command(), audit.settings.summary_command()]
        .map(|command| PathBuf::from(&command[0]));
    let judge =
        judge.into_iter().filter(|program| stored.iter().any(|file| copy.top.join(&file.path) == *program));
    let stored_paths: BTreeSet<&Path> = stored.iter().map(|file| file.path.as_path()).collect();
    let is_stored =
        |file: &Path| file.strip_prefix(&copy.top).is_ok_and(|relative| stored_paths.contains(relative));
    let helpers = checks.clone().flat_map(|check| helpers_beside(&check, &audit.project.dir, &is_stored));
    // A program in another language may be the code under test, and needs the files that it imports.
    let helpers = helpers.filter(|file| is_shell_script(file));
    let loaded = checks.chain(audit.plan.folders.iter().cloned()).chain(judge).chain(helpers);
    let mut places: BTreeSet<PathBuf> = loaded.filter_map(|path| below_top(&path)).collect();
    loop {
        let homes: BTreeSet<&Path> = places
            .iter()
            .filter(|place| has_extension(place, "sh"))
            .filter_map(|place| place.parent())
            .collect();
        let mut found = Vec::new();
        for file in stored {
            if has_extension(&file.path, "sh")
                && file.path.parent().is_some_and(|folder| homes.contains(folder))
            {
                found.push(file.path.clone());
            }
            if file.kind == StoredKind::Link
                && (is_in_ccaudit_folder(&file.path)
                    || file.path.ancestors().any(|ancestor| places.contains(ancestor)))
                && let link = copy.top.join(&file.path)
                && let Ok(target) = link.read_link()
            {
                // The next link of a chain is kept as well as its end.
                let next = link.with_file_name(target);
                let next =
                    next.parent().zip(next.file_name()).map(|(folder, name)| real_path(folder).join(name));
                found.extend(next.into_iter().chain([real_path(&link)]).filter_map(|path| below_top(&path)));
            }
        }
        let known = places.len();
        places.extend(found);
        if places.len() == known {
            return places;
        }
    }
}

/// Reports the submodules that the audit may need but that are missing. A wildcard over one would silently match
/// nothing.
fn missing_submodules(audit: &LoadedAudit, copy: &CommitCopy, stored: &[StoredFile]) -> Vec<Problem> {
    let read = |folder: &PathBuf| std::fs::read_to_string(folder.join(MANIFEST)).ok();
    let manifests: String = audit.plan.folders.iter().filter_map(read).collect();
    let is_needed = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_wild = |line: &str| line.contains("*/") && line.contains(".ccaudit/");
        let parent = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        manifests.contains(&format!("/{name}/"))
            || manifests.lines().any(|line| is_wild(line) && line.contains(&format!("{parent}/*")))
            || is_in_ccaudit_folder(path)
    };
    let missing =
        stored.iter().filter(|file| file.kind == StoredKind::MissingSubmodule && is_needed(&file.path));
    let problem = |file: &StoredFile| {
        let message = format!("the audit may need this submodule as it is in {:.12}", copy.commit);
        Problem::about(&copy.working_top.join(&file.path), message, "check it out, with its whole history")
    };
    missing.map(problem).collect()
}
