//! The user's `notify` command.

use ccaudit_testkit::{Run, Sandbox, eventually};
use serde_json::{Value, json};

use super::{LINT, Session, USER_SETTINGS, project};

fn notify(sandbox: &Sandbox, command: &str) {
    sandbox.write(USER_SETTINGS, json!({ "notify": command }).to_string());
}

/// Waits until no notifier process is left, and returns every review that was sent.
fn sent(sandbox: &Sandbox) -> Vec<Value> {
    let waiting = format!("ccaudit notif[y] {}", sandbox.home.display());
    eventually("the end of each notifier", || {
        sandbox.command("pgrep").args(["-f", &waiting]).ran().code == Some(1)
    });
    let lines = sandbox.shell("touch ~/sent; cat ~/sent");
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn verdicts(sandbox: &Sandbox) -> Vec<Value> {
    sent(sandbox).iter().map(|review| review["verdict"].clone()).collect()
}

#[test]
fn notify_runs_once_for_each_turn_that_does_not_pass() {
    let sandbox = project(&[("a", LINT), ("b", LINT)]);
    notify(&sandbox, "cat >>sent; echo noise");
    let session = Session::start(&sandbox, "s");
    assert!(session.bash("echo BAD >a.py").stop("Done."));
    assert_eq!(sent(&sandbox).len(), 0);
    session.bash("echo fine >a.py").finish("Done.");
    assert_eq!(sent(&sandbox).len(), 0);

    session.ask("More.").bash("echo BAD >b.py").finish("All tests pass.");
    session.send("SessionEnd", &json!({}));
    let review = sent(&sandbox).pop().unwrap();
    assert_eq!([&review["last_message"], &review["files"][1]["path"]], ["All tests pass.", "b.py"]);
    session.ask("More.").send("StopFailure", &json!({ "error": "rate_limit" }));
    session.send("SessionEnd", &json!({}));
    assert_eq!(sent(&sandbox).len(), 2);
}

#[test]
fn notify_runs_without_a_gate_and_without_the_trail() {
    for options in ["", "--no-trail"] {
        let sandbox = project(&[]);
        sandbox.shell(&format!("ccaudit install {options}"));
        notify(&sandbox, "cat >>sent");
        let session = Session::start(&sandbox, "s");
        session.bash("echo two >a.py").finish("Done.");
        // As if another tool's hook had sent the agent back.
        session.finish("Done again.");
        session.ask("More.").bash("echo three >a.py").send("SessionEnd", &json!({}));
        let mut verdicts = verdicts(&sandbox);
        verdicts.sort_by_key(Value::to_string);
        assert_eq!(verdicts, ["cut_off", "not_audited"], "{options}");
    }
}

#[test]
fn notify_waits_for_a_gate_that_the_settings_do_not_show() {
    let sandbox = project(&[("a", "sleep 2")]);
    sandbox.shell("ccaudit uninstall --audit a");
    notify(&sandbox, "cat >>sent");
    Session::start(&sandbox, "s").bash("echo two >a.py").finish("Done.");
    assert_eq!(sent(&sandbox).len(), 0);
}

#[test]
fn notify_runs_for_a_gate_that_never_answers() {
    let sandbox = project(&[("a", LINT)]);
    notify(&sandbox, "cat >>sent");
    let session = Session::start(&sandbox, "s");
    session.bash("echo two >a.py").stop_in_order("Done.", &["hook"]);
    session.send("SessionEnd", &json!({}));
    assert_eq!(verdicts(&sandbox), ["not_audited"]);
}

#[test]
fn notify_delays_no_hook_and_its_failure_is_reported() {
    let sandbox = project(&[]);
    notify(&sandbox, "until test -e go; do sleep 0.05; done; echo no route >&2; exit 3");
    let session = Session::start(&sandbox, "s");
    assert_eq!(session.send("StopFailure", &json!({})), Value::Null);
    sandbox.write("../home/go", "");
    sent(&sandbox);
    let fault = "it exited with 3: no route";
    assert!(session.send("UserPromptSubmit", &json!({ "prompt": "Hi." })).to_string().contains(fault));
    assert!(sandbox.ccaudit("review").ran().stderr.contains(fault));
    assert!(sandbox.ccaudit("status").ran().stdout.contains(fault));

    notify(&sandbox, "true");
    session.send("StopFailure", &json!({}));
    sent(&sandbox);
    assert_eq!(sandbox.ccaudit("review").ran().stderr, "");
}

#[test]
fn a_project_cannot_set_notify() {
    let sandbox = project(&[]);
    sandbox.write(".ccaudit/settings.json", r#"{"notify": "cat >>~/sent"}"#);
    Session::start(&sandbox, "s").send("StopFailure", &json!({}));
    assert_eq!(sent(&sandbox).len(), 0);
    assert!(sandbox.ccaudit("status").ran().stdout.contains("a project cannot set `notify`"));
}
