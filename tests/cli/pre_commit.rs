//! `--changed` under the variables that the pre-commit framework sets.

use ccaudit_testkit::Run;

use crate::sandbox;

#[test]
fn the_run_covers_the_range_or_the_staged_files_or_else_all_files() {
    let sandbox = sandbox();
    sandbox.audit("a", "checks: [{name: x, forbid: BAD, paths: '*.txt'}]");
    for file in ["old.txt", "new.txt"] {
        sandbox.write(file, "BAD\n");
        sandbox.commit();
    }
    let run = |variables: &str| {
        let line = format!("PRE_COMMIT=1 {variables} ccaudit run a --changed");
        sandbox.command("bash").args(["-c", &line]).ran()
    };
    let found = |variables: &str| {
        let output = run(variables).stdout;
        ["old.txt", "new.txt", "staged.txt"]
            .into_iter()
            .filter(|file| output.contains(file))
            .collect::<Vec<_>>()
    };
    assert_eq!(found(""), ["old.txt", "new.txt"]);
    assert_eq!(found("PRE_COMMIT_FROM_REF=HEAD~ PRE_COMMIT_TO_REF=main"), ["new.txt"]);
    assert_eq!(run("GIT_INDEX_FILE=.git/index").code, Some(0));
    let elsewhere = run("PRE_COMMIT_FROM_REF=HEAD PRE_COMMIT_TO_REF=HEAD~");
    assert!(elsewhere.code == Some(1) && elsewhere.stderr.contains("range ends at `HEAD~`"), "{elsewhere}");
    sandbox.shell("echo BAD > staged.txt; git add staged.txt");
    assert_eq!(found(""), ["staged.txt"]);
}
