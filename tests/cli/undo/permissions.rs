//! Undo with files and folders that are unreadable or read-only.

use super::*;

fn project_of_plain_user() -> Sandbox {
    crate::as_plain_user(project())
}

#[test]
fn modes_that_lock_the_owner_out_are_undone() {
    for accident in [
        "find src notes .env -depth -exec chmod 000 {} +",
        "chmod -R a-w .",
        "find . -mindepth 1 -depth -not -path './.git*' -exec chmod 000 {} +",
        "find src notes -depth -exec chmod 644 {} +",
        "echo x > src/a.py; rm notes/plan.md; touch src/new; chmod -R a-w src notes",
        "echo x > src/a.py; rm notes/plan.md; touch src/new; chmod 000 src notes",
        "mkdir -p new/deep; touch new/deep/file; chmod -R a-w new",
    ] {
        let sandbox = project_of_plain_user();
        sandbox.write("src/deep/er/c.py", "c\n");
        let before = tree(&sandbox);
        Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program(accident));
        let ran = undo(&sandbox, "");
        assert_eq!(tree(&sandbox), before, "{accident}\n{ran}");
    }
}

#[test]
fn a_file_comes_back_in_a_folder_that_has_always_been_read_only() {
    let sandbox = project_of_plain_user();
    sandbox.shell("chmod 555 src notes");
    let before = tree(&sandbox);
    let accident = "echo x > src/a.py; chmod u+w notes; mv notes/plan.md notes/other.md; chmod u-w notes";
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program(accident));
    undo(&sandbox, "");
    assert_eq!(tree(&sandbox), before);
    sandbox.shell("chmod u+w src notes");
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_its_loss_asks() {
    let sandbox = project_of_plain_user();
    sandbox.shell("chmod 000 shop.db");
    let agent = Agent::new(&sandbox, "s");
    agent.turn("go", |agent| {
        assert_eq!(crate::guard_hook::decision(&agent.bash("rm -f shop.db .env")), "ask");
    });
    assert_eq!(agent.notices().matches("(not readable): `shop.db`").count(), 1, "{}", agent.notices());
    let ran = sandbox.ccaudit("undo --yes").ran();
    assert!(ran.code == Some(1) && ran.stdout.contains("cannot restore shop.db"), "{ran}");
    assert!(sandbox.exists(".env") && !ran.stdout.contains("Done:"), "{ran}");
}
