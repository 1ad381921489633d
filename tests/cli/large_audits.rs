//! Audits with very large or unusual input, each run within 256 MB of address space.

use std::fmt::Write;

use ccaudit_testkit::{Ran, Run, Sandbox};
use serde_json::{Value, json};

use crate::seals::quiet;

pub(crate) fn capped(sandbox: &Sandbox, arguments: &str, input: &str) -> Ran {
    let cap = if cfg!(target_os = "linux") { "ulimit -v 262144;" } else { "" };
    sandbox.command("bash").args(["-c", &format!("{cap} ccaudit {arguments}")]).feed(input)
}

pub(crate) fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).fold(String::new(), |mut text, number| {
        writeln!(text, "{}", line(number)).unwrap();
        text
    })
}

/// A project whose only check prints `output` and fails.
pub(crate) fn printing(output: &str) -> Sandbox {
    let sandbox = quiet();
    sandbox.write("../output", output);
    sandbox.audit("a", "checks:\n- name: lint\n  run: cat ../output; exit 1\n");
    sandbox
}

fn json_of(sandbox: &Sandbox, format: &str) -> Value {
    let ran = capped(sandbox, &format!("run a --output {format}"), "");
    assert_eq!(ran.code, Some(1), "{}", ran.stderr);
    serde_json::from_str(&ran.stdout).unwrap()
}

fn verified_findings(sandbox: &Sandbox) -> usize {
    let run = json_of(sandbox, "json");
    run["checks"][0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["verified"] == true)
        .count()
}

#[test]
fn fifty_thousand_findings_are_written_as_sarif_and_json() {
    let sandbox = printing(&lines(50_000, |line| format!("a.py:{line}: bad")));
    sandbox.write("a.py", "x = 1\n".repeat(50_000));
    assert_eq!(json_of(&sandbox, "sarif")["runs"][0]["properties"]["resultsLeftOut"], 25_000);
    assert_eq!(verified_findings(&sandbox), 50_000);
}

#[test]
fn a_finding_in_each_of_ten_thousand_files_is_verified() {
    let sandbox = printing(&lines(10_000, |number| format!("{number}.py:2: bad")));
    for number in 1..=10_000 {
        sandbox.write(format!("{number}.py"), "x\n".repeat(500));
    }
    assert_eq!(verified_findings(&sandbox), 10_000);
}

#[test]
fn findings_on_a_minified_line_and_in_a_file_of_millions_of_lines_are_verified() {
    let sandbox = printing(&(lines(8_000, |column| format!("min.js:1:{column}: bad")) + "rows.csv:2: bad\n"));
    sandbox.write(
        "min.js",
        format!("{}\nkey = 'ghp_{}'\n", "var a=1;".repeat(100_000), "a1B2c3D4e5F6".repeat(3)),
    );
    sandbox.write("rows.csv", "1\n".repeat(5_000_000));
    assert_eq!(verified_findings(&sandbox), 8_001);
}

