//! The project's files, read once each, with the mistakes that were found in them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use ccaudit_config::{Node, Position, Problem, Problems, Source, Value};

use crate::paths;

/// A manifest below one of these belongs to a sample or to someone else.
const FOREIGN_FOLDERS: &[&str] = &[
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
/// How far down a project that no workspace lists is looked for, as in `services/api`.
const MAX_PROJECT_DEPTH: usize = 2;

/// All that detection asks of the machine. Paths start at the project's root.
pub trait Disk {
    /// `None` if there is no such file.
    fn read(&self, path: &str) -> Option<Result<Source, Problem>>;
    /// Also true of what git ignores, such as `.venv`.
    fn exists(&self, path: &str) -> bool;
    fn is_on_path(&self, program: &str) -> bool;
}

pub(crate) struct Project<'a> {
    pub(crate) files: BTreeSet<String>,
    pub(crate) disk: &'a dyn Disk,
    trees: RefCell<BTreeMap<String, Tree>>,
    problems: RefCell<Problems>,
}

impl<'a> Project<'a> {
    pub(crate) fn new(files: Vec<String>, disk: &'a dyn Disk) -> Self {
        Self {
            files: files.into_iter().collect(),
            disk,
            trees: RefCell::default(),
            problems: RefCell::default(),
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

    /// The files below a folder, from that folder.
    pub(crate) fn files_in(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.files.range(start.clone()..).map_while(move |file| file.strip_prefix(&start))
    }

    /// Each folder that holds a file of this name, parents first.
    pub(crate) fn folders_with(&self, name: &str) -> BTreeSet<&str> {
        self.files.iter().filter(|file| paths::file_name(file) == name).map(|it| paths::parent(it)).collect()
    }

    /// Those of them that are the project's own even if no workspace lists them.
    pub(crate) fn own_folders_with(&self, name: &str) -> BTreeSet<&str> {
        let is_own = |folder: &&str| {
            folder.split('/').count() <= MAX_PROJECT_DEPTH
                && !folder.split('/').any(|it| it.starts_with(['.', '_']) || FOREIGN_FOLDERS.contains(&it))
        };
        self.folders_with(name).into_iter().filter(is_own).collect()
    }

    /// The folders with this manifest that a workspace's patterns select. A pattern with `!` takes some away.
    pub(crate) fn members(&self, root: &str, patterns: &[String], manifest: &str) -> Vec<&str> {
        let selects = |pattern: &str, folder: &str| paths::matches(&paths::join(root, pattern), folder);
        let is_member = |folder: &&str| {
            *folder != root
                && !folder.split('/').any(|part| part == "node_modules")
                && patterns.iter().any(|it| !it.starts_with('!') && selects(it, folder))
                && !patterns.iter().filter_map(|it| it.strip_prefix('!')).any(|it| selects(it, folder))
        };
        self.folders_with(manifest).into_iter().filter(|folder| is_member(folder)).collect()
    }

    pub(crate) fn source(&self, folder: &str, name: &str) -> Option<Source> {
        let path = paths::join(folder, name);
        if paths::is_outside(&path) {
            return None;
        }
        self.noting(self.disk.read(&path)?)
    }

    pub(crate) fn text(&self, folder: &str, name: &str) -> String {
        self.source(folder, name).map(|source| source.text).unwrap_or_default()
    }

    /// A JSON, YAML or TOML file. It is empty if the file is missing or broken.
    pub(crate) fn tree(&self, folder: &str, name: &str) -> Tree {
        let path = paths::join(folder, name);
        let parse = || {
            let source = self.source(folder, name)?;
            let root = self.noting(match Path::new(name).extension().and_then(|it| it.to_str()) {
                Some("toml") => toml_tree(&source),
                Some("yaml" | "yml") => source.yaml(),
                _ => source.json(),
            })?;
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

    fn noting<T>(&self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.report(problem)).ok()
    }
}

/// A part of a manifest, which may be missing.
#[derive(Clone, Default)]
pub(crate) struct Tree(Option<Node>);

impl Tree {
    pub(crate) fn exists(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn position(&self) -> Option<Position> {
        self.0.as_ref().map(|node| node.at)
    }

    pub(crate) fn entries(&self) -> Vec<(String, Self)> {
        let Some(Node { value: Value::Map(pairs), .. }) = &self.0 else { return Vec::new() };
        let entry = |(key, value): &(Node, Node)| Some((key.as_str()?.to_owned(), Self(Some(value.clone()))));
        pairs.iter().filter_map(entry).collect()
    }

    pub(crate) fn get(&self, key: &str) -> Self {
        let Some(Node { value: Value::Map(pairs), .. }) = &self.0 else { return Self(None) };
        Self(pairs.iter().rfind(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value.clone()))
    }

    pub(crate) fn at(&self, keys: &[&str]) -> Self {
        keys.iter().fold(self.clone(), |tree, key| tree.get(key))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.0.as_ref()?.as_str()
    }

    pub(crate) fn is_true(&self) -> bool {
        self.text() == Some("true")
    }

    pub(crate) fn items(&self) -> Vec<Self> {
        self.0.iter().flat_map(Node::items).map(|item| Self(Some(item.clone()))).collect()
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        self.items().iter().filter_map(|item| item.text().map(str::to_owned)).collect()
    }
}

fn toml_tree(source: &Source) -> Result<Node, Problem> {
    match source.text.parse::<toml::Table>() {
        Ok(table) => Ok(toml_node(&toml::Value::Table(table))),
        Err(error) => {
            let before = source.text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            let at = Position { line: before.matches('\n').count() + 1, column };
            let message = format!("this is not valid TOML: {}", error.message());
            Err(source.error(at, message, "look for a missing quote or bracket here or on the line before"))
        }
    }
}

fn toml_node(toml: &toml::Value) -> Node {
    let node = |value| Node { at: Position::line(1), value };
    let scalar = |text: &str| node(Value::Scalar(Rc::from(text)));
    match toml {
        toml::Value::String(text) => scalar(text),
        toml::Value::Array(items) => node(Value::List(items.iter().map(toml_node).collect())),
        toml::Value::Table(table) => {
            node(Value::Map(table.iter().map(|(key, value)| (scalar(key), toml_node(value))).collect()))
        }
        other => scalar(&other.to_string()),
    }
}
