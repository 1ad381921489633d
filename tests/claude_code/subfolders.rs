//! Which settings Claude Code loads for a session that starts in a subfolder, and what we say of the rest.

use ccaudit_testkit::{Model, Run, Step};
use serde_json::json;

use crate::sandbox;

#[test]
fn the_user_is_told_that_the_gate_is_off_and_the_fix_turns_it_on() {
    let model = Model::start(|request| match request.step() {
        0 => Step::bash("date +%N > fault"),
        _ => Step::say("Finished."),
    });
    let sandbox = sandbox(&model);
    sandbox
        .write("../home/.claude/settings.json", json!({ "permissions": { "allow": ["Bash"] } }).to_string());
    sandbox.check("a/x.sh", "", "echo 'remove the fault'; [ ! -e src/fault ]");
    sandbox.write("src/main.py", "");
    sandbox.shell("ccaudit install; ccaudit install --audit a");
    sandbox.commit();
    let session_in_subfolder = || {
        let mut claude = sandbox.command("claude");
        claude.args(["-p", "--output-format", "stream-json", "--verbose"]);
        claude.current_dir(sandbox.project.join("src")).feed("Work.")
    };
    let model_has_read =
        |text: &str| model.agent_requests().iter().any(|request| request.text().contains(text));

    let session = session_in_subfolder();
    assert!(session.stdout.contains("audit `a` does not run on Stop"), "{session}");
    assert!(!model_has_read("does not run on Stop") && !model_has_read("remove the fault"));

    sandbox.shell("ccaudit install --audit a --local");
    let session = session_in_subfolder();
    assert!(!session.stdout.contains("does not run on Stop"), "{session}");
    assert!(model_has_read("remove the fault"), "{session}");
}
