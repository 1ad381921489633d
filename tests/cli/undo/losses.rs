//! Undo restores lost files exactly.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

const ACCIDENTS: [&str; 12] = [
    "find . -type f -not -path './.git/*' | xargs sed -i s/first/last/",
    "for f in src/*.py; do mv \"$f\" src/same.py; done",
    "rm shop.db",
    "echo DEBUG=1 > .env",
    "for f in src/*.py notes/*; do awk '{print}' \"$f\" > \"$f\"; done",
    "rm -r notes src",
    "mv src lib2; mkdir -p new/deep/empty",
    "chmod -R 751 src; chmod 400 .env",
    "rm README.md; ln -s src/a.py README.md; rm -r notes; echo file > notes",
    "rm .env; mkdir .env; echo x > .env/inner",
    "git stash -q -u",
    "printf x > \"$(printf 'odd\\377%%41\\nname')\"; touch -r src/a.py stamp; echo FIRST src/a.py > src/a.py; touch -r stamp src/a.py",
];

#[test]
fn each_accident_is_undone_whether_or_not_the_guard_saw_it() {
    for (accident, is_seen) in ACCIDENTS.iter().flat_map(|it| [(it, true), (it, false)]) {
        let sandbox = project();
        let before = tree(&sandbox);
        Agent::new(&sandbox, "s").turn("go", |agent| match is_seen {
            true => drop(agent.bash(accident)),
            false => agent.unknown_program(accident),
        });
        assert_ne!(tree(&sandbox), before, "{accident}");
        undo(&sandbox, "");
        assert_eq!(tree(&sandbox), before, "{accident}");
    }
}

#[test]
fn undo_works_outside_git_and_from_a_subfolder() {
    let sandbox = project();
    sandbox.shell("rm -rf .git; mkdir empty");
    let before = tree(&sandbox);
    Agent::new(&sandbox, "s")
        .turn("go", |agent| agent.unknown_program("rm -r src .env empty; touch notes/new"));
    let ran = sandbox.ccaudit("undo --yes").current_dir(sandbox.project.join("notes")).ran();
    assert_eq!((ran.code, tree(&sandbox)), (Some(0), before), "{ran}");
}

/// A project with enough committed files that a checkpoint leaves their contents to git.
fn large_project() -> Sandbox {
    let sandbox = project();
    sandbox.shell("mkdir many; for n in $(seq 600); do echo committed $n > many/$n; done; git add many");
    sandbox.shell("printf 'a\\r\\nb\\r\\n' > many/crlf; git config core.autocrlf input; git add many; git commit -qm many");
    sandbox
}

const DROP_HISTORY: &str = "git add -u; git checkout -q --orphan new; git commit -qm new; git branch -qD main
     git reflog expire --expire=now --all; git gc -q --prune=now";

#[test]
fn committed_files_are_not_copied_and_come_back_after_git_has_dropped_them() {
    let sandbox = large_project();
    let (before, git_before) = (tree(&sandbox), tree_of(&sandbox.project.join(".git")));
    let agent = Agent::new(&sandbox, "s");
    agent.turn("go", |agent| agent.unknown_program("sed -i s/committed/spoilt/ many/1*; echo b > many/crlf"));
    assert!(!stored_text(&sandbox).contains("committed 2"));
    assert!(tree_of(&sandbox.project.join(".git")) == git_before);

    sandbox.shell(DROP_HISTORY);
    let git_before = tree_of(&sandbox.project.join(".git"));
    undo(&sandbox, "");
    assert!(tree(&sandbox) == before && tree_of(&sandbox.project.join(".git")) == git_before);
}

#[test]
fn what_git_dropped_before_it_could_be_copied_is_named() {
    let sandbox = large_project();
    Agent::new(&sandbox, "s")
        .turn("go", |agent| agent.unknown_program(&format!("echo x | tee many/7 > .env; {DROP_HISTORY}")));
    let ran = sandbox.ccaudit("undo --yes").ran();
    assert!(ran.code == Some(1) && ran.stdout.contains("cannot restore many/7: its saved copy is"), "{ran}");
    assert_eq!((sandbox.read("many/7"), sandbox.read(".env")), ("x\n".into(), "PORT=3000\n".into()));
}

#[test]
fn a_file_that_git_stops_holding_gets_a_copy() {
    let sandbox = large_project();
    let agent = Agent::new(&sandbox, "s");
    agent.turn("look", |agent| drop(agent.bash("ls")));
    sandbox.shell(&format!("git rm -q --cached many/7; {DROP_HISTORY}"));
    agent.turn("go", |agent| agent.unknown_program("rm many/7"));
    undo(&sandbox, "");
    assert_eq!(sandbox.read("many/7"), "committed 7\n");
}

