use std::cell::RefCell;
use std::fmt::Write;
use std::ops::ControlFlow;
use std::process::ExitCode;

use ccaudit_trail::{Damage, Entry, Observer, Trail};
use jiff::tz::TimeZone;

use super::{Watch, filters};
use crate::cli::FilterArguments;
use crate::output::text::{printable, printable_line};
use crate::output::{Paint, Stdout, terminal_width, to_stderr};

const DEFAULT_LIMIT: usize = 50;
const MAX_LINES: usize = 4;
const MAX_LINE_CHARS: usize = 400;
const INDENT: usize = "  12:34:56  12345678  prompt   ".len();
const FLUSH_BYTES: usize = 64 << 10;

pub(super) fn execute(
    trail: &Trail,
    arguments: &FilterArguments,
    limit: Option<usize>,
    as_json: bool,
) -> anyhow::Result<ExitCode> {
    let limit = limit.unwrap_or(if as_json { 0 } else { DEFAULT_LIMIT });
    let (filter, limit) = (filters::resolve(arguments), if limit == 0 { usize::MAX } else { limit });
    let style = Style {
        paint: Paint::stdout(),
        zone: if as_json { TimeZone::UTC } else { TimeZone::system() },
        width: terminal_width(),
        text: filter.text.as_deref(),
    };
    let render = |entry: Entry| {
        if as_json {
            (String::new(), format!("{}\n", entry.fields))
        } else {
            (style.heading(&entry), style.row(&entry))
        }
    };
    let screen = RefCell::new(Screen {
        watch: Watch::new("Searching part"),
        stdout: Stdout::default(),
        unprinted: String::new(),
    });
    let (mut heading, mut shown, mut has_more) = (String::new(), 0, false);
    trail.search(&filter, limit.saturating_add(1), &mut Shared(&screen), render, |(new_heading, row)| {
        has_more = shown == limit;
        let mut screen = screen.borrow_mut();
        if has_more || screen.stdout.is_gone() {
            return ControlFlow::Break(());
        }
        if new_heading != heading {
            screen.unprinted.extend([if shown > 0 { "\n" } else { "" }, &new_heading]);
            heading = new_heading;
        }
        screen.unprinted += &row;
        shown += 1;
        if screen.unprinted.len() > FLUSH_BYTES {
            screen.flush();
        }
        ControlFlow::Continue(())
    })?;
    let mut screen = screen.into_inner();
    screen.flush();
    screen.watch.finish();
    match (as_json, shown, has_more) {
        (false, 0, _) => to_stderr("No entry matches.\n"),
        (false, _, true) => to_stderr(&format!("\nThese are the newest {shown}. `--limit 0` shows all.\n")),
        _ => {}
    }
    screen.stdout.close().map(|()| ExitCode::SUCCESS)
}

/// Matches and progress take turns on one terminal.
struct Screen {
    watch: Watch,
    stdout: Stdout,
    unprinted: String,
}

impl Screen {
    fn flush(&mut self) {
        if !self.unprinted.is_empty() {
            self.watch.progress.wipe();
            self.stdout.print(&std::mem::take(&mut self.unprinted));
        }
    }
}

struct Shared<'a>(&'a RefCell<Screen>);

impl Observer for Shared<'_> {
    fn progress(&mut self, done: usize, total: usize) {
        self.0.borrow_mut().flush();
        self.0.borrow_mut().watch.progress(done, total);
    }

    fn damage(&mut self, damage: Damage) {
        self.0.borrow_mut().watch.damage(damage);
    }
}

struct Style<'a> {
    paint: Paint,
    zone: TimeZone,
    /// `None` off a terminal.
    width: Option<usize>,
    /// What was searched for.
    text: Option<&'a str>,
}

impl Style<'_> {
    fn heading(&self, entry: &Entry) -> String {
        let branch = entry.branch().map(|branch| format!(" ({branch})")).unwrap_or_default();
        let place =
            format!("{}  {}{branch}", self.zone.to_datetime(entry.time).date(), entry.text("directory"));
        let session = printable_line(&format!("session {:.8}", entry.text("session_name")));
        format!("{}  {}\n", self.paint.bold(&printable_line(&place)), self.paint.dim(&session))
    }

    fn row(&self, entry: &Entry) -> String {
        let (kind, colour) = kind(entry);
        let lead = format!(
            "{:.0}  {:8.8}",
            self.zone.to_datetime(entry.time).time(),
            printable_line(entry.text("id"))
        );
        let mut row = format!(
            "  {}  {} ",
            self.paint.dim(&lead),
            colour(self.paint, &format!("{:8.8}", printable_line(kind)))
        );
        let message = printable(&entry.message());
        let width = self.width.map_or(MAX_LINE_CHARS, |width| width.saturating_sub(INDENT + 2).max(20));
        let lines: Vec<_> = message
            .lines()
            .filter(|it| !it.trim().is_empty())
            .flat_map(|it| textwrap::wrap(it, width))
            .collect();
        // A long message is shown from the line that matched.
        let wanted = self.text.and_then(|text| text.split_whitespace().next()).map(str::to_lowercase);
        let hit = wanted.and_then(|word| lines.iter().position(|line| line.to_lowercase().contains(&word)));
        let start = hit.filter(|index| *index >= MAX_LINES).map_or(0, |index| index - 1);
        let end = lines.len().min(start + MAX_LINES);
        for (index, line) in lines.iter().enumerate().take(end).skip(start) {
            let lead = if index > start {
                format!("\n{:1$}| ", "", INDENT - 2)
            } else if start > 0 {
                "… ".to_owned()
            } else {
                String::new()
            };
            let _ = write!(row, "{}{line}", self.paint.dim(&lead));
        }
        row.trim_end().to_owned() + if end < lines.len() { " …\n" } else { "\n" }
    }
}

/// One word for what happened, and its colour.
pub(super) fn kind(entry: &Entry) -> (&str, fn(Paint, &str) -> String) {
    match entry.text("event_type") {
        "user_prompt" => ("prompt", Paint::cyan),
        "tool_answer" => ("answer", Paint::cyan),
        "tool_use" if entry.fields["file"].is_object() => ("wrote", Paint::dim),
        "tool_use" if entry.fields["success"] == false => ("failed", Paint::yellow),
        "tool_use" => ("ran", Paint::dim),
        "guard_verdict" if entry.text("verdict") == "deny" => ("deny", Paint::red),
        "guard_verdict" => (entry.text("verdict"), Paint::yellow),
        "audit_result" if entry.text("outcome") == "pass" => ("audit", Paint::green),
        "audit_result" => ("audit", Paint::red),
        other => (other, Paint::dim),
    }
}
