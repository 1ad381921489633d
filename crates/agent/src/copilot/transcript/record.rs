//! One line of a transcript.

use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record {
    r#type: Value,
    pub(super) data: Value,
    agent_id: Value,
    timestamp: Value,
}

impl Record {
    pub(super) fn kind(&self) -> &str {
        self.r#type.as_str().unwrap_or_default()
    }

    /// The subagent in whose conversation this happened. Older releases only name the call that started it.
    pub(super) fn subagent(&self) -> Option<&str> {
        self.agent_id.as_str().or(self.text("parentToolCallId"))
    }

    pub(super) fn time(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(self.timestamp.as_str()?).ok()
    }

    /// A field of the record's data. `None` if it is empty.
    pub(super) fn text(&self, field: &str) -> Option<&str> {
        self.data[field].as_str().filter(|text| !text.is_empty())
    }
}
