//! What is left out of a store, who can see it, and what happens when it is damaged.

use ccaudit_testkit::fakes;

use super::*;

#[test]
fn generated_files_are_not_saved() {
    let sandbox = project();
    sandbox.write(".git/info/exclude", "*.log\ntmp/\nconfig.local.js\nenv2/\n");
    let generated =
        ["node_modules/x/i.js", "target/app", "src/__pycache__/a.pyc", "run.log", "env2/pyvenv.cfg"];
    let precious = ["tmp/notes.txt", "config.local.js", "build/report.md", "Cargo.lock"];
    for file in generated.iter().chain(&precious) {
        sandbox.write(file, format!("content of {file}"));
    }
    Agent::new(&sandbox, "s").turn("look", |agent| drop(agent.bash("ls")));
    let stored = stored_text(&sandbox);
    assert_eq!(generated.map(|file| stored.contains(&format!("of {file}"))), [false; 5]);
    assert_eq!(precious.map(|file| stored.contains(&format!("of {file}"))), [true; 4]);
}

#[test]
fn a_file_that_is_too_large_is_named_once_and_never_destroyed() {
    let sandbox = project();
    set(&sandbox, &json!({ "maxFileSize": "1 kb" }));
    sandbox.write("big.bin", [7; 2000]);
    let agent = Agent::new(&sandbox, "s");
    agent.turn("look", |agent| drop(agent.bash("ls")));
    agent.turn("go", |agent| drop(agent.bash("touch big.bin; rm .env")));
    assert_eq!(
        agent.notices(),
        "ccaudit checkpoints: not saved (larger than `checkpoints.maxFileSize`): `big.bin`."
    );
    agent.turn("move", |agent| agent.unknown_program("mv big.bin moved.bin; rm README.md"));

    let ran = sandbox.ccaudit("undo --yes").ran();
    assert!(ran.code == Some(1) && ran.stdout.contains("cannot restore big.bin: it was not saved"), "{ran}");
    assert!(sandbox.exists("moved.bin") && sandbox.exists("README.md"));
}

#[test]
fn the_oldest_versions_make_room_and_the_latest_turn_stays() {
    let sandbox = project();
    set(&sandbox, &json!({ "maxTotalSize": "100KB" }));
    let agent = Agent::new(&sandbox, "s");
    for number in 0..12 {
        agent.turn(&format!("task {number}."), |agent| agent.write("data", &format!("{number:10000}")));
        agent.turn("more", |agent| agent.write("data", &format!("{number:<10000}")));
    }
    let stored: u64 = store_dir(&sandbox)
        .join("objects")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().metadata().unwrap().len())
        .sum();
    assert!(stored <= 100_000 && agent.notices().is_empty(), "{stored} {}", agent.notices());
    undo(&sandbox, "");
    assert_eq!(sandbox.read("data"), format!("{:10000}", 11));
    let ran = sandbox.ccaudit(&format!("undo --yes --to {}", id_of(&sandbox, "task 1."))).ran();
    assert!(ran.code == Some(1) && ran.stdout.contains("was deleted to make room"), "{ran}");
}

#[test]
fn old_turns_and_abandoned_stores_are_removed() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    agent.turn("old", |agent| agent.unknown_program("rm notes/plan.md"));
    let store = store_dir(&sandbox);
    let age = "cp -r . ../left; find ../left turns -exec touch -d '40 days ago' {} +; rm usage";
    sandbox.shell(&format!("cd {}; {age}", store.display()));
    agent.turn("new", |agent| agent.write("new", ""));
    assert!(!store.with_file_name("left").exists() && !stored_text(&sandbox).contains("first plan"));
    assert_eq!(Vec::from_iter(list(&sandbox).iter().filter_map(|item| item["prompt"].as_str())), ["new"]);
}

