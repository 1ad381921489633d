//! The keys of a check's frontmatter. An inline check takes the same keys.

use ccaudit_config::{Key, Shape};

use super::judge_keys;

pub const KEYS: [Key; 15] = [
    Key::new("name", Shape::Text, "Required. Equal names are told apart by path."),
    Key::new("description", Shape::Text, "Shown by `ccaudit list`."),
    Key::new("hint", Shape::Text, "What to do about a failure. It is shown with each one."),
    Key::new("paths", Shape::List(&Shape::Text), "The files that the check is about. Default: all."),
    Key::new(
        "unless",
        Shape::List(&Shape::Text),
        "Skip the check when one of these files changed, and in a run on all files.",
    ),
    Key::new(
        "inputs",
        Shape::List(&Shape::Text),
        "For a shell check: reuse its last pass while it and these files are unchanged.",
    ),
    Key::new(
        "severity",
        Shape::Choice(&["error", "warn"]),
        "With `warn`, a failure or an error is reported, and never blocks or fails. Default: `error`.",
    ),
    Key::new(
        "requires",
        Shape::List(&Shape::Choice(&["transcript"])),
        "Skip the check when there is no transcript.",
    ),
    Key::new(
        "timeout",
        Shape::Either(&[Shape::Amount, Shape::Text]),
        "Seconds, or a time such as `90s` or `10m`. Default: `5m`.",
    ),
    Key::new(
        "report",
        Shape::Text,
        "For a shell check: a SARIF or JUnit file that it writes, from the folder that it runs in.",
    ),
    Key::new(
        "model",
        Shape::Text,
        "For an agent check: `haiku`, `sonnet`, `opus` or a full model id. Default: `haiku`.",
    ),
    Key::new(
        "cache",
        Shape::Flag,
        "`false` asks the judge every time, or runs a check with `inputs` every time. Default: `true`.",
    ),
    judge_keys::TOOLS,
    judge_keys::SCOPE,
    judge_keys::WHEN,
];
