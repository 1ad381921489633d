//! The settings under `checkpoints`, which only the user can give.

use std::time::Duration;

use bytesize::ByteSize;
use ccaudit_config::{Key, Node, Reader, Shape};
use ignore::gitignore::GitignoreBuilder;

#[derive(Clone, Debug)]
pub struct Settings {
    pub is_enabled: bool,
    pub max_file_bytes: u64,
    /// For one project.
    pub max_total_bytes: u64,
    pub max_age: Duration,
    /// Lines as in a `.gitignore`.
    pub exclude: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            is_enabled: true,
            max_file_bytes: 500_000_000,
            max_total_bytes: 5_000_000_000,
            max_age: Duration::from_hours(30 * 24),
            exclude: Vec::new(),
        }
    }
}

impl Settings {
    pub const KEYS: [Key; 5] = [
        Key::new("enabled", Shape::Flag, "Save files wherever the guard is on. Default: `true`."),
        Key::new("maxFileSize", Shape::Text, "A larger file is named and not saved. Default: `500MB`."),
        Key::new(
            "maxTotalSize",
            Shape::Text,
            "The room for one project's checkpoints. The oldest versions go first. Default: `5GB`.",
        ),
        Key::new("maxAge", Shape::Text, "How long a turn can be undone. Default: `30d`."),
        Key::new(
            "exclude",
            Shape::List(&Shape::Text),
            "Files and folders that are never saved, written as in a `.gitignore`.",
        ),
    ];

    /// A value with a mistake keeps its default, so that nothing goes unsaved for a slip.
    pub fn apply(&mut self, node: &Node, reader: &mut Reader) {
        let Some(fields) = reader.fields(node, &Self::KEYS) else { return };
        if let Some(is_enabled) = fields.get("enabled").and_then(|node| reader.flag(node)) {
            self.is_enabled = is_enabled;
        }
        if let Some(bytes) = fields.get("maxFileSize").and_then(|node| size(node, reader)) {
            self.max_file_bytes = bytes;
        }
        if let Some(bytes) = fields.get("maxTotalSize").and_then(|node| size(node, reader)) {
            self.max_total_bytes = bytes;
        }
        if let Some(age) = fields.get("maxAge").and_then(|node| age(node, reader)) {
            self.max_age = age;
        }
        for item in fields.get("exclude").map(Node::items).unwrap_or_default() {
            let Some(line) = reader.text(item) else { continue };
            // Git would match nothing with `./name`.
            let line = line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line);
            match GitignoreBuilder::new("").add_line(None, line) {
                Ok(_) => self.exclude.push(line.to_owned()),
                Err(error) => reader.error(item.at, error.to_string(), "write it as in a .gitignore"),
            }
        }
    }
}

fn size(node: &Node, reader: &mut Reader) -> Option<u64> {
    let text = reader.text(node)?;
    // A bare `500` is far more likely meant as megabytes than as bytes.
    let size = text.parse::<ByteSize>().ok().filter(|_| text.ends_with(char::is_alphabetic));
    size.map(|size| size.as_u64())
        .or_else(|| reader.expected(node, "a size with its unit", "write one such as `500MB` or `5GB`"))
}

fn age(node: &Node, reader: &mut Reader) -> Option<Duration> {
    ccaudit_config::parse_age(reader.text(node)?)
        .ok()
        .or_else(|| reader.expected(node, "an age", "write one such as `30d` or `12h`"))
}
