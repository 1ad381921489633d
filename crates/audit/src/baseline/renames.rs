//! Finds the earlier names of files, and rewrites test names and messages to use them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use ccaudit_diagnostics::mask_variable_parts;
use ccaudit_git::Tree;

use crate::Finding;

/// The renames of each file, by its current name.
#[derive(Default)]
pub(super) struct Renames(BTreeMap<String, Vec<Rename>>);

pub(super) struct Rename {
    /// From the project's root.
    pub(super) old: String,
    /// The ways in which a tool may name the file, its module or its folder, as pairs of new and old.
    spellings: Vec<(String, String)>,
    masked_spellings: Vec<(String, String)>,
}

impl Renames {
    /// The renames of these findings' files. If git cannot tell, there are none, and the findings stay new.
    pub(super) fn find(findings: &[&Finding], tree: &Tree) -> Self {
        let Some(git) = &tree.git else { return Self::default() };
        let prefix = tree.root_prefix();
        let placed = findings.iter().filter(|finding| finding.is_verified());
        let mut paths: BTreeSet<String> =
            placed.map(|finding| super::joined(&prefix, &finding.file)).collect();
        paths.extend(files_named_by_tests(findings, tree));
        let from_root = |path: &str| {
            let relative = pathdiff::diff_paths(tree.top.join(path), &tree.root).unwrap_or_default();
            ccaudit_git::slashed(&relative).to_string()
        };
        let mut renames = Self::default();
        for (new, earlier) in git.earlier_names(&paths) {
            let new = from_root(&new);
            renames
                .0
                .insert(new.clone(), earlier.iter().map(|old| Rename::new(from_root(old), &new)).collect());
        }
        renames
    }

    pub(super) fn of_file(&self, file: &str) -> &[Rename] {
        self.0.get(file).map_or(&[], Vec::as_slice)
    }

    /// What `text`, such as a test's name, may have been before one of the renames.
    pub(super) fn earlier_texts(&self, text: &str) -> Vec<String> {
        self.0.values().flatten().flat_map(|rename| with_old_names(text, &rename.spellings)).collect()
    }

    pub(super) fn earlier_masked_texts(&self, masked: &str) -> impl Iterator<Item = String> {
        self.0.values().flatten().flat_map(|rename| rename.earlier_masked_texts(masked))
    }
}

impl Rename {
    fn new(old: String, new: &str) -> Self {
        let mut spellings = BTreeSet::new();
        for form in [whole_path, without_extension, folder] {
            let (mut now, mut before) = (form(new), form(&old));
            // A tool names a file from its own folder, so any of the shared leading folders may be absent.
            while now != before && !now.is_empty() {
                for separator in ["/", ".", "::"] {
                    spellings.insert((now.replace('/', separator), before.replace('/', separator)));
                }
                match (now.split_once('/'), before.split_once('/')) {
                    (Some((first, rest)), Some((old_first, old_rest))) if first == old_first => {
                        (now, before) = (rest, old_rest);
                    }
                    _ => break,
                }
            }
        }
        // Some tools name only the module, as pylint and pytest without packages do.
        let [now, before] = [new, &old].map(|path| without_extension(file_name(path)).to_owned());
        if now != before {
            spellings.insert((now, before));
        }
        let masked =
            spellings.iter().map(|(now, before)| (mask_variable_parts(now), mask_variable_parts(before)));
        Self { old, masked_spellings: masked.collect(), spellings: Vec::from_iter(spellings) }
    }

    pub(super) fn earlier_masked_texts(&self, masked: &str) -> Vec<String> {
        with_old_names(masked, &self.masked_spellings)
    }
}

/// Replaces new names in `text` with old ones. In `login::login_works` only the first `login` may be the module, so
/// there is one result with the first match replaced, and one with all.
fn with_old_names(text: &str, spellings: &[(String, String)]) -> Vec<String> {
    let mut texts = Vec::new();
    for (now, before) in spellings.iter().filter(|(now, _)| text.contains(now)) {
        let is_whole_word = |at: &usize| {
            !text[..*at].ends_with(is_word_character)
                && !text[at + now.len()..].starts_with(is_word_character)
        };
        let places: Vec<usize> = text.match_indices(now).map(|(at, _)| at).filter(is_whole_word).collect();
        let mut with_old_names = text.to_owned();
        for &at in places.iter().rev() {
            with_old_names.replace_range(at..at + now.len(), before);
        }
        if let Some(&first) = places.first() {
            texts.push([&text[..first], before, &text[first + now.len()..]].concat());
        }
        if places.len() > 1 {
            texts.push(with_old_names);
        }
    }
    texts
}

/// The files whose names appear in the names of failing tests. A test's own location may be in a helper, or unknown.
fn files_named_by_tests(findings: &[&Finding], tree: &Tree) -> Vec<String> {
    let names = findings.iter().filter_map(|finding| finding.test.as_deref());
    let words: HashSet<&str> =
        names.flat_map(|name| name.split(|character| !is_word_character(character))).collect();
    if words.is_empty() {
        return Vec::new();
    }
    let Ok(snapshot) = tree.snapshot() else { return Vec::new() };
    let is_named = |path: &String| {
        let stem = file_name(path).split('.').next().unwrap_or_default();
        !stem.is_empty()
            && stem.split(|character| !is_word_character(character)).all(|word| words.contains(word))
    };
    snapshot.files.iter().map(|file| file.path.to_string()).filter(is_named).collect()
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn whole_path(path: &str) -> &str {
    path
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(stem, _)| stem)
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
