//! Gives checks their prerequisites, and shows any cycle among them.

use std::rc::Rc;

use ccaudit_config::{Position, Problems, Source};

use crate::plan::Check;

/// Further cycles would only repeat one mistake, such as a wildcard that depends on itself.
const MAX_REPORTED: usize = 5;

pub(super) struct Edge {
    pub(super) dependent: usize,
    pub(super) prerequisite: usize,
    pub(super) source: Rc<Source>,
    pub(super) at: Position,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    OnPath,
    Done,
}

pub(super) fn link(checks: &mut [Check], edges: &[Edge], problems: &mut Problems) {
    for edge in edges {
        checks[edge.dependent].prerequisites.push(edge.prerequisite);
    }
    for check in checks.iter_mut() {
        check.prerequisites.sort_unstable();
        check.prerequisites.dedup();
    }
    for cycle in cycles(checks) {
        let closing = (cycle[cycle.len() - 1], cycle[0]);
        let Some(edge) = edges.iter().find(|edge| (edge.dependent, edge.prerequisite) == closing) else {
            continue;
        };
        let name = |check: &Check| match check.file.file_name().filter(|_| !check.is_inline()) {
            Some(file) => file.to_string_lossy().into_owned(),
            None => check.name.clone(),
        };
        let names: Vec<_> = cycle.iter().chain([&cycle[0]]).map(|&index| name(&checks[index])).collect();
        let message = format!("checks depend on each other in a cycle: {}", names.join(" → "));
        problems.add(edge.source.error(edge.at, message, "remove one of these dependencies"));
    }
}

/// Finds cycles depth first. It keeps its own stack, because a chain may be thousands of checks long.
fn cycles(checks: &[Check]) -> Vec<Vec<usize>> {
    let mut visits = vec![Visit::Unseen; checks.len()];
    let mut found = Vec::new();
    for start in 0..checks.len() {
        let mut path = vec![(start, checks[start].prerequisites.iter())];
        while let Some((index, remaining)) = path.last_mut() {
            let next = remaining.next().filter(|_| visits[*index] != Visit::Done);
            visits[*index] = if next.is_some() { Visit::OnPath } else { Visit::Done };
            match next.map(|&next| (next, visits[next])) {
                None => {
                    path.pop();
                }
                Some((next, Visit::Unseen)) => path.push((next, checks[next].prerequisites.iter())),
                Some((next, Visit::OnPath)) if found.len() < MAX_REPORTED => {
                    found.push(
                        path.iter().map(|(index, _)| *index).skip_while(|&index| index != next).collect(),
                    );
                }
                Some(_) => {}
            }
        }
    }
    found
}
