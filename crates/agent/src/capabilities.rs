//! What an agent lets a hook do. The table in `docs/agents.md` is made from this.

#[derive(Debug)]
pub struct Capabilities {
    /// A hook can have the user confirm a call, and the call does not run if nobody is there to answer.
    pub can_ask: bool,
    /// A hook can show the user a message that the model does not see.
    pub can_notify_user: bool,
    /// A hook's note about a call that is allowed to run reaches the model.
    pub can_warn_model: bool,
    /// After this many blocked stops in a row, the agent stops whatever a hook says.
    pub block_limit: Option<u32>,
    /// Actions that fire no hook, so the guard cannot stop them. Each is a noun phrase.
    pub unguarded_calls: &'static [&'static str],
    /// Output that reaches the model without a hook being able to change it. Each is a noun phrase.
    pub unredacted_output: &'static [&'static str],
    /// The release that the tests drive. `None` if support rests on the agent's docs alone.
    pub tested_version: Option<&'static str>,
}
