//! Which entries a command is about.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde_json::Value;

use super::entry::{Entry, Stored};

/// These say where an entry belongs, and have filters of their own. A commit's subject would match all that
/// followed it.
const NOT_SEARCHED: [&str; 11] = [
    "timestamp",
    "session_name",
    "directory",
    "git",
    "event_type",
    "agent",
    "prompt_id",
    "agent_id",
    "tool_use_id",
    "id",
    "version",
];

/// An entry must meet all that is given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub text: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub agent: Option<&'static str>,
    /// The start of its id.
    pub session: Option<String>,
    /// An absolute path at or above the entry's folder, or some whole names within it. The same goes for `file`.
    pub project: Option<String>,
    pub file: Option<String>,
    pub branch: Option<String>,
    /// Any of these.
    pub types: Vec<String>,
    /// The start of any of these.
    pub ids: Vec<String>,
}

pub(super) struct Matcher<'a> {
    filter: &'a Filter,
    text: Option<Finder<'static>>,
    /// What the file of every match must hold, once folded. Looking for it is far cheaper than parsing.
    clues: Vec<Finder<'static>>,
}

impl Filter {
    pub(super) fn span(&self) -> RangeInclusive<Timestamp> {
        self.since.unwrap_or(Timestamp::MIN)..=self.until.unwrap_or(Timestamp::MAX)
    }

    pub(super) fn matcher(&self) -> Matcher<'_> {
        let finder = |text: &str| Finder::new(&folded(text.as_bytes())).into_owned();
        let sole_type = self.types.first().filter(|_| self.types.len() == 1);
        let wanted = [&self.text, &self.session, &self.project, &self.file, &self.branch].map(Option::as_ref);
        // JSON may spell these characters in another way.
        let plain_part = |text: &'_ String| {
            text.split(|it: char| it.is_control() || "\"\\/".contains(it))
                .max_by_key(|it| it.len())
                .map(finder)
        };
        Matcher {
            filter: self,
            text: self.text.as_deref().map(finder),
            clues: wanted.into_iter().chain([sole_type]).flatten().filter_map(plain_part).collect(),
        }
    }
}

impl Matcher<'_> {
    pub(super) fn pick(&self, stored: Stored) -> Result<Option<Entry>, String> {
        if !self.clues.is_empty() && stored.looks_whole() {
            let text = folded(stored.bytes);
            if self.clues.iter().any(|clue| clue.find(&text).is_none())
                && memchr::memmem::find(&text, br"\u").is_none()
            {
                return Ok(None);
            }
        }
        Ok(Some(stored.parse()?).filter(|entry| self.matches(entry)))
    }

    fn matches(&self, entry: &Entry) -> bool {
        let Filter { agent, session, project, file, branch, types, ids, .. } = self.filter;
        let record = &entry.record;
        let fields = entry.json.as_object().into_iter().flatten();
        let mut searched = fields.filter(|(key, _)| !NOT_SEARCHED.contains(&key.as_str()));
        agent.is_none_or(|wanted| record.agent_name() == Some(wanted))
            && session.as_ref().is_none_or(|start| record.session_name.starts_with(start))
            && project.as_ref().is_none_or(|wanted| is_within(&record.directory, wanted))
            && file.as_ref().is_none_or(|wanted| record.files().iter().any(|path| is_within(path, wanted)))
            && branch.as_ref().is_none_or(|wanted| record.branch() == Some(wanted))
            && (types.is_empty() || types.contains(&record.event_type))
            && (ids.is_empty() || ids.iter().any(|start| record.id.starts_with(start)))
            && self.text.as_ref().is_none_or(|text| searched.any(|(_, value)| holds(value, text)))
    }
}

fn is_within(path: &str, wanted: &str) -> bool {
    let [path, wanted] = [path, wanted].map(|it| {
        format!("{}/", ccaudit_sys::files::posix_form(it).replace('\\', "/").trim_end_matches('/'))
    });
    if wanted.starts_with('/') {
        path.starts_with(&wanted)
    } else {
        format!("/{path}").to_lowercase().contains(&format!("/{wanted}").to_lowercase())
    }
}

fn holds(value: &Value, text: &Finder) -> bool {
    match value {
        Value::String(string) => text.find(&folded(string.as_bytes())).is_some(),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.iter().any(|(key, it)| key != "sha256" && holds(it, text)),
        _ => false,
    }
}

/// Going by way of upper case makes `ß` equal `ss`, and `ς` equal `σ`.
fn folded(bytes: &[u8]) -> Vec<u8> {
    let (mut text, mut rest) = (Vec::with_capacity(bytes.len()), bytes);
    while let Some(start) = rest.chunks(32).position(|it| !it.is_ascii()).map(|chunk| chunk * 32) {
        let start = start + rest[start..].iter().take_while(|byte| byte.is_ascii()).count();
        let end = start + rest[start..].iter().take_while(|byte| !byte.is_ascii()).count();
        text.extend_from_slice(&rest[..start]);
        let letters = String::from_utf8_lossy(&rest[start..end]);
        let letters = letters
            .chars()
            .flat_map(char::to_lowercase)
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase);
        // The dot is what is left of a Turkish `İ`.
        letters
            .filter(|it| *it != '\u{307}')
            .for_each(|it| text.extend_from_slice(it.encode_utf8(&mut [0; 4]).as_bytes()));
        rest = &rest[end..];
    }
    text.extend_from_slice(rest);
    text.make_ascii_lowercase();
    text
}
