//! Reads the few fields that place a record in the conversation. This is done for the whole file before its first
//! entry can be shown, so the usual records are searched and not parsed.

use memchr::memmem::Finder;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Links<'a> {
    r#type: &'a str,
    pub(super) uuid: Option<&'a str>,
    #[serde(borrow)]
    pub(super) parent_uuid: Parent<'a>,
    pub(super) logical_parent_uuid: Option<&'a str>,
    pub(super) subtype: Option<&'a str>,
    pub(super) is_sidechain: Option<bool>,
    pub(super) is_compact_summary: Option<bool>,
    #[serde(borrow)]
    pub(super) compact_metadata: Option<Compaction<'a>>,
    #[serde(borrow)]
    attachment: Option<Typed<'a>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(from = "Option<&'a str>", bound(deserialize = "'de: 'a"))]
pub(super) enum Parent<'a> {
    #[default]
    Unstated,
    /// The record starts a conversation.
    Null,
    Named(&'a str),
}

impl<'a> From<Option<&'a str>> for Parent<'a> {
    fn from(uuid: Option<&'a str>) -> Self {
        uuid.map_or(Self::Null, Self::Named)
    }
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Compaction<'a> {
    /// Present only if the user had just a part of the conversation summarised.
    pub(super) messages_summarized: Option<u64>,
    #[serde(borrow)]
    pub(super) preserved_segment: Option<Segment<'a>>,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Segment<'a> {
    pub(super) tail_uuid: &'a str,
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
struct Typed<'a> {
    r#type: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A prompt, a command or the summary that `/compact` wrote: what can follow a rewind.
    UserInput,
    /// A reply, a call, or a message typed mid-turn.
    Message,
    Result,
    Other,
}

/// Searches a record's text for keys. Quotes are escaped inside JSON strings, so a match is always a key or a whole
/// value, though it may be at any depth.
pub(super) struct LinkReader {
    uuid_key: Finder<'static>,
    type_key: Finder<'static>,
    result_key: Finder<'static>,
    compaction: Finder<'static>,
    queued_message: Finder<'static>,
}

impl LinkReader {
    pub(super) fn new() -> Self {
        Self {
            uuid_key: Finder::new(r#""uuid""#),
            type_key: Finder::new(r#","type":""#),
            result_key: Finder::new(r#""tool_use_id""#),
            compaction: Finder::new(r#""compact_boundary""#),
            queued_message: Finder::new(r#""queued_command""#),
        }
    }

    pub(super) fn read<'a>(&self, line: &'a [u8]) -> Links<'a> {
        self.search(line)
            .unwrap_or_else(|| serde_json::from_slice(crate::json::without_bom(line)).unwrap_or_default())
    }

    /// The record's `uuid`, if it can be found without parsing.
    pub(super) fn quick_uuid<'a>(&self, line: &'a [u8]) -> Option<&'a str> {
        self.search(line)?.uuid
    }

    /// Whether the record can be seen, without parsing, to be one of the notes that Claude Code keeps beside the
    /// conversation, such as a title or a cost. These open with their type and have no `uuid`.
    pub(super) fn is_note(&self, line: &[u8]) -> bool {
        let r#type = line.strip_prefix(br#"{"type":""#).and_then(up_to_quote);
        r#type.is_some_and(|(r#type, _)| !super::record::READ_TYPES.contains(&r#type))
            && (super::record::is_bookkeeping(line) || self.uuid_key.find(line).is_none())
    }

    pub(super) fn role(&self, links: &Links, line: &[u8]) -> Role {
        match links.r#type {
            "user" if self.result_key.find(line).is_some() => Role::Result,
            "user" => Role::UserInput,
            "assistant" => Role::Message,
            _ if links
                .attachment
                .as_ref()
                .is_some_and(|attachment| attachment.r#type == "queued_command") =>
            {
                Role::Message
            }
            _ => Role::Other,
        }
    }

    /// The fast path. `None` if the record is not laid out as Claude Code usually writes it, or if more than its
    /// parent and type is needed.
    fn search<'a>(&self, line: &'a [u8]) -> Option<Links<'a>> {
        let mut uuid_keys = self.uuid_key.find_iter(line);
        let Some(uuid_key) = uuid_keys.next() else { return Some(Links::default()) };
        // A second `uuid` belongs to a tool's input or result, and only parsing can tell the two apart.
        if uuid_keys.next().is_some() || !line.trim_ascii_end().ends_with(b"}") {
            return None;
        }
        let (before_uuid, from_uuid) = line.split_at(uuid_key);
        let (uuid, _) = up_to_quote(from_uuid.strip_prefix(br#""uuid":""#)?)?;
        let (parent, rest) = up_to_quote(before_uuid.strip_prefix(br#"{"parentUuid":""#)?)?;
        let rest = rest.strip_prefix(br#","isSidechain":"#)?;
        let r#type = self.record_type(rest)?;
        let needs_more_fields = match r#type {
            "user" | "assistant" => false,
            "attachment" => self.queued_message.find(line).is_some(),
            _ => self.compaction.find(line).is_some(),
        };
        (!needs_more_fields).then(|| Links {
            r#type,
            uuid: Some(uuid),
            parent_uuid: Parent::Named(parent),
            is_sidechain: Some(rest.starts_with(b"true")),
            ..Links::default()
        })
    }

    /// Finds the record's own `type` among the fields before `uuid`. A `type` is the record's own if it is the last
    /// of those fields, or if no object opens before it.
    fn record_type<'a>(&self, fields: &'a [u8]) -> Option<&'a str> {
        let key = self.type_key.needle();
        let last = fields.strip_suffix(br#"","#).and_then(|fields| {
            let (before, value) = fields.split_at(memchr::memrchr(b'"', fields)? + 1);
            str::from_utf8(value).ok().filter(|_| before.ends_with(key))
        });
        last.or_else(|| {
            let flat = &fields[..memchr::memchr(b'{', fields).unwrap_or(fields.len())];
            Some(up_to_quote(&flat[self.type_key.find(flat)? + key.len()..])?.0)
        })
    }
}

