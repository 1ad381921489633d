//! Parses JSON into a tree of [`Node`]s with positions.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use crate::{Node, Position, Problem, Source, Value, check_json_size};

impl Source {
    /// Parses the file as JSON. Comments and trailing commas are allowed, and an empty file is null.
    pub fn json(&self) -> Result<Node, Problem> {
        self.json_part(0..self.text.len())
    }

    /// Parses the value in this range of bytes. The position of a syntax error is relative to the range.
    pub(crate) fn json_part(&self, range: Range<usize>) -> Result<Node, Problem> {
        let offset = range.start;
        if let Err(cause) = check_json_size(&self.text[range.clone()]) {
            return Err(Problem::about(&self.path, format!("this file {cause}"), "shorten it"));
        }
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        match jsonc_parser::parse_to_ast(&self.text[range], &CollectOptions::default(), &options) {
            Ok(parsed) => Ok(match parsed.value {
                Some(value) => self.convert(&value, offset),
                None => Node { at: Position::line(1), value: Value::Null },
            }),
            Err(error) => {
                let at = Position { line: error.line_display(), column: error.column_display() };
                Err(self.error(at, format!("this is not valid JSON: {}", error.kind()), self.json_hint(at)))
            }
        }
    }

    pub(crate) fn json_hint(&self, at: Position) -> String {
        let usual_hint = "look for a missing comma, quote or brace here or on the line before";
        self.pasting_hint(at).unwrap_or_else(|| usual_hint.to_owned())
    }

    fn convert(&self, json: &ast::Value, offset: usize) -> Node {
        let value = match json {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::StringLit(text) => Value::Scalar(text.value.as_ref().into()),
            ast::Value::NumberLit(number) => Value::Scalar(number.value.into()),
            ast::Value::BooleanLit(flag) => Value::Scalar(flag.value.to_string().into()),
            ast::Value::Array(list) => {
                Value::List(list.elements.iter().map(|element| self.convert(element, offset)).collect())
            }
            ast::Value::Object(object) => {
                let pairs = object.properties.iter().map(|property| {
                    let name = Value::Scalar(property.name.as_str().into());
                    (
                        Node { at: self.position_of(offset + property.start()), value: name },
                        self.convert(&property.value, offset),
                    )
                });
                Value::Map(pairs.collect())
            }
        };
        Node { at: self.position_of(offset + json.start()), value }
    }
}