#[test]
fn sixty_checks_may_print_five_megabytes_each() {
    let sandbox = printing(&lines(5_000, |_| "-".repeat(999)));
    // With a report, the output is kept but not parsed, which would take minutes in a debug build.
    sandbox.write("../passed.xml", r#"<testsuite><testcase name="a"/></testsuite>"#);
    let check = |number| {
        format!(
            "- name: c{number}\n  report: {number}.xml\n  run: cat ../output; sleep 1; cp ../passed.xml {number}.xml"
        )
    };
    sandbox.audit("a", &format!("checks:\n{}", lines(60, check)));
    let ran = capped(&sandbox, "run a", "");
    assert!(ran.code == Some(0) && ran.stdout.contains("60 passed"), "{ran}");
}

#[test]
fn a_long_text_that_is_aliased_a_thousand_times_is_refused() {
    let sandbox = quiet();
    let checks = lines(1_000, |number| format!("- {{ name: c{number}, run: 'true', hint: *a }}"));
    sandbox.audit("a", &format!("description: &a {}\nchecks:\n{checks}", "x".repeat(1 << 20)));
    let ran = capped(&sandbox, "run a", "");
    assert!(ran.code == Some(1) && ran.stderr.contains("limit of 16 MiB"), "{ran}");
}

#[test]
fn a_large_baseline_is_read_and_its_mistakes_keep_their_lines() {
    let sandbox = printing("a.py:1: bad\n");
    sandbox.write("a.py", "x = 1\n");
    sandbox.shell("ccaudit baseline a");
    let path = ".ccaudit/audits/a/baseline.json";
    let (small, start) = (sandbox.read(path), "\"findings\": [\n");
    let others = lines(100_000, |number| {
        format!(
            r#"{{"check": "other.sh", "file": "{number}.py", "source": "x", "rule": "E1", "message": "bad", "count": 1}},"#
        )
    });
    let mistake = r#"{"check": "other.sh", "test": "t", "why": 1},"#;
    let large = small.replace(start, &format!("{start}{others}{mistake}\n"));
    sandbox.write(path, &large);
    let ran = capped(&sandbox, "run a", "");
    let line = large.lines().position(|line| line == mistake).unwrap() + 1;
    assert_eq!(ran.code, Some(0), "{ran}");
    assert!(ran.stderr.contains(&format!("baseline.json:{line}:36: warning: unknown key `why`")), "{ran}");
}

#[test]
fn only_the_first_thousand_warnings_of_a_file_are_shown_and_no_error_is_lost() {
    let sandbox = printing("");
    let mut findings = vec![json!({ "check": "x.sh", "test": "t", "why": 1 }); 20_000];
    findings.push(json!({ "check": "x.sh" }));
    sandbox
        .write(".ccaudit/audits/a/baseline.json", json!({ "version": 2, "findings": findings }).to_string());
    let errors = capped(&sandbox, "run a", "").stderr;
    assert_eq!(errors.matches("unknown key `why`").count(), 1_000);
    assert!(errors.contains("over 1000 mistakes") && errors.contains("error: a finding needs"));
}

#[test]
fn too_many_untracked_files_are_refused_at_the_start_of_a_session() {
    let sandbox = printing("");
    sandbox.commit();
    // A stand-in lists the files, because creating so many takes minutes on some disks.
    let git = sandbox.shell("command -v git");
    let listing = r"seq -f '? file-%.0f' 400000 | tr '\n' '\0'";
    sandbox.program(
        "git",
        &format!("case \"$*\" in *--others*) {listing} ;; *) exec {} \"$@\" ;; esac", git.trim()),
    );
    let ran = capped(&sandbox, "run a", &sandbox.payload("SessionStart").to_string());
    assert!(
        ran.code == Some(0)
            && ran.stdout.contains("limit of 100000 untracked files, for example `file-200001`"),
        "{ran}"
    );
}

#[test]
fn installed_packages_that_git_does_not_ignore_are_nobodys_work() {
    for setup in ["git add -f vendored", "rm -rf .git vendored"] {
        let sandbox = quiet();
        sandbox.audit("a", "checks:\n- { name: todo, forbid: TODO, paths: '*.js' }\n");
        sandbox.commit();
        for file in
            ["own.js", "web/node_modules/a/b.js", "env/lib/site-packages/c.js", "vendored/node_modules/d.js"]
        {
            sandbox.write(file, "TODO\n");
        }
        sandbox.shell(setup);
        let run = json_of(&sandbox, "json");
        let files: Vec<_> =
            run["checks"][0]["findings"].as_array().unwrap().iter().map(|found| &found["file"]).collect();
        let count = if sandbox.exists("vendored") { 2 } else { 1 };
        assert_eq!(files, ["own.js", "vendored/node_modules/d.js"][..count], "{setup}");
    }
}

#[test]
fn a_named_pipe_in_place_of_a_file_never_hangs_a_run() {
    for file in [
        ".gitignore",
        ".ccaudit/settings.json",
        ".ccaudit/audits/a/audit.yaml",
        ".ccaudit/audits/a/baseline.json",
    ] {
        let sandbox = quiet();
        sandbox.audit("a", "checks:\n- { name: todo, forbid: TODO }\n");
        sandbox.commit();
        sandbox.shell(&format!("rm -f {file}; mkfifo {file}"));
        let text = capped(&sandbox, "run a", "").to_string();
        assert!(
            text.starts_with("exit 1") && text.contains(file) && text.contains("not a regular file"),
            "{text}"
        );
    }
}
