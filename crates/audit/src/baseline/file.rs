//! Reads and writes `baseline.json`.
//!
//! Each entry has a line of its own, and the lines are sorted, so the file diffs and merges well.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use ccaudit_config::{Fields, Key, LargeJson, Node, Problems, Reader, Shape};
use serde_json::{Value, json};

use crate::baseline_record::{BaselineTooLarge, MAX_BASELINE_MIB, Size};
use crate::baseline_record::{Identity, Record, keep_larger};
use crate::plan::MAX_CHECKS;

/// A check has only a few statuses. One whose status is not read fails, so nothing is excused by mistake.
const MAX_CHECK_ENTRIES: usize = 10 * MAX_CHECKS;
const VERSION: usize = 2;
const REMAKE: &str = "run `ccaudit baseline` again";

const KEYS: [Key; 4] = [
    Key::new("version", Shape::Count, "The version of the format."),
    Key::new("checks", Shape::List(&Shape::Object(&CHECK_KEYS)), "How each shell check ended."),
    Key::new("lines", Shape::List(&Shape::Object(&LINE_KEYS)), "The output that was no finding."),
    Key::new("findings", Shape::List(&Shape::Object(&FINDING_KEYS)), "What is known."),
];
const CHECK: Key = Key::new("check", Shape::Text, "The check's path from `.ccaudit/audits`.");
const CHECK_KEYS: [Key; 3] = [
    CHECK,
    Key::new("status", Shape::Count, "Its exit status."),
    Key::new("format", Shape::Count, "1 if its findings were carried over from a file of format 1."),
];
const LINE_KEYS: [Key; 3] = [
    CHECK,
    Key::new("text", Shape::Text, "The line, with its variable parts masked."),
    Key::new("faults", Shape::Count, "How many faults it told of."),
];
const FINDING_KEYS: [Key; 7] = [
    CHECK,
    Key::new("test", Shape::Text, "A failing test's name, with its parameters."),
    Key::new("file", Shape::Text, "From the project's root."),
    Key::new("source", Shape::Text, "The line, with its white space normalised."),
    Key::new("rule", Shape::Text, "The tool's code for the fault."),
    Key::new("message", Shape::Text, "The tool's words, with their variable parts masked."),
    Key::new("count", Shape::Count, "How often it was found."),
];

/// The record of each check, by the check's id.
pub(super) type Records = BTreeMap<String, Record>;

pub(super) fn read(path: &Path, problems: &mut Problems) -> Records {
    match LargeJson::read(path, MAX_BASELINE_MIB as u64) {
        Ok(json) => parse(&json, &mut Reader { source: &json.source, problems }).unwrap_or_default(),
        Err(problem) => {
            problems.add(problem);
            Records::new()
        }
    }
}

fn parse(json: &LargeJson, reader: &mut Reader) -> Option<Records> {
    let root = &json.root;
    if root.is_null() {
        reader.warn(root.at, "this baseline is empty, so every old finding counts as new", REMAKE);
    }
    let fields = reader.fields(root, &KEYS)?;
    let mut version = 1;
    if let Some(node) = fields.get("version") {
        version = reader.count(node)?;
        if version > VERSION {
            reader.error(node.at, "a newer ccaudit wrote this baseline", "upgrade ccaudit");
            return None;
        }
    }
    let entries = |key| fields.get(key).into_iter().flat_map(|list| json.items(list));
    let mut records = Records::new();
    let mut size = Size::default();
    let mut count_entry = |node: &Node, records: &Records, reader: &mut Reader| {
        size.entries += 1;
        if size.is_over_limit() {
            reader.error(node.at, BaselineTooLarge.to_string(), BaselineTooLarge::HINT);
            return None;
        }
        if records.len() > MAX_CHECKS {
            reader.error(node.at, format!("the baseline is over the limit of {MAX_CHECKS} checks"), REMAKE);
            return None;
        }
        Some(())
    };
    for node in entries("findings") {
        count_entry(&node, &records, reader)?;
        if let Some((check, identity, count)) = parse_finding(&node, reader) {
            let record = records.entry(check).or_default();
            record.is_format_1 = version < 2;
            keep_larger(&mut record.findings, [(identity, count)]);
        }
    }
    // A check with no findings has no record, so its statuses and lines are ignored.
    for node in entries("checks").take(MAX_CHECK_ENTRIES) {
        let Some(fields) = reader.fields(&node, &CHECK_KEYS) else { continue };
        let (status, format) = (exit_status(&fields, reader), count(&fields, "format", reader));
        match text(&fields, "check") {
            Some(check) if status.is_some() || format == Some(1) => {
                if let Some(record) = records.get_mut(&check) {
                    record.statuses.extend(status);
                    record.is_format_1 |= format == Some(1);
                }
            }
            _ => reader.error(node.at, "a check needs `check` and `status`", REMAKE),
        }
    }
    for node in entries("lines") {
        count_entry(&node, &records, reader)?;
        let Some(fields) = reader.fields(&node, &LINE_KEYS) else { continue };
        let Some((check, line)) = text(&fields, "check").zip(text(&fields, "text")) else {
            reader.error(node.at, "a line needs `check` and `text`", REMAKE);
            continue;
        };
        if let Some(record) = records.get_mut(&check) {
            keep_larger(&mut record.lines, [(line, count(&fields, "faults", reader).unwrap_or(0))]);
        }
    }
    Some(records)
}

