//! Matching for our tables, which must cost nothing to set up.

pub(crate) fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// `*` stands for any text, `/` included, and `?` for one byte.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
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
                (in_pattern, in_text) = (after_star, tried + 1);
                last_star = Some((in_pattern, in_text));
            }
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}

/// Whether one of a list of patterns, separated by white space, matches.
pub(crate) fn listed(patterns: &str, text: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| matches(pattern, text))
}

/// Whether a word within `text`, such as `prod` in `db-prod.example.com`, is listed.
pub(crate) fn mentions(patterns: &str, text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.split(|it: char| !it.is_ascii_alphanumeric()).any(|word| !word.is_empty() && listed(patterns, word))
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
    }
}
