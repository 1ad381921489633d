//! Files and runs at the stated limits and past them, each within 256 MB of address space.

use ccaudit_testkit::Sandbox;
use serde_json::{Value, json};

use crate::judge::answer;
use crate::large_audits::{capped, lines, printing};
use crate::seals::quiet;

const BASELINE: &str = ".ccaudit/audits/a/baseline.json";

#[test]
fn a_dense_file_of_four_megabytes_is_refused_by_name() {
    let json = format!(r#"{{"a": [{}1]}}"#, "1,".repeat(2_000_000));
    let (blank, toml) = ("\n".repeat(4_000_000) + "{}", format!("a = [{}]", "{a=1},".repeat(150_000)));
    let hooks = vec![json!({}); 1_000];
    let matcher =
        json!({ "hooks": { "Stop": [{ "matcher": "x".repeat(1 << 20), "hooks": hooks }] } }).to_string();
    for (file, text, command) in [
        (".claude/settings.json", &matcher, "install --audit a"),
        (".ccaudit/settings.json", &json, "run a"),
        (".ccaudit/audits/a/audit.yaml", &json, "run a"),
        (".github/hooks/ccaudit.json", &json, "install --audit a --agent copilot"),
        ("../home/.claude/settings.json", &json, "install"),
        ("../home/.claude/settings.json", &blank, "install"),
        ("../home/.codex/config.toml", &toml, "install --agent codex"),
        ("pyproject.toml", &toml, "init"),
        ("package.json", &json, "init"),
    ] {
        let sandbox = printing("");
        sandbox.write(file, text);
        let ran = capped(&sandbox, command, "");
        let text = ran.to_string();
        assert!(matches!(ran.code, Some(0 | 1)), "{file}\n{text}");
        assert!(text.contains(file.trim_start_matches("../home")) && text.contains("the limit of"), "{text}");
    }
}

/// A project whose one finding is in a baseline, after the entries in `others`.
fn baselined(others: &str) -> Sandbox {
    let sandbox = printing("a.py:1: bad\n");
    sandbox.write("a.py", "x = 1\n");
    sandbox.shell("ccaudit baseline a");
    let start = "\"findings\": [\n";
    sandbox.write(BASELINE, sandbox.read(BASELINE).replace(start, &format!("{start}{others}")));
    sandbox
}

#[test]
fn a_large_baseline_may_have_comments_and_a_merge_conflict_is_shown() {
    let sandbox =
        baselined(&lines(20_000, |number| format!(r#"{{"check": "b", "test": "{number}",}}, // é"#)));
    assert_eq!(capped(&sandbox, "run a", "").code, Some(0));
    sandbox.shell(&format!("sed -i.old '9000s/^/<<<<<<< HEAD/' {BASELINE}"));
    let ran = capped(&sandbox, "run a", "");
    assert!(ran.stderr.contains("baseline.json:9000:1: error: this is not valid JSON"), "{ran}");
}

#[test]
fn a_baseline_past_a_limit_is_refused() {
    for (others, limit) in [
        (lines(200_000, |number| format!(r#"{{"check":"b","test":"{number}"}},"#)), "200000 entries"),
        (lines(20_002, |number| format!(r#"{{"check":"{number}","test":"t"}},"#)), "20000 checks"),
        ("\n".repeat(5_000_000), "4000000 lines"),
        (" ".repeat(33 << 20), "32 MiB"),
    ] {
        let ran = capped(&baselined(&others), "run a", "");
        assert!(
            ran.code == Some(1) && ran.stderr.contains("baseline.json") && ran.stderr.contains(limit),
            "{ran}"
        );
    }
}

/// An audit whose 12 checks each report 1,500 failing tests with long names: 290 MB of findings in memory.
fn noisy() -> Sandbox {
    let sandbox = quiet();
    let cases = lines(1_500, |number| format!(r#"<testcase name="{number}"><failure/></testcase>"#));
    sandbox.write("../failed.xml", format!(r#"<testsuite name="{}">{cases}</testsuite>"#, "-".repeat(8_000)));
    let check = |number| {
        format!("- {{ name: c{number}, report: ../{number}.xml, run: cp ../failed.xml ../{number}.xml }}")
    };
    sandbox.audit("a", &format!("checks:\n{}", lines(12, check)));
    sandbox
}

#[test]
fn findings_past_the_limit_of_a_run_are_counted() {
    let ran = capped(&noisy(), "run a --output json", "");
    let run: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr));
    assert_eq!(run["summary"]["failed"], 12);
    for check in run["checks"].as_array().unwrap() {
        let kept = check["findings"].as_array().unwrap().len();
        assert!(kept > 100, "{kept}");
        assert_eq!(check["findings_left_out"], 1_500 - kept);
    }
}

#[test]
fn a_baseline_that_would_be_too_large_is_not_written() {
    let sandbox = noisy();
    let ran = capped(&sandbox, "baseline a", "");
    assert!(
        ran.code == Some(1) && ran.stderr.contains("baseline.json`: the baseline is over the limit"),
        "{ran}"
    );
    assert!(!sandbox.exists(BASELINE));
}

#[test]
fn no_walk_hangs_or_aborts_on_an_ignore_file() {
    for make in ["mkfifo", "truncate -s 2G"] {
        for file in ["../.gitignore", ".gitignore", "sub/.gitignore", "sub/.git/info/exclude"] {
            let sandbox = quiet();
            sandbox.audit("a", "checks:\n- { name: todo, forbid: TODO }\n");
            sandbox.shell(&format!("rm -rf .git; mkdir -p $(dirname {file}); {make} {file}"));
            // `init` does not enter another repository.
            let commands = ["run a", "guard scan", "init"];
            for command in &commands[..if file.contains(".git/") { 2 } else { 3 }] {
                let ran = capped(&sandbox, command, "");
                assert_eq!(ran.code, Some(i32::from(*command != "init")), "{make} {file}\n{ran}");
                assert!(ran.to_string().contains(file.trim_start_matches("..")), "{make} {file}\n{ran}");
            }
        }
    }
}

#[test]
fn an_audit_with_too_many_globs_or_too_much_text_is_refused() {
    let glob = |number| format!("a*{number}?b,");
    for (checks, limit) in [
        (
            format!("- {{ name: a, run: x, paths: [{}] }}", lines(20_000, glob).replace('\n', " ")),
            "5000 globs",
        ),
        (
            lines(20_000, |number| format!("- {{ name: c{number}, run: x, paths: [a{number}] }}")),
            "5000 globs",
        ),
        (lines(60, |number| format!(r"- {{ name: c{number}, forbid: '\w{{100}}' }}")), "compiled `forbid`"),
        ("- '*.md'".to_owned(), "16 MiB of prompts"),
    ] {
        let sandbox = quiet();
        sandbox.audit("a", &format!("checks:\n{checks}"));
        for number in 0..if checks.contains(".md") { 6 } else { 0 } {
            sandbox.check(&format!("a/{number}.md"), "", &"x".repeat(4_000_000));
        }
        let ran = capped(&sandbox, "run a", "");
        assert!(
            ran.code == Some(1) && ran.stderr.contains("audit.yaml") && ran.stderr.contains(limit),
            "{ran}"
        );
    }
}

#[test]
fn a_match_in_a_file_of_too_many_lines_is_an_error() {
    let sandbox = quiet();
    sandbox.audit("a", "checks:\n- { name: todo, forbid: TODO }\n");
    sandbox.write("rows.csv", "\n".repeat(4_000_000) + "TODO\n");
    let ran = capped(&sandbox, "run a", "");
    assert!(ran.stdout.contains("ERROR todo") && ran.stdout.contains("`rows.csv`: a line matches"), "{ran}");
}

#[test]
fn a_report_with_one_huge_name_is_an_error_or_a_failure() {
    let name = "a".repeat(60 << 20);
    for (report, outcome) in [
        (format!(r#"{{"runs": "{name}"}}"#), "ERROR"),
        (format!("<testsuite></{name}>"), "ERROR"),
        (format!(r#"<testsuite><testcase name="{name}"><failure/></testcase></testsuite>"#), "FAIL"),
    ] {
        let sandbox = quiet();
        sandbox.write("../report", report);
        sandbox.audit("a", "checks:\n- { name: tests, report: report, run: mv ../report . }\n");
        let ran = capped(&sandbox, "run a", "");
        assert!(ran.stdout.starts_with(outcome) && ran.stdout.len() < 20_000, "{}", ran.stderr);
    }
}

#[test]
fn a_verdict_is_not_cached_if_its_search_meets_a_pipe_as_an_ignore_file() {
    let search = json!({ "type": "tool_use", "name": "Grep", "input": { "pattern": "x" } });
    let message = json!({ "type": "assistant", "message": { "content": [search] } });
    for (pipe, is_cached) in [("sub/other", true), ("sub/.ignore", false), (".rgignore", false)] {
        let sandbox = quiet();
        sandbox.check("a/review.md", "", "Look.");
        sandbox.program("claude", &format!("echo '{message}'; {}", answer(&json!({ "passed": true }))));
        sandbox.shell(&format!("mkdir sub; mkfifo {pipe}; sleep 0.1; ccaudit run a"));
        let run: Value = serde_json::from_str(&sandbox.shell("ccaudit run a --output json")).unwrap();
        assert_eq!(run["checks"][0]["cached"], is_cached, "{pipe}");
    }
}
