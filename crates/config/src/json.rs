use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use crate::{Node, Position, Problem, Source, Value};

impl Source {
    /// Parses the file as JSON. Comments and trailing commas are fine, and an empty file is nothing.
    pub fn json(&self) -> Result<Node, Problem> {
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        match jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &options) {
            Ok(parsed) => Ok(match parsed.value {
                Some(value) => self.convert(&value),
                None => Node { at: Position::line(1), value: Value::Null },
            }),
            Err(error) => {
                let at = Position { line: error.line_display(), column: error.column_display() };
                let hint = self.pasting_hint(at).unwrap_or_else(|| {
                    "look for a missing comma, quote or brace here or on the line before".to_owned()
                });
                Err(self.error(at, format!("this is not valid JSON: {}", error.kind()), hint))
            }
        }
    }

    fn convert(&self, json: &ast::Value) -> Node {
        let value = match json {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::StringLit(text) => Value::Scalar(text.value.as_ref().into()),
            ast::Value::NumberLit(number) => Value::Scalar(number.value.into()),
            ast::Value::BooleanLit(flag) => Value::Scalar(flag.value.to_string().into()),
            ast::Value::Array(list) => Value::List(list.elements.iter().map(|it| self.convert(it)).collect()),
            ast::Value::Object(object) => {
                let pairs = object.properties.iter().map(|property| {
                    let name = Value::Scalar(property.name.as_str().into());
                    (
                        Node { at: self.position_of(property.start()), value: name },
                        self.convert(&property.value),
                    )
                });
                Value::Map(pairs.collect())
            }
        };
        Node { at: self.position_of(json.start()), value }
    }
}
