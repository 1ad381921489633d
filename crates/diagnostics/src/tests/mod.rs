//! Reads every example under `tests/examples/TOOL/`, and compares the reading with `CASE.expected`.
//!
//! An example is a tool's real output in `CASE.stdout`, `CASE.stderr` or both, or a report file in
//! `CASE.report`. `UPDATE=1 cargo test` writes the expected readings, and `UPDATE=TOOL` those of one tool.
//! Read what it wrote before you commit it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{ParsedOutput, formats, read, read_report};

struct Example {
    tool: String,
    /// Without an extension.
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
        examples
    }

    fn file(&self, extension: &str) -> Option<String> {
        let bytes = fs::read(self.path.with_extension(extension)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn streams(&self) -> (String, String) {
        (self.file("stdout").unwrap_or_default(), self.file("stderr").unwrap_or_default())
    }

    fn reading(&self) -> ParsedOutput {
        let (stdout, stderr) = self.streams();
        self.file("report").map_or_else(|| read(&stdout, &stderr), |report| read_report(&report).unwrap())
    }
}

fn render(reading: &ParsedOutput) -> String {
    let mut text = format!("tools: {}\n", reading.tools.join(", "));
    if let Some(count) = reading.tests_run {
        writeln!(text, "tests run: {count}").unwrap();
    }
    for diagnostic in &reading.diagnostics {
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
    for gap in &reading.gaps {
        writeln!(text, "gap: {gap}").unwrap();
    }
    for caution in &reading.cautions {
        writeln!(text, "caution: {caution}").unwrap();
    }
    for line in &reading.other_lines {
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
        let actual = render(&example.reading());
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
    for format in formats::in_stages() {
        let mut own = examples.iter().filter(|example| example.tool == format.name.replace(' ', "-"));
        assert!(own.any(|example| example.reading().tools.contains(&format.name)), "{}", format.name);
    }
}

#[test]
fn windows_line_endings_change_nothing() {
    for example in Example::all() {
        let (stdout, stderr) = example.streams();
        let reading = read(&stdout.replace('\n', "\r\n"), &stderr.replace('\n', "\r\n"));
        assert_eq!(reading, read(&stdout, &stderr), "{}", example.path.display());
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
