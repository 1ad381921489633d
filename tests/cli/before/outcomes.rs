//! When an audit before a commit or a push denies the call, and what the trail records.

use ccaudit_testkit::Run;

use super::{ask, payload, project, reason};

#[test]
fn a_baselined_finding_does_not_deny_and_a_new_one_does() {
    let sandbox = project();
    sandbox.shell("echo BAD >a.py; ccaudit baseline a; git add -A; git commit -qm x; echo unrelated >b.py");
    let reply = ask(&sandbox, "push", "git push");
    assert!(reply.is_null(), "{reply}");
    sandbox.shell("echo BAD >b.py; git commit -qam x; echo repaired >b.py");
    let reply = ask(&sandbox, "push", "git push");
    assert!(reason(&reply).contains("b.py:1") && !reason(&reply).contains("a.py:1"), "{reply}");
}

#[test]
fn a_finding_in_someone_elses_file_is_only_reported_unless_the_call_changes_that_file() {
    let sandbox = project();
    sandbox.shell(
        "echo BAD >b.py; git commit -qam x --author 'Kim <kim@example.com>'; git push -q; echo more >a.py",
    );
    let reply = ask(&sandbox, "commit", "git commit -am x");
    assert!(reason(&reply).is_empty(), "{reply}");
    assert!(reply["systemMessage"].as_str().unwrap().contains("b.py:1"), "{reply}");
    sandbox.audit("a", "strict: true");
    assert!(reason(&ask(&sandbox, "commit", "git commit -am x")).contains("b.py:1"));
    sandbox.audit("a", "");
    sandbox.shell("echo more >>b.py");
    assert!(reason(&ask(&sandbox, "commit", "git commit -am x")).contains("b.py:1"));
}

#[test]
fn an_audit_that_gives_no_verdict_denies_unless_it_says_to_warn() {
    let sandbox = project();
    let is_denied = |arguments: &str| {
        let reply = sandbox.hook(arguments, &payload(&sandbox, "git commit -am x"));
        assert!(reply.to_string().contains("could not be completed"), "{reply}");
        !reason(&reply).is_empty()
    };
    sandbox.check("a/lint.sh", "", "sleep 60");
    assert!(is_denied("run a --before commit --deadline 2"));
    assert!(is_denied("run missing --before commit"));
    sandbox.check("a/lint.sh", "timeout: 1", "sleep 60");
    assert!(is_denied("run a --before commit"));
    sandbox.audit("a", "onError: warn");
    assert!(!is_denied("run a --before commit"));
    sandbox.audit("a", "checks: [");
    assert!(is_denied("run a --before commit"));
    sandbox.audit("a", "");
    sandbox.write(".git/index", "damaged");
    assert!(is_denied("run a --before commit"));
}

#[test]
fn a_denial_is_in_the_trail_and_another_call_leaves_no_trace() {
    let sandbox = project();
    sandbox.shell("ccaudit install --dest ../trail; echo BAD >a.py; git commit -qam x");
    ask(&sandbox, "push", "git push origin main");
    ask(&sandbox, "push", "git pull && git push");
    let entries = sandbox.entries().into_iter().filter(|entry| entry["event_type"] == "audit_result");
    let recorded: Vec<String> = entries
        .map(|entry| format!("{} {} {}", entry["outcome"], entry["denied"], entry["subject"]))
        .collect();
    assert_eq!(recorded, [r#""fail" true "git push origin main""#, r#""error" true "git pull && git push""#]);

    sandbox.audit("a", "checks: [");
    sandbox.program("git", "touch ~/started-git");
    let files = || sandbox.shell("find ../home ../trail ../tmp -type f -exec cksum {} + | sort");
    let initial = files();
    for command in ["ls", "git status && git commit -am 'git push'", "rm -r sub", "git push --dry-run"] {
        assert!(ask(&sandbox, "push", command).is_null(), "{command}");
    }
    assert_eq!(files(), initial);
}

#[test]
fn a_hook_in_the_wrong_place_says_so() {
    let sandbox = project();
    let reply = sandbox.hook("run a --before push", &sandbox.payload("Stop"));
    assert!(
        reply["systemMessage"].as_str().unwrap().contains("needs the event before a tool call"),
        "{reply}"
    );
    let ran = sandbox.ccaudit("run a --before push").ran();
    assert!(ran.code == Some(1) && ran.stderr.contains("`--before` is for a hook"), "{ran}");
}
