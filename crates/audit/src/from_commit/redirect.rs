//! A path such as `.ccaudit/lib.sh` in a shell script starts in the working tree. Where that file has changed, the
//! commit's scripts are rewritten to name the commit's file.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::LazyLock;

use ccaudit_git::{StoredFile, StoredKind, slashed};
use regex::{Captures, Regex};

use crate::Plan;
use crate::plan::Kind;
use crate::project::{CommitCopy, is_in_ccaudit_folder};
use crate::script_helpers::{is_shell_script, programs_in};

/// The usual ways to say the project's root.
const ROOTS: [&str; 5] =
    ["$CCAUDIT_PROJECT_DIR", "${CCAUDIT_PROJECT_DIR}", "$PWD", "${PWD}", "$(git rev-parse --show-toplevel)"];

/// A word that names a file from the project's root, with or without a usual way to say that root.
static AUDIT_PATH: LazyLock<Regex> = LazyLock::new(|| {
    let root = ROOTS.map(regex::escape).join("|");
    let start = format!(r#"(?:{root})(?<quote>"?)/|\./|"#);
    Regex::new(&format!(r#"(?<lead>^|[\s"'=<(;&|])(?:{start})(?<path>(?:[\w-]+/)*\.ccaudit/[\w./-]+)"#))
        .expect("the pattern is fixed")
});

/// Rewrites the commit's scripts. `changed` lists the audit files that differ in the working tree, from its top.
pub(super) fn to_commit(
    plan: &mut Plan,
    copy: &CommitCopy,
    audit_files: &[&StoredFile],
    changed: &[String],
) -> io::Result<()> {
    let top = copy.top.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // Any other character would need quotes that fit the script's own.
    if changed.is_empty()
        || !top.chars().all(|character| character.is_alphanumeric() || "/._-:".contains(character))
    {
        return Ok(());
    }
    let stored = audit_files.iter().map(|file| slashed(&file.path).to_string());
    let known: BTreeSet<String> = stored.chain(changed.iter().cloned()).collect();
    let replacement = |named: &str| {
        // Two packages may each have a file of this name, and the text does not say which is meant.
        let mut files = known.iter().filter(|file| Path::new(file).ends_with(named));
        let file = files.next().filter(|file| files.next().is_none() && changed.contains(file))?;
        Some(format!("{top}/{file}"))
    };
    for check in &mut plan.checks {
        if let Kind::Run { command: text } | Kind::Shell { clean_copy: Some(text), .. } = &mut check.kind {
            *text = rewritten(text, &replacement);
        }
    }
    for file in audit_files.iter().filter(|file| matches!(file.kind, StoredKind::File | StoredKind::Program))
    {
        let place = copy.top.join(&file.path);
        if is_shell_script(&place)
            && let Ok(text) = std::fs::read_to_string(&place)
        {
            fs_err::write(&place, rewritten(&text, &replacement))?;
        }
    }
    Ok(())
}

fn rewritten(script: &str, replacement: &dyn Fn(&str) -> Option<String>) -> String {
    let rewrite_word = |word: &Captures| match replacement(&word["path"]) {
        Some(path) => {
            format!("{}{}{path}", &word["lead"], word.name("quote").map_or("", |quote| quote.as_str()))
        }
        None => word[0].to_owned(),
    };
    // Git would refuse a path outside the repository, which a script may take for "no difference".
    let asks_git = |line: &str| line.replace("git rev-parse --show-toplevel", "").contains("git ");
    let script = with_programs_replaced(script, replacement);
    let lines = script.split_inclusive('\n');
    lines
        .map(|line| if asks_git(line) { line.into() } else { AUDIT_PATH.replace_all(line, rewrite_word) })
        .collect()
}

/// Outside `.ccaudit`, a helper may also be under audit, so its path is replaced only where it is run.
fn with_programs_replaced(script: &str, replacement: &dyn Fn(&str) -> Option<String>) -> String {
    let mut rewritten = script.to_owned();
    for program in programs_in(script).into_iter().rev() {
        let start = program.start.trim_matches('"');
        // A bare word is looked up on PATH.
        let is_from_root = ROOTS.contains(&start) || start.is_empty() && program.path.iter().count() > 1;
        let has_whole_quotes = ['"', '\'']
            .iter()
            .all(|quote| script[program.range.clone()].matches(*quote).count().is_multiple_of(2));
        if is_from_root
            && has_whole_quotes
            && !is_in_ccaudit_folder(&program.path)
            && let Some(path) = replacement(&program.path.to_string_lossy())
        {
            rewritten.replace_range(program.range, &path);
        }
    }
    rewritten
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_from_the_root_is_replaced_and_its_quotes_stay_whole() {
        for (script, expected) in [
            (". .ccaudit/lib.sh; run", ". /copy/lib.sh; run"),
            ("./.ccaudit/lib.sh", "/copy/lib.sh"),
            (r#". "${CCAUDIT_PROJECT_DIR}/.ccaudit/lib.sh""#, r#". "/copy/lib.sh""#),
            (r#". "$(git rev-parse --show-toplevel)"/.ccaudit/lib.sh"#, r#". ""/copy/lib.sh"#),
            ("tool --config=.ccaudit/lib.sh .ccaudit/other", "tool --config=/copy/lib.sh .ccaudit/other"),
            (". $root/.ccaudit/lib.sh", ". $root/.ccaudit/lib.sh"),
            ("git diff -- .ccaudit/lib.sh", "git diff -- .ccaudit/lib.sh"),
        ] {
            let replacement = |path: &str| (path == ".ccaudit/lib.sh").then(|| "/copy/lib.sh".to_owned());
            assert_eq!(super::rewritten(script, &replacement), expected);
        }
    }
}
