//! Finds work trees from their `.git` entries, which costs far less than starting git.

use std::fs;
use std::path::{Path, PathBuf};

/// A checkout of a repository: the main one, a linked worktree or a submodule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkTree {
    pub top: PathBuf,
    /// The git folder that all work trees of one repository share.
    common_dir: PathBuf,
    head_file: PathBuf,
}

impl WorkTree {
    /// The work trees that hold `path`, innermost first: a submodule comes before its parent.
    pub fn enclosing(path: &Path) -> impl Iterator<Item = Self> {
        path.ancestors().filter_map(Self::at)
    }

    pub fn same_repository(&self, other: &Self) -> bool {
        self.common_dir == other.common_dir
    }

    /// The current branch. `None` when HEAD is detached.
    pub fn branch(&self) -> Option<String> {
        match read_small_file(&self.head_file)?.trim().strip_prefix("ref: refs/heads/")? {
            // The repository keeps its references in tables.
            ".invalid" => crate::process::query(&self.top, ["symbolic-ref", "--short", "HEAD"])
                .map(|name| name.trim().to_owned()),
            name => Some(name.to_owned()),
        }
    }

    /// HEAD's commit, if a plain file names it.
    pub(crate) fn loose_head(&self) -> Option<String> {
        let mut text = read_small_file(&self.head_file)?;
        if let Some(branch) = text.trim().strip_prefix("ref: refs/heads/") {
            text = read_small_file(&self.common_dir.join("refs/heads").join(branch))?;
        }
        as_commit_id(&text)
    }

    /// HEAD's commit, read without git. `None` if there is none, or the references are kept in tables.
    pub fn head_from_files(&self) -> Option<String> {
        self.loose_head().or_else(|| {
            let head = read_small_file(&self.head_file)?;
            let reference = head.trim().strip_prefix("ref: ")?;
            let packed = fs::read_to_string(self.shared_file("packed-refs")).ok()?;
            let mut references = packed.lines().filter_map(|line| line.split_once(' '));
            as_commit_id(references.find(|(_, name)| *name == reference)?.0)
        })
    }

    /// Whether `git worktree add` made this work tree.
    pub fn is_linked(&self) -> bool {
        self.head_file.with_file_name("commondir").exists()
    }

    /// The checkout that a linked worktree was made from, or this one.
    pub fn main(&self) -> Option<Self> {
        Self::at(self.common_dir.parent()?).filter(|main| main.same_repository(self))
    }

    /// Every work tree of this repository that still exists, this one included.
    pub fn work_trees(&self) -> Vec<Self> {
        let mut trees = vec![self.clone()];
        trees.extend(self.main());
        for item in fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten() {
            let link = read_small_file(&item.path().join("gitdir")).unwrap_or_default();
            let dot_git =
                ccaudit_sys::files::real_path(&item.path().join(link.trim_end_matches(['\r', '\n'])));
            trees.extend(dot_git.parent().and_then(Self::at).filter(|tree| tree.same_repository(self)));
        }
        trees.sort_by(|one, other| one.top.cmp(&other.top));
        trees.dedup_by(|one, other| one.top == other.top);
        trees
    }

    /// A file that git keeps for this work tree alone, such as `MERGE_HEAD`.
    pub(crate) fn git_file(&self, name: &str) -> PathBuf {
        self.head_file.with_file_name(name)
    }

    /// A file that all work trees of the repository share, such as `config`.
    pub(crate) fn shared_file(&self, name: &str) -> PathBuf {
        self.common_dir.join(name)
    }

    /// The name by which git, run in `other`, knows this work tree's HEAD.
    pub(crate) fn head_as_seen_from(&self, other: &Self) -> String {
        if self.top == other.top {
            return "HEAD".to_owned();
        }
        let name = self.head_file.parent().and_then(Path::file_name).unwrap_or_default();
        format!("worktrees/{}/HEAD", name.display())
    }

    /// Maps a path in any work tree of this repository to the same path in this work tree.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let own = Self::enclosing(path).find(|tree| tree.same_repository(self))?;
        Some(self.top.components().chain(path.strip_prefix(own.top).ok()?.components()).collect())
    }

    /// The work tree whose top is exactly this folder.
    pub fn at(top: &Path) -> Option<Self> {
        let mut git_dir = top.join(".git");
        if fs::metadata(&git_dir).ok()?.is_file() {
            git_dir = top.join(read_small_file(&git_dir)?.strip_prefix("gitdir:")?.trim());
        }
        let head_file = git_dir.join("HEAD");
        if let Some(shared) = read_small_file(&git_dir.join("commondir")) {
            git_dir.push(shared.trim());
        }
        Some(Self {
            top: top.to_owned(),
            common_dir: git_dir.exists().then(|| ccaudit_sys::files::real_path(&git_dir))?,
            head_file,
        })
    }
}

/// Reads one of git's short files, such as `HEAD`. `None` if it is missing, huge, or a pipe that would hang us.
pub(crate) fn read_small_file(path: &Path) -> Option<String> {
    String::from_utf8(ccaudit_sys::files::read_regular(path, 1 << 20).ok()?).ok()
}

fn as_commit_id(text: &str) -> Option<String> {
    Some(text.trim().to_owned())
        .filter(|id| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
