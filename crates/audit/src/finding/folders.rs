//! The folders in which a check's commands ran, as far as its script shows.
//!
//! The result is only a hint for resolving a relative path. It does not model the shell, and is always checked against
//! the files.

use std::path::{Path, PathBuf};

use ccaudit_sys::files::real_path;

use crate::Context;
use crate::plan::Check;

/// Commands that report no findings, so their folder says nothing.
const QUIET_COMMANDS: &[&str] = &[
    ".", ":", "[", "[[", "]]", "done", "echo", "esac", "exit", "export", "false", "fi", "for", "local",
    "mkdir", "printf", "rm", "set", "source", "test", "trap", "true", "unset",
];
const LEADING_WORDS: &[&str] = &["!", "{", "}", "do", "elif", "else", "exec", "if", "then", "time"];
/// As in `make -C pkg`, `npm --prefix pkg test` and `yarn --cwd pkg lint`.
const FOLDER_OPTIONS: &[&str] = &["-C", "--cwd", "--dir", "--directory", "--prefix", "--workspace"];
/// Programs that start other commands, and print them first.
const WRAPPERS: &[&str] = &["bun", "just", "make", "npm", "pnpm", "yarn"];
/// With one of these, a wrapper runs its command in the folders of packages.
const PACKAGE_OPTIONS: &[&str] =
    &["--filter", "--recursive", "--workspace", "--workspaces", "-r", "-ws", "workspace", "workspaces"];
const OPERATORS: [char; 5] = ['&', '|', ';', '(', ')'];

struct Command {
    /// `None` after a `cd` to a place that only the shell can work out.
    folder: Option<PathBuf>,
    words: Vec<String>,
}

pub(super) struct CommandFolders {
    commands: Vec<Command>,
}

impl CommandFolders {
    /// `output` matters because `npm run` and `make` print the commands that they start.
    pub(super) fn read(check: &Check, cwd: &Path, output: [&str; 2], context: &Context) -> Self {
        let script = with_known_folders(&check.script(), check, context);
        let mut commands = commands_in(&script, cwd);
        let is_wrapper = |command: &Command| WRAPPERS.contains(&command.words[0].as_str());
        if let Some(folder) =
            commands.iter().find(|command| is_wrapper(command)).and_then(|command| command.folder.clone())
        {
            let lines = output.into_iter().flat_map(str::lines);
            let echoed = lines.map(|line| line.trim_start_matches(['>', '$', '+', ' ']));
            let started: Vec<Command> = echoed
                .filter(|line| line.starts_with("cd ") && line.contains(['&', ';']))
                .flat_map(|line| commands_in(line, &folder))
                .collect();
            if !started.is_empty() {
                commands.retain(|command| !is_wrapper(command));
                commands.extend(started);
            }
        }
        Self { commands }
    }

    /// Where `tool` may have run: in the folders of the commands that name it or, if none does, in those of
    /// all commands. `None` stands for an unknown folder.
    pub(super) fn of_tool(&self, tool: &str) -> Vec<Option<&Path>> {
        let program = tool.split(' ').next().unwrap_or_default();
        let names_tool =
            |command: &Command| command.words.iter().any(|word| word.rsplit('/').next() == Some(program));
        let is_named = self.commands.iter().any(names_tool);
        let commands = self.commands.iter().filter(|command| !is_named || names_tool(command));
        let mut folders: Vec<_> = commands.map(|command| command.folder.as_deref()).collect();
        folders.sort();
        folders.dedup();
        folders
    }
}

