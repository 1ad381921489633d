//! Works out which file a tool meant by each path that it printed.
//!
//! A path is relative to the folder that the tool ran in, which may be any folder of the project. Each
//! folder that holds such a file is a candidate, and evidence narrows the candidates down. If two are left,
//! the path is not placed: a wrong file would let a baseline excuse the wrong finding.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_diagnostics::Diagnostic;
use ccaudit_sys::files::real_path;

use super::folders::CommandFolders;
use super::source_file::{is_auditable, read_text};
use crate::Context;
use crate::plan::Check;

/// A shorter source line, such as `}`, would be found in any output.
const MIN_QUOTED_BYTES: usize = 6;
const MAX_QUOTED_BYTES: usize = 80;
/// Each quoted line is searched for in the whole output, so only a few of each file are.
const MAX_QUOTES_PER_FILE: usize = 3;

/// A path as it was printed, and the indexes of the diagnostics that name it.
struct Name<'a> {
    text: &'a str,
    diagnostics: Vec<usize>,
}

/// Paths that one tool printed with the same hint, and that are therefore likely to share a folder.
struct Group<'a> {
    hint: Option<&'a str>,
    /// Where the script seems to run the tool. `None` stands for an unknown folder.
    script_folders: Vec<Option<&'a Path>>,
}

struct Placer<'a> {
    diagnostics: &'a [Diagnostic],
    output: [&'a str; 2],
    cwd: &'a Path,
    context: &'a Context<'a>,
    /// The tree's files by their last component, with `�` for bytes that are not UTF-8, as in output.
    by_file_name: OnceCell<HashMap<String, Vec<PathBuf>>>,
}

/// The real path of each file that could be placed, with the indexes of its diagnostics.
pub(super) fn place(
    diagnostics: &[Diagnostic],
    output: [&str; 2],
    check: &Check,
    context: &Context,
) -> BTreeMap<PathBuf, Vec<usize>> {
    let mut groups: BTreeMap<_, BTreeMap<&str, Vec<usize>>> = BTreeMap::new();
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        if let Some(file) = &diagnostic.file {
            let group = groups.entry((diagnostic.tool, diagnostic.folder.as_deref())).or_default();
            group.entry(file).or_default().push(index);
        }
    }
    let mut placed: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    if groups.is_empty() {
        return placed;
    }
    let cwd = real_path(&check.cwd);
    let script = CommandFolders::read(check, &cwd, output, context);
    let placer = Placer { diagnostics, output, cwd: &cwd, context, by_file_name: OnceCell::new() };
    for ((tool, hint), names) in groups {
        let group = Group { hint, script_folders: script.of_tool(tool) };
        let (absolute, relative): (Vec<Name>, Vec<Name>) = names
            .into_iter()
            .map(|(text, diagnostics)| Name { text, diagnostics })
            .partition(|name| Path::new(name.text).is_absolute());
        let shared_folder = placer.choose_folder(&relative, &group);
        let relative = relative.into_iter().map(|name| {
            let own_folder = || placer.choose_folder(std::slice::from_ref(&name), &group);
            (shared_folder.clone().or_else(own_folder), name)
        });
        for (folder, name) in absolute.into_iter().map(|name| (Some(cwd.clone()), name)).chain(relative) {
            if let Some(path) = folder.and_then(|folder| placer.locate(&folder, name.text)) {
                placed.entry(path).or_default().extend(name.diagnostics);
            }
        }
    }
    placed
}

