//! Masks the parts of a line that differ between two runs of the same failure.

use crate::text::regex;

/// Replaces numbers, durations, dates, addresses, hashes and temporary paths with `#`, drops the plural
/// after a count, and makes each run of white space one blank.
pub fn mask_variable_parts(line: &str) -> String {
    let line = regex!(r#"(/tmp|/var/folders)/[^\s'":]*"#).replace_all(line, "#");
    let line = regex!(r"0x[0-9a-fA-F]+|\b[0-9a-f]{7,}\b|\d+(\.\d+)*( ?(ms|s)\b)?").replace_all(&line, "#");
    let line = regex!(r"(# [a-z]+)s\b").replace_all(&line, "$1");
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}
