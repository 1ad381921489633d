//! A monorepo's packages with audits of their own, and shared audits in a subfolder, included from the root.

use ccaudit_testkit::{Run, Sandbox};

use crate::sandbox;

/// A check that logs its folder and the changed files that it was given, and fails.
const SHOW: &str =
    r#"echo "in $PWD of $CCAUDIT_PROJECT_DIR: $(xargs -0 <"$CCAUDIT_CHANGED_FILES")" >> ~/ran; false"#;
const API_AUDIT: &str = "../../../packages/api/.ccaudit/audits/a";

fn check_in(sandbox: &Sandbox, folder: &str, frontmatter: &str, body: &str) {
    sandbox.check(&format!("../../{folder}/.ccaudit/audits/a/x.sh"), frontmatter, body);
}

fn monorepo(frontmatter: &str, body: &str) -> Sandbox {
    let sandbox = sandbox();
    for file in ["src/root.py", "packages/api/src/api.py", "packages/web/src/web.py"] {
        sandbox.write(file, "");
    }
    check_in(&sandbox, "packages/api", frontmatter, body);
    sandbox.audit("all", &format!("checks: [{API_AUDIT}]"));
    sandbox
}

fn take_notes(sandbox: &Sandbox) -> String {
    let notes = sandbox.shell("touch ~/ran; sort ~/ran; rm ~/ran");
    notes.trim().replace(&format!("{}/", sandbox.root.display()), "")
}

/// What the checks log when only `file` has changed.
fn after_editing(sandbox: &Sandbox, file: &str) -> String {
    sandbox.commit();
    sandbox.shell(&format!("echo >> {file}"));
    let ran = sandbox.ccaudit("run all --changed").ran();
    assert_eq!(ran.stderr, "");
    take_notes(sandbox)
}

const IN_API: &str = "in project/packages/api of project/packages/api: src/api.py";

#[test]
fn a_packages_check_runs_as_it_does_in_its_package_however_it_is_included() {
    for manifest in [
        format!("checks: [{API_AUDIT}]"),
        format!("checks: [{API_AUDIT}/x.sh]"),
        "checks: ['../../../packages/*/.ccaudit/audits/a/*']".to_owned(),
        "checks: [../middle]".to_owned(),
        format!("cwd: ../../..\nchecks: [{API_AUDIT}]"),
    ] {
        for paths in ["paths: src/**", "paths: '*.py'", ""] {
            let sandbox = monorepo(paths, SHOW);
            sandbox.audit("middle", &format!("checks: [{API_AUDIT}]"));
            sandbox.audit("all", &manifest);
            assert_eq!(after_editing(&sandbox, "packages/api/src/api.py"), IN_API, "{manifest} {paths}");
            if !paths.is_empty() {
                assert_eq!(after_editing(&sandbox, "src/root.py"), "", "{manifest} {paths}");
            }
        }
    }
}

#[test]
fn a_failure_in_a_package_blocks_at_stop_also_in_a_worktree() {
    for (tree, is_committed) in [("project", true), ("linked", true), ("linked", false)] {
        let sandbox = monorepo("paths: src/**", SHOW);
        if !is_committed {
            sandbox.write(".gitignore", ".ccaudit\n");
        }
        sandbox.commit();
        sandbox.shell(&format!("git worktree add -q ../linked; echo >> ../{tree}/packages/api/src/api.py"));
        let mut stop = sandbox.payload("Stop");
        stop["cwd"] = sandbox.root.join(tree).to_str().into();
        assert_eq!(sandbox.hook("run all", &stop)["decision"], "block");
        assert_eq!(take_notes(&sandbox), IN_API.replace("project", tree));
    }
}

