//! The settings under `trail`, which only the company and the user can give.

use std::time::Duration;

use ccaudit_config::{Fields, Key, Node, Reader, Shape, parse_age};

use crate::EventType;

#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) record: Vec<EventType>,
    pub(crate) redact: bool,
    /// The age at which entries are compacted automatically. `None` for never.
    pub compact_after: Option<Duration>,
    /// Whether the company wants a trail of every user.
    pub is_required: bool,
    fixed: Fixed,
}

/// Which settings the company has set, so that a user cannot loosen them.
#[derive(Clone, Copy, Debug, Default)]
struct Fixed {
    record: bool,
    redact: bool,
    compact_after: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            record: EventType::ALL.to_vec(),
            redact: true,
            compact_after: Some(Duration::from_hours(30 * 24)),
            is_required: false,
            fixed: Fixed::default(),
        }
    }
}

impl Settings {
    pub const KEYS: [Key; 4] = [
        Key::new(
            "required",
            Shape::Flag,
            "Only in the company's file: no user can turn the trail off. Default: `false`.",
        ),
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

    /// Applies the company's settings, which come before the user's.
    pub fn apply_policy(&mut self, node: &Node, reader: &mut Reader) {
        let Some(fields) = reader.fields(node, &Self::KEYS) else { return };
        self.read(&fields, reader);
        self.is_required = fields.get("required").and_then(|node| reader.flag(node)).unwrap_or_default();
        self.fixed = Fixed {
            // Otherwise a user could turn a required trail off with an empty list.
            record: self.is_required || fields.get("record").is_some(),
            redact: fields.get("redact").is_some(),
            compact_after: fields.get("compactAfter").is_some(),
        };
    }

    /// For a company's file that has a mistake, and so may have meant to require everything.
    pub fn forbid_loosening(&mut self) {
        (self.record, self.redact, self.is_required) = (EventType::ALL.to_vec(), true, true);
        (self.fixed.record, self.fixed.redact) = (true, true);
    }

    /// Applies the user's settings.
    pub fn apply(&mut self, node: &Node, reader: &mut Reader) {
        let Some(fields) = reader.fields(node, &Self::KEYS) else { return };
        if let Some(node) = fields.get("required") {
            match reader.flag(node) {
                Some(false) if self.is_required => reader.overruled(node.at, "trail.required"),
                Some(true) if !self.is_required => {
                    reader.warn(
                        node.at,
                        "only a company can require the trail, so this is ignored",
                        "remove it",
                    );
                }
                _ => {}
            }
        }
        self.read(&fields, reader);
    }

    /// A value with a mistake changes nothing, so that a typo cannot stop the recording.
    fn read(&mut self, fields: &Fields, reader: &mut Reader) {
        if let Some(node) = fields.get("record")
            && let Some(mut chosen) = event_types(node, reader)
        {
            let dropped: Vec<_> = self.record.iter().filter(|kind| !chosen.contains(kind)).copied().collect();
            if self.fixed.record && !dropped.is_empty() {
                reader.overruled(node.at, "trail.record");
                chosen.extend(dropped);
            }
            self.record = chosen;
        }
        if let Some(node) = fields.get("redact") {
            match reader.flag(node) {
                Some(false) if self.fixed.redact && self.redact => reader.overruled(node.at, "trail.redact"),
                chosen => self.redact = chosen.unwrap_or(true),
            }
        }
        if let Some(node) = fields.get("compactAfter")
            && let Some(text) = reader.text(node)
        {
            let chosen =
                if text.eq_ignore_ascii_case("never") { Ok(None) } else { parse_age(text).map(Some) };
            match chosen {
                Ok(age) if self.fixed.compact_after && age != self.compact_after => {
                    reader.overruled(node.at, "trail.compactAfter");
                }
                Ok(age) => self.compact_after = age,
                Err(_) => {
                    reader.expected::<()>(node, "an age", "write one such as `30d` or `12h`, or `never`");
                }
            }
        }
    }
}

fn event_types(list: &Node, reader: &mut Reader) -> Option<Vec<EventType>> {
    let choices = EventType::ALL.map(|kind| (kind.name(), kind));
    let chosen: Vec<_> = list.items().iter().map(|item| reader.choice(item, &choices)).collect();
    let chosen: Vec<_> = chosen.into_iter().collect::<Option<_>>()?;
    // A list of all the types that version 0.1 had still means all.
    let is_new = |kind: &EventType| matches!(kind, EventType::AgentStop | EventType::TurnEnd);
    let lacks_only_new = EventType::ALL.iter().all(|kind| chosen.contains(kind) != is_new(kind));
    Some(if lacks_only_new { EventType::ALL.to_vec() } else { chosen })
}
