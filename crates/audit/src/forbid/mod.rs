//! `forbid`: a regular expression that no line may match. In a run about changes, only added lines count.

mod added_lines;
mod files;

use std::collections::HashSet;

use bstr::{BStr, ByteSlice};
use ccaudit_diagnostics::MAX_FINDINGS;
use regex::Regex;

use crate::finding::SourceFile;
use crate::plan::Check;
use crate::text::sanitized;
use crate::{Context, Finding, Outcome, Skip, Verdict};
use added_lines::EarlierTexts;

const MAX_LISTED_ERRORS: usize = 10;
const MAX_QUOTED_BYTES: usize = 200;

/// Runs a `forbid` check. `must_stop` returns a reason when the search has to end. A failure includes findings on
/// unchanged lines, which [`without_unchanged_lines`] drops later.
pub(crate) fn search(
    pattern: &Regex,
    check: &Check,
    context: &Context,
    must_stop: &dyn Fn() -> Option<String>,
) -> Outcome {
    let (paths, hidden) = match (files::to_search(check, context), files::unreadable_paths(check, context)) {
        (Ok(paths), Ok(hidden)) => (paths, hidden),
        (Err(error), _) | (_, Err(error)) => {
            return Outcome::Error(format!("cannot list the files: {error}"));
        }
    };
    if paths.is_empty() && hidden.is_empty() && check.paths.is_some() && context.changes.is_none() {
        return Outcome::Skip(Skip::NoSuchFiles);
    }
    // A pattern keeps the caches of its searches, which take megabytes. A clone's are freed when this search ends.
    let pattern = &pattern.clone();
    let mut earlier = context.changes.map(|changes| EarlierTexts::new(changes, context.tree));
    let denied =
        |path| format!("cannot search `{path}`: permission denied; leave it out with `paths` or .gitignore");
    let (mut findings, mut errors) = (Vec::new(), Vec::from_iter(hidden.iter().map(denied)));
    for path in &paths {
        if let Some(cause) = must_stop() {
            return Outcome::Error(cause);
        }
        let found =
            in_file(pattern, path.as_bstr(), earlier.as_mut(), MAX_FINDINGS + 1 - findings.len(), context);
        match found {
            Ok(found) if findings.is_empty() => findings = found,
            Ok(found) => findings.extend(found),
            Err(error) => errors.push(format!("cannot search `{path}`: {error}")),
        }
        if findings.len() > MAX_FINDINGS {
            errors.insert(0, format!("the search ended after {MAX_FINDINGS} lines that match"));
            break;
        }
    }
    if errors.len() > MAX_LISTED_ERRORS {
        let more = errors.split_off(MAX_LISTED_ERRORS).len();
        errors.push(format!("and {more} more files"));
    }
    if findings.is_empty() && errors.is_empty() {
        return Outcome::Pass(Verdict::default());
    }
    // Unchanged lines use up the baseline's entries first. Otherwise an entry would hide a new copy of its line.
    findings.sort_by_key(|finding| !finding.is_on_unchanged_line);
    let lines = if context.changes.is_some() { "added line" } else { "line" };
    Outcome::Fail(Verdict {
        reason: Some(sanitized(&format!("No {lines} may match `{pattern}`"))),
        findings,
        failures: Some(errors),
        ..Verdict::default()
    })
}

/// Drops the findings on unchanged lines, after the baseline has been applied.
pub(crate) fn without_unchanged_lines(outcome: Outcome) -> Outcome {
    let Outcome::Fail(mut verdict) = outcome else { return outcome };
    verdict.findings.retain(|finding| !finding.is_on_unchanged_line);
    let errors: Vec<&str> = verdict.failures().collect();
    match (&verdict.findings[..], &errors[..]) {
        ([], []) => Outcome::Pass(Verdict { reason: None, ..verdict }),
        ([], _) => Outcome::Error(errors.join("\n")),
        _ => Outcome::Fail(verdict),
    }
}

fn in_file(
    pattern: &Regex,
    path: &BStr,
    earlier: Option<&mut EarlierTexts>,
    max_findings: usize,
    context: &Context,
) -> std::io::Result<Vec<Finding>> {
    let place = context.tree.top.join(path.to_path_lossy());
    let Some(text) = files::read(&place)? else { return Ok(Vec::new()) };
    let matching = text.lines().enumerate().filter(|(_, line)| pattern.is_match(line));
    let matching: Vec<usize> = matching.map(|(index, _)| index).take(max_findings).collect();
    if matching.is_empty() {
        return Ok(Vec::new());
    }
    files::check_size_for_findings(&text)?;
    let unchanged = earlier.map_or_else(HashSet::new, |earlier| earlier.unchanged(path, &text, &matching));
    let mut file = SourceFile::with_text(&place, &text, context)
        .ok_or_else(|| std::io::Error::other("it has no path from the project's root"))?;
    let finding = |index: usize| {
        let quote = file.shown(index).map(|line| excerpt(line, pattern));
        Finding {
            file: file.name.clone(),
            line: Some(index + 1),
            message: match quote.as_deref() {
                Some("") => "a forbidden line".to_owned(),
                Some(quote) => quote.to_owned(),
                None => "a forbidden line, which is not shown since it may hold credentials".to_owned(),
            },
            quote,
            tool: Some("forbid".to_owned()),
            source: Some(file.source(index)),
            is_on_secret: file.holds_secret(index),
            is_on_unchanged_line: unchanged.contains(&index),
            ..Finding::default()
        }
    };
    Ok(matching.into_iter().map(finding).collect())
}

/// The line itself or, if it is long, the part around the match.
fn excerpt(line: &str, pattern: &Regex) -> String {
    if line.len() <= MAX_QUOTED_BYTES {
        return line.to_owned();
    }
    let match_start = pattern.find(line).map_or(0, |found| found.start());
    let start = line.floor_char_boundary(match_start.saturating_sub(MAX_QUOTED_BYTES / 4));
    let end = line.floor_char_boundary(start + MAX_QUOTED_BYTES);
    let mark = |is_cut| if is_cut { "…" } else { "" };
    [mark(start > 0), &line[start..end], mark(end < line.len())].concat()
}
