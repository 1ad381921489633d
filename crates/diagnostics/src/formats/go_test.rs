//! `go test`, with or without `-v`. A package's name comes only after its tests.
//!
//! ```text
//! --- FAIL: TestTotal (0.00s)
//!     --- FAIL: TestTotal/of_2 (0.00s)
//!         cart_test.go:7: got 2
//! FAIL
//! FAIL    example.com/shop/cart    0.005s
//! ```

use std::collections::{HashMap, HashSet};

use crate::Diagnostic;
use crate::blocks::{indentation, streams};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{number, parse_located_message};

/// Nothing marks where a package's output starts, so the runners whose reports have a clear start go first.
pub(super) const FORMAT: Format = Format {
    name: "go test",
    stage: Stage::TestRunner,
    markers: &["ok  \t", "FAIL\t", "?   \t", "--- FAIL: ", "=== RUN "],
    read,
    runs_after: &["mocha"],
    language: Some("Go"),
    ..Format::DEFAULT
};

/// The line that closes a package.
struct PackageResult<'a> {
    package: &'a str,
    has_failed: bool,
    /// The time, `(cached)`, or a note such as `[build failed]`.
    rest: &'a str,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let (mut packages, mut empty_packages) = (0, 0);
    for stream in streams(lines) {
        let mut start = 0;
        for (at, &line) in stream.iter().enumerate() {
            if let Some(outcome) = parse_package_result(line.text) {
                packages += 1;
                empty_packages += usize::from(outcome.rest.contains("[no test"));
                read_package(&stream[start..at], &outcome, collector);
                collector.consume(line);
                start = at + 1;
            } else if is_coverage_without_tests(line.text) || (line.text == "FAIL" && at == start && at > 0) {
                // A `FAIL` directly after a package's result ends the whole run.
                collector.consume(line);
                if at == start {
                    start += 1;
                }
            }
        }
        let rest = &stream[start..];
        if rest.iter().any(|line| line.text.starts_with("=== RUN ") || parse_result(line.text).is_some()) {
            Tests::read(rest, collector).report(None, collector);
            collector.report_unfinished();
        }
    }
    if packages > 0 && packages == empty_packages {
        collector.add_tests_run(0);
    }
}

fn parse_package_result(text: &str) -> Option<PackageResult<'_>> {
    let (status, rest) =
        text.split_once('\t').filter(|(status, _)| matches!(*status, "ok  " | "FAIL" | "?   "))?;
    let (package, rest) = rest.split_once(['\t', ' '])?;
    Some(PackageResult { package, has_failed: status == "FAIL", rest })
}

/// What `-cover` prints for a package that has no tests.
fn is_coverage_without_tests(text: &str) -> bool {
    text.starts_with('\t') && text.contains("\tcoverage: ")
}

/// Reads the lines between the previous package's result and this one.
fn read_package(lines: &[Line], outcome: &PackageResult, collector: &mut Collector) {
    let package = outcome.package;
    if outcome.has_failed && outcome.rest.starts_with('[') {
        collector.add_gap(format!(
            "go test ran none of the tests of {package}: {}.",
            outcome.rest.trim_matches(['[', ']'])
        ));
        return;
    }
    // For a package that passed, go prints only the result line, unless the binary's own `PASS` is there too.
    if !outcome.has_failed && !lines.iter().any(|line| line.text == "PASS") {
        return;
    }
    // Nothing marks the start of a package, so what comes before its first test may be another tool's.
    let (before, own) =
        lines.split_at(lines.iter().position(|line| is_test_line(line.text)).unwrap_or(lines.len()));
    if !own.is_empty() {
        collector.mark_possible_test_output(before);
    }
    collector.mark_test_output(own);
    let tests = Tests::read(own, collector);
    if tests.is_verbose {
        collector.add_tests_run(tests.passed + tests.failed.len());
    }
    if outcome.has_failed && !tests.has_finished {
        collector.add_gap(format!(
            "go test did not finish {package}: a test panicked, timed out or ended the process."
        ));
    } else if outcome.has_failed && tests.failed.is_empty() {
        collector.add_gap(format!("go test failed {package}, but no failing test could be read."));
    }
    tests.report(Some(package), collector);
}

fn is_test_line(text: &str) -> bool {
    ["=== RUN ", "panic: ", "fatal error: "].iter().any(|start| text.starts_with(start))
        || matches!(text, "PASS" | "FAIL" | RACE_RULER)
        || parse_result(text).is_some()
}

/// The race detector prints this above and below its report.
const RACE_RULER: &str = "==================";

/// Splits `--- FAIL: TestTotal (0.00s)` into the status and the name.
fn parse_result(text: &str) -> Option<(&str, &str)> {
    // A test's last print may lack its line ending.
    let (_, rest) = text.strip_suffix("s)")?.rsplit_once("--- ")?;
    let (status, rest) =
        rest.split_once(": ").filter(|(status, _)| matches!(*status, "PASS" | "FAIL" | "SKIP"))?;
    Some((status, rest.rsplit_once(" (")?.0))
}

/// A line that a test logged, or a frame of its panic.
#[derive(Clone, Copy)]
struct Log<'a> {
    place: Option<(&'a str, usize)>,
    message: &'a str,
}

