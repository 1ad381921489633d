//! Any bytes as a transcript.
#![no_main]

use ccaudit_claude::HookEvent;
use ccaudit_claude::transcript::{Actions, Session};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let place = tempfile::tempdir().unwrap();
    let file = place.path().join("session.jsonl");
    std::fs::write(&file, bytes).unwrap();
    let stop = format!(r#"{{"transcript_path": {file:?}, "last_assistant_message": "Done."}}"#);
    let stop = HookEvent::parse(stop.as_bytes()).unwrap();
    Session::open(&file, Some(&stop))
        .unwrap()
        .for_each(|entry| _ = HookEvent::of_call(&entry.unwrap()).tool_call());
    Actions::read(&file).unwrap();
});
