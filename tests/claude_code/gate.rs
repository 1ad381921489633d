//! The installed gate, in sessions whose work lies in other trees, other sessions and the background.

use ccaudit_testkit::{Model, Run, Sandbox, Step};
use serde_json::json;

use crate::{run_turn, sandbox};

const FAULT: &str = "a.py:1";

fn gated(model: &Model) -> Sandbox {
    let sandbox = sandbox(model);
    let tools = ["Bash", "Read", "Write", "Agent", "EnterWorktree", "ExitWorktree"];
    let permissions = json!({ "allow": tools, "additionalDirectories": [sandbox.root] });
    sandbox.write("../home/.claude/settings.json", json!({ "permissions": permissions }).to_string());
    sandbox.check("a/lint.sh", "", "! grep -rn BAD --include='*.py' .");
    sandbox.audit("a", "maxBlocks: 1");
    sandbox.shell("echo one >a.py; ccaudit install --audit a");
    sandbox.commit();
    sandbox
}

/// What the gate told the agent, in the last request that the model got.
fn feedback(model: &Model) -> String {
    let text = model.agent_requests().last().unwrap().text();
    text.split_once("Stop hook feedback").map_or("", |(_, rest)| rest).to_owned()
}

#[test]
fn a_worktree_that_it_entered_and_left_is_audited() {
    let steps = vec![
        Step::Call("EnterWorktree", json!({ "name": "side" })),
        Step::bash("echo BAD >a.py"),
        Step::Call("ExitWorktree", json!({ "action": "keep" })),
    ];
    let model = Model::playing(steps, Vec::new());
    run_turn(&gated(&model), "Work.");
    let feedback = feedback(&model);
    assert!(
        feedback.contains("has 1 failing check")
            && feedback.contains("in the work tree .claude/worktrees/side"),
        "{feedback}"
    );
}

#[test]
fn a_worktree_that_it_reached_with_cd_is_audited() {
    let model = Model::playing(vec![Step::bash("cd ../second && sed -i s/one/BAD/ a.py")], Vec::new());
    let sandbox = gated(&model);
    sandbox.shell("git worktree add -q ../second");
    run_turn(&sandbox, "Work.");
    assert!(feedback(&model).contains(FAULT), "{:?}", model.agent_requests().last().unwrap().tool_results());
}

fn delegating(isolation: Option<&'static str>) -> Model {
    Model::start(move |request| {
        if !request.text().contains("Delegate this.") {
            // The subagent works until its parent has stopped once.
            let work = "echo BAD >a.py; until [ -e ~/stopped ]; do sleep 0.1; done";
            return request.follow(&[Step::bash(work)]);
        }
        let mut task = json!({ "description": "Work", "prompt": "Do it.", "subagent_type": "general-purpose", "run_in_background": true });
        if let Some(isolation) = isolation {
            task["isolation"] = isolation.into();
        }
        request.follow(&[Step::Call("Agent", task), Step::say("Waiting.")])
    })
}

fn endings_with_subagent(model: &Model) -> (Vec<String>, String) {
    let sandbox = gated(model);
    let hook =
        json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "touch ~/stopped" }] }] } });
    sandbox.write(".claude/settings.local.json", hook.to_string());
    sandbox.shell("ccaudit install --dest ../trail --no-guard");
    let session = run_turn(&sandbox, "Delegate this.");
    (
        sandbox.entries().iter().filter_map(|entry| Some(entry["ending"].as_str()?.to_owned())).collect(),
        session.stdout,
    )
}

#[test]
fn a_stop_that_waits_for_a_subagent_is_not_judged_and_the_next_is() {
    let model = delegating(None);
    assert_eq!(endings_with_subagent(&model).0, ["skipped", "blocked", "let_go"]);
    assert!(feedback(&model).contains(FAULT));
}

#[test]
fn a_subagents_own_tree_does_not_block_the_main_agent_and_the_user_is_told() {
    let model = delegating(Some("worktree"));
    let (_, output) = endings_with_subagent(&model);
    assert_eq!(feedback(&model), "");
    assert!(output.contains("A subagent's work in .claude/worktrees/agent-"), "{output}");
}

/// Writes a fault, and then meets a failure of the API, after which no Stop fires.
fn cut_off() -> Model {
    Model::start(|request| match request.step() {
        _ if request.text().contains("Go on.") => Step::say("Done."),
        0 => Step::bash("echo BAD >a.py"),
        _ => Step::HttpError(400),
    })
}

#[test]
fn a_turn_that_was_cut_off_is_judged_after_a_resume_or_a_fork() {
    for flags in [&["--continue"][..], &["--continue", "--fork-session"]] {
        let model = cut_off();
        let sandbox = gated(&model);
        assert_eq!(sandbox.command("claude").arg("-p").feed("Work.").code, Some(1));
        sandbox.command("claude").arg("-p").args(flags).feed("Go on.");
        assert!(feedback(&model).contains(FAULT), "{flags:?}");
    }
}

#[test]
fn work_from_before_clear_is_judged() {
    let model = cut_off();
    let prompts = ["Work.", "/clear", "Go on."];
    let lines = prompts.map(|text| {
        format!("{}\n", json!({ "type": "user", "message": { "role": "user", "content": text } }))
    });
    let flags = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
    let session = gated(&model).command("claude").args(flags).feed(lines.concat());
    assert!(!model.agent_requests().last().unwrap().text().contains("Work."), "{session}");
    assert!(feedback(&model).contains(FAULT), "{session}");
}

#[test]
fn what_the_user_writes_while_the_agent_reads_does_not_block_it() {
    let model =
        Model::playing(vec![Step::bash("cat a.py; until [ -e b.py ]; do sleep 0.1; done")], Vec::new());
    let sandbox = gated(&model);
    let session = std::thread::scope(|scope| {
        let session = scope.spawn(|| run_turn(&sandbox, "Look around."));
        ccaudit_testkit::eventually("the agent starts", || !model.agent_requests().is_empty());
        sandbox.write("b.py", "BAD");
        session.join().unwrap()
    });
    assert_eq!(feedback(&model), "");
    assert!(session.stdout.contains("This turn changed no file"), "{session}");
}
