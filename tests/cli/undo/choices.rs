//! What `undo` takes back, what it leaves, and what it says.

use super::*;

#[test]
fn undo_shows_the_plan_and_changes_nothing_unless_confirmed() {
    let sandbox = project();
    sandbox.shell("chmod 644 README.md");
    Agent::new(&sandbox, "s").turn("Tidy the \x1b[31mproject", |agent| {
        agent.write("docs/new.md", "new\n");
        agent.bash("rm .env; echo x > src/a.py; chmod 600 README.md");
    });
    let after = tree(&sandbox);
    insta::assert_snapshot!(masked(&sandbox, &sandbox.ccaudit("undo").ran()), @r#"
    exit 1
    turn [ID]  [TIME]  "Tidy the project"
      step [ID]  [TIME]  Write docs/new.md
      step [ID]  [TIME]  rm .env; echo x > src/a.py; chmod 600 README.md

      restore .env (was deleted)
      restore README.md (its mode, 644)
      remove  docs/
      remove  docs/new.md
      restore src/a.py

    --- stderr
    error: nothing was changed; confirm on a terminal, or add `--yes`
    "#);
    assert_eq!(sandbox.ccaudit("undo --dry-run --yes").ran().code, Some(0));
    let on_terminal =
        |typed: &str| sandbox.command("script").args(["-qec", "ccaudit undo", "/dev/null"]).feed(typed);
    assert_eq!((on_terminal("n\n").code, tree(&sandbox)), (Some(1), after));
    insta::assert_snapshot!(masked(&sandbox, &sandbox.ccaudit("undo --list").ran()), @r#"
    exit 0
    turn [ID]  [TIME]  "Tidy the project"
      claude, session s
      step [ID]  [TIME]  Write docs/new.md
          created docs/new.md
      step [ID]  [TIME]  rm .env; echo x > src/a.py; chmod 600 README.md
          deleted .env
          changed README.md
          changed src/a.py
    "#);

    let ran = on_terminal("y\n");
    assert!(ran.stdout.contains("Done: restored 3 files; removed 1 file and 1 folder."), "{ran}");
}

#[test]
fn a_file_that_was_changed_later_is_left_alone_until_it_is_named() {
    let sandbox = project();
    let before = tree(&sandbox);
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("echo x | tee src/*.py > new.txt"));
    sandbox.shell("echo mine | tee -a src/a.py >> new.txt");
    let ran = undo(&sandbox, "");
    assert!(ran.stdout.contains("leave alone src/a.py: it was changed later"), "{ran}");
    assert_eq!(["src/a.py", "new.txt"].map(|it| sandbox.read(it)), ["x\nmine\n"; 2]);
    assert!(sandbox.read("src/b.py").contains("edited by the user"));

    undo(&sandbox, "src");
    assert_eq!(sandbox.read("src/a.py"), "x\nmine\n");
    undo(&sandbox, "src/../src/a.py ./new.txt");
    assert_eq!(tree(&sandbox), before);
}

#[test]
fn a_step_is_undone_alone_or_with_all_later_steps() {
    let sandbox = project();
    Agent::new(&sandbox, "s").turn("the whole night", |agent| {
        agent.write("work.txt", "six hours\n");
        agent.unknown_program("echo generated > made.txt");
        agent.bash("sed -i d work.txt made.txt src/a.py");
        agent.write("later.txt", "the eighth hour\n");
        agent.write("src/a.py", "rewritten\n");
    });
    let (morning, slip) = (tree(&sandbox), id_of(&sandbox, "sed -i"));
    let files = || ["work.txt", "made.txt", "src/a.py"].map(|it| sandbox.read(it));

    let ran = undo(&sandbox, &format!("--step {slip}"));
    assert_eq!(files(), ["six hours\n", "generated\n", "rewritten\n"]);
    assert!(sandbox.exists("later.txt"));

    undo(&sandbox, &format!("--step {}", ran.stdout.split_whitespace().last().unwrap()));
    assert_eq!(tree(&sandbox), morning);

    undo(&sandbox, &format!("--to {}", &slip[..8].to_uppercase()));
    assert_eq!(files(), ["six hours\n", "generated\n", "first src/a.py\n"]);
    assert!(!sandbox.exists("later.txt"));
}

#[test]
fn undoing_a_turn_or_a_session_keeps_other_peoples_work() {
    let sandbox = project();
    let (one, other) = (Agent::new(&sandbox, "session-one"), Agent::new(&sandbox, "session-two"));
    one.turn("first task", |agent| agent.unknown_program("echo 1 | tee one.txt > src/a.py"));
    sandbox.shell("echo mine | tee mine.txt >> src/a.py");
    one.prompt("second task");
    other.prompt("other task");
    one.unknown_program("echo 2 | tee two.txt >> src/a.py");
    other.unknown_program("touch other.txt");
    one.write("three.txt", "3");
    other.stop();
    one.stop();
    one.turn("only a chat", |agent| drop(agent.bash("ls")));

    assert!(undo(&sandbox, "--session session-o").stdout.contains("leave alone src/a.py"));
    assert_eq!(sandbox.shell("ls *.txt; cat src/a.py"), "mine.txt\nother.txt\n1\nmine\n2\n");
    undo(&sandbox, "");
    assert!(!sandbox.exists("other.txt"));
    let again = undo(&sandbox, "").stdout;
    assert!(again.contains("Nothing to do") && again.contains(&id_of(&sandbox, "second task")), "{again}");
}

#[test]
fn a_file_that_the_turn_made_and_lost_comes_back_by_its_name() {
    let sandbox = project();
    Agent::new(&sandbox, "s").turn("go", |agent| {
        agent.write("draft/text.md", "hours of work\n");
        agent.bash("rm -r draft");
    });
    undo(&sandbox, "draft/text.md");
    assert_eq!(sandbox.read("draft/text.md"), "hours of work\n");
}

#[test]
fn commits_pushes_and_outside_effects_are_named() {
    let sandbox = project();
    sandbox.shell("git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main");
    let agent = Agent::new(&sandbox, "s");
    agent.turn("commit", |agent| drop(agent.bash("echo x > src/a.py; git commit -qm 'Change a' src/a.py")));
    let plan = || sandbox.ccaudit("undo --dry-run").ran().stdout;
    let first = sandbox.shell("git rev-parse --short=10 HEAD~");
    assert!(
        plan().contains("\"Change a\"; to reverse it: git revert") && !plan().contains("\"work\""),
        "{}",
        plan()
    );
    assert!(plan().contains(&format!("git reset {first}")), "{}", plan());

    agent.turn("ship", |agent| {
        agent.bash("touch new; git commit -qm More --allow-empty; git push -q origin main");
        agent.announce("npm publish");
    });
    assert!(
        plan().contains(&format!("git push --force-with-lease origin {}:main", first.trim())),
        "{}",
        plan()
    );
    assert!(plan().contains("publishes a package") && !plan().contains("Change a"), "{}", plan());
    let head = sandbox.shell("git rev-parse HEAD");
    undo(&sandbox, "");
    assert_eq!(sandbox.shell("git rev-parse HEAD"), head);
}

#[test]
fn an_impossible_undo_says_why() {
    let sandbox = project();
    let error = |arguments: &str| {
        let ran = sandbox.ccaudit(&format!("undo --yes {arguments}")).ran();
        assert_eq!(ran.code, Some(1), "{ran}");
        ran.stderr
    };
    assert!(error("").contains("this project has no checkpoints") && list(&sandbox).is_empty());
    let agent = Agent::new(&sandbox, "s");
    agent.turn("look", |agent| drop(agent.bash("ls")));
    assert!(error("").contains("nothing to undo"));
    agent.turn("try", |agent| drop([agent.bash("touch draft"), agent.bash("rm draft")]));
    assert!(error("").contains("left the files as it found them"));
    agent.turn("go", |agent| agent.write("new", ""));
    assert!(error("--json").contains("cannot be used with") && sandbox.exists("new"));
    assert!(error("--to=").contains("the id is empty"));
    assert!(error("README.md").contains("no saved turn has changed `README.md`"));
    assert!(error("--to zz").contains("no saved turn or step in this project has the id `zz`"));
    assert!(error("--session zz").contains("no saved session"));
}

#[test]
fn a_folder_that_the_user_has_since_replaced_or_given_a_mode_is_left_alone() {
    for later in ["echo mine > src", "mkdir ../mine; ln -s ../mine src"] {
        let sandbox = project();
        Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("rm -r src; chmod 700 notes"));
        sandbox.shell(&format!("{later}; chmod 750 notes"));
        let before = tree(&sandbox);
        let ran = undo(&sandbox, "");
        assert!(
            ran.stdout.contains("leave alone src/a.py") && ran.stdout.contains("leave alone notes"),
            "{ran}"
        );
        assert_eq!(tree(&sandbox), before);
    }
}

