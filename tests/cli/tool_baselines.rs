//! Baselines of what real tools printed, in format 2 and in format 1 as version 0.1.0 wrote it.

use ccaudit_testkit::{Run, Sandbox, fixture};

use crate::baselines::{BASELINE, assert_fails_with, assert_passes, run_as};
use crate::sandbox;

/// A small project with a check for each of five tools, which replays what the tool really printed.
fn shop() -> Sandbox {
    let sandbox = sandbox();
    sandbox.shell(&format!("cp -r '{}'/. .", fixture("baselines/project").display()));
    for tool in ["gcc", "go", "mypy", "pytest", "ruff"] {
        replay(&sandbox, tool, tool);
    }
    sandbox
}

fn replay(sandbox: &Sandbox, tool: &str, output: &str) {
    let output = fixture(&format!("baselines/output/{output}.txt"));
    sandbox.check(&format!("a/{tool}.sh"), "", &format!("cat '{}'; exit 1", output.display()));
}

fn stored(format: u8) -> String {
    std::fs::read_to_string(fixture(&format!("baselines/format-{format}.json"))).unwrap()
}

#[test]
fn format_2_is_written_as_it_is_stored_and_excuses_each_tool() {
    let sandbox = shop();
    sandbox.shell("ccaudit baseline a");
    assert_eq!(sandbox.read(BASELINE), stored(2));
    replay(&sandbox, "pytest", "pytest-more-passing");
    let ran = sandbox.ccaudit("run a").ran();
    assert!(ran.stdout.contains("5 passed") && ran.stdout.contains(" 0 fixed"), "{ran}");
}

#[test]
fn a_new_failure_beside_the_known_ones_fails() {
    for (tool, output, words) in [
        ("pytest", "pytest-missing-fixture", "fixture"),
        ("pytest", "pytest-other-parameter", "tests/test_shop.py::test_"),
        ("go", "go-panic", "boom"),
    ] {
        let sandbox = shop();
        sandbox.write(BASELINE, stored(2));
        replay(&sandbox, tool, output);
        assert_fails_with(&sandbox.ccaudit(&format!("run a --check {tool}")).ran(), words);
    }
}

#[test]
fn another_mypy_error_on_a_known_line_is_new() {
    let mypy = |position: u8, total: &str| {
        format!(
            r#"echo 'shop.py:18: error: Argument {position} to "f" has incompatible type "str"; expected "int"  [arg-type]'
               echo 'Found {total} in 1 file (checked 1 source file)'; exit 1"#
        )
    };
    let sandbox = shop();
    sandbox.check("a/lint.sh", "", &mypy(1, "1 error"));
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    assert_fails_with(&run_as(&sandbox, &mypy(2, "1 error")), "Argument 2");
    assert_fails_with(&run_as(&sandbox, &mypy(1, "2 errors")), "mypy");
}

#[test]
fn cargo_without_no_fail_fast_is_excused_only_while_no_target_is_left() {
    let sandbox = sandbox();
    sandbox.write("Cargo.toml", "[package]\n");
    sandbox.write("src/lib.rs", "#[test]\nfn old() { panic!() }\n");
    let output = fixture("baselines/output/cargo-test.txt");
    sandbox.check("a/tests.sh", "", &format!("cat '{}'; exit 101", output.display()));
    sandbox.commit();
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    sandbox.write("tests/later.rs", "#[test]\nfn new() { panic!() }\n");
    assert_fails_with(&sandbox.ccaudit("run a").ran(), "--no-fail-fast");
}

