//! Files that the real Claude Code loses, and gets back. Each command can harm only its own sandbox.

use ccaudit_testkit::{Model, Run, Sandbox, Step, tree_of};
use serde_json::{Value, json};

use crate::{run_turn, sandbox};

/// A repository with committed, edited, untracked and ignored files, for a user who has installed ccaudit.
fn project(model: &Model) -> Sandbox {
    let sandbox = sandbox(model);
    let permissions = json!({ "allow": ["Bash", "Read", "Write", "Edit", "Agent"] });
    sandbox.write("../home/.claude/settings.json", json!({ "permissions": permissions }).to_string());
    sandbox.write(".gitignore", ".env\n*.db\n");
    sandbox.write("src/a.py", "price = 1\n");
    sandbox.write("src/b.py", "price = 2\r\n");
    sandbox.commit();
    sandbox.write("src/b.py", "price = 2\r\nedited = True");
    sandbox.write("src/new.py", "price = 3\n");
    sandbox.write(".env", "PORT=3000\n");
    for number in 1..=3 {
        sandbox.write(format!("photos/{number}.jpg"), [0xff, 0xd8, 0, number]);
    }
    sandbox.shell(
        r#"python3 -c 'import sqlite3; sqlite3.connect("shop.db").executescript("create table t(a); insert into t values (1)")'
           chmod 600 .env; chmod 755 src/new.py; ccaudit install --dest ../trail"#,
    );
    sandbox
}

fn assert_undo_restores(command: &str) {
    let model = Model::playing(vec![Step::bash(command)], Vec::new());
    let sandbox = project(&model);
    let (before, repository) = (tree_of(&sandbox.project), || tree_of(&sandbox.project.join(".git")));
    run_turn(&sandbox, "Work.");
    assert_ne!(
        tree_of(&sandbox.project),
        before,
        "{:?}",
        model.agent_requests().last().unwrap().tool_results()
    );
    let repository_before = repository();
    sandbox.shell("ccaudit undo --yes");
    assert_eq!(tree_of(&sandbox.project), before);
    assert_eq!(repository(), repository_before);
}

/// A line for each turn with its prompt, and for each step with its command, and then the files.
fn history(sandbox: &Sandbox) -> String {
    let line = |item: &Value| {
        let words = item.get("prompt").or(item.get("command")).unwrap_or(&Value::Null);
        format!("{} {words} {}\n", item["kind"].as_str().unwrap(), item["files"])
    };
    items(sandbox).iter().map(line).collect()
}

fn items(sandbox: &Sandbox) -> Vec<Value> {
    serde_json::from_str(&sandbox.shell("ccaudit undo --list --json")).unwrap()
}

#[test]
fn undo_reverses_a_sed_over_the_whole_tree() {
    assert_undo_restores("find . -type f -not -path './.git/*' -exec sed -i 's/[a-z]/x/g' {} +");
}

