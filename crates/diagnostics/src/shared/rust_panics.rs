//! Finds why and where a Rust test failed, from its output.

use crate::Diagnostic;
use crate::blocks::first_text;
use crate::lines::Line;
use crate::text::{number, shortened_value};

#[derive(Clone, Copy, Default)]
pub(crate) struct Cause<'a> {
    pub message: Option<&'a str>,
    /// The left and right values of a failed `assert_eq!` or `assert_ne!`.
    pub compared: Option<[&'a str; 2]>,
    /// A file of the project, and a line.
    pub place: Option<(&'a str, usize)>,
}

impl Cause<'_> {
    pub(crate) fn diagnostic(self, test: String) -> Diagnostic {
        let mut message = self.message.unwrap_or("failed").to_owned();
        if let Some([left, right]) = self.compared.map(|values| values.map(shortened_value)) {
            message = format!("{message} (left: {left}, right: {right})");
        }
        Diagnostic {
            file: self.place.map(|(file, _)| file.to_owned()),
            line: self.place.map(|(_, line)| line),
            message,
            test: Some(test),
            ..Diagnostic::default()
        }
    }
}

pub(crate) fn cause_of_failure<'a>(test: &str, output: &[Line<'a>]) -> Cause<'a> {
    let panics: Vec<_> = (0..output.len()).filter_map(|at| parse_panic(&output[at..])).collect();
    // A test may catch a panic and go on, so the last one of its own thread is the one that ended it.
    if let Some((_, cause)) = panics.iter().rfind(|(thread, _)| *thread == test).or(panics.first()) {
        return *cause;
    }
    let mut texts = output.iter().map(|line| line.text.trim_start());
    let error_line = texts
        .find(|text| ["Error: ", "error", "note: test did not"].iter().any(|start| text.starts_with(start)));
    match error_line.and_then(|text| text.strip_prefix("note: ")?.split_once(" at ")) {
        Some((message, location)) => {
            Cause { message: Some(message), compared: None, place: parse_location(location) }
        }
        None => Cause { message: error_line.or_else(|| first_text(output)), ..Cause::default() },
    }
}

/// Parses the panic that `lines` start with, and gives the thread's name too.
pub(crate) fn parse_panic<'a>(lines: &[Line<'a>]) -> Option<(&'a str, Cause<'a>)> {
    let (thread, rest) = lines.first()?.text.trim_start().strip_prefix("thread '")?.split_once('\'')?;
    let (_, rest) = rest.split_once(" panicked at ")?;
    // Before Rust 1.73 it was `panicked at 'message', file:line:column`.
    let cause = match rest.strip_prefix('\'').map(|rest| rest.rsplit_once("', ").unwrap_or((rest, ""))) {
        Some((message, location)) => {
            Cause { message: Some(message), compared: None, place: parse_location(location) }
        }
        None => Cause {
            message: first_text(&lines[1..]),
            compared: parse_compared(&lines[1..]),
            place: parse_location(rest.trim_end_matches(':')),
        },
    };
    Some((thread, cause))
}

fn parse_compared<'a>(message: &[Line<'a>]) -> Option<[&'a str; 2]> {
    let [_, left, right, ..] = message else { return None };
    Some([left.text.trim_start().strip_prefix("left: ")?, right.text.trim_start().strip_prefix("right: ")?])
}

fn parse_location(location: &str) -> Option<(&str, usize)> {
    let (file, line) = location.rsplit_once(':')?.0.rsplit_once(':')?;
    let is_outside_project = ["/rustc/", "/.cargo/", "/rustlib/"].iter().any(|part| file.contains(part));
    if is_outside_project { None } else { Some((file, number(line)?)) }
}
