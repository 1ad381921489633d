//! Finds the files that a shell script runs or sources. Outside `.ccaudit`, only such a file is a helper: `.
//! tools/lib.sh` names a helper, but `shellcheck tools/lib.sh` names a file under audit.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::project::is_in_ccaudit_folder;

/// The first word of a command, or the first argument of an interpreter.
static PROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"(?m:^|[;&|(`])[ \t]*(?:(?:!|\{|if|elif|then|else|do|while|until|exec|env|time|\w+=[^\s;&|(]*)[ \t]+)*";
    let interpreter = r"(?:\.|source|bash|sh|zsh|python3?|node|ruby|perl|awk)[ \t]+(?:-[efuxw]+[ \t]+)*";
    let word = r"(?:\$\((?:[^()]|\([^()]*\))*\)|[^\s;&|()<>`=])+";
    Regex::new(&format!("{start}(?:{interpreter})?(?<word>{word})")).expect("the pattern is fixed")
});

pub(crate) struct Program<'a> {
    /// Where the word stands in the script.
    pub(crate) range: Range<usize>,
    /// The word up to the end of its last variable or substitution. Empty for a plain path.
    pub(crate) start: &'a str,
    /// The rest, without quotes.
    pub(crate) path: PathBuf,
}

pub(crate) fn programs_in(script: &str) -> Vec<Program<'_>> {
    let mut programs = Vec::new();
    for word in PROGRAM.captures_iter(script).filter_map(|command| command.name("word")) {
        let text = word.as_str();
        let expansion_end = text
            .rfind(['$', ')', '}'])
            .map(|at| text[at..].find('/').map_or(text.len(), |offset| at + offset));
        let (start, path) = text.split_at(expansion_end.unwrap_or(0));
        let path = path.replace(['"', '\''], "");
        let path = if start.is_empty() { &path } else { path.trim_start_matches('/') };
        programs.push(Program { range: word.range(), start, path: path.trim_start_matches("./").into() });
    }
    programs
}

/// The files in a check's folder, or below it, that the check runs, itself or through another of them. None if
/// that folder is part of `.ccaudit`, where all files are the audit's, or if it holds the whole project.
pub(crate) fn helpers_beside(
    check: &Path,
    project: &Path,
    is_file: &dyn Fn(&Path) -> bool,
) -> BTreeSet<PathBuf> {
    let home = check.parent().unwrap_or(check);
    if project.starts_with(home) || is_in_ccaudit_folder(home.strip_prefix(project).unwrap_or(home)) {
        return BTreeSet::new();
    }
    let (mut helpers, mut pending) = (BTreeSet::new(), vec![check.to_owned()]);
    while let Some(script) = pending.pop() {
        if !is_shell_script(&script) {
            continue;
        }
        let bytes = ccaudit_config::read_bytes(&script).unwrap_or_default();
        let text = without_comments(&String::from_utf8_lossy(&bytes));
        let own_folder = script.parent().unwrap_or(home);
        for Program { path, .. } in programs_in(&text) {
            // The path may start at the script's folder, or at any folder above it.
            let files = own_folder.ancestors().map(|folder| folder.join(&path));
            let mut files =
                files.filter(|file| file.starts_with(home) && !path.iter().any(|part| part == ".."));
            if let Some(file) = files.find(|file| is_file(file))
                && helpers.insert(file.clone())
            {
                pending.push(file);
            }
        }
    }
    helpers
}

pub(crate) fn is_shell_script(file: &Path) -> bool {
    file.extension().is_some_and(|extension| {
        extension.eq_ignore_ascii_case("sh") || extension.eq_ignore_ascii_case("bash")
    })
}

pub(crate) fn without_comments(script: &str) -> String {
    script.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_counts_only_where_it_is_run() {
        for (script, start, path) in [
            (". tools/lib.sh", "", "tools/lib.sh"),
            ("if ! X=1 bash -e \"./tools/lib.sh\" a/b; then :; fi", "", "tools/lib.sh"),
            ("x=$(tools/list)", "", "tools/list"),
            (
                r#"source "$(cd "$(dirname "$0")" && pwd)/lib/a.sh""#,
                r#""$(cd "$(dirname "$0")" && pwd)"#,
                "lib/a.sh",
            ),
            ("true && python3 ${here}/a/b.py", "${here}", "a/b.py"),
        ] {
            let programs = super::programs_in(script);
            assert!(
                programs
                    .iter()
                    .any(|program| program.start == start && program.path == std::path::Path::new(path)),
                "{script}"
            );
        }
        for script in ["shellcheck tools/lib.sh", "bash -n tools/lib.sh", "file=tools/lib.sh"] {
            let programs = super::programs_in(script);
            let paths: Vec<_> = programs.iter().map(|program| program.path.to_str().unwrap()).collect();
            assert!(!paths.is_empty() && !paths.contains(&"tools/lib.sh"), "{script}: {paths:?}");
        }
    }
}
