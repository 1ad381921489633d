//! What a judge looked at, and whether it still looks the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ccaudit_agent::judge::Look;
use ccaudit_agent::transcript::Session;
use ccaudit_sys::Stamp;
use ccaudit_sys::files::real_path;
use ccaudit_sys::hash::{self, Hasher};
use serde::{Deserialize, Serialize};

use crate::Context;
use ccaudit_git::slashed;

const MAX_SEARCHED: usize = 500_000;
const MAX_FOLDERS: usize = 16;
/// What these print depends only on their arguments and the files that those name.
const PLAIN_PROGRAMS: &str = "cat head tail wc sed grep egrep fgrep jq nl sort uniq cut tr diff cmp stat file echo printf cd pwd test [ true basename dirname";
/// These tell of files that git ignores, too.
const LISTERS: &str = "ls find tree du";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Input {
    /// Also one that is ignored, or that was not there.
    File(PathBuf),
    /// The content of the files that Grep would search.
    Search {
        folder: PathBuf,
        glob: Option<String>,
    },
    /// The names below a folder, ignored ones included.
    Names {
        folder: PathBuf,
        glob: Option<String>,
    },
    /// Every file that git does not ignore.
    Tree,
    History,
    Session,
}

/// `None` if there is no telling.
pub(super) fn of(looks: &[Look], cwd: &Path) -> Option<BTreeSet<Input>> {
    // A `cd` lasts from one command to the next, so a relative path may start at any folder named so far.
    let (mut inputs, mut folders) = (BTreeSet::new(), vec![cwd.to_owned()]);
    for look in looks {
        let places = |path: &str| folders.iter().map(|folder| folder.join(path)).collect::<Vec<_>>();
        match look {
            Look::File(path) => inputs.extend(places(path).into_iter().map(Input::File)),
            Look::Search { path, glob } => {
                inputs.extend(
                    places(path).into_iter().map(|folder| Input::Search { folder, glob: glob.clone() }),
                );
            }
            Look::Names { path, glob } => {
                inputs.extend(
                    places(path).into_iter().map(|folder| Input::Names { folder, glob: glob.clone() }),
                );
            }
            Look::Server => _ = inputs.insert(Input::Session),
            Look::Shell(line) => of_command(line, &mut folders, &mut inputs)?,
            Look::Sandboxed { line, folder } => of_sandboxed(line, cwd.join(folder), &mut inputs)?,
            Look::Unknown => return None,
        }
    }
    Some(inputs)
}

/// The words of each command in a line. `None` if one gets words from another.
fn commands(line: &str) -> Option<Vec<Vec<String>>> {
    let is_indirect = ["$(", "`", "${", "<(", "xargs", "-exec"].iter().any(|it| line.contains(it));
    let mut quote = None;
    let is_separator = |character| {
        quote = if quote == Some(character) {
            None
        } else {
            quote.or(['\'', '"'].contains(&character).then_some(character))
        };
        quote.is_none() && ";|&\n()".contains(character)
    };
    line.replace("2>&1", "").split(is_separator).map(|it| shlex::split(it).filter(|_| !is_indirect)).collect()
}

/// In a sandbox nothing limits the program or its wildcards, so only lines whose reading we can follow are traced.
fn of_sandboxed(line: &str, folder: PathBuf, inputs: &mut BTreeSet<Input>) -> Option<()> {
    if is_expanded(line) {
        return None;
    }
    let mut folders = vec![folder];
    of_command(line, &mut folders, inputs)?;
    for words in commands(line)? {
        let Some((program, arguments)) = words.split_first() else { continue };
        let has_flag = |letters: &[char], names: &[&str]| {
            arguments.iter().any(|word| match word.strip_prefix("--") {
                Some(name) => names.iter().any(|it| name.starts_with(it)),
                None => word.starts_with('-') && word.contains(letters),
            })
        };
        let places = arguments.iter().flat_map(|word| folders.iter().map(move |it| it.join(word)));
        let named_folders: Vec<PathBuf> = places.filter(|place| place.is_dir()).collect();
        match program.as_str() {
            "rg" if has_flag(&['u', 'L'], &["no-ignore", "unrestricted", "follow", "pre"]) => return None,
            "rg" => {
                // A glob reaches files that git ignores.
                let is_flag = |word: &String| ["-g", "--glob"].contains(&&**word);
                let holds_glob = |word: &String| match word.strip_prefix("--") {
                    Some(name) => name.starts_with("glob") || name.starts_with("iglob"),
                    None => word.starts_with('-') && word.contains('g'),
                };
                if arguments.iter().any(|word| holds_glob(word) && !is_flag(word)) {
                    return None;
                }
                let globs = arguments.windows(2).filter(|pair| is_flag(&pair[0]));
                let globs: Vec<_> = globs.map(|pair| Some(pair[1].clone())).chain([None]).collect();
                for folder in if named_folders.is_empty() { &folders } else { &named_folders } {
                    inputs.extend(
                        globs.iter().map(|it| Input::Search { folder: folder.clone(), glob: it.clone() }),
                    );
                }
            }
            "grep" | "egrep" | "fgrep" if has_flag(&['r', 'R', 'd'], &["rec", "deref", "dir"]) => {
                return None;
            }
            "diff" if !named_folders.is_empty() => return None,
            "git" => {}
            _ if PLAIN_PROGRAMS.split(' ').chain(LISTERS.split(' ')).any(|it| it == program) => {}
            _ => return None,
        }
    }
    Some(())
}

