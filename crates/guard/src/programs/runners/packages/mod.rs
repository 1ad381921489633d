//! The scripts in `package.json`, `composer.json` and `deno.json`.

mod managers;
mod multiple;
mod package;
mod workspaces;

pub(super) use managers::{bun, composer, deno, node, npm, pnpm, yarn};
pub(super) use multiple::{concurrently, in_every_workspace, run_all};
