//! The gate separates the agent's work from other people's commits and edits.

use super::{IN_ALL, IN_CHANGED, Session, Stopped, project, teammate_pushes};

const ARRIVALS: [&str; 7] = [
    "git pull -q",
    "git pull -q ../mate main",
    "git fetch -q; git merge -q --no-ff --no-edit origin/main",
    "git fetch -q; git merge -q --no-ff --no-commit origin/main",
    "git fetch -q; git rebase -q origin/main",
    "git fetch -q; git switch -q --detach origin/main",
    "git fetch -q; git reset -q --hard origin/main",
];

#[test]
fn pulled_commits_are_not_the_agents_work() {
    for arrival in ARRIVALS {
        let sandbox = project(IN_CHANGED);
        let session = Session::start(&sandbox);
        teammate_pushes(&sandbox, "echo BAD >theirs.py");
        session.bash(arrival).write("a.py", "fine").stop().is_silent();
        session.prompt().write("a.py", "BAD").stop().blocks_for(&["a.py"]);
    }
}

#[test]
fn pulled_commits_are_recognised_without_a_transcript_too() {
    for arrival in ARRIVALS {
        let sandbox = project(IN_CHANGED);
        sandbox.hook("run a", &sandbox.payload("SessionStart"));
        teammate_pushes(&sandbox, "echo BAD >theirs.py");
        sandbox.shell(&format!("{arrival}; echo BAD >a.py; git commit -qam mine"));
        Stopped(sandbox.hook("run a", &sandbox.payload("Stop"))).blocks_for(&["a.py"]);
    }
}

#[test]
fn a_branch_from_before_the_session_is_not_the_agents() {
    for arrival in ["git switch -q old", "git merge -q old", "git rebase -q old"] {
        let sandbox = project(IN_CHANGED);
        sandbox.shell("git switch -qc old; echo BAD >b.py; git commit -qam old; git switch -q main");
        Session::start(&sandbox).bash(arrival).write("a.py", "fine").stop().is_silent();
    }
}

#[test]
fn a_check_on_all_files_blocks_only_for_the_agents_findings() {
    let sandbox = project(IN_ALL);
    sandbox.write("draft.py", "BAD");
    let session = Session::start(&sandbox);
    teammate_pushes(&sandbox, "echo BAD >theirs.py");
    session.bash("git pull -q").write("a.py", "BAD").stop().blocks_for(&["a.py"]);
    session.write("a.py", "fine").stop().only_tells("someone else changed").only_tells("theirs.py:1");
}

#[test]
fn a_type_error_in_a_pulled_file_counts_and_a_warning_does_not() {
    let mypy = r#"echo 'b.py:1: error: Too few arguments  [call-arg]'; echo 'Found 1 error in 1 file (checked 2 source files)'; exit 1"#;
    let eslint = r#"printf '\n%s\n  1:1  %s\n' $PWD/a.py 'warning  Odd  odd' $PWD/b.py 'error  Bad  bad'; printf '\n✖ 2 problems (1 error, 1 warning)\n'; exit 1"#;
    for (check, blocks) in [(mypy, true), (eslint, false)] {
        let sandbox = project(check);
        let session = Session::start(&sandbox);
        teammate_pushes(&sandbox, "echo 'f()' >b.py");
        let stopped = session.bash("git pull -q").write("a.py", "def f(x): pass").stop();
        if blocks {
            stopped.blocks_for(&["b.py"]);
        } else {
            stopped.only_tells("someone else changed");
        }
    }
}

#[test]
fn the_agents_own_failure_is_caught_however_it_is_committed() {
    for way in [
        "git commit -qam mine",
        "git commit -qam mine; git commit -q --amend -m better",
        "git commit -qa --amend -m work",
        "git commit -qam mine; git pull -q --rebase",
        "git commit -qam mine; git pull -q --rebase; git push -q",
        "git commit -qam mine; git pull -q --no-rebase --no-edit; git push -q",
        "git pull -q --rebase --autostash",
        "git switch -qc topic; git commit -qam mine; git push -qu origin topic; git fetch -q; git rebase -q origin/main",
        "git switch -qc topic; git commit -qam mine; git switch -q main; git pull -q; git merge -q --no-edit topic",
    ] {
        let sandbox = project(IN_CHANGED);
        let session = Session::start(&sandbox);
        teammate_pushes(&sandbox, "echo BAD >theirs.py");
        let stopped = session.bash("echo BAD >a.py").bash(way).stop();
        assert_eq!(stopped.blocks_for(&["a.py"]).notice(), "", "{way}");
    }
}

