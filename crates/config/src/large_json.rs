//! Reads a large JSON file one list item at a time. A tree of the whole file would take fifteen times its size.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use serde_json::value::RawValue;

use crate::limits::too_many_json_values;
use crate::strict_json::{self, Allowed};
use crate::{MAX_JSON_VALUES, Node, Position, Problem, Source, Value};

/// Every line's start is kept, to give problems their positions.
const MAX_LINES: usize = 4_000_000;

/// A JSON file whose top-level lists are parsed only as [`items`](Self::items) walks them.
pub struct LargeJson {
    pub root: Node,
    pub source: Source,
    /// The bytes of each list that is not parsed yet, by its position. In `root` such a list is empty.
    unparsed: HashMap<Position, Range<usize>>,
}

impl LargeJson {
    pub fn read(path: &Path, max_mib: u64) -> Result<Self, Problem> {
        let mut source = Source::read_up_to(path, max_mib)?;
        // A file this small cannot be over the limit on values.
        if source.text.len() <= MAX_JSON_VALUES {
            return Ok(Self { root: source.json()?, source, unparsed: HashMap::new() });
        }
        source.check_line_count(MAX_LINES)?;
        if serde_json::from_str::<&RawValue>(&source.text).is_err() {
            source.text = strict_json::blank_out(&source.text, Allowed::CommentsAndTrailingCommas);
            if let Err(error) = serde_json::from_str::<&RawValue>(&source.text) {
                let hint = source.json_hint(Position::line(error.line()));
                return Err(strict_json::syntax_error(&source, &error, "valid", hint));
            }
        }
        Self::split(source)
    }

    /// Parses all of a valid file except its top-level lists.
    fn split(source: Source) -> Result<Self, Problem> {
        let start = source.text.len() - source.text.trim_start().len();
        let at = source.position_of(start);
        if !source.text[start..].starts_with('{') {
            return Err(source.error(at, "expected keys with values", "write them between `{` and `}`"));
        }
        let (mut pairs, mut unparsed, mut parsed_bytes) = (Vec::new(), HashMap::new(), 0);
        let mut parts = children(&source.text, start..source.text.len());
        while let Some((key, value)) = parts.next().zip(parts.next()) {
            let is_list = source.text[value.start..].starts_with('[');
            parsed_bytes += key.len() + if is_list { 0 } else { value.len() };
            if parsed_bytes > MAX_JSON_VALUES {
                let message = format!("outside its lists, this file {}", too_many_json_values());
                return Err(source.error(source.position_of(key.start), message, "shorten it"));
            }
            let value = if is_list {
                let at = source.position_of(value.start);
                unparsed.insert(at, value);
                Node { at, value: Value::List([].into()) }
            } else {
                source.json_part(value)?
            };
            pairs.push((source.json_part(key)?, value));
        }
        drop(parts);
        Ok(Self { root: Node { at, value: Value::Map(pairs.into()) }, source, unparsed })
    }

    /// The items of a value at the top level of the file. One that is too large or too deep is read as blank.
    pub fn items(&self, list: &Node) -> impl Iterator<Item = Node> {
        let unparsed = self.unparsed.get(&list.at).into_iter();
        let ranges = unparsed.flat_map(|range| children(&self.source.text, range.clone()));
        list.items().iter().cloned().chain(ranges.map(|range| {
            let start = range.start;
            let blank = |_| Node { at: self.source.position_of(start), value: Value::Null };
            self.source.json_part(range).unwrap_or_else(blank)
        }))
    }
}

/// The bytes of each item of the valid list at `parent`, or of each key and value of the valid object there.
fn children(text: &str, parent: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = parent.start + 1;
    std::iter::from_fn(move || {
        let rest = text[next..parent.end].trim_start_matches([',', ':', ' ', '\t', '\n']);
        let child = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()?.ok()?;
        let start = parent.end - rest.len();
        next = start + child.get().len();
        Some(start..next)
    })
}
