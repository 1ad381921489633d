//! Inline checks and their keys at a stop.

use ccaudit_testkit::Sandbox;

use super::Session;

fn project(audit: &str) -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.audit("a", audit);
    sandbox.shell("echo 'old BAD' | tee a.py b.py");
    sandbox.commit();
    sandbox
}

#[test]
fn forbid_blocks_only_for_lines_that_the_agent_added() {
    let sandbox = project("checks: [{ name: words, forbid: BAD, hint: Use another word. }]");
    sandbox.shell(&format!("echo 'users BAD {}' >>b.py", ccaudit_testkit::fakes::github_token(1)));
    let session = Session::start(&sandbox);
    session.bash("echo fine | tee -a a.py b.py; mv a.py c.py").stop().is_silent();
    let stopped = session.prompt().bash("echo 'new BAD' >>b.py; git add -A; git commit -qm work").stop();
    let reason = stopped.blocks_for(&["b.py"]).reason();
    assert!(
        reason.contains("b.py:4: new BAD\n  hint: Use another word.") && !reason.contains("users"),
        "{reason}"
    );
}

#[test]
fn a_warning_never_blocks_and_is_shown_only_to_the_user() {
    let sandbox = project(
        "onError: block\nstrict: true\nchecks:
- { name: fails, run: exit 1, severity: warn }
- { name: broken, run: exit 127, severity: warn }
- { name: slow, run: sleep 600, timeout: 0.2, severity: warn }
- { name: real, run: test ! -e bad, dependencies: slow }",
    );
    let session = Session::start(&sandbox);
    let stopped = session.bash("touch good").stop();
    for words in ["has warnings, which do not block", "WARN fails", "WARN broken", "WARN slow"] {
        stopped.only_tells(words);
    }
    let stopped = session.prompt().bash("touch bad").stop();
    assert!(stopped.reason().contains("has 1 failing check") && !stopped.reason().contains("WARN"));
    assert!(stopped.notice().contains("WARN fails"));
}

#[test]
fn unless_counts_only_the_agents_changes() {
    let sandbox = project("checks: [{ name: tested, run: exit 1, paths: a.py, unless: b.py }]");
    sandbox.write("b.py", "the user's");
    let session = Session::start(&sandbox);
    session.write("a.py", "new").stop().blocks_for(&[]);
    session.write("b.py", "new").stop().is_silent();
}

#[test]
fn the_base_is_the_commit_before_the_agents_work() {
    let sandbox = project("checks: [{ name: base, run: echo $CCAUDIT_BASE >../base }]");
    let (start, session) = (sandbox.shell("git rev-parse HEAD"), Session::start(&sandbox));
    for _ in 0..2 {
        session.prompt().bash("echo more >>a.py; git commit -qam work").stop().is_silent();
        assert_eq!(sandbox.read("../base"), start);
    }
}

#[test]
fn a_slow_suite_does_not_run_at_every_stop() {
    let sandbox = project("checks: [{ name: suite, run: echo >>../runs, inputs: '*.py' }]");
    let session = Session::start(&sandbox);
    for (file, runs) in [("a.py", 1), ("README", 1), ("b.py", 2)] {
        session.prompt().write(file, "new").stop().is_silent();
        assert_eq!(sandbox.read("../runs").len(), runs, "{file}");
    }
}
