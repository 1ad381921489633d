//! Shell checks: outcomes, environment, dependencies and parallel runs.

use ccaudit_testkit::Run;
use insta::assert_snapshot;

use crate::sandbox;

#[test]
fn exit_statuses_map_to_four_outcomes() {
    let sandbox = sandbox();
    sandbox.check("a/1-pass.sh", "", "echo chatter");
    sandbox.check("a/2-stdout.sh", "", "echo out; echo err >&2; exit 101");
    sandbox.check("a/3-stderr.sh", "", "echo; echo err >&2; exit 2");
    sandbox.check("a/4-silent.sh", "", "exit 3");
    sandbox.check("a/5-126.sh", "", "exit 126");
    sandbox.check("a/6-127.sh", "", "echo 'no such tool' >&2; exit 127");
    sandbox.check("a/7-signal.sh", "", "kill -KILL $$");
    sandbox.check("a/8-slow.sh", "timeout: 1s", "sleep 600");
    sandbox.check("a/9-session.sh", "requires: [Transcript]", "exit 1");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    PASS  1-pass
    FAIL  2-stdout
          | out
          | err
    FAIL  3-stderr
          | err
    FAIL  4-silent
          | exit status 3, with no output
    ERROR 5-126
          | a command could not be run (exit status 126)
    ERROR 6-127
          | a command was not found (exit status 127)
          | no such tool
    ERROR 7-signal
          | killed by SIGKILL
    ERROR 8-slow
          | timed out after 1s; `timeout` in its frontmatter sets this
    SKIP  9-session: needs a transcript
    audit a: 1 passed, 3 failed, 4 errors, 1 skipped
    ");
}

#[test]
fn skips_alone_are_a_success() {
    let sandbox = sandbox();
    sandbox.check("a/session.sh", "requires: transcript", "exit 1");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 0
    SKIP  session: needs a transcript
    audit a: 1 skipped
    ");
}

#[test]
fn a_script_runs_by_its_shebang() {
    let sandbox = sandbox();
    sandbox.audit("a", "");
    for (name, shebang, body) in [
        ("awk", "#!/usr/bin/awk -f", r#"BEGIN { print "from awk"; exit 1 }"#),
        ("env", "#!/usr/bin/env -S bash -e", "false; echo not reached"),
        ("missing", "#!/usr/bin/env no-such-interpreter", ""),
        ("none", "", "[[ -n $BASH_VERSION ]]"),
    ] {
        sandbox.write(
            format!(".ccaudit/audits/a/{name}.sh"),
            format!("{shebang}\n# ---\n# name: {name}\n# ---\n{body}\n"),
        );
    }
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  awk
          | from awk
    FAIL  env
          | exit status 1, with no output
    ERROR missing
          | its interpreter `no-such-interpreter` was not found
    PASS  none
    audit a: 1 passed, 2 failed, 1 error
    ");
}

#[test]
fn a_check_sees_its_folders_and_an_empty_stdin() {
    let sandbox = sandbox();
    let body = r#"printf '%s\n' "$PWD" "$CCAUDIT_PROJECT_DIR" "$CCAUDIT_AUDIT_DIR" "${CCAUDIT_TRANSCRIPT-unset} [$(cat)]"; exit 1"#;
    sandbox.check("a/env.sh", "", body);
    let deep = sandbox.write("src/deep/file", "").with_file_name("");
    assert_snapshot!(sandbox.ccaudit("run a").current_dir(deep).env("CCAUDIT_TRANSCRIPT", "stale").feed("not json"), @"
    exit 1
    FAIL  env
          | [ROOT]/project/src/deep
          | [ROOT]/project
          | [ROOT]/project/.ccaudit/audits/a
          | unset []
    audit a: 1 failed
    ");
}

#[test]
fn a_check_starts_as_soon_as_its_own_prerequisites_end() {
    let sandbox = sandbox();
    // `slow` can only end after `second` has run, so running in waves would time out.
    sandbox.check("a/slow.sh", "timeout: 60", "until [ -e second ]; do sleep 0.01; done");
    sandbox.check("a/first.sh", "", "sleep 0.05; touch first");
    sandbox.check("a/second.sh", "", "[ -e first ] && touch second");
    sandbox.audit("a", "checks: [slow.sh, {file: second.sh, dependencies: first.sh}]");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 0
    PASS  slow
    PASS  second
    PASS  first
    audit a: 3 passed
    ");
}

#[test]
fn a_skipped_dependent_names_the_check_that_did_not_pass() {
    let sandbox = sandbox();
    sandbox.check("a/build.sh", "", "exit 1");
    sandbox.check("a/tool.sh", "", "exit 127");
    sandbox.check("a/session.sh", "requires: transcript", "");
    for name in ["test", "deploy", "lint", "free"] {
        sandbox.check(&format!("a/{name}.sh"), "", &format!("touch {name}"));
    }
    sandbox.audit(
        "a",
        "checks:
  - {file: test.sh, dependencies: build.sh}
  - {file: deploy.sh, dependencies: [test.sh, free.sh]}
  - {file: lint.sh, dependencies: tool.sh}
  - {file: free.sh, dependencies: session.sh}",
    );
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    SKIP  test: build failed
    FAIL  build
          | exit status 1, with no output
    SKIP  deploy: build failed
    PASS  free
    SKIP  lint: tool had an error
    ERROR tool
          | a command was not found (exit status 127)
    SKIP  session: needs a transcript
    audit a: 1 passed, 1 failed, 1 error, 4 skipped
    ");
    assert_eq!(sandbox.shell("ls"), "free\n");
}

#[test]
fn max_runners_comes_from_the_project_over_the_user() {
    let sandbox = sandbox();
    for name in ["x", "y", "z"] {
        sandbox.check(&format!("a/{name}.sh"), "", "mkdir lock && sleep 0.2 && rmdir lock");
    }
    sandbox.write("../home/.ccaudit/settings.json", r#"{"maxRunners": 1}"#);
    sandbox.write(".ccaudit/settings.json", r#"{"claudeCommand": "other"}"#);
    assert_eq!(sandbox.ccaudit("run a").ran().code, Some(0));

    sandbox.write(".ccaudit/settings.json", "\u{feff}{\r\n// all at once\r\n\"maxRunners\": 0,\r\n}");
    for name in ["x", "y", "z"] {
        sandbox.check(
            &format!("a/{name}.sh"),
            "timeout: 60",
            &format!("touch {name}; until ls x y z; do sleep 0.01; done"),
        );
    }
    assert_eq!(sandbox.ccaudit("run a").ran().code, Some(0));
}

#[test]
fn output_cannot_control_a_terminal_or_pose_as_a_result() {
    let sandbox = sandbox();
    sandbox.check(
        "a/x.sh",
        "",
        r"printf '\033[31mred\033[0m \033]0;title\a\n::error::x\rPASS  y \377\n'; exit 1",
    );
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  x
          | red
          | ::error::x
          | PASS  y �
    audit a: 1 failed
    ");
}
