//! The audit `project` that `init` writes. `crates/detect` has the examples for each ecosystem.

use ccaudit_testkit::{Run, Sandbox};
use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox;

const MANIFEST: &str = ".ccaudit/audits/project/audit.yaml";

/// An npm package whose fake tools log their arguments to a file outside the project.
fn package(scripts: &serde_json::Value) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("package.json", json!({ "scripts": scripts }).to_string());
    sandbox.write(".gitignore", "node_modules\n");
    for tool in ["eslint", "prettier", "vitest"] {
        let script = format!("#!/bin/bash\nIFS='|'; echo \"{tool}|$*\" >> ~/started\n");
        sandbox.write(format!("node_modules/.bin/{tool}"), script);
    }
    sandbox.shell("chmod +x node_modules/.bin/*");
    sandbox.commit();
    sandbox
}

#[test]
fn init_runs_nothing_and_its_audit_runs_only_read_only_commands() {
    let scripts = json!({ "lint": "eslint .", "format": "prettier --write .", "test": "vitest", "test:e2e": "cypress run" });
    let sandbox = package(&scripts);
    assert_snapshot!(sandbox.shell("ccaudit init | sed '/^$/,$d'"), @"
    Found for the audit `project`:
      lint    npm run lint
      format  prettier --check .
              From `format` in package.json, which rewrites files as it is written.
      test    vitest run
              From `test` in package.json, which watches or waits for input as it is written.
    Left out:
      `test:e2e` in package.json: it needs a browser, a container or the network
    ");
    assert!(!sandbox.exists("../home/started"));
    sandbox.program("npm", "echo npm \"$@\" >> ~/started");
    sandbox.shell("mkdir src; cd src; ccaudit run project; ccaudit run security --check scan");
    assert_eq!(sandbox.shell("sort ~/started"), "npm run lint\nprettier|--check|.\nvitest|run\n");
}

#[test]
fn names_and_commands_stay_text() {
    let name = "lint: \"$(touch made)\" #'\n- run: touch made\u{1b}";
    let sandbox = package(&json!({ name: "eslint .", "test": "vitest 'a: b #c' \"it's\"" }));
    sandbox.write("we b: #$(touch made)/Makefile", "test:\n\t@pytest\n");
    sandbox.program("npm", "printf %s \"$2\" > ~/name");
    sandbox.program("pytest", "true");
    assert!(!sandbox.shell("ccaudit init").contains('\u{1b}'));
    assert!(sandbox.shell("ccaudit run project").contains("3 passed"));
    assert_eq!(sandbox.read("../home/name"), name);
    assert_eq!(sandbox.shell("cat ~/started; find . -name made"), "vitest|run|a: b #c|it's\n");
}

#[test]
fn a_failing_run_offers_a_baseline_until_there_is_one() {
    let sandbox = sandbox();
    sandbox.write("Makefile", "lint:\n\t@flake8\n");
    sandbox.write("a.py", "import os\n");
    sandbox
        .program("flake8", "grep -Hn import *.py | sed 's/:import.*/:1: F401 imported but unused/'; exit 1");
    sandbox.commit();
    sandbox.shell("ccaudit init");
    let offers = |flags: &str| {
        let ran = sandbox.ccaudit(&format!("run project {flags}")).ran();
        assert_eq!(ran.code, Some(1), "{ran}");
        ran.stdout.contains("ccaudit baseline project")
    };
    assert!(offers("") && !offers("--output json"));
    sandbox.shell("ccaudit baseline project; ccaudit run project");
    sandbox.write("b.py", "import re\n");
    assert!(!offers(""));
}

#[test]
fn no_baseline_is_offered_for_a_tool_that_is_missing() {
    let sandbox = sandbox();
    sandbox.write("Makefile", "lint:\n\t@./no-such-linter\n");
    sandbox.shell("ccaudit init");
    let ran = sandbox.ccaudit("run project").ran();
    assert!(ran.stdout.ends_with("audit project: 1 failed\n"), "{ran}");
    assert!(sandbox.shell("ccaudit init").contains("ccaudit run project"));
}

#[test]
fn a_formatter_that_only_lists_files_still_fails_its_check() {
    let sandbox = sandbox();
    sandbox.write("go.mod", "module a\n");
    sandbox.write("a.go", "package  a\n");
    sandbox.program("gofmt", "grep -l '  ' *.go || true");
    let run = || sandbox.ccaudit("run project --check gofmt").ran().code;
    sandbox.shell("ccaudit init");
    assert_eq!(run(), Some(1));
    sandbox.write("a.go", "package a\n");
    assert_eq!(run(), Some(0));
}

#[test]
fn a_later_init_adds_project_and_then_keeps_it() {
    let sandbox = sandbox();
    sandbox.write("package.json", "{\n  \"scripts\": {,}\n}");
    let first = sandbox.ccaudit("init").ran();
    assert!(first.code == Some(0) && first.stderr.starts_with("package.json:2:"), "{first}");
    assert!(!sandbox.exists(MANIFEST) && sandbox.ccaudit("run project").ran().code == Some(1));

    sandbox.write("pytest.ini", "");
    sandbox.shell("ccaudit init");
    let written = sandbox.read(MANIFEST);
    assert!(written.contains("pytest"));
    sandbox.write("ruff.toml", "");
    assert!(sandbox.shell("ccaudit init").contains("Wrote 0 new files"));
    assert_eq!(sandbox.read(MANIFEST), written);
}

#[test]
fn init_writes_no_file_that_a_linter_takes_for_code() {
    let sandbox = sandbox();
    let endings =
        sandbox.shell("ccaudit init >/dev/null; find .ccaudit -type f | sed 's/.*\\.//' | sort -u | xargs");
    assert_eq!(endings, "json jsonl md sh txt yaml\n");
}

#[test]
fn the_skill_for_written_rules_is_installed_and_its_examples_work() {
    let sandbox = sandbox();
    let (skill, file) = (
        include_str!("../../plugin/skills/rules-to-checks/SKILL.md"),
        "../home/.claude/skills/rules-to-checks/SKILL.md",
    );
    sandbox.shell("ccaudit install");
    assert!(sandbox.read(file).starts_with(skill));
    sandbox.shell("ccaudit uninstall");
    assert!(!sandbox.exists(file));
    sandbox.write(file, "mine");
    sandbox.shell("ccaudit install; ccaudit uninstall");
    assert_eq!(sandbox.read(file), "mine");

    sandbox.commit();
    for part in skill.split("\n\n`.ccaudit/").skip(1) {
        let (path, rest) = part.split_once("`\n\n```").unwrap();
        let text = rest.split_once('\n').unwrap().1.split("```").next().unwrap();
        sandbox.write(format!(".ccaudit/{path}"), text);
    }
    assert!(sandbox.shell("ccaudit test rules").contains("4 of 4 examples as expected"));
    let explain = |command: &str| sandbox.shell(&format!("ccaudit guard explain '{command}' || true"));
    assert!(explain("npm install dayjs").contains("pnpm add") && !explain("npm test").contains("pnpm add"));
}

#[test]
fn flake8_skips_every_virtual_environment_and_an_unignored_one_gets_a_warning() {
    let sandbox = sandbox();
    sandbox.write(".flake8", "[flake8]\n");
    sandbox.write(".gitignore", "ignored\n");
    sandbox.write("my env/.gitignore", "# Made by a tool\n*\n");
    for folder in ["env1", "ignored/py", "my env"] {
        sandbox.write(format!("{folder}/pyvenv.cfg"), "");
    }
    let ran = sandbox.ccaudit("init").ran();
    assert!(ran.stdout.contains(".ccaudit,.venv,venv,./env1,./ignored/py,./my?env"), "{ran}");
    assert_eq!(ran.stderr.lines().count(), 1, "{ran}");
    assert!(ran.stderr.contains("`env1/`") && ran.stderr.contains("add it to `.gitignore`"), "{ran}");
}
