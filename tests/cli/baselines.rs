//! A baseline accepts a failure only if it explains the whole failure. Everyday edits do not invalidate it.

use ccaudit_testkit::{Ran, Run, Sandbox, fakes};
use insta::assert_snapshot;

use crate::sandbox;

pub(crate) const BASELINE: &str = ".ccaudit/audits/a/baseline.json";
const GREP: &str = "! grep -rHn --include='*.py' eval .";
const MODULE: &str = "import sys\n\n\ndef main():\n    return eval(sys.argv)\n\n\nprint(main())\n";

/// A project whose one check runs `script`, with a baseline of what that prints.
pub(crate) fn baselined(script: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("a.py", MODULE);
    sandbox.check("a/lint.sh", "", script);
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    sandbox.commit();
    sandbox
}

pub(crate) fn run_as(sandbox: &Sandbox, script: &str) -> Ran {
    sandbox.check("a/lint.sh", "", script);
    sandbox.ccaudit("run a").ran()
}

#[track_caller]
pub(crate) fn assert_passes(ran: &Ran) {
    assert_eq!(ran.code, Some(0), "{ran}");
}

#[track_caller]
pub(crate) fn assert_fails_with(ran: &Ran, words: &str) {
    assert!(
        ran.code == Some(1) && ran.stdout.contains("FAIL") && ran.stdout.contains(words),
        "{words}\n{ran}"
    );
}

#[test]
fn a_linter_that_dies_after_the_known_finding_fails() {
    let sandbox = baselined("echo 'a.py:5: bad'; exit 1");
    sandbox.program("linter", "echo 'a.py:5: bad'; kill -$1 $$");
    for (script, why) in [
        ("linter KILL; exit $?", "ended by a signal"),
        ("linter TERM; exit $?", "ended by a signal"),
        ("set -o pipefail; linter KILL | cat", "ended by a signal"),
        ("linter KILL || exit 1", "crashed or been killed"),
        ("linter TERM || exit 1", "crashed or been killed"),
        ("echo 'a.py:5: bad'; exit 2", "status 2, but with 1"),
        ("echo 'a.py:5: bad'; python3 -c 'raise KeyError(1)'", "KeyError"),
        ("echo 'a.py:5: bad'; echo 'cannot read the rules' >&2; exit 1", "cannot read the rules"),
        ("exit 1", "exit status 1, with no output"),
    ] {
        let ran = run_as(&sandbox, script);
        assert_fails_with(&ran, why);
        assert!(!ran.stdout.contains("1 fixed"), "{ran}");
    }
}