#[test]
fn without_prompts_or_turn_ids_a_stop_ends_the_turn() {
    let sandbox = project();
    for command in ["touch one", "touch two"] {
        for name in ["PreToolUse", "Stop"] {
            let input = json!({ "command": command });
            let event = json!({ "hook_event_name": name, "session_id": "s", "tool_name": "Bash", "tool_input": input });
            sandbox.hook("--hook-mode", &event);
            sandbox.shell(command);
        }
    }
    undo(&sandbox, "");
    assert!(sandbox.exists("one") && !sandbox.exists("two"));
}

#[test]
fn commands_are_steps_of_their_own_even_if_no_hook_runs_after_them() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    for (program, work) in [("./make", "echo hours > made.txt"), ("./slip", "echo > made.txt")] {
        sandbox.shell("sleep 0.1");
        agent.announce(program);
        sandbox.shell(&format!("sleep 0.02; {work}; sleep 0.02"));
    }
    undo(&sandbox, &format!("--step {}", id_of(&sandbox, "./slip")));
    assert_eq!(sandbox.read("made.txt"), "hours\n");
}

#[test]
fn deleted_build_output_is_named_as_not_saved() {
    let sandbox = project();
    sandbox.write("target/notes.txt", "not where notes belong");
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("git clean -qfdX"));
    let ran = undo(&sandbox, "");
    assert!(ran.stdout.contains("not saved: `target`") && sandbox.exists(".env"), "{ran}");
}

