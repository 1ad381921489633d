//! Small parsers for make's syntax.

/// What `%` stands for, if the word matches the pattern.
pub(super) fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

pub(super) fn first_word(line: &str) -> (&str, &str) {
    let end = line.find([' ', '\t', '(']).unwrap_or(line.len());
    (&line[..end], line[end..].trim())
}

pub(super) fn without_comment(line: &str) -> &str {
    &line[..find_outside_brackets(line, &['#'])
        .filter(|at| !line[..*at].ends_with('\\'))
        .unwrap_or(line.len())]
}

pub(super) fn find_outside_brackets(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, character) in text.char_indices() {
        match character {
            _ if depth == 0 && wanted.contains(&character) => return Some(index),
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
