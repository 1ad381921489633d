//! Works out what a call would commit or push, by running its git commands in a private repository.
//!
//! Git itself then decides what `git add '*.py'` or `git commit --amend FILE` takes. The user's files are only read,
//! and their repository gains no object, no reference and no lock.

mod content;
mod private_repository;
mod step;

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::{Error, Result, WorkTree};
pub use content::Content;
use private_repository::{git_with_files, run};
pub use step::{Action, Handover, PushRequest, Step};

/// The files in `.git` that affect a commit or a push. A stale lock or a message does not.
const GIT_STATE: [&str; 7] = ["HEAD", "MERGE_HEAD", "index", "config", "refs", "packed-refs", "info"];

/// Why the content of a commit or a push cannot be predicted.
#[derive(Debug)]
pub enum Unpredictable {
    /// This earlier command of the call changes the content in a way that cannot be simulated.
    ChangedBy(String),
    /// This commit or push does not name its own content.
    Unnamed(String),
    /// Git failed at this command.
    Failed(String, Error),
}

/// A scratch copy of a repository, in which a call's git commands can run without effect on the user's.
pub struct Simulation {
    original: WorkTree,
    scratch: WorkTree,
    folder: PathBuf,
}

/// The commands so far whose effects could not be reproduced in the scratch repository.
#[derive(Default)]
struct Unsimulated<'a> {
    files: Vec<(&'a Path, &'a Step)>,
    index: Option<&'a Step>,
    history: Option<&'a Step>,
}

impl<'a> Unsimulated<'a> {
    /// The last command that has changed the index, or one of these files and folders.
    fn affecting(&self, reads: &[PathBuf]) -> Option<&'a Step> {
        let overlaps = |changed: &Path| {
            // These two files decide what git takes from the whole folder.
            let is_rule = changed.ends_with(".gitignore") || changed.ends_with(".gitattributes");
            let changed = changed.parent().filter(|_| is_rule).unwrap_or(changed);
            reads.iter().any(|read| read.starts_with(changed) || changed.starts_with(read))
        };
        let in_files = self.files.iter().rfind(|(changed, _)| overlaps(changed)).map(|(_, step)| *step);
        // The steps lie in one slice, so their addresses are in the order of the call.
        [self.history, self.index, in_files]
            .into_iter()
            .flatten()
            .max_by_key(|step| std::ptr::from_ref(*step))
    }
}

impl Simulation {
    /// `folder` is private and empty, and must outlast the simulation and its copies.
    pub fn new(original: &WorkTree, folder: &Path) -> Result<Self> {
        let scratch = private_repository::create(original, &folder.join("simulation"))?;
        private_repository::copy_index(original, &scratch)?;
        Ok(Self { original: original.clone(), scratch, folder: folder.to_owned() })
    }

    /// Runs the steps, and returns what they would commit or push from this work tree.
    pub fn play(
        &self,
        steps: &[Step],
        handover: Handover,
    ) -> std::result::Result<Vec<Content>, Unpredictable> {
        let count =
            steps.iter().rposition(|step| step.handover() == Some(handover)).map_or(0, |last| last + 1);
        let (mut unsimulated, mut contents) = (Unsimulated::default(), Vec::new());
        for step in &steps[..count] {
            let Some(folder) = self.folder_if_here(step, &mut unsimulated) else { continue };
            let obstacle = match &step.action {
                Action::Update { reads, .. } | Action::Commit { reads, .. } => unsimulated.affecting(reads),
                Action::Move(_) | Action::Switch { .. } => unsimulated.affecting(&[]),
                _ => unsimulated.history,
            };
            let is_audited = step.handover() == Some(handover);
            match obstacle {
                Some(cause)
                    if is_audited && cause.command == step.command && cause.action != Action::ChangeFiles =>
                {
                    return Err(Unpredictable::Unnamed(step.command.clone()));
                }
                Some(cause) if is_audited => return Err(Unpredictable::ChangedBy(cause.command.clone())),
                Some(cause) if only_stages(step) => unsimulated.index = Some(cause),
                Some(cause) => unsimulated.history = Some(cause),
                None => {
                    let failed = |error| Unpredictable::Failed(step.command.clone(), error);
                    self.perform(step, folder, &mut unsimulated).map_err(failed)?;
                    if is_audited {
                        for content in self.contents_of(&step.action).map_err(failed)? {
                            if !contents.contains(&content) {
                                contents.push(content);
                            }
                        }
                    }
                }
            }
        }
        Ok(contents)
    }

