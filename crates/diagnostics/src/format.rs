//! Describes one tool's output format. To add one, see "Adding a tool's output format" in `docs/architecture.md`.
//!
//! A check may run several tools, or one tool several times, and may or may not merge stderr into stdout. So a
//! format looks at both streams, consumes only the lines that are certainly its tool's, and leaves the rest alone.
//! It also consumes the tool's harmless lines, compares the tool's totals with what it read, and adds a gap if the
//! tool stopped early or printed an error with no location.

use crate::collector::Collector;
use crate::lines::Line;

pub(crate) struct Format {
    /// The tool's name. With dashes for spaces, it is also the name of its folder in `tests/examples/`.
    pub name: &'static str,
    pub stage: Stage,
    /// The format is tried only if the output contains one of these strings, which keeps most output cheap to read.
    pub markers: &'static [&'static str],
    /// Reads the output, in linear time. It gets the lines of stdout and then of stderr, so that `lines[n].index ==
    /// n`. Lines that an earlier format consumed are blank.
    pub read: fn(&[Line], &mut Collector),
    /// The formats of the same stage that must run first, because this one would misread their lines.
    pub runs_after: &'static [&'static str],
    /// The formats of the same stage that must run later, because they would misread this one's lines.
    pub runs_before: &'static [&'static str],
    /// Whether the tool may report in one file a problem that a change to another file caused, as compilers do.
    pub reads_across_files: bool,
    /// Whether a check's script, or its output, shows an option with which the tool also fails for warnings.
    pub fails_for_warnings: fn(&str) -> bool,
    /// The tool's row in the table in `docs/findings.md`. `None` leaves out a format that users would not look for.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test generates the table"))]
    pub language: Option<&'static str>,
    /// The commands that this table lists, if they are more than the format's name.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test generates the table"))]
    pub commands: &'static [&'static str],
}

/// When a format runs. Output that can quote other output is read first, and the least specific formats come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// A program that puts a label before each line of the others that it runs, such as `pnpm --recursive`.
    Labelled,
    /// A test runner. These run early, because a failing test may print anything, even another tool's findings.
    TestRunner,
    /// A linter or compiler whose lines have a shape of their own.
    Tool,
    /// A program that runs others, such as make or npm.
    Wrapper,
    /// A shape that many tools share.
    Generic,
    /// The fallback for all remaining lines, such as `file:line: message`.
    Plain,
}

impl Format {
    /// End a format with `..Format::DEFAULT`, which fills in the fields after `read`.
    pub(crate) const DEFAULT: Self = Self {
        name: "",
        stage: Stage::Tool,
        markers: &[],
        read: |_, _| {},
        runs_after: &[],
        runs_before: &[],
        reads_across_files: false,
        fails_for_warnings: |_| false,
        language: Some("Others"),
        commands: &[],
    };

    pub(crate) fn has_marker_in(&self, stream: &str) -> bool {
        self.markers.iter().any(|marker| memchr::memmem::find(stream.as_bytes(), marker.as_bytes()).is_some())
    }
}