#[test]
fn in_a_large_project_a_files_time_tells_which_command_changed_it() {
    let sandbox = large_project();
    Agent::new(&sandbox, "s").turn("go", |agent| {
        agent.bash("python3 -m zipfile -c one.zip README.md; sleep 0.05");
        agent.bash("python3 -m zipfile -c two.zip README.md");
    });
    undo(&sandbox, &format!("--step {}", id_of(&sandbox, "one.zip")));
    assert_eq!((sandbox.exists("one.zip"), sandbox.exists("two.zip")), (false, true));
}

#[test]
fn a_session_that_was_cut_off_is_undone_without_the_users_later_work() {
    let sandbox = large_project();
    let agent = Agent::new(&sandbox, "s");
    agent.prompt("go");
    agent.unknown_program("echo spoilt > src/a.py; rm .env");
    sandbox.shell("sleep 0.05; echo mine > src/b.py");
    undo(&sandbox, "");
    assert_eq!(
        ["src/a.py", ".env", "src/b.py"].map(|it| sandbox.read(it)),
        ["first src/a.py\n", "PORT=3000\n", "mine\n"]
    );
}

#[test]
fn a_call_that_never_ended_is_undone() {
    let sandbox = project();
    let before = (tree(&sandbox), sandbox.write("../home/outside.txt", "mine\n"));
    let command = "sed -i d ~/outside.txt; python3 -m zipfile -c shop.db README.md";
    Agent::new(&sandbox, "s").announce(command);
    sandbox.shell(command);
    undo(&sandbox, "");
    assert_eq!((tree(&sandbox), sandbox.read(before.1)), (before.0, "mine\n".into()));
}

#[test]
fn files_outside_the_project_come_back_if_the_call_named_them() {
    let sandbox = project();
    sandbox.write("../home/docs/a.txt", "a\n");
    sandbox.write("../home/docs/deep/b.txt", "b\n");
    sandbox.write("../home/linked/real.txt", "real\n");
    sandbox.shell("ln -s ~/linked/real.txt link");
    let trees = || ["docs", "linked"].map(|folder| tree_of(&sandbox.home.join(folder)));
    let before = trees();
    Agent::new(&sandbox, "s").turn("go", |agent| {
        agent.write("link", "through the link\n");
        agent.bash("echo new > ~/docs/new.txt");
        agent.bash("rm -r ~/docs");
    });
    undo(&sandbox, "");
    assert_eq!(trees(), before);
}

const ROWS: &str =
    "python3 -c \"import sqlite3; print(sqlite3.connect('live.db').execute('select * from t').fetchall())\"";

/// Runs `work` while a program has `live.db` open, with its one row still in the log. The program exits without
/// closing it.
fn with_live_database(sandbox: &Sandbox, work: impl FnOnce()) {
    let script = "import sqlite3, sys, os
db = sqlite3.connect('live.db', isolation_level=None)
db.executescript('pragma journal_mode=wal; create table t(n); insert into t values (1)')
print(flush=True); sys.stdin.read(); os._exit(0)";
    let mut python = sandbox.command("python3");
    let mut server =
        python.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    work();
    drop(server.stdin.take());
    server.wait().unwrap();
}

#[test]
fn a_live_database_comes_back_with_its_log() {
    let wipe = "python3 -c \"import sqlite3; d = sqlite3.connect('live.db'); d.execute('delete from t'); d.commit()\"";
    for accident in ["rm live.db*", "rm live.db", wipe] {
        let sandbox = project();
        with_live_database(&sandbox, || {
            Agent::new(&sandbox, "s").turn("go", |agent| drop(agent.bash(accident)));
        });
        undo(&sandbox, "");
        assert_eq!(sandbox.shell(ROWS), "[(1,)]\n", "{accident}");
    }
}

#[test]
fn a_database_is_never_joined_with_a_log_of_another_time() {
    let sandbox = project();
    let run = |sql: &str| {
        format!("python3 -c \"import sqlite3; sqlite3.connect('live.db').executescript('{sql}')\"")
    };
    sandbox.shell(&run("create table t(n); insert into t values (7)"));
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program(&run("drop table t")));
    with_live_database(&sandbox, || {});
    assert!(undo(&sandbox, "").stdout.contains("leave alone live.db: it was changed later"));
    undo(&sandbox, "live.db");
    assert_eq!(sandbox.shell(ROWS), "[(7,)]\n");
}

#[test]
fn a_folder_that_stops_being_ignored_is_not_treated_as_new() {
    let sandbox = project();
    sandbox.write("target/old.txt", "there all along\n");
    Agent::new(&sandbox, "s")
        .turn("go", |agent| agent.unknown_program("rm .gitignore; git add target; git commit -qm all"));
    undo(&sandbox, "");
    assert!(sandbox.exists("target/old.txt") && sandbox.exists(".gitignore"));
}

#[test]
fn what_a_gates_check_rewrites_belongs_to_the_turn() {
    let sandbox = project();
    sandbox.check("tidy/format.sh", "", "echo formatted >> src/a.py");
    let (before, agent) = (tree(&sandbox), Agent::new(&sandbox, "s"));
    agent.turn("go", |agent| agent.write("src/a.py", "new\n"));
    sandbox.hook("run tidy", &agent.event("Stop", json!({})));
    assert_eq!(sandbox.read("src/a.py"), "new\nformatted\n");
    undo(&sandbox, "");
    assert_eq!(tree(&sandbox), before);
}

