//! Fits the text of a hook's reply into a size limit. If it is too long, the full text goes to a file that the reply
//! names.

use std::fmt::Write;

use ccaudit_audit::{Outcome, Plan, keep_ends};

use super::text::{printable, printable_line};
use super::wording::{self, Detail};
use crate::state;

/// A Stop reason reaches the model twice, so it is kept short.
const AGENT_BYTES: usize = 8_000;
const USER_BYTES: usize = 3_000;
/// The limit on the file with the full text, which all sections share equally.
const FILE_BYTES: usize = 8 << 20;
/// Kept free for the line that names the file.
const FOOTER_BYTES: usize = 600;
/// The least space worth giving to a section. Sections that would get less appear only in the file.
const MIN_SHARE_BYTES: usize = 160;

#[derive(Clone)]
pub(crate) struct Section {
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) hint: Option<String>,
}

impl Section {
    pub(crate) fn note(text: String) -> Self {
        Self { title: String::new(), body: printable(&text), hint: None }
    }

    /// The section for one check. `None` if it passed, or was skipped for an ordinary reason.
    pub(crate) fn about(plan: &Plan, index: usize, outcome: &Outcome) -> Option<Self> {
        let label = printable_line(&plan.checks[index].label);
        let title = match outcome {
            Outcome::Pass(_) => return None,
            Outcome::Skip(skip) if !skip.is_inherited() => return None,
            _ if plan.checks[index].is_warning(outcome) => format!("WARN {label}"),
            Outcome::Fail(_) => format!("FAIL {label}"),
            Outcome::Error(_) => format!("ERROR {label}"),
            Outcome::Skip(skip) => format!("SKIP {label}: {}", wording::skip_cause(plan, *skip)),
        };
        let mut section = Self { title, body: String::new(), hint: None };
        for detail in wording::details(outcome) {
            let (lead, text) = detail.parts();
            match detail {
                Detail::Hint(_) => section.hint = Some(format!("{lead}{text}")),
                _ => section.body.extend([lead, text, "\n"]),
            }
        }
        Some(section)
    }

    /// Renders the section in at most `limit` bytes, of which the hint gets at most a third.
    fn render(&self, limit: usize) -> String {
        let indented =
            |text: &str| textwrap::indent(text.trim_end(), if self.title.is_empty() { "" } else { "  " });
        let whole =
            [self.title.clone(), indented(&self.body), indented(self.hint.as_deref().unwrap_or_default())];
        let [title, body, hint] =
            if whole.iter().map(|part| part.len() + 1).sum::<usize>() <= limit.saturating_add(3) {
                whole
            } else {
                let [title, body, hint] = whole;
                let (title, hint) = (shorten(title, limit / 2), shorten(hint, limit / 3));
                let body = shorten_lines(body, limit.saturating_sub(title.len() + hint.len() + 2));
                [title, body, hint]
            };
        [title, body, hint].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

pub(crate) fn for_agent(headline: &str, sections: Vec<&Section>) -> String {
    compose(headline, &sections, AGENT_BYTES)
}

pub(crate) fn for_user(headline: &str, sections: Vec<&Section>) -> String {
    compose(headline, &sections, USER_BYTES)
}

fn compose(headline: &str, sections: &[&Section], budget: usize) -> String {
    let max_share = FILE_BYTES / sections.len().max(1);
    let whole: Vec<String> = sections.iter().map(|section| section.render(max_share)).collect();
    let full = format!("{headline}\n\n{}", whole.join("\n\n"));
    if full.len() <= budget {
        return full;
    }
    let room = budget.saturating_sub(headline.len() + FOOTER_BYTES);
    let mut lengths = Vec::new();
    let mut least_needed = 0;
    for length in whole.iter().map(|text| text.len() + 2) {
        least_needed += length.min(MIN_SHARE_BYTES);
        if least_needed > room {
            break;
        }
        lengths.push(length);
    }
    let shown = lengths.len();
    let share = fair_share(lengths, room).saturating_sub(2).min(max_share);
    let mut text = headline.to_owned();
    for section in &sections[..shown] {
        let _ = write!(text, "\n\n{}", section.render(share));
    }
    if shown < sections.len() {
        let _ = write!(text, "\n\n… and {} more.", sections.len() - shown);
    }
    let saved = state::file("reports", &full, "txt").and_then(|file| {
        ccaudit_sys::files::replace_private(&file, format!("{full}\n").as_bytes()).map(|()| file)
    });
    match saved {
        Ok(file) => format!("{text}\n\nThis was shortened. The full report is in {}", file.display()),
        Err(error) => {
            format!("{text}\n\nThis was shortened, and the full report could not be saved: {error}")
        }
    }
}

/// The largest limit per section at which all sections fit in `room`. Space that short sections do not need goes to
/// the long ones.
fn fair_share(mut lengths: Vec<usize>, mut room: usize) -> usize {
    lengths.sort_unstable();
    for (index, &length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - index);
        if length > share {
            return share;
        }
        room -= length;
    }
    usize::MAX
}

fn shorten(text: String, limit: usize) -> String {
    const GAP: &str = " […] ";
    keep_ends(text, limit.saturating_sub(GAP.len()), |_| GAP.to_owned())
}

/// Cuts between lines, since the start of one finding joined to the end of another reads as a finding that does not
/// exist. A line is split only if it is so long that leaving it out would waste most of the room.
fn shorten_lines(text: String, limit: usize) -> String {
    const GAP: &str = "\n  […]\n";
    if text.len() <= limit {
        return text;
    }
    let half = limit.saturating_sub(GAP.len()) / 2;
    let start = &text[..text.floor_char_boundary(half)];
    let end = &text[text.ceil_char_boundary(text.len() - half)..];
    let fills_enough = |whole_lines: &&str| whole_lines.len() >= half / 2;
    let start = start.rsplit_once('\n').map(|(lines, _)| lines).filter(fills_enough).unwrap_or(start);
    let end = end.split_once('\n').map(|(_, lines)| lines).filter(fills_enough).unwrap_or(end);
    format!("{start}{GAP}{end}")
}
