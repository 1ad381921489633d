//! An audit on each of the events that it can be installed on.

use ccaudit_testkit::{Model, Step};
use serde_json::json;

use crate::{hook_audit, run_turn, sandbox};

const NO_FAULT_FILE: &str =
    "echo run >> ~/runs; [ ! -e fault ] || { echo 'remove the file named fault'; exit 1; }";

fn agent(steps: Vec<Step>) -> Model {
    Model::playing(steps, Vec::new())
}

#[test]
fn a_failing_stop_sends_the_agent_back_and_the_repair_passes() {
    let model = agent(vec![Step::bash("touch fault"), Step::say("Finished."), Step::bash("rm fault")]);
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", NO_FAULT_FILE);
    hook_audit(&sandbox, "Stop");
    run_turn(&sandbox, "Work.");
    let requests = model.agent_requests();
    assert_eq!(requests.len(), 4);
    assert!(requests[2].text().contains("remove the file named fault"));
    assert_eq!(sandbox.read("../home/runs"), "run\nrun\n");
}

#[test]
fn the_block_limit_holds_while_the_agent_keeps_calling_tools() {
    let model = Model::start(|request| match request.step() {
        step @ 0..40 if step % 2 == 0 => Step::bash("touch fault"),
        _ => Step::say("Finished."),
    });
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", NO_FAULT_FILE);
    hook_audit(&sandbox, "Stop");
    let session = run_turn(&sandbox, "Work.");
    assert_eq!((model.agent_requests().len(), sandbox.read("../home/runs").lines().count()), (8, 4));
    assert!(session.stdout.contains("let go after 3 attempts"), "{session}");
}

#[test]
fn pre_tool_use_stops_the_call() {
    let model = agent(vec![Step::bash("touch forbidden"), Step::bash("touch allowed")]);
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", "if grep -q forbidden; then echo 'not that file'; exit 1; fi");
    hook_audit(&sandbox, "PreToolUse");
    run_turn(&sandbox, "Work.");
    assert!(!sandbox.exists("forbidden") && sandbox.exists("allowed"));
    assert!(model.agent_requests()[1].tool_results()[0].contains("not that file"));
}

#[test]
fn post_tool_use_tells_the_agent() {
    let model = agent(vec![Step::bash("touch fault")]);
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", NO_FAULT_FILE);
    hook_audit(&sandbox, "PostToolUse");
    run_turn(&sandbox, "Work.");
    assert!(model.agent_requests()[1].text().contains("remove the file named fault"));
}

#[test]
fn user_prompt_submit_keeps_the_prompt_from_the_model() {
    let model = agent(Vec::new());
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", "if grep -q production; then echo 'not from here'; exit 1; fi");
    hook_audit(&sandbox, "UserPromptSubmit");
    assert!(run_turn(&sandbox, "Deploy to production.").stdout.contains("not from here"));
    assert!(model.requests().is_empty());
    run_turn(&sandbox, "Say hello.");
    assert_eq!(model.agent_requests().len(), 1);
}

#[test]
fn subagent_stop_sends_the_subagent_back() {
    let model = Model::start(|request| {
        if request.text().contains("Delegate this.") {
            let task = json!({ "description": "Work", "prompt": "Do it.", "subagent_type": "general-purpose", "run_in_background": false });
            request.follow(&[Step::Call("Agent", task)])
        } else {
            request.follow(&[Step::bash("touch fault"), Step::say("Finished."), Step::bash("rm fault")])
        }
    });
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", NO_FAULT_FILE);
    hook_audit(&sandbox, "SubagentStop");
    run_turn(&sandbox, "Delegate this.");
    assert_eq!(sandbox.read("../home/runs"), "run\nrun\n");
    assert!(!sandbox.exists("fault"));
}

#[test]
fn a_fault_made_in_a_linked_worktree_is_found() {
    let steps = vec![
        Step::Call("EnterWorktree", json!({ "name": "side" })),
        Step::bash("touch fault"),
        Step::say("Finished."),
    ];
    let model = agent(steps);
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", NO_FAULT_FILE);
    hook_audit(&sandbox, "Stop");
    sandbox.commit();
    run_turn(&sandbox, "Work.");
    assert!(sandbox.exists(".claude/worktrees/side/fault") && !sandbox.exists("fault"));
    assert!(model.agent_requests()[3].text().contains("remove the file named fault"));
}

#[test]
fn an_error_reaches_the_user_and_not_the_agent() {
    let model = agent(Vec::new());
    let sandbox = sandbox(&model);
    sandbox.check("a/x.sh", "", "no-such-tool");
    hook_audit(&sandbox, "Stop");
    assert!(run_turn(&sandbox, "Work.").stdout.contains("a command was not found"));
    assert_eq!(model.agent_requests().len(), 1);
}
