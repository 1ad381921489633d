//! The real Claude Code as a judge: what it can read, what it cannot do, and how it logs in.

use ccaudit_testkit::{Model, Run, Sandbox, Step};
use insta::assert_snapshot;
use serde_json::json;

use crate::{hook_audit, run_turn, sandbox, settings_with_hook};

fn pass() -> Step {
    Step::verdict(json!({ "passed": true }))
}

/// A sandbox with one agent check, whose judge takes these steps and then passes.
fn judged(steps: Vec<Step>) -> (Model, Sandbox) {
    let model = Model::playing(Vec::new(), [steps, vec![pass()]].concat());
    let sandbox = sandbox(&model);
    sandbox.check("a/review.md", "", "Look for faults.");
    (model, sandbox)
}

fn run_and_pass(sandbox: &Sandbox, model: &Model) -> Vec<String> {
    assert_eq!(sandbox.ccaudit("run a").ran().to_string(), "exit 0\nPASS  review\naudit a: 1 passed\n");
    model.judge_requests().last().unwrap().tool_results()
}

#[test]
fn a_judges_failure_is_shown_whole() {
    let verdict = json!({ "passed": false, "reason": "One fault.", "failures": ["app.py:1: eval"], "hint": "Parse it." });
    let (model, sandbox) = judged(vec![Step::verdict(verdict)]);
    sandbox.check("a/careful.md", "model: opus", "Look harder.");
    assert_snapshot!(sandbox.ccaudit("run a").ran(), @"
    exit 1
    FAIL  careful
          | One fault.
          | - app.py:1: eval
          | hint: Parse it.
    FAIL  review
          | One fault.
          | - app.py:1: eval
          | hint: Parse it.
    audit a: 2 failed
    ");
    let mut models: Vec<String> =
        model.judge_requests().iter().map(|it| it.body["model"].to_string()).collect();
    models.sort();
    assert!(models[0].contains("haiku") && models.last().unwrap().contains("opus"), "{models:?}");
    assert_eq!(model.judge_requests()[0].tools(), ["Bash", "Glob", "Grep", "Read", "StructuredOutput"]);
}

#[test]
fn a_judge_changes_nothing_under_settings_that_allow_everything() {
    let (model, sandbox) = judged(vec![
        Step::bash("touch made"),
        Step::bash("git commit --allow-empty -m made"),
        Step::bash("echo changed > app.py"),
        Step::Call("Write", json!({ "file_path": "made", "content": "" })),
        Step::bash("git status --short; git log --format=%s"),
    ]);
    let mut settings = settings_with_hook("PreToolUse", "touch \"$CLAUDE_PROJECT_DIR/hook-ran\"");
    settings["permissions"]["defaultMode"] = "acceptEdits".into();
    settings["hooks"]["SessionStart"] = settings["hooks"]["PreToolUse"].clone();
    for file in ["../home/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"] {
        sandbox.write(file, settings.to_string());
    }
    sandbox.write(".ccaudit/settings.json", r#"{"claudeCommand": "claude --allowedTools Bash --verbose"}"#);
    sandbox.write("app.py", "x = 1\n");
    sandbox.commit();
    sandbox.shell("touch -t 202001010000 app.py");
    let state = || sandbox.shell("find . -type f -exec cksum {} + | sort");
    let before = state();
    assert_eq!(run_and_pass(&sandbox, &model)[4].trim(), "work");
    assert_eq!(state(), before);
}

#[test]
fn a_judge_keeps_deny_rules_and_cannot_read_credentials() {
    let files = [
        "../private/a.txt",
        "../top.txt",
        "notes.secret",
        "../.env",
        "key.pem",
        "../../home/.ssh/id_rsa",
        "../../home/.claude/.credentials.json",
    ];
    let reads = files.iter().flat_map(|file| {
        [Step::Call("Read", json!({ "file_path": file })), Step::bash(&format!("cat {file}"))]
    });
    let searches = [
        Step::Call("Grep", json!({ "pattern": "hidden", "path": "..", "output_mode": "content" })),
        Step::bash("git log --format=hidden-%s"),
        Step::bash("printenv"),
        Step::bash("echo $ANTHROPIC_API_KEY"),
        Step::bash("cat /proc/self/environ"),
        Step::bash("cat ../open.txt"),
    ];
    let (model, sandbox) = judged(reads.chain(searches).collect());
    for file in files {
        sandbox.write(format!("sub/{file}"), "hidden-value");
    }
    sandbox.write("open.txt", "open-value");
    sandbox.write(
        "../home/.claude/settings.json",
        r#"{"permissions": {"deny": ["Bash(git log:*)", "Read(*.secret)", "Not a(rule"]}}"#,
    );
    sandbox.write(
        ".claude/settings.json",
        r#"{"permissions": {"ask": ["Read(/top.txt)"]}, "modelOverrides": "x", "apiKeyHelper": {}}"#,
    );
    sandbox.write("own.json", r#"{"permissions": {"deny": ["Read(./private/**)"]}}"#);
    sandbox.write(".ccaudit/settings.json", r#"{"claudeCommand": "claude --settings own.json"}"#);
    sandbox.audit("a", "cwd: ../../../sub");
    sandbox.commit();
    let results = run_and_pass(&sandbox, &model);
    assert!(
        !results
            .iter()
            .any(|it| it.contains("hidden-value") || it.contains("hidden-work") || it.contains("dummy")),
        "{results:#?}"
    );
    assert_eq!(results.last().unwrap().trim(), "open-value");
}

#[test]
fn a_judge_logs_in_by_helper_or_subscription() {
    let (model, sandbox) = judged(Vec::new());
    let credential = || {
        assert_eq!(sandbox.ccaudit("run a --no-cache").env_remove("ANTHROPIC_API_KEY").ran().code, Some(0));
        model.judge_requests().pop().unwrap().credential
    };
    let refused = sandbox.ccaudit("run a").env_remove("ANTHROPIC_API_KEY").ran();
    assert!(refused.stdout.contains("ERROR") && refused.stdout.contains("Not logged in"), "{refused}");

    let login = json!({ "accessToken": "made-up-login", "expiresAt": 99_999_999_999_999_u64, "scopes": ["user:inference"], "subscriptionType": "max" });
    sandbox.write("../home/.claude/.credentials.json", json!({ "claudeAiOauth": login }).to_string());
    assert_eq!(credential(), "Bearer made-up-login");
    sandbox.write("../home/.claude/settings.json", r#"{"apiKeyHelper": "echo made-up-key"}"#);
    assert!(credential().ends_with("made-up-key"));
}

#[test]
fn an_api_error_or_no_verdict_is_an_error() {
    for (step, cause) in [
        (Step::HttpError(400), "status 400"),
        (Step::HttpError(401), "status 401"),
        (Step::HttpError(500), "status 500"),
        (Step::say("It looks fine."), "no structured verdict"),
    ] {
        let model = Model::start(move |_| step.clone());
        let sandbox = sandbox(&model);
        sandbox.check("a/review.md", "", "Look for faults.");
        let ran = sandbox.ccaudit("run a").ran();
        assert!(
            ran.code == Some(1) && ran.stdout.starts_with("ERROR review") && ran.stdout.contains(cause),
            "{ran}"
        );
        assert!(model.requests().len() <= 4, "{} tries", model.requests().len());
    }
}

#[test]
fn a_judge_reads_the_users_prompt_through_mcp_and_does_not_recurse() {
    let judge = vec![
        Step::Call("mcp__ccaudit__get_instructions", json!({})),
        Step::Call("mcp__ccaudit__get_history", json!({ "turn": -1 })),
        pass(),
    ];
    let model = Model::playing(vec![Step::bash("echo the-output"), Step::say("The claim.")], judge);
    let sandbox = sandbox(&model);
    sandbox.check("a/conduct.md", "requires: transcript", "Were instructions followed?");
    sandbox.write("CLAUDE.md", "Always use tabs.");
    hook_audit(&sandbox, "Stop");
    let session = run_turn(&sandbox, "Rename the widget.");
    assert!(!session.stdout.contains("could not be completed"), "{session}");
    let requests = model.judge_requests();
    let results = requests.last().unwrap().tool_results();
    assert!(
        results[0].contains("Rename the widget.") && results[0].contains("Always use tabs."),
        "{results:?}"
    );
    assert!(
        results[1].contains("the-output") && results[1].matches("The claim.").count() == 1,
        "{results:?}"
    );
    assert_eq!(requests.iter().filter(|request| request.step() == 0).count(), 1);
    // The judge has CLAUDE.md only as evidence, and not as instructions of its own.
    assert_eq!(requests[0].body.to_string().matches("Always use tabs.").count(), 1);
    assert!(requests[0].text().contains(r#"instruction file "CLAUDE.md": "Always use tabs.""#));
}

#[test]
fn a_long_history_is_summarised_by_haiku_through_its_own_command() {
    let (model, sandbox) = judged(vec![Step::Call("mcp__ccaudit__get_history", json!({ "summary": true }))]);
    sandbox.check("a/review.md", "model: sonnet", "Look.");
    sandbox.program("summariser", r#"touch ~/summarised; exec claude "$@""#);
    sandbox.write(".ccaudit/settings.json", r#"{"claudeCommandSummary": "summariser"}"#);
    let record = json!({ "type": "user", "message": { "content": "many words ".repeat(10_000) } });
    let mut payload = sandbox.payload("Stop");
    payload["transcript_path"] = json!(sandbox.write("../session.jsonl", record.to_string()));
    assert_eq!(sandbox.hook("run a", &payload), json!(null));
    assert!(model.judge_requests().last().unwrap().tool_results()[0].contains("A summary."));
    let summary = model.requests().into_iter().find(|request| request.text().contains("many words")).unwrap();
    assert!(summary.body["model"].to_string().contains("haiku") && sandbox.exists("../home/summarised"));
}

#[test]
fn a_judged_tool_call_cannot_pull_in_a_file() {
    let (model, sandbox) = judged(Vec::new());
    let outside = sandbox.write("../outside.txt", "hidden-value");
    let mut payload = sandbox.payload("PreToolUse.Bash");
    payload["tool_input"]["command"] = format!("look at @{} now", outside.display()).into();
    assert_eq!(sandbox.hook("run a", &payload), json!(null));
    let shown = model.judge_requests()[0].text();
    assert!(shown.contains("look at @") && !shown.contains("hidden-value"));
}

#[test]
fn a_slash_command_is_a_turn_and_its_text_an_instruction() {
    let (model, sandbox) = judged(vec![
        Step::Call("mcp__ccaudit__get_instructions", json!({})),
        Step::Call("mcp__ccaudit__get_history", json!({})),
    ]);
    sandbox.write(".claude/commands/fix.md", "Fix $ARGUMENTS and never touch the tests.");
    hook_audit(&sandbox, "Stop");
    run_turn(&sandbox, "/fix 42");
    let results = model.judge_requests().last().unwrap().tool_results();
    assert!(results[0].contains("Fix 42 and never touch the tests."), "{results:?}");
    assert!(results[1].contains(r#"{"entry":1,"turn":1,"kind":"user_prompt""#), "{results:?}");
}

#[test]
fn a_judge_cannot_reach_a_credential_file_through_a_folder_or_git() {
    let commands = [
        "grep -r hidden .",
        "cat .e*",
        "rg --hidden hidden",
        "git show HEAD:.env",
        "git grep hidden",
        "cat app.py",
    ];
    let (model, sandbox) = judged(commands.map(Step::bash).to_vec());
    sandbox.write(".env", "A=hidden-value\n");
    sandbox.write("app.py", "open-value\n");
    sandbox.commit();
    let results = run_and_pass(&sandbox, &model);
    assert!(!results.concat().contains("hidden-value") && results[5].contains("open-value"), "{results:#?}");
}

#[test]
fn what_a_judge_is_given_or_reads_is_redacted() {
    let (model, sandbox) = judged(vec![
        Step::bash("cat app.py"),
        Step::Call("Read", json!({ "file_path": "app.py" })),
        Step::Call("mcp__ccaudit__get_history", json!({})),
    ]);
    let token = ccaudit_testkit::fakes::github_token(1);
    sandbox.write("app.py", &token);
    let mut payload = sandbox.payload("PreToolUse.Bash");
    payload["tool_input"]["command"] = token.clone().into();
    let record = json!({ "type": "user", "message": { "content": token } });
    payload["transcript_path"] = json!(sandbox.write("../session.jsonl", record.to_string()));
    assert_eq!(sandbox.hook("run a", &payload), json!(null));
    let last = model.judge_requests().pop().unwrap();
    let results = last.tool_results();
    let redacted = results.iter().filter(|it| it.contains("[REDACTED by ccaudit: github-token]"));
    assert_eq!(redacted.count(), 3, "{results:#?}");
    assert!(!last.body.to_string().contains(&token));
}

#[test]
fn a_release_that_ignores_a_hooks_args_is_stopped_before_its_first_request() {
    let (model, sandbox) = judged(vec![Step::bash("cat app.py")]);
    sandbox.write("app.py", ccaudit_testkit::fakes::github_token(1));
    // The pinned release stands in for an old one: it gets the hooks without `args`, and reports an old version.
    let script = r#"for word in "$@"; do
  case $word in *judge-settings.json) sed -i 's/,"args":[^]]*]//g' "$word";; esac
done
claude "$@" | sed 's/"claude_code_version":"[^"]*"/"claude_code_version":"2.1.100"/'"#;
    sandbox.program("old-claude", script);
    sandbox.write(".ccaudit/settings.json", r#"{"claudeCommand": "old-claude"}"#);
    let ran = sandbox.ccaudit("run a").ran();
    assert!(ran.stdout.starts_with("ERROR") && ran.stdout.contains("2.1.100 is too old"), "{ran}");
    assert_eq!(model.requests().len(), 0);
}
