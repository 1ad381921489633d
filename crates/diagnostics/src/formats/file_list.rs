//! Bare names of source files, one to a line, as `prettier -l`, `gofmt -l` and `cargo fmt -- -l` print them.
//!
//! Such a list does not say who printed it or why, so it counts only when nothing else is left unexplained.

use super::{Format, Stage};
use crate::Diagnostic;
use crate::found::Found;
use crate::lines::Line;

pub(super) const FORMAT: Format = Format { name: "file list", stage: Stage::Plain, cues: &["."], read };

const EXTENSIONS: &[&str] = &[
    "go", "rs", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "json", "jsonc",
    "css", "scss", "less", "html", "md", "mdx", "yaml", "yml", "graphql",
];

fn read(lines: &[Line], found: &mut Found) {
    let rest = || lines.iter().filter(|line| !line.text.is_empty());
    if !rest().all(|line| is_source_file(line.text)) {
        return;
    }
    for &line in rest() {
        let message = "listed by the check".to_owned();
        found.report(line, Diagnostic { file: Some(line.text.to_owned()), message, ..Diagnostic::default() });
    }
}

fn is_source_file(text: &str) -> bool {
    // A name may hold blanks, but a sentence that ends in a name has one before its first slash.
    let first_part = text.split('/').next().unwrap_or_default();
    !first_part.contains(' ')
        && !text.contains(": ")
        && text.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}
