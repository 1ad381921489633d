//! The Action's script, under each event's variables, in a shallow checkout as `actions/checkout` makes it.

use ccaudit_testkit::{Run, Sandbox};

use crate::sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ZEROS: &str = "0000000000000000000000000000000000000000";

/// The project acts as the server's repository. `main` has an old finding, and got another after `topic` branched.
/// `topic` deletes the audit and adds `first.txt`, and then adds `second.txt`.
fn server() -> Sandbox {
    let sandbox = sandbox();
    sandbox.audit("a", "checks: [{name: x, forbid: BAD}]");
    sandbox.write("old.txt", "BAD\n");
    sandbox.commit();
    sandbox.shell(
        "add() { echo BAD > $1.txt; git add -A; git commit -qm $1; }
         git checkout -qb topic; rm -r .ccaudit; add first; add second
         git checkout -q main; add later
         git checkout -q --detach; git merge -q --no-edit topic; git update-ref refs/pull/1/merge HEAD
         git checkout -q --detach topic~; add dropped; git update-ref refs/dropped HEAD
         git checkout -q main",
    );
    sandbox
}

/// Runs the Action's script and returns its log. In `variables`, `$(id NAME)` gives a commit's hash on the server.
fn run_action(sandbox: &Sandbox, checked_out: &str, variables: &str) -> String {
    let line = format!(
        r#"id() {{ git -C ../project rev-parse "$1"; }}
        rm -rf ../checkout ../outputs; git init -q ../checkout; cd ../checkout
        git remote add origin "file://$PWD/../project"
        git fetch -q --no-tags --depth=1 origin "$(id {checked_out})"; git checkout -q --detach FETCH_HEAD
        export GITHUB_ACTION_PATH="$0" RUNNER_TEMP="$TMPDIR" GITHUB_OUTPUT="$PWD/../outputs" INPUT_AUDIT=a DEFAULT_BRANCH=main
        {variables} bash "$0/scripts/github-action""#
    );
    let ran = sandbox.command("bash").args(["-ec", &line, ROOT]).ran();
    assert_eq!(ran.code, Some(1), "{variables}\n{ran}");
    ran.stdout + &ran.stderr
}

#[test]
fn each_event_is_audited_against_its_base() {
    let sandbox = server();
    let pull = "GITHUB_EVENT_NAME=pull_request PULL_REQUEST_HEAD=$(id topic) PULL_REQUEST_BASE=$(id main~)";
    let push = |branch: &str, before: &str| {
        format!("GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/{branch} PUSH_BEFORE={before}")
    };
    for (checked_out, variables, expected) in [
        ("refs/pull/1/merge", pull.to_owned(), "first second"),
        ("topic", pull.to_owned(), "first second"),
        ("topic", "GITHUB_EVENT_NAME=pull_request GITHUB_BASE_REF=main".to_owned(), "first second"),
        ("topic", format!("{pull} INPUT_ALL_FILES=true"), "first old second"),
        (
            "refs/pull/1/merge",
            "GITHUB_EVENT_NAME=merge_group MERGE_GROUP_BASE=$(id main)".to_owned(),
            "first second",
        ),
        ("main", push("main", "$(id main~)"), "later"),
        ("main", push("main", ZEROS), "later old"),
        ("topic", push("topic", "$(id topic~)"), "second"),
        ("topic", push("topic", ZEROS), "first second"),
        // Force pushes: the earlier tip is on no branch, or is gone.
        ("topic", push("topic", "$(id refs/dropped)"), "first second"),
        ("topic", push("topic", &"1".repeat(40)), "first second"),
        ("topic", push("main", "$(id main)"), "first second"),
        ("main", push("main", &"1".repeat(40)), "later old"),
        (
            "topic",
            "GITHUB_EVENT_NAME=workflow_dispatch GITHUB_REF=refs/heads/topic".to_owned(),
            "first old second",
        ),
    ] {
        let log = run_action(&sandbox, checked_out, &variables);
        let files =
            log.lines().filter_map(|line| Some(line.strip_prefix("::error file=")?.split_once(".txt")?.0));
        assert_eq!(files.collect::<Vec<_>>().join(" "), expected, "{variables}\n{log}");
    }
    assert!(run_action(&sandbox, "main", pull).contains("does not hold the pull request's commits"));
}

#[test]
fn sarif_is_written_beside_the_annotations_when_the_audit_fails() {
    let sandbox = server();
    let variables = "GITHUB_EVENT_NAME=merge_group MERGE_GROUP_BASE=$(id main) INPUT_SARIF='out/a b.sarif'";
    let log = run_action(&sandbox, "refs/pull/1/merge", variables);
    assert!(
        log.contains("::warning title=audit a::audit files changed: .ccaudit/audits/a/audit.yaml"),
        "{log}"
    );
    let outputs = sandbox.read("../outputs");
    let file = outputs.lines().find_map(|line| line.strip_prefix("sarif=")).unwrap();
    assert!(sandbox.read(file).contains(r#""uri": "second.txt""#));
}

#[test]
fn without_ccaudit_on_path_the_actions_own_source_is_built() {
    let sandbox = server();
    sandbox.shell("mv ../bin/ccaudit ../built");
    let built = sandbox.root.join("built");
    sandbox.program(
        "cargo",
        &format!(r#"echo "cargo in $PWD: $*"; mkdir -p "$7/bin"; cp -P {built:?} "$7/bin/ccaudit""#),
    );
    let log = run_action(&sandbox, "main", "GITHUB_EVENT_NAME=schedule");
    assert!(log.contains(&format!("cargo in {ROOT}: install --quiet --locked --path . ")), "{log}");
    assert!(log.contains("::error file=old.txt"), "{log}");
}

#[test]
fn the_script_gets_each_variable_that_the_action_sets_and_no_expression() {
    let read = |name: &str| std::fs::read_to_string(format!("{ROOT}/{name}")).unwrap();
    let (action, script) = (read("action.yml"), read("scripts/github-action"));
    let (steps, variables) = action.split_once("      env:\n").unwrap();
    assert!(steps.ends_with("run: bash \"$GITHUB_ACTION_PATH/scripts/github-action\"\n"));
    assert!(variables.contains("INPUT_AUDIT:"), "{variables}");
    for line in variables.lines() {
        assert!(script.contains(&format!("${{{}", line.trim().split_once(':').unwrap().0)), "{line}");
    }
}
