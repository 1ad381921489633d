//! Parses the messages of gcc and clang, which have the same form.

use crate::Diagnostic;
use crate::collector::Collector;
use crate::lines::Line;
use crate::text::{is_code_frame, parse_located_message};

const EXTENSIONS: &[&str] = &[
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "def", "m", "mm",
    "cu", "s",
];

/// An error or a warning, with the context above it, and its code frames and notes.
pub(crate) struct Message<'a> {
    heading: Line<'a>,
    pub lines: &'a [Line<'a>],
    pub diagnostic: Diagnostic,
}

impl Message<'_> {
    pub(crate) fn report(self, collector: &mut Collector) {
        collector.report(self.heading, self.diagnostic);
        collector.consume_all(self.lines);
    }
}

/// The messages in `lines`, parsed one at a time so that they need not all be held in memory.
pub(crate) fn messages<'a>(lines: &'a [Line<'a>]) -> impl Iterator<Item = Message<'a>> {
    let mut rest = lines;
    std::iter::from_fn(move || {
        let (at, diagnostic) =
            rest.iter().enumerate().find_map(|(at, line)| Some((at, parse_heading(line.text)?)))?;
        let context = rest[..at].iter().rev().take_while(|line| is_context(line.text)).count();
        let end = at + 1 + body_length(&rest[at + 1..]);
        let message = Message { heading: rest[at], lines: &rest[at - context..end], diagnostic };
        rest = &rest[end..];
        Some(message)
    })
}

/// How many of the lines below a heading are its code frame and its notes.
fn body_length(lines: &[Line]) -> usize {
    let mut length = frame_length(lines);
    loop {
        let context = lines[length..].iter().take_while(|line| is_context(line.text)).count();
        if !lines.get(length + context).is_some_and(|line| is_note(line.text)) {
            return length;
        }
        length += context + 1;
        length += frame_length(&lines[length..]);
    }
}

fn parse_heading(text: &str) -> Option<Diagnostic> {
    let place = parse_located_message(text).filter(|place| is_source_file(place.file))?;
    let (level, text) = place.message.split_once(": ")?;
    if !matches!(level, "error" | "fatal error" | "warning") {
        return None;
    }
    let (message, rule) = split_option(text);
    // gcc's quotation marks depend on the locale.
    let message = message.replace(['‘', '’'], "'");
    Some(Diagnostic { is_warning: level == "warning", ..place.diagnostic(rule.as_deref(), &message) })
}

/// Splits off the warning's option, and normalises it so that `-Werror` makes no difference.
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
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) || name.contains("/include/")
}

fn is_note(text: &str) -> bool {
    text.starts_with("note: ")
        || text.contains(": note: ")
            && parse_located_message(text).is_none_or(|place| is_source_file(place.file))
}

/// A line that says in which function, template or included file the next message lies.
fn is_context(text: &str) -> bool {
    let is_continuation = ["from ", "inlined from "].iter().any(|start| text.trim_start().starts_with(start));
    let names_scope = text.ends_with([':', ','])
        && (is_continuation || text.starts_with("In ") || text.contains(": In ") || text.contains(": At "));
    let names_template =
        [":   required ", ":   recursively required ", ":   in "].iter().any(|part| text.contains(part));
    (names_scope || names_template) && parse_heading(text).is_none()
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
