//! `install`, `uninstall` and `status`.

use ccaudit_testkit::{Run, Sandbox, eventually};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::compact::with_old_tool;
use crate::sandbox;

const USER: &str = "../home/.claude/settings.json";
const PROJECT: &str = ".claude/settings.json";
const THEIRS: &str = "{\n    \"zeta\": 1.50,\n    \"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]},\n    \"alpha\": \"é\"\n}";

fn read(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(sandbox.read(file).trim_start_matches('\u{feff}')).unwrap()
}

/// Each event with its handlers, apart from their commands.
fn wiring(sandbox: &Sandbox) -> String {
    let settings = read(sandbox, USER);
    let lines = settings["hooks"].as_object().unwrap().iter().map(|(event, groups)| {
        let mut handler = groups[0]["hooks"][0].clone();
        handler.as_object_mut().unwrap().retain(|key, _| key != "command" && key != "type");
        format!("{event} {handler}\n")
    });
    lines.collect()
}

fn faults(sandbox: &Sandbox) -> String {
    let ran = sandbox.ccaudit("status").ran();
    let text = ran.to_string();
    let lines: String =
        text.split_inclusive('\n').filter(|it| it.contains("FAULT") || it.contains("fix:")).collect();
    assert_eq!(ran.code, Some((!lines.is_empty()).into()), "{ran}");
    lines
}

fn healthy() -> Sandbox {
    let sandbox = sandbox();
    sandbox.program("claude", "touch ran");
    sandbox.shell("ccaudit install");
    sandbox
}

