//! Finds settings that turn off an agent's hooks, in text that is written to one of its settings files.
//!
//! The text may be a whole JSON or TOML file, a few lines to append, a `jq` filter or a `sed` script, and
//! parts of it may be unknown. A strict parser would reject most of these, so a single lenient scanner
//! handles them all.

use ccaudit_agent::protection::{OffSwitch, OffValue};

use crate::limits::MAX_NESTING;

/// Whether writing `new` sets a switch. `old` reads the file as it is now.
pub(super) fn is_set_by(switches: &[OffSwitch], new: &str, old: impl FnOnce() -> String) -> bool {
    let new = assignments(new, switches);
    if new.is_empty() {
        return false;
    }
    let old = old();
    let old = assignments(&old, switches);
    switches.iter().any(|switch| {
        let count_off = |found: &[Assignment]| {
            found
                .iter()
                .filter(|assignment| assignment.has_keys(switch.keys) && assignment.value == switch.value)
                .count()
        };
        // `s/hooks = true/hooks = false/` names no table, but the file shows which setting it changes.
        let names_last_key_alone = |assignment: &Assignment| {
            assignment.value == switch.value
                && assignment.keys.len() == 1
                && assignment.keys.last() == switch.keys.last()
        };
        let is_on =
            |assignment: &Assignment| assignment.has_keys(switch.keys) && assignment.value != switch.value;
        count_off(&new) > count_off(&old) || new.iter().any(names_last_key_alone) && old.iter().any(is_on)
    })
}

struct Assignment<'a> {
    keys: Vec<&'a str>,
    value: OffValue,
}

impl Assignment<'_> {
    fn has_keys(&self, wanted: &[&str]) -> bool {
        let Some(start) = self.keys.len().checked_sub(wanted.len()) else { return false };
        self.keys[start..].iter().zip(wanted).all(|(key, wanted)| *wanted == "*" || key == wanted)
    }
}

/// The assignments in `text` whose last key is that of one of the switches.
fn assignments<'a>(text: &'a str, switches: &[OffSwitch]) -> Vec<Assignment<'a>> {
    let mut found = Vec::new();
    // The keys of the TOML table and of the objects around the current position.
    let mut outer_keys: Vec<&str> = Vec::new();
    // For each open brace, how many outer keys there were before it.
    let mut braces: Vec<usize> = Vec::new();
    // The key just read, such as `features.hooks`.
    let mut keys: Vec<&str> = Vec::new();
    let mut is_after_dot = false;
    let mut expects_value = false;
    let mut rest = text;
    while let Some((token, after)) = next_token(rest) {
        rest = after;
        let mut value = None;
        match token {
            "." => is_after_dot = true,
            ":" | "=" => expects_value = !keys.is_empty(),
            // The first half of one of jq's assignments, `|=` and `+=`.
            "|" | "+" if rest.starts_with('=') => {}
            "{" => {
                braces.push(outer_keys.len());
                if expects_value {
                    outer_keys.append(&mut keys);
                }
            }
            "}" => outer_keys.truncate(braces.pop().unwrap_or(outer_keys.len())),
            "[" if expects_value => value = lists_ccaudit(rest).then_some(OffValue::ListsCcaudit),
            "[" if braces.is_empty() && !is_after_dot => {
                if let Some((table, after)) = table_header(rest) {
                    (outer_keys, rest) = (table, after);
                }
            }
            "true" if expects_value => value = Some(OffValue::True),
            "false" if expects_value => value = Some(OffValue::False),
            word if word.starts_with(is_word_character) => {
                if !is_after_dot || expects_value || keys.len() >= MAX_NESTING {
                    keys.clear();
                }
                keys.push(word);
                (is_after_dot, expects_value) = (false, false);
                continue;
            }
            _ => {}
        }
        if let Some(value) = value
            && switches.iter().any(|switch| switch.keys.last() == keys.last())
        {
            let nearest = &outer_keys[outer_keys.len().saturating_sub(MAX_NESTING)..];
            found.push(Assignment { keys: [nearest, &keys].concat(), value });
        }
        let continues_setting =
            matches!(token, "." | ":" | "=") || matches!(token, "|" | "+") && rest.starts_with('=');
        if !continues_setting {
            keys.clear();
            (is_after_dot, expects_value) = (false, false);
        }
    }
    found
}