/// What the tests of one package printed.
#[derive(Default)]
struct Tests<'a> {
    failed: Vec<(Line<'a>, &'a str)>,
    passed: usize,
    /// `t.Log` and `t.Error` look alike, and the last is most often the failure.
    last_logs: HashMap<&'a str, Log<'a>>,
    /// Whether `-v` was given. Passing tests are listed only then.
    is_verbose: bool,
    /// The test binary printed its own `FAIL` after the last test, so it ran them all.
    has_finished: bool,
}

impl<'a> Tests<'a> {
    fn read(lines: &[Line<'a>], collector: &mut Collector) -> Self {
        let mut tests = Self::default();
        // The test that owns each level of indentation: four spaces, eight spaces, and so on.
        let mut owners: Vec<&str> = Vec::new();
        let mut is_in_race = false;
        // A test may print a panic that it recovered from, and then the binary still closes.
        let closing = lines.iter().rposition(|line| matches!(line.text, "PASS" | "FAIL"));
        for (at, &line) in lines.iter().enumerate() {
            let (depth, text) = (indentation(line.text) / 4, line.text.trim_start());
            if let Some((status, name)) = parse_result(line.text) {
                owners.truncate(depth);
                owners.push(name);
                tests.has_finished = false;
                tests.passed += usize::from(status == "PASS");
                if status == "FAIL" {
                    tests.failed.push((line, name));
                }
            } else if let Some(event) = line.text.strip_prefix("=== ") {
                tests.is_verbose = true;
                owners = event.split_whitespace().skip(1).take(1).collect();
            } else if line.text.starts_with("panic: ") && closing.is_none_or(|closing| closing < at) {
                tests.read_panic(&lines[at..]);
                collector.consume_all(&lines[at..]);
                break;
            } else if line.text == RACE_RULER {
                is_in_race = !is_in_race;
            } else if depth > 0 {
                if let Some(owner) = owners.get(depth - 1).or(owners.last()) {
                    tests.add_log(owner, text, depth <= owners.len());
                }
            } else if line.text == "FAIL" {
                tests.has_finished = true;
            } else if !is_in_race && !is_closing_line(line.text) {
                continue;
            }
            collector.consume(line);
        }
        tests
    }

    fn add_log(&mut self, test: &'a str, text: &'a str, is_first_line: bool) {
        if is_first_line
            && let Some(place) = parse_located_message(text).filter(|place| place.file.ends_with(".go"))
        {
            // The testing package logs a data race itself.
            let own_place = Some((place.file, place.line)).filter(|(file, _)| *file != "testing.go");
            self.last_logs.insert(test, Log { place: own_place, message: place.message });
        } else if let Some(log) = self.last_logs.get_mut(test).filter(|log| log.message.is_empty())
            // testify starts its message on the next line, with the stack.
            && !text.starts_with("Error Trace:")
            && !text.starts_with('/')
        {
            log.message = text.trim_start_matches("Error:").trim_start();
        }
    }

    /// A panic follows the result of its test. A timeout lists the tests that were running.
    fn read_panic(&mut self, lines: &[Line<'a>]) {
        if lines[0].text.starts_with("panic: test timed out") {
            for &line in lines.iter().skip(2).take_while(|line| line.text.starts_with("\t\t")) {
                let name = line.text.trim_start().split(' ').next().unwrap_or_default();
                self.failed.push((line, name));
                self.last_logs.insert(name, Log { place: None, message: lines[0].text });
            }
        } else if let Some(&(result, name)) = self.failed.last()
            && result.index + 1 == lines[0].index
        {
            let place = lines.iter().find_map(|line| {
                let (file, rest) = line.text.strip_prefix('\t')?.rsplit_once(':')?;
                Some((file, number(rest.split(' ').next()?)?)).filter(|_| file.ends_with("_test.go"))
            });
            self.last_logs.insert(name, Log { place, message: lines[0].text });
        }
    }

    fn report(&self, package: Option<&str>, collector: &mut Collector) {
        let ancestors =
            |name: &'a str| name.match_indices('/').take(MAX_DEPTH).map(move |(at, _)| &name[..at]);
        let parents: HashSet<_> = self.failed.iter().flat_map(|(_, name)| ancestors(name)).collect();
        // `-count` runs a test several times.
        let mut seen = HashSet::new();
        for &(line, name) in &self.failed {
            let log = self.last_logs.get(name);
            // A test fails whenever a subtest does. Report it separately only if it logged something itself.
            if (parents.contains(name) && log.is_none()) || !seen.insert(name) {
                continue;
            }
            let place = log.and_then(|log| log.place);
            let message = log.map(|log| log.message).filter(|message| !message.is_empty());
            let diagnostic = Diagnostic {
                file: place.map(|(file, _)| file.to_owned()),
                line: place.map(|(_, line)| line),
                // Logs give a bare file name. The import path ends in the folder, after the module's name.
                folder: package.map(str::to_owned),
                message: message.unwrap_or("failed").to_owned(),
                test: Some(package.map_or_else(|| name.to_owned(), |package| format!("{package}.{name}"))),
                ..Diagnostic::default()
            };
            collector.report(line, diagnostic);
        }
    }
}

/// Bounds the work for a name with very many slashes.
const MAX_DEPTH: usize = 32;

fn is_closing_line(text: &str) -> bool {
    matches!(text, "PASS" | "exit status 1" | "testing: warning: no tests to run")
        || text.starts_with("coverage: ")
}
