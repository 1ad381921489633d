//! The settings under `trail`, which only the user can give.

use std::time::Duration;

use ccaudit_config::{Key, Node, Reader, Shape, parse_age};

use crate::EventType;

#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) record: Vec<EventType>,
    pub(crate) redact: bool,
    /// `None` for never.
    pub compact_after: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            record: EventType::ALL.to_vec(),
            redact: true,
            compact_after: Some(Duration::from_hours(30 * 24)),
        }
    }
}

impl Settings {
    pub const KEYS: [Key; 3] = [
        Key::new(
            "record",
            Shape::List(&Shape::Choice(&EventType::NAMES)),
            "The event types to record. Default: all.",
        ),
        Key::new("redact", Shape::Flag, "Replace secrets before the first write. Default: `true`."),
        Key::new(
            "compactAfter",
            Shape::Text,
            "The age at which entries are compacted unasked, or `never`. Default: `30d`.",
        ),
    ];

    /// A value with a mistake keeps its default, so that nothing goes unrecorded for a slip.
    pub fn apply(&mut self, node: &Node, reader: &mut Reader) {
        let Some(fields) = reader.fields(node, &Self::KEYS) else { return };
        if let Some(list) = fields.get("record") {
            let choices = EventType::ALL.map(|kind| (kind.name(), kind));
            let chosen: Vec<_> = list.items().iter().map(|item| reader.choice(item, &choices)).collect();
            self.record = chosen.into_iter().collect::<Option<_>>().unwrap_or(EventType::ALL.to_vec());
            // A list of all the types that version 0.1 had still means all.
            let is_new = |kind: &EventType| matches!(kind, EventType::AgentStop | EventType::TurnEnd);
            let lacks_only_new = EventType::ALL.iter().all(|kind| self.record.contains(kind) != is_new(kind));
            if lacks_only_new {
                self.record = EventType::ALL.to_vec();
            }
        }
        self.redact = fields.get("redact").and_then(|node| reader.flag(node)).unwrap_or(true);
        if let Some((node, text)) =
            fields.get("compactAfter").and_then(|node| Some((node, reader.text(node)?)))
        {
            match parse_age(text) {
                _ if text.eq_ignore_ascii_case("never") => self.compact_after = None,
                Ok(age) => self.compact_after = Some(age),
                Err(_) => drop(reader.expected::<()>(
                    node,
                    "an age",
                    "write one such as `30d` or `12h`, or `never`",
                )),
            }
        }
    }
}
