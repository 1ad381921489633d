//! Works out what a call would commit or push, by playing its git commands in a private repository.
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

/// What in `.git` bears on a commit or a push. A stale lock or a message does not.
const GIT_STATE: [&str; 7] = ["HEAD", "MERGE_HEAD", "index", "config", "refs", "packed-refs", "info"];

/// Why there is no telling what a call would hand on.
#[derive(Debug)]
pub enum Unpredictable {
    /// This is the last command that changes it first.
    ChangedBy(String),
    /// This commit or push does not name its own content.
    Unnamed(String),
    /// Git failed at this command.
    Failed(String, Error),
}

pub struct Simulation {
    original: WorkTree,
    twin: WorkTree,
    folder: PathBuf,
}

/// The commands so far whose result is not in the twin.
#[derive(Default)]
struct Unplayed<'a> {
    files: Vec<(&'a Path, &'a Step)>,
    index: Option<&'a Step>,
    history: Option<&'a Step>,
}

impl<'a> Unplayed<'a> {
    /// The last command that has changed the index, or one of these files and folders.
    fn affecting(&self, reads: &[PathBuf]) -> Option<&'a Step> {
        let overlaps = |changed: &Path| {
            // These two decide what git takes from the whole folder.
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
        let twin = private_repository::create(original, &folder.join("simulation"))?;
        private_repository::copy_index(original, &twin)?;
        Ok(Self { original: original.clone(), twin, folder: folder.to_owned() })
    }

