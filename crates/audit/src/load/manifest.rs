//! Reads `audit.yaml`.

use ccaudit_config::{Fields, Key, Node, Position, Problems, Reader, Shape, Source, Value};

use super::check_keys;
use crate::plan::{OnError, Policy};
use crate::text::single_spaced;

pub const KEYS: [Key; 7] = [
    Key::new(
        "checks",
        Shape::List(&Shape::Either(&[Shape::Text, Shape::Object(&ITEM_KEYS)])),
        "What to run; `[]` runs nothing. Default: every check in the folder.",
    ),
    Key::new(
        "cwd",
        Shape::Text,
        "Where checks run: absolute, or relative to this file. Default: where ccaudit was invoked; as a hook, the project's root.",
    ),
    Key::new(
        "onError",
        Shape::Choice(&["warn", "block"]),
        "Whether an error blocks, as a hook. Default: only a shell check's own timeout at a stop does, once.",
    ),
    Key::new(
        "strict",
        Shape::Flag,
        "At a stop, run on all files and block on any failure that is not baselined, even if no file changed. Default: `false`.",
    ),
    Key::new("maxBlocks", Shape::Count, "How often the agent is sent back in one turn. Default: 3."),
    Key::new("maxCostUsd", Shape::Amount, "The budget for one run's judges, in US dollars. Default: none."),
    Key::new("description", Shape::Text, "A note for readers of the file."),
];
const OWN_ITEM_KEYS: [Key; 5] = [
    Key::new("file", Shape::Text, "A check, a wildcard or another audit's folder."),
    Key::new("run", Shape::Text, "In place of `file`: a command for bash, with `-e` and `pipefail`."),
    Key::new(
        "forbid",
        Shape::Text,
        "In place of `file`: a regular expression that no added line may match; in a run on all files, no line.",
    ),
    Key::new(
        "cwd",
        Shape::Text,
        "Where `run` runs: absolute, or relative to this file. Default: the audit's `cwd`, or the project's root.",
    ),
    Key::new(
        "dependencies",
        Shape::List(&Shape::Text),
        "What must pass first: the name of a check in this audit, or what `file` takes.",
    ),
];
/// An inline check also has the keys of frontmatter.
const ITEM_KEYS: [Key; OWN_ITEM_KEYS.len() + check_keys::KEYS.len()] = {
    let mut keys = [OWN_ITEM_KEYS[0]; _];
    let (own, shared) = keys.split_at_mut(OWN_ITEM_KEYS.len());
    own.copy_from_slice(&OWN_ITEM_KEYS);
    shared.copy_from_slice(&check_keys::KEYS);
    keys
};

#[derive(Default)]
pub(super) struct Manifest {
    pub(super) cwd: Option<WrittenPath>,
    /// The items under `checks`. `None` means every check in the folder.
    pub(super) items: Option<Vec<Item>>,
    pub(super) policy: Policy,
}

/// A path or a check's name, and its position in the file.
pub(super) struct WrittenPath {
    pub(super) text: String,
    pub(super) at: Position,
}

pub(super) struct Item {
    pub(super) content: Content,
    pub(super) dependencies: Vec<WrittenPath>,
}

pub(super) enum Content {
    Path(WrittenPath),
    Inline(Inline),
}

/// A check that is written in `audit.yaml` itself.
pub(super) struct Inline {
    pub(super) node: Node,
    pub(super) name: Option<String>,
    pub(super) cwd: Option<WrittenPath>,
}

impl Inline {
    pub(super) fn fields(&self, reader: &mut Reader) -> Fields<'_> {
        reader.fields(&self.node, &ITEM_KEYS).unwrap_or_default()
    }
}

impl Manifest {
    pub(super) fn inline_checks(&self) -> impl Iterator<Item = &Inline> {
        self.items.iter().flatten().filter_map(|item| match &item.content {
            Content::Inline(inline) => Some(inline),
            Content::Path(_) => None,
        })
    }

    pub(super) fn read(source: &Source, problems: &mut Problems) -> Self {
        let root = source.yaml();
        if let Err(problem) = &root {
            problems.add(problem.clone());
        }
        let reader = &mut Reader { source, problems };
        let Some(fields) = root.as_ref().ok().and_then(|root| reader.fields(root, &KEYS)) else {
            return Self { cwd: None, items: Some(Vec::new()), policy: policy_of_broken_file(source) };
        };
        if let (Some(at), None) = (fields.key("checks"), fields.get("checks")) {
            let hint = "remove the key to say so, or write `checks: []` for none";
            reader.warn(at, "`checks` has no items, so every check in the folder runs", hint);
        }
        if let Some(at) = root.as_ref().ok().filter(|_| fields.get("checks").is_none()).and_then(stray_check)
        {
            let hint = "write `checks:`, and below it `- name: tests` with the other keys indented";
            reader.error(at, "this check is not under `checks`, so it would never run", hint);
        }
        let mut policy = Policy::default();
        read_policy(&fields, reader, &mut policy);
        Self {
            cwd: fields.get("cwd").and_then(|node| path(node, reader)),
            items: fields
                .get("checks")
                .map(|list| list.items().iter().filter_map(|node| item(node, reader)).collect()),
            policy,
        }
    }
}

