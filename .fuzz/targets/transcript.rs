//! Any bytes as a transcript.
#![no_main]

use ccaudit_agent::transcript::{Actions, Session};
use ccaudit_agent::{DEFAULT_AGENT, Event, NoEnvironment};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let place = tempfile::tempdir().unwrap();
    let file = place.path().join("session.jsonl");
    std::fs::write(&file, bytes).unwrap();
    let stop = format!(r#"{{"transcript_path": {file:?}, "last_assistant_message": "Done."}}"#);
    let stop = Event::parse(stop.as_bytes(), DEFAULT_AGENT, &NoEnvironment).unwrap();
    Session::open(&file, Some(&stop)).unwrap().for_each(|entry| drop(entry.unwrap()));
    Actions::read(&file).unwrap();
});
