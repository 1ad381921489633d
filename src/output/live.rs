//! The part of the terminal that is redrawn while checks run.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use ccaudit_audit::{Plan, RunEvent, Tally};

use super::text::{printable_line, time};
use super::{Paint, wording};

const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const FRAME: Duration = Duration::from_millis(75);
const MAX_ROWS: usize = 12;
const BAR_CELLS: usize = 16;

pub(super) struct Live<'a> {
    plan: &'a Plan,
    paint: Paint,
    began: Instant,
    last_frame: Instant,
    running: BTreeMap<usize, Instant>,
    tally: Tally,
    /// The width of each line that is on the screen.
    drawn: Vec<usize>,
}

impl<'a> Live<'a> {
    pub(super) fn new(plan: &'a Plan, paint: Paint) -> Self {
        let now = Instant::now();
        Self {
            plan,
            paint,
            began: now,
            last_frame: now,
            running: BTreeMap::new(),
            tally: Tally::default(),
            drawn: Vec::new(),
        }
    }

    /// Updates the state, and returns the text that redraws the display if a frame is due.
    pub(super) fn observe(&mut self, event: RunEvent) -> Option<String> {
        match event {
            RunEvent::Started(index) => {
                self.running.insert(index, Instant::now());
            }
            RunEvent::Finished(index, result) => {
                self.running.remove(&index);
                self.tally.add(&result.outcome, self.plan.checks[index].is_warning(&result.outcome));
            }
            RunEvent::Tick if self.last_frame.elapsed() >= FRAME => return Some(self.frame()),
            RunEvent::Tick => {}
        }
        None
    }

    /// The escape codes that erase the display.
    pub(super) fn erase(&mut self) -> String {
        // A window that has narrowed has wrapped our lines.
        let columns = terminal_size().1;
        let rows = self.drawn.drain(..).map(|width| width.div_ceil(columns).max(1)).sum();
        // Row by row, since tmux copies a screen that is cleared from its top into the history.
        "\x1b[2K\r\x1b[A\x1b[2K".repeat(rows)
    }

    fn frame(&mut self) -> String {
        self.last_frame = Instant::now();
        let (rows, columns) = terminal_size();
        let (paint, elapsed) = (self.paint, self.began.elapsed());
        let spinner = paint.cyan(SPINNER[(elapsed.as_millis() / FRAME.as_millis()) as usize % SPINNER.len()]);

        let shown = MAX_ROWS.min(rows.saturating_sub(5));
        let mut lines: Vec<String> = Vec::new();
        for (&index, since) in self.running.iter().take(shown) {
            let label = printable_line(&self.plan.checks[index].label);
            let label = console::truncate_str(&label, columns.saturating_sub(13), "…");
            lines.push(format!("  {spinner} {label}  {}", paint.dim(&time(since.elapsed()))));
        }
        if self.running.len() > shown {
            lines.push(paint.dim(&format!("    and {} more running", self.running.len() - shown)));
        }
        let (done, all) = (self.tally.total(), self.plan.checks.len());
        let cells = BAR_CELLS * done / all.max(1);
        let bar = paint.cyan(&"━".repeat(cells)) + &paint.dim(&"─".repeat(BAR_CELLS - cells));
        let so_far = if done == 0 { String::new() } else { wording::summary(self.tally, paint) };
        lines.push(format!("  {bar} {done}/{all}  {}  {so_far}", paint.dim(&time(elapsed))));

        let mut frame = self.erase();
        for line in lines {
            let line = console::truncate_str(&line, columns.saturating_sub(1), "…");
            self.drawn.push(console::measure_text_width(&line));
            let _ = writeln!(frame, "{line}");
        }
        frame
    }
}

/// Rows and columns.
pub(super) fn terminal_size() -> (usize, usize) {
    let (rows, columns) = console::Term::stdout().size();
    (rows.into(), usize::from(columns).max(20))
}
