//! Which losses a checkpoint can make good, and what the verdict says then.

use ccaudit_guard::{Losses, Response};

use crate::judge;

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
    verdict.ask_since_unsaved("the disk is full");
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
fn saving_softens_no_other_question_and_no_denial() {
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
