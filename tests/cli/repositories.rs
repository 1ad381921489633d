//! Unusual repositories: with SHA-256 object names, owned by another user, or read by an old git.

use ccaudit_testkit::{Run, Sandbox};
use serde_json::{Value, json};

use crate::undo::{Agent, tree, undo};

/// A SHA-256 repository with a symbolic link, and enough files that a checkpoint leaves the committed ones to git.
fn sha256_project() -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.check("a/lint.sh", "paths: ['**/*.py']", "! grep -rn BAD --include='*.py' .");
    for number in 0..40 {
        sandbox.write(format!("src/{number}.py"), format!("fine {number}\n"));
    }
    sandbox.shell("git init -q -b main --object-format=sha256; ln -s src/0.py link.py");
    sandbox.commit();
    sandbox
}

fn event(sandbox: &Sandbox, name: &str) -> Value {
    json!({ "hook_event_name": name, "session_id": "s", "cwd": sandbox.project, "prompt": "go" })
}

fn before(sandbox: &Sandbox, handover: &str, command: &str) -> String {
    let mut call = event(sandbox, "PreToolUse");
    (call["tool_name"], call["tool_input"]) = ("Bash".into(), json!({ "command": command }));
    sandbox.hook(&format!("run a --before {handover}"), &call).to_string()
}

/// Sends a prompt, and returns the hook's reply and the entry's git facts.
fn prompt(sandbox: &Sandbox) -> (Value, Value) {
    let reply = sandbox.hook("hook", &event(sandbox, "UserPromptSubmit"));
    let entry = sandbox.entries().into_iter().rfind(|entry| entry["event_type"] == "user_prompt").unwrap();
    (reply, entry["git"].clone())
}

#[test]
fn with_sha256_only_what_differs_counts_as_changed() {
    let sandbox = sha256_project();
    let changed = || sandbox.ccaudit("run a --changed").ran().to_string();
    assert!(changed().contains("1 skipped"), "{}", changed());
    sandbox.shell("ln -sf src/1.py link.py");
    assert!(changed().contains("1 passed"), "{}", changed());
}

#[test]
fn with_sha256_the_gate_blocks_only_for_new_work() {
    let sandbox = sha256_project();
    sandbox.write("src/1.py", "BAD, by the user\n");
    sandbox.hook("run a", &event(&sandbox, "UserPromptSubmit"));
    sandbox.commit();
    assert_eq!(sandbox.hook("run a", &event(&sandbox, "Stop"))["decision"], Value::Null);
    sandbox.hook("run a", &event(&sandbox, "UserPromptSubmit"));
    sandbox.write("src/2.py", "BAD\n");
    assert_eq!(sandbox.hook("run a", &event(&sandbox, "Stop"))["decision"], "block");
}

#[test]
fn with_sha256_a_commit_and_a_push_are_audited_in_advance() {
    let sandbox = sha256_project();
    sandbox.write("src/1.py", "BAD\n");
    sandbox.write("src/2.py", "better\n");
    assert_eq!(before(&sandbox, "commit", "git commit -m x src/2.py"), "null");
    assert!(before(&sandbox, "commit", "git commit -am x").contains("1 failing check"));
    assert!(before(&sandbox, "push", "git commit -am x && git push origin main").contains("1 failing check"));
}

#[test]
fn with_sha256_a_checkpoint_leaves_committed_files_to_git() {
    let sandbox = sha256_project();
    sandbox.write("notes.md", "mine\n");
    let original = tree(&sandbox);
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("rm src/7.py notes.md link.py"));
    let copies: usize = sandbox.shell("find ~ -path '*/objects/*' -type f | wc -l").trim().parse().unwrap();
    assert_eq!(copies, 2);
    undo(&sandbox, "");
    assert_eq!(tree(&sandbox), original);
}

#[test]
fn a_checkpoint_survives_a_change_of_gits_object_format() {
    let sandbox = crate::sandbox();
    sandbox.write("notes.md", "mine\n");
    sandbox.commit();
    Agent::new(&sandbox, "s").turn("go", |agent| agent.unknown_program("rm notes.md"));
    sandbox.shell("mv .git ../old.git; git init -q --object-format=sha256");
    undo(&sandbox, "");
    assert_eq!(sandbox.read("notes.md"), "mine\n");
}

#[test]
fn in_another_users_repository_the_trail_reads_gits_files_and_warns_once() {
    let sandbox = sha256_project();
    sandbox.shell("ccaudit install --dest ../trail; git pack-refs --all");
    let hash = sandbox.shell("git rev-parse HEAD");
    sandbox.program("trap", "touch ~/trap-ran; cat");
    sandbox.shell("git config filter.x.clean trap; echo '* filter=x' >.gitattributes; echo BAD >src/1.py");
    // This variable is from git's own test suite. It simulates another owner without a second user.
    let git = sandbox.shell("command -v git");
    sandbox.program("git", &format!("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec {} \"$@\"", git.trim()));

    let (reply, facts) = prompt(&sandbox);
    let fix = format!("git config --global --add safe.directory {}", sandbox.project.display());
    assert!(reply["systemMessage"].as_str().unwrap().contains(&fix), "{reply}");
    let commit = json!({ "hash": hash.trim(), "subject": "", "author": "", "date": "" });
    assert_eq!(facts, json!({ "branch": "main", "last_commit": commit, "worktree_name": "" }));
    assert_eq!(prompt(&sandbox), (Value::Null, facts));
    assert!(before(&sandbox, "commit", "git commit -am x").contains("safe.directory"));
    assert!(sandbox.ccaudit("run a --changed").ran().to_string().contains("safe.directory"));
    assert!(!sandbox.exists("../home/trap-ran"));

    sandbox.shell(&fix);
    assert_eq!(prompt(&sandbox).1["last_commit"]["subject"], "work");
}

#[test]
fn no_option_that_git_2_25_lacks_is_used() {
    let sandbox = sha256_project();
    sandbox.shell("ccaudit install --dest ../trail; echo BAD >src/1.py; git add -A");
    let git = sandbox.shell("command -v git");
    let script = r#"echo "$*" >>~/calls
        case " $* " in
          *" --no-mailmap "* | *" --no-relative "* | *" --object-format"* | *" rev-parse "*" --end-of-options "*)
            echo "$*" >>~/too-new; exit 129;;
        esac"#;
    sandbox.program("git", &format!("{script}\nexec {} \"$@\"", git.trim()));
    assert_eq!(prompt(&sandbox).1["last_commit"]["subject"], "work");
    assert!(before(&sandbox, "commit", "git commit -m x").contains("1 failing check"));
    sandbox.ccaudit("guard explain").arg("git commit -m x").ran();
    assert!(sandbox.read("../home/calls").contains("--unified=0"));
    assert!(!sandbox.exists("../home/too-new"), "{}", sandbox.read("../home/too-new"));
}

#[test]
fn the_guard_sees_the_files_that_an_old_status_leaves_out() {
    let sandbox = crate::sandbox();
    sandbox.write(".gitignore", "uploads/\n");
    sandbox.commit();
    let git = sandbox.shell("command -v git");
    let script = r#"case " $* " in
        *" version "*) echo git version 2.25.0; exit;;
        *" --ignored=matching -- "?*) exit;;
        esac"#;
    sandbox.program("git", &format!("{script}\nexec {} \"$@\"", git.trim()));
    for file in ["notes/plan.md", "uploads/scan.pdf"] {
        sandbox.write(file, "the only copy\n");
        let reply = crate::guard_hook::bash(&sandbox, &format!("rm {file}"));
        assert!(reply.to_string().contains(file), "{file}: {reply}");
    }
}
