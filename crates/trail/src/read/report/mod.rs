//! One HTML page that holds its own data, style and code.

use std::collections::HashSet;
use std::io;
use std::ops::ControlFlow;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::entry::{Entry, shorten};
use super::sessions::{Gatherer, SessionFact, SessionIds};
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
    /// As JSON, newest first.
    entries: Vec<Box<str>>,
    /// Older matches that the page has no room for.
    pub omitted: usize,
    /// Each of those that have an entry on the page, whole.
    sessions: Vec<Session>,
    /// The sessions with a stop on the page, or all if no filter was given. The others get only their verdicts, so
    /// that the page holds nothing that its filters leave out.
    told_in_full: Option<HashSet<String>>,
}

impl Trail {
    pub fn report(&self, filter: &Filter, observer: &mut dyn Observer) -> io::Result<Report> {
        let (mut entries, mut omitted, mut bytes) = (Vec::new(), 0, 0);
        let (mut ids, mut with_stop, mut gatherer) =
            (SessionIds::default(), HashSet::new(), Gatherer::default());
        let is_whole_trail = *filter == Filter::default();
        let render = |entry: Entry| (SessionFact::of(&entry), entry.name.clone(), slim(entry));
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
                with_stop.extend(fact.is_of_stop().then(|| fact.session.clone()));
            }
            if is_whole_trail && ids.contains(&fact.session) {
                gatherer.add(fact);
            }
            ControlFlow::Continue(())
        })?;
        // A verdict from only the matching entries would be wrong.
        let sessions =
            if is_whole_trail { gatherer.into_sessions() } else { self.sessions(&ids, None, observer)? };
        Ok(Report { entries, omitted, sessions, told_in_full: (!is_whole_trail).then_some(with_stop) })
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
        let is_in_full =
            |session: &Session| self.told_in_full.as_ref().is_none_or(|ids| ids.contains(&session.id));
        let reviews: Value = self.sessions.iter().map(|it| review(it, &judge(it), is_in_full(it))).collect();
        let damaged: Value = damages.iter().map(|it| format!("{}: {}", it.place, it.cause)).collect();
        let facts = json!({ "generated": name::timestamp(Timestamp::now()), "filters": filters, "omitted": self.omitted, "damaged": damaged, "reviews": reviews });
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

fn review(session: &Session, judgement: &Judgement, is_in_full: bool) -> Value {
    let mut review = json!({
        "session": session.id,
        "verdict": judgement.verdict,
        "rank": judgement.verdict as usize,
        "reasons": judgement.reasons,
    });
    if is_in_full {
        let mut files = session.files.changes();
        review["file_count"] = files.len().saturating_add(session.files.unlisted()).into();
        files.truncate(MAX_FILES_IN_REVIEW);
        (review["last_message"], review["files"]) = (json!(session.last_message), json!(files));
    }
    ccaudit_secrets::redact_json(&mut review);
    shorten(&mut review, MAX_TEXT_BYTES);
    review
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
    embedded(&entry.json).into()
}

/// With no `<`, it cannot end its `script` element.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}
