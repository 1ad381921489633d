//! Turns entries and seals into OpenTelemetry log records.

use jiff::Timestamp;
use opentelemetry_proto::tonic::common::v1::any_value;
use opentelemetry_proto::tonic::logs::v1::{LogRecord, SeverityNumber};
use prost::Message;
use serde_json::{Value, json};

use super::finder::FoundEntry;
use super::otlp::{any, attribute};
use crate::seal::{ListedEntry, Seal};

const MAX_RECORD_BYTES: usize = 1 << 20;
const MAX_TEXT_BYTES: usize = 200_000;

/// Keys that have a name in Claude Code's own telemetry, or in OpenTelemetry's conventions.
const STANDARD_NAMES: [(&str, &str); 3] =
    [("session_name", "session.id"), ("prompt_id", "prompt.id"), ("id", "log.record.uid")];

pub(super) fn of_entry(
    FoundEntry { mut entry, is_altered }: FoundEntry,
    listed: &ListedEntry,
    seal: u64,
) -> LogRecord {
    entry.redact();
    let is_truncated = entry.shorten(MAX_TEXT_BYTES);
    let needs_attention = is_altered || entry.record.details.needs_attention();
    let fields = entry
        .json
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !["message", "timestamp"].contains(&&***key));
    let mut attributes: Value = fields
        .map(|(key, value)| {
            let standard = STANDARD_NAMES.iter().find(|(own, _)| own == key);
            (standard.map_or_else(|| format!("ccaudit.{key}"), |(_, name)| (*name).to_owned()), value.clone())
        })
        .collect();
    attributes["ccaudit.sha256"] = listed.sha256.as_str().into();
    attributes["ccaudit.seal"] = seal.into();
    attributes["ccaudit.altered"] = is_altered.then_some(true).into();
    attributes["ccaudit.truncated"] = is_truncated.then_some(true).into();
    let build = |attributes: &Value| {
        record(
            &entry.record.event_type,
            entry.time,
            &entry.record.message_text(),
            needs_attention,
            attributes,
        )
    };
    let whole = build(&attributes);
    if whole.encoded_len() <= MAX_RECORD_BYTES {
        return whole;
    }
    if let Some(fields) = attributes.as_object_mut() {
        fields.retain(|_, value| !value.is_array() && !value.is_object());
    }
    attributes["ccaudit.truncated"] = true.into();
    build(&attributes)
}

pub(super) fn of_seal(seal: &Seal, hash: &str) -> LogRecord {
    let attributes = json!({
        "log.record.uid": hash,
        "ccaudit.seal": seal.number,
        "ccaudit.head": hash,
        "ccaudit.previous": seal.previous,
        "ccaudit.entries": seal.entries.len(),
        "ccaudit.forgotten": seal.forgotten.len(),
    });
    record(
        "seal",
        seal.timestamp.parse().unwrap_or_default(),
        &format!("seal {}: {hash}", seal.number),
        false,
        &attributes,
    )
}

/// The entry's id or the seal's hash.
pub(super) fn id(record: &LogRecord) -> &str {
    let attribute = record.attributes.iter().find(|attribute| attribute.key == "log.record.uid");
    match attribute.and_then(|attribute| attribute.value.as_ref()?.value.as_ref()) {
        Some(any_value::Value::StringValue(id)) => id,
        _ => "",
    }
}

pub(super) fn is_seal(record: &LogRecord) -> bool {
    record.event_name == "ccaudit.seal"
}

fn record(kind: &str, time: Timestamp, body: &str, needs_attention: bool, attributes: &Value) -> LogRecord {
    let (event_name, nanoseconds) =
        (format!("ccaudit.{kind}"), |time: Timestamp| u64::try_from(time.as_nanosecond()).unwrap_or(0));
    let (severity, severity_text) =
        if needs_attention { (SeverityNumber::Warn, "WARN") } else { (SeverityNumber::Info, "INFO") };
    let given = attributes.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let named = [attribute("event.name", &event_name.as_str().into())];
    LogRecord {
        time_unix_nano: nanoseconds(time),
        observed_time_unix_nano: nanoseconds(Timestamp::now()),
        severity_number: severity.into(),
        severity_text: severity_text.to_owned(),
        body: Some(any(&body.into(), 0)),
        attributes: named.into_iter().chain(given.map(|(key, value)| attribute(key, value))).collect(),
        event_name,
        ..Default::default()
    }
}
