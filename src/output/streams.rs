//! Writes to standard output and standard error without panicking when they are closed or full.

use std::io::{self, IsTerminal, Write};

use anyhow::Context;

use super::{Paint, live, text};

/// Standard output that remembers its first write error, so that a command can finish its work even if nobody reads
/// the output.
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

    /// Prints what `write` writes, for output that is too large to be built as one text.
    pub(crate) fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
        Self { error: write(&mut io::stdout().lock()).err() }.close()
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

    /// Returns the first write error. A closed pipe, as with `| head`, is not an error.
    pub(crate) fn close(self) -> anyhow::Result<()> {
        match self.error {
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(error).context("cannot write to standard output")
            }
            _ => Ok(()),
        }
    }
}

/// The terminal's width in columns. `None` if standard output is not a terminal.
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
