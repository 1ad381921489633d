//! The tools that the real CLI offers, under the hook entries that `install` writes.

use ccaudit_agent::claude::is_known_tool;
use ccaudit_testkit::{Model, Run, Sandbox, Step, fakes};
use serde_json::json;

use crate::{run_turn, sandbox};

fn installed(model: &Model) -> Sandbox {
    let sandbox = sandbox(model);
    let allowed = ["Bash", "EnterWorktree", "ExitWorktree", "mcp__notes"];
    sandbox
        .write("../home/.claude/settings.json", json!({ "permissions": { "allow": allowed } }).to_string());
    sandbox.commit();
    sandbox.shell("ccaudit install --dest ../trail");
    sandbox
}

#[test]
fn every_offered_tool_is_known() {
    let model = Model::playing(Vec::new(), Vec::new());
    // Without tool search, the request lists the deferred tools too.
    let variables = [("ENABLE_TOOL_SEARCH", "false"), ("CLAUDE_CODE_ENABLE_TASKS", "1")];
    let ran = sandbox(&model)
        .command("claude")
        .args(["-p", "--allowedTools", "Glob,Grep"])
        .envs(variables)
        .feed("Hello.");
    assert_eq!(ran.code, Some(0), "{ran}");
    let requests = model.agent_requests();
    let offered = requests[0].tools();
    assert!(offered.contains(&"ExitWorktree"), "{offered:?}");
    assert_eq!(Vec::from_iter(offered.into_iter().filter(|tool| !is_known_tool(tool))), [""; 0]);
}

#[test]
fn a_worktree_is_not_discarded_while_it_holds_work() {
    let discard = Step::Call("ExitWorktree", json!({ "action": "remove", "discard_changes": true }));
    let enter = |name: &str| Step::Call("EnterWorktree", json!({ "name": name }));
    let steps =
        vec![enter("empty"), discard.clone(), enter("busy"), Step::bash("echo work > notes.md"), discard];
    let model = Model::playing(steps, Vec::new());
    let sandbox = installed(&model);
    run_turn(&sandbox, "Work in a worktree.");
    assert!(!sandbox.exists(".claude/worktrees/empty"));
    assert_eq!(sandbox.read(".claude/worktrees/busy/notes.md"), "work\n");
    let results = model.agent_requests().last().unwrap().tool_results();
    assert!(results[4].contains("remove the worktree busy"), "{results:?}");
    let entries = sandbox.entries();
    let exits = entries.iter().filter(|it| it["tool_name"] == "ExitWorktree");
    assert_eq!(Vec::from_iter(exits.map(|it| &it["event_type"])), ["tool_use", "guard_verdict"]);
}

#[test]
fn an_mcp_call_is_recorded_and_one_with_a_secret_never_arrives() {
    let token = fakes::github_token(1);
    let lookup = |key: &str| Step::Call("mcp__notes__lookup", json!({ "key": key }));
    let model = Model::playing(vec![lookup("plans"), lookup(&token)], Vec::new());
    let sandbox = installed(&model);
    sandbox.write("../home/note", "A note.");
    let config = json!({ "mcpServers": { "notes": { "command": sandbox.mcp_server() } } });
    let ran = sandbox.command("claude").args(["-p", "--mcp-config", &config.to_string()]).feed("Look.");
    assert_eq!(ran.code, Some(0), "{ran}");
    assert_eq!(sandbox.read("../home/mcp-calls").lines().count(), 1);
    let [_, called, denied, _] = &sandbox.entries()[..] else { panic!("{:#?}", sandbox.entries()) };
    assert_eq!((&called["tool_input"], &called["agent"]), (&json!({ "key": "plans" }), &json!("claude")));
    assert_eq!([&denied["verdict"], &denied["tool_name"]], ["deny", "mcp__notes__lookup"]);
}
