//! Whose a hook entry is, whether we wrote it or a person did.

use std::path::Path;

use ccaudit_agent::claude::hooks::HookEntry;

use crate::commands::hook::Jobs;

/// The options of `ccaudit run` that take the next word.
pub(super) const OPTIONS_WITH_VALUES: [&str; 5] =
    ["--output", "--deadline", "--check", "--session", "--transcript"];

/// What the entry does, if it is our guard or trail.
pub(super) fn jobs(entry: &HookEntry) -> Option<Jobs> {
    let words = entry.words();
    let (_, arguments) = words.split_first().filter(|(program, _)| is_ccaudit(program))?;
    let all = [(true, true), (true, false), (false, true)].map(|(guard, trail)| Jobs { guard, trail });
    all.into_iter().find(|jobs| arguments == jobs.arguments())
}

/// The audit that the entry runs.
pub(crate) fn audit(entry: &HookEntry) -> Option<String> {
    let words = entry.words();
    let start = words.windows(2).position(|pair| is_ccaudit(&pair[0]) && pair[1] == "run")? + 2;
    let is_option =
        |index: usize| words[index].starts_with('-') || OPTIONS_WITH_VALUES.contains(&&*words[index - 1]);
    (start..words.len())
        .find(|&index| !is_option(index))
        .map(|index| words[index].trim_end_matches(';').to_owned())
}

/// The values of the entry's `--check` options.
pub(super) fn chosen_checks(entry: &HookEntry) -> Vec<String> {
    let mut names = Vec::new();
    let mut words = entry.words().into_iter().skip_while(|word| word != "run");
    while let Some(word) = words.next() {
        if word == "--check" {
            names.extend(words.next());
        } else if let Some(name) = word.strip_prefix("--check=") {
            names.push(name.to_owned());
        }
        if word.ends_with([';', '&', '|']) {
            break;
        }
    }
    names.iter().map(|name| name.trim_end_matches(';').to_owned()).collect()
}

pub(super) fn is_old_trail(entry: &HookEntry) -> bool {
    entry.status_message() == "__claude_code_audit_trail__"
        || entry.words().iter().any(|word| word.ends_with("/claude-code-audit-trail"))
}

pub(super) fn is_old_guard(entry: &HookEntry) -> bool {
    let words = entry.words();
    words.iter().any(|word| Path::new(word).file_stem().is_some_and(|name| name == "cc-audit"))
        && words.iter().any(|word| word == "--hook-mode")
}

/// A download may be named after its version or its platform.
fn is_ccaudit(program: &str) -> bool {
    let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
    name.strip_prefix("ccaudit").is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '@']))
        || std::env::current_exe().is_ok_and(|own| own == Path::new(program))
}
