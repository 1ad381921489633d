//! Builds OpenTelemetry's log messages from JSON values.

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Content;
use opentelemetry_proto::tonic::common::v1::{
    AnyValue, ArrayValue, InstrumentationScope, KeyValue, KeyValueList,
};
use opentelemetry_proto::tonic::logs::v1::{LogRecord, ResourceLogs, ScopeLogs};
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::Message;
use serde_json::Value;

/// Decoders limit how deep a message may be, and one such record would get its whole batch refused.
const MAX_DEPTH: usize = 8;

/// The body of a refusal, `google.rpc.Status`, which `opentelemetry-proto` does not have.
#[derive(Message)]
pub(super) struct Status {
    #[prost(string, tag = "2")]
    pub(super) message: String,
}

pub(super) fn request(resource: &[(String, String)], records: &[LogRecord]) -> Vec<u8> {
    let resource = Resource {
        attributes: resource.iter().map(|(key, value)| attribute(key, &value.as_str().into())).collect(),
        ..Default::default()
    };
    let scope = InstrumentationScope {
        name: "ccaudit".to_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        ..Default::default()
    };
    let scope_logs =
        vec![ScopeLogs { scope: Some(scope), log_records: records.to_vec(), ..Default::default() }];
    let resource_logs = vec![ResourceLogs { resource: Some(resource), scope_logs, ..Default::default() }];
    ExportLogsServiceRequest { resource_logs }.encode_to_vec()
}

pub(super) fn attribute(key: &str, value: &Value) -> KeyValue {
    key_value(key, value, 0)
}

fn key_value(key: &str, value: &Value, depth: usize) -> KeyValue {
    KeyValue { key: key.to_owned(), value: Some(any(value, depth)), ..Default::default() }
}

pub(super) fn any(value: &Value, depth: usize) -> AnyValue {
    let content = match value {
        Value::Null => None,
        Value::Bool(flag) => Some(Content::BoolValue(*flag)),
        Value::Number(number) => {
            number.as_i64().map(Content::IntValue).or(number.as_f64().map(Content::DoubleValue))
        }
        Value::String(text) => Some(Content::StringValue(text.clone())),
        _ if depth == MAX_DEPTH => Some(Content::StringValue(value.to_string())),
        Value::Array(items) => Some(Content::ArrayValue(ArrayValue {
            values: items.iter().map(|item| any(item, depth + 1)).collect(),
        })),
        Value::Object(fields) => {
            let values = fields.iter().map(|(key, field)| key_value(key, field, depth + 1)).collect();
            Some(Content::KvlistValue(KeyValueList { values }))
        }
    };
    AnyValue { value: content }
}
