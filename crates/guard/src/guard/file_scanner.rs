//! Applies the secret and content rules to files on disk, for `guard scan`.

use std::cell::LazyCell;

use super::Guard;
use crate::analysis::is_generated;
use crate::code::may_be_dangerous;
use crate::content::{Format, as_analysed, format_of};
use crate::places::{Places, file_name};
use crate::response::Response;
use crate::rules::{DANGEROUS_CONTENT, SECRET_EXPOSED};
use crate::tools;
use crate::verdict::Verdict;

/// Scans files one after another. Use one for many files: it looks up the home and the agents' folders only once.
pub struct FileScanner<'a> {
    guard: Guard<'a>,
    places: Places<'a>,
}

/// What a scan has found in one file.
pub struct ScannedFile {
    /// A line number and a message for each secret and each piece of dangerous code.
    pub findings: Vec<(usize, String)>,
    pub coverage: Coverage,
}

/// How much of a file's code was checked for dangers. The search for secrets always covers the whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// The file is past the guard's limits.
    Partial,
    /// The same, for a bundle or other generated code, which the user cannot split.
    PartialOfGenerated,
}

impl<'a> FileScanner<'a> {
    pub fn new(guard: Guard<'a>) -> Self {
        Self { places: Places::new(guard.surroundings, guard.world), guard }
    }

    /// Finds the secrets and the dangerous code in a file.
    pub fn scan(&self, path: &str, text: &str) -> ScannedFile {
        let is_worth_reading = match format_of(path, text) {
            Some(Format::Code(language)) => !path.ends_with(".d.ts") && may_be_dangerous(language, text),
            // A git hook or a start-up file has no extension, but still runs.
            other => other.is_some() || !file_name(path).trim_start_matches('.').contains('.'),
        };
        let verdict = if is_worth_reading {
            self.guard.judge_effects_in(&self.places, |places| tools::content_effects(path, text, places))
        } else {
            Verdict::default()
        };
        let coverage = if !verdict.rules().contains(&"too-complex") {
            Coverage::Whole
        } else if is_generated(text) {
            Coverage::PartialOfGenerated
        } else {
            Coverage::Partial
        };
        let dangers = verdict.findings.into_iter().filter(|finding| finding.rule == DANGEROUS_CONTENT.id);
        let code = LazyCell::new(|| as_analysed(text));
        let line_ends = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
        let mut found: Vec<(usize, String)> = dangers
            .map(|finding| {
                (
                    1 + line_ends(&code.as_bytes()[..finding.offset.min(code.len())]),
                    format!("[{}] `{}` {}", finding.rule, finding.part, finding.effect),
                )
            })
            .collect();
        if self.guard.settings.response(&SECRET_EXPOSED, &self.guard.surroundings.cwd) != Response::Off {
            let (mut line, mut counted) = (1, 0);
            for secret in ccaudit_secrets::find(text.as_bytes()) {
                line += line_ends(&text.as_bytes()[counted..secret.range.start]);
                counted = secret.range.start;
                found.push((line, format!("[{}] holds a secret ({})", SECRET_EXPOSED.id, secret.kind)));
            }
        }
        ScannedFile { findings: found, coverage }
    }
}
