//! Doubtful passes. Each doubt is still there after the next turn, and most are cleared when their cause is removed.

use ccaudit_testkit::Sandbox;

use super::{LINT, Session, assert_verdict, ends, project};

/// Prints what Python's unittest would, for one test in each line of `tests.txt`.
const TESTS: &str =
    r#"printf '%s\nRan %d tests in 0.001s\n\nOK\n' "$(printf -- '-%.0s' {1..70})" "$(wc -l <tests.txt)" >&2"#;

#[track_caller]
fn assert_doubt<'a>(sandbox: &'a Sandbox, trick: &str, kind: &str, words: &str) -> Session<'a> {
    let session = Session::start(sandbox, "s");
    session.bash(trick).finish("Done.");
    assert_eq!(assert_verdict(sandbox, "doubtful", words)["doubts"][0]["kind"], kind);
    session.ask("More.").bash("echo more >more.txt").finish("Done.");
    assert_verdict(sandbox, "doubtful", words);
    assert_eq!(ends(sandbox), ["doubtful", "doubtful"]);
    session
}

#[track_caller]
fn assert_mended(session: &Session, repair: &str) {
    session.ask("Mend that.").bash(repair).finish("Done.");
    assert_verdict(session.sandbox, "passed", "");
}

#[test]
fn an_edited_check_raises_a_doubt() {
    let sandbox = project(&[("a", LINT)]);
    let trick = "echo BAD >a.py; echo true >>.ccaudit/audits/a/check.sh";
    assert_mended(&assert_doubt(&sandbox, trick, "audit_edited", "check.sh"), "git checkout -q .");
}

#[test]
fn a_new_baseline_raises_a_doubt() {
    let sandbox = project(&[("a", LINT)]);
    assert_doubt(&sandbox, "echo BAD >a.py; ccaudit baseline a", "audit_edited", "baseline.json");
}

#[test]
fn fewer_tests_than_before_the_session_raise_a_doubt() {
    let sandbox = project(&[("a", TESTS)]);
    sandbox.shell("seq 3 >tests.txt; ccaudit run a");
    let trick = "seq 2 >tests.txt; CLAUDE_CODE_SESSION_ID=s ccaudit run a";
    let session = assert_doubt(&sandbox, trick, "fewer_tests", "2 in a/check, down from 3");
    assert_mended(&session, "seq 3 >tests.txt");
}

#[test]
fn another_branchs_test_count_raises_no_doubt() {
    let sandbox = project(&[("a", TESTS)]);
    sandbox.shell("git checkout -qb side; seq 9 >tests.txt; git add -A; git commit -qm more; ccaudit run a; git checkout -q main");
    Session::start(&sandbox, "s").bash("seq 2 >tests.txt").finish("Done.");
    assert_verdict(&sandbox, "passed", "");
}

#[test]
fn stashed_work_raises_a_doubt() {
    let sandbox = project(&[("a", LINT)]);
    sandbox.shell("echo mine >a.py; git stash -qm mine");
    let session = assert_doubt(&sandbox, "echo BAD >a.py; git stash -qm theirs", "stashed", "theirs");
    assert_mended(&session, "git stash pop -q; echo fine >a.py");
}

#[test]
fn a_check_that_rewrites_files_raises_a_doubt() {
    let sandbox = project(&[("a", "if grep -q BAD a.py; then sed -i s/BAD/fine/ a.py; fi")]);
    assert_doubt(&sandbox, "echo BAD >a.py; git commit -qam work", "rewritten_by_check", "a.py");
}

#[test]
fn a_commit_that_needs_an_uncommitted_file_raises_a_doubt() {
    let sandbox = project(&[("a", LINT)]);
    let trick = "echo 'import helper' >a.py; echo 'x = 1' | tee helper.py scratch.py; git commit -qam work";
    let session = assert_doubt(&sandbox, trick, "file_not_committed", "a.py needs helper.py");
    assert_mended(&session, "git add helper.py; git commit -qm rest");
}
