//! For logs and pipes: the same text for the same outcomes, in the plan's order.

use std::collections::HashMap;
use std::fmt::Write;

use ccaudit_audit::{Event, Outcome, Plan, Tally};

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

    fn render(&self, index: usize, outcome: &Outcome) -> String {
        let label = printable_line(&self.plan.checks[index].label);
        let mut text = match outcome {
            Outcome::Pass(_) => format!("PASS  {label}\n"),
            Outcome::Fail(_) => format!("FAIL  {label}\n"),
            Outcome::Error(_) => format!("ERROR {label}\n"),
            Outcome::Skip(skip) => format!("SKIP  {label}: {}\n", wording::skip_cause(self.plan, *skip)),
        };
        for detail in wording::details(outcome) {
            let (lead, body) = detail.parts();
            // The bar keeps a check's output from posing as one of our lines, or as a command to CI.
            for line in format!("{lead}{body}").lines() {
                let _ = writeln!(text, "{}", format!("      | {line}").trim_end());
            }
        }
        text
    }
}

impl Reporter for Plain<'_> {
    fn observe(&mut self, event: Event) {
        match event {
            Event::Finished(index, outcome, _) => {
                self.held.insert(index, self.render(index, outcome));
                while let Some(text) = self.held.remove(&self.next) {
                    self.unprinted += &text;
                    self.next += 1;
                }
            }
            Event::Tick if !self.unprinted.is_empty() => {
                self.stdout.print(&std::mem::take(&mut self.unprinted));
            }
            _ => {}
        }
    }

    fn close(mut self: Box<Self>, tally: Tally) -> anyhow::Result<()> {
        let summary = wording::summary(tally, Paint::NONE);
        self.stdout.print(&format!("{}audit {}: {summary}\n", self.unprinted, printable_line(self.audit)));
        self.stdout.close()
    }
}
