//! A store in which the name of a turn's file is damaged.

use std::fs;
use std::path::Path;

use ccaudit_checkpoint::{NewCall, Notice, Recorder, Settings, Store};

fn edit(recorder: &mut Recorder, file: &Path, key: &str) {
    recorder.before_call(NewCall { key, paths: vec![file.to_owned()], ..NewCall::default() }).unwrap();
    fs::write(file, key).unwrap();
    recorder.after_call(key).unwrap();
}

#[test]
fn a_damaged_turn_name_is_reported_and_later_edits_are_recorded() {
    for damaged in ["", "0/1-a", "../escaped", &"1".repeat(300)] {
        let place = ccaudit_sys::files::private_temp_dir(&std::env::temp_dir()).unwrap();
        let project = ccaudit_sys::files::real_path(place.path()).join("project");
        fs::create_dir(&project).unwrap();
        let store = Store::new(&place.path().join("stores"), project.clone(), None, Vec::new);
        let mut recorder = Recorder::new(store.clone(), "s", "claude", Settings::default);
        edit(&mut recorder, &project.join("first"), "one");

        let only_file_in = |folder| fs::read_dir(store.dir().join(folder)).unwrap().next().unwrap().unwrap();
        let name = only_file_in("turns").file_name().into_string().unwrap();
        for file in [store.dir().join("calls"), only_file_in("sessions").path()] {
            let text = fs::read_to_string(&file).unwrap();
            assert!(text.contains(&name), "{text}");
            fs::write(file, text.replace(&name, damaged)).unwrap();
        }

        edit(&mut recorder, &project.join("second"), "two");
        recorder.at_stop().unwrap();
        assert!(recorder.notices.contains(&Notice::Damaged), "{damaged}");
        assert!(store.has_changed(&project.join("second")), "{damaged}");
        assert!(!store.dir().join("escaped").exists());
    }
}
