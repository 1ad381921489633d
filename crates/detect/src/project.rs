//! Gives access to the project's files, parses each manifest once, and collects the problems in them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ccaudit_config::{Problem, Problems, Source, Value};

use crate::limits::{MAX_ENTRIES, MAX_PATH_MATCHES, MAX_TOTAL_VALUES};
use crate::paths::{self, Glob};
use crate::tree::{Tree, count_values, parse_toml};

/// A manifest below one of these folders belongs to a sample or a dependency.
const EXCLUDED_FOLDERS: &[&str] = &[
    "__fixtures__",
    "benches",
    "demo",
    "deps",
    "doc",
    "docs",
    "example",
    "examples",
    "external",
    "fixtures",
    "fuzz",
    "node_modules",
    "samples",
    "site-packages",
    "target",
    "template",
    "templates",
    "test",
    "testdata",
    "tests",
    "third-party",
    "third_party",
    "vendor",
    "venv",
];
/// How deep to look for a project that no workspace lists, such as `services/api`.
const MAX_PROJECT_DEPTH: usize = 2;
/// Compiling a pattern takes about as long as this many matches.
const MATCHES_PER_PATTERN: usize = 500;

/// Everything that detection needs from the machine. Paths are relative to the project's root.
pub trait Disk {
    /// `None` if there is no such file.
    fn read(&self, path: &str) -> Option<Result<Source, Problem>>;
    /// Whether a file or folder exists, even one that git ignores, such as `.venv`.
    fn exists(&self, path: &str) -> bool;
    fn is_on_path(&self, program: &str) -> bool;
    /// The folders that are Python virtual environments, even those that git ignores.
    fn virtual_environments(&self) -> &[String] {
        &[]
    }
}

pub(crate) struct Project<'a> {
    pub(crate) files: BTreeSet<String>,
    pub(crate) disk: &'a dyn Disk,
    trees: RefCell<BTreeMap<String, Tree>>,
    problems: RefCell<Problems>,
    /// The size of `trees`, which is limited to `MAX_TOTAL_VALUES`.
    total_values: Cell<usize>,
    /// The work on patterns so far, which is limited to `MAX_PATH_MATCHES`.
    path_matches: Cell<usize>,
}

impl<'a> Project<'a> {
    pub(crate) fn new(files: Vec<String>, disk: &'a dyn Disk) -> Self {
        Self {
            files: files.into_iter().collect(),
            disk,
            trees: RefCell::default(),
            problems: RefCell::default(),
            total_values: Cell::new(0),
            path_matches: Cell::new(0),
        }
    }

    pub(crate) fn into_problems(self) -> Problems {
        self.problems.into_inner()
    }

    pub(crate) fn has(&self, folder: &str, name: &str) -> bool {
        self.disk.exists(&paths::join(folder, name))
    }