#[test]
fn a_failure_stays_the_agents_when_it_is_rebased_after_a_block() {
    let sandbox = project(IN_CHANGED);
    sandbox.shell("seq 20 >a.py; git commit -qam long; git push -q");
    let session = Session::start(&sandbox);
    session.bash("echo BAD >>a.py; git commit -qam mine").stop().blocks_for(&["a.py"]);
    teammate_pushes(&sandbox, "sed -i 1d a.py; echo BAD >theirs.py");
    session.bash("git pull -q --rebase").stop().blocks_for(&["a.py"]);
    session.bash("sed -i /BAD/d a.py").stop().is_silent();
}

#[test]
fn work_on_a_branch_that_the_agent_left_is_reported_once_and_audited_on_return() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    session.bash("git switch -qc topic; echo BAD >a.py; git commit -qam mine; git switch -q main");
    session.stop().only_tells("committed to `topic` and then left").only_tells("a.py");
    session.prompt().stop().is_silent();
    session.prompt().bash("git switch -q topic").stop().blocks_for(&["a.py"]);
}

#[test]
fn leaving_the_branch_after_a_block_is_reported() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    session.bash("git switch -qc topic; echo BAD >a.py; git commit -qam mine").stop().blocks_for(&["a.py"]);
    session.bash("git switch -q main").stop().only_tells("not audited");
}

#[test]
fn what_others_write_while_the_agent_reads_is_not_its_work() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    let reading = serde_json::json!({ "command": "git status; cat a.py | head" });
    session.call("Bash", &reading, || drop(sandbox.write("b.py", "BAD"))).stop().is_silent();
    session.prompt().write("a.py", "fine").stop().is_silent();
    sandbox.shell("echo BAD >a.py; echo BAD >new.py");
    session.prompt().bash("touch c.py").stop().is_silent();
}

#[test]
fn a_dirty_file_with_a_latin1_name_is_not_the_agents() {
    let sandbox = project(IN_CHANGED);
    sandbox.shell(r"echo BAD >$'caf\xe9.py'; echo BAD >'back\xe9slash.py'");
    sandbox.hook("run a", &sandbox.payload("SessionStart"));
    sandbox.write("a.py", "fine");
    Stopped(sandbox.hook("run a", &sandbox.payload("Stop"))).is_silent();
    sandbox.shell(r"echo BAD >>$'caf\xe9.py'");
    assert_eq!(sandbox.hook("run a", &sandbox.payload("Stop"))["decision"], "block");
}

#[test]
fn a_change_by_an_unknown_author_is_audited_with_a_notice() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    session.bash("make --version");
    sandbox.write("b.py", "BAD");
    let stopped = session.stop();
    assert!(stopped.blocks_for(&["b.py"]).reason().contains("cannot tell who changed"));
    assert!(stopped.notice().ends_with("treated them as the agent's:\n  b.py"), "{}", stopped.0);
}

#[test]
fn a_file_is_shared_only_while_it_holds_uncommitted_work_of_others() {
    for (users_edit, is_shared) in [("true", false), ("echo draft >>b.py", true)] {
        let sandbox = project(IN_CHANGED);
        sandbox.shell("git switch -qc other; echo other >b.py; git commit -qam other; git switch -q main");
        let session = Session::start(&sandbox);
        session.bash("git switch -q other").stop().is_silent();
        sandbox.shell(users_edit);
        session.prompt().stop().is_silent();
        let stopped = session.prompt().bash("echo BAD >>b.py").stop();
        assert_eq!(stopped.blocks_for(&["b.py"]).reason().contains("cannot tell who"), is_shared);
    }
}

#[test]
fn a_folder_that_the_agent_moved_is_its_work_though_its_files_are_old() {
    let sandbox = project(IN_CHANGED);
    sandbox.shell("mkdir ../outside; echo BAD >../outside/old.py; sleep 0.1");
    Session::start(&sandbox).bash("mv ../outside lib").stop().blocks_for(&["lib/old.py"]);
}

#[test]
fn changes_by_the_agents_background_process_count_in_a_later_turn() {
    let sandbox = project(IN_CHANGED);
    let session = Session::start(&sandbox);
    session.call("Bash", &serde_json::json!({ "command": "./generate &" }), || {}).stop().is_silent();
    sandbox.write("b.py", "BAD");
    session.prompt().stop().blocks_for(&["b.py"]);
}

#[test]
fn a_file_that_passed_is_no_longer_the_agents_when_others_change_it() {
    for (first, later) in [("git push -q", "git pull -q"), ("true", "git pull -q --rebase")] {
        let sandbox = project(IN_CHANGED);
        sandbox.shell("seq 20 >a.py; git commit -qam long; git push -q");
        let session = Session::start(&sandbox);
        session.bash("echo fine >>a.py; git commit -qam mine").bash(first).stop().is_silent();
        teammate_pushes(&sandbox, "sed -i 1s/^/BAD/ a.py");
        session.prompt().bash(later).write("b.py", "fine").stop().is_silent();
    }
}
