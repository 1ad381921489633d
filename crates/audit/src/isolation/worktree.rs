//! A linked worktree under audit, and how its files stand to those of the repository's other checkouts.

use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_config::read_bytes;

use crate::Context;
use crate::plan::Check;

/// Files of one size are compared only this far, so that a huge one costs no time.
const MAX_COMPARED_BYTES: u64 = 16 << 20;

pub(super) struct Worktree {
    pub(super) top: PathBuf,
    /// The main checkout and the other linked worktrees.
    pub(super) others: Vec<PathBuf>,
}

impl Worktree {
    /// `None` unless the tree under audit is a linked worktree or a temporary copy.
    pub(super) fn of(context: &Context) -> Option<Self> {
        let git = context.tree.git.as_ref()?;
        let others = match context.project.copied_tree() {
            Some(original) => original.work_trees().into_iter().map(|tree| tree.top).collect(),
            None => ccaudit_git::other_checkouts(git),
        };
        (!others.is_empty()).then(|| Self { top: git.top.clone(), others })
    }

    /// The place in this worktree of a real path in another checkout. One checkout may lie inside another.
    pub(super) fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let holders = self.others.iter().chain([&self.top]).filter(|top| path.starts_with(top));
        let holder = holders.max_by_key(|top| top.as_os_str().len()).filter(|top| **top != self.top)?;
        Some(self.top.components().chain(path.strip_prefix(holder).ok()?.components()).collect())
    }

    /// Whether it matters to this run that `foreign`, a path in another checkout, is loaded in place of its
    /// counterpart: some file under audit there, other than a document or a test, is not the same in the two.
    pub(super) fn differs_from(&self, foreign: &Path, context: &Context) -> bool {
        let Some(own) = self.counterpart(foreign) else { return false };
        let differs = |path: &[u8]| {
            let file = self.top.join(path.to_path_lossy());
            let Ok(below) = file.strip_prefix(&own) else { return false };
            let other: PathBuf = foreign.components().chain(below.components()).collect();
            may_be_imported(below) && content(&file) != content(&other)
        };
        match context.changes {
            Some(changes) => changes.files.iter().any(|change| differs(&change.path)),
            None => match context.tree.snapshot() {
                Ok(snapshot) => snapshot.files.iter().any(|file| differs(&file.path)),
                Err(_) => true,
            },
        }
    }
}

fn may_be_imported(path: &Path) -> bool {
    let is_aside =
        [".ccaudit", ".claude", "tests", "test", "__tests__"].iter().any(|folder| path.starts_with(folder));
    !is_aside && path.extension().is_none_or(|ending| ending != "md" && ending != "rst")
}

/// A regular file's size and first bytes.
fn content(file: &Path) -> Option<(u64, Vec<u8>)> {
    let size = file.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let mut bytes = Vec::new();
    std::fs::File::open(file).ok()?.take(MAX_COMPARED_BYTES).read_to_end(&mut bytes).ok()?;
    Some((size, bytes))
}

/// The lines of a shell check, and of the scripts and the Makefile that it calls, without comment lines.
pub(crate) fn commands_of(check: &Check) -> String {
    let without_comments = |text: &str| {
        let is_command = |line: &&str| !line.trim_start().starts_with('#') || line.starts_with("#!");
        text.lines().filter(is_command).flat_map(|line| [line, "\n"]).collect::<String>()
    };
    let own = without_comments(&check.script());
    let mut called = Vec::new();
    for word in words(&own) {
        let word = word.rsplit_once("_DIR").map_or(word, |(_, rest)| rest.trim_start_matches(['}', '/']));
        if word == "make" {
            called.push(check.cwd.join("Makefile"));
        } else if word.ends_with("sh") || word.contains("scripts/") {
            called.extend([check.cwd.join(word), check.audit_dir.join(word)]);
        }
    }
    called.sort();
    called.dedup();
    let mut commands = own.clone();
    for file in called.iter().filter(|file| file.is_file() && file.extension().is_none_or(|it| it == "sh")) {
        let text = without_comments(&String::from_utf8_lossy(&read_bytes(file).unwrap_or_default()));
        if !text.contains('\0') {
            commands += &text;
        }
    }
    commands
}

/// Splits shell text roughly, at spaces, quotes and operators.
pub(super) fn words(commands: &str) -> impl Iterator<Item = &str> {
    commands.split(|it: char| it.is_whitespace() || "\"'`;&|()=".contains(it)).filter(|word| !word.is_empty())
}

/// The values that `commands` give to a variable without keeping what it held.
pub(super) fn replacements_of<'a>(variable: &str, commands: &'a str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for line in commands.lines() {
        for (position, _) in line.match_indices(variable) {
            let (before, after) = (&line[..position], &line[position + variable.len()..]);
            if before.ends_with(|it: char| it.is_alphanumeric() || "_${".contains(it)) {
                continue;
            }
            if before.ends_with("unset ") || before.ends_with("-u ") {
                values.push("");
            } else if let Some(rest) = after.trim_start_matches([' ', ':']).strip_prefix('=') {
                let rest = rest.trim_start();
                let value = match rest.chars().next() {
                    Some(quote @ ('"' | '\'')) => rest[1..].split(quote).next(),
                    _ => rest.split([' ', ';']).next(),
                };
                values.extend(value.filter(|value| !value.contains(variable)));
            }
        }
        if line.contains("env -i ") {
            values.push("");
        }
    }
    values
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_an_assignment_that_drops_the_old_value_replaces_it() {
        for (commands, values) in [
            ("PYTHONPATH=src pytest", &["src"][..]),
            ("(PYTHONPATH=src pytest)", &["src"]),
            ("export PYTHONPATH=\"$PWD/a b\"; pytest", &["$PWD/a b"]),
            ("export PYTHONPATH := src", &["src"]),
            ("unset PYTHONPATH", &[""]),
            ("PYTHONPATH=src:$PYTHONPATH pytest", &[]),
            ("PYTHONPATH=\"src${PYTHONPATH:+:$PYTHONPATH}\" pytest", &[]),
            ("MY_PYTHONPATH=src; echo $PYTHONPATH ${PYTHONPATH:=x}", &[]),
        ] {
            assert_eq!(super::replacements_of("PYTHONPATH", commands), values, "{commands}");
        }
    }
}
