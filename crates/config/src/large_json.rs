//! Reads a large JSON file one list item at a time. A tree of the whole file would take fifteen times its size.

use std::collections::{BTreeMap, HashMap};

use serde_json::value::RawValue;

use crate::{Node, Position, Problem, Source, Value};

/// A smaller file is parsed whole, which also finds repeated keys at the top level.
const MIN_LARGE_BYTES: usize = 1 << 20;

/// A JSON file whose top-level lists are parsed only as [`items`](Self::items) walks them.
pub struct LargeJson<'a> {
    pub root: Node,
    source: &'a Source,
    /// The text of each item that is not parsed yet, by the position of its list. In `root` such a list is empty.
    unparsed: HashMap<Position, Vec<&'a RawValue>>,
}

impl<'a> LargeJson<'a> {
    pub fn parse(source: &'a Source) -> Result<Self, Problem> {
        let mut json = Self {
            root: Node { at: Position::line(1), value: Value::Null },
            source,
            unparsed: HashMap::new(),
        };
        // Only the full parser accepts comments and explains a syntax error.
        if source.text.len() >= MIN_LARGE_BYTES
            && let Ok(fields) = serde_json::from_str::<BTreeMap<String, &RawValue>>(&source.text)
        {
            let pairs = fields.into_iter().map(|(key, raw)| json.read_field(key, raw)).collect();
            json.root.value = Value::Map(pairs);
        } else {
            json.root = source.json()?;
        }
        Ok(json)
    }

    /// The items of a value at the top level of the file.
    pub fn items(&self, list: &Node) -> impl Iterator<Item = Node> {
        let unparsed = self.unparsed.get(&list.at).into_iter().flatten();
        list.items().iter().cloned().chain(unparsed.map(|raw| self.parse_value(raw)))
    }

    fn read_field(&mut self, key: String, raw: &'a RawValue) -> (Node, Node) {
        let at = self.source.position_of(self.offset_of(raw));
        let value = match serde_json::from_str(raw.get()) {
            Ok(items) => {
                self.unparsed.insert(at, items);
                Node { at, value: Value::List([].into()) }
            }
            Err(_) => self.parse_value(raw),
        };
        (Node { at, value: Value::Scalar(key.into()) }, value)
    }

    /// The text is valid JSON, so this fails only for extreme nesting. Such a value is read as blank.
    fn parse_value(&self, raw: &RawValue) -> Node {
        let start = self.offset_of(raw);
        let blank = |_| Node { at: self.source.position_of(start), value: Value::Null };
        self.source.json_part(start..start + raw.get().len()).unwrap_or_else(blank)
    }

    fn offset_of(&self, raw: &RawValue) -> usize {
        raw.get().as_ptr().addr() - self.source.text.as_ptr().addr()
    }
}
