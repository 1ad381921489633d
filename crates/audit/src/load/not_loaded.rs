//! Warns of files that look like checks but are not loaded, so that no check is silently left out.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use ccaudit_config::{Problem, Problems};
use glob::Pattern;

use super::frontmatter;
use super::items::looks_like_check;
use crate::plan::Check;
use crate::project::{MANIFEST, has_extension, has_manifest, misnamed_manifests};

const SHELL_ENDINGS: [&str; 4] = ["bash", "zsh", "ksh", "fish"];
const PROMPT_ENDINGS: [&str; 6] = ["md", "markdown", "mdx", "mkd", "txt", "prompt"];
/// Extensions of backup copies, and of checks that were turned off on purpose.
const SET_ASIDE_ENDINGS: [&str; 16] = [
    "bak", "backup", "old", "orig", "rej", "save", "swp", "swo", "tmp", "disabled", "off", "skip", "example",
    "sample", "template", "dist",
];
/// Folders for examples and installed packages.
const SKIPPED_FOLDERS: [&str; 6] = ["tests", "examples", "fixtures", "templates", "node_modules", "venv"];
const MAX_DEPTH: usize = 3;
/// Frontmatter stands at the top of a file, and a script is seldom longer.
const READ_BYTES: u64 = 64 << 10;

/// A folder from which an audit takes checks.
pub(super) struct Searched {
    pub(super) folder: PathBuf,
    pub(super) how: Search,
}

pub(super) enum Search {
    /// The audit has no `checks`, so it takes all in its folder.
    All,
    /// The audit lists its checks. One that it leaves out may be there for another audit.
    Listed,
    /// The audit lists only inline checks. Whoever added the first may not know that this turned the files off.
    Inline,
    Wildcard(Pattern),
}

pub(super) fn warn(searched: &[Searched], checks: &[Check], problems: &mut Problems) {
    let mut inspector =
        Inspector { loaded: checks.iter().map(|check| &*check.file).collect(), found: Vec::new() };
    for Searched { folder, how } in searched {
        inspector.misnamed_manifests(folder);
        inspector.folder(folder, how, 0);
    }
    // Whatever a check or an audit refers to is a helper, or is in use elsewhere.
    let referring_texts = LazyCell::new(|| {
        let neighbours = searched.iter().filter_map(|search| search.folder.parent()).flat_map(entries);
        let manifests = neighbours.map(|folder| folder.join(MANIFEST));
        let helpers = searched
            .iter()
            .flat_map(|search| entries(&search.folder))
            .filter(|file| name_of(file).starts_with('_'));
        let files: HashSet<PathBuf> =
            checks.iter().map(|check| check.file.clone()).chain(helpers).chain(manifests).collect();
        files.iter().map(|file| read_start(file)).collect::<Vec<_>>()
    });
    let mut reported = HashSet::new();
    for UnloadedFile { problem, referenced_as } in inspector.found {
        let is_in_use =
            referenced_as.iter().any(|name| referring_texts.iter().any(|text| mentions(text, name)));
        if !is_in_use && reported.insert(problem.file.clone()) {
            problems.add(problem.as_warning());
        }
    }
}

struct UnloadedFile {
    problem: Problem,
    /// If a check or an audit mentions one of these names, the file is in use.
    referenced_as: Vec<String>,
}

struct Inspector<'a> {
    loaded: HashSet<&'a Path>,
    found: Vec<UnloadedFile>,
}

