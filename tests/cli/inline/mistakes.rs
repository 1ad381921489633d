//! Error messages for mistakes in inline checks.

use ccaudit_testkit::Run;

use super::project;

#[test]
fn each_mistake_is_reported_with_its_location() {
    for (checks, expected) in [
        (
            "- { name: a, forbid: 'f(' }",
            "2:22: error: this regular expression cannot be used: unclosed group",
        ),
        (
            "- { name: a, forbid: 'a(?!b)' }",
            "2:22: error: this regular expression cannot be used: look-around",
        ),
        (r#"- { name: a, forbid: "\bx" }"#, "2:22: error: this regular expression cannot be used: in double"),
        ("- { name: a, forbid: [a, b] }", "2:22: error: expected a regular expression"),
        ("- name: a\n  forbid: #noqa", "3:3: error: `forbid` has no value"),
        ("- name: a\n  run: ! grep x a.py", "3:3: error: YAML drops the `!`"),
        (
            r"- { name: a, forbid: 'except:\s*\n\s*pass' }",
            "2:22: error: this regular expression cannot be used: it spans",
        ),
        ("- { name: a, forbid: /todo/i }", "2:22: warning: the slashes around"),
        (r"- { name: a, forbid: '/\.only\(/' }", "2:22: warning: the slashes around"),
        (
            "- name: a\n  run: |\n    ! grep x a.py\n    ! grep y a.py",
            "3:3: error: `! grep x a.py` cannot fail",
        ),
        ("- name: a\n  run: |\n    lint && types\n    tests", "3:3: warning: `lint` cannot fail"),
        ("- name: a\n  run:\n    echo testing\n    false", "3:3: warning: YAML joins the lines"),
        ("- { name: a, run: '# later' }", "2:14: error: this `run` has only comments"),
        ("- { name: a, run: [x, y] }", "write `run: |`"),
        ("- npm test", "`run: npm test`"),
        ("- run: make", "2:3: error: this check has no `name`"),
        ("- { name: a, run: x, forbid: y }", "2:22: error: this item has both `run` and `forbid`"),
        ("- { name: a, run: x }\n- { name: A, run: y }", "3:3: error: the check in line 2 is also named `A`"),
        ("- { name: build, run: x }\n- { name: b, run: y, dependencies: biuld }", "did you mean `build`?"),
        (
            "- { name: a, run: x, dependencies: b }\n- { name: b, run: y, dependencies: a }",
            "cycle: a → b → a",
        ),
        ("- { name: a, run: x, severity: low }", "2:32: error: expected `error`"),
        ("- { name: a, run: x, cwd: web }", "so write `../../../web`"),
        ("- { name: a, forbid: x, inputs: src }", "2:25: warning: `inputs` has no effect on `forbid`"),
        ("- { file: old.sh, severity: warn }", "2:19: warning: `severity` is ignored beside `file`"),
        ("- { name: a, run: 'true' }", "old.sh: warning: this looks like a check, but does not run"),
        ("- { name: a, run: x, unless: b }\nstrict: true", "so this `strict` audit skips it"),
    ] {
        let sandbox = project(checks);
        sandbox.check("a/old.sh", "", "true");
        sandbox.write("web/a.js", "");
        let ran = sandbox.ccaudit("run a").ran();
        assert!(ran.stderr.contains(expected), "{checks}\n{ran}");
    }
}

#[test]
fn a_check_that_is_not_under_checks_is_a_mistake() {
    for manifest in
        ["check:\n- { name: a, run: exit 1 }", "name: a\nforbid: x", "checks:\nname: a\nrun: exit 1"]
    {
        let sandbox = crate::sandbox();
        sandbox.audit("a", manifest);
        let ran = sandbox.ccaudit("run a").ran();
        assert!(
            ran.code == Some(1) && ran.stderr.contains("error: this check is not under `checks`"),
            "{ran}"
        );
    }
}

#[test]
fn what_only_looks_like_a_mistake_is_left_alone() {
    let sandbox = project(
        r"
- { name: folder, forbid: /tmp/ }
- { name: line end, forbid: 'x[^\n]*y(\n|$)' }
- { name: escape, forbid: 'x\\n' }
- name: below
  run:
    test -d .ccaudit
- name: wrapped
  run:
    ls .ccaudit
    -l
- name: folded
  run: >
    test -d
    .ccaudit",
    );
    let ran = sandbox.ccaudit("run a").ran();
    assert!(ran.stdout.ends_with("audit a: 6 passed\n") && ran.stderr.is_empty(), "{ran}");
}
