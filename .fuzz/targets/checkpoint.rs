//! Any bytes as one file of a checkpoint store. The input's first line says which file.
//!
//! An undo is only planned, never carried out, and the input cannot name a path outside the throwaway folder.
#![no_main]

use std::fs;

use ccaudit_checkpoint::{NewCall, Recorder, Selection, Settings, Store, net_changes};

/// JSON in which no string is an absolute path, or has a `..` or an escape that could spell one.
fn without_outside_paths(json: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    for byte in json {
        let starts_at_root = *byte == b'/' && kept.last() == Some(&b'"');
        kept.push(if starts_at_root || b".%\\".contains(byte) { b'_' } else { *byte });
    }
    kept
}

/// An index whose paths are all plain names, with the checksum that the fuzzer could not guess.
fn as_index(body: &[u8]) -> Vec<u8> {
    let mut index: Vec<u8> =
        body.iter().map(|byte| if b"./".contains(byte) { b'_' } else { *byte }).collect();
    index.extend(crc32fast::hash(&index).to_le_bytes());
    index
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|byte| *byte == b'\n') else { return };
    let (name, body) = (&input[..end], &input[end + 1..]);
    let session_file = format!("sessions/{}", &ccaudit_sys::hash::of(b"s")[..16]);
    let (name, bytes) = match name {
        b"index" => ("index", as_index(body)),
        b"calls" => ("calls", without_outside_paths(body)),
        b"usage" => ("usage", body.to_vec()),
        b"session" => (session_file.as_str(), without_outside_paths(body)),
        b"turn" => ("turns/00000000000000000001-a", without_outside_paths(body)),
        _ => return,
    };
    let place = tempfile::tempdir().unwrap();
    let project = place.path().canonicalize().unwrap().join("project");
    let file = project.join("kept_txt");
    let store = Store::new(&place.path().join("stores"), project.clone(), None, Vec::new);
    for folder in [project, store.dir().join("turns"), store.dir().join("sessions")] {
        fs::create_dir_all(folder).unwrap();
    }
    fs::write(&file, "old").unwrap();
    fs::write(store.dir().join(name), bytes).unwrap();

    // Whatever the damage, later work is still recorded.
    let mut recorder = Recorder::new(store.clone(), "s", "claude", Settings::default);
    recorder.at_prompt(None, "edit").unwrap();
    recorder.before_call(NewCall { key: "new", paths: vec![file.clone()], ..NewCall::default() }).unwrap();
    fs::write(&file, "newer").unwrap();
    recorder.after_call("new").unwrap();
    recorder.at_stop().unwrap();
    assert!(store.has_changed(&file), "the edit was not recorded");

    for turn in store.turns().unwrap() {
        let changes = net_changes(&turn.steps);
        assert!(changes.is_sorted_by(|one, other| one.path < other.path));
        store.read_all(&changes.iter().map(|change| &change.before).collect::<Vec<_>>());
    }
    for selection in [Selection::LastTurn, Selection::To("a".into()), Selection::Session("s1".into())] {
        if let Ok(plan) = store.plan_undo(&Settings::default(), &selection, &[]) {
            assert!(plan.actions.is_sorted_by(|one, other| one.path < other.path));
        }
    }
    assert_eq!(fs::read(&file).unwrap(), b"newer");
});