impl Inspector<'_> {
    fn misnamed_manifests(&mut self, folder: &Path) {
        let hint = if has_manifest(folder) {
            format!("move what it says into `{MANIFEST}`, and delete it")
        } else {
            format!("rename it to `{MANIFEST}`, and name its folder in `checks`")
        };
        for file in misnamed_manifests(folder) {
            let problem = Problem::about(&file, "this file is not read", hint.clone());
            self.found.push(UnloadedFile { problem, referenced_as: Vec::new() });
        }
    }

    fn folder(&mut self, folder: &Path, how: &Search, depth: usize) {
        for path in entries(folder) {
            if self.loaded.contains(&*path) || is_set_aside(&path) {
                continue;
            }
            let name = name_of(&path);
            let is_wanted = match how {
                // `*.sh` is meant to take `lint.bash`, but `lint*` is not meant to take `build.bash`.
                Search::Wildcard(pattern) => {
                    let as_check = |ending| pattern.matches(&name_of(&path.with_extension(ending)));
                    pattern.matches(&name) || ["sh", "md"].into_iter().any(as_check)
                }
                Search::All | Search::Listed | Search::Inline => true,
            };
            if !is_wanted {
                continue;
            }
            if !path.is_dir() {
                self.file(&path, how, depth);
            } else if !path.is_symlink() && !SKIPPED_FOLDERS.contains(&name.as_str()) {
                if !has_manifest(&path) {
                    self.misnamed_manifests(&path);
                }
                if matches!(how, Search::All) && depth < MAX_DEPTH {
                    self.folder(&path, how, depth + 1);
                }
            }
        }
    }

    fn file(&mut self, path: &Path, how: &Search, depth: usize) {
        let (name, has_right_ending) = (name_of(path), looks_like_check(path));
        let is_shell = SHELL_ENDINGS.iter().any(|ending| has_extension(path, ending));
        let is_prompt = PROMPT_ENDINGS.iter().any(|ending| has_extension(path, ending));
        // Of `LINT.SH`, a wildcard such as `*.sh` sees only that the letters differ.
        let is_missed_for_case = matches!(how, Search::Wildcard(pattern)
            if !pattern.matches(&name) && pattern.matches(&name.to_lowercase()));
        if has_right_ending && depth == 0 && !is_missed_for_case && !matches!(how, Search::Inline) {
            return;
        }
        let is_stray_script = is_shell && depth == 0 && !matches!(how, Search::Listed | Search::Inline);
        if !is_stray_script && !has_frontmatter(&read_start(path), is_prompt) {
            return;
        }
        let mut referenced_as = vec![name.clone()];
        let (cause, hint) = if depth > 0 {
            let subfolders = path.ancestors().skip(1).take(depth);
            referenced_as.extend(subfolders.map(name_of));
            ("subfolders are not searched", "move it up, or list it under `checks`".to_owned())
        } else if has_right_ending && matches!(how, Search::Inline) {
            (
                "`checks` does not list it",
                r#"add `- "*"` to `checks`, for all checks in the folder"#.to_owned(),
            )
        } else if has_right_ending {
            ("wildcards are case-sensitive", format!("rename it to `{}`", name.to_lowercase()))
        } else {
            let ending = if is_prompt { "md" } else { "sh" };
            let right_name = match path.file_stem().map(Path::new) {
                Some(stem) if looks_like_check(stem) => name_of(stem),
                _ => name_of(&path.with_extension(ending)),
            };
            let language = if is_prompt { "" } else { " (its shebang chooses the language)" };
            (
                "a check's name ends in `.sh` or `.md`",
                format!("rename it to `{right_name}`{language}; if it is a helper, start its name with `_`"),
            )
        };
        let problem =
            Problem::about(path, format!("this looks like a check, but does not run: {cause}"), hint);
        self.found.push(UnloadedFile { problem, referenced_as });
    }
}

fn is_set_aside(path: &Path) -> bool {
    let name = name_of(path);
    name.starts_with(['_', '.', '#'])
        || name.ends_with('~')
        || name.to_lowercase().starts_with("readme")
        || SET_ASIDE_ENDINGS.iter().any(|ending| has_extension(path, ending))
}

/// Whether a text opens with a header that has a `name`, in the comments of any common language.
fn has_frontmatter(text: &str, is_prompt: bool) -> bool {
    let is_named = |header: frontmatter::Frontmatter| header.mentions(&["name"]);
    if is_prompt && frontmatter::of_prompt(text).is_some_and(is_named) {
        return true;
    }
    let with_hashes: Vec<String> = text
        .lines()
        .map(|line| match line.strip_prefix("//").or(line.strip_prefix("-- ")) {
            Some(comment) => format!("#{comment}"),
            None => line.to_owned(),
        })
        .collect();
    frontmatter::of_script(&with_hashes.join("\n"), &["name"]).is_some_and(is_named)
}

/// Whether `name` stands in a line of `text` as a whole word, or as a whole part of a path. Comments do not count.
fn mentions(text: &str, name: &str) -> bool {
    let is_name_part = |character: char| character.is_alphanumeric() || "_-.".contains(character);
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.any(|line| {
        line.match_indices(name).any(|(position, _)| {
            let (before, after) = (&line[..position], &line[position + name.len()..]);
            let is_path = name.contains('.') || before.ends_with('/') || after.starts_with('/');
            is_path && !before.ends_with(is_name_part) && !after.starts_with(is_name_part)
        })
    })
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The start of a regular file. Opening anything else, such as a named pipe, could block.
fn read_start(file: &Path) -> String {
    let mut bytes = Vec::new();
    if file.is_file()
        && let Ok(opened) = std::fs::File::open(file)
    {
        let _ = opened.take(READ_BYTES).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
}
