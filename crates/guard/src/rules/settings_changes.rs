//! Tells a harmless change to an agent's settings, such as choosing another model, from one that affects what
//! runs.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

/// Whether the two texts differ only in the settings listed in `harmless`. False if either cannot be parsed.
pub(super) fn is_harmless(path: &str, old: &str, new: &str, harmless: &[&str]) -> bool {
    if path.ends_with(".toml") {
        return is_harmless_in_toml(old, new, harmless);
    }
    let others = |text: &str| {
        let mut settings: Map<String, Value> =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        settings.retain(|key, _| !harmless.contains(&key.as_str()));
        Some(settings)
    };
    let old = if old.trim().is_empty() { Some(Map::new()) } else { others(old) };
    path.ends_with(".json") && old.is_some() && old == others(new)
}

/// Compares lines, so only a harmless setting with a plain value on one line may differ.
fn is_harmless_in_toml(old: &str, new: &str, harmless: &[&str]) -> bool {
    let harmless: BTreeSet<&str> = harmless.iter().copied().collect();
    let is_harmless_line = |line: &str| {
        line.split_once('=').is_some_and(|(key, value)| {
            let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_.:/".contains(character);
            let value = value.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            harmless.contains(key.trim()) && value.is_some_and(|value| value.chars().all(is_plain))
        })
    };
    let is_other = |line: &&str| !line.trim().is_empty() && !is_harmless_line(line);
    !new.trim().is_empty() && old.lines().filter(is_other).eq(new.lines().filter(is_other))
}
