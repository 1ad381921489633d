//! Parses YAML into a tree of [`Node`]s with positions, within limits on depth and size.

use std::cell::Cell;
use std::collections::HashMap;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use crate::{MAX_DEPTH, Node, Position, Problem, Source, Value};

/// Both limits count an alias as the value that it stands for, because readers of the tree walk and copy it that way.
const MAX_VALUES: usize = 500_000;
const MAX_TEXT_MIB: usize = 16;
/// The limit on the punctuation in one text, or in one list or map that is written in brackets.
const MAX_MARKS_PER_VALUE: usize = 200_000;

/// The size of a document or of one value, with aliases expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    text_bytes: usize,
}

impl Size {
    fn since(self, earlier: Self) -> Self {
        Self { values: self.values - earlier.values, text_bytes: self.text_bytes - earlier.text_bytes }
    }
}

/// A list or map that is still being read.
struct OpenCollection {
    at: Position,
    anchor: usize,
    size_before: Size,
    children: Vec<Node>,
}

impl Source {
    pub fn yaml(&self) -> Result<Node, Problem> {
        self.yaml_part(&self.text, Position::line(1))
    }

    /// Parses YAML that was cut out of this file, with its first character at `origin`.
    pub fn yaml_part(&self, yaml: &str, origin: Position) -> Result<Node, Problem> {
        let place = |marker: &Marker| Position {
            line: origin.line + marker.line().saturating_sub(1),
            column: origin.column + marker.col(),
        };
        if let Some(nul) = yaml.find('\0') {
            let at = Position::line(origin.line + yaml[..nul].matches('\n').count());
            return Err(self.error(at, "this line holds a NUL character", "save the file as UTF-8 text"));
        }
        self.check_marks_per_value(yaml, origin)?;
        let mut root = Node { at: origin, value: Value::Null };
        let mut open: Vec<OpenCollection> = Vec::new();
        let mut anchors: HashMap<usize, (Node, Size)> = HashMap::new();
        let mut total = Size::default();
        for event in Parser::new_from_str(yaml) {
            let (event, span) =
                event.map_err(|error| self.syntax_error(place(error.marker()), error.info()))?;
            let at = place(&span.start);
            let size_before = total;
            total.values += 1;
            let (node, anchor, size_before) = match event {
                Event::Scalar(text, style, anchor, _) => {
                    total.text_bytes += text.len();
                    let is_null =
                        style == ScalarStyle::Plain && matches!(&*text, "" | "~" | "null" | "Null" | "NULL");
                    let value = if is_null { Value::Null } else { Value::Scalar(text.into()) };
                    (Node { at, value }, anchor, size_before)
                }
                Event::Alias(anchor) => {
                    let Some((node, size)) = anchors.get(&anchor) else {
                        return Err(self.error(at, "this alias refers to itself", "write the value out"));
                    };
                    total.values += size.values;
                    total.text_bytes += size.text_bytes;
                    (node.clone(), 0, size_before)
                }
                Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                    if open.len() == MAX_DEPTH {
                        return Err(self.error(
                            at,
                            format!("nested more than {MAX_DEPTH} deep"),
                            "flatten it",
                        ));
                    }
                    open.push(OpenCollection { at, anchor, size_before, children: Vec::new() });
                    continue;
                }
                Event::SequenceEnd | Event::MappingEnd => {
                    let Some(OpenCollection { at, anchor, size_before, children }) = open.pop() else {
                        continue;
                    };
                    let value = if event == Event::MappingEnd {
                        map(&children)
                    } else {
                        Value::List(children.into())
                    };
                    (Node { at, value }, anchor, size_before)
                }
                _ => continue,
            };
            self.check_size(total, at)?;
            if anchor != 0 {
                anchors.insert(anchor, (node.clone(), total.since(size_before)));
            }
            match open.last_mut() {
                Some(parent) => parent.children.push(node),
                None if root.is_null() => root = node,
                None if node.is_null() => {}
                None => {
                    return Err(self.error(
                        node.at,
                        "a second YAML document starts here",
                        "remove the `---` above",
                    ));
                }
            }
        }
        Ok(root)
    }

    /// The parser keeps every token between brackets until they close, at 100 bytes each, before it gives any event.
    /// So a large file is first parsed from an input that ends when the parser has read too far ahead.
    fn check_marks_per_value(&self, yaml: &str, origin: Position) -> Result<(), Problem> {
        if yaml.len() <= MAX_MARKS_PER_VALUE {
            return Ok(());
        }
        let marks_since_event = Cell::new(0);
        let input = yaml.chars().take_while(|&character| {
            let is_mark = ",[]{}:?&*!\"'#|>-".contains(character);
            marks_since_event.set(marks_since_event.get() + usize::from(is_mark));
            marks_since_event.get() <= MAX_MARKS_PER_VALUE
        });
        let mut line = origin.line;
        for event in Parser::new_from_iter(input) {
            if marks_since_event.replace(0) > MAX_MARKS_PER_VALUE {
                let message = format!(
                    "one value has more than the limit of {MAX_MARKS_PER_VALUE} brackets, commas and other marks"
                );
                let hint = "write a long list with one `- ` on each line, or move a long text into a file of its own";
                return Err(self.error(Position::line(line), message, hint));
            }
            let Ok((_, span)) = event else { break };
            line = origin.line + span.end.line().saturating_sub(1);
        }
        Ok(())
    }

    fn check_size(&self, size: Size, at: Position) -> Result<(), Problem> {
        if size.values > MAX_VALUES {
            let message = format!("this has more than the limit of {MAX_VALUES} values");
            return Err(self.error(at, message, "use wildcards or fewer aliases"));
        }
        if size.text_bytes > MAX_TEXT_MIB << 20 {
            let message = format!(
                "with its aliases expanded, this file is larger than the limit of {MAX_TEXT_MIB} MiB"
            );
            return Err(self.error(
                at,
                message,
                "use fewer aliases, or move the long text into a file of its own",
            ));
        }
        Ok(())
    }

    /// Adds a hint about the likely typing mistake, because the parser's own message only names tokens.
    fn syntax_error(&self, at: Position, cause: &str) -> Problem {
        let line = self.line(at.line);
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t', '#', '-']).len()];
        let hint = if indent.contains('\t') || cause.contains("tab") {
            "YAML does not allow tabs for indenting: use spaces"
        } else if cause.contains("anchor") || cause.contains("alias") {
            "a value that starts with `*` must be in quotes, as in \"*.sh\""
        } else if line.matches(": ").count() > 1 || line.contains(": ") && line.trim_end().ends_with(':') {
            "a value that holds a colon must be in quotes, as in \"Rule: no secrets\""
        } else {
            "check the indentation, and put quotes around a value that starts with a symbol"
        };
        let hint = self.pasting_hint(at).unwrap_or_else(|| hint.to_owned());
        self.error(at, format!("this is not valid YAML: {cause}"), hint)
    }
}

