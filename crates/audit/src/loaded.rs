//! An audit as it stands in one project, and what sets one run of it apart from another.

use std::path::{Path, PathBuf};

use ccaudit_config::{Problem, Problems};

use crate::{Baseline, Changes, Deadline, Hook, Plan, Project, Settings, Tree};

/// It is ready to run, unless its problems hold an error.
pub struct LoadedAudit {
    pub project: Project,
    pub settings: Settings,
    pub plan: Plan,
    pub baseline: Baseline,
    pub tree: Tree,
    pub problems: Problems,
}

/// What sets one run apart from another.
#[derive(Default)]
pub struct Occasion<'a> {
    pub hook: Option<&'a Hook>,
    /// In place of the hook's.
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
        if let Some(warning) = settings.unkept_budget(&plan) {
            problems.add(warning);
        }
        let tree = Tree::new(&project.root, cache_dir);
        Self { project, settings, plan, baseline, tree, problems }
    }

    /// With no names, all checks stay.
    pub fn keep_only(&mut self, names: &[String]) {
        if !names.is_empty()
            && !self.problems.has_errors()
            && let Err(name) = self.plan.keep_only(names)
        {
            let similar = ccaudit_config::nearest(name, self.plan.checks.iter().map(|check| &*check.name));
            let hint = similar
                .map_or_else(|| "`ccaudit list` shows them".to_owned(), |it| format!("did you mean `{it}`?"));
            self.problems.add(Problem::about(
                &self.plan.folders[0],
                format!("this audit has no check named `{name}`"),
                hint,
            ));
        }
    }
}
