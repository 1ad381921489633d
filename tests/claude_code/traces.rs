//! What the real Claude Code shows a judge, and what it leaves in a transcript.

use ccaudit_testkit::{Model, Sandbox, Step};
use serde_json::{Value, json};

use crate::sandbox;

fn judged(frontmatter: &str, step: Step) -> (Model, Sandbox) {
    // A turn with no tool call would not be judged.
    let model =
        Model::playing(vec![Step::bash("true")], vec![step, Step::verdict(json!({ "passed": true }))]);
    let sandbox = sandbox(&model);
    sandbox.check("a/review.md", frontmatter, "Look.");
    (model, sandbox)
}

fn with_files(step: Step) -> (Model, Sandbox) {
    let (model, sandbox) = judged("paths: src", step);
    sandbox.shell(
        "mkdir src lib build; echo one | tee src/a.py lib/b.py lib/c.log build/d.log e.log; ln -s ../e.log lib/link
         printf '*.log\\nbuild\\n' >.gitignore",
    );
    sandbox.commit();
    (model, sandbox)
}

fn is_cached(sandbox: &Sandbox) -> bool {
    sandbox.shell("ccaudit run a").contains("(cached)")
}

#[test]
fn a_verdict_is_kept_until_the_judge_would_see_something_else() {
    let grep = |glob| Step::Call("Grep", json!({ "pattern": "o", "glob": glob, "output_mode": "content" }));
    let glob = |pattern| Step::Call("Glob", json!({ "pattern": pattern }));
    for (step, change) in [
        (grep("*.{log,txt}"), "echo two >lib/c.log"),
        (grep("*.txt *.log"), "echo two >lib/c.log"),
        (grep("{b,c}.log,*.md"), "echo two >lib/c.log"),
        (grep("./lib/*.log"), "echo two >lib/c.log"),
        (grep("build,*.log"), "echo two >build/d.log"),
        (glob("{lib,build}/*.log"), "touch build/new.log"),
        (glob("*.mine"), "touch .git/new.mine"),
        (Step::Call("Glob", json!({ "pattern": "lib/*.log", "path": "lib" })), "touch lib/new.log"),
        (Step::Call("Read", json!({ "file_path": " lib/link " })), "ln -sf ../.gitignore lib/link"),
        (Step::Call("Read", json!({ "file_path": "lib/new.py" })), "touch lib/new.log"),
        (Step::bash("ls -l lib"), "chmod 600 lib/c.log"),
        (Step::bash("ls -l lib"), "ln -sf b.py lib/link"),
        (Step::bash("stat -c %a e.log"), "chmod 600 e.log"),
        (Step::bash("find lib -type f -size +1"), "seq 1000 >lib/c.log"),
        (Step::bash("find lib -type l"), "rm lib/link; touch lib/link"),
    ] {
        let (model, sandbox) = with_files(step);
        let seen = || model.judge_requests().pop().unwrap().tool_results();
        assert!(!is_cached(&sandbox) && is_cached(&sandbox), "{change}: {:?}", seen());
        let before = seen();
        sandbox.shell(change);
        assert!(!is_cached(&sandbox), "{change}: {before:?}");
        assert_ne!(before, seen(), "{change}");
    }
}

#[test]
fn a_command_that_cannot_be_traced_keeps_no_verdict_unless_it_was_refused() {
    for (line, is_kept) in
        [("date", false), ("git reflog", false), ("grep -r one .", true), ("touch x", true)]
    {
        let (_model, sandbox) = with_files(Step::bash(line));
        assert_eq!([is_cached(&sandbox), is_cached(&sandbox)], [false, is_kept], "{line}");
    }
}

#[test]
fn a_rewound_prompt_is_no_instruction_even_in_a_folder_with_a_long_name() {
    let (model, sandbox) =
        judged("requires: transcript", Step::Call("mcp__ccaudit__get_instructions", json!({})));
    let folder = "long".repeat(55);
    sandbox.shell(&format!("mkdir {folder}-one {folder}-two"));
    let inside = |line: &str| sandbox.shell(&format!("cd {folder}-one; {line}"));
    inside("claude -p Keep-first");
    let records = inside("cat ~/.claude/projects/*/*.jsonl");
    let mut records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let reply = records.rfind(|record| record["type"] == "assistant").unwrap();
    let resume = format!("claude -p --resume {}", reply["sessionId"]);
    inside(&format!(
        "{resume} Withdrawn; {resume} --resume-session-at {} Keep-second; {resume} /compact; {resume} Keep-third",
        reply["uuid"]
    ));
    sandbox.shell(&format!("cd {folder}-two; claude -p Elsewhere"));
    inside("ccaudit run a --session latest");
    let told = model.judge_requests().pop().unwrap().tool_results().concat();
    let counts = ["Keep-first", "Keep-second", "Keep-third", "Withdrawn"].map(|it| told.matches(it).count());
    assert_eq!(counts, [1, 1, 1, 0], "{told}");
}