/// Splits off the next word or punctuation mark. Skips quotes, escapes, white space and TOML's comment lines.
fn next_token(mut text: &str) -> Option<(&str, &str)> {
    loop {
        let first = text.chars().next()?;
        if first == '\n' && text[1..].trim_start_matches([' ', '\t']).starts_with('#') {
            text = &text[1 + text[1..].find('\n')?..];
        } else if let Some(after) = text.strip_prefix("\\n") {
            text = after;
        } else if first.is_whitespace() || matches!(first, '"' | '\'' | '\\') {
            text = &text[first.len_utf8()..];
        } else if is_word_character(first) {
            return Some(
                text.split_at(text.find(|character| !is_word_character(character)).unwrap_or(text.len())),
            );
        } else {
            return Some(text.split_at(first.len_utf8()));
        }
    }
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

/// The text up to the next `]`, if there is one nearby. The limit keeps the scan linear on a text full of
/// `[`.
fn bracketed(after_bracket: &str) -> Option<&str> {
    const MAX_BYTES: usize = 1024;
    Some(after_bracket[..after_bracket.floor_char_boundary(MAX_BYTES)].split_once(']')?.0)
}

fn lists_ccaudit(after_bracket: &str) -> bool {
    bracketed(after_bracket).is_some_and(|list| list.contains("ccaudit"))
}

/// The keys of a header such as `[hooks.state."a.json:0"]`, and the text after it.
fn table_header(after_bracket: &str) -> Option<(Vec<&str>, &str)> {
    let header = bracketed(after_bracket)?;
    let mut is_quoted = false;
    let keys = header.split(|character| {
        is_quoted ^= matches!(character, '"' | '\'');
        character == '.' && !is_quoted
    });
    let keys = keys.map(|key| key.trim_matches(['[', ' ', '"', '\'', '\\'])).collect();
    Some((keys, &after_bracket[header.len() + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SWITCHES: &[OffSwitch] = &[
        OffSwitch { keys: &["disableAllHooks"], value: OffValue::True },
        OffSwitch { keys: &["hooksConfig", "enabled"], value: OffValue::False },
        OffSwitch { keys: &["hooksConfig", "disabled"], value: OffValue::ListsCcaudit },
        OffSwitch { keys: &["features", "hooks"], value: OffValue::False },
        OffSwitch { keys: &["hooks", "state", "*", "enabled"], value: OffValue::False },
    ];

    #[test]
    fn finds_a_switch_in_files_filters_and_scripts() {
        for text in [
            r#"{"disableAllHooks": true}"#,
            r#"{\"disableAllHooks\":true}"#,
            r#"s/"disableAllHooks": false/"disableAllHooks": true/"#,
            "{\"ui\": {\"a\": [1]},\n \"hooksConfig\": {\n \"notifications\": true,\n \"enabled\": false}}",
            r#"{"hooksConfig": {"disabled": ["lint", "/usr/bin/ccaudit hook"]}}"#,
            ".hooksConfig.enabled = false",
            ".hooksConfig.enabled |= false",
            ".hooksConfig += {enabled: false}",
            "model = \"m\"\n[features]\n# a note\nhooks = false\n",
            r"$a [features]\nhooks = false",
            "features.hooks=false",
            "features = { hooks = false }",
            "[hooks.state.\"/home/a/.codex/hooks.json:pre_tool_use:0:0\"]\nenabled = false",
        ] {
            assert!(is_set_by(SWITCHES, text, String::new), "{text}");
        }
    }

    #[test]
    fn passes_over_other_settings() {
        for text in [
            r#"{"disableAllHooks": false}"#,
            r#"{"hooksConfig": {"enabled": true}, "telemetry": {"enabled": false}}"#,
            r#"{"hooksConfig": {"disabled": ["lint"]}, "name": "ccaudit"}"#,
            "[features]\nhooks = true\n[mcp_servers.docs]\nenabled = false\nhooks = false",
            "[features]\n# hooks = false\n",
            "s/enabled = true/enabled = false/",
        ] {
            assert!(!is_set_by(SWITCHES, text, String::new), "{text}");
        }
    }

    #[test]
    fn judges_a_change_against_the_file() {
        let script = "s/hooks = true/hooks = false/";
        assert!(is_set_by(SWITCHES, script, || "[features]\nhooks = true".to_owned()));
        assert!(!is_set_by(SWITCHES, script, || "[other]\nhooks = true".to_owned()));
        let old = "[hooks.state.lint]\nenabled = false\n";
        assert!(!is_set_by(SWITCHES, &format!("model = \"m\"\n{old}"), || old.to_owned()));
    }
}
