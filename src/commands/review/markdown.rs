//! Renders a review as Markdown, for a pull request. Text with special characters goes into code spans, so that it
//! cannot create formatting, links or @-mentions.

use std::fmt::Write;

use super::sections::{self, Kind, Limits, Line, Section};
use crate::output::text::{printable, printable_line};
use crate::review::summary::Review;

const LIMITS: Limits = Limits { items: 100, lines_per_failure: 10 };
const MAX_QUOTED_BYTES: usize = 4_000;

pub(super) fn render(review: &Review) -> String {
    let mut text = format!(
        "## ccaudit review: {}\n\n{}\n",
        review.verdict.label(),
        prose(&sections::session_heading(review))
    );
    if !review.reasons.is_empty() {
        text.push('\n');
        text.extend(review.reasons.iter().map(|reason| format!("- {}\n", prose(reason))));
    }
    for Section { title, lines } in sections::build(review, LIMITS) {
        let _ = writeln!(text, "\n### {title}");
        for run in lines.chunk_by(|one, other| one.kind == other.kind) {
            text.push('\n');
            text += &block(run);
        }
    }
    let diff = sections::diff(review);
    if !diff.is_empty() {
        let _ = write!(text, "\n### Diff\n\n{}", fenced("diff", &diff));
    }
    text
}

/// Renders consecutive lines of the same kind.
fn block(lines: &[Line]) -> String {
    let item = |line: &Line| match line.mark {
        "" => format!("- {}\n", prose(&line.text)),
        mark => format!("- **{mark}** {}\n", prose(&line.text)),
    };
    let code = |line: &Line| match line.mark {
        "" => printable_line(&line.text) + "\n",
        mark => format!("{mark:7} {}\n", printable_line(&line.text)),
    };
    let quote =
        |line: &Line| ccaudit_audit::keep_ends(printable(&line.text), MAX_QUOTED_BYTES, |_| " […] ".into());
    match lines[0].kind {
        Kind::Item => lines.iter().map(item).collect(),
        Kind::Code | Kind::Command => fenced("text", &lines.iter().map(code).collect::<String>()),
        Kind::Quote => fenced("text", &lines.iter().map(quote).collect::<String>()),
    }
}

fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backticks(text).max(2) + 1);
    let body: String = text.lines().map(|line| printable_line(line) + "\n").collect();
    format!("{fence}{language}\n{body}{fence}\n")
}

/// Escapes one line of text, by putting each word that has special characters in a code span.
fn prose(text: &str) -> String {
    let safe_word = |word: &str| {
        let core = word.trim_start_matches('(').trim_end_matches([',', '.', ';', ':', ')']);
        let is_number = core.chars().any(|character| character.is_ascii_digit())
            && core.chars().all(|character| character.is_ascii_digit() || "+-:".contains(character));
        let is_word = core.starts_with(char::is_alphanumeric)
            && core.chars().all(|character| character.is_alphanumeric() || "-'".contains(character));
        if core.is_empty() || is_number || is_word {
            return word.to_owned();
        }
        let (ticks, pad) =
            ("`".repeat(longest_backticks(core) + 1), if core.contains('`') { " " } else { "" });
        word.replacen(core, &format!("{ticks}{pad}{core}{pad}{ticks}"), 1)
    };
    printable_line(text).split_whitespace().map(safe_word).collect::<Vec<_>>().join(" ")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(prose("a (lint) fails: 2 files, +3 -1"), "a (lint) fails: 2 files, +3 -1");
        assert_eq!(
            prose("# <img src=x> [a](http://b.c) @team `x`\n*y* www.d.e"),
            "`#` `<img` `src=x>` `[a](http://b.c`) `@team` `` `x` `` `*y*` `www.d.e`"
        );
        assert_eq!(fenced("text", "a\n````\n# b"), "`````text\na\n````\n# b\n`````\n");
    }
}