#[test]
fn other_output_may_vary_unless_it_reports_more_failures() {
    let script = |rest: &str| format!("echo \"linting $PWD\"; echo 'a.py:5: bad'; {rest}; exit 1");
    let sandbox = baselined(&script("echo 'ok 1 - one'; echo '2 checks failed'; echo 'took 0.31s'"));
    assert_passes(&run_as(&sandbox, &script("echo 'ok 2 - two'; echo '1 check failed'; echo 'took 12.5s'")));
    sandbox.shell("cp -r . ../elsewhere; cd ../elsewhere; ccaudit run a");
    assert_snapshot!(run_as(&sandbox, &script("echo '3 checks failed'; echo 'took 1s'")), @"
    exit 1
    FAIL  lint
          | It printed lines that are not part of a finding and are not in the baseline:
          | 3 checks failed
    audit a: 1 failed; baseline: 1 known, 0 fixed
    ");
}

#[test]
fn a_status_that_counts_findings_may_fall_with_them() {
    let findings = |count: usize| ["a.py:1: x", "a.py:4: y", "a.py:5: z"][..count].join("\n");
    let sandbox = baselined(&format!("echo '{}'; exit 3", findings(3)));
    assert_passes(&run_as(&sandbox, &format!("echo '{}'; exit 2", findings(2))));
    assert_fails_with(&run_as(&sandbox, &format!("echo '{}'; exit 2", findings(1))), "status 2");
}

#[test]
fn a_renamed_file_keeps_its_findings_known() {
    let sandbox = baselined(GREP);
    sandbox.shell("mkdir lib; git mv a.py 'lib/b c.py'; ccaudit run a");
    sandbox.commit();
    sandbox.shell("ccaudit run a; git mv 'lib/b c.py' lib/d.py; sed -i '1i import os' lib/d.py");
    sandbox.commit();
    sandbox.commit();
    sandbox.shell("ccaudit run a; mv lib/d.py e.py");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 0
    PASS  lint
    audit a: 1 passed; baseline: 1 known, 0 fixed
    ");
}

#[test]
fn a_copy_or_an_unrelated_file_with_the_same_line_is_new() {
    let sandbox = baselined(GREP);
    sandbox.shell("cp a.py b.py; git add b.py");
    assert_fails_with(&sandbox.ccaudit("run a").ran(), "b.py:5");
    sandbox.shell("sed -i s/eval/int/ a.py");
    sandbox.commit();
    assert_fails_with(&sandbox.ccaudit("run a").ran(), "b.py:5");
    sandbox.shell("git rm -q a.py b.py; (seq 100; echo 'return eval(sys.argv)') > c.py");
    assert_fails_with(&sandbox.ccaudit("run a").ran(), "c.py:101");
}

#[test]
fn a_packages_baseline_holds_from_the_package_and_from_the_root() {
    let sandbox = sandbox();
    sandbox.write("pkg/a.py", MODULE);
    sandbox.write("a.py", MODULE);
    sandbox.write("pkg/.ccaudit/audits/own/audit.yaml", "cwd: ../../..");
    let script = "echo \"in $PWD\"; ! grep -Hn eval *.py";
    sandbox.write("pkg/.ccaudit/audits/own/lint.sh", format!("# ---\n# name: lint\n# ---\n{script}\n"));
    sandbox.audit("a", "checks: [../../../pkg/.ccaudit/audits/own]");
    sandbox.commit();
    sandbox.shell("(cd pkg; ccaudit baseline own; ccaudit run own); ccaudit run a | grep '1 known'");
    sandbox.shell("git mv pkg/a.py pkg/b.py; (cd pkg; ccaudit run own); ccaudit run a; cp a.py pkg/c.py");
    assert_fails_with(&sandbox.ccaudit("run a").ran(), "pkg/c.py:5");
}

#[test]
fn making_a_baseline_says_what_it_could_not_record_and_loses_nothing() {
    let sandbox = baselined("echo 'a.py:1: one'; echo 'a.py:5: two'; exit 1");
    let before = sandbox.read(BASELINE);
    sandbox.check("a/lint.sh", "", "echo 'a.py:1: one'; exit 137");
    sandbox.check("a/vague.sh", "", "echo broken; exit 1");
    assert_snapshot!(sandbox.ccaudit("baseline a").ran(), @"
    exit 0
    FAIL  lint
          | It was ended by a signal, so its findings cannot be compared with the baseline.
    FAIL  vague
          | broken
    lint: It still fails, because its findings do not explain the whole failure.
    lint: It keeps the findings that it had.
    vague: It still fails, because it has no findings. Have it print `file:line: message`, or name a `report`.
    Wrote 2 findings to .ccaudit/audits/a/baseline.json. Commit it, and only new ones will fail.
    ");
    assert_eq!(sandbox.read(BASELINE), before);
}

#[test]
fn no_message_or_other_line_carries_a_secret_into_the_baseline() {
    let sandbox = sandbox();
    sandbox.write(".env", "FIRST=hidden\nSECOND=hidden\n");
    sandbox.write("key.txt", fakes::fill("{{PRIVATE_KEY}}"));
    sandbox.check("a/env.sh", "", "grep -Hn -A1 FIRST .env; grep -Hn . key.txt | sed -n 2p; exit 1");
    sandbox.check(
        "a/log.sh",
        "",
        &format!("echo using {}; echo key.txt:0: bad; exit 1", fakes::github_token(1)),
    );
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    let key_line = sandbox.read("key.txt").lines().nth(1).unwrap().to_owned();
    for secret in ["hidden", &key_line, &fakes::github_token(1)] {
        assert!(!sandbox.read(BASELINE).contains(secret), "{}", sandbox.read(BASELINE));
    }
}

#[test]
fn an_old_project_with_fifty_thousand_findings_fits() {
    let sandbox = sandbox();
    let line = |number| format!("value_{number} = eval(settings.lookup(section, option, fallback))\n");
    sandbox.write("legacy_module.py", (0..50_000).map(line).collect::<String>());
    sandbox.check("a/lint.sh", "", GREP);
    assert!(sandbox.shell("ccaudit baseline a; ccaudit run a").contains("50000 known"));
    assert!(sandbox.read(BASELINE).len() > 4 << 20);
}
