//! Chooses the entries that a command is about.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde_json::Value;

use super::entry::{Entry, Stored};

/// The keys that a text search skips. Most have filters of their own, and a commit's subject under `git` would match
/// every entry after that commit.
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

/// An entry must meet every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub text: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub agent: Option<&'static str>,
    /// The start of a session's id.
    pub session: Option<String>,
    /// Spellings of a path, of which one must match. Each is an absolute path at or above the entry's folder, or some
    /// whole names within it. The same goes for `file`.
    pub project: Vec<String>,
    pub file: Vec<String>,
    pub branch: Option<String>,
    /// Event types, of which one must match.
    pub types: Vec<String>,
    /// Starts of ids, of which one must match.
    pub ids: Vec<String>,
}

pub(super) struct Matcher<'a> {
    filter: &'a Filter,
    text: Option<Finder<'static>>,
    /// Texts that every matching file contains, ignoring case. Looking for them is far cheaper than parsing.
    required_texts: Vec<Finder<'static>>,
}

impl Filter {
    pub(super) fn span(&self) -> RangeInclusive<Timestamp> {
        self.since.unwrap_or(Timestamp::MIN)..=self.until.unwrap_or(Timestamp::MAX)
    }

    pub(super) fn matcher(&self) -> Matcher<'_> {
        let finder = |text: &str| Finder::new(&fold_case(text.as_bytes())).into_owned();
        let sole_choices =
            [&self.project, &self.file, &self.types].map(|list| list.first().filter(|_| list.len() == 1));
        let wanted = [&self.text, &self.session, &self.branch].map(Option::as_ref);
        // JSON may escape quotes, slashes and control characters, so only the longest part without them counts.
        let plain_part = |text: &'_ String| {
            text.split(|letter: char| letter.is_control() || "\"\\/".contains(letter))
                .max_by_key(|part| part.len())
                .map(finder)
        };
        Matcher {
            filter: self,
            text: self.text.as_deref().map(finder),
            required_texts: wanted.into_iter().chain(sole_choices).flatten().filter_map(plain_part).collect(),
        }
    }
}

impl Matcher<'_> {
    /// The parsed entry, if it matches. An error says why it cannot be parsed.
    pub(super) fn pick(&self, stored: Stored) -> Result<Option<Entry>, String> {
        if self.can_rule_out(stored) {
            return Ok(None);
        }
        let entry = stored.parse()?;
        let is_match = self.matches_fields(&entry) && self.matches_text(&entry, stored);
        Ok(is_match.then_some(entry))
    }

    /// Whether the file's bytes show, without parsing, that it is no match. A `\u` escape could hide any character.
    fn can_rule_out(&self, stored: Stored) -> bool {
        if self.required_texts.is_empty() || stored.is_large() || !stored.looks_complete() {
            return false;
        }
        let text = fold_case(stored.bytes);
        self.required_texts.iter().any(|required| required.find(&text).is_none())
            && memchr::memmem::find(&text, br"\u").is_none()
    }

    fn matches_text(&self, entry: &Entry, stored: Stored) -> bool {
        let Some((finder, text)) = self.text.as_ref().zip(self.filter.text.as_ref()) else { return true };
        let fields = entry.json.as_object().into_iter().flatten();
        let mut searched = fields.filter(|(key, _)| !NOT_SEARCHED.contains(&key.as_str()));
        searched.any(|(_, value)| contains_text(value, finder))
            || stored.is_large() && json_contains_text(stored.bytes, text)
    }

    fn matches_fields(&self, entry: &Entry) -> bool {
        let Filter { agent, session, project, file, branch, types, ids, .. } = self.filter;
        let record = &entry.record;
        agent.is_none_or(|wanted| record.agent_name() == Some(wanted))
            && session.as_ref().is_none_or(|start| record.session_name.starts_with(start))
            && (project.is_empty() || is_within_any(&record.directory, project))
            && (file.is_empty() || record.files().iter().any(|path| is_within_any(path, file)))
            && branch.as_ref().is_none_or(|wanted| record.branch() == Some(wanted))
            && (types.is_empty() || types.contains(&record.event_type))
            && (ids.is_empty() || ids.iter().any(|start| record.id.starts_with(start)))
    }
}

fn is_within_any(path: &str, spellings: &[String]) -> bool {
    spellings.iter().any(|wanted| is_within(path, wanted))
}

/// Whether `path` is at or below an absolute `wanted`, or has a relative one among its folders and name.
fn is_within(path: &str, wanted: &str) -> bool {
    let [path, wanted] = [path, wanted].map(|path| {
        format!("{}/", ccaudit_sys::files::posix_form(path).replace('\\', "/").trim_end_matches('/'))
    });
    if wanted.starts_with('/') {
        path.starts_with(&wanted)
    } else {
        format!("/{path}").to_lowercase().contains(&format!("/{wanted}").to_lowercase())
    }
}

fn contains_text(value: &Value, text: &Finder) -> bool {
    match value {
        Value::String(string) => text.find(&fold_case(string.as_bytes())).is_some(),
        Value::Array(items) => items.iter().any(|item| contains_text(item, text)),
        Value::Object(fields) => {
            fields.iter().any(|(key, field)| key != "sha256" && contains_text(field, text))
        }
        _ => false,
    }
}

/// Searches the whole of a large entry, whose parsed texts were cut. It goes piece by piece to save memory.
fn json_contains_text(json: &[u8], text: &str) -> bool {
    const PIECE_BYTES: usize = 1 << 20;
    let quoted = Value::from(text).to_string();
    let escaped = fold_case(&quoted.as_bytes()[1..quoted.len() - 1]);
    let finder = Finder::new(&escaped);
    // Pieces overlap by more than a match can take up, in any letter case.
    let overlap = 4 * quoted.len();
    (0..json.len()).step_by(PIECE_BYTES).any(|start| {
        let piece = &json[start..json.len().min(start + PIECE_BYTES + overlap)];
        finder.find(&fold_case(piece)).is_some()
    })
}

/// Lower case for comparing. Going by way of upper case makes `ß` equal `ss`, and `ς` equal `σ`.
fn fold_case(bytes: &[u8]) -> Vec<u8> {
    let (mut text, mut rest) = (Vec::with_capacity(bytes.len()), bytes);
    while let Some(start) = rest.chunks(32).position(|chunk| !chunk.is_ascii()).map(|chunk| chunk * 32) {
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
        for letter in letters.filter(|letter| *letter != '\u{307}') {
            text.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
        rest = &rest[end..];
    }
    text.extend_from_slice(rest);
    text.make_ascii_lowercase();
    text
}