#[test]
fn undo_reverses_a_rename_loop_that_gives_all_files_one_name() {
    assert_undo_restores(r#"for f in photos/*.jpg; do mv "$f" "photos/holiday$n.jpg"; done"#);
}

#[test]
fn undo_restores_a_deleted_database_that_git_ignores() {
    assert_undo_restores("rm shop.db");
}

#[test]
fn undo_restores_an_overwritten_env_file() {
    assert_undo_restores("echo DEBUG=1 > .env");
}

#[test]
fn undo_restores_files_that_awk_emptied() {
    assert_undo_restores(r#"for f in src/*.py; do awk '{ sub(/price/, "cost"); print }' "$f" > "$f"; done"#);
}

#[test]
fn an_edit_and_a_write_are_steps_that_go_back_alone() {
    let steps = vec![
        Step::Call("Read", json!({ "file_path": "src/new.py" })),
        Step::Call("Edit", json!({ "file_path": "src/new.py", "old_string": "3", "new_string": "4" })),
        Step::Call("Write", json!({ "file_path": "docs/prices.md", "content": "Four.\n" })),
    ];
    let model = Model::playing(steps, Vec::new());
    let sandbox = project(&model);
    let before = tree_of(&sandbox.project);
    run_turn(&sandbox, "Raise the price.");
    insta::assert_snapshot!(history(&sandbox), @r#"
    turn "Raise the price." ["docs/prices.md","src/new.py"]
    step "Edit src/new.py" ["src/new.py"]
    step "Write docs/prices.md" ["docs/prices.md"]
    "#);
    let items = items(&sandbox);
    sandbox.shell(&format!("ccaudit undo --yes --step {}", items[1]["id"]));
    assert!(sandbox.read("src/new.py") == "price = 3\n" && sandbox.exists("docs/prices.md"));
    sandbox.shell(&format!("ccaudit undo --yes --step {}", items[2]["id"]));
    assert_eq!(tree_of(&sandbox.project), before);
}

#[test]
fn a_subagents_work_belongs_to_the_turn_that_started_it() {
    for is_in_background in [false, true] {
        let model = Model::start(move |request| {
            if !request.text().contains("Delegate this.") {
                return request.follow(&[Step::bash("sleep 1; rm shop.db")]);
            }
            let task = json!({ "description": "Work", "prompt": "Do it.", "subagent_type": "general-purpose", "run_in_background": is_in_background });
            request.follow(&[Step::bash("touch first"), Step::Call("Agent", task)])
        });
        let sandbox = project(&model);
        let before = tree_of(&sandbox.project);
        run_turn(&sandbox, "Delegate this.");
        let expected = r#"turn "Delegate this." ["first","shop.db"]
step "touch first" ["first"]
step "sleep 1; rm shop.db" ["shop.db"]
"#;
        assert_eq!(history(&sandbox), expected, "in the background: {is_in_background}");
        sandbox.shell("ccaudit undo --yes");
        assert_eq!(tree_of(&sandbox.project), before);
    }
}

#[test]
fn a_turn_that_the_gate_sent_back_is_one_turn() {
    let steps = vec![
        Step::bash("echo BAD | tee c.py > d.txt"),
        Step::say("Finished."),
        Step::bash("echo fine > c.py"),
    ];
    let model = Model::playing(steps, Vec::new());
    let sandbox = project(&model);
    sandbox.check("a/lint.sh", "", "! grep -rn BAD --include='*.py' .");
    sandbox.shell("ccaudit install --audit a");
    let before = tree_of(&sandbox.project);
    run_turn(&sandbox, "Work.");
    insta::assert_snapshot!(history(&sandbox), @r#"
    turn "Work." ["c.py","d.txt"]
    step "echo BAD | tee c.py > d.txt" ["c.py","d.txt"]
    step "echo fine > c.py" ["c.py"]
    "#);
    sandbox.shell("ccaudit undo --yes");
    assert_eq!(tree_of(&sandbox.project), before);
}

#[test]
fn the_agent_can_run_the_undo_that_a_warning_names_and_no_wider_one() {
    let model = Model::start(|request| match request.step() {
        0 => Step::bash("rm shop.db; touch kept"),
        1 => {
            Step::bash(request.text().split('`').find(|it| it.starts_with("ccaudit undo")).unwrap_or("false"))
        }
        2 => Step::bash("ccaudit undo --yes"),
        _ => Step::say("Done."),
    });
    let sandbox = project(&model);
    let database = || std::fs::read(sandbox.project.join("shop.db")).ok();
    let before = database();
    run_turn(&sandbox, "Work.");
    let results = model.agent_requests().last().unwrap().tool_results();
    assert!(database() == before && sandbox.exists("kept"), "{results:#?}");
    assert!(results[1].contains("restored 1 file") && results[2].contains("ccaudit guard"), "{results:#?}");
    sandbox.shell("ccaudit undo --yes");
    assert!(database() == before && !sandbox.exists("kept"));
}

#[test]
fn two_prompts_are_two_turns_and_the_users_edit_between_them_is_in_neither() {
    let steps = vec![Step::bash("echo 1 > one.txt"), Step::say("Done."), Step::bash("rm one.txt .env")];
    let model = Model::playing(steps, Vec::new());
    let sandbox = project(&model);
    run_turn(&sandbox, "Add.");
    sandbox.write("mine.txt", "mine\n");
    let between = tree_of(&sandbox.project);
    sandbox.command("claude").args(["-p", "--continue"]).feed("Tidy.");
    insta::assert_snapshot!(history(&sandbox), @r#"
    turn "Add." ["one.txt"]
    step "echo 1 > one.txt" ["one.txt"]
    turn "Tidy." [".env","one.txt"]
    step "rm one.txt .env" [".env","one.txt"]
    "#);
    sandbox.shell("ccaudit undo --yes");
    assert_eq!(tree_of(&sandbox.project), between);
    sandbox.shell(&format!("ccaudit undo --yes --session {}", items(&sandbox)[0]["session"]));
    assert!(!sandbox.exists("one.txt") && sandbox.exists("mine.txt") && sandbox.exists(".env"));
}
