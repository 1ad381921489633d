//! `inputs`: a pass is cached until one of the check's files changes.

use ccaudit_testkit::{Run, Sandbox};

use super::{json, project};

/// A project whose check logs each run to `../runs`, and then runs the script `../then`.
fn suite(inputs: &str) -> Sandbox {
    let sandbox = project(&format!("- {{ name: suite, run: echo >>../runs; . ../then, inputs: {inputs} }}"));
    sandbox.shell(
        "mkdir src; echo one | tee src/a.py src/b.py .env README; echo .env >.gitignore; touch ../then",
    );
    sandbox.commit();
    sandbox
}

/// Runs the audit. Returns `true` if the check's command ran, and `false` if its result was cached.
fn runs(sandbox: &Sandbox, options: &str) -> bool {
    sandbox.write("../runs", "");
    let is_cached = json(sandbox, options)["checks"][0]["cached"] == true;
    assert_eq!(is_cached, sandbox.read("../runs").is_empty());
    !is_cached
}

#[test]
fn a_pass_is_reused_until_the_check_or_one_of_its_files_changes() {
    let sandbox = suite("[src/**, .env, '!*.log']");
    assert!(runs(&sandbox, ""));
    for (change, must_run) in [
        ("echo two >README; touch src/a.py src/a.log", false),
        ("mkdir src/__pycache__; touch src/__pycache__/a.pyc", false),
        ("echo two >src/a.py", true),
        ("touch src/c.py", true),
        ("mv src/c.py src/d.py", true),
        ("rm src/d.py", true),
        ("chmod +x src/a.py", true),
        ("echo two >.env", true),
        (
            "mkdir ../lib; touch ../lib/a.py; ln -s ../../lib src/lib; ln -s nowhere src/broken; ln -s . src/loop",
            true,
        ),
        ("echo two >../lib/a.py", true),
        ("sed -i 's/echo/echo x/' .ccaudit/audits/a/audit.yaml", true),
        ("sed -i 's/suite,/suite, timeout: 9,/' .ccaudit/audits/a/audit.yaml", true),
    ] {
        sandbox.shell(change);
        assert_eq!((runs(&sandbox, ""), runs(&sandbox, "")), (must_run, false), "{change}");
    }
    assert!(sandbox.shell("ccaudit run a --dry-run").starts_with("CACHED suite"));
    assert!(runs(&sandbox, "--no-cache"));
}

#[test]
fn a_failure_is_never_cached_and_removes_the_cached_pass() {
    let sandbox = suite("src");
    assert!(runs(&sandbox, ""));
    sandbox.write("../then", "echo 'src/a.py:1: wrong'; exit 1");
    assert!(runs(&sandbox, "--no-cache") && runs(&sandbox, "") && runs(&sandbox, ""));
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    assert!(runs(&sandbox, ""));
}

#[test]
fn a_pass_is_not_kept_if_a_file_changed_during_the_run() {
    for edit in ["echo two >src/a.py", "sleep 0.05; echo two >src/a.py; echo one >src/a.py"] {
        let sandbox = suite("src");
        sandbox.write("../then", edit);
        assert!(sandbox.ccaudit("run a").ran().stdout.contains("its `inputs` changed while it ran"));
        sandbox.shell("echo one >src/a.py");
        assert!(runs(&sandbox, ""), "{edit}");
    }
}

#[test]
fn a_glob_that_matches_nothing_gives_no_stale_pass() {
    let sandbox = suite("scr/**");
    assert!(runs(&sandbox, "") && runs(&sandbox, ""));
    assert!(sandbox.shell("ccaudit run a").contains("no file matches its `inputs`"));

    let sandbox = suite("[scr/**, README]");
    assert!(runs(&sandbox, "") && !runs(&sandbox, ""));
    sandbox.write("src/a.py", "two");
    assert!(runs(&sandbox, ""));
}

#[test]
fn a_pass_on_changed_files_is_not_reused_for_all_files() {
    let sandbox = suite("src");
    sandbox.write("src/a.py", "two");
    assert!(runs(&sandbox, "--changed"));
    sandbox.write("README", "two");
    assert!(!runs(&sandbox, "--changed") && runs(&sandbox, "") && !runs(&sandbox, "--changed"));
}

#[test]
fn a_script_reuses_its_pass_with_its_count_of_tests() {
    let sandbox = crate::sandbox();
    sandbox.write("a.py", "");
    sandbox.check("a/tests.sh", "inputs: '*.py'", r"printf '...\n----------------------------------------------------------------------\nRan 3 tests in 0.001s\n\nOK\n' >&2");
    for is_cached in [false, true] {
        let check = &json(&sandbox, "")["checks"][0];
        assert_eq!((check["cached"].as_bool(), check["tests_run"].as_u64()), (Some(is_cached), Some(3)));
    }
}
