//! What `status` prints, for a person or as JSON.

use std::fmt::Write;

use ccaudit_config::{Problem, Severity};
use serde::Serialize;

use crate::output::Paint;
use crate::output::text::{count, printable_line};

#[derive(Default)]
pub(super) struct Report {
    section: String,
    findings: Vec<Finding>,
    pub(super) faults: usize,
    pub(super) last_fired: Vec<LastRun>,
}

#[derive(Serialize)]
struct Finding {
    section: String,
    level: Level,
    message: String,
    fix: Option<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Note,
    Fault,
}

#[derive(Serialize)]
pub(super) struct LastRun {
    pub(super) agent: &'static str,
    pub(super) event: String,
    /// `None` for the guard and the trail.
    pub(super) audit: Option<String>,
    pub(super) time: Option<String>,
}

impl Report {
    pub(super) fn as_text(&self) -> String {
        let (paint, mut text) = (Paint::stdout(), String::new());
        for findings in self.findings.chunk_by(|one, next| one.section == next.section) {
            let _ = writeln!(text, "{}", paint.bold(&findings[0].section));
            for finding in findings {
                let mark = match finding.level {
                    Level::Ok => paint.green("ok   "),
                    Level::Note => paint.yellow("note "),
                    Level::Fault => paint.red("FAULT"),
                };
                let _ = writeln!(text, "  {mark} {}", printable_line(&finding.message));
                if let Some(fix) = &finding.fix {
                    let _ = writeln!(text, "        fix: {}", printable_line(fix));
                }
            }
            text.push('\n');
        }
        let verdict = if self.faults == 0 { "All is well".to_owned() } else { count(self.faults, "fault") };
        format!("{text}{verdict}.\n")
    }

    pub(super) fn as_json(&self) -> String {
        let report = serde_json::json!({
            "ok": self.faults == 0,
            "faults": self.faults,
            "findings": self.findings,
            "lastFired": self.last_fired,
        });
        format!("{report:#}\n")
    }

    pub(super) fn start_section(&mut self, title: &str) {
        title.clone_into(&mut self.section);
    }

    pub(super) fn add_ok(&mut self, fact: &str) {
        self.add(Level::Ok, fact, None);
    }

    pub(super) fn add_note(&mut self, fact: &str) {
        self.add(Level::Note, fact, None);
    }

    pub(super) fn add_fault(&mut self, fact: &str, fix: &str) {
        self.faults += 1;
        self.add(Level::Fault, fact, Some(fix));
    }

    pub(super) fn add_problem(&mut self, problem: &Problem) {
        let line = problem.at.map(|at| format!(":{}", at.line)).unwrap_or_default();
        let fact = format!("{}{line}: {}", problem.file.display(), problem.message);
        match problem.severity {
            Severity::Error => self.add_fault(&fact, &problem.hint),
            Severity::Warning => self.add_note(&format!("{fact}; {}", problem.hint)),
        }
    }

    fn add(&mut self, level: Level, fact: &str, fix: Option<&str>) {
        let (section, message) = (self.section.clone(), fact.to_owned());
        self.findings.push(Finding { section, level, message, fix: fix.map(str::to_owned) });
    }
}
