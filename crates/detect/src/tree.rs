//! Looks up values in a JSON, YAML or TOML manifest.

use std::rc::Rc;

use ccaudit_config::{Node, Position, Problem, Source, Value, check_toml_size};

/// A part of a manifest, which may be missing.
#[derive(Clone, Default)]
pub(crate) struct Tree(pub(crate) Option<Node>);

impl Tree {
    pub(crate) fn exists(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn position(&self) -> Option<Position> {
        self.0.as_ref().map(|node| node.at)
    }

    pub(crate) fn key_count(&self) -> usize {
        if let Some(Node { value: Value::Map(pairs), .. }) = &self.0 { pairs.len() } else { 0 }
    }

    pub(crate) fn entries(&self) -> Vec<(String, Self)> {
        let Some(Node { value: Value::Map(pairs), .. }) = &self.0 else { return Vec::new() };
        let entry = |(key, value): &(Node, Node)| Some((key.as_str()?.to_owned(), Self(Some(value.clone()))));
        pairs.iter().filter_map(entry).collect()
    }

    pub(crate) fn get(&self, key: &str) -> Self {
        let Some(Node { value: Value::Map(pairs), .. }) = &self.0 else { return Self(None) };
        Self(pairs.iter().rfind(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value.clone()))
    }

    pub(crate) fn at(&self, keys: &[&str]) -> Self {
        keys.iter().fold(self.clone(), |tree, key| tree.get(key))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        self.0.as_ref()?.as_str()
    }

    pub(crate) fn is_true(&self) -> bool {
        self.text() == Some("true")
    }

    pub(crate) fn items(&self) -> Vec<Self> {
        self.0.iter().flat_map(Node::items).map(|item| Self(Some(item.clone()))).collect()
    }

    pub(crate) fn texts(&self) -> Vec<String> {
        self.items().iter().filter_map(|item| item.text().map(str::to_owned)).collect()
    }
}

/// The number of keys and values in a tree. A long text counts as several, by the memory that it takes.
pub(crate) fn count_values(node: &Node) -> usize {
    1 + match &node.value {
        Value::Null => 0,
        Value::Scalar(text) => text.len() / size_of::<Node>(),
        Value::List(items) => items.iter().map(count_values).sum(),
        Value::Map(pairs) => pairs.iter().map(|(key, value)| count_values(key) + count_values(value)).sum(),
    }
}

pub(crate) fn parse_toml(source: &Source) -> Result<Node, Problem> {
    if let Err(cause) = check_toml_size(&source.text) {
        return Err(Problem::about(&source.path, format!("this file {cause}"), "write its checks by hand"));
    }
    match source.text.parse::<toml::Table>() {
        Ok(table) => Ok(toml_node(&toml::Value::Table(table))),
        Err(error) => {
            let before = source.text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            let at = Position { line: before.matches('\n').count() + 1, column };
            let message = format!("this is not valid TOML: {}", error.message());
            let usual_hint = "look for a missing quote or bracket here or on the line before";
            Err(source.error(at, message, source.pasting_hint(at).as_deref().unwrap_or(usual_hint)))
        }
    }
}

fn toml_node(toml: &toml::Value) -> Node {
    let node = |value| Node { at: Position::line(1), value };
    let scalar = |text: &str| node(Value::Scalar(Rc::from(text)));
    match toml {
        toml::Value::String(text) => scalar(text),
        toml::Value::Array(items) => node(Value::List(items.iter().map(toml_node).collect())),
        toml::Value::Table(table) => {
            node(Value::Map(table.iter().map(|(key, value)| (scalar(key), toml_node(value))).collect()))
        }
        other => scalar(&other.to_string()),
    }
}
