//! The examples in the README and the manual work as they are written.

use std::path::Path;

use ccaudit_agent::claude::Script;
use ccaudit_testkit::{Run, Sandbox};
use serde_json::json;

use crate::judge::answer;
use crate::sandbox;
use crate::undo::{Agent, id_of};

/// A project with all that the examples take for granted, in which every check passes.
fn project() -> Sandbox {
    let sandbox = sandbox();
    sandbox.program("claude", &answer(&json!({ "passed": true })));
    for program in ["cargo", "codex", "gemini", "ruff"] {
        sandbox.program(program, "true");
    }
    sandbox.program("semgrep", r#"echo '<testsuite><testcase name="a"/></testsuite>' > "${@: -1}""#);
    for audit in ["security", "commands", "slow", "tests"] {
        sandbox.check(&format!("{audit}/lint.sh"), "", "true");
    }
    for check in ["example/lint.sh", "example/build.sh", "example/review.md", "shared/a.sh", "style/a.sh"] {
        sandbox.check(check, "", "true");
    }
    sandbox.write(".ccaudit/audits/security/tests/lint/pass-empty/a.py", "");
    sandbox.write("../home/.claude/projects/p/s.jsonl", Script::asking("Hello").text());
    let trust = json!({ sandbox.project.to_str().unwrap(): "TRUST_FOLDER" });
    sandbox.write("../home/.gemini/trustedFolders.json", trust.to_string());
    sandbox.shell("mkdir src backend; ccaudit install");
    sandbox.commit();
    sandbox.shell("git update-ref refs/remotes/origin/main HEAD; touch a.py");
    sandbox
}

/// The line of bash that tries an example, once it has been saved where it belongs.
fn trial(sandbox: &Sandbox, language: &str, text: &str) -> Option<String> {
    let save = |path: &str, text: &str, line: &str| (sandbox.write(path, text), line.to_owned()).1;
    let run = "ccaudit run example --changed";
    Some(match language {
        "sh" if text.starts_with("ccaudit undo") => {
            let agent = Agent::new(sandbox, "8a41");
            agent.turn("go", |agent| drop(agent.bash("touch .env")));
            // Nobody is there to confirm, and the ids differ from run to run.
            let lines = text.replace("3f9c", &id_of(sandbox, "touch"));
            format!("ccaudit() {{ command ccaudit \"$@\" $([[ $2 = --list ]] || echo --yes); }}\n{lines}")
        }
        "sh" if text.starts_with("ccaudit init") => save("Cargo.toml", "[package]", text),
        "sh" if text.starts_with("ccaudit ") => text.to_owned(),
        "sh" if text.contains("# ---") => save(".ccaudit/audits/example/new.sh", text, run),
        "sh" if text.contains("CCAUDIT_") => {
            save(".ccaudit/audits/example/new.sh", &format!("# ---\n# name: new\n# ---\n{text}"), run)
        }
        "markdown" => save(".ccaudit/audits/example/new.md", text, run),
        "yaml" if text.contains("checks:") && (text.contains(".sh") || text.contains("\"*\"")) => {
            save(".ccaudit/audits/example/audit.yaml", text, run)
        }
        "yaml" if text.contains("checks:") => {
            save(".ccaudit/audits/inline/audit.yaml", text, "ccaudit run inline")
        }
        "json" if ["\"guard\"", "\"checkpoints\"", "\"notify\""].iter().any(|key| text.contains(key)) => {
            save("../home/.ccaudit/settings.json", text, "ccaudit guard rules")
        }
        "json" if text.contains("\"judge\"") => {
            save("../home/.ccaudit/settings.json", text, "ccaudit status | grep codex")
        }
        "json" if text.contains("\"hooks\"") => save(".claude/settings.json", text, "ccaudit status"),
        "json" if text.contains("\"timeout\"") => save(
            ".claude/settings.json",
            &format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{text}]}}]}}}}"#),
            "ccaudit status",
        ),
        "json" if text.contains("\"source\"") => {
            save(".ccaudit/audits/security/baseline.json", text, "ccaudit run security | grep '1 fixed'")
        }
        "json" if text.contains("\"passed\"") => {
            sandbox.program("claude", &answer(&serde_json::from_str(text).unwrap()));
            "ccaudit run example | grep 'db.py:12'".to_owned()
        }
        _ => return None,
    })
}

#[test]
fn each_example_works() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = ["docs", "docs/agents"]
        .into_iter()
        .flat_map(|folder| root.join(folder).read_dir().unwrap())
        .map(|item| item.unwrap().path())
        .chain([root.join("README.md")]);
    let mut untried = Vec::new();
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        // Plain text is never run: the rule reference is full of commands that must not be.
        let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        for (language, example) in blocks.filter(|(language, _)| !["text", "rust"].contains(language)) {
            let sandbox = project();
            let Some(line) = trial(&sandbox, language, example) else {
                untried.push(format!(
                    "{}: {:.40}\n",
                    page.file_name().unwrap().display(),
                    example.lines().next().unwrap()
                ));
                continue;
            };
            let ran = sandbox.command("bash").args(["-ec", &line]).ran();
            assert!(
                ran.code == Some(0) && !ran.stderr.contains("warning"),
                "{}\n{example}\n{ran}",
                page.display()
            );
        }
    }
    untried.sort();
    // These need a build or another system. `tests/npm/` covers the packages and the plugin.
    insta::assert_snapshot!(untried.concat(), @"
    README.md: cargo run -- run repo   # build ccaudit,
    ci.md: audit:
    ci.md: on: [pull_request, push, merge_group]
    ci.md: repos:
    evidence.md: receivers:
    installing.md: cargo install --locked --path .
    installing.md: claude plugin marketplace add ./
    installing.md: npx --yes --offline --package ./dist/ccd
    installing.md: scripts/package
    ");
}
