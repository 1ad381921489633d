//! The gate with huge files, a failing git, or a missing transcript.

use ccaudit_testkit::{Run, fakes};

use super::{IN_ALL, Session, Stopped, project};

#[test]
fn a_huge_sparse_file_is_not_read_and_hides_no_failure() {
    let sandbox = crate::sandbox();
    sandbox.shell("ccaudit init; cd .ccaudit/audits; mv security a; rm a/*.md");
    sandbox.commit();
    sandbox.shell("truncate -s 8T before.img");
    let session = Session::start(&sandbox);
    session.bash("truncate -s 8T after.img").write("a.py", &fakes::github_token(1));
    let ran = sandbox
        .command("bash")
        .args(["-c", "ulimit -d 262144; exec ccaudit run a"])
        .feed(session.stop_payload().to_string());
    Stopped(serde_json::from_str(&ran.stdout).unwrap()).blocks_for(&["a.py"]);
}

#[test]
fn a_large_tracked_file_counts_as_changed_only_when_it_is() {
    let sandbox = project(r#"tr '\0' ' ' <"$CCAUDIT_CHANGED_FILES"; echo changed; false"#);
    sandbox.shell("truncate -s 33M data.bin; touch -d yesterday data.bin");
    sandbox.commit();
    let changed = || sandbox.ccaudit("run a --changed").ran().stdout.contains("data.bin");
    assert!(!changed());
    sandbox.shell("echo x | dd of=data.bin conv=notrunc status=none");
    assert!(changed());
}

#[test]
fn when_git_fails_old_failures_do_not_block_and_the_user_gets_a_notice() {
    for damage in ["echo junk >.git/index", "git config core.repositoryformatversion 99"] {
        let sandbox = project(IN_ALL);
        sandbox.shell("echo BAD >b.py; git commit -qam old; cp -r .git ../sound");
        let session = Session::start(&sandbox);
        sandbox.shell(damage);
        let stopped = session.write("a.py", "fine").stop();
        stopped
            .only_tells("cannot tell what the agent changed")
            .only_tells("git: fatal")
            .only_tells("b.py:1");
        session.prompt().write("a.py", "BAD").stop().blocks_for(&["a.py"]);
    }
}

#[test]
fn a_pass_while_git_fails_is_not_silent_and_the_work_is_judged_later() {
    let sandbox = project("");
    sandbox.check(
        "a/lint.sh",
        "",
        r#"[ -z "$CCAUDIT_CHANGED_FILES" ] || ! xargs -0 -r grep -nH BAD <"$CCAUDIT_CHANGED_FILES""#,
    );
    let session = Session::start(&sandbox);
    session.write("a.py", "BAD");
    sandbox.shell("mv .git/index ../index; echo junk >.git/index");
    session.stop().only_tells("cannot tell what the agent changed");
    sandbox.shell("mv ../index .git/index");
    session.prompt().stop().blocks_for(&["a.py"]);
}

#[test]
fn the_deadline_covers_a_git_that_never_answers() {
    let sandbox = project("true");
    let session = Session::start(&sandbox);
    sandbox.program("git", "exec sleep 600");
    Stopped(sandbox.hook("run a --deadline 6", &session.stop_payload()))
        .only_tells("git did not answer in time");
    let start = Session::unannounced(&sandbox, "second").payload("SessionStart");
    Stopped(sandbox.hook("run a --deadline 6", &start)).only_tells("git did not answer in time");
}

#[test]
fn the_deadline_covers_a_file_that_never_opens() {
    let sandbox = project("true");
    let session = Session::unannounced(&sandbox, "first");
    session.announce("startup");
    // strace plays a dead mount: it holds up the call that opens the audit's file.
    let stalled = "strace -f -qq -o /dev/null -P \"$PWD/.ccaudit/audits/a/audit.yaml\" -e trace=openat \
        -e inject=openat:delay_enter=5s ccaudit run a --deadline 1";
    let ran = sandbox.command("bash").args(["-c", stalled]).feed(session.payload("Stop").to_string());
    Stopped(serde_json::from_str(&ran.stdout).unwrap()).only_tells("reached its deadline of 1s");
}

#[test]
fn a_check_that_is_skipped_for_a_missing_transcript_is_reported() {
    let sandbox = project("true");
    sandbox.check("a/talk.sh", "requires: transcript", "false");
    let session = Session::unannounced(&sandbox, "first");
    session.announce("startup");
    Stopped(sandbox.hook("run a", &session.payload("UserPromptSubmit"))).is_silent();
    Stopped(sandbox.hook("run a", &session.payload("Stop"))).only_tells("`talk` did not run: the transcript");
    let ran = sandbox.ccaudit("run a --output plain").feed(session.payload("Stop").to_string());
    assert!(ran.stderr.contains("first.jsonl is missing"), "{ran}");
}
