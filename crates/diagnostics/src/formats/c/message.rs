//! The shape of a message that gcc and clang share.

use crate::Diagnostic;
use crate::found::Found;
use crate::lines::Line;
use crate::text::{is_code_frame, split_place};

const EXTENSIONS: &[&str] = &[
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "def", "m", "mm",
    "cu", "s",
];

/// An error or a warning, with the context above it, and its code frames and notes.
pub(super) struct Message<'a> {
    heading: Line<'a>,
    pub lines: &'a [Line<'a>],
    pub diagnostic: Diagnostic,
}

impl Message<'_> {
    pub(super) fn report(self, found: &mut Found) {
        found.report(self.heading, self.diagnostic);
        found.explain_all(self.lines);
    }
}

pub(super) fn messages<'a>(lines: &'a [Line<'a>]) -> Vec<Message<'a>> {
    let mut messages = Vec::new();
    let mut next = 0;
    while let Some(&heading) = lines.get(next) {
        next += 1;
        let Some(diagnostic) = parse_heading(heading.text) else { continue };
        let context = lines[..heading.index].iter().rev().take_while(|line| is_context(line.text)).count();
        next += frame_length(&lines[next..]);
        loop {
            let context = lines[next..].iter().take_while(|line| is_context(line.text)).count();
            if !lines.get(next + context).is_some_and(|line| is_note(line.text)) {
                break;
            }
            next += context + 1;
            next += frame_length(&lines[next..]);
        }
        messages.push(Message { heading, lines: &lines[heading.index - context..next], diagnostic });
    }
    messages
}

fn parse_heading(text: &str) -> Option<Diagnostic> {
    let place = split_place(text).filter(|place| is_source_file(place.file))?;
    let (level, text) = place.message.split_once(": ")?;
    if !matches!(level, "error" | "fatal error" | "warning") {
        return None;
    }
    let (message, rule) = split_option(text);
    // gcc's quotation marks depend on the locale.
    let message = message.replace(['‘', '’'], "'");
    Some(Diagnostic { is_warning: level == "warning", ..place.diagnostic(rule.as_deref(), &message) })
}

/// Splits off the warning's option, and spells it the same with and without `-Werror`.
fn split_option(text: &str) -> (&str, Option<String>) {
    match text.strip_suffix(']').and_then(|text| text.rsplit_once(" [")) {
        Some((message, option)) if option.starts_with('-') => {
            (message, Some(option.trim_start_matches("-Werror,").replace("-Werror=", "-W")))
        }
        _ => (text, None),
    }
}

fn is_source_file(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(extension)) || name.contains("/include/")
}

fn is_note(text: &str) -> bool {
    text.starts_with("note: ")
        || text.contains(": note: ") && split_place(text).is_none_or(|it| is_source_file(it.file))
}

/// A line that says in which function, template or included file the next message lies.
fn is_context(text: &str) -> bool {
    let is_continuation = ["from ", "inlined from "].iter().any(|start| text.trim_start().starts_with(start));
    text.ends_with([':', ','])
        && (is_continuation || text.starts_with("In ") || text.contains(": In ") || text.contains(": At "))
        || [":   required ", ":   recursively required ", ":   in "].iter().any(|part| text.contains(part))
}

fn frame_length(lines: &[Line]) -> usize {
    let is_gutter =
        |text: &str| is_code_frame(text) || text.trim_start().starts_with("+++ |") || text.trim() == "......";
    let with_gutter = lines.iter().take_while(|line| is_gutter(line.text)).count();
    // Before clang 17 and gcc 9: the source line, a caret, and perhaps the text of a fix.
    let is_caret = |text: &str| text.contains('^') && text.bytes().all(|byte| b" \t^~".contains(&byte));
    match lines {
        [_, caret, rest @ ..] if with_gutter == 0 && is_caret(caret.text) => {
            2 + usize::from(rest.first().is_some_and(|fix| fix.text.starts_with(' ')))
        }
        _ => with_gutter,
    }
}
