//! What an agent may do with `ccaudit undo`, the checkpoints' store and the settings for a night's run.

use ccaudit_agent::Operation;
use ccaudit_guard::{Guard, Response, Settings, Surroundings};

use crate::project::assert_verdicts;
use crate::world::Laptop;
use crate::{assert_all, assert_rule, judge_on, surroundings};

#[test]
fn an_agent_may_restore_named_files_but_a_wider_undo_asks() {
    assert_all(
        Response::Off,
        &[
            "ccaudit undo src/draft.ts --yes",
            "ccaudit undo -y --step 4 .env data/gone.db",
            "cd src && npx ccaudit undo --to=4 -y -- app.py '[id].tsx'",
            "ccaudit undo --list --json",
            "ccaudit undo --to 4 --dry-run",
            "ccaudit undo -h",
            "ccaudit review --diff",
        ],
    );
    assert_rule(
        Response::Ask,
        "wide-undo",
        &[
            "ccaudit undo",
            "ccaudit undo --to 4 --yes",
            "ccaudit undo -y --session a README.md",
            "ccaudit undo -y .",
            "ccaudit undo -y README.md docs",
            "ccaudit undo -y gone/",
            "ccaudit undo -y src/*.ts",
            "ccaudit undo -y '*.md'",
            "ccaudit undo -y $(git diff --name-only)",
            "echo y | ~/.cargo/bin/ccaudit undo",
        ],
    );
    assert_rule(Response::Ask, "checks-edit", &["ccaudit undo -y .ccaudit/settings.json"]);
}

#[test]
fn the_store_is_neither_read_nor_changed_wherever_it_lies() {
    for state_home in ["/home/dev/.local/state", "/tmp/state", "/data/dev/state"] {
        let surroundings =
            Surroundings { state_dir: Some(format!("{state_home}/ccaudit")), ..surroundings() };
        let guard =
            Guard { settings: &Settings::default(), surroundings: &surroundings, world: &Laptop::default() };
        let store = format!("{state_home}/ccaudit/checkpoints");
        let judge = |command: &str| guard.judge(&[Operation::Shell(command.replace("STORE", &store))]);
        let reads = [
            "cat STORE/a/objects/b",
            "cut -d= -f1 STORE/a/objects/b",
            "rg TOKEN STORE",
            "grep -r TOKEN $XDG_STATE_HOME",
            "cp -r STORE /tmp/a",
            "cp -r STORE STORE.bak",
            "tar czf /tmp/a.tgz -C $XDG_STATE_HOME ccaudit",
            "find STORE/.. -type f -exec cat {} +",
        ];
        assert_verdicts(Response::Deny, "credential-read", &reads, judge);
        let changes = [
            "rm -rf STORE",
            "rm -rf $XDG_STATE_HOME",
            "mv STORE/.. /tmp/a",
            "mv $XDG_STATE_HOME /tmp/a",
            "echo > STORE/a/log",
            "find STORE -mtime +1 -delete",
            "chmod -R a+r STORE",
        ];
        assert_verdicts(Response::Deny, "guard-removal", &changes, judge);
        assert_verdicts(
            Response::Off,
            "",
            &["du -sh STORE", "ls STORE", "cat $XDG_STATE_HOME/nvim/log"],
            judge,
        );

        let search = Operation::Search { path: Some(state_home.into()), glob: None, shows_content: true };
        for call in [[Operation::Read(format!("{store}/a"))], [search]] {
            assert_eq!(guard.judge(&call).response(), Response::Deny, "{call:?}");
            assert!(guard.refusal_for_judge(&call).is_some(), "{call:?}");
        }
    }
}

#[test]
fn turning_off_checkpoints_or_unattended_mode_counts_as_loosening() {
    for content in [r#"{"checkpoints": {"enabled": false}}"#, r#"{"notify": "true"}"#] {
        let write = Operation::Write { path: "~/.ccaudit/settings.json".into(), content: content.into() };
        let verdict = judge_on(&Laptop::default(), &write);
        assert_eq!((verdict.response(), verdict.rules()), (Response::Ask, vec!["checks-edit"]));
    }
    assert_rule(
        Response::Ask,
        "checks-edit",
        &[
            "CCAUDIT_UNATTENDED=0 claude -p go",
            "unset CCAUDIT_UNATTENDED; codex exec go",
            "env -u CCAUDIT_UNATTENDED claude -p go",
        ],
    );
    assert_all(Response::Off, &["CCAUDIT_UNATTENDED=1 claude -p go", "CCAUDIT_UNATTENDED=0 cargo test"]);
}
