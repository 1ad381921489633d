//! The form of a judge's answer, and what it means.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::finding::{Finding, Verifier};
use crate::outcome::{Outcome, Verdict, with_output};
use crate::plan::Check;

pub(super) fn schema() -> Value {
    let text = |about: &str| json!({ "type": "string", "description": about });
    json!({
        "type": "object",
        "properties": {
            "passed": { "type": "boolean", "description": "True only if the check is met in full." },
            "reason": text("Why, in a sentence or two."),
            "findings": {
                "type": "array",
                "description": "One item for each violation that stands in a file. Empty when passed is true.",
                "items": {
                    "type": "object",
                    "properties": {
                        "file": text("The file's path."),
                        "line": { "type": "integer", "minimum": 0 },
                        "quote": text("The offending line, copied exactly. It is looked for in the file."),
                        "message": text("What is wrong there."),
                    },
                    "required": ["file", "message"],
                },
            },
            "failures": {
                "type": "array",
                "items": { "type": "string" },
                "description": "One item for each violation that is not among the findings. Empty when passed is true.",
            },
            "hint": text("How to put it right."),
        },
        "required": ["passed"],
    })
}

/// The schema that one judge is given. Its answer may still use all of [`schema`].
pub(super) fn schema_for(check: &Check) -> Value {
    let mut schema = schema();
    if !check.has_findings_in_files() {
        schema["properties"]["failures"]["description"] = "One item for each violation.".into();
        if let Some(properties) = schema["properties"].as_object_mut() {
            properties.remove("findings");
        }
    }
    schema
}

#[derive(Deserialize)]
struct Judgement {
    passed: bool,
    reason: Option<String>,
    findings: Option<Vec<Finding>>,
    failures: Option<Vec<String>>,
    hint: Option<String>,
}

pub(super) fn outcome(answer: &Value, mut verifier: Verifier) -> Outcome {
    let Judgement { passed, reason, findings, failures, hint } = match Judgement::deserialize(answer) {
        Ok(judgement) => judgement,
        Err(error) => return Outcome::Error(format!("the judge's verdict is malformed: {error}")),
    };
    let mut verdict =
        Verdict { reason, failures, hint, findings: findings.unwrap_or_default(), ..Verdict::default() };
    for finding in &mut verdict.findings {
        verifier.verify(finding);
    }
    let violations: Vec<&str> =
        verdict.failures().chain(verdict.findings.iter().map(|finding| &*finding.message)).collect();
    match passed {
        true if violations.is_empty() => Outcome::Pass(verdict),
        true => Outcome::Error(with_output(
            "the judge contradicted itself: it said `passed: true` and listed failures:",
            &violations,
        )),
        false => Outcome::Fail(verdict),
    }
}
