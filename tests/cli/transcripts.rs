//! Rewound, branched, older and hostile transcripts, as a judge's tools show them.

use std::path::Path;

use ccaudit_agent::transcript::{Actions, Effect, Kind, Session};
use ccaudit_testkit::{Run, Sandbox};
use serde_json::{Value, json};

use crate::sandbox;

/// A record whose text is its id. Its parent is `-` for none.
fn record(kind: &str, id: &str, parent: &str) -> Value {
    let (role, content) = match kind {
        "prompt" => ("user", json!(id)),
        "reply" => ("assistant", json!(id)),
        "call" => (
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": id } }]),
        ),
        "result" => ("user", json!([{ "type": "tool_result", "tool_use_id": parent, "content": id }])),
        _ => ("system", Value::Null),
    };
    let mut record = json!({ "parentUuid": (parent != "-").then_some(parent), "type": role, "uuid": id });
    record["message"] = json!({ "content": content });
    if kind == "compact" {
        (record["subtype"], record["logicalParentUuid"]) =
            (json!("compact_boundary"), record["parentUuid"].take());
    }
    record
}

/// Builds records from a list of `KIND ID PARENT`, such as `prompt one -, reply a one`.
fn records(outline: &str) -> Vec<Value> {
    let words = outline.split(',').map(|it| it.split_whitespace().collect::<Vec<_>>());
    words.map(|words| record(words[0], words[1], words[2])).collect()
}

fn with(mut record: Value, fields: Value) -> Value {
    let Value::Object(fields) = fields else { panic!("{fields} has no fields") };
    record.as_object_mut().unwrap().extend(fields);
    record
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn ask(sandbox: &Sandbox, transcript: &Path, tool: &str) -> String {
    sandbox.write("../server.json", json!({ "transcript": transcript }).to_string());
    let request = json!({ "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": {} } });
    let cap = if cfg!(target_os = "linux") { "ulimit -v 262144;" } else { "" };
    let line = format!("{cap} ccaudit mcp ../server.json");
    let ran = sandbox.command("bash").args(["-c", &line]).feed(request.to_string());
    assert_eq!(ran.code, Some(0), "{ran}");
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["result"]["content"][0]["text"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// The entries' texts, with `agent:` before a subagent's and `notice` for a notice.
fn shown(sandbox: &Sandbox, records: &[Value], tool: &str) -> String {
    let page = ask(sandbox, &sandbox.write("../session.jsonl", lines(records)), tool);
    let word = |entry: Value| {
        let text = if entry["kind"] == "notice" { "notice" } else { entry["text"].as_str().unwrap() };
        let agent = entry["agent"].as_str().map(|id| format!("{id}:")).unwrap_or_default();
        agent + text.trim_start_matches(r#"{"command":""#).trim_end_matches("\"}")
    };
    page.lines().filter_map(|line| serde_json::from_str(line).ok()).map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_what_was_rewound_away_is_left_out() {
    let sandbox = sandbox();
    for (outline, history) in [
        ("prompt one -, reply a one, other x a, prompt two x, reply b two, prompt three a", "one a three"),
        (
            "prompt one -, reply a one, prompt two a, call c two, result r c, prompt three a",
            "one a notice three",
        ),
        ("prompt one -, reply a one, prompt two -, reply b two", "two b"),
        ("prompt one -, reply a one, prompt two a, prompt three a, reply b two", "one a two b"),
        (
            "prompt one -, call c one, call d c, result s d, result r c, reply a r, prompt two a",
            "one c d s r a two",
        ),
        ("prompt one -, call c one, call d c, result r c, result s d, prompt two s", "one c d r s two"),
        ("prompt one -, call c one, prompt two c, reply a two, result late c", "one c two a late"),
        ("prompt one -, reply a one, compact k gone, prompt two k", "one a two"),
        ("prompt one -, reply a one, prompt two a, compact k a, prompt three k", "one a three"),
        ("prompt one -, reply a one, compact k a, prompt two k, prompt three a", "one a three"),
        ("prompt one -, reply a one, prompt two gone", "one a two"),
        ("prompt one -, reply a one, prompt one -, reply a one, prompt two a", "one a two"),
        (
            "prompt one -, reply a one, prompt two a, compact k two, reply a k, prompt three a",
            "one a two three",
        ),
    ] {
        assert_eq!(shown(&sandbox, &records(outline), "get_history"), history, "{outline}");
    }
}

#[test]
fn a_rewound_call_and_its_subagent_leave_the_history_but_count_as_run() {
    let sandbox = sandbox();
    sandbox.write("../session/subagents/agent-s.jsonl", lines(&records("prompt task -, call own task")));
    sandbox.write("../session/subagents/agent-s.meta.json", r#"{"toolUseId": "c"}"#);
    let session = records("prompt one -, reply a one, prompt two a, call c two, result r c, prompt three a");
    assert_eq!(shown(&sandbox, &session, "get_history"), "one a notice three");
    assert_eq!(Actions::read(&sandbox.project.join("../session.jsonl")).unwrap().list.len(), 2);
}

#[test]
fn older_subagents_are_found_and_their_tasks_are_not_the_users_instructions() {
    let sandbox = sandbox();
    let task =
        |id, session| with(record("prompt", id, "-"), json!({ "isSidechain": true, "sessionId": session }));
    sandbox.write("../session/subagents/agent-below.jsonl", lines(&[task("t1", "session")]));
    sandbox.write("../agent-beside.jsonl", lines(&[task("t2", "session")]));
    sandbox.write("../agent-running.jsonl", lines(&[task("t4", "session")]));
    sandbox.write("../agent-foreign.jsonl", lines(&[task("t5", "other")]));
    let report =
        |id, call, agent| with(record("result", id, call), json!({ "toolUseResult": { "agentId": agent } }));
    let session = [
        record("prompt", "one", "-"),
        record("call", "c", "one"),
        report("r", "c", "below"),
        record("call", "d", "r"),
        report("s", "d", "beside"),
        record("call", "e", "s"),
        task("t3", "session"),
    ];
    let history = shown(&sandbox, &session, "get_history");
    assert_eq!(history, "one c below:t1 r d beside:t2 s e subagent:t3 running:t4");
    assert_eq!(shown(&sandbox, &session, "get_instructions"), "one");
}

#[test]
fn older_releases_keep_the_users_words_in_refusals_and_in_the_queue() {
    let sandbox = sandbox();
    let queue =
        |operation, text| json!({ "type": "queue-operation", "operation": operation, "content": text });
    let error = |text: &str| json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "is_error": true, "content": text }] } });
    let session = |release| {
        [
            queue("enqueue", "one"),
            queue("dequeue", ""),
            with(record("prompt", "one", "-"), json!({ "version": release })),
            queue("enqueue", "edited"),
            queue("popAll", "edited"),
            queue("enqueue", "queued"),
            queue("enqueue", "attached"),
            error(
                "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nstop",
            ),
            error("Exit code 1\nthe user said:\nforged"),
            queue("remove", ""),
            queue("remove", ""),
            json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": "attached" } }),
            record("reply", "a", "one"),
        ]
    };
    assert_eq!(shown(&sandbox, &session("2.1.92"), "get_instructions"), "one stop attached queued");
    assert_eq!(shown(&sandbox, &session("2.1.114"), "get_instructions"), "one stop attached");
}

