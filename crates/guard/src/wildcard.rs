//! Wildcard matching for the guard's tables. Nothing is compiled, so a table costs nothing at start-up.

use std::sync::OnceLock;

/// Patterns separated by white space, such as `"-r -R --rec*"`. Most of the guard's lists have this form.
///
/// In a pattern, `*` stands for any text and `?` for one byte, which is also how to match a space. No other
/// character is special, case matters, and the order does not. To extend a list, add a word.
///
/// An array of strings would hold an address for each word, which the loader must relocate whenever a hook starts.
pub(crate) type PatternList = &'static str;

/// Whether a path from a command holds a shell wildcard.
pub(crate) fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// Matches all of `text` against one pattern. `*` stands for any text, including `/`, and `?` for one byte.
#[inline]
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let fits = |wanted: Option<&u8>, given| matches!(wanted, Some(b'*' | b'?')) || wanted == given;
    // Most patterns already fail on their first or last byte, which is cheap to test.
    fits(pattern.first(), text.first()) && fits(pattern.last(), text.last()) && matches_within(pattern, text)
}

#[inline(never)]
fn matches_within(pattern: &[u8], text: &[u8]) -> bool {
    // The text after the last `*` must end the text. Testing that first spares a search through a long path.
    let ending = pattern.iter().rev().take_while(|&&wanted| wanted != b'*');
    if ending.zip(text.iter().rev()).any(|(&wanted, &given)| wanted != given && wanted != b'?') {
        return false;
    }
    let (mut in_pattern, mut in_text) = (0, 0);
    let mut last_star = None;
    while in_text < text.len() {
        match pattern.get(in_pattern) {
            Some(b'*') if in_pattern + 1 == pattern.len() => return true,
            Some(b'*') => {
                in_pattern += 1;
                last_star = Some((in_pattern, in_text));
            }
            Some(&wanted) if wanted == text[in_text] || wanted == b'?' => {
                (in_pattern, in_text) = (in_pattern + 1, in_text + 1);
            }
            _ => {
                let Some((after_star, tried)) = last_star else { return false };
                let may_resume = |&byte: &u8| byte == pattern[after_star] || pattern[after_star] == b'?';
                let Some(skipped) = text[tried + 1..].iter().position(may_resume) else { return false };
                (in_pattern, in_text) = (after_star, tried + 1 + skipped);
                last_star = Some((in_pattern, in_text));
            }
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}

/// Whether `text` matches any pattern in the list.
pub(crate) fn matches_any(patterns: &str, text: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| matches(pattern, text))
}

/// Maps pattern lists to values. The lists are split once, on first use, so this suits a table that is
/// searched for every function call in a source file.
pub(crate) struct Table<T: 'static> {
    rows: &'static [(T, &'static str)],
    index: OnceLock<Box<Index<T>>>,
}

/// A table's patterns, in the order of its rows.
struct Index<T> {
    all: Vec<Entry<T>>,
    /// The patterns that a text can match, by the group of its last byte. Each list is made on first use.
    by_ending: [OnceLock<Vec<Entry<T>>>; ENDING_GROUPS],
}

#[derive(Clone, Copy)]
struct Entry<T> {
    pattern: &'static str,
    literals: u64,
    /// The group of the pattern's last byte. `None` if that is a wildcard.
    ending: Option<u8>,
    value: T,
}

/// Enough for each letter to have its own group.
const ENDING_GROUPS: usize = 32;

impl<T: Copy> Table<T> {
    pub(crate) const fn new(rows: &'static [(T, &'static str)]) -> Self {
        Self { rows, index: OnceLock::new() }
    }

    /// The value of the first row that matches `text`.
    pub(crate) fn get(&self, text: &str) -> Option<T> {
        // Most patterns need a character that the text lacks. Comparing bit sets rules those out quickly.
        let absent = !literals(text);
        self.candidates(text)
            .iter()
            .find(|entry| entry.literals & absent == 0 && matches(entry.pattern, text))
            .map(|entry| entry.value)
    }

    /// The patterns that can end as `text` does.
    fn candidates(&self, text: &str) -> &[Entry<T>] {
        let index = self.index.get_or_init(|| {
            let entries = self.rows.iter().flat_map(|&(value, list)| {
                list.split_ascii_whitespace().map(move |pattern| Entry::new(pattern, value))
            });
            Box::new(Index { all: entries.collect(), by_ending: Default::default() })
        });
        let ending = ending_group(text);
        index.by_ending[usize::from(ending)].get_or_init(|| {
            index.all.iter().filter(|entry| entry.ending.is_none_or(|own| own == ending)).copied().collect()
        })
    }
}

impl<T> Entry<T> {
    fn new(pattern: &'static str, value: T) -> Self {
        let ends_in_wildcard = matches!(pattern.as_bytes(), [.., b'*' | b'?']);
        Self {
            pattern,
            literals: literals(pattern),
            ending: (!ends_in_wildcard).then(|| ending_group(pattern)),
            value,
        }
    }
}

fn ending_group(text: &str) -> u8 {
    text.bytes().last().unwrap_or_default() % ENDING_GROUPS as u8
}

/// A bit set of the text's characters, without wildcards. Several characters share each bit.
fn literals(text: &str) -> u64 {
    text.bytes().filter(|byte| !matches!(byte, b'*' | b'?')).fold(0, |set, byte| set | 1 << (byte & 63))
}

/// Whether any word in `text` matches the list, ignoring case. For example, `db-prod.example.com` has the
/// word `prod`.
pub(crate) fn has_word(patterns: &str, text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.split(|character: char| !character.is_ascii_alphanumeric())
        .any(|word| !word.is_empty() && matches_any(patterns, word))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn agrees_with_the_glob_crate(pattern in "(\\*?[ab/?]){0,5}\\*?", text in "[ab/]{0,8}") {
            prop_assert_eq!(super::matches(&pattern, &text), glob::Pattern::new(&pattern).unwrap().matches(&text));
        }

        #[test]
        fn a_table_gives_the_first_row_that_matches(text in "[abA!/]{0,4}") {
            const ROWS: &[(u8, &str)] = &[(1, "ab *a/"), (2, "a? *bA"), (3, "b* *a"), (4, "*")];
            static TABLE: super::Table<u8> = super::Table::new(ROWS);
            let first = ROWS.iter().find(|(_, list)| super::matches_any(list, &text));
            prop_assert_eq!(TABLE.get(&text), first.map(|(value, _)| *value));
        }
    }
}
