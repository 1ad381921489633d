//! The timeout of an audit's hook.

use ccaudit_testkit::{Run, Sandbox};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox;

const SETTINGS: &str = ".claude/settings.json";

fn installed() -> Sandbox {
    let sandbox = sandbox();
    sandbox.program("claude", "true");
    sandbox.shell("ccaudit install");
    sandbox
}

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(SETTINGS)).unwrap()
}

/// Installs audit `a`, and returns the hook's timeout. Its deadline and `status` must agree with it.
fn install(sandbox: &Sandbox) -> u64 {
    sandbox.shell("ccaudit install --audit a; ccaudit status");
    let hook = &settings(sandbox)["hooks"]["Stop"][0]["hooks"][0];
    assert!(
        hook["command"].as_str().unwrap().contains(&format!("--deadline {};", hook["timeout"])),
        "{hook}"
    );
    hook["timeout"].as_u64().unwrap()
}

#[test]
fn the_timeout_covers_the_longest_chain_and_the_queue_and_is_never_lowered() {
    let sandbox = installed();
    sandbox.check("a/one.sh", "", "true");
    assert_eq!(install(&sandbox), 600);
    sandbox.check("a/one.sh", "timeout: 20m", "true");
    sandbox.check("a/two.sh", "timeout: 10m", "true");
    sandbox.check("a/three.sh", "timeout: 100", "true");
    assert!(
        sandbox
            .shell("! ccaudit status")
            .contains("ends after 600 s, but the audit's checks may take 1200 s")
    );
    assert_eq!(install(&sandbox), 1260);
    sandbox.audit("a", "checks: [three.sh, {file: two.sh, dependencies: [one.sh]}]");
    assert_eq!(install(&sandbox), 1860);
    sandbox.write(".ccaudit/settings.json", r#"{"maxRunners": 1}"#);
    assert_eq!(install(&sandbox), 1960);
    sandbox.audit("a", "checks: [three.sh]");
    assert_eq!(install(&sandbox), 1960);
    assert!(sandbox.shell("ccaudit install --audit a").starts_with("Nothing to change."));
}

#[test]
fn a_timeout_raised_by_hand_stays_with_the_rest_of_its_entry() {
    let sandbox = installed();
    sandbox.check("a/one.sh", "", "true");
    let ours = json!({
        "type": "command", "command": "ccaudit", "args": ["run", "--check", "one", "a", "--no-cache"],
        "timeout": 3000, "statusMessage": "Auditing",
    });
    let theirs = json!({ "type": "command", "command": "say done" });
    sandbox.write(
        SETTINGS,
        json!({ "hooks": { "Stop": [{ "matcher": "*", "hooks": [ours, theirs] }] } }).to_string(),
    );
    assert_eq!(install(&sandbox), 3000);
    assert_eq!(install(&sandbox), 3000);
    let mut stop = settings(&sandbox)["hooks"]["Stop"].take();
    let command = stop[0]["hooks"][0]["command"].take();
    assert!(command.as_str().unwrap().contains("ccaudit run a --check one --no-cache --deadline 3000;"));
    let kept = json!({ "type": "command", "command": null, "timeout": 3000, "statusMessage": "Auditing" });
    assert_eq!(stop, json!([{ "matcher": "*", "hooks": [kept, theirs] }]));
}

#[test]
fn status_reports_limits_that_disagree_or_are_too_short() {
    let sandbox = installed();
    sandbox.check("a/one.sh", "", "true");
    let mut report = Vec::new();
    for (command, timeout) in [
        ("ccaudit run a", None),
        ("ccaudit run a --deadline 1790", Some(1800)),
        ("make && ccaudit run a", Some(1800)),
        ("ccaudit run a", Some(1800)),
        ("ccaudit run a --deadline=1800", None),
        ("ccaudit run a", Some(400)),
        ("make && ccaudit run a --deadline 60", Some(60)),
    ] {
        let mut hook = json!({ "type": "command", "command": command });
        if let Some(timeout) = timeout {
            hook["timeout"] = timeout.into();
        }
        sandbox.write(SETTINGS, json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } }).to_string());
        let status = sandbox.ccaudit("status").ran().to_string();
        let lines = status.lines().filter(|line| line.contains(" on Stop in ") || line.contains("fix:"));
        let lines = lines.map(|line| line.rsplit("settings.json").next().unwrap().trim());
        report.push([&status[..6]].into_iter().chain(lines).collect::<Vec<_>>().join(" | "));
    }
    assert_snapshot!(report.join("\n"), @"
    exit 0
    exit 0
    exit 0
    exit 1 | has a `timeout` of 1800 s, but no `--deadline`, so ccaudit counts on 600 s | fix: run `ccaudit install --audit a --on Stop`
    exit 1 | is dropped by Claude Code after 600 s, but has `--deadline 1800` | fix: run `ccaudit install --audit a --on Stop`
    exit 1 | is dropped by Claude Code after 400 s, but has no `--deadline`, so ccaudit counts on 600 s | fix: run `ccaudit install --audit a --on Stop`
    exit 1 | ends after 60 s, but the audit's checks may take 300 s | fix: set its `timeout` to 600, and pass `--deadline 600`
    ");
}
