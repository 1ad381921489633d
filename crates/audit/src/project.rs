//! Finds the project, its audits, and the tree that they are to look at.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ccaudit_config::{Problem, nearest};
use ccaudit_git::WorkTree;
use ccaudit_sys::files::{TempDir, real_path};

const AUDITS: &str = ".ccaudit/audits";
pub(crate) const MANIFEST: &str = "audit.yaml";

#[derive(Clone, Debug, Default)]
pub struct Project {
    /// The folder that holds `.ccaudit`.
    pub dir: PathBuf,
    /// The project's folder in the tree under audit. It differs from `dir` in a linked worktree that has
    /// no copy of the audit.
    pub root: PathBuf,
    pub(crate) default_cwd: PathBuf,
    /// As a hook, the work tree that the agent is in.
    work_tree: Option<WorkTree>,
    /// The top of a temporary copy that is audited in place of `work_tree`.
    copy: Option<PathBuf>,
    /// With `--audits-from`, the folder in which `dir` lies.
    pub(crate) commit_copy: Option<Arc<CommitCopy>>,
}

/// A temporary folder with a commit's audit files, in the layout of the repository. It is removed on drop.
#[derive(Debug)]
pub(crate) struct CommitCopy {
    pub(crate) top: PathBuf,
    pub(crate) working_top: PathBuf,
    pub(crate) commit: String,
    _folder: TempDir,
}

impl CommitCopy {
    pub(crate) fn new(folder: TempDir, working_top: PathBuf, commit: String) -> Self {
        // The copy is one level down, so that a `..` out of the repository cannot reach other programs' temporary
        // files.
        Self { top: real_path(folder.path()).join("commit"), working_top, commit, _folder: folder }
    }
}

impl Project {
    /// Finds the project at or above the folder in which the user ran the command.
    pub fn find(invoked_in: &Path) -> Result<Self, Problem> {
        let dir = dirs_with_audits(invoked_in).next().ok_or_else(|| not_found(invoked_in))?;
        Ok(Self { default_cwd: invoked_in.to_owned(), ..Self::at(&dir) })
    }

