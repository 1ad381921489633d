//! Finds the records that the user rewound away. They stay in the file, and only the chain of `parentUuid` tells.
//!
//! A record that is off the chain need not be abandoned: so are the results of parallel calls, and so is a subagent's
//! work. A branch is abandoned only where the chain goes on with something that the user typed in its place.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::transcript::read_raw_line;

/// A record's `uuid` in little room, since a transcript may have a million.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id(u64);

impl Id {
    pub(super) fn of(uuid: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        uuid.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// The fields that place a record. All else is passed over without being copied.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Links<'a> {
    r#type: &'a str,
    uuid: Option<&'a str>,
    #[serde(borrow, deserialize_with = "present")]
    parent_uuid: Option<&'a RawValue>,
    logical_parent_uuid: Option<&'a str>,
    subtype: Option<&'a str>,
    is_sidechain: Option<bool>,
    is_compact_summary: Option<bool>,
    #[serde(borrow)]
    compact_metadata: Option<Compaction<'a>>,
    #[serde(borrow)]
    attachment: Option<Typed<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Compaction<'a> {
    /// Only where the user had a part of the conversation summarised.
    messages_summarized: Option<u64>,
    #[serde(borrow)]
    preserved_segment: Option<Segment<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Segment<'a> {
    tail_uuid: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed<'a> {
    r#type: &'a str,
}

/// Keeps `null` apart from a missing field.
fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(field).map(Some)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A prompt, a command or the summary that `/compact` wrote: what can follow a rewind.
    Opening,
    /// A reply, a call, or a message typed mid-turn.
    Speech,
    Result,
    Other,
}

struct Node {
    id: Id,
    parent: Option<u32>,
    role: Role,
}

#[derive(Default)]
struct Tree {
    /// In the order of the file, so a parent comes before its children.
    nodes: Vec<Node>,
    latest_by_id: HashMap<Id, u32>,
    has_links: bool,
}

/// `is_subagents` is for a subagent's own file, in which every record is marked as a side chain.
pub(super) fn abandoned(mut file: impl BufRead, is_subagents: bool) -> io::Result<HashSet<Id>> {
    let (mut tree, mut line) = (Tree::default(), Vec::new());
    let result_mark = memchr::memmem::Finder::new(br#""tool_use_id""#);
    while read_raw_line(&mut file, &mut line)?.is_some() {
        if super::record::is_bookkeeping(&line) {
            continue;
        }
        let links: Links = serde_json::from_slice(&line).unwrap_or_default();
        let role = match links.r#type {
            "user" if result_mark.find(&line).is_some() => Role::Result,
            "user" => Role::Opening,
            "assistant" => Role::Speech,
            _ if links.attachment.as_ref().is_some_and(|it| it.r#type == "queued_command") => Role::Speech,
            _ => Role::Other,
        };
        if is_subagents || links.is_sidechain != Some(true) {
            tree.add(&links, role);
        }
    }
    Ok(tree.abandoned())
}

impl Tree {
    fn add(&mut self, links: &Links, role: Role) {
        let Some(id) = links.uuid.map(Id::of) else { return };
        let find = |uuid: &str| self.latest_by_id.get(&Id::of(uuid)).copied();
        let (index, written) = (self.nodes.len() as u32, links.parent_uuid.map(RawValue::get));
        let named = written.and_then(|uuid| find(uuid.trim_matches('"')));
        let earlier_copy = self.latest_by_id.get(&id).map(|at| &self.nodes[*at as usize]);
        if earlier_copy.is_some_and(|copy| named.is_none() || copy.parent == named) {
            return;
        }
        // Where a link is missing or leads nowhere, the record follows the one before it, and nothing is lost.
        let previous = index.checked_sub(1);
        let parent = if links.subtype == Some("compact_boundary") {
            let compaction = links.compact_metadata.as_ref();
            let tail = compaction.and_then(|it| find(it.preserved_segment.as_ref()?.tail_uuid));
            let is_partial = compaction.is_some_and(|it| it.messages_summarized.is_some());
            links.logical_parent_uuid.and_then(find).or(tail).filter(|_| !is_partial).or(previous)
        } else if written == Some("null") && self.has_links && links.is_compact_summary != Some(true) {
            // The user went back to before the first prompt.
            None
        } else {
            named.or(previous)
        };
        self.has_links |= named.is_some();
        self.nodes.push(Node { id, parent, role });
        self.latest_by_id.insert(id, index);
    }

    fn abandoned(self) -> HashSet<Id> {
        drop(self.latest_by_id);
        let nodes = self.nodes;
        let parent_of = |index: usize| nodes[index].parent.map(|it| it as usize);
        let speaks = |node: &Node| matches!(node.role, Role::Opening | Role::Speech);
        // A late result or a hook's record may hang from anywhere, so it does not show where the chain ends.
        let leaf = nodes.iter().rposition(speaks);
        let (mut is_on_chain, mut is_passed_over) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        // Whether the chain leaves this record with something that the user typed.
        let mut is_reopened = vec![false; nodes.len()];
        let mut next_role = Role::Other;
        for index in std::iter::successors(leaf, |index| parent_of(*index)) {
            is_on_chain[index] = true;
            is_reopened[index] = next_role == Role::Opening;
            if nodes[index].role != Role::Other {
                next_role = nodes[index].role;
            }
            if next_role == Role::Opening {
                is_passed_over[parent_of(index).map_or(0, |parent| parent + 1)..index].fill(true);
            }
        }

        let mut is_abandoned = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().filter(|(index, _)| !is_on_chain[*index]) {
            let parent = parent_of(index);
            is_reopened[index] = parent.is_some_and(|parent| is_reopened[parent]);
            is_abandoned[index] = parent.is_some_and(|parent| is_abandoned[parent])
                || speaks(node) && (is_passed_over[index] || is_reopened[index]);
        }
        let mut ids: HashSet<Id> =
            nodes.iter().zip(is_abandoned).filter(|(_, it)| *it).map(|(node, _)| node.id).collect();
        // A record that was written again under another parent counts if either copy does.
        for (node, _) in nodes.iter().zip(is_on_chain).filter(|(_, it)| *it) {
            ids.remove(&node.id);
        }
        ids
    }
}