    /// The folder of a step that can be played in this work tree. Any other step is noted in
    /// `unsimulated`, if it affects this work tree.
    fn folder_if_here<'a>(&'a self, step: &'a Step, unsimulated: &mut Unsimulated<'a>) -> Option<&'a Path> {
        let (top, place) = (self.original.top.as_path(), step.place.as_deref());
        let tree = place.and_then(|place| WorkTree::enclosing(place).next());
        let is_here = tree.as_ref().is_some_and(|tree| tree.top == top);
        let shares_history = place.is_none() || tree.is_some_and(|tree| tree.same_repository(&self.original));
        match step.action {
            Action::ChangeFiles
                if let Some(Ok(file)) = place.map(|place| place.strip_prefix(top.join(".git"))) =>
            {
                let is_state = file == Path::new("") || GIT_STATE.iter().any(|name| file.starts_with(name));
                if is_state {
                    unsimulated.history = Some(step);
                }
            }
            Action::ChangeFiles => unsimulated.files.push((place.unwrap_or(top), step)),
            Action::ChangeIndex if is_here || place.is_none() => unsimulated.index = Some(step),
            Action::ChangeHistory if shares_history => unsimulated.history = Some(step),
            _ if is_here => return place,
            Action::ChangeIndex | Action::Push(_) | Action::PullRequest { .. } => {}
            _ if shares_history && (place.is_none() || !only_stages(step)) => {
                unsimulated.history = Some(step);
            }
            _ => {}
        }
        None
    }

    fn perform<'a>(&'a self, step: &'a Step, folder: &Path, unsimulated: &mut Unsimulated<'a>) -> Result<()> {
        let top = &self.original.top;
        let git = || git_with_files(&self.scratch, top, folder);
        match &step.action {
            Action::Update { arguments, .. } => {
                run(git().args(arguments))?;
            }
            Action::Commit { arguments, .. } => {
                let fixed = ["commit", "--quiet", "--no-verify", "--allow-empty", "--message=simulation"];
                run(git().args(fixed).args(arguments))?;
            }
            // `git mv` moves files too, so it runs on a copy of them.
            Action::Move(arguments) => {
                let files = self.folder.join("moves");
                let inside = files.join(folder.strip_prefix(top).unwrap_or(Path::new("")));
                fs::create_dir_all(&inside)?;
                run(git_with_files(&self.scratch, &files, &files).args([
                    "checkout-index",
                    "--all",
                    "--force",
                ]))?;
                run(git_with_files(&self.scratch, &files, &inside).arg("mv").args(arguments))?;
                fs::remove_dir_all(&files)?;
            }
            Action::Switch { branch, start } => {
                let reference = format!("refs/heads/{branch}");
                let old = self.scratch.head()?;
                let new = self.scratch.commit_named(start.as_ref().unwrap_or(&reference))?;
                if new.is_none() && (old.is_some() || start.is_none()) {
                    unsimulated.history = Some(step);
                    return Ok(());
                }
                if let Some(new) = &new {
                    self.scratch.run(["update-ref", &reference, new])?;
                }
                self.scratch.run(["symbolic-ref", "HEAD", &reference])?;
                if old != new {
                    unsimulated.files.push((top, step));
                    if run(git().args(["read-tree", "-m", "-i"]).args(old).args(new)).is_err() {
                        unsimulated.history = Some(step);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn contents_of(&self, action: &Action) -> Result<Vec<Content>> {
        match action {
            Action::Push(request) => content::of_push(&self.scratch, request),
            Action::PullRequest { head, base } => {
                content::of_pull_request(&self.scratch, head.as_deref(), base.as_deref()).map(Vec::from_iter)
            }
            _ => content::of_last_commit(&self.scratch).map(Vec::from_iter),
        }
    }

    /// Whether the user's own HEAD, index and files are just what [`Self::check_out`] would make.
    pub fn is_in_place(&self, content: &Content, handover: Handover) -> Result<bool> {
        if self.original.head()?.as_ref() != head_for(content, handover) {
            return Ok(false);
        }
        let flagged = self.original.run(["ls-files", "-z", "-v"])?;
        // Git does not look at a file with any other tag, so its status would prove nothing.
        if !flagged.split_str("\0").all(|line| line.is_empty() || line.starts_with(b"H")) {
            return Ok(false);
        }
        let options = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty"];
        if self.original.lines(options)?.iter().any(|line| line.as_bytes().get(1) != Some(&b' ')) {
            return Ok(false);
        }
        let mut git = git_with_files(&self.scratch, &self.original.top, &self.original.top);
        git.env("GIT_INDEX_FILE", self.original.git_file("index"));
        Ok(run(git.args(["diff-index", "--cached", "--name-only", &content.commit, "--"]))?.is_empty())
    }

    /// Makes `top` a repository with the content's files. Before a commit they are staged, as git's own hook would
    /// find them. Before a push they are committed.
    pub fn check_out(&self, content: &Content, handover: Handover, top: &Path) -> Result<WorkTree> {
        let copy = private_repository::create(&self.scratch, top)?;
        let head = head_for(content, handover);
        match head {
            Some(_) if handover == Handover::Push && copy.head()?.as_ref() != head => {
                copy.run(["update-ref", "--no-deref", "HEAD", &content.commit])?
            }
            Some(commit) => copy.run(["update-ref", "HEAD", commit])?,
            None => copy.run(["update-ref", "-d", "HEAD"])?,
        };
        copy.run(["config", "core.sparseCheckout", "false"])?;
        copy.run(["read-tree", "--reset", "-u", &content.commit])?;
        Ok(copy)
    }

    /// Whether the last change to a file, up to this content, is in a commit that is not the user's.
    pub fn is_last_changed_by_others(&self, content: &Content, path: &str) -> bool {
        let own = self.original.line(["config", "user.email"]).unwrap_or_default();
        let path = format!(":(literal){path}");
        let options = ["log", "-1", "--no-show-signature", "--format=%ae", &content.commit, "--", &path];
        let author = self.scratch.line(options).unwrap_or_default();
        !own.is_empty() && !author.is_empty() && !author.eq_ignore_ascii_case(&own)
    }
}

fn head_for(content: &Content, handover: Handover) -> Option<&String> {
    match handover {
        Handover::Commit => content.base.as_ref(),
        Handover::Push => Some(&content.commit),
    }
}

/// Whether a step leaves every reference as it is.
fn only_stages(step: &Step) -> bool {
    match &step.action {
        Action::Update { arguments, .. } => matches!(arguments[0].as_str(), "add" | "rm" | "restore"),
        action => matches!(action, Action::Move(_)),
    }
}
