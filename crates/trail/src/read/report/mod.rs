//! Builds the report: one HTML page that holds its own data, style and code.

use std::collections::HashSet;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::entry::{Entry, shorten};
use super::sessions::{SessionCollector, SessionFact, SessionIds, Sessions};
use super::spool::{Slot, Spool};
use super::{Damage, Filter, Observer};
use crate::entry::Details;
use crate::review::{Judgement, Session};
use crate::{Trail, name};

const MAX_ENTRIES: usize = 200_000;
const MAX_DATA_BYTES: usize = 80 << 20;
const MAX_SESSIONS: usize = 50_000;
/// Real ids take under 100 bytes each. Unlike other texts, they cannot be shortened.
const MAX_SESSION_ID_BYTES: usize = 8 << 20;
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
    /// The JSON of the page's lists.
    spool: Spool,
    /// Newest first.
    entries: Vec<Slot>,
    /// Older matches that the page has no room for.
    pub omitted: usize,
    /// The sessions that have an entry on the page, each built from all of its entries.
    sessions: Sessions,
    reviews: Vec<Slot>,
    /// The sessions with a stop on the page, or all if no filter was given. The others get only their verdicts, so
    /// that the page holds nothing that its filters leave out.
    detailed_sessions: Option<HashSet<String>>,
}

impl Trail {
    pub fn report(
        &self,
        filter: &Filter,
        temp_dir: &Path,
        observer: &mut dyn Observer,
    ) -> io::Result<Report> {
        let (mut spool, mut entries, mut omitted) = (Spool::new(temp_dir), Vec::new(), 0);
        let (mut bytes, mut id_bytes) = (0, 0);
        let (mut ids, mut with_stop, mut collector) =
            (SessionIds::default(), HashSet::new(), SessionCollector::new(temp_dir));
        let is_whole_trail = *filter == Filter::default();
        let mut add = |(fact, name, entry): (Option<SessionFact>, String, Box<str>)| {
            let new_session = fact.as_ref().map(|fact| &fact.session).filter(|id| !ids.contains(id));
            bytes += entry.len();
            id_bytes += new_session.map_or(0, String::len);
            let has_room = omitted == 0
                && entries.len() < MAX_ENTRIES
                && bytes < MAX_DATA_BYTES
                && (new_session.is_none() || ids.count() < MAX_SESSIONS && id_bytes < MAX_SESSION_ID_BYTES);
            if has_room {
                entries.push(spool.add(entry.as_bytes())?);
            } else {
                omitted += 1;
            }
            let Some(fact) = fact else { return Ok(()) };
            if has_room {
                ids.add(fact.session.clone(), &name);
                if fact.is_stop {
                    with_stop.insert(fact.session.clone());
                }
            }
            if is_whole_trail && ids.contains(&fact.session) { collector.add(fact) } else { Ok(()) }
        };
        let render = |entry: Entry| (SessionFact::of(&entry), entry.name.clone(), entry_for_page(entry));
        let mut added = Ok(());
        self.search(filter, usize::MAX, observer, render, |rendered| {
            added = add(rendered);
            if added.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        added?;
        // A verdict from only the matching entries would be wrong.
        let sessions = if is_whole_trail {
            collector.into_sessions()
        } else {
            self.sessions(&ids, None, temp_dir, observer)?
        };
        let detailed_sessions = (!is_whole_trail).then_some(with_stop);
        Ok(Report { spool, entries, omitted, sessions, reviews: Vec::new(), detailed_sessions })
    }
}

impl Report {
    pub fn shown(&self) -> usize {
        self.entries.len()
    }

    /// Gives each session its verdict. This comes before [`Self::write_html`], because a half-written page in a
    /// project would count as a change since the project's last pass.
    pub fn add_reviews(&mut self, mut judge: impl FnMut(&Session) -> Judgement) -> io::Result<()> {
        for session in &mut self.sessions {
            let session = session?;
            let is_detailed = self.detailed_sessions.as_ref().is_none_or(|ids| ids.contains(&session.id));
            let review = json_for_script(&review(&session, &judge(&session), is_detailed));
            self.reviews.push(self.spool.add(review.as_bytes())?);
        }
        Ok(())
    }

    /// `filters` says in words what the page is about.
    pub fn write_html(mut self, file: impl Write, filters: &str, damages: &[Damage]) -> io::Result<()> {
        let generated = name::timestamp(Timestamp::now());
        let facts = json!({ "generated": generated, "filters": filters, "omitted": self.omitted });
        // The data goes in last, so that nothing in it is taken for a placeholder.
        let page = PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", &SCRIPTS.join("\n"));
        let (before, after) = page.split_once("/*DATA*/").unwrap_or_default();
        let mut file = io::BufWriter::with_capacity(1 << 20, file);
        write!(file, "{before}{}", json_for_script(&facts).trim_end_matches('}'))?;
        let mut damaged = Vec::new();
        for Damage { place, cause } in damages {
            damaged.push(self.spool.add(json_for_script(&format!("{place}: {cause}").into()).as_bytes())?);
        }
        self.entries.reverse();
        for (key, slots) in [("damaged", damaged), ("reviews", self.reviews), ("entries", self.entries)] {
            write!(file, ",\"{key}\":[")?;
            for (index, slot) in slots.into_iter().enumerate() {
                file.write_all(if index == 0 { b"" } else { b",\n" })?;
                file.write_all(&self.spool.read(slot)?)?;
            }
            file.write_all(b"]")?;
        }
        write!(file, "}}{after}")?;
        file.flush()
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