fn parse_finding(node: &Node, reader: &mut Reader) -> Option<(String, Identity, usize)> {
    let fields = reader.fields(node, &FINDING_KEYS)?;
    let part = |key| fields.get(key).and_then(Node::as_str).map(Box::from);
    let identity = match (part("test"), part("file"), part("source")) {
        (Some(test), ..) => Some(Identity { test, ..Identity::default() }),
        (None, Some(file), Some(source)) => {
            let [rule, message] = ["rule", "message"].map(|key| part(key).unwrap_or_default());
            Some(Identity { file, source, rule, message, ..Identity::default() })
        }
        _ => None,
    };
    let Some((check, identity)) = text(&fields, "check").zip(identity) else {
        reader.error(node.at, "a finding needs `check`, `file` and `source`, or `check` and `test`", REMAKE);
        return None;
    };
    Some((check, identity, count(&fields, "count", reader).unwrap_or(1)))
}

fn text(fields: &Fields, key: &str) -> Option<String> {
    fields.get(key).and_then(Node::as_str).map(str::to_owned)
}

fn count(fields: &Fields, key: &str, reader: &mut Reader) -> Option<usize> {
    reader.count(fields.get(key)?)
}

/// On Windows, a status may be negative.
fn exit_status(fields: &Fields, reader: &mut Reader) -> Option<i32> {
    let node = fields.get("status")?;
    let status = node.as_str().and_then(|text| text.trim().parse().ok());
    status.or_else(|| reader.expected(node, "an exit status", REMAKE))
}

pub(super) fn render(records: &BTreeMap<&str, Cow<Record>>) -> Result<String, BaselineTooLarge> {
    let checks = records.iter().flat_map(|(check, record)| {
        let format = record.is_format_1.then(|| json!({ "check": check, "format": 1 }));
        format
            .into_iter()
            .chain(record.statuses.iter().map(move |status| json!({ "check": check, "status": status })))
    });
    let lines = records.iter().flat_map(|(check, record)| {
        record.lines.iter().map(|(text, faults)| line_entry(check, text, *faults))
    });
    let findings = records.iter().flat_map(|(check, record)| {
        record.findings.iter().map(|(identity, count)| finding_entry(check, identity, *count))
    });
    let mut text = format!("{{\n  \"version\": {VERSION}");
    append_list(&mut text, "checks", checks)?;
    append_list(&mut text, "lines", lines)?;
    append_list(&mut text, "findings", findings)?;
    text += "\n}\n";
    check_length(&text)?;
    Ok(text)
}

/// Each entry becomes JSON only as it is written, because thousands of JSON trees take hundreds of megabytes.
fn append_list(
    text: &mut String,
    key: &str,
    entries: impl Iterator<Item = Value>,
) -> Result<(), BaselineTooLarge> {
    let _ = write!(text, ",\n  \"{key}\": [");
    let mut is_empty = true;
    for entry in entries {
        let _ = write!(text, "{}\n    {entry}", if is_empty { "" } else { "," });
        is_empty = false;
        check_length(text)?;
    }
    text.push_str(if is_empty { "]" } else { "\n  ]" });
    Ok(())
}

fn check_length(text: &str) -> Result<(), BaselineTooLarge> {
    if text.len() > MAX_BASELINE_MIB << 20 { Err(BaselineTooLarge) } else { Ok(()) }
}

fn line_entry(check: &str, text: &str, faults: usize) -> Value {
    let mut entry = json!({ "check": check, "text": text });
    if faults > 0 {
        entry["faults"] = faults.into();
    }
    entry
}

fn finding_entry(check: &str, identity: &Identity, count: usize) -> Value {
    let mut entry = match &*identity.test {
        "" => json!({ "check": check, "file": identity.file, "source": identity.source }),
        test => json!({ "check": check, "test": test }),
    };
    for (key, text) in [("rule", &identity.rule), ("message", &identity.message)] {
        if !text.is_empty() {
            entry[key] = (**text).into();
        }
    }
    entry["count"] = count.into();
    entry
}
