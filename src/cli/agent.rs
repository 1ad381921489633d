//! The `--agent` option.

use ccaudit_agent::{AGENTS, Agent, DEFAULT_AGENT, agent_named};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct HookAgent {
    /// The agent whose hook this is [default: claude]
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = parser())]
    agent: Option<&'static dyn Agent>,
}

impl HookAgent {
    pub(crate) fn get(self) -> &'static dyn Agent {
        self.agent.unwrap_or(DEFAULT_AGENT)
    }
}

pub(super) fn parser() -> impl TypedValueParser<Value = &'static dyn Agent> {
    let names = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.name()));
    names.try_map(|name| agent_named(&name).ok_or("there is no such agent"))
}
