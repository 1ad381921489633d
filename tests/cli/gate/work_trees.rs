//! Work in other work trees than the one that the agent stops in.

use super::{IN_ALL, IN_CHANGED, Session, Stopped, project};

#[test]
fn work_in_a_tree_that_the_agent_entered_with_a_command_is_audited() {
    for command in [
        "cd '../second tree' && echo BAD >a.py",
        "cd ..; cd 'second tree'; echo BAD >a.py; git commit -qam mine",
        r#"tree="$PWD/../second tree"; echo BAD >"$tree/a.py""#,
        r#"d=$(mktemp -d); git worktree add -q --detach "$d"; cd "$d"; echo BAD >a.py"#,
    ] {
        let sandbox = project(IN_CHANGED);
        sandbox.shell("git worktree add -q --detach '../second tree'; echo BAD >'../second tree/b.py'");
        let stopped = Session::start(&sandbox).bash(command).stop();
        assert!(stopped.blocks_for(&["a.py"]).reason().contains("FAIL lint (in the work tree "), "{command}");
    }
}

#[test]
fn a_repair_in_the_other_tree_passes() {
    let sandbox = project(IN_ALL);
    let session = Session::start(&sandbox);
    session.bash("git worktree add -q .claude/worktrees/side").write(".claude/worktrees/side/a.py", "BAD");
    assert!(
        session.stop().blocks_for(&["a.py"]).reason().contains("(in the work tree .claude/worktrees/side)")
    );
    session.write(".claude/worktrees/side/a.py", "fine").stop().is_silent();
}

#[test]
fn work_merged_from_a_tree_that_is_gone_is_still_the_agents() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    session.bash("git worktree add -q ../side; cd ../side; echo BAD >a.py; git commit -qam mine");
    session
        .bash("git merge -q side; git worktree remove ../side; git branch -qd side")
        .stop()
        .blocks_for(&["a.py"]);
}

#[test]
fn another_sessions_tree_is_left_alone() {
    let sandbox = project(IN_CHANGED);
    sandbox.shell("git worktree add -q ../other");
    let session = Session::start(&sandbox);
    let tests = serde_json::json!({ "command": "make test; git branch -v other" });
    session
        .call("Bash", &tests, || drop(sandbox.shell("cd ../other; echo BAD >a.py; git commit -qam theirs")));
    session.write("a.py", "fine").stop().is_silent();
    session.prompt().bash("git stash -q; git merge -q other").stop().is_silent();
}

#[test]
fn without_a_transcript_every_tree_but_a_subagents_is_judged() {
    let sandbox = project(IN_CHANGED);
    sandbox.shell("echo BAD >b.py; git commit -qam old");
    let hook = |event| Stopped(sandbox.hook("run a", &sandbox.payload(event)));
    hook("SessionStart").is_silent();
    sandbox
        .shell("git worktree add -q .claude/worktrees/agent-a1; echo BAD >.claude/worktrees/agent-a1/a.py");
    hook("Stop").is_silent();
    sandbox.shell("git worktree add -q .claude/worktrees/side; echo BAD >.claude/worktrees/side/a.py");
    hook("Stop").blocks_for(&["a.py"]);
}
