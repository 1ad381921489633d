//! The `--agent` option.

use ccaudit_agent::wiring::Wiring;
use ccaudit_agent::{AGENTS, Agent, DEFAULT_AGENT, agent_named};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct HookAgent {
    /// The agent that runs this hook [default: claude]
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = parser())]
    agent: Option<&'static dyn Agent>,
}

impl HookAgent {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(Self { agent: Some(agent_named(name)?) })
    }

    pub(crate) fn get(self) -> &'static dyn Agent {
        self.agent.unwrap_or(DEFAULT_AGENT)
    }
}

pub(super) fn parser() -> impl TypedValueParser<Value = &'static dyn Agent> {
    let names = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.name()));
    names.try_map(|name| agent_named(&name).ok_or("there is no such agent"))
}

/// For `install`, `uninstall` and `status`. Help hides agents that cannot be set up, but they are still accepted so
/// that the command can explain why.
pub(super) fn parser_for_setup() -> impl TypedValueParser<Value = &'static dyn Agent> {
    let names = AGENTS.iter().map(|agent| PossibleValue::new(agent.name()).hide(agent.wiring().is_none()));
    PossibleValuesParser::new(names).try_map(|name| agent_named(&name).ok_or("there is no such agent"))
}

/// The events that `--on` takes. Help lists the familiar names, and an agent's own names work too.
pub(super) fn audit_events() -> PossibleValuesParser {
    let pairs: Vec<_> = <dyn Wiring>::all().flat_map(|wiring| wiring.events().audits).collect();
    let familiar = pairs.iter().map(|(name, _)| PossibleValue::new(name));
    let own = pairs.iter().map(|(_, name)| PossibleValue::new(name).hide(true));
    let mut values: Vec<PossibleValue> = Vec::new();
    for value in familiar.chain(own) {
        if values.iter().all(|known| known.get_name() != value.get_name()) {
            values.push(value);
        }
    }
    PossibleValuesParser::new(values)
}
