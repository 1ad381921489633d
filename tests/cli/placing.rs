//! Resolving a finding's path to a file, whatever folder the tool ran in and however it wrote the path.

use ccaudit_testkit::{Run, Sandbox};
use insta::assert_snapshot;
use serde_json::Value;

use crate::sandbox;

/// The `file:line` of each finding that `script` prints, with `?` after one that is unverified.
fn places(sandbox: &Sandbox, script: &str) -> String {
    sandbox.check("a/lint.sh", "", &format!("{script}\nexit 1"));
    let report: Value = serde_json::from_str(&sandbox.ccaudit("run a --output json").ran().stdout).unwrap();
    let findings = report["checks"][0]["findings"].as_array().unwrap().iter();
    let place = |finding: &Value| {
        let doubt = if finding["verified"] == true { "" } else { "?" };
        format!("{}:{}{doubt}", finding["file"].as_str().unwrap(), finding["line"])
    };
    findings.map(place).collect::<Vec<_>>().join(" ")
}

/// `src/index.ts` is at the root and in two packages. `lint` and `npm` print their arguments as lines.
fn monorepo() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("src/index.ts", "const root = 1;\n");
    sandbox.write("web/src/index.ts", "const web = 1;\n");
    sandbox.write("web/src/page.ts", "const page = 1;\n");
    sandbox.write("api/src/index.ts", "const api = 1;\n".repeat(9));
    for program in ["lint", "npm"] {
        sandbox.program(program, r#"printf '%s\n' "$@""#);
    }
    sandbox.commit();
    sandbox
}

#[test]
fn a_relative_path_is_resolved_from_the_script_and_its_output() {
    let sandbox = monorepo();
    for (script, expected) in [
        ("lint 'src/index.ts:1: bad'", "src/index.ts:1"),
        ("cd web && lint 'src/index.ts:1: bad'", "web/src/index.ts:1"),
        ("cd \"$CCAUDIT_PROJECT_DIR/api\"\nlint './src/index.ts:1: bad'", "api/src/index.ts:1"),
        ("(cd web; true)\nlint 'src/index.ts:1: bad'", "src/index.ts:1"),
        ("sh -c 'cd web && lint src/index.ts:1:bad'", "web/src/index.ts:1"),
        ("cd web; lint '../api/src/index.ts:1: bad'", "api/src/index.ts:1"),
        ("npm '> cd web && lint' 'src/index.ts:1: bad'", "web/src/index.ts:1"),
        ("lint \"$PWD/web/src/index.ts:1: bad\"", "web/src/index.ts:1"),
        (
            "echo 'all:; @lint src/index.ts:1:bad; false' >api/Makefile; make -C $(echo api)",
            "api/src/index.ts:1",
        ),
        // Only one folder has both files.
        ("lint 'src/index.ts:1: bad' 'src/page.ts:1: bad'", "web/src/index.ts:1 web/src/page.ts:1"),
        // Only one file has such a line.
        ("lint 'src/index.ts:8: bad'", "api/src/index.ts:8"),
        // The output quotes the line.
        ("cd $(echo web); grep -Hn const src/index.ts", "web/src/index.ts:1"),
    ] {
        assert_eq!(places(&sandbox, script), expected, "{script}");
    }
}

#[test]
fn a_path_that_fits_two_folders_is_not_guessed() {
    let sandbox = monorepo();
    assert_eq!(places(&sandbox, "cd $(echo web); lint 'src/index.ts:1: bad'"), "src/index.ts:1?");
    assert_eq!(places(&sandbox, "npm --workspaces 'src/index.ts:1: bad'"), "src/index.ts:1?");
    assert_eq!(places(&sandbox, "lint 'index.ts:1: bad' '12:30:45: started'"), "index.ts:1?");
}

#[test]
fn names_may_hold_spaces_colour_links_and_any_bytes() {
    let sandbox = sandbox();
    sandbox.shell(r"mkdir sub; echo eval > 'sub/a b.py'; printf 'eval \351\n' > $'sub/caf\351.py'");
    sandbox.commit();
    for script in [
        "grep -arHn --color=always eval sub | sort",
        "cd sub; git -c core.quotePath=false grep -n eval",
        "git grep -n eval",
    ] {
        assert_eq!(places(&sandbox, script), "sub/a b.py:1 sub/caf\u{fffd}.py:1", "{script}");
    }
    for end in [r"\033\\", r"\a"] {
        let link =
            format!(r"printf '\033]8;;file:///x{end}sub/a b.py\033]8;;{end}:1: \033[1mbad\033[m\033[K\n'");
        assert_eq!(places(&sandbox, &link), "sub/a b.py:1", "{link}");
    }
}

#[test]
fn many_findings_on_one_long_line_take_no_longer_than_on_many() {
    let sandbox = sandbox();
    sandbox.write("app.min.js", "f();".repeat(1 << 20));
    sandbox.check("a/lint.sh", "", "seq -f 'app.min.js:1:%.0f: no semicolon' 20000; exit 1");
    // Hashing the line once for each finding would take many minutes.
    assert!(sandbox.shell("timeout 120 ccaudit baseline a").contains("Wrote 20000 findings"));
}

#[test]
fn people_see_the_findings_first_and_then_both_streams() {
    let sandbox = monorepo();
    sandbox.check("a/lint.sh", "", "echo '> lint'; cd web; lint 'src/page.ts:1: bad' 'gave up' >&2; exit 1");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  lint
          | - web/src/page.ts:1: bad
          | > lint
          | gave up
    audit a: 1 failed
    ");
    let report: Value = serde_json::from_str(&sandbox.ccaudit("run a --output json").ran().stdout).unwrap();
    assert_eq!(report["checks"][0]["reason"], "> lint");
    assert_eq!(report["checks"][0]["output"], "> lint\nsrc/page.ts:1: bad\ngave up");
}
