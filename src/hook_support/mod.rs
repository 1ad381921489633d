//! Code that our hooks share with each other and with `install` and `status`. The hooks themselves are in
//! `commands/hook/` (the guard and the trail) and `commands/run/` (audits).

pub(crate) mod borrowed_entries;
pub(crate) mod hook_input;
pub(crate) mod last_fired;
pub(crate) mod managed_hooks;
pub(crate) mod stable_copy;
pub(crate) mod unloaded_gates;
