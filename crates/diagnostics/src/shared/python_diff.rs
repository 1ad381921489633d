//! The unified diffs that formatters print with `--diff`.

use crate::lines::Line;
use crate::text::number;

/// Each diff of a Python file, with the file's name.
pub(crate) fn diffs<'a>(lines: &'a [Line<'a>]) -> Vec<(&'a str, &'a [Line<'a>])> {
    let mut diffs = Vec::new();
    let mut rest = lines;
    while let [old, new, ..] = rest {
        let file = old.text.strip_prefix("--- ").and_then(|name| name.split('\t').next());
        let is_start =
            |file: &&str| super::python::is_python_file(file) && new.text.starts_with(&format!("+++ {file}"));
        let mut length = 1;
        if let Some(file) = file.filter(is_start) {
            length = 2;
            while let Some(hunk) = hunk_length(&rest[length..]) {
                length += hunk;
            }
            diffs.push((file, &rest[..length]));
        }
        rest = &rest[length..];
    }
    diffs
}

/// The number of lines in a hunk. It trusts the sizes in `@@ -1,2 +1,3 @@`, since the next tool's output may be
/// indented too.
fn hunk_length(lines: &[Line]) -> Option<usize> {
    let (old, new) = lines.first()?.text.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let size = |range: &str| range.split_once(',').map_or(Some(1), |(_, size)| number(size));
    let mut remaining = size(old)?.saturating_add(size(new)?);
    let mut length = 1;
    for line in &lines[1..] {
        let sides = match line.text.bytes().next() {
            Some(b'\\') => 0,
            Some(b'-' | b'+') => 1,
            Some(b' ') | None => 2,
            Some(_) => break,
        };
        let Some(left) = remaining.checked_sub(sides) else { break };
        remaining = left;
        length += 1;
    }
    Some(length)
}