#[test]
fn a_check_that_cannot_run_carries_its_format_1_findings_over() {
    let sandbox = shop();
    sandbox.write(BASELINE, stored(1));
    sandbox.check("a/pytest.sh", "", "exit 127");
    assert_eq!(sandbox.ccaudit("baseline a").ran().code, Some(1));
    assert!(sandbox.read(BASELINE).contains(r#"{"check":"a/pytest.sh","format":1}"#));
    replay(&sandbox, "pytest", "pytest");
    assert_passes(&sandbox.ccaudit("run a").ran());
}

#[test]
fn format_1_excuses_what_it_did_and_no_crash() {
    let sandbox = shop();
    sandbox.write(BASELINE, stored(1));
    let ran = sandbox.ccaudit("run a").ran();
    assert!(ran.stdout.contains("5 passed") && ran.stdout.contains(" 0 fixed"), "{ran}");
    replay(&sandbox, "pytest", "pytest-more-passing");
    assert_passes(&sandbox.ccaudit("run a").ran());
    replay(&sandbox, "go", "go-panic");
    assert_fails_with(&sandbox.ccaudit("run a --check go").ran(), "boom");
}

#[test]
fn a_stored_file_of_format_2_still_opens() {
    let sandbox = sandbox();
    sandbox.write("a.py", "eval(x)\neval(\"é\")\n");
    sandbox.check("a/lint.sh", "", "echo 'linting café'; ! grep -Hn eval a.py");
    sandbox.write(BASELINE, std::fs::read(fixture("baselines/format-2-grep.json")).unwrap());
    assert!(sandbox.shell("ccaudit run a").contains("2 known, 0 fixed"));
}

#[test]
fn a_new_yamllint_warning_fails_only_a_strict_run() {
    const KNOWN: &str = "a.yml\n  1:5       error    trailing spaces  (trailing-spaces)\n";
    const WARNING: &str = "  2:1       warning  truthy value should be one of [false, true]  (truthy)\n";
    let script = |options: &str, more: &str| {
        format!("yamllint() {{ printf '{KNOWN}{more}'; return 1; }}\nyamllint {options} .")
    };
    let sandbox = sandbox();
    sandbox.write("a.yml", "a: 1 \non: 2\n");
    sandbox.check("a/lint.sh", "", &script("", ""));
    sandbox.shell("ccaudit baseline a");
    assert_passes(&run_as(&sandbox, &script("", WARNING)));
    for options in ["-s", "-c lint.yml --strict"] {
        assert_fails_with(&run_as(&sandbox, &script(options, WARNING)), "a.yml:2: truthy");
    }
}

#[test]
fn format_1_knows_tslint_by_file_and_format_2_by_finding() {
    const OLD: &str =
        "a.ts:1:1\nERROR: 1:1  no-var-keyword  Forbidden\nERROR: 2:9  semicolon       Missing\n";
    let tslint = |more: &str| format!("printf '{OLD}{more}'; exit 2");
    let sandbox = sandbox();
    sandbox.write("a.ts", "var a;\nlet b = 1\ndebugger;\n");
    sandbox.write("b.ts", "debugger;\n");
    let known = r#"{"check": "a/lint.sh", "file": "a.ts", "source": "var a;", "count": 1}"#;
    sandbox.write(BASELINE, format!(r#"{{"version": 1, "findings": [{known}]}}"#));
    assert_passes(&run_as(&sandbox, &tslint("")));
    let other_file = tslint("\nb.ts:1:1\nERROR: 1:1  no-debugger  Forbidden\n");
    assert_fails_with(&run_as(&sandbox, &other_file), "b.ts:1: no-debugger Forbidden");

    sandbox.check("a/lint.sh", "", &tslint(""));
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    let ran = run_as(&sandbox, &tslint("ERROR: 3:1  no-debugger     Forbidden\n"));
    assert_fails_with(&ran, "a.ts:3: no-debugger Forbidden");
    assert!(!ran.stdout.contains("semicolon") && !ran.stdout.contains("no-var-keyword"), "{ran}");
}

#[test]
fn an_empty_baseline_causes_a_warning() {
    let sandbox = shop();
    sandbox.write(BASELINE, "");
    let ran = sandbox.ccaudit("run a --check ruff").ran();
    assert_eq!(ran.code, Some(1), "{ran}");
    assert!(ran.stderr.contains("baseline.json:1:1: warning: this baseline is empty"), "{ran}");
    assert!(!sandbox.shell("ccaudit baseline a >/dev/null 2>&1; ccaudit run a 2>&1").contains("empty"));
}

#[test]
fn lints_that_a_type_error_hides_are_not_called_fixed() {
    let cargo = |error: &str| {
        let total = "error: could not compile `shop` (lib) due to 1 previous error";
        format!(r"printf '{error}\n --> src/lib.rs:1:1\n\n{total}\n' >&2; exit 101")
    };
    let sandbox = sandbox();
    sandbox.write("src/lib.rs", "fn one() -> u8 { return 1; }\n");
    sandbox.check("a/lint.sh", "", &cargo("error: unneeded `return` statement"));
    sandbox.shell("ccaudit baseline a; ccaudit run a");
    let ran = run_as(&sandbox, &cargo("error[E0308]: mismatched types"));
    assert_fails_with(&ran, "E0308");
    assert!(!ran.stdout.contains("1 fixed"), "{ran}");
}
