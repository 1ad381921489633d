//! Bare names of source files, one to a line, as `prettier -l`, `gofmt -l` and `cargo fmt -- -l` print them.
//!
//! Such a list does not say who printed it or why, so it counts only when nothing else is left unconsumed.

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

/// This format goes last, because it applies only if every remaining line is a file's name.
pub(super) const FORMAT: Format = Format {
    name: "file list",
    stage: Stage::Plain,
    markers: &["."],
    read,
    runs_after: &["plain"],
    language: None,
    ..Format::DEFAULT
};

const EXTENSIONS: &[&str] = &[
    "go", "rs", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "json", "jsonc",
    "css", "scss", "less", "html", "md", "mdx", "yaml", "yml", "graphql",
];

fn read(lines: &[Line], collector: &mut Collector) {
    let rest = || lines.iter().filter(|line| !line.text.is_empty());
    if !rest().all(|line| is_source_file(line.text)) {
        return;
    }
    for &line in rest() {
        let message = "listed by the check".to_owned();
        collector
            .report(line, Diagnostic { file: Some(line.text.to_owned()), message, ..Diagnostic::default() });
    }
}

fn is_source_file(text: &str) -> bool {
    // A name may hold spaces, but a sentence that ends in a name has one before its first slash.
    let first_part = text.split('/').next().unwrap_or_default();
    !first_part.contains(' ')
        && !text.contains(": ")
        && text.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}
