//! A transcript that an editor on Windows has saved reads like the original.

use ccaudit_agent::transcript::Session;
use serde_json::{Value, json};

fn texts(transcript: &str) -> Vec<String> {
    let folder = ccaudit_sys::files::private_temp_dir(&std::env::temp_dir()).unwrap();
    let file = folder.path().join("session.jsonl");
    std::fs::write(&file, transcript).unwrap();
    Session::open(&file, None).unwrap().map(|entry| entry.unwrap().text).collect()
}

#[test]
fn a_byte_order_mark_loses_neither_the_first_record_nor_the_format() {
    let claude =
        |id: &str| json!({ "parentUuid": null, "type": "user", "uuid": id, "message": { "content": id } });
    let gemini = json!({ "id": "a", "type": "user", "content": "one" });
    let codex = json!({ "type": "event_msg", "payload": { "type": "user_message", "message": "one" } });
    let sessions: [&[Value]; 4] = [
        &[claude("one")],
        &[json!({ "projectHash": "x" }), gemini],
        &[json!({ "type": "session_meta", "payload": { "id": "t" } }), codex],
        &[json!({ "type": "user.message", "data": { "content": "one" } })],
    ];
    for records in sessions {
        let lines: String = records.iter().map(|record| format!("{record}\r\n")).collect();
        assert_eq!(texts(&format!("\u{feff}{lines}")), ["one"], "{lines}");
    }
}
