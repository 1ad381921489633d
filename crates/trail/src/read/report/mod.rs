//! One HTML page that holds its own data, style and code.

use std::io;
use std::ops::ControlFlow;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::entry::Entry;
use super::{Damage, Filter, Observer};
use crate::entry::Details;
use crate::{Trail, name};

const MAX_ENTRIES: usize = 200_000;
const MAX_DATA_BYTES: usize = 80 << 20;
const MAX_TEXT_BYTES: usize = 4_000;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 8] = [
    include_str!("model.js"),
    include_str!("dom.js"),
    include_str!("wording.js"),
    include_str!("search.js"),
    include_str!("filters.js"),
    include_str!("chart.js"),
    include_str!("views.js"),
    include_str!("main.js"),
];

pub struct Report {
    /// As JSON, newest first.
    entries: Vec<Box<str>>,
    /// Older matches that the page has no room for.
    pub omitted: usize,
}

impl Trail {
    pub fn report(&self, filter: &Filter, observer: &mut dyn Observer) -> io::Result<Report> {
        let (mut report, mut bytes) = (Report { entries: Vec::new(), omitted: 0 }, 0);
        self.search(filter, usize::MAX, observer, slim, |entry| {
            bytes += entry.len();
            if report.entries.len() < MAX_ENTRIES && bytes < MAX_DATA_BYTES {
                report.entries.push(entry);
            } else {
                report.omitted += 1;
            }
            ControlFlow::Continue(())
        })?;
        Ok(report)
    }
}

impl Report {
    pub fn shown(&self) -> usize {
        self.entries.len()
    }

    /// `filters` says in words what the page is about.
    pub fn into_html(self, filters: &str, damages: &[Damage]) -> String {
        let damaged: Value = damages.iter().map(|it| format!("{}: {}", it.place, it.cause)).collect();
        let facts = json!({ "generated": name::timestamp(Timestamp::now()), "filters": filters, "omitted": self.omitted, "damaged": damaged });
        // The data goes in last, so that nothing in it is taken for a placeholder.
        let page = PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", &SCRIPTS.join("\n"));
        let (before, after) = page.split_once("/*DATA*/").unwrap_or_default();
        let mut html = format!("{before}{},\"entries\":[", embedded(&facts).trim_end_matches('}'));
        for (index, entry) in self.entries.into_iter().rev().enumerate() {
            html.extend([if index == 0 { "" } else { ",\n" }, &entry]);
        }
        html + "]}" + after
    }
}

/// A page gets passed around, so it is redacted whatever the trail holds.
fn slim(mut entry: Entry) -> Box<str> {
    let Entry { record, json, time, .. } = &mut entry;
    json["message"] = record.message_text().into();
    json["branch"] = record.branch().into();
    json["agent"] = record.agent_name().into();
    if record.timestamp.parse::<Timestamp>().is_err() {
        json["timestamp"] = name::timestamp(*time).into();
    }
    if let Details::ToolAnswer(answer) = &record.details {
        // A secret may be known only by the question before it, so this cannot wait until they are apart.
        let mut reply = record.message_text();
        ccaudit_secrets::redact_in_place(&mut reply);
        let pairs = ccaudit_agent::questions::with_answers(&answer.tool_input, &reply).into_iter();
        json["answers"] =
            pairs.map(|(question, answer)| json!({ "question": question, "answer": answer })).collect();
    }
    // An answer's message and `answers` already say what its input and response hold.
    let unshown: &[&str] = match record.details {
        Details::ToolUse(_) => &["git", "tool_response", "version"],
        _ => &["git", "tool_input", "tool_response", "version"],
    };
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|key, value| !value.is_null() && !unshown.contains(&key.as_str()));
    }
    entry.redact();
    entry.shorten(MAX_TEXT_BYTES);
    embedded(&entry.json).into()
}

/// With no `<`, it cannot end its `script` element.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}
