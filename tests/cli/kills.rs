//! Every command, killed before each of its changes to the disk. strace picks the moment, since a timer misses most.

use ccaudit_testkit::{Run, Sandbox};

use crate::compact::holdings;
use crate::faults::{ALL_OPENS, COMMANDS, furnished};
use crate::receiver::Receiver;

const TRACE: &str =
    "strace -qq -y -o ../steps -e signal=none -e trace='/^(write|mkdir|rmdir|rename|link|unlink)'";
const SAVE: &str = "cd ..; rm -rf saved; mkdir saved; cp -a home project trail saved";
const RESTORE: &str = "cd ..; rm -rf home project trail; cp -a saved/* .";
/// Without caches, state, what a killed command had staged, and the page, which tells the time.
const USERS_FILES: &str = r"find . ~ \( -name .git -o -name .cache -o -name .local -o -name '*ccaudit-*' -o -name page.html \) -prune \
    -o -type f -printf '%p %s\n' | sort";

/// Each traced call that changed something that lasts, and the option that makes strace kill there.
fn moments(sandbox: &Sandbox) -> Vec<(String, String)> {
    let (steps, scratch) = (sandbox.read("../steps"), sandbox.root.join("tmp/"));
    let (mut calls, mut found) = (Vec::new(), Vec::new());
    for line in steps.lines() {
        let call = line.split_once('(').unwrap().0;
        calls.push(call);
        let turn = calls.iter().filter(|it| **it == call).count();
        if ![" = -1 ", "<pipe:", scratch.to_str().unwrap()].iter().any(|sign| line.contains(sign)) {
            found.push((line.to_owned(), format!("-e inject={call}:signal=KILL:when={turn}")));
        }
    }
    found
}

/// A kill loses no entry and raises no alarm, and the next run ends as if there had been none. Counts the kills.
fn survive_kills(sandbox: &Sandbox, command: &str) -> usize {
    let receiver = Receiver::start(Vec::new(), None);
    let run = |tracer: &str| {
        let line = format!("URL=http://127.0.0.1:{}; {tracer} ccaudit {command}; exit", receiver.port);
        sandbox.command("bash").args(["-c", &line]).ran()
    };
    let mut kept = holdings(sandbox);
    sandbox.shell(&format!("({SAVE}); {RESTORE}"));
    let whole = run(TRACE);
    assert!(!whole.stderr.contains("strace"), "{whole}");
    let (left, files) = (holdings(sandbox), sandbox.shell(USERS_FILES));
    kept.retain(|entry, _| left.contains_key(entry));
    let mut kills = 0;
    for (step, kill) in moments(sandbox) {
        let moment = format!("`{command}`, killed at {step}");
        sandbox.shell(RESTORE);
        // A cache is not written in every run, so a step may not come again.
        kills += usize::from(run(&format!("{TRACE} {kill}")).code == Some(137));
        // Until the next compaction, an entry may be both loose and archived.
        let held = holdings(sandbox);
        assert!(kept.keys().all(|entry| held.contains_key(entry)), "{moment}");
        let opened = sandbox.command("bash").args(["-ec", ALL_OPENS]).ran();
        assert!(opened.code == Some(0) && opened.stderr.is_empty(), "{moment}\n{opened}");

        let (again, held) = (run(""), holdings(sandbox));
        assert_eq!(again.code, whole.code, "{moment}\n{again}");
        assert!(kept.keys().all(|entry| held.get(entry) == Some(&1)), "{moment}");
        assert_eq!(sandbox.shell(USERS_FILES), files, "{moment}");
    }
    kills
}

#[test]
fn every_command_survives_a_kill_at_each_step() {
    let sandbox = furnished();
    let kills: usize = COMMANDS.split("; ").map(|command| survive_kills(&sandbox, command)).sum();
    assert!(kills > 100, "{kills}");
}

#[test]
fn so_does_a_first_install() {
    let sandbox = furnished();
    sandbox.shell("ccaudit uninstall");
    assert!(survive_kills(&sandbox, "install --dest ../trail") > 3);
}

#[test]
fn so_does_forgetting_part_of_an_archive() {
    let sandbox = furnished();
    sandbox.shell("ccaudit compact");
    assert!(survive_kills(&sandbox, "trail forget --yes --before 2020-01-01T00:00:00.010Z") > 3);
}
