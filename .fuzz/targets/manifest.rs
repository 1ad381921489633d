//! Any texts as the manifests that `init` reads. A NUL parts the files, and each starts with a line for its path.
#![no_main]

mod windows_text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use ccaudit_config::{Problem, Source};
use ccaudit_detect::{Disk, detect, ignored_failures};
use windows_text::windows_text;

const SOURCE_FILES: [&str; 5] = ["a.py", "tests/test_a.py", "src/a.ts", "src/lib.rs", "a_test.go"];

struct FakeDisk(BTreeMap<String, String>);

impl Disk for FakeDisk {
    fn read(&self, path: &str) -> Option<Result<Source, Problem>> {
        assert!(is_inside(path), "{path:?} is outside the project");
        Some(Source::decode(Path::new(path), self.0.get(path)?.as_bytes()))
    }

    fn exists(&self, path: &str) -> bool {
        self.0.keys().any(|file| Path::new(file).starts_with(path))
    }

    fn is_on_path(&self, _: &str) -> bool {
        true
    }
}

fn is_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// The folder and the command of each check.
fn checks(files: BTreeMap<String, String>) -> Vec<(String, String)> {
    let detection = detect(files.keys().cloned().collect(), &FakeDisk(files));
    let mut names = BTreeSet::new();
    for check in &detection.checks {
        assert!(names.insert(check.name.to_lowercase()), "two checks are named {:?}", check.name);
        assert!(!check.name.is_empty() && !check.name.contains(char::is_control), "{:?}", check.name);
        assert!(is_inside(&check.folder), "{:?} is outside the project", check.folder);
        assert!(!check.command.trim().is_empty());
    }
    detection.checks.into_iter().map(|check| (check.folder, check.command)).collect()
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut files = BTreeMap::from(SOURCE_FILES.map(|path| (path.to_owned(), String::new())));
    for (path, text) in input.split('\0').filter_map(|part| part.split_once('\n')) {
        ignored_failures(text);
        if path.split('/').all(|name| !["", ".", ".."].contains(&name)) {
            files.insert(path.to_owned(), text.to_owned());
        }
    }
    let from_windows = files.iter().map(|(path, text)| Some((path.clone(), windows_text(text)?))).collect();
    let found = checks(files);
    if let Some(files) = from_windows {
        assert_eq!(checks(files), found);
    }
});