/// The rest of a string that has no escapes, and what follows it.
fn up_to_quote(json: &[u8]) -> Option<(&str, &[u8])> {
    let (text, rest) = json.split_at(memchr::memchr2(b'"', b'\\', json)?);
    Some((str::from_utf8(text).ok()?, rest.strip_prefix(b"\"")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the line could be searched.
    fn assert_read_as_parsed(line: &str) -> bool {
        let (reader, bytes) = (LinkReader::new(), line.as_bytes());
        let place = |links: Links| {
            let is_compaction = links.subtype == Some("compact_boundary");
            let facts = (links.parent_uuid, links.is_sidechain, is_compaction, reader.role(&links, bytes));
            links.uuid.map(|uuid| format!("{uuid} {facts:?}"))
        };
        assert_eq!(
            place(reader.read(bytes)),
            place(serde_json::from_str(line).unwrap_or_default()),
            "{line}"
        );
        reader.search(bytes).is_some()
    }

    #[test]
    fn a_real_session_is_parsed_only_where_it_starts_or_is_compacted() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../testkit/fixtures/transcripts");
        for name in ["hooks-and-compaction", "plan-feedback", "subagent"] {
            let session = std::fs::read_to_string(format!("{folder}/{name}.jsonl")).unwrap();
            let (searched, parsed): (Vec<_>, Vec<_>) =
                session.lines().partition(|line| assert_read_as_parsed(line));
            assert!(!searched.is_empty() && !parsed.is_empty(), "{name}");
            for line in parsed {
                assert!(line.starts_with(r#"{"parentUuid":null"#), "{line}");
            }
        }
    }

    #[test]
    fn a_record_that_is_taken_for_a_note_holds_nothing_to_read() {
        let session = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../testkit/fixtures/transcripts/hooks-and-compaction.jsonl"
        );
        let session = std::fs::read_to_string(session).unwrap();
        let reader = LinkReader::new();
        let notes: Vec<&str> = session.lines().filter(|line| reader.is_note(line.as_bytes())).collect();
        assert!(notes.iter().any(|line| line.contains("cost-state")));
        for line in notes {
            let record = crate::claude::transcript::record::parse(line.as_bytes());
            assert!(
                record.entries.is_empty() && record.queue_change.is_none() && record.uuid.is_none(),
                "{line}"
            );
        }
    }

    #[test]
    fn a_nested_or_quoted_key_is_not_taken_for_the_records_own() {
        for fields in [
            r#""message":{"input":{"a":1,"type":"user","uuid":"inner"}},"type":"assistant","uuid":"own"}"#,
            r#""type":"user","message":{"a":1,"type":"assistant"},"uuid":"own","result":{"uuid":"inner"}}"#,
            r#""type":"user","message":",\"type\":\"assistant\",\"uuid\":\"quoted\"","uuid":"own"}"#,
            r#""message":{"a":1,"type":"user"},"type":"assistant","model":"m","uuid":"own"}"#,
            r#""attachment":{"type":"queued_command"},"type":"attachment","uuid":"own"}"#,
            r#""type":"system","subtype":"compact_boundary","uuid":"own"}"#,
            r#""type": "user", "uuid" : "own"}"#,
            r#""type":"user","uuid":"own","half":"writ"#,
        ] {
            assert_read_as_parsed(&format!(r#"{{"parentUuid":"p","isSidechain":false,{fields}"#));
        }
    }
}
