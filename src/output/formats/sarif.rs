//! SARIF 2.1.0, as GitHub's code scanning takes it. A check is a rule, a failure is a result, and an error is a
//! notification.

use std::path::Path;

use ccaudit_audit::{Check, Outcome, keep_ends};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Entry, Results, level};
use crate::output::audit_changes;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// GitHub rejects a file whose run has more.
const MAX_RESULTS: usize = 25_000;
const MAX_MESSAGE_BYTES: usize = 4_000;
/// GitHub's limits are 255 characters for a rule's name, and 1,024 for a description.
const MAX_NAME_BYTES: usize = 240;
const MAX_DESCRIPTION_BYTES: usize = 1_000;

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    automation_details: Value,
    invocations: Value,
    properties: Value,
    results: Vec<SarifResult<'a>>,
}

/// One result. It is converted to JSON only while it is written, because thousands of JSON trees would take hundreds
/// of megabytes.
struct SarifResult<'a> {
    check: &'a Check,
    rule_index: usize,
    /// Its position among its check's results.
    rank: usize,
    place: (String, usize),
    entry: Entry<'a>,
}

impl Serialize for SarifResult<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = if self.entry.text.is_empty() { summary(self.check) } else { &self.entry.text };
        let mut result = message_object(self.entry.level, Some(&self.place), text);
        (result["ruleId"], result["ruleIndex"]) = (self.check.id.as_str().into(), self.rule_index.into());
        if let Some(finding) = self.entry.finding {
            for (key, value) in [("rule", &finding.rule), ("test", &finding.test)] {
                if let Some(value) = value {
                    result["properties"][key] = value.as_str().into();
                }
            }
        }
        result.serialize(serializer)
    }
}

pub(super) fn document<'a>(results: &'a Results) -> impl Serialize + 'a {
    let mut sarif_results = sarif_results(results);
    let verdicts = results.checks().filter_map(|(_, result)| result.outcome.verdict());
    let left_out =
        keep_within_limit(&mut sarif_results) + verdicts.map(|verdict| verdict.left_out.count).sum::<usize>();
    let mut notifications = errors(results);
    // GitHub discards the results of an unsuccessful run, so a run with results counts as successful. A run with only
    // errors is unsuccessful, which keeps GitHub from closing old alerts.
    let is_successful = !sarif_results.is_empty()
        || notifications.iter().all(|notification| notification["level"] != "error");
    if left_out > 0 {
        let text = format!("{left_out} more results are left out, since GitHub takes at most {MAX_RESULTS}");
        notifications.push(message_object("warning", None, &text));
    }
    notifications.extend(
        audit_changes::sentence(results.changed_audit_files)
            .map(|text| message_object("warning", None, &text)),
    );
    let rules: Value = results.checks().map(|(check, _)| rule(check)).collect();
    let run = Run {
        tool: json!({ "driver": { "name": "ccaudit", "version": env!("CARGO_PKG_VERSION"), "rules": rules } }),
        // An upload replaces the alerts of its category, which is all before the last `/`.
        automation_details: json!({ "id": format!("ccaudit/{}{}/", results.tree.root_prefix(), results.audit) }),
        invocations: json!([{ "executionSuccessful": is_successful, "toolExecutionNotifications": notifications }]),
        properties: json!({ "auditFilesChanged": results.changed_audit_files, "resultsLeftOut": left_out }),
        results: sarif_results,
    };
    Log { schema: SCHEMA, version: "2.1.0", runs: [run] }
}

fn sarif_results<'a>(results: &'a Results) -> Vec<SarifResult<'a>> {
    let mut sarif_results = Vec::new();
    for (rule_index, (check, result)) in results.checks().enumerate() {
        let Outcome::Fail(verdict) = &result.outcome else { continue };
        // Code scanning drops a result without a location, so such a result points at the check's own file.
        let own_place = place_of(results, &check.file, check.line);
        for (rank, mut entry) in results.entries(check, verdict).into_iter().enumerate() {
            let place = entry.place.take().unwrap_or_else(|| own_place.clone());
            sarif_results.push(SarifResult { check, rule_index, rank, place, entry });
        }
    }
    sarif_results
}

/// Errors are kept before warnings, and one noisy check does not crowd out another. Returns how many were dropped.
fn keep_within_limit(sarif_results: &mut Vec<SarifResult>) -> usize {
    let excess = sarif_results.len().saturating_sub(MAX_RESULTS);
    if excess > 0 {
        sarif_results
            .sort_unstable_by_key(|result| (result.entry.level != "error", result.rank, result.rule_index));
        sarif_results.truncate(MAX_RESULTS);
        sarif_results.sort_unstable_by_key(|result| (result.rule_index, result.rank));
    }
    excess
}

fn errors(results: &Results) -> Vec<Value> {
    let mut errors = Vec::new();
    for (index, (check, result)) in results.checks().enumerate() {
        if let Outcome::Error(cause) = &result.outcome {
            let mut error = message_object(
                level(check.only_warns),
                Some(&place_of(results, &check.file, check.line)),
                cause,
            );
            error["associatedRule"] = json!({ "id": check.id, "index": index });
            errors.push(error);
        }
    }
    for mistake in results.mistakes() {
        let place = place_of(results, &mistake.file, mistake.at.map(|at| at.line));
        errors.push(message_object("error", Some(&place), &format!("{}; {}", mistake.message, mistake.hint)));
    }
    errors
}

/// For a file outside the repository, which GitHub cannot show, the audit's own `audit.yaml` stands in.
fn place_of(results: &Results, file: &Path, line: Option<usize>) -> (String, usize) {
    let manifest = || format!("{}.ccaudit/audits/{}/audit.yaml", results.tree.root_prefix(), results.audit);
    results.behind_links(file).map_or_else(|| (manifest(), 1), |file| (file, line.unwrap_or(1)))
}

fn summary(check: &Check) -> &str {
    check.description.as_ref().filter(|text| !text.is_empty()).unwrap_or(&check.label)
}

fn rule(check: &Check) -> Value {
    let description = shortened(&with_doubled_braces(summary(check)), MAX_DESCRIPTION_BYTES);
    let usual_help = || format!("Repair what the check `{}` reports, and run the audit again.", check.label);
    let help = check.hint.clone().filter(|hint| !hint.trim().is_empty()).unwrap_or_else(usual_help);
    json!({
        "id": check.id,
        "name": shortened(&check.label, MAX_NAME_BYTES),
        "shortDescription": { "text": description },
        "fullDescription": { "text": description },
        "help": { "text": with_doubled_braces(&help) },
    })
}

fn message_object(level: &str, place: Option<&(String, usize)>, text: &str) -> Value {
    // In a message, square brackets would make a link.
    let text =
        shortened(text, MAX_MESSAGE_BYTES).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    let mut message_object = json!({ "level": level, "message": { "text": with_doubled_braces(&text) } });
    if let Some((file, line)) = place {
        let uri = utf8_percent_encode(file, ESCAPED_IN_URI).to_string();
        let region = json!({ "startLine": line.max(&1) });
        message_object["locations"] =
            json!([{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }]);
    }
    message_object
}

/// A single brace would open a placeholder.
fn with_doubled_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn shortened(text: &str, max_bytes: usize) -> String {
    keep_ends(text.to_owned(), max_bytes, |_| " … ".to_owned())
}
