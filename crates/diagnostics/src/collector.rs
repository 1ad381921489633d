//! Collects what the formats find, and turns it into one [`ParsedOutput`].

use std::ops::Range;

use crate::crash::looks_like_crash;
use crate::limits::{Budget, MAX_OTHER_LINES, over_limit_gap};
use crate::lines::Line;
use crate::{Diagnostic, OtherLine, ParsedOutput};

/// Further gaps would tell the user nothing new.
pub(crate) const MAX_GAPS: usize = 20;

/// What is known about a line. A line only ever moves to a later state in this list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LineState {
    Unknown,
    PossibleTestOutput,
    TestOutput,
    Other,
    Consumed,
}

/// A format passes its results to this. It counts as recognised once it has passed anything.
pub(crate) struct Collector {
    tool: &'static str,
    is_recognised: bool,
    states: Vec<LineState>,
    /// Each diagnostic, with the index of its line.
    diagnostics: Vec<(usize, Diagnostic)>,
    folders: Vec<(Range<usize>, String)>,
    gaps: Vec<String>,
    cautions: Vec<String>,
    tests_run: Option<usize>,
    tools: Vec<&'static str>,
    /// The budget for `diagnostics`.
    reported: Budget,
    /// The budget for the diagnostics that the current format holds until it has read a summary.
    pending: Budget,
}

/// The methods that formats call.
impl Collector {
    /// Adds a diagnostic and consumes its line. `tool` and `printed` are filled in if they are empty.
    pub(crate) fn report(&mut self, line: Line, mut diagnostic: Diagnostic) {
        if diagnostic.tool.is_empty() {
            diagnostic.tool = self.tool;
        }
        if diagnostic.printed.is_empty() {
            diagnostic.printed = line.text.to_owned();
        }
        if self.reported.admit(&diagnostic) {
            self.diagnostics.push((line.index, diagnostic));
        }
        self.consume(line);
    }

    /// Whether a format may keep this diagnostic in a list of its own, to report it later. If not, the limits have
    /// been reached, and the result will have a gap that says so.
    pub(crate) fn can_hold(&mut self, diagnostic: &Diagnostic) -> bool {
        self.pending.admit(diagnostic)
    }

    /// Like [`Self::can_hold`], for a text that will become part of a diagnostic.
    pub(crate) fn can_hold_text(&mut self, text: &str) -> bool {
        self.pending.admit_bytes(text.len())
    }

    /// Marks a line as harmless, or as part of a diagnostic or a gap. Later formats see it as blank.
    pub(crate) fn consume(&mut self, line: Line) {
        self.mark(&[line], LineState::Consumed);
    }

    pub(crate) fn consume_all(&mut self, lines: &[Line]) {
        self.mark(lines, LineState::Consumed);
    }

    /// Marks lines that only a running test can have printed. Later formats see them as blank. Unless they are also
    /// consumed, they end up in `other_lines`.
    pub(crate) fn mark_test_output(&mut self, lines: &[Line]) {
        self.mark(lines, LineState::TestOutput);
    }

    /// Marks lines that a test or another tool may have printed. Later formats still see them.
    pub(crate) fn mark_possible_test_output(&mut self, lines: &[Line]) {
        self.mark(lines, LineState::PossibleTestOutput);
    }

    /// Keeps a line among the other lines, and hides it from later formats that would misread it.
    pub(crate) fn keep_as_other(&mut self, line: Line) {
        self.mark(&[line], LineState::Other);
    }

    /// Adds a gap: a full sentence that says why the diagnostics may not be the whole failure.
    pub(crate) fn add_gap(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        self.is_recognised = true;
        if self.gaps.len() < MAX_GAPS && !self.gaps.contains(&sentence) {
            self.gaps.push(sentence);
        }
    }

    /// Adds a caution: a full sentence that says what the tool may skip while this failure lasts.
    pub(crate) fn add_caution(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.cautions.contains(&sentence) {
            self.cautions.push(sentence);
        }
    }

    /// Adds a gap if the tool's own count of `things`, such as "errors", is not the number that was read.
    pub(crate) fn compare_totals(&mut self, things: &str, counted: usize, read: usize) {
        if counted != read {
            self.add_gap(format!(
                "{}'s count of {things} is {counted}, but {read} could be read.",
                self.tool
            ));
        }
    }

    /// Adds the gap for a tool that began and never printed its closing summary.
    pub(crate) fn report_unfinished(&mut self) {
        self.add_gap(format!("{} did not finish: its closing summary is missing.", self.tool));
    }

