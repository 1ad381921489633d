//! The output formats that are known.
//!
//! To add one, write a file with a [`Format`], list it in its language's `FORMATS`, and put real output
//! under `tests/examples/NAME/` (see `src/tests/mod.rs`).
//!
//! Several tools may have run, or one tool several times, with stderr merged into stdout or not. So a
//! format looks at both streams, takes only lines that are surely its tool's, and leaves the rest alone.
//! It explains every harmless line, compares the tool's totals with what it read, and adds a gap if the
//! tool stopped early or printed an error with no place.

mod c;
mod file_list;
mod go;
mod javascript;
mod plain;
mod python;
mod rust;
mod shell;

use crate::found::Found;
use crate::lines::Line;

const GROUPS: &[&[Format]] = &[
    c::FORMATS,
    python::FORMATS,
    shell::FORMATS,
    javascript::FORMATS,
    rust::FORMATS,
    go::FORMATS,
    &[plain::FORMAT, file_list::FORMAT],
];

/// Compilers and type checkers, which may report in one file what a change to another has caused.
pub(crate) const READ_ACROSS_FILES: &[&str] =
    &["clang", "gcc", "go build", "ld", "mypy", "pyright", "rustc", "tsc"];

pub(crate) struct Format {
    /// The tool's name, which is also that of its folder of examples.
    pub name: &'static str,
    pub stage: Stage,
    /// The format is tried only if the output holds one of these, so that most output costs next to nothing.
    pub cues: &'static [&'static str],
    /// Gets the lines of stdout and then of stderr, so that `lines[n].index == n`. Lines that an earlier
    /// format took are blank. It must take linear time.
    pub read: fn(&[Line], &mut Found),
}

/// When a format runs. Output that can quote other output is taken first, and loose shapes come last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// A program that puts a label before each line of the others that it runs, such as `pnpm --recursive`.
    Labelled,
    /// A failing test may print anything, even another tool's findings.
    TestRunner,
    /// A linter or compiler whose lines have a shape of their own.
    Tool,
    /// A program that runs others, such as make or npm.
    Wrapper,
    /// A shape that many tools share.
    Generic,
    /// Whatever is left that begins with a place.
    Plain,
}

impl Format {
    pub(crate) fn is_cued_by(&self, stream: &str) -> bool {
        self.cues.iter().any(|cue| memchr::memmem::find(stream.as_bytes(), cue.as_bytes()).is_some())
    }
}

/// Every format, in the order of the stages.
pub(crate) fn in_stages() -> impl Iterator<Item = &'static Format> {
    [Stage::Labelled, Stage::TestRunner, Stage::Tool, Stage::Wrapper, Stage::Generic, Stage::Plain]
        .into_iter()
        .flat_map(|stage| GROUPS.iter().copied().flatten().filter(move |format| format.stage == stage))
}