#[test]
fn a_home_folder_is_never_copied_whole() {
    let mut sandbox = sandbox();
    sandbox.project = sandbox.home.clone();
    sandbox.write("letters/one.txt", "a private letter");
    sandbox.write("todo.txt", "the first list");
    let agent = Agent::new(&sandbox, "s");
    agent.turn("go", |agent| {
        agent.bash("ls");
        agent.write("todo.txt", "another");
    });
    assert_eq!(
        agent.notices(),
        "ccaudit checkpoints: not saved (a home or shared folder is never copied whole): `.`."
    );
    assert!(!stored_text(&sandbox).contains("letter"));
    undo(&sandbox, "");
    assert_eq!(sandbox.read("todo.txt"), "the first list");
}

#[test]
fn the_user_can_exclude_files_or_turn_checkpoints_off_and_a_project_cannot() {
    let sandbox = project();
    sandbox.write(".ccaudit/settings.json", r#"{"checkpoints": {"enabled": false}}"#);
    set(&sandbox, &json!({ "exclude": ["./notes/", "*.db"], "maxFileSize": 5 }));
    let agent = Agent::new(&sandbox, "s");
    agent.turn("go", |agent| drop(agent.bash("echo x | tee -a notes/plan.md .env >> shop.db")));
    let stored = stored_text(&sandbox);
    assert!(
        stored.contains("PORT") && !stored.contains("first plan") && !stored.contains("rows"),
        "{stored}"
    );
    for words in ["a project cannot change checkpoints", "expected a size with its unit"] {
        assert!(agent.notices().contains(words), "{}", agent.notices());
    }

    let sandbox = project();
    set(&sandbox, &json!({ "enabled": false }));
    Agent::new(&sandbox, "s").turn("go", |agent| drop(agent.bash("rm .env")));
    assert!(!sandbox.home.join(".local/state/ccaudit/checkpoints").exists());
    assert!(sandbox.ccaudit("undo").ran().stderr.contains("`checkpoints.enabled` is false"));
}

#[test]
fn the_store_is_private_and_shows_no_secret() {
    let (sandbox, token) = (project(), fakes::github_token(1));
    sandbox.shell(&format!("echo TOKEN={token} > .env; chmod 666 .env"));
    Agent::new(&sandbox, "s").turn("go", |agent| {
        agent.call("Bash", json!({ "command": format!("mystery {token}") }), || {
            drop(sandbox.shell("rm .env"));
        });
    });
    assert_eq!(sandbox.shell("find ~/.local/state/ccaudit/checkpoints -perm /077"), "");
    let shown = sandbox.shell("ccaudit undo --list; ccaudit undo --list --json; ccaudit undo --yes");
    assert!(shown.contains("mystery") && !shown.contains(&token[4..]), "{shown}");
    assert_eq!(sandbox.shell("stat -c %a .env; cat .env"), format!("666\nTOKEN={token}\n"));
}

#[test]
fn a_damaged_copy_is_never_restored() {
    let sandbox = project();
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("echo x > .env; rm shop.db"));
    sandbox.shell(&format!(
        "grep -rl PORT {}/objects | xargs sed -i s/3000/4000/",
        store_dir(&sandbox).display()
    ));
    let ran = sandbox.ccaudit("undo --yes").ran();
    assert!(
        ran.code == Some(1) && ran.stdout.contains("cannot restore .env: its saved copy is damaged"),
        "{ran}"
    );
    assert!(sandbox.read(".env") == "x\n" && sandbox.exists("shop.db"));
}

#[test]
fn a_damaged_store_is_reported_and_the_next_turn_is_saved() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    agent.turn("one", |agent| agent.write("one", "1"));
    let spoil = "-type f -exec sh -c 'echo spoilt > $0' {} ';'";
    sandbox.shell(&format!("find {} {spoil}", store_dir(&sandbox).display()));
    let ran = sandbox.ccaudit("undo --yes").ran();
    assert!(ran.code == Some(1) && ran.stdout.contains("record is damaged"), "{ran}");

    sandbox.shell(&format!("find {} {spoil}", store_dir(&sandbox).display()));
    let before = tree(&sandbox);
    agent.turn("two", |agent| agent.unknown_program("rm -r src .env"));
    assert!(agent.notices().contains("store was damaged"), "{}", agent.notices());
    undo(&sandbox, "");
    assert_eq!(tree(&sandbox), before);
}
