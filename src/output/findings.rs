//! Formats findings, and removes the lines of a check's output that only repeat them.

use std::collections::HashSet;

use ccaudit_audit::{Finding, Verdict};

use super::text::printable;

const MAX_LISTED_FINDINGS: usize = 200;

/// What is wrong, without the place: `F401 unused import`, or `test_login failed: 401 != 200`.
pub(super) fn description(finding: &Finding) -> String {
    let mut parts = Vec::new();
    if finding.is_warning {
        parts.push("warning:".to_owned());
    }
    if let Some(test) = &finding.test {
        parts.push(format!("{test} failed{}", if finding.message.is_empty() { "" } else { ":" }));
    }
    parts.extend(finding.rule.clone());
    parts.push(finding.message.clone());
    parts.join(" ").trim_end().to_owned()
}

/// The finding's location and description, safe to print.
pub(super) fn with_location(finding: &Finding) -> String {
    if finding.file.is_empty() && finding.tool.is_some() {
        return printable(&description(finding));
    }
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    let caveat = match finding.quote.as_deref().map(str::trim) {
        // A failing test is known by its name, wherever it is.
        _ if finding.is_verified() || finding.test.is_some() => String::new(),
        None | Some("") => " (unverified)".to_owned(),
        Some(quote) => format!(" (unverified: `{quote:.200}` is not in that file)"),
    };
    printable(&format!("{}{line}: {}{caveat}", finding.file, description(finding)))
}

/// The findings as lines for people: errors before warnings, up to a limit.
pub(super) fn listed(verdict: &Verdict) -> impl Iterator<Item = String> {
    let unlisted = verdict.findings.len().saturating_sub(MAX_LISTED_FINDINGS) + verdict.left_out.count;
    let more = Some(unlisted).filter(|count| *count > 0);
    most_important(verdict).map(with_location).chain(more.map(|count| format!("and {count} more")))
}

fn most_important(verdict: &Verdict) -> impl Iterator<Item = &Finding> {
    let of_kind =
        |is_warning| verdict.findings.iter().filter(move |finding| finding.is_warning == is_warning);
    of_kind(false).chain(of_kind(true)).take(MAX_LISTED_FINDINGS)
}

/// Whether the output opens with all of its findings, one to a line, so that a list would only repeat it.
pub(super) fn are_at_start_of_output(verdict: &Verdict) -> bool {
    let Some(output) = verdict.output() else { return false };
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    verdict.findings.iter().take(MAX_LISTED_FINDINGS).all(|finding| {
        let names_file = finding.printed.trim().trim_start_matches("./").starts_with(&finding.file);
        finding.test.is_none()
            && names_file
            && is_whole_line(finding)
            && lines.next() == Some(finding.printed.trim())
    })
}

/// The output without the lines that the list of findings repeats. A line that heads a block stays.
pub(super) fn rest_of_output(verdict: &Verdict) -> Option<String> {
    let repeated: HashSet<&str> = most_important(verdict)
        .filter(|finding| finding.test.is_none() && is_whole_line(finding))
        .map(|finding| finding.printed.trim())
        .collect();
    let mut lines = verdict.output()?.lines().peekable();
    let mut rest = String::new();
    while let Some(line) = lines.next() {
        let heads_block =
            lines.peek().is_some_and(|next| next.starts_with([' ', '\t']) && !repeated.contains(next.trim()));
        if heads_block || !repeated.contains(line.trim()) {
            rest.extend([line, "\n"]);
        }
    }
    Some(rest.trim_matches('\n').to_owned()).filter(|text| !text.trim().is_empty())
}

/// Whether the line that a finding was read from holds all of it: the file and the message.
fn is_whole_line(finding: &Finding) -> bool {
    let file_name = finding.file.rsplit('/').next().unwrap_or_default();
    finding.printed.contains(file_name) && finding.printed.contains(&finding.message)
}

/// Whether a finding is an entry of its own in the formats for CI.
pub(super) fn is_separate_entry(finding: &Finding) -> bool {
    finding.is_verified() || finding.test.is_some() || finding.rule.is_some()
}

/// The text of a failure that its separate entries do not cover.
pub(super) fn remainder(verdict: &Verdict) -> Option<String> {
    let has_entries =
        verdict.findings.iter().any(|finding| is_separate_entry(finding) && !finding.is_warning);
    let mut texts = Vec::new();
    if verdict.is_from_shell() && !verdict.lists_findings {
        texts.extend(verdict.reason().into_iter().chain(verdict.output()).map(printable));
    } else if !has_entries {
        texts.extend(verdict.output().or(verdict.reason()).map(printable));
    }
    let is_in_output =
        |finding: &Finding| !has_entries && verdict.lists_findings && !finding.printed.is_empty();
    let doubtful =
        verdict.findings.iter().filter(|finding| !is_separate_entry(finding) && !is_in_output(finding));
    texts.extend(doubtful.map(with_location));
    if verdict.left_out.count > 0 {
        texts.push(format!(
            "{} more findings are left out, because the run has too many.",
            verdict.left_out.count
        ));
    }
    texts.extend(verdict.failures().map(printable));
    match (texts.is_empty(), has_entries) {
        (true, true) => None,
        (true, false) => Some("The check gave no reason.".to_owned()),
        (false, _) => Some(texts.join("\n")),
    }
}