    /// What the steps would hand on from this work tree, in this way.
    pub fn play(
        &self,
        steps: &[Step],
        handover: Handover,
    ) -> std::result::Result<Vec<Content>, Unpredictable> {
        let count =
            steps.iter().rposition(|step| step.handover() == Some(handover)).map_or(0, |last| last + 1);
        let (mut unplayed, mut contents) = (Unplayed::default(), Vec::new());
        for step in &steps[..count] {
            let Some(folder) = self.folder_if_here(step, &mut unplayed) else { continue };
            let obstacle = match &step.action {
                Action::Update { reads, .. } | Action::Commit { reads, .. } => unplayed.affecting(reads),
                Action::Move(_) | Action::Switch { .. } => unplayed.affecting(&[]),
                _ => unplayed.history,
            };
            let is_judged = step.handover() == Some(handover);
            match obstacle {
                Some(cause)
                    if is_judged && cause.command == step.command && cause.action != Action::ChangeFiles =>
                {
                    return Err(Unpredictable::Unnamed(step.command.clone()));
                }
                Some(cause) if is_judged => return Err(Unpredictable::ChangedBy(cause.command.clone())),
                Some(cause) if only_stages(step) => unplayed.index = Some(cause),
                Some(cause) => unplayed.history = Some(cause),
                None => {
                    let failed = |error| Unpredictable::Failed(step.command.clone(), error);
                    self.perform(step, folder, &mut unplayed).map_err(failed)?;
                    if is_judged {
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

    /// The folder of a step that can be played in this work tree. Any other is noted, if it bears on this one.
    fn folder_if_here<'a>(&'a self, step: &'a Step, unplayed: &mut Unplayed<'a>) -> Option<&'a Path> {
        let (top, place) = (self.original.top.as_path(), step.place.as_deref());
        let tree = place.and_then(|place| WorkTree::enclosing(place).next());
        let is_here = tree.as_ref().is_some_and(|tree| tree.top == top);
        let shares_history = place.is_none() || tree.is_some_and(|tree| tree.same_repository(&self.original));
        match step.action {
            Action::ChangeFiles if let Some(Ok(file)) = place.map(|it| it.strip_prefix(top.join(".git"))) => {
                let is_state = file == Path::new("") || GIT_STATE.iter().any(|name| file.starts_with(name));
                if is_state {
                    unplayed.history = Some(step);
                }
            }
            Action::ChangeFiles => unplayed.files.push((place.unwrap_or(top), step)),
            Action::ChangeIndex if is_here || place.is_none() => unplayed.index = Some(step),
            Action::ChangeHistory if shares_history => unplayed.history = Some(step),
            _ if is_here => return place,
            Action::ChangeIndex | Action::Push(_) | Action::PullRequest { .. } => {}
            _ if shares_history && (place.is_none() || !only_stages(step)) => unplayed.history = Some(step),
            _ => {}
        }
        None
    }

    fn perform<'a>(&'a self, step: &'a Step, folder: &Path, unplayed: &mut Unplayed<'a>) -> Result<()> {
        let top = &self.original.top;
        let git = || git_with_files(&self.twin, top, folder);
        match &step.action {
            Action::Update { arguments, .. } => _ = run(git().args(arguments))?,
            Action::Commit { arguments, .. } => {
                let fixed = ["commit", "--quiet", "--no-verify", "--allow-empty", "--message=simulation"];
                run(git().args(fixed).args(arguments))?;
            }
            // It moves files too, so it gets files of its own.
            Action::Move(arguments) => {
                let files = self.folder.join("moves");
                let inside = files.join(folder.strip_prefix(top).unwrap_or(Path::new("")));
                fs::create_dir_all(&inside)?;
                run(git_with_files(&self.twin, &files, &files).args(["checkout-index", "--all", "--force"]))?;
                run(git_with_files(&self.twin, &files, &inside).arg("mv").args(arguments))?;
                fs::remove_dir_all(&files)?;
            }
            Action::Switch { branch, start } => {
                let reference = format!("refs/heads/{branch}");
                let old = self.twin.head()?;
                let new = self.twin.commit_named(start.as_ref().unwrap_or(&reference))?;
                if new.is_none() && (old.is_some() || start.is_none()) {
                    unplayed.history = Some(step);
                    return Ok(());
                }
                if let Some(new) = &new {
                    self.twin.run(["update-ref", &reference, new])?;
                }
                self.twin.run(["symbolic-ref", "HEAD", &reference])?;
                if old != new {
                    unplayed.files.push((top, step));
                    if run(git().args(["read-tree", "-m", "-i"]).args(old).args(new)).is_err() {
                        unplayed.history = Some(step);
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn contents_of(&self, action: &Action) -> Result<Vec<Content>> {
        match action {
            Action::Push(request) => content::of_push(&self.twin, request),
            Action::PullRequest { head, base } => {
                content::of_pull_request(&self.twin, head.as_deref(), base.as_deref()).map(Vec::from_iter)
            }
            _ => content::of_last_commit(&self.twin).map(Vec::from_iter),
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
        let mut git = git_with_files(&self.twin, &self.original.top, &self.original.top);
        git.env("GIT_INDEX_FILE", self.original.git_file("index"));
        Ok(run(git.args(["diff-index", "--cached", "--name-only", &content.commit, "--"]))?.is_empty())
    }

    /// Makes `top` a repository with the content's files. Before a commit they are staged, as git's own hook would
    /// find them. Before a push they are committed.
    pub fn check_out(&self, content: &Content, handover: Handover, top: &Path) -> Result<WorkTree> {
        let copy = private_repository::create(&self.twin, top)?;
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
        let author = self.twin.line(options).unwrap_or_default();
        !own.is_empty() && !author.is_empty() && !author.eq_ignore_ascii_case(&own)
    }
}

fn head_for(content: &Content, handover: Handover) -> Option<&String> {
    match handover {
        Handover::Commit => content.base.as_ref(),
        Handover::Push => Some(&content.commit),
    }
}

/// Whether it leaves every reference as it is.
fn only_stages(step: &Step) -> bool {
    match &step.action {
        Action::Update { arguments, .. } => matches!(arguments[0].as_str(), "add" | "rm" | "restore"),
        action => matches!(action, Action::Move(_)),
    }
}
