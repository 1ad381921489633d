//! For a person at a terminal: live progress, then a report that ends with what needs attention.

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::time::Duration;

use ccaudit_audit::{Outcome, Plan, Report, RunEvent};

use super::live::{Live, terminal_size};
use super::text::{dollars, printable_line, time};
use super::wording::{self, Detail};
use super::{Paint, Reporter, Stdout};

/// If more checks than this pass without output, they are summarised in one paragraph.
const MAX_LISTED: usize = 20;
const MAX_NAMED: usize = 12;
const MAX_NAME_COLUMN: usize = 44;
const MAX_WIDTH: usize = 120;

pub(crate) struct Interactive<'a> {
    audit: &'a str,
    plan: &'a Plan,
    paint: Paint,
    live: Option<Live<'a>>,
    results: Vec<Finished>,
    stdout: Stdout,
}

struct Finished {
    index: usize,
    outcome: Outcome,
    elapsed: Duration,
    /// What a judge cost, or that it was cached.
    price: String,
}

impl<'a> Interactive<'a> {
    pub(crate) fn new(audit: &'a str, plan: &'a Plan) -> Self {
        let paint = Paint::stdout();
        // No animation with `--verbose`, because it would overwrite the debug lines.
        let animated = io::stdout().is_terminal()
            && !(log::max_level() == log::Level::Debug && io::stderr().is_terminal());
        let live = animated.then(|| Live::new(plan, paint));
        Self { audit, plan, paint, live, results: Vec::new(), stdout: Stdout::default() }
    }
}

impl Reporter for Interactive<'_> {
    fn observe(&mut self, event: RunEvent) {
        if let RunEvent::Finished(index, finished) = event {
            let price = match finished.cost_usd {
                _ if finished.is_cached => "  cached".to_owned(),
                Some(cost) => format!("  {}", dollars(cost)),
                None => String::new(),
            };
            self.results.push(Finished {
                index,
                outcome: finished.outcome.clone(),
                elapsed: finished.elapsed,
                price,
            });
        }
        if let Some(frame) = self.live.as_mut().and_then(|live| live.observe(event)) {
            self.stdout.print(&frame);
        }
    }

    fn close(mut self: Box<Self>, report: &Report) -> anyhow::Result<()> {
        self.results.sort_by_key(|result| result.index);
        let width = terminal_size().1.min(MAX_WIDTH);
        let labels: Vec<String> = self.plan.checks.iter().map(|check| printable_line(&check.label)).collect();
        let widest = labels.iter().map(|label| console::measure_text_width(label)).max().unwrap_or(0);
        let figures = 13 + self.results.iter().map(|result| result.price.len()).max().unwrap_or(0);
        let mut page = Page {
            text: self.live.as_mut().map(Live::erase).unwrap_or_default(),
            plan: self.plan,
            paint: self.paint,
            name_column: widest.min(MAX_NAME_COLUMN).min(width.saturating_sub(figures)),
            label_width: width.saturating_sub(figures).max(1),
            labels,
            width,
        };
        page.passes(&self.results);
        page.skips(&self.results);
        page.failures(&self.results);
        page.summary(self.audit, report);
        self.stdout.print(&page.text);
        self.stdout.close()
    }
}

struct Page<'a> {
    text: String,
    plan: &'a Plan,
    paint: Paint,
    labels: Vec<String>,
    name_column: usize,
    label_width: usize,
    width: usize,
}

