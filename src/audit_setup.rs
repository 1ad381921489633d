//! An audit as it stands here: its plan, its settings and its surroundings.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use ccaudit_agent::Operation;
use ccaudit_audit::{
    Baseline, Changes, Context, Deadline, Hook, Plan, Project, Report, RunEvent, Settings, Tree,
};
use ccaudit_config::{Problem, Problems};

use crate::guard_setup::GuardSetup;
use crate::{environment, settings};

/// It is ready to run, unless its problems hold an error.
pub(crate) struct AuditSetup {
    pub(crate) project: Project,
    pub(crate) settings: Settings,
    pub(crate) plan: Plan,
    pub(crate) baseline: Baseline,
    pub(crate) tree: Tree,
    pub(crate) problems: Problems,
}

/// What sets one run apart from another.
#[derive(Default)]
pub(crate) struct Occasion<'a> {
    pub(crate) hook: Option<&'a Hook>,
    /// In place of the hook's.
    pub(crate) transcript: Option<PathBuf>,
    pub(crate) changes: Option<Changes>,
    pub(crate) deadline: Option<Deadline>,
    pub(crate) bypasses_cache: bool,
}

impl AuditSetup {
    pub(crate) fn load(project: Result<Project, Problem>, name: &str) -> Self {
        let (mut problems, mut settings, mut plan) =
            (Problems::default(), Settings::default(), Plan::default());
        let project = project.map_err(|problem| problems.add(problem)).inspect(|project| {
            log::debug!("project: {}, auditing {}", project.dir.display(), project.root.display());
            settings = settings::load(Some(&project.dir), &mut problems);
            plan = ccaudit_audit::load(project, name, &mut problems);
        });
        let (project, baseline) = (project.unwrap_or_default(), Baseline::load(&plan, &mut problems));
        if let Some(warning) = settings.unkept_budget(&plan) {
            problems.add(warning);
        }
        let tree = Tree::new(&project.root, environment::cache_dir().as_deref());
        Self { project, settings, plan, baseline, tree, problems }
    }

    /// With no names, all checks stay.
    pub(crate) fn keep_only(&mut self, names: &[String]) {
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

    pub(crate) fn run(&self, occasion: &Occasion, emit: &mut dyn FnMut(RunEvent)) -> anyhow::Result<Report> {
        self.with_context(occasion, |context| ccaudit_audit::run(&self.plan, &self.baseline, context, emit))
            .context("cannot run the checks")
    }

    pub(crate) fn with_context<T>(&self, occasion: &Occasion, work: impl FnOnce(&Context) -> T) -> T {
        let root = &self.project.root;
        let mut projects = vec![root.clone()];
        // Rules bind a worktree too, and `settings.local.json` is not copied there.
        projects
            .extend(occasion.hook.and_then(|hook| hook.event.session_dir.clone()).filter(|dir| dir != root));
        let guard = LazyCell::new(|| GuardSetup::new(root, root));
        let is_readable = |file: &Path| {
            guard.guard().refusal_for_judge(&[Operation::Read(file.to_string_lossy().into_owned())]).is_none()
        };
        work(&Context {
            project: &self.project,
            settings: &self.settings,
            tree: &self.tree,
            changes: occasion.changes.as_ref(),
            hook: occasion.hook,
            transcript: occasion.transcript.clone().or_else(|| occasion.hook?.event.transcript.clone()),
            deadline: occasion.deadline,
            cache_dir: environment::cache_dir().filter(|_| !occasion.bypasses_cache),
            is_readable: &is_readable,
            private_paths: &|| guard.settings.private_paths().to_vec(),
            project_dirs: projects,
            environment: &environment::Process,
            home: environment::home(),
            own_program: std::env::current_exe().unwrap_or_else(|_| "ccaudit".into()),
            temp_dir: environment::temp_dir(),
            caller: &environment::inherited_by_checks(),
        })
    }
}
