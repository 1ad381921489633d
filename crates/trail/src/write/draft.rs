//! An entry before it is written: what happened, and where.

use std::path::{Component, Path, PathBuf};

use ccaudit_agent::{AGENTS, Agent, Environment, Event};
use serde_json::Value;

use crate::entry::Details;

/// What an entry has to say, before it is given a time and a place.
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

/// Where in which session something happened.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub(crate) session: Option<String>,
    pub(crate) cwd: PathBuf,
    pub(crate) agent: Option<&'static str>,
    pub(crate) prompt_id: Option<String>,
    pub(crate) agent_id: Option<String>,
}

impl Origin {
    /// The environment stands in for what the event does not give. A command that an agent runs has no event.
    pub fn new(event: Option<&Event>, environment: &dyn Environment) -> Self {
        let session_of =
            |agent: &dyn Agent| environment.variable(agent.session_variable()?)?.into_string().ok();
        let here = environment.current_dir().unwrap_or_default();
        let Some(event) = event else {
            let agent = AGENTS.iter().copied().rfind(|agent| session_of(*agent).is_some());
            let (session, agent) = (agent.and_then(session_of), agent.map(Agent::name));
            return Self { session, cwd: without_dots(&here), agent, ..Self::default() };
        };
        Self {
            session: event.session_id.clone().or_else(|| session_of(event.agent)),
            cwd: without_dots(&event.cwd.as_ref().map_or(here.clone(), |cwd| here.join(cwd))),
            agent: Some(event.agent.name()),
            prompt_id: event.turn_id.clone(),
            agent_id: event.subagent_id.clone(),
        }
    }
}

/// Links and a last `/` are kept, as the old tool kept them.
pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        plain.push("");
    }
    plain
}
