//! Any text as a command, and as a file's content. None of it is run, and the disk is not looked at.
#![no_main]

use ccaudit_agent::Operation;
use ccaudit_guard::{FileKind, Guard, Settings, Surroundings, Uncommitted, World};

const FILES: [&str; 10] = [
    "a.py",
    "a.js",
    "a.rb",
    "a.pl",
    "a.php",
    "a.rs",
    "Makefile",
    "Dockerfile",
    "package.json",
    ".gitlab-ci.yml",
];

struct Nowhere;

impl World for Nowhere {
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        [None, Some(FileKind::File), Some(FileKind::Folder)][path.len() % 3]
    }

    fn read(&self, _: &str) -> Option<String> {
        None
    }

    fn list(&self, _: &str) -> Vec<String> {
        vec!["a".to_owned()]
    }

    fn work_tree(&self, _: &str) -> Option<String> {
        Some("/home/dev/app".to_owned())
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

// The guard catches its own panics, but libFuzzer stops at one all the same.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let (home, project) = ("/home/dev".to_owned(), "/home/dev/app".to_owned());
    let surroundings = Surroundings { home, cwd: project.clone(), project, ..Surroundings::default() };
    let guard = Guard { settings: &Settings::default(), surroundings: &surroundings, world: &Nowhere };
    let write = Operation::Write { path: FILES[text.len() % FILES.len()].into(), content: text.into() };
    for call in [Operation::Shell(text.into()), Operation::PowerShell(text.into()), write] {
        guard.judge(&[call]).reason();
    }
});
