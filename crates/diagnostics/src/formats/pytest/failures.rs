//! Combines the two descriptions that pytest prints of each failure.
//!
//! The short summary has the test's full name, but cuts the message to the terminal's width. The
//! traceback has the message and the line, under a title without the file. Options can turn off either.

use std::collections::{HashMap, VecDeque};

use super::banner;
use crate::Diagnostic;
use crate::collector::Collector;
use crate::lines::Line;
use crate::text::number;

#[derive(Default)]
pub(super) struct Failures<'a> {
    tracebacks: Vec<Traceback<'a>>,
    /// Lines belong to the last traceback until its captured output or another section begins.
    is_in_traceback: bool,
    entries: Vec<Entry<'a>>,
}

struct Traceback<'a> {
    heading: Line<'a>,
    /// `Class.test[parameters]`, or the file that could not be collected.
    title: &'a str,
    is_error: bool,
    frames: Vec<(&'a str, usize)>,
    /// The first line of the last exception.
    message: Option<&'a str>,
    is_in_exception: bool,
}

/// A line of the short summary.
struct Entry<'a> {
    line: Line<'a>,
    is_error: bool,
    /// A subtest's message and parameters.
    subtest: &'a str,
    /// `file::Class::test[parameters] - message`
    text: &'a str,
}

impl<'a> Failures<'a> {
    pub(super) fn read_traceback(&mut self, line: Line<'a>) {
        // A row of "_ _ _" only separates two frames.
        if let Some(title) = banner(line.text, '_').filter(|title| !title.starts_with("_ _")) {
            let phases = ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting "];
            let error = phases.iter().find_map(|phase| title.strip_prefix(phase));
            self.tracebacks.push(Traceback {
                heading: line,
                title: error.unwrap_or(title).trim_start_matches("[doctest] "),
                is_error: error.is_some(),
                frames: Vec::new(),
                message: None,
                is_in_exception: false,
            });
            self.is_in_traceback = true;
        } else if banner(line.text, '-').is_some_and(|title| title.starts_with("Captured ")) {
            self.end_traceback();
        } else if self.is_in_traceback
            && let Some(traceback) = self.tracebacks.last_mut()
        {
            traceback.read(line.text);
        }
    }

    pub(super) fn end_traceback(&mut self) {
        self.is_in_traceback = false;
    }

    /// Returns whether the line belongs to the short summary.
    pub(super) fn read_summary(&mut self, line: Line<'a>) -> bool {
        if let Some(entry) = Entry::parse(line) {
            self.entries.push(entry);
            return true;
        }
        // In CI, a message is not cut, and goes on over indented lines.
        let starts =
            ["PASSED ", "SKIPPED ", "XFAIL ", "XPASS ", "SUBPASS", "SUBSKIP", "SUBXFAIL", "RERUN ", " "];
        starts.iter().any(|start| line.text.starts_with(start))
    }

    /// Reports every failure, and returns how many there were.
    pub(super) fn report(&self, root: Option<&str>, collector: &mut Collector) -> usize {
        let mut by_title: HashMap<_, VecDeque<_>> = HashMap::new();
        for traceback in &self.tracebacks {
            by_title
                .entry((traceback.is_error, traceback.title.to_owned()))
                .or_default()
                .push_back(traceback);
        }
        let mut count = 0;
        let mut report = |line, diagnostic| {
            collector.report(line, Diagnostic { folder: root.map(str::to_owned), ..diagnostic });
            count += 1;
        };
        for entry in &self.entries {
            let key = |id: &str| (entry.is_error, entry.with_subtest(&title_of(id)));
            let (id, message) = entry.split(|id| by_title.contains_key(&key(id)));
            let traceback = by_title.get_mut(&key(id)).and_then(VecDeque::pop_front);
            report(entry.line, diagnostic(entry.with_subtest(id), entry.is_error, message, traceback));
        }
        // `-r` chooses which outcomes the short summary lists, and often leaves out the failures.
        for is_error in [false, true] {
            if self.entries.iter().all(|entry| entry.is_error != is_error) {
                for traceback in self.tracebacks.iter().filter(|traceback| traceback.is_error == is_error) {
                    report(traceback.heading, diagnostic(traceback.id(), is_error, "", Some(traceback)));
                }
            }
        }
        count
    }
}