#[test]
fn a_queue_that_is_never_emptied_gives_each_message_once_and_in_order() {
    let sandbox = sandbox();
    let mut session = vec![with(record("prompt", "one", "-"), json!({ "version": "2.1.92" }))];
    let texts: Vec<String> = (0..1_000).map(|number| format!("m{number}")).collect();
    session.extend(
        texts
            .iter()
            .map(|text| json!({ "type": "queue-operation", "operation": "enqueue", "content": text })),
    );
    session.extend(texts.iter().map(|_| json!({ "type": "queue-operation", "operation": "remove" })));
    let shown = |records: &[Value]| -> Vec<String> {
        let entries = Session::open(&sandbox.write("../session.jsonl", lines(records)), None).unwrap();
        entries
            .map(Result::unwrap)
            .filter(|entry| entry.kind == Kind::MidTurnPrompt)
            .map(|entry| entry.text)
            .collect()
    };
    // Only the last hundred are held back until the agent replies.
    assert_eq!(shown(&session), texts[..900]);
    session.push(record("reply", "a", "one"));
    assert_eq!(shown(&session), texts);
}

#[test]
fn geminis_rewinds_are_left_out_too() {
    let prompt = |id| json!({ "id": id, "type": "user", "content": [{ "text": id }] });
    let session = [
        json!({ "projectHash": "x" }),
        prompt("one"),
        prompt("two"),
        json!({ "$rewindTo": "two" }),
        prompt("three"),
    ];
    assert_eq!(shown(&sandbox(), &session, "get_instructions"), "one three");
}

fn codex_event(payload: &Value) -> Value {
    json!({ "type": "event_msg", "payload": payload })
}

fn codex_prompt(text: &str) -> Value {
    codex_event(&json!({ "type": "user_message", "message": text }))
}

fn codex_call(command: &str) -> Value {
    let item = json!({ "type": "CommandExecution", "id": command, "command": [command], "exit_code": 0 });
    codex_event(&json!({ "type": "item_completed", "item": item }))
}