#[test]
fn a_gate_that_runs_no_check_takes_no_second_checkpoint() {
    let sandbox = project();
    sandbox.check("tidy/format.sh", "paths: ['*.go']", "false");
    sandbox.write("main.go", "");
    sandbox.commit();
    let agent = Agent::new(&sandbox, "s");
    sandbox.hook("run tidy", &agent.event("SessionStart", json!({ "source": "startup" })));
    agent.turn("go", |agent| agent.write("src/a.py", "new\n"));
    // A second checkpoint would give this edit to the turn.
    sandbox.write("README.md", "the user's\n");
    assert_ne!(sandbox.hook("run tidy", &agent.event("Stop", json!({})))["decision"], "block");
    undo(&sandbox, "");
    assert_eq!([sandbox.read("src/a.py"), sandbox.read("README.md")], ["first src/a.py\n", "the user's\n"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_was_moved_out_of_an_unsaved_place_is_not_removed() {
    for (command, kept) in [
        ("mv target target.old", "target.old/app"),
        ("mv node_modules/a node_modules/b", "node_modules/b/index.js"),
    ] {
        let sandbox = project();
        sandbox.write("target/app", "built\n");
        sandbox.write("node_modules/a/index.js", "patched\n");
        // The files must be older than the turn by more than a tick of the disk's clock.
        sandbox.shell("sleep 0.1");
        Agent::new(&sandbox, "s").turn("go", |agent| {
            agent.bash("cp -a target copy; mv notes papers");
            agent.bash(command);
        });
        let ran = sandbox.ccaudit("undo --yes").ran();
        assert!(ran.code == Some(1) && ran.stdout.contains("so this is its only copy"), "{ran}");
        let exists = |path| sandbox.project.join(path).exists();
        assert_eq!(
            [kept, "notes/plan.md", "papers", "copy"].map(exists),
            [true, true, false, false],
            "{ran}"
        );
    }
}

#[test]
fn the_files_that_a_large_undo_restored_do_not_count_as_moved_in() {
    let sandbox = project();
    sandbox.shell("mkdir many; for number in $(seq 500); do echo $number >many/$number; done");
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("rm -r many"));
    let said = undo(&sandbox, "").stdout;
    undo(&sandbox, said.trim_end().rsplit_once("ccaudit undo ").unwrap().1);
    assert!(!sandbox.project.join("many").exists());
}

#[test]
fn the_first_format_opens() {
    let sandbox = sandbox();
    let fixture = ccaudit_testkit::fixture("checkpoints-v1");
    Agent::new(&sandbox, "s").prompt("makes the store's folder");
    sandbox.shell(&format!(
        "cp -r {0}/store/. {1}; touch {1}/turns/*",
        fixture.display(),
        store_dir(&sandbox).display()
    ));
    sandbox.shell("umask 022; printf 'spoilt\\n' > kept.txt; printf 'new\\n' > new.txt");
    assert_eq!(list(&sandbox)[0]["prompt"], "Tidy up");
    undo(&sandbox, "");
    let restored: Vec<_> =
        tree(&sandbox).into_iter().map(|(path, it)| format!("{} {it}", path.display())).collect();
    assert_eq!(
        restored,
        ["kept.txt 100644 first\\n", "link 120777 kept.txt", "tools 40750 ", "tools/100%.sh 100755 echo\\n"]
    );
}

#[test]
fn a_session_in_a_subfolder_covers_the_repository_unless_that_ignores_the_folder() {
    for (folder, accident) in [("src", "rm a.py ../.env"), ("target/play", "rm a.py")] {
        let mut sandbox = project();
        sandbox.write("target/play/a.py", "an experiment");
        let (top, before) = (sandbox.project.clone(), tree(&sandbox));
        sandbox.project.push(folder);
        Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program(accident));
        undo(&sandbox, "");
        assert_eq!(tree_of(&top), before, "{folder}");
    }
}

#[test]
fn a_long_turn_is_saved_every_few_minutes() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    agent.prompt("go");
    agent.write("one.txt", "1");
    sandbox.write("made.txt", "made in the background");
    agent.write("two.txt", "2");
    assert!(!stored_text(&sandbox).contains("made in the background"));

    let file = store_dir(&sandbox).join("sessions").read_dir().unwrap().next().unwrap().unwrap().path();
    let mut session: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
    let four_minutes_earlier = session["last_checkpoint"].as_u64().unwrap() - 240_000_000_000;
    session["last_checkpoint"] = four_minutes_earlier.into();
    sandbox.write(file, session.to_string());
    agent.write("three.txt", "3");
    assert!(stored_text(&sandbox).contains("made in the background"));
}