#[test]
fn an_earlier_version_is_the_users_work_if_they_brought_it_back_and_not_if_undo_did() {
    let sandbox = project();
    Agent::new(&sandbox, "s").turn("go", |agent| {
        agent.unknown_program("echo 1 | tee src/a.py > README.md");
        agent.bash("echo 2 | tee src/a.py > README.md");
    });
    undo(&sandbox, &format!("--step {} README.md", id_of(&sandbox, "echo 2")));
    sandbox.write("src/a.py", "1\n");
    assert!(undo(&sandbox, "").stdout.contains("leave alone src/a.py"));
    assert_eq!(["src/a.py", "README.md"].map(|it| sandbox.read(it)), ["1\n", "first README.md\n"]);
}

#[test]
fn the_command_for_a_change_of_branch_works_after_the_undo() {
    let sandbox = project();
    sandbox.shell("git switch -qc other; echo x > README.md; git commit -qm x README.md; git switch -q main");
    let before = tree(&sandbox);
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("git switch -q other"));
    let text = undo(&sandbox, "").stdout;
    sandbox.shell(text.lines().find_map(|line| line.split_once("to go back: ")).unwrap().1);
    assert_eq!((sandbox.shell("git branch --show-current"), tree(&sandbox)), ("main\n".to_owned(), before));
}
