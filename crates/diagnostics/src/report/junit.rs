//! JUnit XML, in which most test runners can report. It has no standard, so only common parts are read.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::bounded::MAX_TEXT_BYTES;
use super::{ReportBuilder, ReportError, shortened};
use crate::text::number;
use crate::{Diagnostic, ParsedOutput};

const TOOL: &str = "junit";
/// Every test's name repeats the names of its suites, so depth must be bounded.
const MAX_DEPTH: usize = 64;
const USED_ATTRIBUTES: [&str; 7] = ["name", "classname", "file", "line", "message", "failures", "errors"];

/// An element that is still open.
struct Element {
    name: String,
    attributes: HashMap<String, String>,
    /// The first line of its text that is not blank.
    first_line: String,
    /// How many `<failure>` and `<error>` elements have been read inside it.
    failures: usize,
    is_skipped: bool,
}

#[derive(Default)]
struct Report {
    open: Vec<Element>,
    builder: ReportBuilder,
    tests_run: usize,
}

pub(super) fn read(text: &str) -> Result<ParsedOutput, ReportError> {
    let mut reader = Reader::from_str(text);
    let mut report = Report::default();
    report.read_events(&mut reader).map_err(|cause| {
        let position = usize::try_from(reader.buffer_position()).unwrap_or(usize::MAX);
        let line = 1 + text.trim_end().bytes().take(position).filter(|byte| *byte == b'\n').count();
        ReportError { line, cause: format!("it is not valid JUnit XML: {}", shortened(&cause)) }
    })?;
    Ok(ParsedOutput { tests_run: Some(report.tests_run), ..report.builder.finish(TOOL) })
}

impl Report {
    fn read_events(&mut self, reader: &mut Reader<&[u8]>) -> Result<(), String> {
        reader.config_mut().expand_empty_elements = true;
        let mut has_root = false;
        let mut text = String::new();
        loop {
            match reader.read_event().map_err(|error| start_of_message(&error))? {
                Event::Start(start) => {
                    self.start(&start)?;
                    has_root = true;
                    text.clear();
                }
                Event::Text(part) => append_text(&mut text, &String::from_utf8_lossy(&part)),
                Event::CData(part) => append_text(&mut text, &String::from_utf8_lossy(&part)),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", shortened(&String::from_utf8_lossy(&name)));
                    append_text(&mut text, &unescaped(&reference));
                }
                Event::End(_) => {
                    if let Some(mut element) = self.open.pop() {
                        element.first_line = first_line(&text).to_owned();
                        self.end(&element);
                    }
                    text.clear();
                }
                Event::Eof => break,
                _ => {}
            }
        }
        match self.open.last() {
            Some(element) => Err(format!("it ends inside <{}>", element.name)),
            None if has_root => Ok(()),
            None => Err("it has no <testsuite>".to_owned()),
        }
    }

    fn start(&mut self, start: &BytesStart) -> Result<(), String> {
        let name = shortened(&String::from_utf8_lossy(start.local_name().as_ref())).to_owned();
        if self.open.is_empty() && !matches!(name.as_str(), "testsuites" | "testsuite") {
            return Err(format!("it begins with <{name}>, not <testsuites> or <testsuite>"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(format!("its elements are nested more than {MAX_DEPTH} deep"));
        }
        let mut attributes = HashMap::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let key = String::from_utf8_lossy(attribute.key.as_ref());
            if USED_ATTRIBUTES.contains(&&*key) {
                let value = unescaped(shortened(&String::from_utf8_lossy(&attribute.value)));
                if !value.trim().is_empty() {
                    attributes.insert(key.into_owned(), value);
                }
            }
        }
        self.open.push(Element {
            name,
            attributes,
            first_line: String::new(),
            failures: 0,
            is_skipped: false,
        });
        Ok(())
    }

    fn end(&mut self, element: &Element) {
        let mut failures = element.failures;
        match element.name.as_str() {
            "failure" | "error" => {
                failures += 1;
                self.add_failure(element);
            }
            "testcase" => {
                self.tests_run += usize::from(failures > 0 || !element.is_skipped);
            }
            "testsuite" | "testsuites" => self.compare_totals(element),
            _ => {}
        }
        if let Some(parent) = self.open.last_mut() {
            parent.failures += failures;
            parent.is_skipped |= element.name == "skipped";
        }
    }

    fn add_failure(&mut self, failure: &Element) {
        if self.builder.is_full() {
            return;
        }
        let message = failure.get("message").map_or(failure.first_line.as_str(), first_line);
        let Some((case, suites)) = self.open.split_last().filter(|(case, _)| case.name == "testcase") else {
            self.builder.add_gap(format_args!("The report holds an error outside any test: {message}"));
            return;
        };
        // Runners that nest suites give every test the same class, so only the suites tell tests apart.
        let suite_names = suites
            .iter()
            .filter(|element| element.name == "testsuite")
            .filter_map(|element| element.get("name"));
        let mut parts: Vec<&str> = suite_names.chain(case.get("classname")).chain(case.get("name")).collect();
        parts.dedup();
        let test = parts.join(" > ");
        let file = self.open.iter().rev().find_map(|element| element.get("file"));
        self.builder.add(Diagnostic {
            tool: TOOL,
            file: file.map(str::to_owned),
            line: file.and(case.get("line")).and_then(number),
            rule: (failure.name == "error").then(|| "error".to_owned()),
            message: if message.is_empty() { "failed" } else { message }.to_owned(),
            printed: format!("{test}: {message}"),
            test: Some(test),
            ..Diagnostic::default()
        });
    }

    /// Adds a gap if a suite counts more failures than it lists. A lower count is normal: runners differ in whether
    /// they count nested suites, and a test that fails twice.
    fn compare_totals(&mut self, suite: &Element) {
        let total = |key| suite.get(key).and_then(number).unwrap_or(0);
        let (counted, read) = (total("failures").saturating_add(total("errors")), suite.failures);
        if counted > read {
            let name = suite.get("name").unwrap_or("the report");
            self.builder.add_gap(format_args!(
                "The count of failures in {name} is {counted}, but {read} could be read."
            ));
        }
    }
}

impl Element {
    fn get(&self, key: &str) -> Option<&str> {
        self.attributes.get(key).map(String::as_str)
    }
}

/// An error quotes the names of tags, which may be of any length, so its whole message is never built.
fn start_of_message(error: &quick_xml::Error) -> String {
    let mut message = Cursor::new([0; MAX_TEXT_BYTES]);
    let _ = write!(message, "{error}");
    String::from_utf8_lossy(&message.get_ref()[..message.position() as usize]).into_owned()
}

/// Adds a part of an element's text, without leading white space and only up to `MAX_TEXT_BYTES`. Only its first
/// line is used, and `<system-out>` can be huge.
fn append_text(text: &mut String, part: &str) {
    let part = if text.is_empty() { part.trim_start() } else { part };
    text.push_str(&part[..part.floor_char_boundary(MAX_TEXT_BYTES - text.len())]);
}

/// Unescapes XML. Text with an unknown entity is kept as it is, since runners copy tests' output carelessly.
fn unescaped(mut text: &str) -> String {
    // A shortened text may end in half an entity.
    if text.len() + char::MAX_LEN_UTF8 > MAX_TEXT_BYTES
        && let Some((whole, rest)) = text.rsplit_once('&')
        && !rest.contains(';')
    {
        text = whole;
    }
    unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}

fn first_line(text: &str) -> &str {
    text.trim_start().lines().next().unwrap_or_default().trim_end()
}
