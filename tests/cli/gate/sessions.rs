//! Work that continues across turns or sessions.

use std::time::Duration;

use super::{IN_CHANGED, Session, Stopped, project};

#[test]
fn a_commit_from_before_a_resume_is_not_the_agents() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    session.bash("echo fine >a.py; git commit -qam mine").stop().is_silent();
    sandbox.shell("echo BAD | tee a.py b.py; git commit -qam users");
    session.announce("resume");
    session.prompt().bash("touch c.py").stop().is_silent();
}

#[test]
fn a_commit_from_before_a_resume_is_not_the_agents_without_a_transcript_either() {
    let sandbox = project(IN_CHANGED);
    let hook = |event| Stopped(sandbox.hook("run a", &sandbox.payload(event)));
    hook("SessionStart").is_silent();
    hook("Stop").is_silent();
    sandbox.shell("echo BAD >b.py; git commit -qam users");
    hook("SessionStart.resume").is_silent();
    sandbox.write("a.py", "BAD");
    hook("Stop").blocks_for(&["a.py"]);
}

#[test]
fn a_turn_that_was_cut_off_is_judged_at_the_next_stop() {
    for is_resumed in [false, true] {
        let sandbox = project(IN_CHANGED);
        let session = Session::start(&sandbox);
        session.stop().is_silent();
        session.prompt().bash("echo BAD >a.py; git commit -qam mine");
        if is_resumed {
            // A commit's time is in whole seconds.
            std::thread::sleep(Duration::from_millis(1100));
            sandbox.shell("echo BAD >b.py; git commit -qam users");
            session.announce("resume");
        }
        session.prompt().stop().blocks_for(&["a.py"]);
        // This turn is cut off too, after the agent was sent back.
        session.prompt().stop().blocks_for(&["a.py"]);
    }
}

#[test]
fn work_from_before_clear_is_judged() {
    let sandbox = project(IN_CHANGED);
    sandbox.write("b.py", "BAD");
    Session::start(&sandbox).write("a.py", "BAD");
    Session::start_as(&sandbox, "second", "clear").stop().blocks_for(&["a.py"]);
}

#[test]
fn a_fork_takes_over_the_work_of_its_parent_and_of_no_other_session() {
    let sandbox = project(IN_CHANGED);
    let parent = Session::start(&sandbox);
    parent.write("a.py", "BAD");
    Session::start_as(&sandbox, "unrelated", "startup").write("b.py", "BAD");
    let fork = Session::unannounced(&sandbox, "fork");
    fork.announce("fork");
    std::fs::copy(parent.transcript(), fork.transcript()).unwrap();
    fork.prompt().stop().blocks_for(&["a.py"]);
}

#[test]
fn a_new_session_is_not_blocked_for_an_earlier_ones_work() {
    let sandbox = project(IN_CHANGED);
    Session::start(&sandbox).write("a.py", "BAD");
    Session::start_as(&sandbox, "second", "startup").write("b.py", "fine").stop().is_silent();
}

#[test]
fn a_deleted_start_record_is_reconstructed_or_else_reported() {
    let sandbox = project(IN_CHANGED);
    sandbox.write("b.py", "BAD");
    let session = Session::start(&sandbox);
    session.bash("echo BAD >a.py; git commit -qm mine a.py");
    sandbox.shell("rm -r ~/.local/state/ccaudit");
    assert!(session.stop().blocks_for(&["a.py"]).notice().contains("no record of the files' state"));

    sandbox.shell("git checkout -q b.py");
    Stopped(sandbox.hook("run a", &sandbox.payload("Stop"))).only_tells("the agent's commits were not");
}

#[test]
fn a_starting_commit_that_git_has_pruned_does_not_hide_the_failure() {
    let sandbox = project(IN_CHANGED);
    sandbox.shell("git commit -q --allow-empty -m local");
    let session = Session::start(&sandbox);
    session.bash("echo BAD >a.py; git commit -qa --amend -m mine; git reflog expire --expire=now --all; git gc -q --prune=now");
    assert!(session.stop().blocks_for(&["a.py"]).notice().contains("no record"));
}
