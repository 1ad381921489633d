//! All that ccaudit prints. Each format of a run is a reader of its events.

pub(crate) mod audit_changes;
mod confirm;
pub(crate) mod debug_log;
pub(crate) mod failing_lines;
pub(crate) mod feedback;
mod findings;
pub(crate) mod formats;
pub(crate) mod gate_messages;
mod interactive;
mod live;
mod paint;
pub(crate) mod plain;
pub(crate) mod problems;
mod progress;
pub(crate) mod text;
pub(crate) mod wording;

use std::io::{self, IsTerminal, Write};

use anyhow::Context;
use ccaudit_audit::{Plan, Report, RunEvent};
use clap::ValueEnum;

pub(crate) use confirm::confirm;
pub(crate) use paint::Paint;
pub(crate) use progress::Progress;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Interactive,
    Plain,
    Hook,
    Json,
    Sarif,
    Junit,
    Github,
}

impl Format {
    pub(crate) fn for_stdout() -> Self {
        let has_screen = io::stdout().is_terminal() && !crate::environment::is_dumb_terminal();
        if has_screen { Self::Interactive } else { Self::Plain }
    }
}

pub(crate) trait Reporter {
    fn observe(&mut self, event: RunEvent);
    fn close(self: Box<Self>, report: &Report) -> anyhow::Result<()>;
}

/// `None` for a format that prints nothing until the run is over.
pub(crate) fn reporter<'a>(format: Format, audit: &'a str, plan: &'a Plan) -> Option<Box<dyn Reporter + 'a>> {
    match format {
        Format::Interactive => Some(Box::new(interactive::Interactive::new(audit, plan))),
        Format::Plain | Format::Github => Some(Box::new(plain::Plain::new(audit, plan))),
        Format::Json | Format::Sarif | Format::Junit | Format::Hook => None,
    }
}

/// Standard output for work that goes on whether or not anyone reads it.
#[derive(Default)]
pub(crate) struct Stdout {
    error: Option<io::Error>,
}

impl Stdout {
    pub(crate) fn print_all(text: &str) -> anyhow::Result<()> {
        let mut stdout = Self::default();
        stdout.print(text);
        stdout.close()
    }

    pub(crate) fn print(&mut self, text: &str) {
        if self.error.is_none() {
            let mut stdout = io::stdout().lock();
            self.error = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).err();
        }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.error.is_some()
    }

    /// A reader that has left, such as `head`, is no error.
    pub(crate) fn close(self) -> anyhow::Result<()> {
        let error = self.error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        error.map_or(Ok(()), Err).context("cannot write to standard output")
    }
}

/// `None` if standard output is no terminal.
pub(crate) fn terminal_width() -> Option<usize> {
    io::stdout().is_terminal().then(|| live::terminal_size().1)
}

pub(crate) fn print_error(message: &str) {
    to_stderr(&format!("{} {}\n", Paint::stderr().red("error:"), text::printable_line(message)));
}

pub(crate) fn print_warning(message: &str) {
    to_stderr(&format!("{} {}\n", Paint::stderr().yellow("warning:"), text::printable_line(message)));
}

pub(crate) fn to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
