//! Builds the report: one HTML page that holds its own data, style and code.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::entry::{Entry, shorten};
use super::sessions::{SessionCollector, SessionFact, SessionIds};
use super::{Damage, Filter, Observer};
use crate::entry::Details;
use crate::review::{Judgement, Session};
use crate::{Trail, name};

const MAX_ENTRIES: usize = 200_000;
const MAX_DATA_BYTES: usize = 80 << 20;
const MAX_TEXT_BYTES: usize = 4_000;
const MAX_FILES_IN_REVIEW: usize = 100;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 9] = [
    include_str!("model.js"),
    include_str!("dom.js"),
    include_str!("wording.js"),
    include_str!("search.js"),
    include_str!("filters.js"),
    include_str!("chart.js"),
    include_str!("review.js"),
    include_str!("views.js"),
    include_str!("main.js"),
];

pub struct Report {
    /// Each entry as JSON, newest first.
    entries: Vec<Box<str>>,
    /// Older matches that the page has no room for.
    pub omitted: usize,
    /// The sessions that have an entry on the page, each built from all of its entries.
    sessions: Vec<Session>,
    /// The sessions with a stop on the page, or all if no filter was given. The others get only their verdicts, so
    /// that the page holds nothing that its filters leave out.
    detailed_sessions: Option<HashSet<String>>,
}

impl Trail {
    pub fn report(&self, filter: &Filter, observer: &mut dyn Observer) -> io::Result<Report> {
        let (mut entries, mut omitted, mut bytes) = (Vec::new(), 0, 0);
        let (mut ids, mut with_stop, mut collector) =
            (SessionIds::default(), HashSet::new(), SessionCollector::default());
        let is_whole_trail = *filter == Filter::default();
        let render = |entry: Entry| (SessionFact::of(&entry), entry.name.clone(), entry_for_page(entry));
        self.search(filter, usize::MAX, observer, render, |(fact, name, entry)| {
            bytes += entry.len();
            let has_room = entries.len() < MAX_ENTRIES && bytes < MAX_DATA_BYTES;
            if has_room {
                entries.push(entry);
            } else {
                omitted += 1;
            }
            let Some(fact) = fact else { return ControlFlow::Continue(()) };
            if has_room {
                ids.add(fact.session.clone(), &name);
                if fact.is_stop() {
                    with_stop.insert(fact.session.clone());
                }
            }
            if is_whole_trail && ids.contains(&fact.session) {
                collector.add(fact);
            }
            ControlFlow::Continue(())
        })?;
        // A verdict from only the matching entries would be wrong.
        let sessions =
            if is_whole_trail { collector.into_sessions() } else { self.sessions(&ids, None, observer)? };
        Ok(Report { entries, omitted, sessions, detailed_sessions: (!is_whole_trail).then_some(with_stop) })
    }
}

impl Report {
    pub fn shown(&self) -> usize {
        self.entries.len()
    }

    /// `filters` says in words what the page is about, and `judge` gives a session its verdict.
    pub fn into_html(
        self,
        filters: &str,
        damages: &[Damage],
        mut judge: impl FnMut(&Session) -> Judgement,
    ) -> String {
        let is_detailed =
            |session: &Session| self.detailed_sessions.as_ref().is_none_or(|ids| ids.contains(&session.id));
        let reviews: Value = self
            .sessions
            .iter()
            .map(|session| review(session, &judge(session), is_detailed(session)))
            .collect();
        let damaged: Value =
            damages.iter().map(|damage| format!("{}: {}", damage.place, damage.cause)).collect();
        let facts = json!({ "generated": name::timestamp(Timestamp::now()), "filters": filters, "omitted": self.omitted, "damaged": damaged, "reviews": reviews });
        // The data goes in last, so that nothing in it is taken for a placeholder.
        let page = PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", &SCRIPTS.join("\n"));
        let (before, after) = page.split_once("/*DATA*/").unwrap_or_default();
        let mut html = format!("{before}{},\"entries\":[", json_for_script(&facts).trim_end_matches('}'));
        for (index, entry) in self.entries.into_iter().rev().enumerate() {
            html.extend([if index == 0 { "" } else { ",\n" }, &entry]);
        }
        html + "]}" + after
    }
}

fn review(session: &Session, judgement: &Judgement, is_detailed: bool) -> Value {
    let mut review = json!({
        "session": session.id,
        "verdict": judgement.verdict,
        "rank": judgement.verdict as usize,
        "reasons": judgement.reasons,
    });
    if is_detailed {
        let mut files = session.files.changes();
        review["file_count"] = files.len().saturating_add(session.files.unlisted()).into();
        files.truncate(MAX_FILES_IN_REVIEW);
        (review["last_message"], review["files"]) = (json!(session.last_message), json!(files));
    }
    ccaudit_secrets::redact_json(&mut review);
    shorten(&mut review, MAX_TEXT_BYTES);
    review
}

/// Only the keys that the page shows. A page gets passed around, so it is redacted even if the trail is not.
fn entry_for_page(mut entry: Entry) -> Box<str> {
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
        let pairs = ccaudit_agent::questions::pair_with_answers(&answer.tool_input, &reply).into_iter();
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
    json_for_script(&entry.json).into()
}

/// JSON with every `<` escaped, so that no text can end the `script` element around it.
fn json_for_script(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}