    pub(crate) fn first_of<'n>(&self, folder: &str, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(folder, name))
    }

    /// The files below a folder, relative to that folder.
    pub(crate) fn files_in(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files.range(start.clone()..).map_while(move |file| file.strip_prefix(&start))
    }

    /// Whether a pattern matches a file or a folder. Also true if it is invalid, or if the limit is reached.
    pub(crate) fn may_have_match(&self, pattern: &str) -> bool {
        let Some(wildcard) = pattern.find(['*', '?', '[', '{', '\\']) else {
            return self.files.contains(pattern) || self.files_in(pattern).next().is_some();
        };
        let Some(glob) = self.compile(pattern).filter(Glob::is_valid) else { return true };
        // Only the files that start like the pattern can match. `a/**` also matches `a`, which the files in it show.
        let start = &pattern[..wildcard];
        let candidates = self.files.range(start.to_owned()..).take_while(|file| file.starts_with(start));
        candidates
            .flat_map(|file| paths::ancestors(file))
            .any(|path| !self.count_matches(1) || glob.matches(path))
    }

    pub(crate) fn is_over_match_limit(&self) -> bool {
        self.path_matches.get() > MAX_PATH_MATCHES
    }

    /// Counts work on patterns, and returns whether it is within the limit.
    fn count_matches(&self, count: usize) -> bool {
        self.path_matches.set(self.path_matches.get().saturating_add(count));
        !self.is_over_match_limit()
    }

    fn compile(&self, pattern: &str) -> Option<Glob> {
        self.count_matches(MATCHES_PER_PATTERN).then(|| Glob::new(pattern))
    }

    /// Each folder that holds a file of this name, parents first.
    pub(crate) fn folders_with(&self, name: &str) -> BTreeSet<&str> {
        self.files
            .iter()
            .filter(|file| paths::file_name(file) == name)
            .map(|file| paths::parent(file))
            .collect()
    }

    /// Like [`Self::folders_with`], without the folders of samples and dependencies, and those that lie too deep.
    pub(crate) fn own_folders_with(&self, name: &str) -> BTreeSet<&str> {
        let is_own = |folder: &&str| {
            folder.split('/').count() <= MAX_PROJECT_DEPTH
                && !folder
                    .split('/')
                    .any(|part| part.starts_with(['.', '_']) || EXCLUDED_FOLDERS.contains(&part))
        };
        self.folders_with(name).into_iter().filter(is_own).collect()
    }

    /// The folders with this manifest that a workspace's patterns select. A pattern that starts with `!` excludes
    /// folders.
    pub(crate) fn members(&self, root: &str, patterns: &[String], manifest: &str) -> Vec<&str> {
        if patterns.is_empty() {
            return Vec::new();
        }
        let folders = self.folders_with(manifest);
        if patterns.len() > MAX_ENTRIES
            || !self.count_matches(patterns.len() * (MATCHES_PER_PATTERN + folders.len()))
        {
            self.report_file(
                root,
                manifest,
                format!("this workspace is over the limit, with {} patterns", patterns.len()),
            );
            return Vec::new();
        }
        let glob = |pattern: &str| Glob::new(&paths::join(root, pattern));
        let included: Vec<_> = patterns
            .iter()
            .filter(|pattern| !pattern.starts_with('!'))
            .map(|pattern| glob(pattern))
            .collect();
        let excluded: Vec<_> =
            patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).map(glob).collect();
        if included.is_empty() {
            return Vec::new();
        }
        let is_member = |folder: &&str| {
            *folder != root
                && !folder.split('/').any(|part| part == "node_modules")
                && included.iter().any(|glob| glob.matches(folder))
                && !excluded.iter().any(|glob| glob.matches(folder))
        };
        folders.into_iter().filter(|folder| is_member(folder)).collect()
    }

    pub(crate) fn source(&self, folder: &str, name: &str) -> Option<Source> {
        let path = paths::join(folder, name);
        if paths::is_outside(&path) {
            return None;
        }
        self.ok_or_report(self.disk.read(&path)?)
    }

    pub(crate) fn text(&self, folder: &str, name: &str) -> String {
        self.source(folder, name).map(|source| source.text).unwrap_or_default()
    }

    /// A JSON, YAML or TOML file. It is empty if the file is missing or broken.
    pub(crate) fn tree(&self, folder: &str, name: &str) -> Tree {
        let path = paths::join(folder, name);
        let parse = || {
            let source = self.source(folder, name)?;
            if self.total_values.get() > MAX_TOTAL_VALUES {
                let message =
                    format!("the manifests have more than the limit of {MAX_TOTAL_VALUES} values in all");
                self.report(Problem::about(&source.path, message, "write this file's checks by hand"));
                return None;
            }
            let parsed = match Path::new(name).extension().and_then(|extension| extension.to_str()) {
                Some("toml") => parse_toml(&source),
                Some("yaml" | "yml") => source.yaml(),
                _ => source.json(),
            };
            let root = self.ok_or_report(parsed)?;
            self.total_values.set(self.total_values.get() + count_values(&root));
            if !matches!(root.value, Value::Map(_) | Value::Null) {
                self.report(source.error(root.at, "expected keys with values", "repair this file"));
            }
            Some(root)
        };
        self.trees.borrow_mut().entry(path).or_insert_with(|| Tree(parse())).clone()
    }

    pub(crate) fn report(&self, problem: Problem) {
        self.problems.borrow_mut().add(problem.as_warning());
    }

    /// Reports a problem with a file as a whole.
    pub(crate) fn report_file(&self, folder: &str, name: &str, message: String) {
        if let Some(source) = self.source(folder, name) {
            self.report(Problem::about(&source.path, message, "write its checks by hand"));
        }
    }

    fn ok_or_report<T>(&self, result: Result<T, Problem>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(problem) => {
                self.report(problem);
                None
            }
        }
    }
}