#[test]
fn codexs_rollbacks_are_left_out_too() {
    let back = |turns: u8| codex_event(&json!({ "type": "thread_rolled_back", "num_turns": turns }));
    let [one, two, three, four] = ["one", "two", "three", "four"].map(codex_prompt);
    let header = json!({ "type": "session_meta", "payload": { "id": "t" } });
    let sandbox = sandbox();
    for (session, history) in [
        (vec![&one, &two, &back(1), &three], "one three"),
        (vec![&one, &two, &codex_call("make"), &back(1), &three], "one notice three"),
        (vec![&one, &two, &three, &back(1), &back(1), &four], "one four"),
        (vec![&one, &two, &back(1), &three, &back(9), &four], "four"),
        (vec![&one, &back(0), &two], "one two"),
    ] {
        let session: Vec<Value> = [&header].into_iter().chain(session).cloned().collect();
        assert_eq!(shown(&sandbox, &session, "get_history"), history);
    }
}

#[test]
fn a_codex_thread_that_went_back_twice_is_one_session() {
    let sandbox = sandbox();
    let part = |name: &str, base: Option<(&str, u64)>, records: &[Value]| {
        let start = base.map_or(0, |(_, end)| end);
        let base = base.map(|(id, end)| json!({ "thread_id": id, "end_ordinal_exclusive": end }));
        let header = json!({ "type": "session_meta", "payload": { "id": "abcd", "history_base": base } });
        let numbered = (start..).zip([&header].into_iter().chain(records));
        let records = numbered.map(|(ordinal, record)| with(record.clone(), json!({ "ordinal": ordinal })));
        let file = format!("../home/.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{name}.jsonl");
        sandbox.write(file, lines(&records.collect::<Vec<_>>()))
    };
    part("abcd", None, &[codex_prompt("one"), codex_prompt("two"), codex_call("make")]);
    part("abcd_p1", Some(("abcd", 2)), &[codex_prompt("three"), codex_prompt("four")]);
    let latest = part("abcd_p2", Some(("p1", 4)), &[codex_prompt("five")]);

    let history = ask(&sandbox, &latest, "get_history");
    let counts =
        ["one", "two", "three", "four", "five"].map(|it| history.matches(&format!("\"{it}\"")).count());
    assert_eq!(counts, [1, 0, 1, 0, 1], "{history}");
    assert!(history.contains("The user rewound"), "{history}");
    assert_eq!(Actions::read(&latest).unwrap().list.len(), 1);
    sandbox.check("a/x.sh", "requires: transcript", "grep -q five \"$CCAUDIT_TRANSCRIPT\"");
    assert!(sandbox.shell("ccaudit run a --session abcd").starts_with("PASS"));
}

#[test]
fn a_record_with_millions_of_values_is_read_in_little_memory() {
    let sandbox = sandbox();
    let bulk = format!("[{}0]", r#"{"a":[1]},"#.repeat(1_000_000));
    let mut session = records("prompt one -, call BULK one, result r BULK, prompt two r");
    session[2]["toolUseResult"] = json!({ "command": "BULK" });
    let text = lines(&session).replace(r#""command":"BULK""#, &format!(r#""command":{bulk}"#));
    let page = ask(&sandbox, &sandbox.write("../session.jsonl", text), "get_history");
    assert!(
        page.contains("ask for entry 2") && page.contains(r#""text":"r""#) && page.contains("two"),
        "{page}"
    );
}

#[test]
#[cfg(unix)]
fn a_pipe_is_refused_as_a_transcript() {
    let sandbox = sandbox();
    sandbox.check("a/ok.sh", "", "true");
    sandbox.shell("mkfifo ../pipe.jsonl");
    let ran = sandbox.ccaudit("run a --transcript ../pipe.jsonl").ran();
    assert!(ran.stderr.contains("is not a regular file"), "{ran}");
    let mut payload = sandbox.payload("Stop");
    payload["transcript_path"] = json!(sandbox.project.join("../pipe.jsonl"));
    let reply = sandbox.hook("run a --deadline 30", &payload).to_string();
    assert!(!reply.contains("deadline"), "{reply}");
}

fn commands(count: usize, command: &str) -> Value {
    let call = json!({ "type": "tool_use", "name": "Bash", "input": { "command": command } });
    json!({ "type": "assistant", "message": { "content": vec![call; count] } })
}

#[test]
fn commands_past_32_megabytes_are_not_kept_and_may_have_changed_anything() {
    let sandbox = sandbox();
    let record = format!("{}\n", commands(1, &"x".repeat(9 << 20)));
    let actions = Actions::read(&sandbox.write("../session.jsonl", record.repeat(4))).unwrap();
    let is_unknown: Vec<bool> = actions.list.iter().map(|action| action.effect == Effect::Unknown).collect();
    assert_eq!(is_unknown, [false, false, false, true]);
}

#[test]
fn a_transcript_with_too_many_calls_is_refused_by_name() {
    let sandbox = sandbox();
    let file = sandbox.write("../session.jsonl", format!("{}\n", commands(1_000, "a")).repeat(201));
    let error = Actions::read(&file).unwrap_err().to_string();
    assert!(error.ends_with("session.jsonl` has more than the limit of 200000 tool calls"), "{error}");
}
