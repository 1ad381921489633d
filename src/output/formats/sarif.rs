//! SARIF 2.1.0. A check is a rule, a failure is a result, and an error is a notification.

use ccaudit_audit::Outcome;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Results, level};

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn render(results: &Results) -> Value {
    let (mut rules, mut faults, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (check, conclusion)) in results.checks().enumerate() {
        let summary = check.description.as_ref().unwrap_or(&check.label);
        rules.push(json!({ "id": check.id, "name": check.label, "shortDescription": { "text": summary } }));
        let own_place = || (results.in_repository(&check.file), check.line.unwrap_or(1));
        match &conclusion.outcome {
            Outcome::Fail(verdict) => {
                for entry in results.entries(check, verdict) {
                    // Code scanning drops a result that has no place, so that stands at the check itself.
                    let place = entry.place.clone().unwrap_or_else(own_place);
                    let mut result = note(place, if entry.text.is_empty() { summary } else { &entry.text });
                    result["level"] = entry.level.into();
                    (result["ruleId"], result["ruleIndex"]) = (check.id.as_str().into(), index.into());
                    if let Some(finding) = entry.finding {
                        for (key, value) in [("rule", &finding.rule), ("test", &finding.test)] {
                            if let Some(value) = value {
                                result["properties"][key] = value.as_str().into();
                            }
                        }
                    }
                    faults.push(result);
                }
            }
            Outcome::Error(cause) => {
                let mut error = note(own_place(), cause);
                error["level"] = level(check.only_warns).into();
                error["associatedRule"] = json!({ "id": check.id, "index": index });
                errors.push(error);
            }
            _ => {}
        }
    }
    errors.extend(results.mistakes().map(|it| {
        note(
            (results.in_repository(&it.file), it.at.map_or(1, |at| at.line)),
            &format!("{}; {}", it.message, it.hint),
        )
    }));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "ccaudit", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "automationDetails": { "id": format!("ccaudit/{}/", results.audit) },
            "invocations": [{ "executionSuccessful": errors.iter().all(|it| it["level"] != "error"), "toolExecutionNotifications": errors }],
            "results": faults,
        }],
    })
}

fn note((file, line): (String, usize), text: &str) -> Value {
    let uri = utf8_percent_encode(&file, ESCAPED_IN_URI).to_string();
    // In a message, square brackets would make a link.
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({
        "level": "error",
        "message": { "text": text },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line } } }],
    })
}
