//! What `status` prints.

use std::fmt::Write;

use ccaudit_config::{Problem, Severity};

use crate::output::Paint;
use crate::output::text::{count, printable_line};

pub(super) struct Report {
    text: String,
    pub(super) faults: usize,
    paint: Paint,
}

impl Report {
    pub(super) fn new() -> Self {
        Self { text: String::new(), faults: 0, paint: Paint::stdout() }
    }

    pub(super) fn with_verdict(&self) -> String {
        let verdict = if self.faults == 0 { "All is well".to_owned() } else { count(self.faults, "fault") };
        format!("{}\n{verdict}.\n", self.text)
    }

    pub(super) fn section(&mut self, title: &str) {
        let _ =
            writeln!(self.text, "{}{}", if self.text.is_empty() { "" } else { "\n" }, self.paint.bold(title));
    }

    pub(super) fn fine(&mut self, fact: &str) {
        self.line(&self.paint.green("ok   "), fact);
    }

    pub(super) fn note(&mut self, fact: &str) {
        self.line(&self.paint.yellow("note "), fact);
    }

    pub(super) fn fault(&mut self, fact: &str, fix: &str) {
        self.faults += 1;
        self.line(&self.paint.red("FAULT"), fact);
        self.line("     ", &format!("fix: {fix}"));
    }

    pub(super) fn problem(&mut self, problem: &Problem) {
        let line = problem.at.map(|at| format!(":{}", at.line)).unwrap_or_default();
        let fact = format!("{}{line}: {}", problem.file.display(), problem.message);
        match problem.severity {
            Severity::Error => self.fault(&fact, &problem.hint),
            Severity::Warning => self.note(&format!("{fact}; {}", problem.hint)),
        }
    }

    fn line(&mut self, mark: &str, text: &str) {
        let _ = writeln!(self.text, "  {mark} {}", printable_line(text));
    }
}
