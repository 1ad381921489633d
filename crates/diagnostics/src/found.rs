//! Collects what the formats find, and joins it into one reading.

use std::ops::Range;

use crate::lines::Line;
use crate::{Diagnostic, OtherLine, ParsedOutput};

/// More gaps than this tell a reader nothing new.
const MAX_GAPS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LineState {
    Unknown,
    PossibleTestOutput,
    TestOutput,
    Other,
    Explained,
}

/// What a format tells of the output. The format counts as recognised once it has told anything.
pub(crate) struct Found {
    tool: &'static str,
    is_recognised: bool,
    states: Vec<LineState>,
    /// Each with the index of its line.
    diagnostics: Vec<(usize, Diagnostic)>,
    folders: Vec<(Range<usize>, String)>,
    gaps: Vec<String>,
    cautions: Vec<String>,
    tests_run: Option<usize>,
    tools: Vec<&'static str>,
}

/// For formats.
impl Found {
    /// Adds a diagnostic and explains its line. `tool` and `printed` are filled in if they are empty.
    pub(crate) fn report(&mut self, line: Line, mut diagnostic: Diagnostic) {
        if diagnostic.tool.is_empty() {
            diagnostic.tool = self.tool;
        }
        if diagnostic.printed.is_empty() {
            diagnostic.printed = line.text.to_owned();
        }
        self.diagnostics.push((line.index, diagnostic));
        self.explain(line);
    }

    /// Marks a line as harmless, or as part of a diagnostic or a gap. Later formats see it as blank.
    pub(crate) fn explain(&mut self, line: Line) {
        self.mark(&[line], LineState::Explained);
    }

    pub(crate) fn explain_all(&mut self, lines: &[Line]) {
        self.mark(lines, LineState::Explained);
    }

    /// Marks lines that only a running test can have printed. Later formats see them as blank, and those
    /// that are not explained become other lines.
    pub(crate) fn test_output(&mut self, lines: &[Line]) {
        self.mark(lines, LineState::TestOutput);
    }

    /// Marks lines that a test or another tool may have printed. Later formats still see them.
    pub(crate) fn possible_test_output(&mut self, lines: &[Line]) {
        self.mark(lines, LineState::PossibleTestOutput);
    }

    /// Keeps a line among the other lines, and hides it from later formats that would misread it.
    pub(crate) fn keep_as_other(&mut self, line: Line) {
        self.mark(&[line], LineState::Other);
    }

    /// Says in a full sentence why the diagnostics may not be the whole failure.
    pub(crate) fn gap(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        self.is_recognised = true;
        if self.gaps.len() < MAX_GAPS && !self.gaps.contains(&sentence) {
            self.gaps.push(sentence);
        }
    }

    /// Says in a full sentence what the tool may leave unchecked while this failure lasts.
    pub(crate) fn caution(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.cautions.contains(&sentence) {
            self.cautions.push(sentence);
        }
    }

    /// Adds a gap if the tool's own count of `things`, such as "errors", is not the number that was read.
    pub(crate) fn compare_totals(&mut self, things: &str, counted: usize, read: usize) {
        if counted != read {
            self.gap(format!("{}'s count of {things} is {counted}, but {read} could be read.", self.tool));
        }
    }

    /// Adds the gap for a tool that began and never printed its closing summary.
    pub(crate) fn unfinished(&mut self) {
        self.gap(format!("{} did not finish: its closing summary is missing.", self.tool));
    }

    /// Explains a line that holds an error with no place, and adds a gap that quotes it.
    pub(crate) fn unplaced_error(&mut self, line: Line) {
        let text = line.text.trim();
        let quote = &text[..text.floor_char_boundary(200)];
        self.gap(format!("{} printed an error that belongs to no finding: {quote}", self.tool));
        self.explain(line);
    }

    /// Adds the tests of one run that passed or failed.
    pub(crate) fn add_tests_run(&mut self, count: usize) {
        self.is_recognised = true;
        self.tests_run = Some(self.tests_run.unwrap_or(0).saturating_add(count));
    }

    /// Gives a folder to the diagnostics of any format that come from these lines and have none.
    /// The ranges that one format gives must not overlap.
    pub(crate) fn hint_folder(&mut self, indexes: Range<usize>, folder: &str) {
        self.folders.push((indexes, folder.to_owned()));
    }

    fn mark(&mut self, lines: &[Line], state: LineState) {
        for line in lines {
            self.is_recognised |= !line.text.is_empty();
            self.states[line.index] = self.states[line.index].max(state);
        }
    }
}

/// For [`crate::read`].
impl Found {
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
        }
    }

    /// Runs a tool's format, and blanks the lines that it took.
    pub(crate) fn run(&mut self, tool: &'static str, read: fn(&[Line], &mut Self), lines: &mut [Line]) {
        self.tool = tool;
        self.is_recognised = false;
        read(lines, self);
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

    pub(crate) fn into_reading(mut self, lines: &[Line]) -> ParsedOutput {
        self.diagnostics.sort_by_key(|(index, _)| *index);
        for (indexes, folder) in &self.folders {
            let first = self.diagnostics.partition_point(|(index, _)| *index < indexes.start);
            let inside = self.diagnostics[first..].iter_mut().take_while(|(index, _)| *index < indexes.end);
            for (_, diagnostic) in inside {
                diagnostic.folder.get_or_insert_with(|| folder.clone());
            }
        }
        let other_lines = lines
            .iter()
            .zip(self.states)
            .filter(|(line, state)| !line.text.is_empty() && *state != LineState::Explained)
            .map(|(line, state)| OtherLine {
                text: line.text.to_owned(),
                may_be_test_output: matches!(state, LineState::TestOutput | LineState::PossibleTestOutput)
                    && !looks_like_crash(line.text),
            })
            .collect();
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

/// Whether a line is what a runtime or a shell prints when a program dies or cannot start.
pub fn looks_like_crash(text: &str) -> bool {
    const STARTS: &[&str] = &[
        "Traceback (most recent call last)",
        "Fatal Python error",
        "FATAL ERROR",
        "fatal error:",
        "fatal runtime error",
        "fatal:",
        "panic:",
        "Node.js v",
        "Killed",
        "Terminated",
        "Aborted",
    ];
    const PARTS: &[&str] = &[
        "Segmentation fault",
        "Bus error",
        "Illegal instruction",
        "core dumped",
        "command not found",
        ": not found",
        " Killed ",
        "out of memory",
        "Sanitizer:",
    ];
    let text = text.trim_start();
    STARTS.iter().any(|start| text.starts_with(start)) || PARTS.iter().any(|part| text.contains(part))
}
