//! An audit that is loaded with its settings and baseline, and the options for one run of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_config::{Problem, Problems};
use ccaudit_sys::files::real_path;

use crate::project::is_in_ccaudit_folder;
use crate::script_helpers::helpers_beside;
use crate::{Baseline, Changes, Deadline, Hook, Plan, Project, Settings, Tree};

/// An audit with everything that it needs to run. It may be run only if `problems` has no error.
pub struct LoadedAudit {
    pub project: Project,
    pub settings: Settings,
    pub plan: Plan,
    pub baseline: Baseline,
    pub tree: Tree,
    pub problems: Problems,
}

/// The options for one run of an audit.
#[derive(Default)]
pub struct RunOptions<'a> {
    pub hook: Option<&'a Hook>,
    /// A transcript to use in place of the hook's.
    pub transcript: Option<PathBuf>,
    pub changes: Option<Changes>,
    pub deadline: Option<Deadline>,
    pub bypasses_cache: bool,
}

impl LoadedAudit {
    pub fn new(
        project: Result<Project, Problem>,
        name: &str,
        cache_dir: Option<&Path>,
        load_settings: impl FnOnce(&Path, &mut Problems) -> Settings,
    ) -> Self {
        let (mut problems, mut settings, mut plan) =
            (Problems::default(), Settings::default(), Plan::default());
        let project = match project {
            Ok(project) => {
                log::debug!("project: {}, auditing {}", project.dir.display(), project.root.display());
                settings = load_settings(&project.dir, &mut problems);
                plan = crate::load(&project, name, &mut problems);
                project
            }
            Err(problem) => {
                problems.add(problem);
                Project::default()
            }
        };
        let baseline = Baseline::load(&plan, &mut problems);
        if let Some(warning) = settings.budget_warning(&plan) {
            problems.add(warning);
        }
        let tree = Tree::new(&project.root, cache_dir);
        Self { project, settings, plan, baseline, tree, problems }
    }

    /// The changes that are to the project's `.ccaudit` folders, or to what this audit loads from elsewhere. Their paths
    /// start at the project's root.
    pub fn changed_audit_files(&self, changes: &Changes) -> Vec<String> {
        let checks = self.plan.checks.iter().map(|check| &check.file);
        let mut places = BTreeSet::new();
        for path in checks.chain(&self.plan.folders) {
            let home = path.ancestors().find(|folder| folder.ends_with(".ccaudit")).unwrap_or(path);
            places.extend([home, &real_path(path)].map(|place| self.project.in_audited_tree(place)));
        }
        let is_file = |file: &Path| file.is_file() || self.project.in_audited_tree(file).is_file();
        for check in &self.plan.checks {
            let helpers = helpers_beside(&check.file, &self.project.dir, &is_file);
            places.extend(helpers.iter().map(|helper| self.project.in_audited_tree(helper)));
        }
        // What a link in `.ccaudit` or an audit's folder leads to, such as a shared helper or baseline.
        let top_folder = self.project.dir.join(".ccaudit");
        let folders = self.plan.folders.iter().chain([&top_folder]);
        for item in folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
            if item.file_type().is_ok_and(|kind| kind.is_symlink()) {
                places.insert(self.project.in_audited_tree(&real_path(&item.path())));
            }
        }
        let root = &self.tree.root;
        places.retain(|place| !root.starts_with(place));
        let is_audit_file = |file: &PathBuf| {
            file.strip_prefix(root).is_ok_and(is_in_ccaudit_folder)
                || file.ancestors().any(|ancestor| places.contains(ancestor))
        };
        let files = changes.files.iter().map(|change| self.tree.top.join(change.path.to_path_lossy()));
        let names = files.filter(is_audit_file).filter_map(|file| pathdiff::diff_paths(file, root));
        names.map(|name| ccaudit_git::slashed(&name).to_string()).collect()
    }

    /// The problems, with the files of a commit named as they are in the working tree.
    pub fn problems_to_show(&self) -> Problems {
        let mut shown = Problems::default();
        for problem in self.problems.iter().cloned() {
            let (file, message) = (
                self.project.in_working_tree(&problem.file),
                self.project.with_working_paths(problem.message),
            );
            shown.add(Problem { file, message, ..problem });
        }
        shown
    }

    /// Keeps only the named checks and their prerequisites. With no names, all checks stay.
    pub fn keep_only(&mut self, names: &[String]) {
        if !names.is_empty()
            && !self.problems.has_errors()
            && let Err(name) = self.plan.keep_only(names)
        {
            let similar = ccaudit_config::nearest(name, self.plan.checks.iter().map(|check| &*check.name));
            let hint = similar.map_or_else(
                || "`ccaudit list` shows them".to_owned(),
                |similar| format!("did you mean `{similar}`?"),
            );
            self.problems.add(Problem::about(
                &self.plan.folders[0],
                format!("this audit has no check named `{name}`"),
                hint,
            ));
        }
    }
}
