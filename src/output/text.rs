//! Makes untrusted text safe to print, and formats numbers, sizes and durations.

use std::time::Duration;

/// Makes text safe for a terminal or a CI log. Colour codes are removed, and other control characters are escaped.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '\x1b' if let Some(after) = after_control_sequence(rest) => rest = after,
            '\r' if rest.starts_with(['\n', '\r']) || rest.is_empty() => {}
            '\r' | '\n' => safe.push('\n'),
            '\t' => safe.push_str("    "),
            // Bidirectional controls would reorder the text around them.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => safe.extend(character.escape_unicode()),
            _ if character.is_control() => safe.extend(character.escape_unicode()),
            _ => safe.push(character),
        }
    }
    // CI runners treat these sequences as commands anywhere in a line.
    safe.replace("##[", "# #[").replace("##vso[", "# #vso[")
}

fn after_control_sequence(text: &str) -> Option<&str> {
    let parameters = text.strip_prefix('[')?;
    parameters
        .trim_start_matches(|letter| matches!(letter, '0'..='?'))
        .strip_prefix(|letter: char| letter.is_ascii_alphabetic())
}

/// Like [`printable`], but on one line. It is quoted if it starts with `::`, which GitHub would treat as a command.
pub(crate) fn printable_line(text: &str) -> String {
    let line = printable(text).replace('\n', " ");
    if line.trim_start().starts_with("::") { format!("\"{line}\"") } else { line }
}

pub(crate) fn html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub(crate) fn dollars(amount: f64) -> String {
    if amount >= 0.1 || amount == 0.0 { format!("${amount:.2}") } else { format!("${amount:.4}") }
}

/// A number with its noun, such as "1 entry" or "2 entries".
pub(crate) fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None => format!("{number} {noun}s"),
    }
}

pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

pub(crate) fn time(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{}ms", duration.as_millis()),
        1..60 => format!("{:.1}s", duration.as_secs_f64()),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_steer_a_terminal_or_a_ci_runner() {
        assert_eq!(printable("\x1b[1;31mred\x1b[0m\r\nnext\rover"), "red\nnext\nover");
        assert_eq!(printable("\x1b]0;title\x07\u{9b}2J\u{202e}"), r"\u{1b}]0;title\u{7}\u{9b}2J\u{202e}");
        assert_eq!(printable("a ###[error]b #\x1b[m#[error]"), "a ## #[error]b # #[error]");
        assert_eq!(printable_line("::error::a\nb"), "\"::error::a b\"");
    }
}
