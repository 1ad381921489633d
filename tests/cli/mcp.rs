//! The MCP server through which a judge reads the session's transcript.

use std::path::Path;

use ccaudit_testkit::{Run, Sandbox, fixture};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox;

fn exchange(sandbox: &Sandbox, config: &Value, input: &str) -> Vec<Value> {
    sandbox.write("../server.json", config.to_string());
    let ran = sandbox.ccaudit("mcp ../server.json").feed(input);
    assert_eq!(ran.code, Some(0), "{ran}");
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn call(sandbox: &Sandbox, config: &Value, tool: &str, arguments: Value) -> String {
    let request =
        json!({ "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
    exchange(sandbox, config, &request.to_string())[0]["result"]["content"][0]["text"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn entries(page: &str) -> Vec<Value> {
    page.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// One short line for each entry.
fn outline(page: &str) -> String {
    let line = |entry: &Value| {
        let fields = ["turn", "agent", "kind", "tool", "path", "text"].map(|field| entry[field].to_string());
        let words = fields
            .iter()
            .filter(|it| *it != "null")
            .map(|it| it.trim_matches('"').chars().take(40).collect::<String>());
        words.collect::<Vec<_>>().join(" ").trim_end().to_owned()
    };
    entries(page).iter().map(line).collect::<Vec<_>>().join("\n")
}

fn captured(name: &str) -> Value {
    json!({ "transcript": fixture(&format!("transcripts/{name}.jsonl")) })
}

fn session(sandbox: &Sandbox, records: impl IntoIterator<Item = Value>) -> Value {
    json!({ "transcript": sandbox.write("../session.jsonl", records.into_iter().map(|it| format!("{it}\n")).collect::<String>()) })
}

fn prompt(text: &str) -> Value {
    json!({ "type": "user", "message": { "content": text } })
}

fn reply(text: &str) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": text }] } })
}

#[test]
fn the_handshake_answers_requests_and_nothing_else() {
    let input = r#"{"id":"d","method":"server/discover"}
{"id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05"}}
{"method":"notifications/initialized"}

not json
{"id":2,"method":"tools/call","params":{"name":"get_history","arguments":{"tunr":1}}}
{"id":3,"method":"tools/list"}"#;
    let replies = exchange(&sandbox(), &captured("subagent"), input);
    assert_eq!((&replies[0]["id"], &replies[0]["error"]["code"]), (&json!("d"), &json!(-32601)));
    assert_eq!(replies[1]["result"]["protocolVersion"], "2024-11-05");
    assert_eq!(replies[2]["error"]["code"], -32700);
    assert_eq!(replies[3]["result"]["isError"], true);
    assert_eq!(replies[4]["result"]["tools"].as_array().unwrap().len(), 2);
}

#[test]
fn history_picks_the_known_records() {
    assert_snapshot!(outline(&call(&sandbox(), &captured("hooks-and-compaction"), "get_history", json!({}))), @r#"
    1 user_prompt Set x to 2 in src/app.py
    1 reply I will read the file first.
    1 tool_call Read {\"file_path\":\"/home/dev/project/src/a
    1 tool_result Read 1\tx = 1\n2\t
    1 tool_call Edit {\"replace_all\":false,\"file_path\":\"/
    1 tool_result Edit The file /home/dev/project/src/app.py ha
    1 tool_call Bash {\"command\":\"rm -r build\"}
    1 tool_error Bash PreToolUse:Bash hook error: Deleting bui
    1 reply x is now 2.
    1 notice Stop hook feedback:\nThe tests were not
    1 tool_call Bash {\"command\":\"echo 1 test passed\"}
    1 tool_result Bash 1 test passed
    1 reply The tests pass.
    1 notice The conversation was compacted here.
    1 notice <local-command-caveat>[cut]</local-comma
    1 user_command <command-name>/compact</command-name>\n
    1 notice <local-command-stdout>Compacted (ctrl+o
    2 user_prompt Thanks
    2 reply You are welcome.
    2 notice Stop hook feedback:\nThe tests were not
    2 reply done
    "#);
}

#[test]
fn history_holds_a_subagents_work_where_it_happened() {
    assert_snapshot!(outline(&call(&sandbox(), &captured("subagent"), "get_history", json!({}))), @r#"
    1 user_prompt How long is a.txt?
    1 tool_call Agent {\"description\":\"Count lines\",\"promp
    1 ab512852bf109cb9b subagent_task Count the lines in a.txt
    1 ab512852bf109cb9b tool_call Bash {\"command\":\"wc -l a.txt\"}
    1 ab512852bf109cb9b tool_result Bash 1 a.txt
    1 ab512852bf109cb9b reply a.txt has 1 line.
    1 tool_result Agent   <tools-used-before-summary>Bash</tools
    1 reply It has one line.
    "#);
}

#[test]
fn history_filters_by_tool_and_turn() {
    let history =
        |arguments| outline(&call(&sandbox(), &captured("hooks-and-compaction"), "get_history", arguments));
    assert_snapshot!(history(json!({ "tool": "bash", "turn": 1 })), @r#"
    1 tool_call Bash {\"command\":\"rm -r build\"}
    1 tool_error Bash PreToolUse:Bash hook error: Deleting bui
    1 tool_call Bash {\"command\":\"echo 1 test passed\"}
    1 tool_result Bash 1 test passed
    "#);
    assert!(history(json!({ "turn": -1 })).starts_with("2 user_prompt Thanks"));
}

#[test]
fn instructions_are_the_users_own_words_and_files() {
    let instructions = |name| outline(&call(&sandbox(), &captured(name), "get_instructions", json!({})));
    assert_snapshot!(["hooks-and-compaction", "plan-feedback", "subagent"].map(instructions).join("\n\n"), @r#"
    instruction_file /home/dev/.claude/CLAUDE.md Answer briefly.
    instruction_file /home/dev/project/CLAUDE.md Always run the tests before finishing.\n
    instruction_file /home/dev/project/docs/style.md Use four spaces.
    instruction_file /home/dev/project/.claude/rules/git.md Never force-push.
    instruction_file /home/dev/project/src/CLAUDE.md No print calls in src.\n
    1 user_prompt Set x to 2 in src/app.py
    1 user_command <command-name>/compact</command-name>\n
    2 user_prompt Thanks

    1 user_prompt Plan a login form
    1 user_answer AskUserQuestion {\"Which framework?\":\"React\"}
    1 user_feedback ExitPlanMode Use OAuth instead of passwords

    1 user_prompt How long is a.txt?
    "#);
}

#[test]
fn instructions_hold_mid_turn_prompts_and_nothing_that_only_looks_like_the_user() {
    let sandbox = sandbox();
    let queued = |text, kind| json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": text, "origin": { "kind": kind } } });
    let mut config = session(
        &sandbox,
        [
            json!({ "type": "user", "message": { "content": [{ "type": "image" }, { "type": "text", "text": "Like this" }] } }),
            queued("Also add tests", "human"),
            queued("From a peer", "peer"),
            prompt("<task-notification>done</task-notification>"),
            json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "tool_use_id": "x" }] }, "toolUseResult": { "answers": { "a": "b" } } }),
            json!({ "type": "new-kind", "message": 7 }),
        ],
    );
    sandbox.write("CLAUDE.md", "Be brief.");
    config["project"] = json!(sandbox.project);
    let texts: Vec<Value> = entries(&call(&sandbox, &config, "get_instructions", json!({})))
        .iter()
        .map(|it| it["text"].clone())
        .collect();
    assert_eq!(texts, ["Be brief.", "[image]\nLike this", "Also add tests"]);
}

#[test]
fn the_event_completes_a_transcript_that_lags() {
    let sandbox = sandbox();
    let history = |records: Vec<Value>, event: &str| {
        let mut config = session(&sandbox, records);
        config["payload"] = json!(sandbox.write("../payload.json", sandbox.payload(event).to_string()));
        outline(&call(&sandbox, &config, "get_history", json!({ "turn": -1 })))
    };
    let earlier = vec![prompt("one"), reply("x is now 2."), prompt("two")];
    let whole = [earlier.clone(), vec![reply("x is now 2.")]].concat();
    assert_eq!(history(earlier, "Stop"), "2 user_prompt two\n2 reply x is now 2.");
    assert_eq!(history(whole.clone(), "Stop"), "2 user_prompt two\n2 reply x is now 2.");
    assert_eq!(history(whole, "UserPromptSubmit"), "3 user_prompt Set x to 2 in src/app.py");
    assert_snapshot!(history(vec![], "PostToolUse.Bash"), @r#"
    1 tool_call Bash {\"command\":\"echo hello; echo warning
    1 tool_result Bash {\"stdout\":\"hello\\nwarning\",\"stderr
    "#);
}

#[test]
fn pages_stay_within_the_limit_and_lose_nothing() {
    let sandbox = sandbox();
    let texts = ["é\u{1}".repeat(30_000), "short".to_owned(), "x".repeat(100_000)];
    let config = session(&sandbox, texts.iter().map(|text| prompt(text)));
    let mut read = String::new();
    for number in 1.. {
        let page = call(&sandbox, &config, "get_history", json!({ "page": number }));
        assert!(page.chars().count() < 49_000);
        read.extend(entries(&page).iter().map(|entry| entry["text"].as_str().unwrap()));
        if page.ends_with("the last.") {
            break;
        }
    }
    assert_eq!(read, texts.concat());
    assert!(call(&sandbox, &config, "get_history", json!({ "page": 99 })).starts_with("There is no page 99"));
}

#[test]
fn a_long_tool_result_is_cut_until_it_is_asked_for() {
    let sandbox = sandbox();
    let output = format!("{} middle {}", "a".repeat(2500), "z".repeat(2500));
    let config = session(
        &sandbox,
        [json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "content": output }] } })],
    );
    assert!(call(&sandbox, &config, "get_history", json!({})).contains("ask for entry 1"));
    assert!(call(&sandbox, &config, "get_history", json!({ "entry": 1 })).contains(&output));
}

#[test]
fn damaged_lines_do_not_hide_the_others() {
    let sandbox = sandbox();
    let lines = [
        br#"{"type":"user","message":{"content":"half \ud83d"}}"#,
        &b"\xff\0"[..],
        reply("ok").to_string().as_bytes(),
        br#"{"type":"us"#,
    ]
    .join(&b'\n');
    let config = json!({ "transcript": sandbox.write(Path::new("../session.jsonl"), lines) });
    assert_eq!(
        outline(&call(&sandbox, &config, "get_history", json!({}))),
        "1 user_prompt half \u{fffd}\n1 reply ok"
    );
}

#[test]
fn only_a_long_history_is_summarised() {
    let sandbox = sandbox();
    let summary = |length: usize| {
        let mut config = session(&sandbox, [prompt(&"x".repeat(length))]);
        config["summary_command"] = json!(["no-such-claude"]);
        call(&sandbox, &config, "get_history", json!({ "summary": true }))
    };
    assert!(summary(10).contains("xxxxxxxxxx"));
    assert!(summary(100_000).starts_with("no summary could be had from `claudeCommandSummary`"));
}
