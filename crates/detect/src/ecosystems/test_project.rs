//! A project in memory, for the tests.

use std::path::Path;

use ccaudit_config::{Problem, Source};

use crate::{Detection, Disk, paths};

/// Paths and their texts. `PATH/ruff` is a program on PATH.
pub(super) type Files<'a> = &'a [(&'a str, &'a str)];

struct TestDisk<'a>(Files<'a>);

impl Disk for TestDisk<'_> {
    fn read(&self, path: &str) -> Option<Result<Source, Problem>> {
        self.0.iter().find(|(name, _)| *name == path).map(|(_, text)| Ok(Source::new(Path::new(path), text)))
    }

    fn exists(&self, path: &str) -> bool {
        self.0.iter().any(|(file, _)| paths::is_within(file, path))
    }

    fn is_on_path(&self, program: &str) -> bool {
        self.exists(&format!("PATH/{program}"))
    }
}

pub(super) fn detect(files: Files) -> Detection {
    let listed = files.iter().map(|(path, _)| (*path).to_owned());
    crate::detect(
        listed.filter(|path| !path.starts_with("PATH/") && !path.starts_with(".venv/")).collect(),
        &TestDisk(files),
    )
}

/// Each check's command, after its folder if that is not the root.
pub(super) fn commands(files: Files) -> Vec<String> {
    let line = |check: crate::Check| match check.folder.as_str() {
        "" => check.command,
        folder => format!("{folder}: {}", check.command),
    };
    detect(files).checks.into_iter().map(line).collect()
}

pub(super) fn left_out(files: Files) -> Vec<String> {
    detect(files).left_out.iter().map(|entry| format!("{}: {}", entry.source, entry.reason)).collect()
}

/// Checks a table of inputs and expected results, and reports every row that is wrong.
#[track_caller]
pub(super) fn assert_rows(rows: &[(&str, &[&str])], run: impl Fn(&str) -> Vec<String>) {
    assert!(!rows.is_empty());
    let results = rows.iter().map(|(input, expected)| (input, expected, run(input)));
    let wrong = results.filter(|(_, expected, actual)| actual != *expected);
    let wrong: Vec<_> =
        wrong.map(|(input, expected, actual)| format!("{input}\n  {expected:?}\n  {actual:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
