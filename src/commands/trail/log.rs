//! `ccaudit trail log`.

use std::cell::RefCell;
use std::fmt::Write;
use std::ops::ControlFlow;
use std::process::ExitCode;

use ccaudit_agent::DEFAULT_AGENT;
use ccaudit_trail::{Damage, Entry, LargeEntry, Observer, Trail};
use jiff::tz::TimeZone;

use super::{ReadProgress, filters, wording};
use crate::cli::FilterArguments;
use crate::output::text::{printable, printable_line};
use crate::output::{Paint, Stdout, terminal_width, to_stderr};

const DEFAULT_LIMIT: usize = 50;
const MAX_LINES: usize = 4;
const MAX_LINE_CHARS: usize = 400;
const INDENT: usize = "  12:34:56  12345678  prompt   ".len();
const MAX_UNPRINTED_ROWS: usize = 500;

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
        if !as_json {
            Found::Row(Row { heading: Some(style.heading(&entry)), text: style.row(&entry) })
        } else if let Some(large) = entry.large {
            Found::LargeJson(entry.name, large)
        } else {
            Found::Row(Row { heading: None, text: format!("{}\n", entry.json) })
        }
    };
    let screen = RefCell::new(Screen {
        reading: ReadProgress::new("Searching part"),
        stdout: Stdout::default(),
        paint: style.paint,
        unprinted: Vec::new(),
        heading: None,
        names_agents: false,
    });
    let (mut shown, mut has_more) = (0, false);
    trail.search(&filter, limit.saturating_add(1), &mut ScreenObserver(&screen), render, |found| {
        has_more = shown == limit;
        let mut screen = screen.borrow_mut();
        if has_more || screen.stdout.is_closed() {
            return ControlFlow::Break(());
        }
        match found {
            Found::Row(row) => screen.add(row),
            Found::LargeJson(name, entry) => screen.print_large(name, &entry),
        }
        shown += 1;
        ControlFlow::Continue(())
    })?;
    let mut screen = screen.into_inner();
    screen.flush();
    screen.reading.finish();
    match (as_json, shown, has_more) {
        (false, 0, _) => to_stderr("No entry matches.\n"),
        (false, _, true) => to_stderr(&format!("\nThese are the newest {shown}. `--limit 0` shows all.\n")),
        _ => {}
    }
    screen.stdout.close().map(|()| ExitCode::SUCCESS)
}

enum Found {
    Row(Row),
    /// A large entry and its name. It is read in full only when its turn to be printed comes.
    LargeJson(String, LargeEntry),
}

struct Row {
    heading: Option<Heading>,
    text: String,
}

/// What the rows of one session on one day have in common.
#[derive(PartialEq)]
struct Heading {
    place: String,
    agent: Option<String>,
    session: String,
}

/// Prints the rows, and wipes the progress line first, since both share one terminal.
struct Screen {
    reading: ReadProgress,
    stdout: Stdout,
    paint: Paint,
    unprinted: Vec<Row>,
    /// The last heading that was printed.
    heading: Option<Heading>,
    /// Set once any agent but the default has appeared. Someone who uses only that one needs no name.
    names_agents: bool,
}

impl Screen {
    fn add(&mut self, row: Row) {
        let agent = row.heading.as_ref().and_then(|heading| heading.agent.as_deref());
        self.names_agents |= agent.is_some_and(|agent| agent != DEFAULT_AGENT.name());
        self.unprinted.push(row);
        if self.unprinted.len() > MAX_UNPRINTED_ROWS {
            self.flush();
        }
    }

    fn print_large(&mut self, name: String, entry: &LargeEntry) {
        self.flush();
        match entry.read_json_line() {
            Ok(line) => {
                for chunk in line.utf8_chunks() {
                    self.stdout.print(chunk.valid());
                    if !chunk.invalid().is_empty() {
                        self.stdout.print("\u{fffd}");
                    }
                }
            }
            Err(error) => self.reading.damage(Damage { place: name, cause: error.to_string() }),
        }
    }

    fn flush(&mut self) {
        let mut text = String::new();
        for row in std::mem::take(&mut self.unprinted) {
            if let Some(heading) = row.heading.filter(|new| Some(new) != self.heading.as_ref()) {
                let gap = if self.heading.is_some() { "\n" } else { "" };
                let agent = heading.agent.as_deref().filter(|_| self.names_agents).unwrap_or_default();
                let session = printable_line(format!("{agent} session {}", heading.session).trim_start());
                let _ =
                    writeln!(text, "{gap}{}  {}", self.paint.bold(&heading.place), self.paint.dim(&session));
                self.heading = Some(heading);
            }
            text += &row.text;
        }
        if !text.is_empty() {
            self.reading.progress.wipe();
            self.stdout.print(&text);
        }
    }
}

/// Lets the search report progress to the screen that also prints its matches.
struct ScreenObserver<'a>(&'a RefCell<Screen>);

impl Observer for ScreenObserver<'_> {
    fn progress(&mut self, done: usize, total: usize) {
        self.0.borrow_mut().flush();
        self.0.borrow_mut().reading.progress(done, total);
    }

    fn damage(&mut self, damage: Damage) {
        self.0.borrow_mut().reading.damage(damage);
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
    fn heading(&self, Entry { time, record, .. }: &Entry) -> Heading {
        let branch = record.branch().map(|branch| format!(" ({branch})")).unwrap_or_default();
        let place = format!("{}  {}{branch}", self.zone.to_datetime(*time).date(), record.directory);
        Heading {
            place: printable_line(&place),
            agent: record.agent_name().map(str::to_owned),
            session: format!("{:.8}", record.session_name),
        }
    }

    fn row(&self, entry: &Entry) -> String {
        let (kind, colour) = wording::kind(&entry.record);
        let lead = format!(
            "{:.0}  {:8.8}",
            self.zone.to_datetime(entry.time).time(),
            printable_line(&entry.record.id)
        );
        let mut row = format!(
            "  {}  {} ",
            self.paint.dim(&lead),
            colour(self.paint, &format!("{:8.8}", printable_line(kind)))
        );
        let message = printable(&wording::text(&entry.record));
        let width = self.width.map_or(MAX_LINE_CHARS, |width| width.saturating_sub(INDENT + 2).max(20));
        let lines: Vec<_> = message
            .lines()
            .filter(|line| !line.trim().is_empty())
            .flat_map(|line| textwrap::wrap(line, width))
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
