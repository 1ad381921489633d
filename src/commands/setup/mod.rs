//! `install`, `uninstall` and `status`, which edit and check ccaudit's hooks in the agents' settings.

mod agent_release;
mod agents;
mod audit_hook;
mod changes;
mod hook_files;
mod install;
mod managed;
mod recording;
mod run_program;
mod skill;
mod status;
mod uninstall;

pub(crate) use install::execute as install;
pub(crate) use managed::{install as install_managed, uninstall as uninstall_managed};
pub(crate) use status::execute as status;
pub(crate) use uninstall::execute as uninstall;
