//! `install`, `uninstall` and `status`: ccaudit in the agents' settings.

mod agents;
mod audit_hook;
mod changes;
mod hook_files;
mod install;
mod recording;
mod skill;
mod status;
mod uninstall;

pub(crate) use install::execute as install;
pub(crate) use status::execute as status;
pub(crate) use uninstall::execute as uninstall;
