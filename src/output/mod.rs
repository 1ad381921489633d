//! Everything that ccaudit prints. Each output format of `run` is built from the run's events or its final report.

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
mod streams;
pub(crate) mod text;
pub(crate) mod wording;

use std::io::{self, IsTerminal};

use ccaudit_audit::{Plan, Report, RunEvent};
use clap::ValueEnum;

pub(crate) use confirm::confirm;
pub(crate) use paint::Paint;
pub(crate) use progress::Progress;
pub(crate) use streams::{Stdout, print_error, print_warning, terminal_width, to_stderr};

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

/// An output format that prints while the checks run.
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
