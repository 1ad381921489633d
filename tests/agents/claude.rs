//! The shared scenarios in Claude Code.

use ccaudit_testkit::{Model, Ran, Run, Sandbox, Step};
use serde_json::{Value, json};

use crate::Cli;
use crate::claude_entries::{assert_all_was_done_once, guard_and_gate_script, released_settings};
use crate::scenarios::gated;

struct Claude;

impl Cli for Claude {
    const NAME: &str = "claude";

    fn sandbox(model: &Model) -> Sandbox {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_ccaudit")).with_claude(model);
        let settings = json!({ "permissions": { "allow": ["Bash", "Write", "mcp__notes"] } });
        sandbox.write("../home/.claude/settings.json", settings.to_string());
        let servers = json!({ "mcpServers": { "notes": { "command": sandbox.mcp_server() } } });
        sandbox.write("../servers.json", servers.to_string());
        sandbox
    }

    fn install(sandbox: &Sandbox, arguments: &str) {
        sandbox.shell(&format!("ccaudit install {arguments}"));
    }

    fn run_turn(sandbox: &Sandbox, _: &Model, prompt: &str) -> Ran {
        sandbox.command("claude").args(["-p", "--mcp-config", "../servers.json"]).feed(prompt)
    }

    fn write(path: &str, content: &str) -> Step {
        Step::Call("Write", json!({ "file_path": path, "content": content }))
    }

    fn lookup(input: Value) -> Step {
        Step::Call("mcp__notes__lookup", input)
    }
}

crate::scenarios::for_agent!(Claude);

#[test]
fn the_first_releases_entries_do_all_three_jobs() {
    let model = guard_and_gate_script();
    let sandbox = gated::<Claude>(&model);
    let (mut users, projects) = released_settings();
    users["permissions"] = json!({ "allow": ["Bash"] });
    sandbox.write("../home/.claude/settings.json", users.to_string());
    sandbox.write(".claude/settings.json", projects.to_string());
    sandbox.commit();
    assert_all_was_done_once::<Claude>(&sandbox, &Claude::run_turn(&sandbox, &model, "Work."));
}
