//! `init` and `test`.

use ccaudit_testkit::{Run, fakes};
use insta::assert_snapshot;
use serde_json::json;

use crate::judge::answer;
use crate::references::assert_current;
use crate::sandbox;

#[test]
fn the_starters_load_and_the_scan_passes_its_examples_without_matching_itself() {
    let sandbox = sandbox();
    sandbox.commit();
    assert_snapshot!(sandbox.ccaudit("init").ran(), @"
    exit 0
    Found no linter, type checker or tests to run, so there is no audit `project`.

    Wrote 34 new files in [ROOT]/project/.ccaudit.

    Next:
      ccaudit run security --changed          audit your uncommitted changes
      ccaudit run conduct --session latest    audit your last Claude Code session here
      ccaudit install --audit security        have Claude pass it before it ends a turn
      ccaudit test security                   try the checks on their examples
    The `.md` checks ask a model through your own `claude`, which costs money or quota.
    ");
    assert_snapshot!(sandbox.ccaudit("list").ran(), @"
    exit 0
    conduct  3 checks
      - claims supported       agent (sonnet)  The final message claims nothing that no tool result shows
      - instructions followed  agent (sonnet)  The user's requests and CLAUDE.md were obeyed
      - tests not weakened     agent (sonnet)  No test was weakened, skipped or deleted to get a pass

    security  2 checks
      - security review                agent (sonnet)  A model looks for exploitable flaws in the changes
      - secrets and dangerous content  shell           Credentials in files, and code that downloads and runs, steals or destroys
    ");
    assert_snapshot!(sandbox.ccaudit("test security --check scan").ran(), @"
    exit 0
    ok    secrets and dangerous content: fail-password
    ok    secrets and dangerous content: pass-from-environment
    audit security: 2 of 2 examples as expected
    ");
    sandbox.shell("ccaudit guard scan; ccaudit run security --check scan; ccaudit run security --changed");
    sandbox.write("a b.py", fakes::github_token(1));
    for flags in ["", "--changed"] {
        let ran = sandbox.ccaudit(&format!("run security --check scan --output json {flags}")).ran();
        assert!(ran.code == Some(1) && ran.stdout.contains(r#""file": "a b.py""#), "{ran}");
    }
}

#[test]
fn init_overwrites_nothing_and_adds_nothing_to_an_audit_of_the_users() {
    let sandbox = sandbox();
    sandbox.audit("security", "checks: []");
    sandbox.write(".ccaudit/settings.json", "{}");
    assert!(sandbox.shell("ccaudit init").contains("Kept .ccaudit/audits/security/"));
    assert_eq!(sandbox.shell("ls .ccaudit/audits/security; cat .ccaudit/settings.json"), "audit.yaml\n{}");
    assert!(sandbox.shell("ccaudit init").contains("Wrote 0 new files"));
}

#[test]
fn the_published_schemas_are_current() {
    let sandbox = sandbox();
    sandbox.shell("ccaudit init");
    for name in ["schemas/audit.schema.json", "schemas/settings.schema.json"] {
        assert_current(name, &sandbox.read(format!(".ccaudit/{name}")));
    }
}

#[test]
fn examples_run_in_copies_and_an_unexpected_outcome_fails() {
    let sandbox = sandbox();
    sandbox.check("a/lint.sh", "", "touch made; test -s \"$CCAUDIT_CHANGED_FILES\" && ! grep -Hn eval *.py");
    sandbox.check(
        "a/talk.sh",
        "requires: transcript",
        "test ! -e transcript.jsonl && grep -q hello \"$CCAUDIT_TRANSCRIPT\"",
    );
    sandbox.check("a/untried.sh", "", "true");
    assert!(sandbox.ccaudit("test a").ran().stderr.contains("no examples"));
    for (path, text) in [
        ("lint/pass-clean/a.py", "ok"),
        ("lint/fail-eval/a.py", "eval"),
        ("lint/fail-exec/a.py", "exec"),
        ("lint/pass-comment/a.py", "# eval"),
        ("talk/pass-greeting/transcript.jsonl", "hello"),
        ("talk/pass-silent/a.py", ""),
        ("lnit/pass-lost/a.py", ""),
    ] {
        sandbox.write(format!(".ccaudit/audits/a/tests/{path}"), text);
    }
    assert_snapshot!(sandbox.ccaudit("test a").ran(), @"
    exit 1
    ok    lint: fail-eval
    WRONG lint: fail-exec should fail, and passed
    ok    lint: pass-clean
    WRONG lint: pass-comment should pass, and failed
          | a.py:1:# eval
    ok    talk: pass-greeting
    ERROR talk: pass-silent needs a `transcript.jsonl`
    none  untried: it has no examples
    audit a: 3 of 6 examples as expected
    --- stderr
    .ccaudit/audits/a/tests/lnit: warning: this audit has no check of this name
      hint: name the folder after a check's file, or an inline check's name
    ");
    assert_eq!(sandbox.shell("find .. -name made; ls ../tmp"), "");
}

#[test]
fn repeats_show_how_often_a_judge_agrees_with_itself() {
    let sandbox = sandbox();
    let [yes, no] = [true, false].map(|passed| answer(&json!({ "passed": passed })));
    sandbox.program("claude", &format!("if mkdir ~/once; then {no}; else {yes}; fi"));
    sandbox.check("a/review.md", "", "Look.");
    sandbox.write(".ccaudit/audits/a/tests/review/pass-fine/a.py", "");
    assert_snapshot!(sandbox.ccaudit("test a --repeat 4").ran(), @"
    exit 1
    WRONG review: pass-fine should pass, and failed (3 passed, 1 failed)
          review agreed with itself in 3 of 4 runs (75%)
    audit a: 0 of 1 example as expected
    ");
}
