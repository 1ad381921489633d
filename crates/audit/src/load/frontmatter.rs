//! Cuts the YAML header out of a check.

use ccaudit_config::Position;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Frontmatter<'a> {
    pub(super) yaml: String,
    /// Where the first character of `yaml` stands in the file.
    pub(super) origin: Position,
    /// What follows the header, or `None` if it is never closed.
    pub(super) body: Option<&'a str>,
}

impl Frontmatter<'_> {
    /// Whether the block has one of `keys`. Otherwise it may be a comment or a paragraph between two `---` lines.
    pub(super) fn mentions(&self, keys: &[&str]) -> bool {
        let mut written = self.yaml.lines().filter_map(|line| line.split_once(':'));
        written.any(|(key, _)| keys.iter().any(|known| known.eq_ignore_ascii_case(key.trim())))
    }
}

/// The header of a script, among its opening comments. A licence may stand between rules of its own, so the
/// first block that has one of `keys` wins.
pub(super) fn of_script<'a>(text: &'a str, keys: &[&str]) -> Option<Frontmatter<'a>> {
    fn uncomment(line: &str) -> Option<&str> {
        match line.trim_start().strip_prefix('#') {
            Some(comment) => Some(comment.strip_prefix(' ').unwrap_or(comment)),
            None => line.trim().is_empty().then_some(""),
        }
    }
    let opening = lines(text).map_while(|(number, line, rest)| Some((number, uncomment(line)?, rest)));
    let mut blocks = opening
        .filter(|(_, line, _)| is_fence(line.trim_start()))
        .map(|(number, _, rest)| block(rest, Position { line: number + 1, column: 3 }, uncomment));
    let first = blocks.next()?;
    if first.mentions(keys) {
        return Some(first);
    }
    blocks.find(|block| block.body.is_some() && block.mentions(keys)).or(Some(first))
}

/// The header of a prompt, after any blank lines and HTML comments.
pub(super) fn of_prompt(text: &str) -> Option<Frontmatter<'_>> {
    let mut start = text.trim_start();
    while let Some(comment) = start.strip_prefix("<!--") {
        start = comment.split_once("-->")?.1.trim_start();
    }
    let lines_before = text[..text.len() - start.len()].matches('\n').count();
    let (_, line, rest) = lines(start).next()?;
    is_fence(line).then(|| block(rest, Position::line(lines_before + 2), Some))
}

fn block<'a>(text: &'a str, origin: Position, content: fn(&'a str) -> Option<&'a str>) -> Frontmatter<'a> {
    let mut yaml = String::new();
    for (line, rest) in lines(text).map_while(|(_, line, rest)| Some((content(line)?, rest))) {
        if is_fence(line) {
            return Frontmatter { yaml, origin, body: Some(rest) };
        }
        yaml.extend([line, "\n"]);
    }
    Frontmatter { yaml, origin, body: None }
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

/// Each line with its number and the text after it.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    let mut end = 0;
    text.split_inclusive('\n').enumerate().map(move |(index, line)| {
        end += line.len();
        (index + 1, line.trim_end_matches('\n'), &text[end..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_opening_comments_leave_the_header_and_its_line(
            before in prop::collection::vec(prop::sample::select(vec!["", "#", "# ---", "# © Licence: MIT", "  "]), 0..6),
            body in "[-#a\n ]{0,20}",
        ) {
            let text = format!("#!/bin/sh\n{}# ---\n# name: x\n# --- \n{body}", before.iter().map(|line| format!("{line}\n")).collect::<String>());
            let header = of_script(&text, &["name"]).unwrap();
            prop_assert_eq!((header.yaml.as_str(), header.origin.line, header.body), ("name: x\n", before.len() + 3, Some(body.as_str())));
        }
    }
}
