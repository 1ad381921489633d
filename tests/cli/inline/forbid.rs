//! `forbid` checks, which search files for a regular expression.

use ccaudit_testkit::{Run, Sandbox, fakes};
use insta::assert_snapshot;

use super::{json, project};

const NOQA: &str = r"- { name: no new noqa, forbid: '#\s*noqa$', hint: Fix the warning. }";

/// The `file:line` of each finding of a run.
fn places(sandbox: &Sandbox, options: &str) -> String {
    let result = json(sandbox, options);
    let findings = result["checks"][0]["findings"].as_array().unwrap();
    assert_eq!(result["outcome"], if findings.is_empty() { "pass" } else { "fail" }, "{result}");
    let places = findings.iter().map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]));
    places.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_full_run_searches_every_line_and_a_changed_run_the_added_ones() {
    let sandbox = project(NOQA);
    sandbox.write("a.py", "old  # noqa\n");
    sandbox.commit();
    sandbox.write("a.py", "first\nold  # noqa\nnew  #noqa\n");
    assert_snapshot!(sandbox.ccaudit("run a --changed").ran(), @r"
    exit 1
    FAIL  no new noqa
          | No added line may match `#\s*noqa$`
          | - a.py:3: new #noqa
          | hint: Fix the warning.
    audit a: 1 failed
    ");
    assert_eq!(places(&sandbox, ""), "a.py:2 a.py:3");
}

#[test]
fn added_lines_are_those_that_git_shows() {
    for (change, expected) in [
        ("echo more >>a.py", ""),
        ("echo 'x # noqa' >new.py", "new.py:1"),
        ("echo 'x # noqa' >new.py; git add new.py", "new.py:1"),
        ("echo 'old # noqa' >>a.py", "a.py:22"),
        ("git mv a.py b.py", ""),
        ("mv a.py b.py; echo 'x # noqa' >>b.py", "b.py:22"),
        ("cp a.py b.py", "b.py:1"),
        ("cp a.py b.py; mv a.py c.py", "c.py:1"),
        ("rm a.py; echo 'old # noqa' >b.py", "b.py:1"),
        ("{ seq 20; echo 'old # noqa'; } >a.py", "a.py:21"),
        (r"sed -i 's/$/\r/' a.py; printf 'x # noqa\r\n' >>a.py", "a.py:22"),
        (r"sed -i '1s/^/\xef\xbb\xbf/' a.py", ""),
        ("echo 'x # noqa' | iconv -t UTF-16 >new.py", "new.py:1"),
        (r"printf 'caf\xe9 # noqa' >new.py", "new.py:1"),
        (r"printf '\177ELF\2\1\1\0\0\0\0 # noqa\n' >new.bin", ""),
        (r"printf 'separator = \47\0\47 # noqa\n' >new.py", "new.py:1"),
        ("ln -s a.py link.py; chmod +x a.py", ""),
        ("echo 'x # noqa' >ignored.py", ""),
        ("echo 'x # noqa' >>big.py", "big.py:200002"),
    ] {
        let sandbox = project(NOQA);
        sandbox.shell("{ echo 'old # noqa'; seq 20; } >a.py; echo ignored.py >.gitignore");
        if change.contains("big.py") {
            sandbox.shell("{ echo 'old # noqa'; seq 200000; } >big.py");
        }
        sandbox.commit();
        sandbox.shell(change);
        assert_eq!(places(&sandbox, "--changed"), expected, "{change}");
    }
}

#[test]
fn forbid_ignores_its_own_pattern_examples_and_baseline() {
    let sandbox = project("- { name: no todo, forbid: TODO }");
    sandbox.write(".ccaudit/audits/a/tests/no-todo/fail-plain/a.py", "TODO\n");
    sandbox.write(".ccaudit/audits/a/tests/no todo/pass-plain/a.py", "done\n");
    sandbox.write("a.py", "TODO\n");
    sandbox.shell("ccaudit baseline a");
    assert_eq!(json(&sandbox, "")["summary"]["known"], 1);
    assert_eq!(places(&sandbox, ""), "");
    assert!(sandbox.shell("ccaudit test a").ends_with("2 of 2 examples as expected\n"));
}

#[test]
fn a_baseline_survives_reordered_checks_and_does_not_cover_a_copied_line() {
    let sandbox = project(&format!("- {{ name: other, run: 'true' }}\n{NOQA}"));
    sandbox.write("a.py", "old # noqa\n");
    sandbox.shell("ccaudit baseline a");
    sandbox.audit("a", &format!("checks:\n{NOQA}\n- {{ name: other, run: 'true' }}"));
    sandbox.commit();
    sandbox.write("a.py", "old # noqa\nmore\n");
    assert_eq!(places(&sandbox, ""), "");
    assert_eq!(json(&sandbox, "--changed")["summary"]["fixed"], 0);
    sandbox.write("a.py", "old # noqa\nmore\nold # noqa\n");
    assert_eq!(places(&sandbox, "--changed"), "a.py:3");
}

#[test]
fn a_quoted_line_holds_no_secret() {
    let (sandbox, token) = (project("- { name: tokens, forbid: '(?i)token' }"), fakes::github_token(1));
    sandbox.write("a.py", format!("token = '{token}'\n{} token = '{token}'\n", "x".repeat(500)));
    sandbox.write(".env", "TOKEN=plainwords\n");
    assert_eq!(places(&sandbox, ""), ".env:1 a.py:1 a.py:2");
    let shown = sandbox.shell(
        "for it in plain json sarif junit github; do ccaudit run a --output $it || :; done
         ccaudit baseline a; cat .ccaudit/audits/a/baseline.json",
    );
    assert!(!shown.contains(&token[8..]) && !shown.contains("plainwords"), "{shown}");
}

#[test]
fn a_file_that_cannot_be_searched_is_an_error() {
    let sandbox = project(NOQA);
    sandbox.shell("truncate -s 65M image.bin");
    assert_eq!(places(&sandbox, ""), "");
    sandbox.shell("seq 3000 >huge.txt; truncate -s 65M huge.txt");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    ERROR no new noqa
          | cannot search `huge.txt`: it is larger than the limit of 64 MiB; leave it out with `paths`
    audit a: 1 error
    ");
}

#[test]
fn a_folder_that_cannot_be_opened_is_an_error() {
    for (before, accident, runs) in [
        ("git add -A", "chmod 000 src/deep", &["", "--changed"][..]),
        ("git add -A", "chmod 444 src/deep", &["", "--changed"]),
        ("true", "chmod 000 src/deep", &["", "--changed"]),
        ("true", "chmod 111 src/deep", &["", "--changed"]),
        ("true", "chmod 444 src/deep", &["", "--changed"]),
        ("git init -q src/deep", "chmod 000 src/deep", &["", "--changed"]),
        ("rm -rf .git", "chmod 000 src/deep", &[""]),
    ] {
        let sandbox = crate::as_plain_user(project(
            "- { name: all, forbid: noqa }
- { name: python, forbid: noqa, paths: '*.py' }
- { name: elsewhere, forbid: noqa, paths: ['*', '!src/deep'] }",
        ));
        sandbox.commit();
        sandbox.shell(&format!(
            "mkdir -p src/deep; echo noqa >src/deep/a.py; touch b.txt; {before}; {accident}"
        ));
        let results: Vec<_> = runs.iter().map(|options| json(&sandbox, options)).collect();
        sandbox.shell("chmod 755 src/deep");
        for result in results {
            let outcomes = [0, 1, 2].map(|index| &result["checks"][index]["outcome"]);
            assert_eq!(outcomes, ["error", "error", "pass"], "{before}; {accident}\n{result}");
            assert!(result.to_string().contains("cannot search `src/deep"), "{result}");
        }
    }
}

#[test]
fn an_ignored_folder_need_not_be_readable() {
    let sandbox = crate::as_plain_user(project(NOQA));
    sandbox.shell("mkdir -m 000 data; echo data/ >.gitignore");
    assert_eq!(places(&sandbox, ""), "");
    sandbox.shell("rmdir data");
}

#[test]
fn a_pattern_that_would_backtrack_ends_in_time() {
    let sandbox = project("- { name: slow, forbid: '(a+)+$', timeout: 20s }");
    sandbox.write("a.txt", "a".repeat(200_000) + "b\n");
    assert_eq!(places(&sandbox, ""), "");
}

#[test]
fn a_packages_inline_checks_and_baseline_work_from_the_root() {
    for item in ["../../../api/.ccaudit/audits/lint", "../../../*/.ccaudit/audits/lint/*"] {
        let sandbox = project(&format!("- '{item}'"));
        sandbox.write(
            "api/.ccaudit/audits/lint/audit.yaml",
            "checks:\n- { name: todo, forbid: TODO, paths: src/** }\n- { name: here, run: test -f package.json }",
        );
        sandbox.shell("mkdir api/src src; echo TODO | tee src/a.js api/src/old.js; touch api/package.json");
        sandbox.shell("cd api; ccaudit baseline lint; echo TODO >src/new.js");
        assert_eq!(places(&sandbox, ""), "api/src/new.js:1", "{item}");
        assert_eq!(json(&sandbox, "")["checks"][1]["outcome"], "pass");
    }
}
