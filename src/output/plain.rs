//! For logs and pipes: the outcomes in the plan's order.

use std::collections::HashMap;
use std::fmt::Write;

use ccaudit_audit::{CheckResult, Outcome, Plan, Report, RunEvent};

use super::text::printable_line;
use super::{Paint, Reporter, Stdout, wording};

pub(crate) struct Plain<'a> {
    audit: &'a str,
    plan: &'a Plan,
    /// Finished, and waiting for the checks before them.
    held: HashMap<usize, String>,
    next: usize,
    unprinted: String,
    stdout: Stdout,
}

impl<'a> Plain<'a> {
    pub(crate) fn new(audit: &'a str, plan: &'a Plan) -> Self {
        Self {
            audit,
            plan,
            held: HashMap::new(),
            next: 0,
            unprinted: String::new(),
            stdout: Stdout::default(),
        }
    }
}

pub(crate) fn render(plan: &Plan, index: usize, result: &CheckResult) -> String {
    let (check, outcome) = (&plan.checks[index], &result.outcome);
    let rest = match outcome {
        Outcome::Skip(skip) => format!(": {}", wording::skip_cause(plan, *skip)),
        _ => wording::cost_suffix(check, result),
    };
    format!(
        "{:5} {}{rest}\n{}",
        check.outcome_name(outcome).to_uppercase(),
        printable_line(&check.label),
        details(outcome)
    )
}

pub(crate) fn details(outcome: &Outcome) -> String {
    let mut text = String::new();
    for detail in wording::details(outcome) {
        let (lead, body) = detail.parts();
        // The bar keeps a check's output from posing as one of our lines, or as a command to CI.
        for line in format!("{lead}{body}").lines() {
            let _ = writeln!(text, "{}", format!("      | {line}").trim_end());
        }
    }
    text
}

impl Reporter for Plain<'_> {
    fn observe(&mut self, event: RunEvent) {
        match event {
            RunEvent::Finished(index, result) => {
                self.held.insert(index, render(self.plan, index, result));
                while let Some(text) = self.held.remove(&self.next) {
                    self.unprinted += &text;
                    self.next += 1;
                }
            }
            RunEvent::Tick if !self.unprinted.is_empty() => {
                self.stdout.print(&std::mem::take(&mut self.unprinted));
            }
            _ => {}
        }
    }

    fn close(mut self: Box<Self>, report: &Report) -> anyhow::Result<()> {
        let summary = wording::summary(report.tally, Paint::NONE) + &wording::run_cost(report);
        self.stdout.print(&format!("{}audit {}: {summary}\n", self.unprinted, printable_line(self.audit)));
        self.stdout.close()
    }
}