    pub fn at(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), root: dir.to_owned(), default_cwd: dir.to_owned(), ..Self::default() }
    }

    /// As [`find`](Self::find), but only the commit's folders count. `invoked_in` is a real path.
    pub(crate) fn find_in_commit(copy: CommitCopy, invoked_in: &Path) -> Option<Self> {
        let start = copy.top.join(invoked_in.strip_prefix(&copy.working_top).ok()?);
        let dir: PathBuf =
            dirs_with_audits(&start).next().filter(|dir| dir.starts_with(&copy.top))?.components().collect();
        let project =
            Self { default_cwd: invoked_in.to_owned(), commit_copy: Some(Arc::new(copy)), ..Self::at(&dir) };
        Some(Self { root: project.in_working_tree(&dir), ..project })
    }

    /// The commit that the audits were taken from, if they are not the working tree's.
    pub fn audits_commit(&self) -> Option<&str> {
        self.commit_copy.as_ref().map(|copy| &*copy.commit)
    }

    /// The path by which the user knows a file that was taken from a commit. Any other path stays as it is.
    pub fn in_working_tree(&self, path: &Path) -> PathBuf {
        match self.commit_copy.as_ref().and_then(|copy| Some((copy, path.strip_prefix(&copy.top).ok()?))) {
            Some((copy, below)) => copy.working_top.components().chain(below.components()).collect(),
            None => path.to_owned(),
        }
    }

    /// As [`in_working_tree`](Self::in_working_tree), for each path in a text.
    pub fn with_working_paths(&self, text: String) -> String {
        match &self.commit_copy {
            Some(copy) => text.replace(&*copy.top.to_string_lossy(), &copy.working_top.to_string_lossy()),
            None => text,
        }
    }

    /// Where a check runs whose `cwd` is this real path. One that runs among its helpers must find the commit's.
    pub(crate) fn place_to_run(&self, cwd: &Path) -> PathBuf {
        let in_copy = self.commit_copy.as_ref().and_then(|copy| cwd.strip_prefix(&copy.top).ok());
        if in_copy.is_some_and(is_in_ccaudit_folder) { cwd.to_owned() } else { self.in_audited_tree(cwd) }
    }

    /// The project of a session that started in `session_dir` and whose agent is now in `agent_dir`.
    ///
    /// The agent's folder only chooses among the work trees of the session's repository, so a `cd` can neither turn
    /// checks off nor run another project's.
    pub fn find_for_hook(session_dir: &Path, agent_dir: &Path, audit: &str) -> Result<Self, Problem> {
        let session_dir = real_path(session_dir);
        let work_tree = WorkTree::enclosing(&session_dir).next().map(|started| {
            WorkTree::enclosing(&real_path(agent_dir))
                .find(|tree| tree.same_repository(&started))
                .unwrap_or(started)
        });
        let mut project = Self { work_tree, ..Self::default() };
        let working_dir = project.in_audited_tree(&session_dir);
        let main_dir = project.work_tree.as_ref().and_then(|tree| tree.main()?.counterpart(&session_dir));
        // An audit that was never committed is missing from a new worktree.
        let places = [Some(&working_dir), Some(&session_dir), main_dir.as_ref()];
        let candidates: Vec<PathBuf> =
            places.into_iter().flatten().filter_map(|dir| dirs_with_audits(dir).next()).collect();
        // A session in a package with audits of its own can still have a hook for one of the repository's.
        let further_up = places.into_iter().flatten().flat_map(|dir| {
            let top = WorkTree::enclosing(dir).next().map(|tree| tree.top);
            dirs_with_audits(dir).filter(move |found| top.as_ref().is_some_and(|top| found.starts_with(top)))
        });
        let has_audit = |dir: &PathBuf| dir.join(AUDITS).join(audit).join(MANIFEST).exists();
        let with_audit = candidates.iter().cloned().chain(further_up).find(has_audit);
        project.dir = with_audit.or(candidates.first().cloned()).ok_or_else(|| not_found(&session_dir))?;
        let counterpart = project.in_audited_tree(&project.dir);
        project.root = match &project.work_tree {
            Some(tree) if counterpart.starts_with(&tree.top) => counterpart,
            Some(tree) => tree.top.clone(),
            None => session_dir,
        };
        project.default_cwd = project.root.clone();
        Ok(project)
    }

    /// The counterpart of `path` in the work tree under audit, if it lies in another of the same repository.
    pub(crate) fn in_audited_tree(&self, path: &Path) -> PathBuf {
        let Some((tree, path_there)) =
            self.work_tree.as_ref().and_then(|tree| Some((tree, tree.counterpart(path)?)))
        else {
            return self.in_working_tree(path);
        };
        match (&self.copy, path_there.strip_prefix(&tree.top)) {
            (Some(copy), Ok(below)) => copy.components().chain(below.components()).collect(),
            _ => path_there,
        }
    }

    /// The same project, with the temporary copy at `top` as the tree under audit.
    pub(crate) fn in_copy(mut self, top: &Path) -> Self {
        self.copy = Some(top.to_owned());
        self.root = self.in_audited_tree(&self.root);
        self.default_cwd = self.root.clone();
        self
    }

    /// The work tree that the tree under audit is a temporary copy of.
    pub(crate) fn copied_tree(&self) -> Option<&WorkTree> {
        self.copy.as_ref().and(self.work_tree.as_ref())
    }

    pub(crate) fn audits_dir(&self) -> PathBuf {
        self.dir.join(AUDITS)
    }

    /// The names of the folders that hold an `audit.yaml` or a near miss of it, sorted.
    pub fn audit_names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for item in fs_err::read_dir(self.audits_dir())? {
            let item = item?;
            if has_manifest(&item.path()) || !misnamed_manifests(&item.path()).is_empty() {
                names.push(item.file_name().to_string_lossy().into_owned());
            }
        }
        names.sort();
        Ok(names)
    }

    pub(crate) fn audit_dir(&self, name: &str) -> Result<PathBuf, Problem> {
        let dir = self.audits_dir().join(name);
        if has_manifest(&dir) {
            return Ok(real_path(&dir));
        }
        if let Some(file) = misnamed_manifests(&dir).pop() {
            return Err(Problem::about(&file, "this file is not read", format!("rename it to `{MANIFEST}`")));
        }
        let names = self.audit_names().unwrap_or_default();
        let hint = match nearest(name, names.iter().map(String::as_str)) {
            _ if dir.is_dir() && !name.is_empty() => {
                format!("add a file `{name}/{MANIFEST}`; it may be empty")
            }
            Some(name) => format!("did you mean `{name}`?"),
            None if names.is_empty() => format!("make one: a folder here with a file `{MANIFEST}`"),
            None => format!("the audits are: {}", names.join(", ")),
        };
        Err(Problem::about(&self.audits_dir(), format!("there is no audit named `{name}`"), hint))
    }
}

/// Whether a path is inside a `.ccaudit`, in any letter case, because some file systems ignore case.
pub(crate) fn is_in_ccaudit_folder(path: &Path) -> bool {
    path.iter().any(|part| part.eq_ignore_ascii_case(".ccaudit"))
}

/// The folder whose `.ccaudit` contains `path`.
pub(crate) fn project_dir_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.ends_with(".ccaudit"))?.parent()
}

/// Compares the extension in any letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether a folder has an `audit.yaml`. A broken link counts, so that it is reported and does not hide the audit.
pub(crate) fn has_manifest(dir: &Path) -> bool {
    dir.join(MANIFEST).symlink_metadata().is_ok()
}

/// The files in `dir` that are meant as its `audit.yaml`, and that we do not read.
pub(crate) fn misnamed_manifests(dir: &Path) -> Vec<PathBuf> {
    let items = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let mut names: Vec<_> = items.map(|item| item.file_name()).collect();
    // Where letter case is ignored, `Audit.yaml` is read under our name for it.
    let is_read_in_any_case = has_manifest(dir) && !names.iter().any(|name| name == MANIFEST);
    names.retain(|name| {
        let differs_in_case = name.eq_ignore_ascii_case(MANIFEST) && name != MANIFEST;
        name.eq_ignore_ascii_case("audit.yml") || differs_in_case && !is_read_in_any_case
    });
    names.sort();
    names.into_iter().map(|name| dir.join(name)).collect()
}

fn dirs_with_audits(start: &Path) -> impl Iterator<Item = PathBuf> {
    start.ancestors().filter(|dir| dir.join(AUDITS).is_dir()).map(Path::to_owned)
}

fn not_found(start: &Path) -> Problem {
    Problem::about(
        start,
        format!("there is no `{AUDITS}` folder here or above"),
        format!(
            "run `ccaudit init` in your project, or create `{AUDITS}/NAME/{MANIFEST}` with checks beside it"
        ),
    )
}
