//! Works out what a judge read, for the cache. Too many inputs only cause a cache miss, but too few cause a stale
//! pass.

mod call;
mod git;
mod input;
mod programs;
mod ripgrep;
mod words;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ccaudit_agent::judge::ToolUse;

pub(super) use input::Input;

const MAX_FOLDERS: usize = 16;

/// The inputs behind a judge's tool calls. Returns `None` if some call cannot be traced.
pub(super) fn of(looks: &[ToolUse], cwd: &Path) -> Option<BTreeSet<Input>> {
    // A `cd` lasts from one command to the next, so a relative path may start at any folder named so far.
    let (mut inputs, mut folders) = (BTreeSet::new(), vec![cwd.to_owned()]);
    for look in looks {
        let places = |path: &str| input::places(&folders, path);
        match look {
            ToolUse::ReadFile(path) => inputs.extend(places(path).into_iter().flat_map(of_read)),
            ToolUse::Search { path, globs } => {
                inputs.extend(places(path).into_iter().map(|folder| Input::search(folder, globs)));
            }
            ToolUse::ListFiles { path, pattern } => {
                inputs.extend(places(path).iter().flat_map(|folder| of_pattern(folder, pattern)));
            }
            ToolUse::McpServer => {
                inputs.insert(Input::Session);
            }
            ToolUse::Shell(line) => of_line(line, &mut folders, &mut inputs)?,
            // A refused command printed nothing, but the files that it names may be why it was refused.
            ToolUse::Refused(line) => {
                of_line(line, &mut folders.clone(), &mut inputs);
            }
            ToolUse::Sandboxed { line, folder } => of_line(line, &mut vec![cwd.join(folder)], &mut inputs)?,
            ToolUse::Unknown => return None,
        }
    }
    Some(inputs)
}

/// For a file that is missing, Claude Code names one with the same stem.
fn of_read(file: PathBuf) -> Vec<Input> {
    let alike = file.parent().zip(file.file_stem()).filter(|_| !file.exists()).map(|(folder, stem)| {
        let glob = format!("{}*", globset::escape(&stem.to_string_lossy()));
        Input::Names { folder: folder.to_owned(), glob: Some(glob), depth: Some(1) }
    });
    alike.into_iter().chain([Input::File(file)]).collect()
}

/// The names that a pattern may match: those that fit its last part, below the folders that open it.
fn of_pattern(folder: &Path, pattern: &str) -> Vec<Input> {
    let literal = pattern.split(['*', '?', '[', '{', '!', '\\']).next().unwrap_or_default();
    let start = Path::new(&literal[..literal.rfind('/').map_or(0, |at| at + 1)]);
    let mut folders = input::places(&[folder.to_owned()], &start.to_string_lossy());
    // Claude Code forgives a pattern that repeats the folder's own name.
    if start.is_relative() && start.iter().any(|part| folder.iter().any(|own| own == part)) {
        folders.push(folder.to_owned());
    }
    let glob = input::name_glob(pattern);
    folders.into_iter().map(|folder| Input::Names { folder, glob: glob.clone(), depth: None }).collect()
}

fn of_line(line: &str, folders: &mut Vec<PathBuf>, inputs: &mut BTreeSet<Input>) -> Option<()> {
    for command in words::commands(line)? {
        inputs
            .extend(command.redirected.iter().flat_map(|file| input::places(folders, file)).map(Input::File));
        let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
        match words[..] {
            [] => {}
            ["cd", target] if !target.starts_with('-') => {
                for place in input::places(folders, target) {
                    if place.is_dir() && !folders.contains(&place) {
                        folders.push(place.clone());
                    }
                    inputs.insert(Input::File(place));
                }
            }
            [program, ref arguments @ ..] => inputs.extend(programs::inputs(program, arguments, folders)?),
        }
        if folders.len() > MAX_FOLDERS {
            return None;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_traced(line: &str) -> bool {
        of(&[ToolUse::Shell(line.to_owned())], Path::new(env!("CARGO_MANIFEST_DIR"))).is_some()
    }

    #[test]
    fn everyday_commands_are_traced() {
        for line in [
            "cat 'a b' 2>/dev/null | head -n 5 && wc -l <a 2>&1",
            r#"grep -nE "a|b$" a; sed -n '1,20p;/fn a/,/^}/p' a | sed 's/a/b/g' | sort -u"#,
            "[ -x a ] || ls -la src",
            r"find . -maxdepth 2 \( -name '*.py' -o -size -10k \) -not -path './.git/*'",
            "git --no-pager diff HEAD~1 -- src; git -C src log -5 --format='%h %s'",
            "git ls-files --others --exclude-standard",
            "rg -n -A3 --glob='*.py' eval src; rg --files --hidden -g '!.git'",
            "jq -r .name a; stat -c %a a",
        ] {
            assert!(is_traced(line), "{line}");
        }
    }

    #[test]
    fn commands_with_unknown_inputs_are_not_traced() {
        for line in [
            "date",
            "env",
            "./cat a",
            "A=1 cat a",
            "echo \"$HOME\"",
            "echo *",
            "cat {a,b}",
            "cat ~/a",
            "cat $(cat a)",
            "cat a | xargs cat",
            "cat <<END",
            "for it in a; do cat a; done",
            "cd; cat a",
            "cd -",
            "grep -rn a",
            "diff src src",
            "sed '1r b' a",
            "sed -n -e p -e '1e date' a",
            "sed -f script a",
            "jq -n env",
            "wc --files0-from=a",
            "sha256sum -c sums",
            "sort -R a",
            "stat a",
            "ls -lu",
            "ls -RL",
            "find -L .",
            "find . -mmin -5",
            "find . -exec cat a ';'",
            "rg -nuu a",
            "rg --hidden a",
            "rg --ignore-file b a",
            "git reflog",
            "git log -g",
            "git log --since=yesterday",
            "git log --format=%ar",
            "git show 'HEAD@{1}'",
            "git diff ORIG_HEAD",
            "git status --ignored",
            "git ls-files -o",
            "git --git-dir=other log",
        ] {
            assert!(!is_traced(line), "{line}");
        }
    }
}
