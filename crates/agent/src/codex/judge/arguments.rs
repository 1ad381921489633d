//! Parses the user's `codexCommand`, and drops the flags that would make a judge unsafe.

use std::path::Path;

/// Flags that would grant a right, move the run, or keep its answer from us.
const DROPPED_SWITCHES: &[&str] = &[
    "--dangerously-bypass-approvals-and-sandbox",
    "--yolo",
    "--full-auto",
    "--approve-for-me",
    "--dangerously-bypass-hook-trust",
    "--trust",
    "--search",
    "--cloud",
    "--worktree",
];
/// What every judge is started with. The user's own copies of these are dropped, so that none is given twice.
pub(super) const EXEC_ARGUMENTS: &[&str] =
    &["exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"];
const DROPPED_OPTIONS: &[&str] = &[
    "-s",
    "--sandbox",
    "-a",
    "--ask-for-approval",
    "--add-dir",
    "-C",
    "--cd",
    "--enable",
    "--disable",
    "--remote",
    "--env",
    "-o",
    "--output-last-message",
    "--output-schema",
];

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Arguments<'a> {
    /// The program, and the words that are passed on as they are.
    pub(super) kept: Vec<&'a str>,
    pub(super) model: Option<&'a str>,
    pub(super) profile: Option<&'a str>,
    /// Each `key=value` of a `-c`.
    pub(super) overrides: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    pub(super) fn parse(command: &'a [String]) -> Self {
        // The flags in `nice -n 5 codex` or `npx -p x codex` are not Codex's.
        let is_codex = |word: &String| Path::new(word).file_stem().is_some_and(|name| name == "codex");
        let (start, rest) = command.split_at(command.iter().position(is_codex).unwrap_or(0) + 1);
        let mut arguments = Self { kept: start.iter().map(String::as_str).collect(), ..Self::default() };
        let mut words = rest.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (flag, attached) = split_flag(word);
            let mut value = || attached.or_else(|| words.next());

            match flag {
                "-m" | "--model" => arguments.model = value(),
                "-p" | "--profile" => arguments.profile = value(),
                "-c" | "--config" => arguments.overrides.extend(value()),
                _ if DROPPED_OPTIONS.contains(&flag) => {
                    // The value is dropped along with its flag.
                    value();
                }
                _ if DROPPED_SWITCHES.contains(&flag) || EXEC_ARGUMENTS.contains(&flag) => {}
                _ => arguments.kept.push(word),
            }
        }
        arguments
    }
}

/// A value may be attached, as in `--model=x`, `-m=x` and `-mx`.
fn split_flag(word: &str) -> (&str, Option<&str>) {
    if word.starts_with("--") {
        return word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
    }
    match word.split_at_checked(2) {
        Some((flag, value)) if flag.starts_with('-') && !value.is_empty() => {
            (flag, Some(value.strip_prefix('=').unwrap_or(value)))
        }
        _ => (word, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_flags_cannot_grant_rights() {
        let typed = "npx -p x @openai/codex exec -sdanger-full-access --yolo --add-dir / --oss -m=a -c b=1 --profile=c";
        let command: Vec<String> = typed.split(' ').map(str::to_owned).collect();
        let expected = Arguments {
            kept: vec!["npx", "-p", "x", "@openai/codex", "--oss"],
            model: Some("a"),
            profile: Some("c"),
            overrides: vec!["b=1"],
        };
        assert_eq!(Arguments::parse(&command), expected);
    }
}
