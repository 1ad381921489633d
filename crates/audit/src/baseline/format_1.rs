//! Compares a shell check's failure with a record of format 1.
//!
//! Format 1 counted every `file:line:` line of the output by its file and source line, whatever the line
//! was: an error, a note, or a step of a traceback. So the output is read that way once more, and those
//! lines are compared. A finding of today's readers is known if a known line stands at its place.

use std::collections::{HashMap, HashSet};

use ccaudit_diagnostics::{Diagnostic, MAX_FINDINGS};

use super::matcher::Matcher;
use crate::baseline_record::Identity;
use crate::finding::{PLAIN_FORMAT, verify_diagnostics};
use crate::plan::Check;
use crate::{Context, Finding, Verdict};

type Place = (String, Option<usize>);

/// The findings that format 1 sees in the output, without those that it could never have recorded.
pub(super) fn read(output: [&str; 2], check: &Check, context: &Context) -> Vec<Finding> {
    let mut diagnostics = Vec::new();
    for mut diagnostic in output.into_iter().flat_map(str::lines).filter_map(diagnostic).take(MAX_FINDINGS) {
        // Format 1 looked for a file in these two folders only.
        let name = diagnostic.file.take().unwrap_or_default();
        let paths = [&check.cwd, &context.tree.root].map(|folder| folder.join(&name));
        if let Some(path) = paths.iter().find(|path| path.is_file()) {
            diagnostic.file = Some(path.to_string_lossy().into_owned());
            diagnostics.push(diagnostic);
        }
    }
    let (mut findings, _) = verify_diagnostics(diagnostics, output, check, context);
    findings.retain(Finding::is_verified);
    findings
}

/// Takes the known findings out of the verdict.
pub(super) fn take_known(verdict: &mut Verdict, matcher: &mut Matcher) -> Vec<Finding> {
    let mut new_lines = std::mem::take(&mut verdict.remainder.format_1_findings);
    let known_lines = matcher.take_known(&mut new_lines, Identity::of_line);
    let mut unused: HashMap<Place, usize> = HashMap::new();
    for line in &known_lines {
        *unused.entry(place(line)).or_default() += 1;
    }

    // Errors come first, so that a new warning does not use up the known line of an error.
    verdict.findings.sort_by_key(|finding| finding.is_warning);
    let mut known: Vec<Finding> =
        verdict.findings.extract_if(.., |finding| use_one(unused.get_mut(&place(finding)))).collect();
    // Format 1 took a path from a subfolder for the root's file of that name, if there was one.
    let places: HashMap<&str, Place> = known_lines.iter().map(|line| (&*line.printed, place(line))).collect();
    let is_misplaced = |finding: &mut Finding| {
        use_one(places.get(finding.printed.trim()).and_then(|place| unused.get_mut(place)))
    };
    known.extend(verdict.findings.extract_if(.., is_misplaced));
    // Of all that tslint lists for a file, format 1 saw only the heading, which has the first one's place.
    let is_tslint = |finding: &Finding| finding.tool.as_deref() == Some("tslint");
    let headed: HashSet<String> =
        known.iter().filter(|finding| is_tslint(finding)).map(|finding| finding.file.clone()).collect();
    known.extend(
        verdict.findings.extract_if(.., |finding| is_tslint(finding) && headed.contains(&finding.file)),
    );
    // A test runner's summary may give only the file of a test, whose place stands in a traceback.
    for finding in &known {
        unused.remove(&place(finding));
    }
    let has_known_line = |finding: &mut Finding| {
        let is_in_file = |(file, _): &Place| finding.file.is_empty() || *file == finding.file;
        finding.test.is_some()
            && finding.line.is_none()
            && use_one(
                unused.iter_mut().find(|(place, left)| **left > 0 && is_in_file(place)).map(|(_, left)| left),
            )
    };
    known.extend(verdict.findings.extract_if(.., has_known_line));

    // Any new line failed the check under format 1. That still holds where a known finding stands, since
    // the record cannot tell which of the lines at that place is the old one.
    let known_places: HashSet<Place> =
        known.iter().filter(|finding| !finding.is_warning).map(place).collect();
    let new_places: HashSet<Place> = verdict.findings.iter().map(place).collect();
    new_lines.retain(|line| known_places.contains(&place(line)) && !new_places.contains(&place(line)));
    verdict.findings.append(&mut new_lines);
    known
}

/// Whether some finding is of a kind that format 1 could not record, and so may be older than the baseline.
pub(super) fn may_be_old(verdict: &Verdict) -> bool {
    let had_no_line = |finding: &Finding| finding.test.is_some() || diagnostic(&finding.printed).is_none();
    verdict.findings.iter().any(had_no_line)
}

/// Decrements a count, and returns whether it was above zero.
fn use_one(count: Option<&mut usize>) -> bool {
    let Some(count @ 1..) = count else { return false };
    *count -= 1;
    true
}

fn place(finding: &Finding) -> Place {
    (finding.file.clone(), finding.line)
}

/// Reads `file:line: message`, with or without a column. Stored baselines depend on exactly these rules.
fn diagnostic(printed: &str) -> Option<Diagnostic> {
    fn number(text: &str) -> Option<(usize, &str)> {
        let (digits, rest) = text.split_once(':')?;
        Some((digits.parse().ok().filter(|_| !digits.starts_with('+'))?, rest))
    }
    let printed = printed.trim();
    let (file, (line, rest)) = printed
        .match_indices(':')
        .take(3)
        .find_map(|(at, _)| Some((&printed[..at], number(&printed[at + 1..])?)))?;
    let message = number(rest).map_or(rest, |(_, after_column)| after_column).trim();
    (!file.is_empty()).then(|| Diagnostic {
        tool: PLAIN_FORMAT,
        file: Some(file.to_owned()),
        line: Some(line),
        message: message.to_owned(),
        printed: printed.to_owned(),
        ..Diagnostic::default()
    })
}
