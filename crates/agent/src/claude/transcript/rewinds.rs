//! Finds the records that the user rewound away. They stay in the file, and only the chain of `parentUuid` tells.
//!
//! A record that is off the chain need not be abandoned: so are the results of parallel calls, and so is a subagent's
//! work. A branch is abandoned only where the chain goes on with something that the user typed in its place.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

use super::links::{LinkReader, Links, Parent, Role};
use crate::transcript::lines::{open_buffered, read_raw_line};
use crate::transcript::too_many;

const MAX_MESSAGES: usize = 2_000_000;

/// A hash of a record's `uuid`, which saves memory in a transcript with a million records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Id(u64);

impl Id {
    pub(super) fn of(uuid: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        uuid.hash(&mut hasher);
        Self(hasher.finish())
    }
}

struct Node {
    id: Id,
    parent: Option<u32>,
    role: Role,
}

#[derive(Default)]
struct Tree {
    /// The records in file order, so a parent comes before its children.
    nodes: Vec<Node>,
    latest_by_id: HashMap<Id, u32>,
    has_links: bool,
}

/// The records that were rewound away. Set `is_subagent` for a subagent's own file, in which every record is marked
/// as a side chain.
pub(super) fn abandoned(transcript: &Path, is_subagent: bool) -> io::Result<HashSet<Id>> {
    let (mut file, mut tree, mut line) = (open_buffered(transcript)?, Tree::default(), Vec::new());
    let reader = LinkReader::new();
    while read_raw_line(&mut file, &mut line)?.is_some() {
        if super::record::is_bookkeeping(&line) {
            continue;
        }
        let links = reader.read(&line);
        if is_subagent || links.is_sidechain != Some(true) {
            tree.add(&links, reader.role(&links, &line));
        }
        if tree.nodes.len() > MAX_MESSAGES {
            return Err(too_many(transcript, MAX_MESSAGES, "messages"));
        }
    }
    Ok(tree.abandoned())
}

impl Tree {
    fn add(&mut self, links: &Links, role: Role) {
        let Some(id) = links.uuid.map(Id::of) else { return };
        let find = |uuid: &str| self.latest_by_id.get(&Id::of(uuid)).copied();
        let index = self.nodes.len() as u32;
        let named = match links.parent_uuid {
            Parent::Named(uuid) => find(uuid),
            Parent::Null | Parent::Unstated => None,
        };
        let earlier_copy = self.latest_by_id.get(&id).map(|at| &self.nodes[*at as usize]);
        if earlier_copy.is_some_and(|copy| named.is_none() || copy.parent == named) {
            return;
        }
        // Where a link is missing or leads nowhere, the record follows the one before it, and nothing is lost.
        let previous = index.checked_sub(1);
        let parent = if links.subtype == Some("compact_boundary") {
            let compaction = links.compact_metadata.as_ref();
            let tail =
                compaction.and_then(|compaction| find(compaction.preserved_segment.as_ref()?.tail_uuid));
            let is_partial = compaction.is_some_and(|compaction| compaction.messages_summarized.is_some());
            links.logical_parent_uuid.and_then(find).or(tail).filter(|_| !is_partial).or(previous)
        } else if links.parent_uuid == Parent::Null
            && self.has_links
            && links.is_compact_summary != Some(true)
        {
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
        let parent_of = |index: usize| nodes[index].parent.map(|parent| parent as usize);
        let is_message = |node: &Node| matches!(node.role, Role::UserInput | Role::Message);
        // A late result or a hook's record may hang from anywhere, so it does not show where the chain ends.
        let leaf = nodes.iter().rposition(is_message);
        let (mut is_on_chain, mut is_passed_over) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        // Whether the chain leaves this record with something that the user typed.
        let mut is_reopened = vec![false; nodes.len()];
        let mut next_role = Role::Other;
        for index in std::iter::successors(leaf, |index| parent_of(*index)) {
            is_on_chain[index] = true;
            is_reopened[index] = next_role == Role::UserInput;
            if nodes[index].role != Role::Other {
                next_role = nodes[index].role;
            }
            if next_role == Role::UserInput {
                is_passed_over[parent_of(index).map_or(0, |parent| parent + 1)..index].fill(true);
            }
        }

        let mut is_abandoned = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().filter(|(index, _)| !is_on_chain[*index]) {
            let parent = parent_of(index);
            is_reopened[index] = parent.is_some_and(|parent| is_reopened[parent]);
            is_abandoned[index] = parent.is_some_and(|parent| is_abandoned[parent])
                || is_message(node) && (is_passed_over[index] || is_reopened[index]);
        }
        let mut ids: HashSet<Id> = nodes
            .iter()
            .zip(is_abandoned)
            .filter(|(_, is_abandoned)| *is_abandoned)
            .map(|(node, _)| node.id)
            .collect();
        // A record that was written again under another parent counts if either copy does.
        for (node, _) in nodes.iter().zip(is_on_chain).filter(|(_, is_on_chain)| *is_on_chain) {
            ids.remove(&node.id);
        }
        ids
    }
}
