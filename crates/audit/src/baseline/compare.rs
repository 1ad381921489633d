//! Decides whether a record accounts for all of a failure.

use std::collections::{BTreeMap, HashSet};

use super::format_1;
use super::matcher::{Matcher, take_where};
use super::renames::Renames;
use crate::baseline_record::{Identity, Record, stored_text};
use crate::verdict::OtherLine;
use crate::{Context, Finding, Outcome, Verdict};

/// pylint sets one bit of its exit status for each kind of message. The bits 1 and 32 mean that it could not run.
const PYLINT_MESSAGE_BITS: i32 = 0b1_1110;
const NEW_LINES: &str = "It printed lines that are not part of a finding and are not in the baseline:";
const ONLY_WARNINGS: &str = "Its only findings are warnings, which do not explain why it failed.";
const FORMAT_1_HINT: &str = "This check's baseline is of format 1, which knows only `file:line:` lines. \
    If all of this is old, a person can accept it with `ccaudit baseline`.";

/// Records a verdict. Returns `None` if it has no verified finding other than warnings.
pub(super) fn record_of(verdict: &Verdict) -> Option<Record> {
    let mut record = Record::default();
    let mut judged_lines = HashSet::new();
    let mut has_error = false;
    for finding in &verdict.findings {
        let Some(identity) = Identity::of(finding) else { continue };
        // A judge may report one line once or twice, so each line counts once.
        if verdict.is_from_shell() || judged_lines.insert((&finding.file, finding.line)) {
            *record.findings.entry(identity).or_default() += 1;
        }
        has_error |= !finding.is_warning;
    }
    record.statuses.extend(verdict.remainder.status);
    // Beside a finding in a file of credentials, a tool may quote the lines around it.
    let may_be_secret = verdict.findings.iter().any(|finding| finding.is_on_secret);
    for line in &verdict.remainder.lines {
        let faults = record.lines.entry(stored_text(&line.masked, may_be_secret)).or_default();
        *faults = faults.saturating_add(line.faults);
    }
    has_error.then_some(record)
}

/// The outcome of a failure while a baseline is being made: every finding that can be recorded counts as known.
pub(super) fn accept_all(mut verdict: Verdict) -> Outcome {
    verdict.record = record_of(&verdict);
    if verdict.record.is_none() {
        return Outcome::Fail(verdict);
    }
    let known = take_where(&mut verdict.findings, |finding| Identity::of(finding).is_some());
    // The lines have been recorded, so they are shown only if they may explain a gap.
    if verdict.remainder.gaps.is_empty() {
        verdict.remainder.lines.clear();
    }
    verdict.set_known(&known);
    pass_if_explained(verdict)
}

/// Takes the findings that `record` knows out of the verdict, and returns a pass if nothing else failed.
pub(super) fn compare(mut verdict: Verdict, record: &Record, context: &Context) -> Outcome {
    let mut matcher = Matcher::new(&record.findings, context);
    let known = if record.is_format_1 && verdict.is_from_shell() {
        format_1::take_known(&mut verdict, &mut matcher)
    } else {
        matcher.take_known(&mut verdict.findings, Identity::of)
    };

    if record.is_format_1 {
        // Format 1 recorded no other lines, so only a line that looks like a crash can count as new.
        verdict.remainder.lines.retain(|line| line.looks_like_crash);
    } else {
        drop_known_lines(&mut verdict.remainder.lines, record, &matcher.renames);
    }
    let has_new_errors = verdict.findings.iter().any(|finding| !finding.is_warning);
    // A new error may hide old findings, as a type error hides clippy's. Those are not fixed.
    let may_hide_known = has_new_errors && !verdict.cautions.is_empty();
    if known.is_empty() {
        let is_explained = !verdict.findings.is_empty() && verdict.remainder.gaps.is_empty();
        if (is_explained && !may_hide_known) || !verdict.is_from_shell() {
            verdict.fixed = matcher.count_fixed();
        }
        return Outcome::Fail(verdict);
    }
    if !has_new_errors && known.iter().all(|finding| finding.is_warning) {
        verdict.remainder.gaps.push(ONLY_WARNINGS.to_owned());
    }
    if !record.is_format_1
        && let Some(change) = status_change(&verdict, &known, record, has_new_errors)
    {
        verdict.remainder.gaps.push(change);
    }

    verdict.set_known(&known);
    if !verdict.remainder.lines.is_empty() {
        verdict.reason = Some(verdict.reason().into_iter().chain([NEW_LINES]).collect::<Vec<_>>().join("\n"));
    }
    // A tool that stopped early has not shown that the findings which it did not print are gone.
    if verdict.reason.is_none() && !may_hide_known {
        verdict.fixed = matcher.count_fixed();
    }
    if record.is_format_1 && verdict.is_from_shell() && format_1::may_be_old(&verdict) {
        verdict.hint = Some(FORMAT_1_HINT.to_owned());
    }
    pass_if_explained(verdict)
}

/// Returns a pass if only warnings are left, because the tool would not have failed for those.
fn pass_if_explained(mut verdict: Verdict) -> Outcome {
    if verdict.findings.iter().any(|finding| !finding.is_warning) || !verdict.unexplained().is_empty() {
        return Outcome::Fail(verdict);
    }
    verdict.findings = Vec::new();
    Outcome::Pass(Verdict { hint: None, ..verdict })
}

/// Removes the lines that the record has, unless they now count more failures than it recorded.
fn drop_known_lines(lines: &mut Vec<OtherLine>, record: &Record, renames: &Renames) {
    let mut faults_left: BTreeMap<&str, usize> =
        record.lines.iter().map(|(text, faults)| (&**text, *faults)).collect();
    lines.retain(|line| {
        let spellings =
            std::iter::once(line.masked.clone()).chain(renames.earlier_masked_texts(&line.masked));
        let mut stored = spellings.flat_map(|text| [stored_text(&text, false), stored_text(&text, true)]);
        let is_known = stored.any(|text| match faults_left.get_mut(&*text) {
            Some(left) if *left >= line.faults => {
                *left -= line.faults;
                true
            }
            _ => false,
        });
        !is_known
    });
}

/// Returns a message if the exit status differs from the recorded one, and the findings do not explain why.
fn status_change(
    verdict: &Verdict,
    known: &[Finding],
    record: &Record,
    has_new_errors: bool,
) -> Option<String> {
    let status = verdict.remainder.status?;
    let findings = || verdict.findings.iter().chain(known);
    let has_tool = |name: &str| findings().any(|finding| finding.tool.as_deref() == Some(name));
    // A status that counts findings wraps around at 256, or stops at 255.
    let counts = |status: i32, count: usize| [count % 256, count.min(255)].contains(&(status as usize));
    let recorded_count = record.findings.values().copied().fold(0, usize::saturating_add);
    let follows_from = |earlier: i32| {
        let is_pylint = has_tool("pylint")
            && status & !PYLINT_MESSAGE_BITS == 0
            && (has_new_errors || status & !earlier == 0);
        // tsc's choice between 1 and 2 depends on whether it had files to write.
        let is_tsc = has_tool("tsc") && [status, earlier].iter().all(|code| [1, 2].contains(code));
        let is_count = counts(earlier, recorded_count) && counts(status, findings().count());
        status == earlier || is_pylint || is_tsc || is_count
    };
    if record.statuses.iter().copied().any(follows_from) {
        return None;
    }
    Some(match record.statuses.first() {
        Some(earlier) => format!(
            "It exited with status {status}, but with {earlier} when the baseline was made, so this is another failure."
        ),
        None => format!("It exited with status {status}, and the baseline has no status for it."),
    })
}
