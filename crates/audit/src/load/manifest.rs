//! Reads `audit.yaml`.

use ccaudit_config::{Fields, Node, Position, Problems, Reader, Source, Value};

use crate::plan::HookPolicy;

const KEYS: [&str; 5] = ["checks", "cwd", "onError", "maxBlocks", "description"];

#[derive(Default)]
pub(super) struct Manifest {
    pub(super) cwd: Option<Written>,
    /// `None` takes every check in the folder.
    pub(super) items: Option<Vec<Item>>,
    pub(super) policy: HookPolicy,
}

/// A path, and where it stands.
pub(super) struct Written {
    pub(super) text: String,
    pub(super) at: Position,
}

pub(super) struct Item {
    pub(super) file: Written,
    pub(super) dependencies: Vec<Written>,
}

impl Manifest {
    pub(super) fn read(source: &Source, problems: &mut Problems) -> Self {
        let root = source.yaml().map_err(|problem| problems.add(problem));
        let reader = &mut Reader { source, problems };
        let Some(fields) = root.as_ref().ok().and_then(|root| reader.fields(root, &KEYS)) else {
            return Self { cwd: None, items: Some(Vec::new()), policy: salvage_policy(source) };
        };
        if let (Some(at), None) = (fields.key("checks"), fields.get("checks")) {
            let hint = "remove the key to say so, or write `checks: []` for none";
            reader.warn(at, "`checks` has no items, so every check in the folder runs", hint);
        }
        let mut policy = HookPolicy::default();
        read_policy(&fields, reader, &mut policy);
        Self {
            cwd: fields.get("cwd").and_then(|node| path(node, reader)),
            items: fields
                .get("checks")
                .map(|list| list.items().iter().filter_map(|it| item(it, reader)).collect()),
            policy,
        }
    }
}

fn read_policy(fields: &Fields, reader: &mut Reader, policy: &mut HookPolicy) {
    let blocks =
        fields.get("onError").and_then(|node| reader.choice(node, &[("block", true), ("warn", false)]));
    policy.block_on_error = blocks.unwrap_or(policy.block_on_error);
    policy.max_blocks =
        fields.get("maxBlocks").and_then(|node| reader.count(node)).unwrap_or(policy.max_blocks);
}

/// `onError: block` matters most when the file is broken, so read what lines still make sense alone.
fn salvage_policy(source: &Source) -> HookPolicy {
    let mut policy = HookPolicy::default();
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
        return Some(Item { file: path(node, reader)?, dependencies: Vec::new() });
    }
    let fields = reader.fields(node, &["file", "dependencies"])?;
    let listed = fields.get("dependencies").map_or(&[][..], Node::items);
    let dependencies = listed.iter().filter_map(|node| path(node, reader)).collect();
    let Some(file) = fields.get("file") else {
        reader.error(
            node.at,
            "this item has no `file`",
            "write `- file: check.sh`, with `dependencies` under `file`",
        );
        return None;
    };
    Some(Item { file: path(file, reader)?, dependencies })
}

fn path(node: &Node, reader: &mut Reader) -> Option<Written> {
    match &node.value {
        Value::Scalar(_) => Some(Written { text: reader.text(node)?.to_owned(), at: node.at }),
        _ => reader.expected(node, "a path", "write one path, in quotes if it starts with `[` or `{`"),
    }
}
