//! Reads the keys that say what a check's judge is given, and when it is asked.

use ccaudit_config::{Fields, Key, Node, Reader, Shape};

use crate::judge_options::{JudgeOptions, Scope, Tool, When};

pub(super) const TOOLS: Key = Key::new(
    "tools",
    Shape::List(&Shape::Choice(&["files", "shell", "history", "instructions"])),
    "For an agent check: the tools that its judge is offered. Default: all.",
);
pub(super) const SCOPE: Key = Key::new(
    "scope",
    Shape::Choice(&["turn", "session"]),
    "For an agent check that requires the transcript: what it is about. Default: `turn` as a hook, and `session` by hand.",
);
pub(super) const WHEN: Key = Key::new(
    "when",
    Shape::Choice(&["always", "tools-used", "tests-changed"]),
    "For an agent check that requires the transcript: when its judge is asked. Default: `tools-used`.",
);

pub(super) fn read(fields: &Fields, is_judged: bool, reader: &mut Reader) -> JudgeOptions {
    let requires_transcript = fields.get("requires").is_some_and(|node| !node.items().is_empty());
    for name in [TOOLS.name, SCOPE.name, WHEN.name] {
        let Some(at) = fields.key(name) else { continue };
        if !is_judged {
            reader.warn(at, format!("`{name}` only applies to an agent check"), "remove it");
        } else if name != TOOLS.name && !requires_transcript {
            let hint = "add `requires: transcript`, or remove it";
            reader.warn(at, format!("`{name}` has no effect without the transcript"), hint);
        }
    }
    let mut options = JudgeOptions::default();
    if fields.key(TOOLS.name).is_some() {
        let choices = [
            ("files", Tool::Files),
            ("shell", Tool::Shell),
            ("history", Tool::History),
            ("instructions", Tool::Instructions),
        ];
        let nodes = fields.get(TOOLS.name).map_or(&[][..], Node::items);
        options.tools = nodes.iter().filter_map(|node| reader.choice(node, &choices)).collect();
    }
    let scopes = [("turn", Scope::Turn), ("session", Scope::Session)];
    options.scope = fields.get(SCOPE.name).and_then(|node| reader.choice(node, &scopes));
    let conditions =
        [("always", When::Always), ("tools-used", When::ToolsUsed), ("tests-changed", When::TestsChanged)];
    if let Some(when) = fields.get(WHEN.name).and_then(|node| reader.choice(node, &conditions)) {
        options.when = when;
    }
    options
}
