//! The gate before a commit or a push (a "handover"): runs the audit on what would be committed or pushed.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use ccaudit_git::{Action, Base, Content, Error, Handover, Simulation, Step, Unpredictable, WorkTree};
use ccaudit_sys::Interrupt;
use ccaudit_sys::files::{TempDir, private_temp_dir, real_path};

use super::copy_setup::CopySetup;
use super::failures::{is_confined_to_its_file, path_in_tree};
use super::{Blame, Ending, Host, StopResult};
use crate::{LoadedAudit, OnError, Outcome, Project, Report, RunOptions, Tree};

pub struct HandoverRequest<'a> {
    pub handover: Handover,
    /// The call's git commands, as the guard parsed them.
    pub steps: &'a [Step],
    pub temp_dir: &'a Path,
    pub cache_dir: Option<&'a Path>,
    /// Applies the caller's flags to an audit that has just been loaded.
    pub prepare: &'a dyn Fn(&mut LoadedAudit) -> RunOptions<'a>,
    /// Runs an audit's checks. `Err` holds the cause if none could run.
    pub run: fn(&LoadedAudit, &RunOptions) -> Result<Report, String>,
}

#[derive(Default)]
pub struct HandoverResult {
    /// One for each commit that was audited. Only the last can have blocked.
    pub audits: Vec<StopResult>,
    /// If set, the call is denied.
    pub error: Option<HandoverError>,
    /// Other repositories inside the project from which the call hands on work.
    pub inner_repositories: Vec<PathBuf>,
    /// The top of each temporary copy, and of the work tree that it stands for.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// Keeps the temporary copies alive until the result has been reported and recorded.
    folders: Vec<TempDir>,
}

/// Why the content of the commit or push could not be audited.
pub enum HandoverError {
    /// The guard could not read the whole call.
    UnreadCall,
    /// The repository in which this command runs is unknown.
    UnknownRepository(String),
    Unpredictable(Unpredictable),
    Failed(Error),
}

impl From<Error> for HandoverError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl HandoverResult {
    pub fn failed(error: HandoverError) -> Self {
        Self { error: Some(error), ..Self::default() }
    }

    /// The signal that ended a run, if one did.
    pub fn interrupt(&self) -> Option<Interrupt> {
        self.audits.iter().flat_map(|audit| &audit.runs).find_map(|run| run.report.as_ref().ok()?.interrupt)
    }

    fn is_blocked(&self) -> bool {
        self.audits.last().is_some_and(|audit| audit.decision.ending == Ending::Blocked)
    }
}

/// Audits each commit or push that the call would make, and stops at the first that is blocked.
pub fn judge_handover(host: &Host, request: &HandoverRequest) -> HandoverResult {
    let mut gate = Gate { host, request, result: HandoverResult::default() };
    gate.result.error = gate.judge().err();
    gate.result
}

struct Gate<'a, 'hook> {
    host: &'a Host<'a>,
    request: &'a HandoverRequest<'hook>,
    result: HandoverResult,
}

