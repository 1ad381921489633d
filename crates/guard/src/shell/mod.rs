//! Bash: its syntax, and what a script would do.

mod braces;
mod builtins;
mod control;
mod evaluate;
mod expand;
mod needs;
mod options;
mod parse;
mod reach;
mod redirect;
mod salvage;
mod status;
mod stored;

pub(crate) use builtins::{builtin, unescape};
pub use needs::{NeededPrograms, needed_programs};
pub(crate) use reach::is_reader;
pub use reach::reach_of;

use crate::shell_ast as ast;
