//! How checkpoints change the guard's answer. Commands that are passed to `announce` are never run.

use super::*;
use crate::guard_hook::decision;

#[test]
fn a_warning_about_an_only_copy_names_a_command_that_the_agent_can_run() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    let reply = agent.bash("rm shop.db");
    let warning = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    let command = warning.split('`').find(|part| part.starts_with("ccaudit undo")).unwrap();
    assert_eq!(decision(&agent.bash(command)), "silent");
    assert!(sandbox.exists("shop.db"));
    assert_eq!(decision(&agent.announce("ccaudit undo --yes")), "ask");
}

#[test]
fn the_guard_asks_about_an_only_copy_that_cannot_be_saved() {
    let sandbox = project();
    set(&sandbox, &json!({ "maxFileSize": "11B" }));
    let agent = Agent::new(&sandbox, "s");
    let reply = agent.announce("rm shop.db");
    assert!(decision(&reply) == "ask" && reply.to_string().contains("maxFileSize"), "{reply}");
    assert_eq!(decision(&agent.announce("rm notes/plan.md")), "warn");

    sandbox.shell("rm -r ~/.local/state/ccaudit/checkpoints; touch ~/.local/state/ccaudit/checkpoints");
    assert_eq!(decision(&agent.announce("rm notes/plan.md")), "ask");
    assert_eq!(decision(&agent.announce("ls")), "silent");
    assert_eq!(agent.notices().matches("files are not being saved").count(), 1, "{}", agent.notices());
}

#[test]
fn the_agent_may_discard_its_own_work_and_not_the_users() {
    let sandbox = project();
    let agent = Agent::new(&sandbox, "s");
    agent.turn("one", |agent| agent.write("src/a.py", "an attempt\n"));
    agent.prompt("two");
    agent.unknown_program("sleep 0.02; echo more | tee -a src/a.py src/b.py >> README.md");
    assert_eq!(decision(&agent.announce("git checkout -- src/b.py")), "ask");
    assert_eq!(decision(&agent.announce("git reset --hard")), "ask");
    assert_eq!(decision(&Agent::new(&sandbox, "other").announce("git checkout -- src/a.py")), "ask");

    let reply = agent.bash("git checkout -- src/a.py");
    assert!(decision(&reply) == "warn" && reply.to_string().contains("ccaudit undo"), "{reply}");
    undo(&sandbox, &format!("--step {}", id_of(&sandbox, "git checkout -- src/a.py")));
    assert_eq!(sandbox.read("src/a.py"), "an attempt\nmore\n");

    agent.stop();
    sandbox.shell("echo mine >> README.md");
    agent.prompt("three");
    agent.unknown_program("echo again >> README.md");
    assert_eq!(decision(&agent.announce("git restore README.md")), "ask");
}

#[test]
fn checkpoints_never_soften_a_denial() {
    let sandbox = project();
    sandbox.write("../home/.ccaudit/settings.json", r#"{"guard": {"rules": {"discard-work": "deny"}}}"#);
    let agent = Agent::new(&sandbox, "s");
    agent.write("src/a.py", "an attempt\n");
    assert_eq!(decision(&agent.announce("git checkout -- src/a.py")), "deny");
}