/// Pairs up keys and values, and applies `<<` merges, which lose to the map's own keys.
fn map(children: &[Node]) -> Value {
    let name = |key: &Node| if let Value::Scalar(name) = &key.value { Some(name.clone()) } else { None };
    let (merges, mut pairs): (Vec<_>, Vec<_>) = children
        .chunks_exact(2)
        .map(|pair| (pair[0].clone(), pair[1].clone()))
        .partition(|(key, _)| name(key).as_deref() == Some("<<"));
    if !merges.is_empty() {
        let mut taken: std::collections::HashSet<_> = pairs.iter().map(|(key, _)| name(key)).collect();
        for merged in merges.iter().flat_map(|(_, value)| value.items()) {
            if let Value::Map(more) = &merged.value {
                pairs.extend(more.iter().filter(|(key, _)| taken.insert(name(key))).cloned());
            }
        }
    }
    Value::Map(pairs.into())
}

#[cfg(test)]
mod tests {
    use crate::{Source, Value};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::path::Path;

    fn source(text: &str) -> Source {
        Source::new(Path::new("x.yaml"), text)
    }

    #[test]
    fn aliases_cannot_multiply_without_bound() {
        let mut text = "a0: &a0 [x, x, x, x, x, x, x, x]\n".to_owned();
        for level in 1..12 {
            text += &format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 8].join(", "));
        }
        assert_eq!(
            source(&text).yaml().unwrap_err().message,
            "this has more than the limit of 500000 values"
        );
    }

    #[test]
    fn a_long_text_counts_once_for_each_alias() {
        let with_aliases =
            |count| source(&format!("- &a [{}]\n{}", "x".repeat(1 << 20), "- *a\n".repeat(count)));
        assert_eq!(with_aliases(15).yaml().unwrap().items().len(), 16);
        let problem = with_aliases(1_000).yaml().unwrap_err();
        assert!(problem.message.ends_with("limit of 16 MiB"), "{}", problem.message);
        assert_eq!(problem.at.unwrap().line, 17);
    }

    #[test]
    fn a_long_list_is_refused_in_brackets_and_read_in_lines() {
        let problem = source(&format!("- a\n- [{}]", "1,".repeat(210_000))).yaml().unwrap_err();
        assert!(problem.message.contains("limit of 200000 brackets"), "{}", problem.message);
        assert_eq!(source(&"- [1,2]\n".repeat(60_000)).yaml().unwrap().items().len(), 60_000);
    }

    #[test]
    fn own_keys_beat_merged_ones() {
        let root = source("- &base {a: 1, b: 2}\n- {<<: *base, a: 3}\n").yaml().unwrap();
        let Value::Map(pairs) = &root.items()[1].value else { panic!() };
        let found: Vec<_> = pairs.iter().map(|(key, value)| key.describe() + &value.describe()).collect();
        assert_eq!(found, ["`a``3`", "`b``2`"]);
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(source(&"- ".repeat(100_000)).yaml().unwrap_err().message.contains("deep"));
        assert!(source(&"[".repeat(100_000)).json().is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn every_syntax_error_has_a_place(text in "[-a:é*&#\\[\\]{}\"'<|>,\t\r\n ]{0,30}") {
            // The open list makes the second text an error in both formats, so there is always a problem to look at.
            let unclosed = format!("[{}", text.replace(']', ""));
            let mut problems = vec![source(&unclosed).yaml().unwrap_err(), source(&unclosed).json().unwrap_err()];
            problems.extend([source(&text).yaml().err(), source(&text).json().err()].into_iter().flatten());
            for problem in problems {
                prop_assert!(problem.at.is_some_and(|at| at.line >= 1));
            }
        }
    }
}
