//! What an agent lets a hook do.

#[derive(Debug)]
pub struct Capabilities {
    /// A hook can have the user confirm a call, and the call does not run if nobody is there to answer.
    pub can_ask: bool,
    /// A hook can show the user a message that the model does not see.
    pub can_notify_user: bool,
}