/// Replaces the usual expressions for a folder, such as `$CCAUDIT_PROJECT_DIR`, with their values.
fn with_known_folders(script: &str, check: &Check, context: &Context) -> String {
    let script_dir = check.file.parent().unwrap_or(&check.audit_dir);
    let spellings: [(&[&str], &Path); 4] = [
        (&["${CCAUDIT_PROJECT_DIR}", "$CCAUDIT_PROJECT_DIR"], &context.project.root.join(&check.package)),
        (&["${CCAUDIT_AUDIT_DIR}", "$CCAUDIT_AUDIT_DIR"], &check.audit_dir),
        (&["$(git rev-parse --show-toplevel)"], &context.tree.top),
        (&[r#"$(dirname "$0")"#, "$(dirname $0)", r#"$(dirname "${BASH_SOURCE[0]}")"#], script_dir),
    ];
    let mut script = script.replace("\r\n", "\n").replace("\\\n", " ");
    for (texts, folder) in spellings {
        for text in texts {
            script = script.replace(text, &folder.to_string_lossy());
        }
    }
    script
}

fn commands_in(script: &str, start: &Path) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut folder = Some(start.to_owned());
    // The folders to go back to, at the end of a subshell or at `popd`.
    let mut outer_folders = Vec::new();
    for line in script.lines().filter(|line| !line.trim_start().starts_with('#')) {
        for piece in pieces(line) {
            let text = piece.trim_end_matches(OPERATORS);
            let words =
                shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(str::to_owned).collect());
            // Keywords, assignments and the end of `2>&1` may come before the program.
            let is_leading = |word: &String| {
                LEADING_WORDS.contains(&word.as_str()) || word.contains('=') || word.parse::<u8>().is_ok()
            };
            let words: Vec<String> = words.into_iter().skip_while(is_leading).collect();
            match words.first().map(String::as_str) {
                Some(program @ ("cd" | "pushd")) => {
                    if program == "pushd" {
                        outer_folders.push(folder.clone());
                    }
                    let target = words[1..].iter().find(|word| !["--", "-P", "-L"].contains(&word.as_str()));
                    folder = target.and_then(|target| enter(folder.as_deref(), target));
                }
                Some("popd") => folder = outer_folders.pop().flatten(),
                Some("sh" | "bash")
                    if let (Some(start), [_, option, inner, ..]) = (&folder, &words[..])
                        && option == "-c" =>
                {
                    commands.extend(commands_in(inner, start));
                }
                Some(program) if !QUIET_COMMANDS.contains(&program) => {
                    commands.push(Command { folder: folder_of(&words, folder.as_deref()), words });
                }
                _ => {}
            }
            if piece.ends_with('(') {
                outer_folders.push(folder.clone());
            } else if piece.ends_with(')')
                && let Some(outer) = outer_folders.pop()
            {
                folder = outer;
            }
        }
    }
    commands
}

/// Splits a line after each operator that is not in quotes.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let mut open_quote = None;
    line.split_inclusive(move |character| {
        match (open_quote, character) {
            (None, '\'' | '"') => open_quote = Some(character),
            (Some(quote), _) if quote == character => open_quote = None,
            _ => {}
        }
        open_quote.is_none() && OPERATORS.contains(&character)
    })
}

/// The folder that one of a command's options names, or else the one that it is started in.
fn folder_of(words: &[String], started_in: Option<&Path>) -> Option<PathBuf> {
    for (index, word) in words.iter().enumerate() {
        let next = words.get(index + 1).map_or("", String::as_str);
        let (option, value) = word.split_once('=').unwrap_or((word, next));
        // `grep -C 3` names no folder, and `enter` finds none.
        if FOLDER_OPTIONS.contains(&option)
            && let Some(folder) = enter(started_in, value)
        {
            return Some(folder);
        }
    }
    let is_package_option =
        |word: &String| PACKAGE_OPTIONS.contains(&word.split('=').next().unwrap_or_default());
    let runs_in_packages = WRAPPERS.contains(&words[0].as_str()) && words.iter().any(is_package_option);
    started_in.filter(|_| !runs_in_packages).map(Path::to_owned)
}

fn enter(from: Option<&Path>, target: &str) -> Option<PathBuf> {
    let path = if Path::new(target).is_absolute() { PathBuf::from(target) } else { from?.join(target) };
    path.is_dir().then(|| real_path(&path))
}
