//! Renders a review for the terminal, short enough for one screen.

use std::fmt::Write;

use ccaudit_trail::entry::Verdict;

use super::sections::{self, Kind, Limits, Line, Section, Tone};
use crate::output::Paint;
use crate::output::text::{printable, printable_line};
use crate::review::summary::Review;

const LIMITS: Limits = Limits { items: 10, lines_per_failure: 3 };
const TITLE_WIDTH: usize = "Agent said  ".len();
const MARK_WIDTH: usize = "deleted ".len();
const MAX_QUOTED_LINES: usize = 5;
const MAX_ITEM_LINES: usize = 4;
/// Off a terminal, only very long lines are broken.
const WIDTH_OFF_TERMINAL: usize = 400;

pub(super) fn render(review: &Review, paint: Paint, width: Option<usize>) -> String {
    let width = width.unwrap_or(WIDTH_OFF_TERMINAL).max(40);
    let tone = match review.verdict {
        Verdict::Passed => Tone::Good,
        Verdict::Failed | Verdict::CutOff => Tone::Bad,
        Verdict::Doubtful | Verdict::NotAudited | Verdict::ChangedSince => Tone::Caution,
    };
    let verdict = paint.bold(&coloured(paint, tone, &review.verdict.label().to_uppercase()));
    let mut text = format!("{verdict}  {}\n", paint.dim(&printable_line(&sections::session_heading(review))));
    for reason in &review.reasons {
        for (index, line) in wrapped(&printable_line(reason), width - 2, MAX_ITEM_LINES).iter().enumerate() {
            let _ = writeln!(text, "{} {}", if index == 0 { "-" } else { " " }, printable_line(line));
        }
    }
    text.push('\n');
    for Section { title, lines } in sections::build(review, LIMITS) {
        let rows = lines.iter().flat_map(|line| rows(line, paint, width - TITLE_WIDTH));
        for (index, row) in rows.enumerate() {
            let title = if index == 0 {
                paint.bold(&format!("{title:TITLE_WIDTH$}"))
            } else {
                " ".repeat(TITLE_WIDTH)
            };
            let _ = writeln!(text, "{title}{row}");
        }
    }
    for (index, line) in sections::diff(review).lines().enumerate() {
        let tone = match line.as_bytes().first() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            Some(b' ') => Tone::Plain,
            _ => Tone::Quiet,
        };
        let gap = if index == 0 { "\n" } else { "" };
        let _ = writeln!(text, "{gap}{}", coloured(paint, tone, &printable_line(line)));
    }
    text
}

/// Wraps one line into rows. Each row of a quotation starts with a bar, so that it cannot be mistaken for ccaudit's
/// own text.
fn rows(line: &Line, paint: Paint, width: usize) -> Vec<String> {
    if line.kind == Kind::Quote {
        let quoted = wrapped(&printable(&line.text), width - 2, MAX_QUOTED_LINES);
        return quoted.iter().map(|row| format!("{} {row}", paint.dim("|"))).collect();
    }
    let mark_width = if line.mark.is_empty() { 0 } else { MARK_WIDTH };
    let text = printable_line(&line.text);
    let rows = match line.kind {
        Kind::Command => vec![text],
        Kind::Code => vec![console::truncate_str(&text, width - mark_width, "…").into_owned()],
        _ => {
            wrapped(&text, width - mark_width, MAX_ITEM_LINES).iter().map(|row| printable_line(row)).collect()
        }
    };
    let with_mark = |(index, row): (usize, String)| match line.mark {
        "" => coloured(paint, line.tone, &row),
        mark if index == 0 => coloured(paint, line.tone, &format!("{mark:MARK_WIDTH$}")) + &row,
        _ => " ".repeat(MARK_WIDTH) + &row,
    };
    rows.into_iter().enumerate().map(with_mark).collect()
}

/// Wraps text to at most `limit` rows. A long text keeps its start and its last row, where a message usually sums up.
fn wrapped(text: &str, width: usize, limit: usize) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut rows: Vec<String> =
        lines.flat_map(|line| textwrap::wrap(line, width)).map(String::from).collect();
    if rows.len() > limit {
        let left_out = rows.len() - (limit - 1);
        rows.splice(limit - 2..rows.len() - 1, [format!("[… {left_out} more lines]")]);
    }
    rows
}

fn coloured(paint: Paint, tone: Tone, text: &str) -> String {
    match tone {
        Tone::Plain => text.to_owned(),
        Tone::Quiet => paint.dim(text),
        Tone::Good => paint.green(text),
        Tone::Caution => paint.yellow(text),
        Tone::Bad => paint.red(text),
    }
}