/// Where a `run` or `forbid` stands at the top, or in the items of another key such as `check` or `steps`.
fn stray_check(root: &Node) -> Option<Position> {
    fn pairs(node: &Node) -> &[(Node, Node)] {
        if let Value::Map(pairs) = &node.value { pairs } else { &[] }
    }
    let below = pairs(root).iter().flat_map(|(_, value)| value.items()).flat_map(pairs);
    let mut keys = pairs(root).iter().chain(below).map(|(key, _)| key);
    keys.find(|key| matches!(key.as_str(), Some("run" | "forbid"))).map(|key| key.at)
}

fn read_policy(fields: &Fields, reader: &mut Reader, policy: &mut Policy) {
    let choices = [("block", OnError::Block), ("warn", OnError::Warn)];
    policy.on_error =
        fields.get("onError").and_then(|node| reader.choice(node, &choices)).unwrap_or(policy.on_error);
    policy.is_strict = fields.get("strict").and_then(|node| reader.flag(node)).unwrap_or(policy.is_strict);
    policy.max_blocks =
        fields.get("maxBlocks").and_then(|node| reader.count(node)).unwrap_or(policy.max_blocks);
    policy.max_cost_usd =
        fields.get("maxCostUsd").and_then(|node| dollars(node, reader)).or(policy.max_cost_usd);
}

fn dollars(node: &Node, reader: &mut Reader) -> Option<f64> {
    let amount = reader.text(node)?.trim_start_matches('$').parse::<f64>().ok();
    let amount = amount.filter(|amount| amount.is_finite() && *amount > 0.0);
    amount
        .or_else(|| reader.expected(node, "an amount above zero", "write dollars with a point, as in `0.50`"))
}

/// Reads the policy from the lines that parse on their own, because `onError: block` matters most when the file is
/// broken.
fn policy_of_broken_file(source: &Source) -> Policy {
    let mut policy = Policy::default();
    let reader = &mut Reader { source, problems: &mut Problems::default() };
    for line in source.text.lines().filter(|line| line.starts_with(['o', 'O', 'm', 'M'])) {
        if let Ok(node) = source.yaml_part(line, Position::line(1))
            && let Some(fields) = reader.fields(&node, &KEYS)
        {
            read_policy(&fields, reader, &mut policy);
        }
    }
    policy
}

fn item(node: &Node, reader: &mut Reader) -> Option<Item> {
    if !matches!(node.value, Value::Map(_)) {
        return Some(Item { content: Content::Path(path(node, reader)?), dependencies: Vec::new() });
    }
    let fields = reader.fields(node, &ITEM_KEYS)?;
    let listed = fields.get("dependencies").map_or(&[][..], Node::items);
    let dependencies = listed.iter().filter_map(|node| path(node, reader)).collect();
    let forms: Vec<_> =
        ["file", "run", "forbid"].into_iter().filter_map(|key| Some((key, fields.key(key)?))).collect();
    let content = match (&forms[..], fields.get("file")) {
        ([(first, _), (second, at), ..], _) => {
            let hint = "start each check with a `-` of its own";
            reader.error(*at, format!("this item has both `{first}` and `{second}`"), hint);
            return None;
        }
        (_, Some(file)) => {
            warn_of_inline_keys(&fields, reader);
            Content::Path(path(file, reader)?)
        }
        ([] | [("file", _)], None) => {
            let hint =
                "write `- file: check.sh` or `- name: tests` and `run: npm test`, with the other keys below";
            reader.error(node.at, "this item has no `file`, `run` or `forbid`", hint);
            return None;
        }
        _ => Content::Inline(Inline {
            node: node.clone(),
            name: fields.get("name").and_then(Node::as_str).map(single_spaced),
            cwd: fields.get("cwd").and_then(|node| path(node, reader)),
        }),
    };
    Some(Item { content, dependencies })
}

/// Warns of check keys beside `file`. Several audits may list one file, so only its own frontmatter can set them.
fn warn_of_inline_keys(fields: &Fields, reader: &mut Reader) {
    for name in check_keys::KEYS.iter().map(|key| key.name).chain(["cwd"]) {
        if let Some(at) = fields.key(name) {
            let hint = match name {
                "cwd" => "set `cwd` for the whole audit, or `cd` in the script",
                _ => "move it into the frontmatter of that file",
            };
            reader.warn(at, format!("`{name}` is ignored beside `file`"), hint);
        }
    }
}

fn path(node: &Node, reader: &mut Reader) -> Option<WrittenPath> {
    match &node.value {
        Value::Scalar(_) => Some(WrittenPath { text: reader.text(node)?.to_owned(), at: node.at }),
        _ => reader.expected(node, "a path", "write one path, in quotes if it starts with `[` or `{`"),
    }
}
