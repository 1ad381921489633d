//! `ccaudit run` as a hook: its replies, its count of blocks, and its deadline.

use std::io::Write;
use std::process::Stdio;

use ccaudit_testkit::{Run, Sandbox};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox;

const EVENTS: [&str; 5] = ["PreToolUse.Bash", "PostToolUse.Bash", "Stop", "SubagentStop", "UserPromptSubmit"];

fn stop(sandbox: &Sandbox) -> Value {
    sandbox.hook("run a", &sandbox.payload("Stop"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

#[test]
fn a_pass_is_silent_and_a_failure_uses_each_events_reply_format() {
    let sandbox = sandbox();
    let replies =
        || EVENTS.map(|event| sandbox.hook("run a", &sandbox.payload(event)).to_string()).join("\n");
    sandbox.check("a/x.sh", "", "! cat wrong");
    assert_eq!(replies(), ["null"; 5].join("\n"));
    sandbox.write("wrong", "wrong");
    assert_snapshot!(replies(), @r#"
    {"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"ccaudit: audit `a` has 1 failing check. The call was not made.\n\nFAIL x\n  wrong","hookEventName":"PreToolUse"}}
    {"decision":"block","reason":"ccaudit: audit `a` has 1 failing check.\n\nFAIL x\n  wrong"}
    {"decision":"block","reason":"ccaudit: audit `a` has 1 failing check. Fix what is listed before you finish; the audit will run again.\n\nFAIL x\n  wrong"}
    {"decision":"block","reason":"ccaudit: audit `a` has 1 failing check. Fix what is listed before you finish; the audit will run again.\n\nFAIL x\n  wrong"}
    {"decision":"block","reason":"ccaudit: audit `a` has 1 failing check.\n\nFAIL x\n  wrong","hookSpecificOutput":{"suppressOriginalPrompt":true,"hookEventName":"UserPromptSubmit"}}
    "#);
}

#[test]
fn a_check_gets_the_payload_as_it_came_and_the_transcript() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "requires: transcript", r#"cat > seen; cp "$CCAUDIT_TRANSCRIPT" copy"#);
    sandbox.check("a/deaf.sh", "", "");
    let transcript = sandbox.write("../session.jsonl", "{}\n");
    let payload = format!(
        r#"{{"hook_event_name":"UserPromptSubmit", "transcript_path":{}, "prompt":"\ud83d {}"}}"#,
        json!(transcript),
        "long ".repeat(100_000)
    );
    assert_eq!(sandbox.ccaudit("run a").feed(&payload).to_string(), "exit 0\n");
    assert_eq!((sandbox.read("seen"), sandbox.read("copy")), (payload, "{}\n".to_owned()));
    assert_eq!(sandbox.shell("ls ../tmp"), "");
}

#[test]
fn an_event_is_taken_without_waiting_for_stdin_to_close() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "exit 1");
    let mut child =
        sandbox.ccaudit("run a --output hook").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(br#"{"tool_input":{}"#).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(100));
    stdin.write_all(br#","hook_event_name":"PreToolUse"}"#).unwrap();
    assert!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stdout).contains(r#""deny""#));
}

#[test]
fn only_an_event_or_the_flag_chooses_hook_mode() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "exit 1");
    assert!(sandbox.ccaudit("run a").feed(r#"{"other":1}"#).stdout.starts_with("FAIL"));
    assert!(
        sandbox
            .ccaudit("run a --output plain")
            .feed(sandbox.payload("Stop").to_string())
            .stdout
            .starts_with("FAIL")
    );
    assert!(sandbox.ccaudit("run a --output hook").ran().stdout.starts_with(r#"{"decision":"block""#));
    assert_snapshot!(sandbox.ccaudit("run a --output hook").feed(r#"{"hook_event_name":"#), @r#"
    exit 0
    {"systemMessage":"ccaudit: audit `a` did not run: the hook event on standard input is not valid JSON: EOF while parsing a value at line 1 column 19"}
    "#);
}

#[test]
fn errors_are_reported_to_the_user_and_block_only_on_request() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "exit 127");
    assert_snapshot!(stop(&sandbox), @r#"{"systemMessage":"ccaudit: audit `a` could not be completed.\n\nERROR x\n  a command was not found (exit status 127)"}"#);
    sandbox.check("a/y.sh", "", "exit 1");
    let reply = stop(&sandbox);
    assert!(text(&reply["reason"]).contains("FAIL y") && !text(&reply["reason"]).contains("ERROR"));
    assert!(text(&reply["systemMessage"]).contains("ERROR x"));
    sandbox.audit("a", "onError: block\nchecks: [x.sh]");
    assert!(text(&stop(&sandbox)["reason"]).contains("ERROR x"));
}

#[test]
fn a_broken_audit_is_an_error_that_still_honours_on_error() {
    let sandbox = sandbox();
    assert!(text(&stop(&sandbox)["systemMessage"]).contains("no `.ccaudit/audits` folder"));
    sandbox.audit("a", "checks:\n  - *.sh\n");
    assert_snapshot!(stop(&sandbox), @r#"{"systemMessage":"ccaudit: audit `a` could not be completed.\n\nNo check ran, because the audit has mistakes\n  .ccaudit/audits/a/audit.yaml:2:5: error: this is not valid YAML: while parsing node, found unknown anchor\n    |   - *.sh\n    hint: a value that starts with `*` must be in quotes, as in \"*.sh\""}"#);
    sandbox.audit("a", "checks:\n  - *.sh\nonError: block\n");
    assert_eq!(stop(&sandbox)["decision"], "block");
}

#[test]
fn an_audit_that_checks_nothing_says_so() {
    let sandbox = sandbox();
    sandbox.audit("a", "checks: ['*.sh']");
    assert_snapshot!(text(&stop(&sandbox)["systemMessage"]), @"
    ccaudit: audit `a` needs attention.

    .ccaudit/audits/a/audit.yaml:1:10: warning: `*.sh` matches no check
      | checks: ['*.sh']
      hint: a wildcard takes `.sh` and `.md` files, relative to this audit's folder

    It has no checks.
    ");
    assert!(
        text(&sandbox.hook("run a", &sandbox.payload("SessionEnd"))["systemMessage"]).contains("did not run")
    );
}

#[test]
fn blocks_are_counted_for_each_turn_agent_and_audit() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "echo wrong; exit 1");
    sandbox.audit("b", "maxBlocks: 1\nchecks: [../a]");
    let mut again = sandbox.payload("Stop.active");
    let blocked =
        |audit: &str, payload: &Value| sandbox.hook(&format!("run {audit}"), payload)["decision"] == "block";
    assert!(blocked("a", &sandbox.payload("Stop")) && blocked("a", &again) && blocked("a", &again));
    assert_snapshot!(sandbox.hook("run a", &again), @r#"{"systemMessage":"ccaudit: audit `a` still fails, and the agent was let go after 3 attempts.\n\nFAIL x\n  wrong"}"#);
    assert!(blocked("b", &again) && !blocked("b", &again));

    let mut subagent = sandbox.payload("SubagentStop");
    (subagent["session_id"], subagent["prompt_id"]) =
        (again["session_id"].clone(), again["prompt_id"].clone());
    assert!(blocked("a", &subagent));
    again["prompt_id"] = "the next turn".into();
    sandbox.check("a/x.sh", "", "echo wrong in a new way; exit 1");
    assert!(blocked("a", &again));
    assert!((0..5).all(|_| blocked("b", &sandbox.payload("PostToolUse.Bash"))));
}

#[test]
fn the_gate_blocks_once_if_it_cannot_store_its_count() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "exit 1");
    sandbox.write("../home/.local", "a file in the way");
    assert_eq!(stop(&sandbox)["decision"], "block");
    let reply = sandbox.hook("run a", &sandbox.payload("Stop.active"));
    assert!(reply["decision"].is_null() && text(&reply["systemMessage"]).contains("cannot be counted"));
}

#[test]
fn compaction_and_our_own_judges_are_not_audited() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "touch ran; exit 1");
    assert_eq!(sandbox.hook("run a", &sandbox.payload("SubagentStop.compaction")), Value::Null);
    let nested = sandbox.ccaudit("run a").env("CCAUDIT_JUDGE", "1").feed(sandbox.payload("Stop").to_string());
    assert_eq!(nested.to_string(), "exit 0\n");
    assert!(!sandbox.exists("ran"));
}

#[test]
fn a_long_reason_shares_its_budget_and_names_the_full_report() {
    let sandbox = sandbox();
    sandbox.check("a/huge.sh", "", "seq 100000 104000; exit 1");
    sandbox.check("a/small.sh", "", "echo a short reason; exit 1");
    let reply = stop(&sandbox);
    let reason = text(&reply["reason"]);
    assert!((7000..=8000).contains(&reason.len()), "{}", reason.len());
    assert!(["100000", "104000", "a short reason"].iter().all(|part| reason.contains(part)));
    assert!(sandbox.read(reason.rsplit_once(" is in ").unwrap().1).contains("102000"));

    for number in 0..300 {
        sandbox.check(&format!("a/many-{number}.sh"), "", "seq 200; exit 1");
    }
    let reply = stop(&sandbox);
    assert!(text(&reply["reason"]).len() <= 8000 && text(&reply["reason"]).contains(" more."));
}

#[test]
fn a_long_reason_is_cut_between_lines_unless_a_line_is_huge() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "", "for n in $(seq 100 999); do echo case $n is wrong, see é $n; done; exit 1");
    let reply = stop(&sandbox);
    let lines: Vec<&str> =
        text(&reply["reason"]).lines().filter_map(|line| line.strip_prefix("  ")).collect();
    let whole: Vec<String> = (100..1000).map(|n| format!("case {n} is wrong, see é {n}")).collect();
    let gap = lines.iter().position(|line| *line == "[…]").unwrap();
    let after_gap = &lines[gap + 1..];
    assert!(gap > 100 && after_gap.len() > 100, "{lines:?}");
    assert_eq!(lines[..gap], whole[..gap]);
    assert_eq!(after_gap, &whole[whole.len() - after_gap.len()..]);

    sandbox.check("a/x.sh", "", "echo before; echo $(seq 100000 104000); echo after; exit 1");
    let reply = stop(&sandbox);
    let reason = text(&reply["reason"]);
    assert!(reason.len() <= 8000, "{}", reason.len());
    assert!(["before", "100000", "104000", "after"].iter().all(|part| reason.contains(part)), "{reason}");
}

#[test]
fn the_deadline_turns_unfinished_checks_into_errors() {
    let sandbox = sandbox();
    sandbox.check("a/quick.sh", "", "echo wrong; exit 1");
    sandbox.check("a/slow.sh", "", "trap '' TERM; sleep 600");
    sandbox.check("a/waiting.sh", "", "");
    sandbox.write(".ccaudit/settings.json", r#"{"maxRunners": 1}"#);
    let reply = sandbox.hook("run a --deadline 3", &sandbox.payload("Stop"));
    assert!(text(&reply["reason"]).contains("FAIL quick"));
    assert_snapshot!(text(&reply["systemMessage"]), @"
    ccaudit: audit `a` could not be completed.

    ERROR slow
      not finished: the run reached its deadline of 3s

    ERROR waiting
      not started: the run reached its deadline of 3s
    ");
}

#[test]
fn a_transcript_that_lags_behind_stop_is_waited_for() {
    let sandbox = sandbox();
    sandbox.check("a/x.sh", "requires: transcript", r#"grep -o 'x is now 2' "$CCAUDIT_TRANSCRIPT"; exit 1"#);
    let mut payload = sandbox.payload("Stop");
    payload["transcript_path"] = json!(sandbox.project.join("late.jsonl"));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(200));
            sandbox.write(
                "late.jsonl",
                r#"{"type":"assistant","message":{"content":[{"type":"text","text":"x is now 2."}]}}"#,
            );
        });
        assert!(text(&sandbox.hook("run a", &payload)["reason"]).contains("x is now 2"));
    });
}

#[test]
fn an_audit_that_a_check_runs_answers_with_its_exit_status() {
    let sandbox = sandbox();
    sandbox.check("a/outer.sh", "", "ccaudit run inner");
    sandbox.check("inner/x.sh", "", "echo wrong; exit 1");
    assert!(text(&stop(&sandbox)["reason"]).contains("wrong"));
    let plain =
        sandbox.ccaudit("run inner --output plain").env("CLAUDE_PROJECT_DIR", &sandbox.project).feed("{oops");
    assert!(plain.code == Some(1) && plain.stdout.starts_with("FAIL"));
}
