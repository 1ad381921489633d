use ccaudit_testkit::Run;

use super::project;

#[test]
fn each_mistake_is_told_with_its_place() {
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
        ("- { name: a, forbid: x, inputs: src }", "2:25: warning: `inputs` means nothing to `forbid`"),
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
