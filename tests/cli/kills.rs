//! Every command, killed before each of its changes to the disk. strace picks the moment, since a timer misses most.

use ccaudit_testkit::{Ran, Run, Sandbox};
use serde_json::json;

use crate::compact::holdings;
use crate::faults::{ALL_OPENS, COMMANDS, furnished};
use crate::receiver::Receiver;
use crate::undo::{Agent, id_of, project, tree, undo};

const TRACE: &str = "strace -qq -y -o ../steps -e signal=none \
    -e trace='/^(write|mkdir|rmdir|rename|link|unlink|symlink|f?chmod|ftruncate|copy_file_range)'";
const SAVE: &str = "cd ..; rm -rf saved; mkdir saved; cp -a home project trail saved";
const RESTORE: &str = "cd ..; rm -rf home project trail; cp -a saved/* .";
/// Lists the user's files. It skips caches, state, temporary files, and the report page, which contains the time.
const USERS_FILES: &str = r"find . ~ \( -name .git -o -name .cache -o -name .local -o -name '*ccaudit-*' -o -name page.html \) -prune \
    -o -type f -printf '%p %s\n' | sort";

const KILL: &str = "signal=KILL";

/// Each traced system call that made a lasting change, with the strace option that injects `fault` at that call.
fn moments(sandbox: &Sandbox, fault: &str) -> Vec<(String, String)> {
    let (steps, scratch) = (sandbox.read("../steps"), sandbox.root.join("tmp/"));
    let (mut calls, mut found) = (Vec::new(), Vec::new());
    for line in steps.lines() {
        let call = line.split_once('(').unwrap().0;
        calls.push(call);
        let turn = calls.iter().filter(|it| **it == call).count();
        if ![" = -1 ", "<pipe:", scratch.to_str().unwrap()].iter().any(|sign| line.contains(sign)) {
            found.push((line.to_owned(), format!("-e inject={call}:{fault}:when={turn}")));
        }
    }
    found
}

/// Kills `command` at each step, and returns the number of kills. Asserts that no entry is lost, that the trail still
/// verifies, and that running the command again gives the same result as a run that was not killed.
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
    for (step, kill) in moments(sandbox, KILL) {
        let moment = format!("`{command}`, killed at {step}");
        sandbox.shell(RESTORE);
        // A cache is not written in every run, so this step may not be reached and the command may not be killed.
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
fn a_first_install_survives_a_kill_at_each_step() {
    let sandbox = furnished();
    sandbox.shell("ccaudit uninstall");
    assert!(survive_kills(&sandbox, "install --dest ../trail") > 3);
}

#[test]
fn forgetting_part_of_an_archive_survives_a_kill_at_each_step() {
    let sandbox = furnished();
    sandbox.shell("ccaudit compact");
    assert!(survive_kills(&sandbox, "trail forget --yes --before 2020-01-01T00:00:00.010Z") > 3);
}

/// Runs `command` once for each of its changes to the disk, from the same start, with `fault` injected there.
/// `check` gets each run's result and a description of the step. Returns the number of runs.
pub(crate) fn at_each_step(
    sandbox: &Sandbox,
    command: &str,
    fault: &str,
    check: impl Fn(&Ran, &str),
) -> usize {
    let run = |option: &str| {
        sandbox.command("bash").args(["-c", &format!("{TRACE} {option} ccaudit {command}; exit")]).ran()
    };
    sandbox.shell(&format!("mkdir -p ../trail; ({SAVE}); {RESTORE}"));
    let whole = run("");
    assert!(whole.code == Some(0) && whole.stderr.is_empty(), "{whole}");
    let moments = moments(sandbox, fault);
    for (step, option) in &moments {
        sandbox.shell(RESTORE);
        check(&run(option), &format!("`{command}`, with {fault} at {step}"));
    }
    moments.len()
}

/// Changes a file, deletes one, makes one, and turns a file into a link and a folder into a file.
pub(crate) const DAMAGE: &str =
    "echo x > src/b.py; rm -r .env notes README.md; touch notes; ln -s src README.md; mkdir new; touch new/a";

#[test]
fn a_killed_hook_loses_no_file_and_no_checkpoint() {
    for name in ["PreToolUse", "PostToolUse", "Stop"] {
        let sandbox = project();
        let (first, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
        agent.turn("earlier", |agent| agent.write("src/a.py", "earlier work\n"));
        let (earlier, second) = (id_of(&sandbox, "earlier"), tree(&sandbox));
        agent.prompt("later");
        let command = "rm shop.db; echo x > src/b.py";
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "a", "tool_response": {} });
        for done in ["PreToolUse", "PostToolUse", "Stop"].into_iter().take_while(|done| *done != name) {
            sandbox.hook("--hook-mode", &agent.event(done, call.clone()));
            if done == "PreToolUse" {
                sandbox.shell(command);
            }
        }
        sandbox.write("../home/event", agent.event(name, call.clone()).to_string());
        let present = tree(&sandbox);
        let kills = at_each_step(&sandbox, "--hook-mode <~/event", KILL, |_, moment| {
            assert_eq!(tree(&sandbox), present, "{moment}");
            if name == "PreToolUse" {
                agent.bash(command);
            }
            undo(&sandbox, "");
            assert_eq!(tree(&sandbox), second, "{moment}");
            undo(&sandbox, &format!("--to {earlier}"));
            assert_eq!(tree(&sandbox), first, "{moment}");
        });
        assert!(kills > 3 && agent.notices().is_empty(), "{name}: {kills} {}", agent.notices());
    }
}

#[test]
fn a_killed_undo_is_finished_by_the_next_and_both_can_be_undone() {
    let sandbox = project();
    sandbox.shell("chmod 750 notes");
    let first = tree(&sandbox);
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program(DAMAGE));
    let damaged = tree(&sandbox);
    let kills = at_each_step(&sandbox, "undo --yes", KILL, |_, moment| {
        undo(&sandbox, "");
        assert_eq!(tree(&sandbox), first, "{moment}");
        undo(&sandbox, &format!("--to {}", id_of(&sandbox, "ccaudit undo")));
        assert_eq!(tree(&sandbox), damaged, "{moment}");
    });
    assert!(kills > 20, "{kills}");
}
