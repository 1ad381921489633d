//! Any bytes as a transcript, in each agent's format.
#![no_main]

mod windows_text;

use std::path::Path;

use ccaudit_agent::transcript::{Actions, Entry, Session};
use ccaudit_agent::{AGENTS, Event, NoEnvironment};

fn entries(file: &Path, event: Option<&Event>) -> Vec<Entry> {
    Session::open(file, event).unwrap().map(Result::unwrap).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let place = tempfile::tempdir().unwrap();
    // Codex's reader looks for related files a few folders up.
    let file = place.path().join("sessions/2026/01/02/session.jsonl");
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, bytes).unwrap();
    let stop = format!(r#"{{"transcript_path": {file:?}, "last_assistant_message": "Done."}}"#);
    for agent in AGENTS {
        let Some(format) = agent.transcripts() else { continue };
        let stop = Event::parse(stop.as_bytes(), *agent, &NoEnvironment).unwrap();
        format.lag(&file, &stop);
        format.has_running_subagent(&file);
        format.session_id(&file);
        for entry in format.entries_marking_rewinds(&file).unwrap() {
            format.command_output(&entry.unwrap().text);
        }
    }
    Actions::read(&file).unwrap();

    let stop = Event::parse(stop.as_bytes(), AGENTS[0], &NoEnvironment).unwrap();
    let read = entries(&file, Some(&stop));
    assert!(read.is_sorted_by_key(|entry| entry.turn));
    assert!(read.iter().all(|entry| entry.turn > 0 && !entry.is_rewound));
    if let Some(text) = str::from_utf8(bytes).ok().and_then(windows_text::windows_text) {
        std::fs::write(&file, text).unwrap();
        assert_eq!(entries(&file, Some(&stop)), read);
    }
});
