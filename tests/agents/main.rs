//! ccaudit in each real agent, which talks to a scripted model on loopback. `scenarios` holds what must be true of
//! every agent, and each agent's module runs those and adds its own.

mod claude;
mod claude_entries;
mod codex;
mod codex_judge;
mod copilot;
mod gemini;
mod scenarios;

use ccaudit_testkit::{Model, Ran, Sandbox, Step};
use serde_json::Value;

/// How to drive one agent's real command line.
trait Cli {
    /// As after `--agent`.
    const NAME: &str;

    /// A sandbox in which the agent may use every tool, and has the MCP server of `Sandbox::mcp_server` as `notes`.
    fn sandbox(model: &Model) -> Sandbox;

    /// Runs `ccaudit install` for this agent with these further arguments, and does what a user does to trust it.
    fn install(sandbox: &Sandbox, arguments: &str);

    /// One turn without a terminal, in a new session.
    fn run_turn(sandbox: &Sandbox, model: &Model, prompt: &str) -> Ran;

    /// The call that writes a new file.
    fn write(path: &str, content: &str) -> Step;

    /// The call of the MCP server's tool.
    fn lookup(input: Value) -> Step;
}