impl Gate<'_, '_> {
    fn judge(&mut self) -> Result<(), HandoverError> {
        for tree in self.work_trees()? {
            let folder = private_temp_dir(self.request.temp_dir).map_err(Error::Io)?;
            let path = real_path(folder.path());
            self.result.folders.push(folder);
            let simulation = Simulation::new(&tree, &path)?;
            let contents = simulation
                .play(self.request.steps, self.request.handover)
                .map_err(HandoverError::Unpredictable)?;
            for (index, content) in contents.iter().enumerate() {
                self.audit(&tree, &simulation, content, &path.join(index.to_string()))?;
                if self.result.is_blocked() || self.result.interrupt().is_some() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The work trees of the session's repository in which the call commits or pushes. Other repositories are not
    /// audited: this project's audit does not apply to them, and their own checks are untrusted.
    fn work_trees(&mut self) -> Result<Vec<WorkTree>, HandoverError> {
        let (steps, session_dir) = (self.request.steps, real_path(self.host.session_dir));
        let own = WorkTree::enclosing(&session_dir).next();
        let mut trees = Vec::new();
        for step in steps.iter().filter(|step| step.handover() == Some(self.request.handover)) {
            let place =
                step.place.as_ref().ok_or_else(|| HandoverError::UnknownRepository(step.command.clone()))?;
            match WorkTree::enclosing(place).next() {
                Some(tree) if trees.contains(&tree) => {}
                Some(tree) if own.as_ref().is_some_and(|own| own.same_repository(&tree)) => trees.push(tree),
                Some(tree) if tree.top.starts_with(&session_dir) => {
                    self.result.inner_repositories.push(tree.top);
                }
                // The call may make the project a repository first.
                None if place.starts_with(&session_dir)
                    && let Some(cause) = steps.iter().find(|step| step.action == Action::ChangeHistory) =>
                {
                    return Err(HandoverError::Unpredictable(Unpredictable::ChangedBy(
                        cause.command.clone(),
                    )));
                }
                _ => {}
            }
        }
        Ok(trees)
    }

    /// `folder` is the place for a copy, if one is needed.
    fn audit(
        &mut self,
        tree: &WorkTree,
        simulation: &Simulation,
        content: &Content,
        folder: &Path,
    ) -> Result<(), Error> {
        let (host, request) = (self.host, self.request);
        let project = Project::find_for_hook(host.session_dir, &tree.top, host.audit);
        let mut _build_locks: Vec<File> = Vec::new();
        let mut audit = match project {
            Ok(project) if !simulation.is_in_place(content, request.handover)? => {
                // Some tools take a project's name from its folder's.
                let top = folder.join(tree.top.file_name().unwrap_or("project".as_ref()));
                let copy = simulation.check_out(content, request.handover, &top)?;
                let setup = CopySetup { original: tree, copy: &copy, cache_dir: request.cache_dir };
                _build_locks = setup.add_dependencies()?;
                let project = project.in_copy(&top);
                fs_err::create_dir_all(&project.root)?;
                let mut audit = (host.load)(Ok(project), host.audit);
                setup.move_checks(&mut audit.plan)?;
                // The copy is temporary, so nothing about its files is cached.
                audit.tree = Tree::new(&audit.project.root, None);
                self.result.copies.push((top, tree.top.clone()));
                audit
            }
            project => (host.load)(project, host.audit),
        };
        let mut options = (request.prepare)(&mut audit);
        if !audit.problems.has_errors() && !audit.plan.policy.is_strict {
            let mut changes = audit.tree.changes(Base::at(content.base.clone()))?;
            changes.files.retain(|change| content.changed.contains(&change.path));
            options.changes = Some(changes);
        }
        // A call cannot be taken back, so a check that gave no verdict stops it unless the audit says otherwise.
        if audit.plan.policy.on_error == OnError::Unset {
            audit.plan.policy.on_error = OnError::Block;
        }
        let report = (request.run)(&audit, &options);
        let mut result = StopResult::without_memory(audit, report);
        ignore_others_findings(&mut result, |path| {
            !content.changed.contains(path.as_bytes()) && simulation.is_last_changed_by_others(content, path)
        });
        self.result.audits.push(result);
        Ok(())
    }
}

/// As at a stop, the agent is not blamed for a finding that only concerns someone else's file.
fn ignore_others_findings(result: &mut StopResult, is_others_file: impl Fn(&str) -> bool) {
    let mut known = HashMap::new();
    for run in &mut result.runs {
        for check in &mut run.checks {
            let Outcome::Fail(whole) = &check.for_agent else { continue };
            let mut own = whole.clone();
            own.retain_findings(|finding| {
                let path =
                    path_in_tree(finding, &run.audit.tree).filter(|_| is_confined_to_its_file(finding));
                !path.is_some_and(|path| *known.entry(path).or_insert_with_key(|path| is_others_file(path)))
            });
            if own.findings.iter().any(|finding| !finding.is_warning) {
                check.for_agent = Outcome::Fail(own);
            } else if own.findings.len() < whole.findings.len() && whole.unexplained().is_empty() {
                check.facts.blame = Blame::Others;
            }
        }
    }
    result.decide_again();
}
