//! An entry before it is written: what happened, and where.

use std::path::{Component, Path, PathBuf};

use ccaudit_agent::{AGENTS, Agent, Environment, Event};
use serde_json::Value;

use crate::entry::Details;

/// An entry's content, before it is given a time and an [`Origin`].
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) message: Value,
    pub(crate) details: Details,
}

impl Draft {
    pub fn new(message: impl Into<Value>, details: Details) -> Self {
        Self { message: message.into(), details }
    }
}

/// The session, folder and agent that an entry belongs to.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub(crate) session: Option<String>,
    pub(crate) cwd: PathBuf,
    pub(crate) agent: Option<&'static str>,
    pub(crate) prompt_id: Option<String>,
    pub(crate) agent_id: Option<String>,
}

impl Origin {
    /// Takes from the environment whatever the event lacks. There is no event when an agent runs ccaudit as a command.
    pub fn new(event: Option<&Event>, environment: &dyn Environment) -> Self {
        let session_of =
            |agent: &dyn Agent| environment.variable(agent.session_variable()?)?.into_string().ok();
        let here = environment.current_dir().unwrap_or_default();
        let Some(event) = event else {
            let agent = AGENTS.iter().copied().rfind(|agent| session_of(*agent).is_some());
            let (session, agent) = (agent.and_then(session_of), agent.map(Agent::name));
            return Self { session, cwd: without_parent_dirs(&here), agent, ..Self::default() };
        };
        Self {
            session: event.session_id.clone().or_else(|| session_of(event.agent)),
            cwd: without_parent_dirs(&event.cwd.as_ref().map_or(here.clone(), |cwd| here.join(cwd))),
            agent: Some(event.agent.name()),
            prompt_id: event.turn_id.clone(),
            agent_id: event.subagent_id.clone(),
        }
    }
}

/// Resolves `..` in the text of a path. Links and a trailing `/` are kept, as claude-code-audit-trail kept them.
pub(super) fn without_parent_dirs(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        plain.push("");
    }
    plain
}