#[test]
fn install_sets_everything_up_and_a_second_run_changes_nothing() {
    let sandbox = healthy();
    assert_snapshot!(wiring(&sandbox), @r#"
    PreToolUse {"args":["hook"]}
    PreSkillShellCommand {"args":["hook"]}
    PostToolUse {"args":["hook"]}
    PostToolUseFailure {"args":["hook"]}
    UserPromptSubmit {"args":["hook"]}
    PostToolBatch {"args":["hook"]}
    SessionStart {"args":["hook"]}
    Stop {"args":["hook"]}
    StopFailure {"args":["hook"]}
    SessionEnd {"args":["hook"]}
    "#);
    assert!(sandbox.exists("../home/.claude/audit-trail/archives"));
    assert!(sandbox.read("../home/.claude/skills/audit-log-compact/SKILL.md").contains("ccaudit compact\n"));
    let list = || sandbox.shell("find ~ -type f -printf '%p %T@\n'");
    let before = list();
    assert!(sandbox.shell("ccaudit install").starts_with("Nothing to change."));
    assert_eq!((list(), faults(&sandbox)), (before, String::new()));
}

#[test]
fn parts_can_be_left_out_and_only_calls_fail_closed() {
    let sandbox = sandbox();
    sandbox.shell("ccaudit install --no-trail --fail-closed");
    assert_snapshot!(wiring(&sandbox), @r#"
    PreToolUse {"args":["--hook-mode"],"onFailure":"block"}
    PreSkillShellCommand {"args":["--hook-mode"]}
    PostToolUse {"args":["--hook-mode"]}
    PostToolUseFailure {"args":["--hook-mode"]}
    UserPromptSubmit {"args":["--hook-mode"]}
    Stop {"args":["--hook-mode"]}
    StopFailure {"args":["--hook-mode"]}
    SessionEnd {"args":["--hook-mode"]}
    "#);
    assert_eq!(sandbox.shell("ls ~/.claude"), "settings.json\n");
    sandbox.shell("ccaudit install --no-guard");
    assert_snapshot!(wiring(&sandbox), @r#"
    PreSkillShellCommand {"args":["hook","--no-guard"]}
    PostToolUse {"args":["hook","--no-guard"]}
    PostToolUseFailure {"args":["hook","--no-guard"]}
    UserPromptSubmit {"args":["hook","--no-guard"]}
    Stop {"args":["hook","--no-guard"]}
    StopFailure {"args":["hook","--no-guard"]}
    SessionEnd {"args":["hook","--no-guard"]}
    PostToolBatch {"args":["hook","--no-guard"]}
    SessionStart {"args":["hook","--no-guard"]}
    "#);
}

#[test]
fn missing_turn_end_hooks_do_not_fail_status_and_install_adds_them() {
    for (options, lacking) in
        [("", &["StopFailure", "SessionEnd"][..]), ("--no-trail", &["Stop", "StopFailure", "SessionEnd"])]
    {
        let sandbox = healthy();
        sandbox.shell(&format!("ccaudit install {options}"));
        let (whole, mut settings) = (wiring(&sandbox), read(&sandbox, USER));
        settings["hooks"].as_object_mut().unwrap().retain(|event, _| !lacking.contains(&event.as_str()));
        sandbox.write(USER, settings.to_string());
        let status = sandbox.shell("ccaudit status");
        assert_eq!(status.matches("to record how a turn ends; run `ccaudit install").count(), lacking.len());
        sandbox.shell(&format!("ccaudit install {options}"));
        assert_eq!(wiring(&sandbox), whole);
    }
}

#[test]
fn a_dry_run_shows_the_change_and_makes_none() {
    let sandbox = sandbox();
    let shown = sandbox.shell("ccaudit install --dry-run");
    assert!(shown.contains("would set the hooks in") && shown.contains("\"PreToolUse\""), "{shown}");
    assert_eq!(sandbox.shell("ls -A ~"), "");
}

#[test]
fn settings_keep_their_keys_order_mode_and_link_and_uninstall_restores_them() {
    for theirs in
        [THEIRS.to_owned(), format!("\u{feff}{}\r\n", THEIRS.replace('\n', "\r\n")), "{}".to_owned()]
    {
        let sandbox = sandbox();
        sandbox.write("../dotfiles/claude.json", &theirs);
        sandbox.shell("mkdir ~/.claude; chmod 640 ../dotfiles/*; ln -s ../../dotfiles/claude.json ~/.claude/settings.json");
        sandbox.shell("ccaudit install");
        let keys: Vec<String> = read(&sandbox, USER).as_object().unwrap().keys().cloned().collect();
        assert_eq!(keys.join(" "), if theirs == "{}" { "hooks" } else { "zeta hooks alpha" });
        assert_eq!(sandbox.shell("test -L ~/.claude/settings.json; stat -c %a ../dotfiles/*"), "640\n");
        assert_eq!(sandbox.read(format!("{USER}.ccaudit-backup")), theirs);
        sandbox.shell("ccaudit uninstall");
        assert_eq!(sandbox.read(USER), theirs);
        assert!(
            sandbox.exists("../home/.claude/audit-trail/config.json")
                && !sandbox.exists("../home/.claude/skills/audit-log-compact")
        );
    }
}

#[test]
fn uninstall_keeps_what_was_added_since() {
    let sandbox = healthy();
    let mut settings = read(&sandbox, USER);
    settings["model"] = "opus".into();
    sandbox.write(USER, settings.to_string());
    sandbox.shell("ccaudit uninstall");
    assert_eq!(read(&sandbox, USER), json!({ "model": "opus" }));
}

#[test]
fn settings_that_cannot_be_parsed_are_left_untouched() {
    let mut messages = String::new();
    for text in [
        "{\n  \"a\": 1,\n}",
        "{\n  // mine\n}",
        "[]",
        "{\"hooks\": 3}",
        "{\"hooks\": {}, \"hooks\": {}}",
        "{\"hooks\": {\"Stop\": {}}}",
    ] {
        let sandbox = sandbox();
        sandbox.write(USER, text);
        messages += &sandbox.ccaudit("install").ran().to_string();
        assert_eq!(
            (sandbox.read(USER), sandbox.shell("ls ~/.claude")),
            (text.into(), "settings.json\n".into())
        );
    }
    assert_snapshot!(messages, @"
    exit 1
    --- stderr
    error: nothing was changed: [ROOT]/home/.claude/settings.json:3:1: this is not strict JSON: key must be a string; Claude Code ignores a file with a comment, a trailing comma or single quotes
    exit 1
    --- stderr
    error: nothing was changed: [ROOT]/home/.claude/settings.json:2:3: this is not strict JSON: key must be a string; Claude Code ignores a file with a comment, a trailing comma or single quotes
    exit 1
    --- stderr
    error: nothing was changed: [ROOT]/home/.claude/settings.json:1:1: expected an object; settings stand between `{` and `}`
    exit 1
    --- stderr
    error: [ROOT]/home/.claude/settings.json: `hooks` is not an object with a list under `PreToolUse`; repair it, or remove it
    exit 1
    --- stderr
    error: nothing was changed: [ROOT]/home/.claude/settings.json:1:15: `hooks` is given twice; merge the two
    exit 1
    --- stderr
    error: [ROOT]/home/.claude/settings.json: `hooks` is not an object with a list under `Stop`; repair it, or remove it
    ");
}

#[test]
fn the_folder_is_asked_for_on_a_terminal() {
    let sandbox = sandbox();
    let tmux = |line: &str| sandbox.shell(&format!("tmux -S ../tmux {line}"));
    tmux("new -d 'ccaudit install; sleep 60'");
    eventually("the question", || tmux("capture-pane -p").contains("Where should the trail be kept?"));
    tmux("send-keys '~/my trail' Enter");
    eventually("the answer", || tmux("capture-pane -p").contains("ccaudit is installed"));
    tmux("kill-server");
    assert!(sandbox.exists("../home/my trail/archives"));
}

#[test]
fn a_binary_in_a_temporary_folder_is_copied_and_a_stale_copy_is_noticed() {
    let sandbox = sandbox();
    sandbox.shell("mkdir -p ~/.npm/_npx/1; cp ../bin/ccaudit ~/.npm/_npx/1/; XDG_DATA_HOME=~/'my data' ~/.npm/_npx/1/ccaudit install; rm -r ~/.npm");
    let copy = sandbox.home.join("my data/ccaudit/bin/ccaudit");
    assert_eq!(read(&sandbox, USER)["hooks"]["Stop"][0]["hooks"][0]["command"], json!(copy));
    let warning =
        || sandbox.ccaudit("guard rules").env("XDG_DATA_HOME", sandbox.home.join("my data")).ran().stderr;
    assert!(
        warning().is_empty() && sandbox.ccaudit("status").ran().stdout.contains("answers a sample event")
    );
    sandbox.shell("echo >> ~/'my data'/ccaudit/bin/ccaudit");
    assert!(warning().contains("out of date"));
}

#[test]
fn the_old_tool_is_found_in_the_default_folder_too() {
    let sandbox = with_old_tool();
    sandbox.shell("CLAUDE_CONFIG_DIR=~/other ccaudit install");
    assert_eq!(
        read(&sandbox, "../home/other/audit-trail/config.json")["destDir"],
        json!(sandbox.root.join("trail"))
    );
    assert_eq!(read(&sandbox, USER), read(&sandbox, "../home/.claude/settings.pre-audit-trail.json"));
}

#[test]
fn an_audits_hook_can_be_committed_and_never_blocks_a_teammate_without_ccaudit() {
    let sandbox = sandbox();
    sandbox.check("a/no.sh", "", "false");
    sandbox.write(PROJECT, r#"{"hooks": {"Stop": [{"command": "ccaudit run a"}]}}"#);
    sandbox.shell("ccaudit install --audit a; ccaudit install --audit a --on posttooluse");
    assert!(
        !sandbox.exists("../home/.claude") && !sandbox.read(PROJECT).contains(sandbox.root.to_str().unwrap())
    );
    let stop = read(&sandbox, PROJECT)["hooks"]["Stop"].clone();
    let (handler, payload) = (&stop[0]["hooks"][0], sandbox.payload("Stop").to_string());
    let command = handler["command"].as_str().unwrap();
    assert!(stop[1].is_null() && command.contains(&format!("--deadline {}", handler["timeout"])));
    let reply = || sandbox.command("sh").args(["-c", command]).feed(&payload);
    assert!(reply().stdout.contains(r#""decision":"block""#));
    assert!(sandbox.shell("ccaudit uninstall").contains("`ccaudit uninstall --audit a` removes it"));
    sandbox.shell("ccaudit uninstall --audit a; rm ../bin/ccaudit");
    assert_eq!(read(&sandbox, PROJECT), json!({}));
    assert_snapshot!(reply(), @r#"
    exit 0
    {"systemMessage":"This project checks the work of Claude with ccaudit, which is not on your PATH, so audit a did not run. To install it, run `cargo install --locked --path .` in a checkout of ccaudit."}
    "#);
}

#[test]
fn status_names_each_fault_with_its_fix_and_runs_nothing_of_the_projects() {
    let sandbox = healthy();
    sandbox.audit("broken", "checks: [gone.sh]");
    sandbox.program("theirs", "touch ran");
    sandbox.write(".ccaudit/settings.json", r#"{"claudeCommand": "theirs"}"#);
    let nested = |command: &str| json!([{ "hooks": [{ "type": "command", "command": command }] }]);
    let hooks = json!({
        "Stop": [{ "command": "ccaudit run broken" }],
        "PreToolUse": nested("cc-audit --hook-mode"),
        "PostToolUse": nested("theirs"),
        "SubagentStop": nested("ccaudit run gone"),
    });
    sandbox.write(PROJECT, json!({ "disableAllHooks": true, "hooks": hooks }).to_string());
    let mut settings = read(&sandbox, USER);
    settings["hooks"].as_object_mut().unwrap().remove("PostToolBatch");
    settings["hooks"]["Stop"][0]["hooks"][0]["command"] = "/gone/ccaudit".into();
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Write".into();
    sandbox.write(USER, settings.to_string());
    assert_snapshot!(faults(&sandbox), @r#"
    FAULT our hook on PreToolUse has a `matcher`
          fix: run `ccaudit install`
    FAULT our hook on PostToolBatch is missing from [ROOT]/home/.claude/settings.json
          fix: run `ccaudit install`
    FAULT the hooks run /gone/ccaudit, which is missing
          fix: run `ccaudit install`
    FAULT `disableAllHooks` in [ROOT]/project/.claude/settings.json turns off the hooks
          fix: remove that line
    FAULT cc-audit's hook is still in [ROOT]/project/.claude/settings.json, and its "allow" skips your permission prompts
          fix: remove that entry
    FAULT a flat entry on Stop in [ROOT]/project/.claude/settings.json never runs
          fix: run `ccaudit install --audit broken --on Stop`
    FAULT a hook in [ROOT]/project/.claude/settings.json runs audit `gone`, which does not exist
          fix: run `ccaudit uninstall --audit gone`
    FAULT [ROOT]/project/.ccaudit/audits/broken/audit.yaml:1: there is no file or audit `gone.sh`
          fix: paths are relative to this audit's folder, as in `../shared/lint.sh`
    "#);
    assert!(!sandbox.exists("ran"));
    assert_eq!(sandbox.shell("ls ~/.claude/audit-trail"), "archives\nconfig.json\n");
}

#[test]
fn status_sees_the_old_tool_and_the_lack_of_everything() {
    let sandbox = with_old_tool();
    sandbox.write("../home/.ccaudit/settings.json", r#"{"claudeCommand": "no-such-claude"}"#);
    sandbox.program("git", "echo git version 2.40.1");
    sandbox.program("claude", "true");
    assert_snapshot!(sandbox.ccaudit("status").ran(), @"
    exit 1
    Hooks
      note  `claude` could not be asked for its version or for mistakes in its settings (it printed no version), so either may keep hooks from running
      FAULT the guard and the trail are not in [ROOT]/home/.claude/settings.json
            fix: run `ccaudit install`
      FAULT claude-code-audit-trail's hooks are still in [ROOT]/home/.claude/settings.json
            fix: run `ccaudit install`, which replaces those in your own settings

    Settings and audits
      note  `no-such-claude` was not found, and agent checks would need it
      note  there are no audits here

    Git
      ok    git is 2.40, and this folder is in no repository

    Checkpoints
      note  they are off, since the guard is not set up

    Trail
      ok    [ROOT]/trail: 8 loose entries and 1 archive, 9 kB
      ok    the last entry is from 2026-04-28T10:26:24Z
      note  no hook adds to it

    2 faults.
    ");
}

#[test]
fn mistakes_that_make_claude_code_ignore_the_settings_fail_status() {
    let hook = |group: Value| json!({ "hooks": { "PreToolUse": [group] } });
    for settings in [
        hook(json!({ "hooks": [{ "command": "true" }] })),
        hook(json!({ "hooks": [{ "type": "command", "command": "true", "timeout": "30" }] })),
        hook(json!({ "matcher": ["Bash"], "hooks": [] })),
        json!({ "hooks": { "PermissionRequest": [{ "command": "true" }] } }),
        json!({ "permissions": { "allow": "Bash" } }),
    ] {
        let sandbox = healthy();
        sandbox.write(USER, settings.to_string());
        assert!(sandbox.shell("ccaudit install").contains("No hook will run"), "{settings}");
        assert!(faults(&sandbox).contains("Claude Code ignore"), "{settings}");
    }
}

#[test]
fn a_users_own_command_around_an_audit_is_left_alone() {
    let sandbox = sandbox();
    sandbox.audit("a", "");
    let theirs = json!([{ "hooks": [{ "type": "command", "command": "npm test && ccaudit run a" }] }]);
    sandbox.write(PROJECT, json!({ "hooks": { "Stop": theirs } }).to_string());
    assert!(sandbox.shell("ccaudit install --audit a/").contains("was left as it is"));
    assert!(sandbox.shell("ccaudit uninstall --audit a").contains("edit it by hand"));
    assert_eq!(read(&sandbox, PROJECT)["hooks"], json!({ "Stop": theirs }));
}

#[test]
fn an_audit_in_the_home_folder_is_not_hooked_into_every_project() {
    let sandbox = sandbox();
    sandbox.write("../home/.ccaudit/audits/a/audit.yaml", "");
    sandbox.shell("git init -q ~/app; cd ~/app; ccaudit install --audit a; cd; ! ccaudit install --audit a");
    assert!(sandbox.exists("../home/app/.claude/settings.json") && !sandbox.exists(USER));
}

#[test]
fn a_later_install_keeps_failing_closed_and_the_first_backup() {
    let sandbox = sandbox();
    sandbox.write(USER, "{\"a\":1}");
    let said = sandbox.shell("ccaudit install; ccaudit install --fail-closed; ccaudit install --dest ~/new");
    assert_eq!(said.matches("Earlier entries stay in").count(), 1, "{said}");
    assert!(wiring(&sandbox).contains("onFailure"));
    sandbox.shell("ccaudit uninstall");
    assert_eq!(sandbox.read(USER), "{\"a\":1}");
}

#[test]
fn uninstalling_one_claude_folder_leaves_another_working() {
    let sandbox = healthy();
    sandbox.audit("a", "");
    sandbox.shell(
        "cp ../bin/ccaudit ../tmp; ../tmp/ccaudit install; export CLAUDE_CONFIG_DIR=~/work
         ../tmp/ccaudit install --dest ../trail; CLAUDE_CONFIG_DIR= ccaudit uninstall; ccaudit status; ccaudit run a",
    );
    assert_eq!(sandbox.entries().len(), 1);
}

#[test]
fn the_test_script_installs_only_the_packages_that_are_missing() {
    let sandbox = sandbox();
    sandbox.program("apt-get", "echo \"$*\" >> ~/apt");
    sandbox.program("sudo", "exec \"$@\"");
    let install = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/install-packages");
    sandbox.shell(&format!("'{install}' git=git /bin/sh=dash"));
    assert!(!sandbox.exists("../home/apt"));
    sandbox.shell(&format!("'{install}' git=git no-such-program=one /no/such/file=two"));
    assert_eq!(sandbox.read("../home/apt"), "-qq update\n-qq install -y --no-install-recommends one two\n");
}

#[test]
fn install_names_checkpoints_when_they_are_on() {
    for (flags, is_enabled, parts) in [
        ("", true, "the guard, checkpoints and the trail"),
        ("--no-trail", true, "the guard and checkpoints"),
        ("--no-guard", true, "the trail"),
        ("", false, "the guard and the trail"),
    ] {
        let sandbox = sandbox();
        let settings = json!({ "checkpoints": { "enabled": is_enabled } });
        sandbox.write("../home/.ccaudit/settings.json", settings.to_string());
        let said = sandbox.shell(&format!("ccaudit install {flags}"));
        assert!(said.contains(&format!("ccaudit is installed: {parts}.")), "{said}");
    }
}

#[test]
fn install_states_the_time_limit_of_a_slow_audits_hook() {
    let sandbox = sandbox();
    sandbox
        .write(".ccaudit/audits/a/audit.yaml", "checks:\n  - name: b\n    run: exit 0\n    timeout: 10m\n");
    let said = sandbox.shell("ccaudit install --audit a");
    assert!(said.contains("The hook's time limit on Stop is 660 s."), "{said}");
}