#[test]
fn a_package_passes_its_root_on_to_shared_checks_but_not_to_a_package_inside_it() {
    let sandbox = monorepo("paths: src/**", "true");
    sandbox.check("shared/y.sh", "paths: src/**", SHOW);
    sandbox.write("packages/api/plugin/src/plugin.py", "");
    check_in(&sandbox, "packages/api/plugin", "paths: src/**", SHOW);
    sandbox.write(
        "packages/api/.ccaudit/audits/a/audit.yaml",
        "checks: [x.sh, ../../../plugin/.ccaudit/audits/a, ../../../../../.ccaudit/audits/shared]",
    );
    assert_eq!(after_editing(&sandbox, "packages/api/src/api.py"), IN_API);
    assert_eq!(
        after_editing(&sandbox, "packages/api/plugin/src/plugin.py"),
        "in project/packages/api/plugin of project/packages/api/plugin: src/plugin.py"
    );
    assert!(sandbox.shell("ccaudit list").contains("(package packages/api/plugin)"));
}

#[test]
fn a_check_that_was_written_for_the_root_stays_there() {
    for (paths, body) in [
        ("paths: packages/api/src/**", SHOW.to_owned()),
        ("paths: [packages/api/src, '*.py']", SHOW.to_owned()),
        ("paths: '*.py'", format!("(cd packages/api) && {SHOW}")),
        ("", format!("test -d \"$CCAUDIT_PROJECT_DIR/packages/api\" && {SHOW}")),
    ] {
        let notes = after_editing(&monorepo(paths, &body), "packages/api/src/api.py");
        assert_eq!(notes, "in project of project: packages/api/src/api.py", "{paths} {body}");
    }
}

#[test]
fn a_cwd_that_an_audit_sets_is_kept() {
    let sandbox = monorepo("paths: src/**", SHOW);
    sandbox.audit("all", &format!("cwd: ../../../packages\nchecks: [{API_AUDIT}]"));
    assert_eq!(
        after_editing(&sandbox, "packages/api/src/api.py"),
        "in project/packages of project: api/src/api.py"
    );
    sandbox.write("packages/api/.ccaudit/audits/a/audit.yaml", "cwd: ../../../src");
    assert_eq!(
        after_editing(&sandbox, "packages/api/src/api.py"),
        "in project/packages/api/src of project/packages/api: api.py"
    );
}

#[test]
fn a_shared_audit_in_a_subfolder_covers_the_whole_project() {
    for (folder, own_file) in [
        ("common", "README.md"),
        ("vendor/common", "helper.py"),
        ("tools/lint-rules", "helper.py"),
        ("submodule", "helper.py"),
    ] {
        for paths in ["paths: src/**", "paths: '*.py'", ""] {
            let sandbox = monorepo("", "true");
            check_in(&sandbox, folder, paths, SHOW);
            sandbox.write(format!("{folder}/{own_file}"), "");
            if folder == "submodule" {
                sandbox.shell("cd submodule; git init -q; git add -A; git -c user.name=A -c user.email=a@b commit -qm x");
            }
            sandbox.audit("all", &format!("checks: [../../../{folder}/.ccaudit/audits/a]"));
            assert_eq!(
                after_editing(&sandbox, "src/root.py"),
                "in project of project: src/root.py",
                "{folder} {paths}"
            );
        }
    }
}

#[test]
fn a_check_that_two_packages_share_runs_once_and_says_what_it_misses() {
    for (paths, warnings) in [("paths: src/**", 2), ("paths: '*.py'", 0)] {
        let sandbox = monorepo("", "true");
        sandbox.check("shared/y.sh", paths, "true");
        for package in ["api", "web"] {
            let manifest = format!("packages/{package}/.ccaudit/audits/a/audit.yaml");
            sandbox.write(manifest, "checks: [../../../../../.ccaudit/audits/shared/y.sh]");
        }
        sandbox.audit("all", &format!("checks: [{API_AUDIT}, {}]", API_AUDIT.replace("api", "web")));
        let ran = sandbox.ccaudit("run all").ran();
        assert!(ran.stdout.contains("1 passed"), "{ran}");
        assert_eq!(ran.stderr.matches("its `paths` miss `packages/").count(), warnings, "{ran}");
    }
}
