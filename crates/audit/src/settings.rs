use std::path::Path;

use ccaudit_config::{Fields, Key, Node, Reader, Shape};

/// The settings that audits own.
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) claude_command: Vec<String>,
    pub(crate) summary_command: Vec<String>,
    /// 0 sets no limit.
    pub(crate) max_runners: usize,
}

impl Default for Settings {
    fn default() -> Self {
        let claude = vec!["claude".to_owned()];
        Self { claude_command: claude.clone(), summary_command: claude, max_runners: 0 }
    }
}

impl Settings {
    pub const KEYS: [Key; 3] = [
        Key::new(
            "claudeCommand",
            Shape::Text,
            "Starts a judge. It may hold arguments, quotes and `~`; no shell runs it. Default: `claude`.",
        ),
        Key::new(
            "claudeCommandSummary",
            Shape::Text,
            "The same, for summaries of a long history. Default: `claude`.",
        ),
        Key::new("maxRunners", Shape::Count, "The most checks at once. Default: 0, for no limit."),
    ];

    pub fn claude_program(&self) -> &str {
        &self.claude_command[0]
    }

    /// Overrides the keys that one file gives. A relative program path starts at `base`.
    pub fn apply(&mut self, fields: &Fields, reader: &mut Reader, base: &Path, home: Option<&Path>) {
        for (key, setting) in
            [("claudeCommand", &mut self.claude_command), ("claudeCommandSummary", &mut self.summary_command)]
        {
            if let Some(words) = fields.get(key).and_then(|node| command(node, reader, base, home)) {
                *setting = words;
            }
        }
        self.max_runners =
            fields.get("maxRunners").and_then(|node| reader.count(node)).unwrap_or(self.max_runners);
    }
}

fn command(node: &Node, reader: &mut Reader, base: &Path, home: Option<&Path>) -> Option<Vec<String>> {
    // On Windows a backslash is a part of a path, and no escape.
    let text = reader.text(node)?.replace('\\', if cfg!(windows) { "/" } else { "\\" });
    let Some(mut words) = shlex::split(&text).filter(|words| !words.is_empty()) else {
        return reader.expected(node, "a command", "close its quotes");
    };
    if words[0].split_once('=').is_some_and(|(name, _)| !name.contains('/')) {
        return reader.expected(
            node,
            "a program first",
            "no shell runs this: set a variable with `env NAME=value claude`",
        );
    }
    for word in words.iter_mut().filter(|word| *word == "~" || word.starts_with("~/")) {
        if let Some(home) = home {
            word.replace_range(..1, &home.to_string_lossy());
        }
    }
    // Each judge has a folder of its own, and the path must mean the same in all of them.
    if words[0].contains('/') {
        words[0] = base.join(&words[0]).to_string_lossy().into_owned();
    }
    Some(words)
}
