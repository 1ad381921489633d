//! Reads every example under `tests/examples/TOOL/`, and compares the result with `CASE.expected`.
//!
//! An example is a tool's real output in `CASE.stdout`, `CASE.stderr` or both, or a report file in `CASE.report`.
//! `scripts/update-formats TOOL` writes one tool's `.expected` files, and `UPDATE=1 cargo test` writes them all.
//! Read what was written before you commit it.

mod limits;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{ParsedOutput, formats, read, read_report, read_with, registry};

struct Example {
    tool: String,
    /// The path of the example's files, without an extension.
    path: PathBuf,
}

impl Example {
    fn all() -> Vec<Self> {
        let list = |folder: &Path| -> BTreeSet<PathBuf> {
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path().with_extension("")).collect()
        };
        let mut examples = Vec::new();
        for folder in list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/examples")) {
            let tool = folder.file_name().unwrap().to_string_lossy();
            examples.extend(list(&folder).into_iter().map(|path| Self { tool: tool.to_string(), path }));
        }
        assert!(!examples.is_empty());
        examples
    }

    fn file(&self, extension: &str) -> Option<String> {
        let bytes = fs::read(self.path.with_extension(extension)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn streams(&self) -> (String, String) {
        (self.file("stdout").unwrap_or_default(), self.file("stderr").unwrap_or_default())
    }

    fn parsed(&self) -> ParsedOutput {
        let (stdout, stderr) = self.streams();
        self.file("report").map_or_else(|| read(&stdout, &stderr), |report| read_report(&report).unwrap())
    }
}

fn render(parsed: &ParsedOutput) -> String {
    let mut text = format!("tools: {}\n", parsed.tools.join(", "));
    if let Some(count) = parsed.tests_run {
        writeln!(text, "tests run: {count}").unwrap();
    }
    for diagnostic in &parsed.diagnostics {
        let level = if diagnostic.is_warning { "warning" } else { "error" };
        write!(text, "{level} from {}", diagnostic.tool).unwrap();
        let line = diagnostic.line.map(|line| line.to_string());
        let fields = [
            ("folder", &diagnostic.folder),
            ("file", &diagnostic.file),
            ("line", &line),
            ("rule", &diagnostic.rule),
            ("test", &diagnostic.test),
        ];
        for (name, value) in fields {
            if let Some(value) = value {
                write!(text, " | {name} {value}").unwrap();
            }
        }
        writeln!(text, "\n    {}", diagnostic.message.replace('\n', "\n    ")).unwrap();
    }
    for gap in &parsed.gaps {
        writeln!(text, "gap: {gap}").unwrap();
    }
    for caution in &parsed.cautions {
        writeln!(text, "caution: {caution}").unwrap();
    }
    for line in &parsed.other_lines {
        let kind = if line.may_be_test_output { "test output" } else { "other" };
        writeln!(text, "{kind}: {}", line.text).unwrap();
    }
    text
}

#[test]
fn every_example_is_read_as_expected() {
    let update = std::env::var("UPDATE").unwrap_or_default();
    let mut differences = String::new();
    for example in Example::all() {
        let actual = render(&example.parsed());
        if update == "1" || update == example.tool {
            fs::write(example.path.with_extension("expected"), &actual).unwrap();
        }
        let expected = example.file("expected").unwrap_or_default();
        if actual != expected {
            let path = example.path.display();
            writeln!(differences, "{path}\n--- expected\n{expected}--- actual\n{actual}").unwrap();
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn every_format_has_an_example_that_it_recognises() {
    let examples = Example::all();
    for format in formats::ALL {
        let folder = format.name.replace(' ', "-");
        let mut own = examples.iter().filter(|example| example.tool == folder);
        let is_recognised = own.any(|example| example.parsed().tools.contains(&format.name));
        assert!(
            is_recognised,
            "tests/examples/{folder}/ has no example that the format `{}` reads",
            format.name
        );
    }
}

#[test]
fn every_file_in_the_formats_folder_is_listed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/formats");
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let modules = names.filter(|name| name != "mod.rs" && !name.to_string_lossy().starts_with('.')).count();
    assert_eq!(modules, formats::ALL.len(), "run scripts/update-formats");
}

#[test]
fn runs_after_and_runs_before_name_formats_of_the_same_stage() {
    for format in formats::ALL {
        for name in format.runs_after.iter().chain(format.runs_before) {
            let is_valid = registry::find(name).is_some_and(|other| other.stage == format.stage);
            assert!(is_valid, "`{}` names `{name}`, which is no format of its stage", format.name);
        }
    }
}

/// If this fails, one of two formats misreads the other's lines. One must name the other in `runs_before` or
/// `runs_after`.
#[test]
fn the_order_of_formats_of_equal_rank_changes_nothing() {
    let sorted = |mut parsed: ParsedOutput| {
        parsed.tools.sort_unstable();
        parsed.gaps.sort();
        render(&parsed)
    };
    for example in Example::all() {
        let (stdout, stderr) = example.streams();
        let mut reversed = registry::formats_for(&stdout, &stderr);
        reversed.reverse();
        reversed.sort_by_key(|format| registry::rank(format));
        let expected = sorted(read(&stdout, &stderr));
        assert_eq!(sorted(read_with(&reversed, &stdout, &stderr)), expected, "{}", example.path.display());
    }
}

/// `UPDATE_DOCS=1` rewrites the table.
#[test]
fn the_manual_lists_every_format() {
    const HEADER: &str = "| Language | Tools whose default output is read |\n|---|---|\n";
    let mut rows: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for format in formats::ALL {
        let Some(language) = format.language else { continue };
        let commands = if format.commands.is_empty() { &[format.name] } else { format.commands };
        rows.entry(language).or_default().extend(commands.iter().map(|command| format!("`{command}`")));
    }
    let mut table = String::new();
    for (language, commands) in rows {
        writeln!(table, "| {language} | {} |", commands.join(", ")).unwrap();
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/findings.md");
    let manual = fs::read_to_string(path).unwrap();
    let (before, rest) = manual.split_once(HEADER).expect("docs/findings.md has a table of tools");
    let (listed, after) = rest.split_at(rest.find("\n\n").expect("a blank line ends the table") + 1);
    if listed != table && std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, [before, HEADER, &table, after].concat()).unwrap();
    } else {
        assert_eq!(listed, table, "docs/findings.md is out of date: run scripts/update-formats");
    }
}

#[test]
fn windows_line_endings_change_nothing() {
    for example in Example::all() {
        let (stdout, stderr) = example.streams();
        let parsed = read(&stdout.replace('\n', "\r\n"), &stderr.replace('\n', "\r\n"));
        assert_eq!(parsed, read(&stdout, &stderr), "{}", example.path.display());
    }
}

#[test]
fn output_that_is_cut_off_yields_no_more_tests_than_the_whole() {
    for example in Example::all() {
        let (stdout, stderr) = example.streams();
        let merged = stdout + &stderr;
        let whole = read(&merged, "").tests_run;
        for (end, _) in merged.match_indices('\n').step_by(7) {
            assert!(read(&merged[..end], "").tests_run <= whole, "{} at {end}", example.path.display());
        }
    }
}