fn diagnostic(id: String, is_error: bool, summary: &str, traceback: Option<&Traceback>) -> Diagnostic {
    let file = id.split_once("::").map(|(file, _)| file).or(id.ends_with(".py").then_some(&id));
    let mut frames = traceback.iter().flat_map(|traceback| &traceback.frames);
    let line = frames.find(|(frame, _)| file.is_some_and(|file| frame.ends_with(file)));
    let message = traceback.and_then(|traceback| traceback.message).unwrap_or(summary);
    Diagnostic {
        file: file.map(str::to_owned),
        line: line.map(|(_, line)| *line),
        rule: is_error.then(|| "error".to_owned()),
        message: if message.is_empty() { "failed" } else { message }.to_owned(),
        test: Some(id),
        ..Diagnostic::default()
    }
}

impl<'a> Traceback<'a> {
    fn read(&mut self, text: &'a str) {
        let exception = text.strip_prefix("E ").or((text == "E").then_some("")).map(str::trim);
        match exception {
            // A syntax error quotes the code first, and names itself last.
            Some(message)
                if !self.is_in_exception
                    || self.message.is_some_and(|text| text.starts_with("File \""))
                        && message.contains("Error: ") =>
            {
                self.message = Some(message);
            }
            Some(_) => {}
            None => {
                if let Some(frame) = parse_frame(text) {
                    self.frames.push(frame);
                }
            }
        }
        self.is_in_exception = exception.is_some();
    }

    /// The test's name, with the file of the outermost frame, which is the test's own.
    fn id(&self) -> String {
        let (name, parameters) = split_parameters(self.title);
        match self.frames.first() {
            _ if name.ends_with(".py") => self.title.to_owned(),
            Some((file, _)) if !file.starts_with('/') => {
                format!("{file}::{}{parameters}", name.replace('.', "::"))
            }
            _ => format!("{}{parameters}", name.replace('.', "::")),
        }
    }
}

/// `file.py:12: in function`, `file.py:12: AssertionError` or `file.py:12`.
fn parse_frame(text: &str) -> Option<(&str, usize)> {
    let (stem, rest) = text.split_once(".py:").filter(|_| !text.starts_with([' ', '>']))?;
    Some((&text[..stem.len() + ".py".len()], number(rest.split(':').next()?)?))
}

impl<'a> Entry<'a> {
    fn parse(line: Line<'a>) -> Option<Self> {
        let text = line.text;
        let (is_error, subtest, text) = if let Some(rest) = text.strip_prefix("FAILED ") {
            (false, "", rest)
        } else if let Some(rest) = text.strip_prefix("ERROR ") {
            (true, "", rest)
        } else if let Some(rest) = text.strip_prefix("SUBFAILED") {
            let before_name = &rest[..rest.find(".py::")?];
            let end = before_name.rfind(") ").max(before_name.rfind("] "))? + 1;
            (false, &rest[..end], &rest[end + 1..])
        } else {
            // The plugin pytest-subtests, which pytest 9 took in.
            let (subtest, rest) = text.split_once("SUBFAIL ")?;
            (false, subtest.trim(), rest)
        };
        Some(Self { line, is_error, subtest, text })
    }

    fn with_subtest(&self, name: &str) -> String {
        format!("{name} {}", self.subtest).trim_end().to_owned()
    }

    /// Splits the name from the message. Both may hold " - ", so the titles of the tracebacks decide, or
    /// else the brackets.
    fn split(&self, has_traceback: impl Fn(&str) -> bool) -> (&'a str, &'a str) {
        const MAX_CANDIDATES: usize = 20;
        let text = self.text;
        let name_start = text.find(".py").unwrap_or(0);
        let dashes = text.match_indices(" - ").filter(|(at, _)| *at > name_start).take(MAX_CANDIDATES);
        let mut candidates =
            dashes.map(|(at, dash)| (&text[..at], &text[at + dash.len()..])).chain([(text, "")]);
        let is_whole = |id: &str, message: &str| {
            let parameters = split_parameters(&id[name_start..]).1;
            let goes_on = message.starts_with('[') && !message.starts_with("[XPASS");
            parameters.is_empty() || !goes_on && (parameters.ends_with(']') || parameters.contains("]@"))
        };
        let by_title = candidates.clone().find(|(id, _)| has_traceback(id));
        by_title.or_else(|| candidates.find(|(id, message)| is_whole(id, message))).unwrap_or((text, ""))
    }
}

/// Turns `file::Class::test[a::b]` into `Class.test[a::b]`.
fn title_of(id: &str) -> String {
    let (name, parameters) = split_parameters(id.split_once("::").map_or(id, |(_, name)| name));
    format!("{}{parameters}", name.replace("::", "."))
}

fn split_parameters(name: &str) -> (&str, &str) {
    name.split_at(name.find(['[', '(']).unwrap_or(name.len()))
}