impl Page<'_> {
    fn passes(&mut self, results: &[Finished]) {
        let mut passes: Vec<&Finished> =
            results.iter().filter(|finished| matches!(finished.outcome, Outcome::Pass(_))).collect();
        let is_quiet =
            |result: &&Finished| result.price.is_empty() && wording::details(&result.outcome).is_empty();
        let mut quiet: Vec<&Finished> = passes.iter().copied().filter(is_quiet).collect();
        let mark = self.paint.green("✓");
        if quiet.len() > MAX_LISTED {
            quiet.sort_by_key(|result| std::cmp::Reverse(result.elapsed));
            let slowest = quiet[..3]
                .iter()
                .map(|finished| format!("{} {}", self.labels[finished.index], time(finished.elapsed)));
            let slowest = format!("slowest: {}", slowest.collect::<Vec<_>>().join(", "));
            self.paragraph(
                &format!("  {mark} "),
                "    ",
                &format!("{} checks passed", quiet.len()),
                |_, finished| finished.to_owned(),
            );
            self.paragraph("    ", "    ", &slowest, Paint::dim);
            passes.retain(|result| !is_quiet(result));
        }
        for result in passes {
            self.check(&mark, result, |_, name| name.to_owned());
        }
    }

    fn skips(&mut self, results: &[Finished]) {
        let skip_of = |result: &Finished| {
            if let Outcome::Skip(skip) = result.outcome { Some((skip, result.index)) } else { None }
        };
        let mut skips: Vec<_> = results.iter().filter_map(skip_of).collect();
        skips.sort();
        for group in skips.chunk_by(|a, b| a.0 == b.0) {
            let names: Vec<&str> =
                group.iter().take(MAX_NAMED).map(|(_, index)| self.labels[*index].as_str()).collect();
            let more = if group.len() > MAX_NAMED {
                format!(" and {} more", group.len() - MAX_NAMED)
            } else {
                String::new()
            };
            let line =
                format!("{}{more} skipped: {}", names.join(", "), wording::skip_cause(self.plan, group[0].0));
            self.paragraph(&format!("  {} ", self.paint.dim("○")), "    ", &line, Paint::dim);
        }
    }

    fn failures(&mut self, results: &[Finished]) {
        for (name, mark) in [
            ("warn", self.paint.yellow("△")),
            ("error", self.paint.yellow("!")),
            ("fail", self.paint.red("✗")),
        ] {
            for result in results
                .iter()
                .filter(|finished| self.plan.checks[finished.index].outcome_name(&finished.outcome) == name)
            {
                self.text.push('\n');
                self.check(&mark, result, Paint::bold);
            }
        }
    }

    fn summary(&mut self, audit: &str, report: &Report) {
        let (paint, name) = (self.paint, printable_line(audit));
        let cost = report.cost_usd().map(|cost| format!(", for {}", dollars(cost))).unwrap_or_default();
        let line = format!(
            "{}: {} in {}{cost}",
            paint.bold(&name),
            wording::summary(report.tally, paint),
            time(report.elapsed)
        );
        let _ = writeln!(self.text, "\n{}", textwrap::fill(&line, self.width));
    }

    fn check(&mut self, mark: &str, result: &Finished, style: fn(Paint, &str) -> String) {
        let label = &self.labels[result.index];
        let mut lines: Vec<String> =
            textwrap::wrap(label, self.label_width).iter().map(|line| style(self.paint, line)).collect();
        if let Some(last) = lines.last_mut() {
            let padded = console::pad_str(last, self.name_column, console::Alignment::Left, None);
            *last = format!(
                "{padded}  {}",
                self.paint.dim(&format!("{:>6}{}", time(result.elapsed), result.price))
            );
        }
        let _ = writeln!(self.text, "  {mark} {}", lines.join("\n    "));

        let bar = format!("    {} ", self.paint.dim("│"));
        let passed = matches!(result.outcome, Outcome::Pass(_));
        let is_error = matches!(result.outcome, Outcome::Error(_));
        for detail in wording::details(&result.outcome) {
            let (lead, body) = if is_error { ("error: ", detail.parts().1) } else { detail.parts() };
            let style: fn(Paint, &str) -> String = match detail {
                _ if passed => Paint::dim,
                Detail::Hint(_) => Paint::cyan,
                _ => |_, line| line.to_owned(),
            };
            let hang = if matches!(detail, Detail::Failure(_)) { "  " } else { "" };
            self.paragraph(&bar, &format!("{bar}{hang}"), &format!("{lead}{body}"), style);
        }
    }

    fn paragraph(&mut self, first: &str, rest: &str, text: &str, style: fn(Paint, &str) -> String) {
        let options = textwrap::Options::new(self.width - console::measure_text_width(rest));
        for (number, line) in
            textwrap::wrap(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
                .iter()
                .enumerate()
        {
            let _ =
                writeln!(self.text, "{}{}", if number == 0 { first } else { rest }, style(self.paint, line));
        }
    }
}