impl Placer<'_> {
    /// The only folder in which all of `names` exist and fit the evidence best. `None` if there is a tie.
    fn choose_folder(&self, names: &[Name], group: &Group) -> Option<PathBuf> {
        let first = names.first()?;
        let has_files = |folder: &Path| names.iter().all(|name| self.locate(folder, name.text).is_some());
        let has_lines = |folder: &Path| names.iter().all(|name| self.has_lines(folder, name));

        // The usual case needs no list of the tree's files: one folder is expected, and it fits.
        let expected = self.expected_folders(group);
        if let [Some(folder)] = &expected[..]
            && has_files(folder)
            && has_lines(folder)
        {
            return Some(folder.clone());
        }

        let mut candidates: BTreeSet<PathBuf> = expected.iter().flatten().cloned().collect();
        candidates.extend([self.cwd.to_owned(), self.context.tree.root.clone()]);
        candidates.extend(self.folders_that_hold(first.text));
        let mut candidates: Vec<PathBuf> =
            candidates.into_iter().filter(|folder| has_files(folder)).collect();
        keep_best(&mut candidates, |folder| usize::from(has_lines(folder)));
        if let Some(hint) = group.hint {
            keep_best(&mut candidates, |folder| shared_last_components(folder, Path::new(hint)));
        }
        keep_best(&mut candidates, |folder| names.iter().map(|name| self.quoted_lines(folder, name)).sum());
        let mut likely: Vec<&Path> = expected.iter().flatten().map(PathBuf::as_path).collect();
        likely.extend(group.script_folders.iter().flatten());
        if !group.script_folders.contains(&None) {
            keep_best(&mut candidates, |folder| usize::from(likely.contains(&folder)));
        }
        if candidates.len() == 1 { candidates.pop() } else { None }
    }

    /// Where the hint and the script say that the tool ran. `None` stands for an unknown folder.
    fn expected_folders(&self, group: &Group) -> Vec<Option<PathBuf>> {
        let mut folders = group.script_folders.clone();
        if folders.is_empty() {
            folders.push(Some(self.cwd));
        }
        let with_hint = |folder: Option<&Path>| match group.hint.map(Path::new) {
            None => folder.map(Path::to_owned),
            // A hint that is no folder may be a Go package, whose name ends as its folder does.
            Some(hint) => {
                let hinted = if hint.is_absolute() { hint.to_owned() } else { folder?.join(hint) };
                hinted.is_dir().then(|| real_path(&hinted))
            }
        };
        let mut folders: Vec<_> = folders.into_iter().map(with_hint).collect();
        folders.dedup();
        folders
    }

    /// The real path of `name` in `folder`, if that is a file that findings may point at.
    fn locate(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let mut path = real_path(&folder.join(name));
        if name.contains(char::REPLACEMENT_CHARACTER) && !path.exists() {
            let printed = path.to_string_lossy().into_owned();
            let mut alike =
                self.files_named_like(&path).iter().filter(|file| file.to_string_lossy() == printed);
            path = alike.next().filter(|_| alike.next().is_none())?.clone();
        }
        is_auditable(&path, self.cwd, self.context).then_some(path)
    }

    /// The folders of the tree from which `name` leads to a file.
    fn folders_that_hold(&self, name: &str) -> Vec<PathBuf> {
        let name = Path::new(name).strip_prefix(".").unwrap_or(Path::new(name));
        let files = self.files_named_like(name).iter();
        files
            .filter(|file| Path::new(&*file.to_string_lossy()).ends_with(name))
            .filter_map(|file| file.ancestors().nth(name.components().count()))
            .map(Path::to_owned)
            .collect()
    }

    fn files_named_like(&self, path: &Path) -> &[PathBuf] {
        let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let by_file_name = self.by_file_name.get_or_init(|| {
            let mut by_file_name: HashMap<String, Vec<PathBuf>> = HashMap::new();
            // Without a list of files, such paths stay unverified, and the check still fails.
            if let Ok(snapshot) = self.context.tree.snapshot() {
                for file in &snapshot.files {
                    let path = self.context.tree.top.join(file.path.to_path_lossy());
                    by_file_name.entry(file_name(&path)).or_default().push(path);
                }
            }
            by_file_name
        });
        by_file_name.get(&file_name(path)).map_or(&[], Vec::as_slice)
    }

    /// Whether the file is long enough. Linters put a fault at the file's end on the line past the last.
    fn has_lines(&self, folder: &Path, name: &Name) -> bool {
        let highest = self.line_numbers(name).max().unwrap_or(0);
        highest <= 1 || self.read(folder, name).is_some_and(|text| highest <= text.lines().count() + 1)
    }

    /// How many of the reported lines also appear in the output. Most tools quote the line that they report.
    fn quoted_lines(&self, folder: &Path, name: &Name) -> usize {
        let text = self.read(folder, name).unwrap_or_default();
        let is_quoted = |number: &usize| {
            let line = text.lines().nth(number.wrapping_sub(1)).unwrap_or_default().trim();
            let start = &line[..line.floor_char_boundary(MAX_QUOTED_BYTES)];
            start.len() >= MIN_QUOTED_BYTES && self.output.iter().any(|stream| stream.contains(start))
        };
        self.line_numbers(name).take(MAX_QUOTES_PER_FILE).filter(is_quoted).count()
    }

    fn line_numbers(&self, name: &Name) -> impl Iterator<Item = usize> {
        name.diagnostics.iter().filter_map(|&index| self.diagnostics[index].line)
    }

    fn read(&self, folder: &Path, name: &Name) -> Option<String> {
        read_text(&self.locate(folder, name.text)?)
    }
}

/// Drops all candidates but those with the highest score.
fn keep_best(candidates: &mut Vec<PathBuf>, score: impl Fn(&Path) -> usize) {
    if candidates.len() > 1 {
        let scores: Vec<usize> = candidates.iter().map(|folder| score(folder)).collect();
        let best = scores.iter().max();
        let mut scores = scores.iter();
        candidates.retain(|_| scores.next() == best);
    }
}

fn shared_last_components(one: &Path, other: &Path) -> usize {
    one.components().rev().zip(other.components().rev()).take_while(|(left, right)| left == right).count()
}
