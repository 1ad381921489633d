//! GNU ld, as gcc and clang run it.
//!
//! ```text
//! link.c:(.text+0x5): undefined reference to `absent'
//! collect2: error: ld returned 1 exit status
//! ```

use crate::Diagnostic;
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;

/// Other compilers, such as rustc, quote the linker within their own errors, and go first.
pub(super) const FORMAT: Format = Format { name: "ld", stage: Stage::Generic, cues: FAILURES, read };

const FAILURES: &[&str] = &["error: ld returned ", "error: linker command failed "];

fn read(lines: &[Line], found: &mut Found) {
    let mut has_cause = false;
    for &line in lines {
        let text = line.text;
        let is_linkers =
            text.split_once(": ").is_some_and(|(program, _)| program == "ld" || program.ends_with("/ld"));
        if let Some((rule, message)) = parse_symbol_error(text) {
            let rule = Some(rule.to_owned());
            found.report(line, Diagnostic { rule, message: message.to_owned(), ..Diagnostic::default() });
            has_cause = true;
        } else if is_linkers
            && (text.ends_with("':") || text.contains("warning: ") || text.contains("NOTE: "))
        {
            found.explain(line);
        } else if is_linkers {
            found.unplaced_error(line);
        } else if FAILURES.iter().any(|failure| text.contains(failure)) {
            if !has_cause {
                found.unplaced_error(line);
            }
            found.explain(line);
            has_cause = false;
        }
    }
}

/// The place is left out: it is an offset in an object file, which often has a temporary name.
fn parse_symbol_error(text: &str) -> Option<(&'static str, &str)> {
    [("undefined-reference", "undefined reference to "), ("multiple-definition", "multiple definition of ")]
        .into_iter()
        .find_map(|(rule, start)| Some((rule, text[text.find(start)?..].split(';').next()?)))
}
