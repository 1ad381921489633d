//! Which losses a checkpoint can make good, and what the verdict says then.

use ccaudit_agent::Operation;
use ccaudit_config::{Problems, Reader, Source};
use ccaudit_guard::{Guard, Losses, Origin, Owner, Response, Settings, Verdict};

use crate::project::Project;
use crate::world::Laptop;
use crate::{judge, surroundings};

const DRAFT: &str = "/home/dev/app/src/draft.ts";
const EDITED: &str = "/home/dev/app/src/index.ts";
const UNDO: &str = "ccaudit undo --step 4";

#[test]
fn a_saved_only_copy_names_the_undo_command() {
    let mut verdict = judge("rm src/draft.ts");
    let wanted = Losses { only_copies: vec![DRAFT.into()], discarded: Vec::new(), is_complete: true };
    assert_eq!(verdict.savable_losses(), Some(wanted));
    verdict.note_saved(UNDO, false);
    let reason = verdict.reason();
    assert_eq!(verdict.response(), Response::Warn);
    assert!(reason.contains("saved") && reason.contains(UNDO) && !reason.contains("cannot"), "{reason}");
}

#[test]
fn an_only_copy_that_was_not_saved_is_a_question() {
    let mut verdict = judge("git push -f origin topic; rm src/draft.ts");
    verdict.ask_because_save_failed("the disk is full");
    assert_eq!((verdict.response(), verdict.rules()), (Response::Ask, vec!["only-copy", "force-push"]));
    verdict.deny_instead_of_asking();
    assert_eq!(verdict.response(), Response::Deny);
    assert!(verdict.reason().contains("the disk is full"), "{}", verdict.reason());
}

#[test]
fn discarded_work_stays_a_question_unless_it_was_saved() {
    for (command, files) in [("git reset --hard", &[EDITED][..]), ("rm -rf src", &[DRAFT, EDITED])] {
        let mut verdict = judge(command);
        assert_eq!(verdict.savable_losses().unwrap().discarded, files, "{command}");
        verdict.note_saved(UNDO, false);
        assert_eq!(verdict.response(), Response::Ask, "{command}");
        verdict.note_saved(UNDO, true);
        assert_eq!(verdict.response(), Response::Warn, "{command}");
        assert!(verdict.reason().contains(UNDO), "{command}");
    }
}

#[test]
fn saving_files_does_not_change_other_questions_or_denials() {
    for command in [
        "git reset --hard && terraform destroy",
        "git reset --hard; ssh example.com git reset --hard",
        "rm src/draft.ts; rm -rf ~",
        "git stash drop",
    ] {
        let mut verdict = judge(command);
        let before = verdict.findings.clone();
        assert_eq!(verdict.savable_losses(), None, "{command}");
        verdict.note_saved(UNDO, true);
        assert_eq!(verdict.findings, before, "{command}");
    }
}

fn judge_with_settings(json: &str, command: &str) -> Verdict {
    let (source, mut settings) = (Source::new("settings.json".as_ref(), json), Settings::default());
    let reader = &mut Reader { source: &source, problems: &mut Problems::default() };
    let origin = Origin { owner: Owner::User, base: "/home/dev", home: "/home/dev" };
    settings.apply(&source.json().unwrap(), reader, &origin);
    Guard { settings: &settings, surroundings: &surroundings(), world: &Laptop::default() }
        .judge(&[Operation::Shell(command.into())])
}

#[test]
fn an_answer_that_the_settings_chose_stands() {
    for (json, command) in [
        (r#"{"rules": {"discard-work": "ask"}}"#, "git reset --hard"),
        (r#"{"rules": {"only-copy": "ask"}}"#, "rm -rf src"),
        (r#"{"rules": {"only-copy": "off"}}"#, "rm src/draft.ts"),
        (r#"{"ask": "deny"}"#, "git reset --hard"),
    ] {
        assert_eq!(judge_with_settings(json, command).savable_losses(), None, "{json}");
    }
    let mut verdict = judge_with_settings(r#"{"ask": "deny"}"#, "rm src/draft.ts");
    verdict.ask_because_save_failed("the disk is full");
    assert_eq!(verdict.response(), Response::Deny);
}

#[test]
fn no_file_is_left_out_where_there_are_many() {
    let names: Vec<String> = (0..2_100).map(|number| format!("/home/dev/notes/{number}.md")).collect();
    let project = Project::with(&names.iter().map(|name| (name.as_str(), "a")).collect::<Vec<_>>());
    let copies: Vec<String> = names[..80].iter().map(|name| format!("cp README.md {name}")).collect();
    let losses = project.judge(&copies.join("\n")).savable_losses().unwrap();
    assert_eq!((losses.only_copies.len(), losses.is_complete), (80, true));
    // A folder with more names than the guard lists stands for what a wildcard matches in it.
    assert_eq!(project.judge("rm ~/notes/20*.md").changes.paths, ["/home/dev/notes"]);
}

#[test]
fn a_discarded_file_is_named_once() {
    for command in [
        "git checkout -- src/index.ts",
        "git restore ./src/index.ts",
        "cd src && git restore index.ts",
        "git restore src",
        "git reset --hard",
    ] {
        let effect = &judge(command).findings[0].effect;
        assert_eq!(effect.matches("index.ts").count(), 1, "{effect}");
    }
}
