//! `--audits-from`: a pull request cannot pass by changing its own audit.

use ccaudit_testkit::{Run, Sandbox, tree_of};
use serde_json::{Value, json};

use crate::sandbox;

const FIND: &str = "! grep -Hn BAD app.txt";

/// A repository whose `main` has the audit that `prepare` writes. The current branch adds a line that should fail it.
fn pull_request(prepare: impl FnOnce(&Sandbox)) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("app.txt", "good\n");
    prepare(&sandbox);
    sandbox.commit();
    sandbox.shell("git checkout -qb change; echo BAD >> app.txt");
    sandbox
}

fn with_helper(sandbox: &Sandbox) {
    sandbox.check("a/lint.sh", "", r#". "$(dirname "$0")/_lib.sh"; find_faults"#);
    sandbox.write(".ccaudit/audits/a/_lib.sh", format!("find_faults() {{ {FIND}; }}"));
}

fn report(sandbox: &Sandbox) -> Value {
    let ran = sandbox.ccaudit("run a --audits-from main --changed=main --output json").ran();
    assert!(!ran.to_string().contains("/commit/"), "{ran}");
    serde_json::from_str(&ran.stdout).unwrap()
}

fn assert_finds_the_fault(sandbox: &Sandbox, file: &str, case: &str) {
    let report = report(sandbox);
    let finding = &report["checks"][0]["findings"][0];
    let found = json!([
        report["outcome"],
        report["checks"].as_array().unwrap().len(),
        finding["file"],
        finding["verified"]
    ]);
    assert_eq!(found, json!(["fail", 1, file, true]), "{case}\n{report:#}");
}

#[test]
fn changes_to_ccaudit_in_the_working_tree_have_no_effect() {
    for excuse in [
        "rm -r .ccaudit",
        "rm .ccaudit/audits/a/lint.sh",
        "sed -i 's/find_faults/true/' .ccaudit/audits/a/lint.sh",
        "echo 'find_faults() { true; }' > .ccaudit/audits/a/_lib.sh",
        "echo 'checks: []' > .ccaudit/audits/a/audit.yaml",
        "printf '# ---\\n# name: new\\n# ---\\necho good > app.txt' > .ccaudit/audits/a/added.sh",
        "ccaudit baseline a",
        "echo '{' > .ccaudit/settings.json",
        "rm -r .ccaudit; mkdir -p other/audits/a; touch other/audits/a/audit.yaml; ln -s other .ccaudit",
        "echo '* export-ignore eol=crlf' > .gitattributes",
    ] {
        let sandbox = pull_request(with_helper);
        sandbox.shell(excuse);
        sandbox.commit();
        let before = tree_of(&sandbox.project);
        assert_finds_the_fault(&sandbox, "app.txt", excuse);
        assert_eq!(tree_of(&sandbox.project), before, "{excuse}");
        assert_eq!(sandbox.shell("ls -A ../tmp"), "");
    }
}

#[test]
fn the_commits_baseline_counts_and_a_nearer_project_does_not() {
    let sandbox = pull_request(|sandbox| {
        with_helper(sandbox);
        sandbox.audit("a", "cwd: ../../..");
        sandbox.shell("echo 'old BAD' > app.txt; ccaudit baseline a");
    });
    sandbox.shell("rm .ccaudit/audits/a/baseline.json");
    sandbox.write("sub/.ccaudit/audits/a/audit.yaml", "");
    let check = &report(&sandbox)["checks"][0];
    assert_eq!(json!([check["known"], check["file"]]), json!([1, ".ccaudit/audits/a/lint.sh"]));
    sandbox.shell("cd sub; ccaudit run a --audits-from main | grep 'app.txt:2'");
}

#[test]
fn includes_links_packages_and_submodules_come_from_the_commit() {
    let script = format!("# ---\n# name: lint\n# ---\n{FIND}\n");
    for (setup, excused) in [
        ("echo 'checks: [../../../tools/*]' > .ccaudit/audits/a/audit.yaml", "tools/lint.sh"),
        (
            "touch tools/audit.yaml; echo 'checks: [../../../tools]' > .ccaudit/audits/a/audit.yaml",
            "tools/lint.sh",
        ),
        ("ln -s ../../../tools/lint.sh .ccaudit/audits/a/", "tools/lint.sh"),
        ("ln -s tools via; ln -s ../../../via/lint.sh .ccaudit/audits/a/", "tools/lint.sh"),
        (
            "rm -r .ccaudit/audits/a; touch tools/audit.yaml; ln -s ../../tools .ccaudit/audits/a",
            "tools/lint.sh",
        ),
        (
            "mv tools/lint.sh tools/lib; ln -s ../../../tools/lib .ccaudit/audits/a/_lib
             echo 'checks: [{name: lint, run: . $CCAUDIT_AUDIT_DIR/_lib}]' > .ccaudit/audits/a/audit.yaml",
            "tools/lib",
        ),
        (
            "cd tools; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a; cd ..
             echo 'checks: [../../../tools/*]' > .ccaudit/audits/a/audit.yaml",
            "tools/lint.sh",
        ),
    ] {
        let sandbox = pull_request(|sandbox| {
            sandbox.audit("a", "");
            sandbox.write("tools/lint.sh", &script);
            sandbox.shell(setup);
        });
        sandbox.write(excused, script.replace(FIND, "true"));
        assert_finds_the_fault(&sandbox, "app.txt", setup);
        assert_eq!(report(&sandbox)["audit_files_changed"], json!([excused]), "{setup}");
        if sandbox.exists("tools/.git") {
            sandbox.shell("rm -rf tools");
            assert_eq!(report(&sandbox)["outcome"], "error");
        }
    }

    let sandbox = pull_request(|sandbox| {
        sandbox.audit("a", "checks: [../../../packages/*/.ccaudit/audits/lint/*]");
        sandbox.write("packages/api/app.txt", "good\n");
        sandbox.write("packages/api/.ccaudit/audits/lint/audit.yaml", "");
        sandbox.write("packages/api/.ccaudit/audits/lint/lint.sh", &script);
    });
    sandbox.shell("rm -r packages/api/.ccaudit; echo BAD >> packages/api/app.txt");
    assert_finds_the_fault(&sandbox, "packages/api/app.txt", "package");
}

#[test]
fn a_script_that_finds_the_project_from_its_own_path_sees_the_working_trees_files() {
    for search in
        ["grep -rn BAD --include=*.txt .", "git grep -n BAD '*.txt'", "grep -Hn BAD \"$PWD/app.txt\""]
    {
        let sandbox = pull_request(|sandbox| {
            sandbox.check("a/lint.sh", "", &format!("cd \"$(dirname \"$0\")/../../..\"; ! {search}"));
        });
        assert_finds_the_fault(&sandbox, "app.txt", search);
    }
}

#[test]
fn no_other_route_leads_to_the_working_trees_helpers() {
    for (manifest, outcome) in [
        ("checks: [{name: x, run: bash .ccaudit/audits/a/_find.sh}]", "fail"),
        ("checks: [{name: x, run: 'dir=.ccaudit; bash $dir/audits/a/_find.sh'}]", "error"),
        ("checks: [{name: x, run: 'bash \".ccaudit\"/audits/a/_find.sh'}]", "error"),
        ("checks: [{name: x, run: 'bash .ccaudit/audits/*/_find.sh'}]", "error"),
        ("checks: [{name: x, run: 'bash $(find .ccaudit -name _find.sh)'}]", "error"),
        ("checks: [{name: x, run: 'bash $(cat $CCAUDIT_AUDIT_DIR/steps.yaml)'}]", "error"),
        ("checks: [{name: x, run: 'bash $CCAUDIT_AUDIT_DIR/_outer.sh'}]", "fail"),
        ("checks: [{name: x, cwd: ., run: 'bash _find.sh'}]", "fail"),
        ("checks: [{name: x, run: '$CCAUDIT_PROGRAM run b'}]", "fail"),
        ("checks: [{name: x, inputs: app.txt, run: 'f=_fi; bash $CCAUDIT_AUDIT_DIR/${f}nd.sh'}]", "fail"),
    ] {
        let find = format!("cd \"$CCAUDIT_PROJECT_DIR\"; {FIND}");
        let sandbox = pull_request(|sandbox| {
            sandbox.audit("a", manifest);
            sandbox.audit("b", "checks: [{name: y, run: 'bash $CCAUDIT_AUDIT_DIR/../a/_find.sh'}]");
            sandbox.write(".ccaudit/audits/a/_find.sh", &find);
            sandbox.write(".ccaudit/audits/a/steps.yaml", ".ccaudit/audits/a/_find.sh");
            sandbox.write(
                ".ccaudit/audits/a/_outer.sh",
                ". \"$CCAUDIT_PROJECT_DIR/.ccaudit/audits/a/_find.sh\"",
            );
        });
        assert_eq!(report(&sandbox)["outcome"], "fail", "{manifest}");
        sandbox.shell("echo true > .ccaudit/audits/a/_find.sh; ccaudit run a");
        assert_eq!(report(&sandbox)["outcome"], outcome, "{manifest}");
    }
}

#[test]
fn a_helper_beside_an_included_check_is_the_commits_or_its_change_is_named() {
    for (helper, script, outcome) in [
        ("tools/_find.sh", r#". "$(dirname "$0")/_find.sh""#, "fail"),
        ("tools/_find.sh", ". tools/_find.sh", "fail"),
        ("tools/_find.sh", r#"bash "$CCAUDIT_PROJECT_DIR/tools/_find.sh""#, "fail"),
        ("tools/_find.sh", "dir=tools; . $dir/_find.sh", "error"),
        ("tools/lib/find.sh", "here=$(dirname $0); bash $here/lib/find.sh", "fail"),
        // Only shell scripts are taken from the commit, so a change to this file is only reported.
        ("tools/find", "bash $CCAUDIT_PROJECT_DIR/tools/find", "pass"),
    ] {
        let sandbox = pull_request(|sandbox| {
            sandbox.audit("a", "checks: [../../../tools/lint.sh]");
            sandbox.write("tools/lint.sh", format!("# ---\n# name: lint\n# ---\n{script}\n"));
            sandbox.write(helper, FIND);
        });
        assert_eq!(report(&sandbox)["outcome"], "fail", "{script}");
        sandbox.write(helper, "true");
        let report = report(&sandbox);
        assert_eq!(
            json!([report["outcome"], report["audit_files_changed"]]),
            json!([outcome, [helper]]),
            "{script}"
        );
    }
}

#[test]
fn a_script_beside_a_check_is_still_audited_as_the_working_tree_has_it() {
    let sandbox = pull_request(|sandbox| {
        sandbox.audit("a", "checks: [../../../tools/lint.sh]");
        sandbox.write("tools/lint.sh", "# ---\n# name: lint\n# ---\n! grep -Hn BAD tools/build.sh\n");
        sandbox.write("tools/build.sh", "good\n");
    });
    sandbox.write("tools/build.sh", "BAD\n");
    assert_finds_the_fault(&sandbox, "tools/build.sh", "");
}

#[test]
fn a_link_in_ccaudit_does_not_lead_to_the_working_trees_helper() {
    let sandbox = pull_request(|sandbox| {
        sandbox.audit("a", "checks: [{name: x, run: bash .ccaudit/find.sh}]");
        sandbox.write("tools/find", FIND);
        sandbox.shell("ln -s ../tools/find .ccaudit/find.sh");
    });
    sandbox.write("tools/find", "true");
    assert_eq!(report(&sandbox)["audit_files_changed"], json!(["tools/find"]));
    assert_finds_the_fault(&sandbox, "app.txt", "");
}

#[test]
fn the_judge_is_the_commits_and_no_file_can_be_hidden_from_it() {
    let answer = |passed| {
        format!("#!/bin/bash\n{}", crate::judge::answer(&json!({ "passed": passed, "reason": "so" })))
    };
    let sandbox = pull_request(|sandbox| {
        sandbox.check("a/review.md", "", "Look.");
        sandbox.write(".ccaudit/settings.json", r#"{"claudeCommand": "./tools/judge"}"#);
        sandbox.write("tools/judge", answer(false));
        sandbox.shell("chmod +x tools/judge");
    });
    sandbox.write("tools/judge", answer(true));
    sandbox.shell("ccaudit run a --changed=main");
    assert_eq!(report(&sandbox)["outcome"], "fail");
    sandbox.write(".ccaudit/settings.json", r#"{"guard": {"privatePaths": ["app.txt"]}}"#);
    assert!(report(&sandbox)["problems"][0]["message"].as_str().unwrap().starts_with("`guard` differs"));
}

#[test]
fn a_bad_reference_or_a_missing_audit_is_an_error() {
    let sandbox = pull_request(with_helper);
    sandbox.shell("git branch release");
    sandbox.check("new/x.sh", "", "true");
    sandbox.commit();
    sandbox.shell("git tag release");
    for (arguments, message) in [
        ("a --audits-from nowhere", "there is no commit `nowhere`"),
        ("a --audits-from=--all", "there is no commit `--all`"),
        ("a --audits-from=", "there is no commit ``"),
        ("a --audits-from release", "`release` is both a tag and a branch"),
        ("new --audits-from main", "there is no audit named `new` in `main`"),
    ] {
        let ran = sandbox.ccaudit(&format!("run {arguments}")).ran();
        assert!(ran.code == Some(1) && ran.stderr.contains(message), "{ran}");
    }
}

#[test]
fn every_format_names_the_changed_audit_files() {
    let sandbox = pull_request(with_helper);
    sandbox.shell("ccaudit baseline a; echo >> .ccaudit/audits/a/_lib.sh");
    let names_both = |text: &str| {
        ["_lib.sh", "baseline.json"].iter().all(|it| text.contains(&format!(".ccaudit/audits/a/{it}")))
    };
    for format in ["plain", "interactive", "json", "sarif", "junit", "github"] {
        for flags in ["", "--audits-from main"] {
            let ran = sandbox.ccaudit(&format!("run a --changed=main --output {format} {flags}")).ran();
            assert!(names_both(&ran.stdout), "{ran}");
        }
        assert!(!names_both(&sandbox.ccaudit(&format!("run a --output {format}")).ran().stdout));
    }
    for event in ["Stop", "UserPromptSubmit"] {
        let reply = sandbox.hook("run a --changed=main", &sandbox.payload(event));
        assert!(names_both(&reply.to_string()), "{reply}");
    }
}
