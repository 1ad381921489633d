//! Any changes, made in any way, and then an undo, give the first tree.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use ccaudit_checkpoint::{NewCall, Recorder, Selection, Settings, Store};
use ccaudit_testkit::tree_of;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Few, so that changes meet. Each can be a file, a link or a folder.
const PATHS: [&str; 10] = ["a", "b", "a/x", "a/y", "b/x", "a/x/deep", "c %41", "d", "d-wal", "a.x"];

#[derive(Clone, Debug)]
enum Change {
    Write(&'static str, Vec<u8>),
    Remove(&'static str),
    Move(&'static str, &'static str),
    Link(&'static str, &'static str),
    MakeFolder(&'static str),
    SetMode(&'static str, u32),
}

#[derive(Clone, Copy, Debug)]
enum Way {
    NamedByCall,
    HiddenInCall,
    CallThatNeverEnds,
    BetweenCalls,
}

fn change() -> impl Strategy<Value = Change> {
    let path = || select(&PATHS[..]);
    prop_oneof![
        3 => (path(), vec(0..3u8, 0..3)).prop_map(|(path, bytes)| Change::Write(path, bytes)),
        2 => path().prop_map(Change::Remove),
        2 => (path(), path()).prop_map(|(from, to)| Change::Move(from, to)),
        1 => (path(), select(&["x", "b", "nowhere"][..])).prop_map(|(path, target)| Change::Link(path, target)),
        1 => path().prop_map(Change::MakeFolder),
        1 => (path(), select(&[0o700, 0o755, 0o770][..])).prop_map(|(path, mode)| Change::SetMode(path, mode)),
    ]
}

impl Change {
    fn paths(&self) -> Vec<&'static str> {
        match *self {
            Self::Move(from, to) => vec![from, to],
            Self::Write(path, _)
            | Self::Remove(path)
            | Self::Link(path, _)
            | Self::MakeFolder(path)
            | Self::SetMode(path, _) => vec![path],
        }
    }

    /// One that does not fit the tree fails, as a command would.
    fn apply(&self, project: &Path) {
        let place = project.join(self.paths()[0]);
        let _ = fs::create_dir_all(place.parent().unwrap());
        let _ = match self {
            Self::Write(_, bytes) => fs::write(place, bytes),
            Self::Remove(_) => fs::remove_file(&place).or_else(|_| fs::remove_dir_all(place)),
            Self::Move(_, to) => fs::rename(place, project.join(to)),
            Self::Link(_, target) => symlink(target, place),
            Self::MakeFolder(_) => fs::create_dir(place),
            Self::SetMode(_, mode) => fs::set_permissions(place, fs::Permissions::from_mode(*mode)),
        };
    }
}

fn undo(store: &Store, selection: &Selection) -> String {
    let settings = Settings::default();
    let plan = store.plan_undo(&settings, selection, &[]).unwrap();
    let outcome = store.undo(&settings, &plan, "undo").unwrap();
    let failures: Vec<_> =
        outcome.failures.iter().map(|failure| format!("{}: {}", failure.path, failure.cause)).collect();
    assert!(plan.kept.is_empty() && failures.is_empty(), "{failures:?} {plan:#?}");
    outcome.id
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn undo_gives_the_first_tree_and_can_itself_be_undone(
        setup in vec(change(), 0..10),
        turns in vec(vec((change(), select(&[Way::NamedByCall, Way::HiddenInCall, Way::CallThatNeverEnds, Way::BetweenCalls][..])), 1..8), 1..3),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().canonicalize().unwrap().join("project");
        fs::create_dir(&project).unwrap();
        for change in &setup {
            change.apply(&project);
        }
        let first = tree_of(&project);

        let store = Store::new(&folder.path().join("stores"), project.clone(), None, Vec::new);
        let mut recorder = Recorder::new(store.clone(), "session", "agent", Settings::default);
        for turn in &turns {
            recorder.at_prompt(None, "go").unwrap();
            recorder.before_call(NewCall::default()).unwrap();
            recorder.after_call("").unwrap();
            for (number, (change, way)) in turn.iter().enumerate() {
                let key = &number.to_string();
                let paths = change.paths().iter().map(|path| project.join(path)).collect();
                match way {
                    Way::NamedByCall | Way::CallThatNeverEnds => drop(recorder.before_call(NewCall { key, paths, ..NewCall::default() }).unwrap()),
                    Way::HiddenInCall => drop(recorder.before_call(NewCall { key, may_change_any_file: true, ..NewCall::default() }).unwrap()),
                    Way::BetweenCalls => {}
                }
                change.apply(&project);
                if matches!(way, Way::NamedByCall | Way::HiddenInCall) {
                    recorder.after_call(key).unwrap();
                }
            }
            recorder.at_stop().unwrap();
        }
        let last = tree_of(&project);

        let id = undo(&store, &Selection::Session("session".to_owned()));
        prop_assert_eq!(&tree_of(&project), &first);
        if first != last {
            undo(&store, &Selection::Step(id));
            prop_assert_eq!(tree_of(&project), last);
        }
    }
}
