//! How an audit finds its checks: discovery, wildcards and included audits.

use ccaudit_testkit::Run;
use insta::assert_snapshot;

use crate::sandbox;

#[test]
fn discovery_leaves_out_helpers_and_readmes() {
    let sandbox = sandbox();
    for file in ["b.sh", "_with-header.sh"] {
        sandbox.check(&format!("a/{file}"), "", "");
    }
    for (file, text) in [
        ("LOUD.SH", "# ---\n# name: loud\n# ---\n"),
        ("README.md", "---\ntitle: About\n---\nText"),
        ("_lib.sh", "# ---\n# Shared helpers\n# ---\nexit 1"),
        ("_notes.md", "Notes"),
        ("._b.sh", "\0\x05"),
        ("data.txt", ""),
        ("deeper/c.sh", "exit 1"),
    ] {
        sandbox.write(format!(".ccaudit/audits/a/{file}"), text);
    }
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 0
    PASS  loud
    PASS  _with-header
    PASS  b
    audit a: 3 passed
    ");
}

#[test]
fn an_empty_list_runs_nothing_and_a_blank_key_runs_everything() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "exit 1");
    sandbox.audit("a", "checks: []");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 0
    audit a: no checks to run
    ");
    sandbox.audit("a", "checks:\n#  - x.sh\n");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  x
          | exit status 1, with no output
    audit a: 1 failed
    --- stderr
    .ccaudit/audits/a/audit.yaml:1:1: warning: `checks` has no items, so every check in the folder runs
      | checks:
      hint: remove the key to say so, or write `checks: []` for none
    ");
}

#[test]
fn wildcards_take_what_discovery_would_and_each_file_runs_once() {
    let sandbox = sandbox();
    for file in
        ["shared/one.sh", "shared/two.sh", "a/p1.sh", "a/p2.sh", "a/p3.sh", "a/unlisted.sh", "a/odd[1].sh"]
    {
        sandbox.check(file, "", "echo ran >> log");
    }
    sandbox.shell("cd .ccaudit/audits; rm shared/audit.yaml; touch shared/{README.md,_lib.sh,x.txt}; ln -s ../shared/one.sh a/link.sh");
    sandbox.audit("a", r#"checks: ["../sh*/*", "p[^3].sh", "./p?.sh", link.sh, "odd[1].sh", "none-*"]"#);
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @r#"
    exit 0
    PASS  one
    PASS  two
    PASS  p1
    PASS  p2
    PASS  p3
    PASS  odd[1]
    audit a: 6 passed
    --- stderr
    .ccaudit/audits/a/audit.yaml:1:67: warning: `none-*` matches no check
      | checks: ["../sh*/*", "p[^3].sh", "./p?.sh", link.sh, "odd[1].sh", "none-*"]
      hint: a wildcard takes `.sh` and `.md` files, relative to this audit's folder
    "#);
    assert_eq!(sandbox.read("log").lines().count(), 6);
}

#[test]
fn a_wildcard_dependency_excludes_the_check_itself() {
    let sandbox = sandbox();
    sandbox.check("a/a-last.sh", "", "[ -e x -a -e y ]");
    sandbox.check("a/x.sh", "", "sleep 0.05; touch x");
    sandbox.check("a/y.sh", "", "sleep 0.05; touch y");
    sandbox.audit("a", r#"checks: [{file: a-last.sh, dependencies: "*.sh"}]"#);
    assert!(sandbox.ccaudit("run a").ran().stdout.ends_with("3 passed\n"));
}

#[test]
fn an_included_audit_brings_its_dependencies_and_its_own_cwd() {
    let sandbox = sandbox();
    let show = r#"echo "${PWD##*/} ${CCAUDIT_AUDIT_DIR##*/}"; exit 1"#;
    for file in ["all/own.sh", "web/lint.sh", "web/after.sh", "plain/lint.sh"] {
        sandbox.check(file, "", show);
    }
    sandbox.shell("mkdir api site");
    sandbox.audit("web", "cwd: ../../../site\nchecks: [{file: after.sh, dependencies: lint.sh}]");
    sandbox.audit("middle", "checks: [../web, ../plain/]");
    sandbox.audit(
        "all",
        &format!(
            "cwd: {}/api\nchecks: [own.sh, ../web/lint.sh, ../middle, ../web]",
            sandbox.project.display()
        ),
    );
    assert_snapshot!(sandbox.ccaudit("run all").ran(), @"
    exit 1
    FAIL  own
          | api all
    FAIL  lint (web/lint.sh)
          | site web
    SKIP  after: lint (web/lint.sh) failed
    FAIL  lint (plain/lint.sh)
          | api plain
    audit all: 3 failed, 1 skipped
    ");
}

#[test]
fn crlf_bom_and_extra_whitespace_do_not_change_a_check() {
    let script = "#!/bin/bash\n# ---\n# name: café no\n# timeout: 1m\n# ---\nif true; then\n  echo wrong\nfi\nexit 1\n";
    let manifest = "cwd: .\nchecks:\n  - my check.sh\n";
    let savers: [fn(&str) -> String; 7] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().to_owned(),
        |text| text.replace('\n', "  \n"),
        |text| text.replace('\n', "\n\n"),
        |text| text.replace("bash\n", "bash\n# Copyright\n# ---\n# MIT\n\n").replace("1m", "1M # slow"),
        |text| text.replace("name:", "Name:").replace("checks:", "CHECKS:").replace("# ", "#"),
    ];
    for save in savers {
        let sandbox = sandbox();
        sandbox.audit("a", &save(manifest));
        sandbox.write(".ccaudit/audits/a/my check.sh", save(script));
        let ran = sandbox.ccaudit("run a").ran();
        assert_eq!(
            ran.to_string(),
            "exit 1\nFAIL  café no\n      | wrong\naudit a: 1 failed\n",
            "{:?}",
            save(script)
        );
    }
}

#[test]
fn list_shows_a_broken_audit_beside_the_rest() {
    let sandbox = sandbox();
    sandbox.audit("broken", "checks:\n  - gone.sh\n");
    sandbox.check("good/build.sh", "description: It compiles", "");
    sandbox.write(
        ".ccaudit/audits/good/review.md",
        "\u{feff}<!-- MIT -->\r\n\r\n---\r\nname: 1.10\r\nmodel: Sonnet\r\n---\r\nLook.",
    );
    sandbox.audit("good", "checks: [{file: review.md, dependencies: build.sh}]");
    sandbox.write(".ccaudit/audits/shared/x.sh", "");
    sandbox.write(".ccaudit/audits/typo/audit.yml", "");
    assert_snapshot!(sandbox.ccaudit("list").ran(), @"
    exit 1
    broken  cannot run
      .ccaudit/audits/broken/audit.yaml:2:5: error: there is no file or audit `gone.sh`
        |   - gone.sh
        hint: paths are relative to this audit's folder, as in `../shared/lint.sh`

    good  2 checks
      - 1.10   agent (sonnet)  (after build)
      - build  shell           It compiles

    typo  cannot run
      .ccaudit/audits/typo/audit.yml: error: this file is not read
        hint: rename it to `audit.yaml`
    ");
}

#[test]
fn a_shared_check_with_two_working_folders_causes_a_warning() {
    let sandbox = sandbox();
    sandbox.check("shared/x.sh", "", "");
    for side in ["back", "front"] {
        sandbox.audit(side, "cwd: .\nchecks: [../shared/x.sh]");
    }
    sandbox.audit("all", "checks: [../back, ../front]");
    assert!(sandbox.ccaudit("run all").ran().stderr.contains("this check runs once, in"));
}