/// Whether the shell would put a variable's value or the names of files into the line.
fn is_expanded(line: &str) -> bool {
    let mut quote = None;
    line.chars().any(|character| {
        match (quote, character) {
            (None, '*' | '?' | '[' | '{' | '$' | '\\') | (Some('"'), '$') => return true,
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        false
    })
}

/// Takes every word for a path. Too many inputs cost a verdict now and then, and too few a stale pass.
fn of_command(line: &str, folders: &mut Vec<PathBuf>, inputs: &mut BTreeSet<Input>) -> Option<()> {
    for words in commands(line)? {
        let Some((program, arguments)) = words.split_first() else { continue };
        let is_among = |programs: &str| programs.split(' ').any(|it| it == program);
        let names = arguments.iter().flat_map(|word| [word, word.rsplit(['=', '<']).next().unwrap_or(word)]);
        if names
            .clone()
            .any(|name| name.starts_with(['~', '$']) && name.contains('/') || name == "--no-index")
        {
            return None;
        }
        let named: Vec<PathBuf> =
            names.flat_map(|name| folders.iter().map(move |it| it.join(name))).collect();
        let (named_folders, files): (Vec<_>, Vec<_>) = named.into_iter().partition(|place| place.is_dir());
        inputs.extend(files.into_iter().map(Input::File));
        if words.iter().any(|word| word.rsplit('/').next() == Some("git")) {
            inputs.insert(Input::History);
        }
        let shows_ignored = program == "git"
            && arguments.iter().any(|it| it.contains("ignore") || ["-o", "--others"].contains(&&**it));
        if is_among(LISTERS) || shows_ignored {
            let listed = if named_folders.is_empty() { &*folders } else { &named_folders };
            let recurses = program != "ls"
                || arguments.iter().any(|it| it.starts_with('-') && it.contains('R') || it.contains('*'));
            let glob = (!recurses).then(|| "/*".to_owned());
            inputs.extend(
                listed.iter().map(|folder| Input::Names { folder: folder.clone(), glob: glob.clone() }),
            );
        }
        if !is_among(PLAIN_PROGRAMS) || program != "cd" && !named_folders.is_empty() {
            inputs.insert(Input::Tree);
        }
        if program == "cd" || arguments.iter().any(|word| word == "-C") {
            folders.extend(named_folders);
        }
    }
    (folders.len() <= MAX_FOLDERS).then_some(())
}

impl Input {
    /// `None` if it cannot be had, or if a file of it was touched after `since`.
    pub(super) fn digest(&self, context: &Context, since: Option<SystemTime>) -> Option<String> {
        let is_steady = |stamp: Stamp| since.is_none_or(|since| stamp.touched < since);
        match self {
            Self::File(path) => match path.metadata() {
                Ok(metadata) => is_steady(Stamp::of(&metadata)).then(|| hash::of_file(path).ok())?,
                Err(error) => Some(error.kind().to_string()),
            },
            Self::Search { folder, .. } if !folder.is_dir() => {
                Self::File(folder.clone()).digest(context, since)
            }
            Self::Search { folder, glob } => {
                let (snapshot, mut digest) = (context.tree.snapshot().ok()?, Hasher::default());
                for place in walk(folder, glob.as_deref(), true)?.into_iter().filter(|it| it.is_file()) {
                    is_steady(Stamp::of(&place.metadata().ok()?)).then_some(())?;
                    match place.strip_prefix(&context.tree.top).ok().and_then(|it| snapshot.get(&slashed(it)))
                    {
                        Some(file) => file.add_to(&mut digest),
                        None => {
                            _ = digest
                                .add(place.as_os_str().as_encoded_bytes())
                                .add(hash::of_file(&place).ok()?);
                        }
                    }
                }
                Some(digest.finish())
            }
            Self::Names { folder, glob } => {
                let (places, mut digest) = (walk(folder, glob.as_deref(), false)?, Hasher::default());
                for place in &places {
                    let is_new = since.is_some()
                        && place.metadata().is_ok_and(|it| it.is_file() && !is_steady(Stamp::of(&it)));
                    (!is_new).then(|| digest.add(place.as_os_str().as_encoded_bytes()))?;
                }
                Some(digest.finish())
            }
            Self::Tree => context.tree.digest().ok(),
            Self::History => Some(hash::of(
                &context.tree.git.as_ref().map_or(Ok(Vec::new()), |git| git.history_state()).ok()?,
            )),
            Self::Session => {
                let mut digest = Hasher::default();
                for entry in Session::open(context.transcript()?, context.event()).ok()? {
                    digest.add(format!("{:?}", entry.ok()?));
                }
                Some(digest.finish())
            }
        }
    }
}

/// What ripgrep, which is behind Claude Code's Grep and Glob, would come upon. Sorted.
fn walk(folder: &Path, glob: Option<&str>, minds_ignores: bool) -> Option<Vec<PathBuf>> {
    let folder = real_path(folder);
    // Claude Code reads several globs, and a path in one, in ways of its own. Then all of the folder counts.
    let is_top_only = glob == Some("/*");
    let glob = glob.filter(|it| {
        !it.contains([' ', ',', '!', '/'])
            || it.strip_prefix("**/").is_some_and(|it| !it.contains([' ', ',', '/']))
    });
    let mut globs = ignore::overrides::OverrideBuilder::new(&folder);
    glob.map(|glob| globs.add(glob).map(drop)).transpose().ok()?;
    let mut walk = ignore::WalkBuilder::new(&folder);
    walk.standard_filters(minds_ignores)
        .hidden(false)
        .overrides(globs.build().ok()?)
        .max_depth(is_top_only.then_some(1));
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten();
    let entries =
        entries.filter(|entry| glob.is_none() || entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let mut places: Vec<PathBuf> = entries.take(MAX_SEARCHED + 1).map(ignore::DirEntry::into_path).collect();
    places.sort();
    (places.len() <= MAX_SEARCHED).then_some(places)
}
