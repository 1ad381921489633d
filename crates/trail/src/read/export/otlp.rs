//! The few messages of the OpenTelemetry protocol that logs need. The tags are those of its `.proto` files.

use prost::{Message, Oneof};
use serde_json::Value;

#[derive(Message)]
struct Request {
    #[prost(message, repeated, tag = "1")]
    resource_logs: Vec<ResourceLogs>,
}

#[derive(Message)]
struct ResourceLogs {
    #[prost(message, optional, tag = "1")]
    resource: Option<Attributes>,
    #[prost(message, repeated, tag = "2")]
    scope_logs: Vec<ScopeLogs>,
}

/// Both a resource and a value that is a map have this form.
#[derive(Clone, PartialEq, Message)]
struct Attributes {
    #[prost(message, repeated, tag = "1")]
    values: Vec<KeyValue>,
}

#[derive(Message)]
struct ScopeLogs {
    #[prost(message, optional, tag = "1")]
    scope: Option<Scope>,
    #[prost(message, repeated, tag = "2")]
    log_records: Vec<Record>,
}

#[derive(Message)]
struct Scope {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    version: String,
}

#[derive(Clone, Message)]
pub(super) struct Record {
    #[prost(fixed64, tag = "1")]
    pub(super) time_unix_nano: u64,
    #[prost(int32, tag = "2")]
    pub(super) severity_number: i32,
    #[prost(string, tag = "3")]
    pub(super) severity_text: String,
    #[prost(message, optional, tag = "5")]
    pub(super) body: Option<AnyValue>,
    #[prost(message, repeated, tag = "6")]
    pub(super) attributes: Vec<KeyValue>,
    #[prost(fixed64, tag = "11")]
    pub(super) observed_time_unix_nano: u64,
    #[prost(string, tag = "12")]
    pub(super) event_name: String,
}

impl Record {
    /// The entry's id or the seal's hash.
    pub(super) fn id(&self) -> &str {
        let attribute = self.attributes.iter().find(|it| it.key == "log.record.uid");
        match attribute.and_then(|it| it.value.as_ref()?.content.as_ref()) {
            Some(Content::Text(id)) => id,
            _ => "",
        }
    }

    pub(super) fn is_seal(&self) -> bool {
        self.event_name == "ccaudit.seal"
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct KeyValue {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(message, optional, tag = "2")]
    value: Option<AnyValue>,
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct AnyValue {
    #[prost(oneof = "Content", tags = "1, 2, 3, 4, 5, 6")]
    content: Option<Content>,
}

#[derive(Clone, PartialEq, Oneof)]
enum Content {
    #[prost(string, tag = "1")]
    Text(String),
    #[prost(bool, tag = "2")]
    Flag(bool),
    #[prost(int64, tag = "3")]
    Integer(i64),
    #[prost(double, tag = "4")]
    Double(f64),
    #[prost(message, tag = "5")]
    List(List),
    #[prost(message, tag = "6")]
    Map(Attributes),
}

#[derive(Clone, PartialEq, Message)]
struct List {
    #[prost(message, repeated, tag = "1")]
    values: Vec<AnyValue>,
}

#[derive(Message)]
pub(super) struct Response {
    #[prost(message, optional, tag = "1")]
    pub(super) partial_success: Option<PartialSuccess>,
}

#[derive(Message)]
pub(super) struct PartialSuccess {
    #[prost(int64, tag = "1")]
    pub(super) rejected_log_records: i64,
    #[prost(string, tag = "2")]
    pub(super) error_message: String,
}

/// The body of a refusal.
#[derive(Message)]
pub(super) struct Status {
    #[prost(string, tag = "2")]
    pub(super) message: String,
}

/// Decoders limit how deep a message may be, and one such record would get its whole batch refused.
const MAX_DEPTH: usize = 8;

pub(super) fn request(resource: &[(String, String)], records: &[Record]) -> Vec<u8> {
    let resource = Attributes {
        values: resource.iter().map(|(key, value)| attribute(key, &value.as_str().into())).collect(),
    };
    let scope = Scope { name: "ccaudit".to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() };
    let scope_logs = vec![ScopeLogs { scope: Some(scope), log_records: records.to_vec() }];
    Request { resource_logs: vec![ResourceLogs { resource: Some(resource), scope_logs }] }.encode_to_vec()
}

pub(super) fn attribute(key: &str, value: &Value) -> KeyValue {
    KeyValue { key: key.to_owned(), value: Some(any(value, 0)) }
}

pub(super) fn any(value: &Value, depth: usize) -> AnyValue {
    let content = match value {
        Value::Null => None,
        Value::Bool(flag) => Some(Content::Flag(*flag)),
        Value::Number(number) => {
            number.as_i64().map(Content::Integer).or(number.as_f64().map(Content::Double))
        }
        Value::String(text) => Some(Content::Text(text.clone())),
        _ if depth == MAX_DEPTH => Some(Content::Text(value.to_string())),
        Value::Array(items) => {
            Some(Content::List(List { values: items.iter().map(|it| any(it, depth + 1)).collect() }))
        }
        Value::Object(fields) => {
            let values =
                fields.iter().map(|(key, it)| KeyValue { key: key.clone(), value: Some(any(it, depth + 1)) });
            Some(Content::Map(Attributes { values: values.collect() }))
        }
    };
    AnyValue { content }
}
