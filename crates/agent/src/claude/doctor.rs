//! Parses the output of `claude doctor`, which has a line `- FILE › KEY: CAUSE` for each error in the settings.

use crate::wiring::{Doctor, Release, SettingsError};

pub(super) const DOCTOR: Doctor = Doctor {
    arguments: &["doctor"],
    last_interactive: Release(2, 1, 191),
    variables: &[("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")],
    read,
};

/// If the cause has one of these phrases, Claude Code drops only that key. Otherwise we assume that it ignores the
/// file.
const KEY_ONLY_PHRASES: [&str; 4] = ["ignored", "was skipped", "was removed", "treating it as"];

fn read(output: &str) -> Option<Vec<SettingsError>> {
    let mut lines = output.lines().map(str::trim_end);
    lines.find(|line| *line == "Claude Code doctor")?;
    if !lines.any(|line| line.to_lowercase().contains("invalid settings")) {
        return Some(Vec::new());
    }
    let section = lines.take_while(|line| !line.is_empty());
    let errors: Vec<_> = section.filter_map(|line| parse_error_line(line.strip_prefix("- ")?)).collect();
    (!errors.is_empty()).then_some(errors)
}

fn parse_error_line(line: &str) -> Option<SettingsError> {
    let (file, key, cause) = match line.split_once(" › ") {
        Some((file, rest)) => rest.split_once(": ").map(|(key, cause)| (file, key, cause))?,
        None => line.split_once(": ").map(|(file, cause)| (file, "", cause))?,
    };
    Some(SettingsError {
        file: file.into(),
        key: key.to_owned(),
        cause: cause.trim_end_matches('.').to_owned(),
        voids_file: !KEY_ONLY_PHRASES.iter().any(|sign| cause.contains(sign)),
    })
}