    /// Consumes a line that holds an error with no file, and adds a gap that quotes it.
    pub(crate) fn report_unplaced_error(&mut self, line: Line) {
        let text = line.text.trim();
        let quote = &text[..text.floor_char_boundary(200)];
        self.add_gap(format!("{} printed an error that belongs to no finding: {quote}", self.tool));
        self.consume(line);
    }

    /// Adds the tests of one run that passed or failed.
    pub(crate) fn add_tests_run(&mut self, count: usize) {
        self.is_recognised = true;
        self.tests_run = Some(self.tests_run.unwrap_or(0).saturating_add(count));
    }

    /// Gives a folder to the diagnostics of any format that come from these lines and have none.
    /// The ranges that one format gives must not overlap.
    pub(crate) fn set_folder(&mut self, indexes: Range<usize>, folder: &str) {
        self.folders.push((indexes, folder.to_owned()));
    }

    fn mark(&mut self, lines: &[Line], state: LineState) {
        for line in lines {
            self.is_recognised |= !line.text.is_empty();
            self.states[line.index] = self.states[line.index].max(state);
        }
    }
}

/// The methods that [`crate::read`] calls.
impl Collector {
    pub(crate) fn new(line_count: usize) -> Self {
        Self {
            tool: "",
            is_recognised: false,
            states: vec![LineState::Unknown; line_count],
            diagnostics: Vec::new(),
            folders: Vec::new(),
            gaps: Vec::new(),
            cautions: Vec::new(),
            tests_run: None,
            tools: Vec::new(),
            reported: Budget::default(),
            pending: Budget::default(),
        }
    }

    /// Runs a format's `read` function, and blanks the lines that later formats must not see.
    pub(crate) fn run(&mut self, tool: &'static str, read: fn(&[Line], &mut Self), lines: &mut [Line]) {
        self.tool = tool;
        self.is_recognised = false;
        self.pending = Budget::default();
        read(lines, self);
        if self.pending.is_exceeded() {
            self.add_gap(over_limit_gap());
        }
        if !self.is_recognised {
            return;
        }
        self.tools.push(tool);
        for line in lines {
            if self.states[line.index] >= LineState::TestOutput {
                line.text = "";
            }
        }
    }

    /// Gives each folder from [`Self::set_folder`] to the diagnostics in its range, which must be sorted by line.
    fn apply_folders(&mut self) {
        for (indexes, folder) in &self.folders {
            let first = self.diagnostics.partition_point(|(index, _)| *index < indexes.start);
            let inside = self.diagnostics[first..].iter_mut().take_while(|(index, _)| *index < indexes.end);
            for (_, diagnostic) in inside {
                if diagnostic.folder.is_none() && self.reported.admit_bytes(folder.len()) {
                    diagnostic.folder = Some(folder.clone());
                }
            }
        }
    }

    /// `texts` are the original texts of all lines, since consumed lines have been blanked.
    pub(crate) fn into_output<'a>(mut self, texts: impl Iterator<Item = &'a str>) -> ParsedOutput {
        self.diagnostics.sort_by_cached_key(|(index, _)| *index);
        self.apply_folders();
        if self.reported.is_exceeded() {
            self.add_gap(over_limit_gap());
        }
        let (mut other_lines, mut other_text) = (Vec::new(), Budget::default());
        for (text, state) in texts.zip(std::mem::take(&mut self.states)) {
            if text.is_empty() || state == LineState::Consumed {
                continue;
            }
            if other_lines.len() == MAX_OTHER_LINES {
                self.add_gap(format!(
                    "Only the first {MAX_OTHER_LINES} lines that are not findings were read."
                ));
                break;
            }
            if !other_text.admit_bytes(text.len()) {
                self.add_gap(
                    "Some lines that are not findings were not read, because they have too much text.",
                );
                break;
            }
            let is_from_test = matches!(state, LineState::TestOutput | LineState::PossibleTestOutput);
            let may_be_test_output = is_from_test && !looks_like_crash(text);
            other_lines.push(OtherLine { text: text.to_owned(), may_be_test_output });
        }
        ParsedOutput {
            diagnostics: self.diagnostics.into_iter().map(|(_, diagnostic)| diagnostic).collect(),
            gaps: self.gaps,
            cautions: self.cautions,
            other_lines,
            tests_run: self.tests_run,
            tools: self.tools,
        }
    }
}
