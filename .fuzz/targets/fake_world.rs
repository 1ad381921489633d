//! A made-up machine for the guard's targets, so that no input makes the guard look at the real disk.
//!
//! The guard catches its own panics. The targets see them all the same, because libFuzzer's panic hook aborts the
//! process before anything unwinds.

use ccaudit_agent::Operation;
use ccaudit_guard::{FileKind, Guard, Settings, Surroundings, Uncommitted, Verdict, World};

const HOME: &str = "/home/dev";
const PROJECT: &str = "/home/dev/app";

/// The name and text of each file in the project's root.
struct FakeWorld<'a>(&'a [(&'a str, &'a str)]);

/// The verdict on a call in a project that has these files.
pub(crate) fn judge(call: &[Operation], files: &[(&str, &str)]) -> Verdict {
    let (home, project) = (HOME.to_owned(), PROJECT.to_owned());
    let surroundings = Surroundings { home, cwd: project.clone(), project, ..Surroundings::default() };
    let guard =
        Guard { settings: &Settings::default(), surroundings: &surroundings, world: &FakeWorld(files) };
    let verdict = guard.judge(call);
    assert!(verdict.findings.is_sorted_by(|one, other| one.response >= other.response));
    assert!(verdict.findings.is_empty() || !verdict.reason().is_empty());
    verdict
}

impl World for FakeWorld<'_> {
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        if path == HOME || path == PROJECT {
            Some(FileKind::Folder)
        } else if self.0.is_empty() {
            // With no files to find, the input chooses what each path is.
            [None, Some(FileKind::File), Some(FileKind::Folder)][path.len() % 3]
        } else {
            self.read(path).map(|_| FileKind::File)
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        let name = path.strip_prefix(PROJECT)?.strip_prefix('/')?;
        self.0.iter().find(|file| file.0 == name).map(|file| file.1.to_owned())
    }

    fn list(&self, _: &str) -> Vec<String> {
        self.0.iter().map(|file| file.0).chain(["a"]).map(str::to_owned).collect()
    }

    fn work_tree(&self, _: &str) -> Option<String> {
        Some(PROJECT.to_owned())
    }

    fn branch(&self, _: &str) -> Option<String> {
        None
    }

    fn uncommitted(&self, _: &str, _: &[String], _: bool) -> Option<Vec<Uncommitted>> {
        None
    }

    fn has_own_commits(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}
