//! The settings under `checkpoints`, which only the company and the user can give.

use std::time::Duration;

use bytesize::ByteSize;
use ccaudit_config::{Fields, Key, Node, Reader, Shape};
use ignore::gitignore::GitignoreBuilder;

#[derive(Clone, Debug)]
pub struct Settings {
    pub is_enabled: bool,
    pub max_file_bytes: u64,
    /// The size limit for one project's store.
    pub max_total_bytes: u64,
    pub max_age: Duration,
    /// Paths that are never saved, as lines of a `.gitignore`.
    pub exclude: Vec<String>,
    /// The keys whose present values the company has set, and a user cannot loosen.
    fixed: Vec<&'static str>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            is_enabled: true,
            max_file_bytes: 500_000_000,
            max_total_bytes: 5_000_000_000,
            max_age: Duration::from_hours(30 * 24),
            exclude: Vec::new(),
            fixed: Vec::new(),
        }
    }
}

impl Settings {
    pub const KEYS: [Key; 5] = [
        Key::new(
            "enabled",
            Shape::Flag,
            "Save files wherever the guard is on. In the company's file, `true` requires it. Default: `true`.",
        ),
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

    /// Applies the company's settings, which come before the user's.
    pub fn apply_policy(&mut self, node: &Node, reader: &mut Reader) {
        let Some(fields) = reader.fields(node, &Self::KEYS) else { return };
        self.read(&fields, reader);
        // With a tiny size or a wide `exclude`, required checkpoints would save nothing.
        let is_required = self.is_enabled && fields.get("enabled").is_some();
        let names = Self::KEYS.iter().map(|key| key.name);
        self.fixed = names.filter(|name| is_required || fields.get(name).is_some()).collect();
    }

    /// For a company's file that has a mistake, and so may have meant to require checkpoints.
    pub fn forbid_loosening(&mut self) {
        let default = Self::default();
        *self = Self {
            max_file_bytes: self.max_file_bytes.max(default.max_file_bytes),
            max_total_bytes: self.max_total_bytes.max(default.max_total_bytes),
            max_age: self.max_age.max(default.max_age),
            fixed: Self::KEYS.iter().map(|key| key.name).collect(),
            ..default
        };
    }

    pub fn is_required(&self) -> bool {
        self.is_enabled && self.fixed.contains(&"enabled")
    }

    /// Applies the user's settings.
    pub fn apply(&mut self, node: &Node, reader: &mut Reader) {
        if let Some(fields) = reader.fields(node, &Self::KEYS) {
            self.read(&fields, reader);
        }
    }

    /// Reads a setting for which a higher value saves more. The present value stays if the new one has a mistake, or
    /// is lower than the company's.
    fn read_limit<T: PartialOrd>(
        &self,
        (name, present): (&str, T),
        fields: &Fields,
        reader: &mut Reader,
        parse: fn(&Node, &mut Reader) -> Option<T>,
    ) -> T {
        let Some(node) = fields.get(name) else { return present };
        match parse(node, reader) {
            Some(value) if value < present && self.fixed.contains(&name) => {
                reader.overruled(node.at, &format!("checkpoints.{name}"));
                present
            }
            value => value.unwrap_or(present),
        }
    }

    fn read(&mut self, fields: &Fields, reader: &mut Reader) {
        self.is_enabled =
            self.read_limit(("enabled", self.is_enabled), fields, reader, |node, reader| reader.flag(node));
        self.max_file_bytes = self.read_limit(("maxFileSize", self.max_file_bytes), fields, reader, size);
        self.max_total_bytes = self.read_limit(("maxTotalSize", self.max_total_bytes), fields, reader, size);
        self.max_age = self.read_limit(("maxAge", self.max_age), fields, reader, age);
        for item in fields.get("exclude").map(Node::items).unwrap_or_default() {
            let Some(line) = reader.text(item) else { continue };
            // Git would match nothing with `./name`.
            let line = line.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(line);
            match GitignoreBuilder::new("").add_line(None, line) {
                // A line with `!` takes files back in.
                Ok(_) if self.fixed.contains(&"exclude") && !line.starts_with('!') => {
                    if !self.exclude.iter().any(|existing| existing == line) {
                        reader.overruled(item.at, "checkpoints.exclude");
                    }
                }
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
