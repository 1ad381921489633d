//! Files that look like checks and do not run.

use ccaudit_testkit::{Run, Sandbox};

use crate::sandbox;

const SCRIPT: &str = "#!/bin/sh\n# ---\n# name: lint\n# ---\nfalse\n";
const JAVASCRIPT: &str = "#!/usr/bin/env node\n// ---\n// name: lint\n// ---\n";
const PROMPT: &str = "---\nname: review\n---\nReview.\n";

fn audit_with(manifest: &str, file: &str, text: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.check("a/fine.sh", "", ": source lib.bash; : python3 wrapped.py");
    sandbox.check("shared/other.sh", "", "true");
    sandbox.shell("rm .ccaudit/audits/shared/audit.yaml");
    sandbox.audit("a", manifest);
    sandbox.write(format!(".ccaudit/audits/a/{file}"), text);
    sandbox
}

#[test]
fn run_list_and_status_warn_about_each_file_that_is_not_loaded() {
    for (manifest, file, text, advice) in [
        ("", "lint.bash", "false", "rename it to `lint.sh`"),
        ("", "lint.zsh", SCRIPT, "rename it to `lint.sh`"),
        ("", "lint.py", SCRIPT, "rename it to `lint.sh`"),
        ("", "lint.js", JAVASCRIPT, "rename it to `lint.sh`"),
        ("", "lint", SCRIPT, "rename it to `lint.sh`"),
        ("", "lint.sh.txt", SCRIPT, "rename it to `lint.sh`"),
        ("", "review.markdown", PROMPT, "rename it to `review.md`"),
        ("", "checks/lint.sh", SCRIPT, "move it up"),
        ("", "audit.yml", "cwd: ..", "move what it says into `audit.yaml`"),
        ("", "inner/audit.yml", "", "rename it to `audit.yaml`"),
        ("checks: [fine.sh]", "lint.py", SCRIPT, "rename it to `lint.sh`"),
        ("checks: ['*.sh']", "lint.SH", SCRIPT, "rename it to `lint.sh`"),
        ("checks: ['../shared/*.sh']", "../shared/lint.bash", "false", "rename it to `lint.sh`"),
        ("checks: ['../shared/*']", "../shared/audit.yml", "", "rename it to `audit.yaml`"),
    ] {
        let sandbox = audit_with(manifest, file, text);
        assert_eq!(sandbox.ccaudit("run a").ran().code, Some(0), "{file}");
        for command in ["run a", "list", "status"] {
            let said = sandbox.ccaudit(command).ran().to_string();
            assert!(said.contains(file.trim_start_matches("..")) && said.contains(advice), "{file}\n{said}");
        }
    }
}

#[test]
fn helpers_examples_and_backups_cause_no_warning() {
    for (manifest, file, text) in [
        ("", "_lint.bash", SCRIPT),
        ("", "lib.bash", "x() { :; }"),
        ("", "wrapped.py", SCRIPT),
        ("", "helper.py", "# ---\n# A heading\n# ---\nprint()"),
        ("", "config.yaml", "---\nname: x\n---\n"),
        ("", "lib/helper.sh", "true"),
        ("", "tests/fine/pass-one/lint.sh", SCRIPT),
        ("", "baseline.json", r#"{"version": 1, "findings": []}"#),
        ("", "fine.sh~", SCRIPT),
        ("", "fine.sh.orig", SCRIPT),
        ("", "lint.sh.disabled", SCRIPT),
        ("", "#fine.sh#", SCRIPT),
        ("", ".fine.sh.swp", SCRIPT),
        ("checks: [fine.sh]", "for-others.sh", SCRIPT),
        ("checks: ['../shared/other*']", "../shared/lint.bash", SCRIPT),
    ] {
        let ran = audit_with(manifest, file, text).ccaudit("run a").ran();
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{file}");
    }
    let sandbox = audit_with("", "slow/lint.sh", SCRIPT);
    sandbox.audit("nightly", "checks: ['../a/slow/*']");
    assert_eq!(sandbox.ccaudit("run a").ran().stderr, "");
}

#[test]
fn a_file_extension_in_capitals_is_loaded() {
    assert_eq!(audit_with("", "lint.SH", SCRIPT).ccaudit("run a").ran().code, Some(1));
}
