//! The shared scenarios in Copilot CLI, and the entries that it borrows from Claude Code.

use std::path::Path;
use std::process::Command;
use std::sync::Once;

use ccaudit_testkit::{Model, Ran, Run, Sandbox, Step, agent_program, fakes};
use serde_json::{Value, json};

use crate::Cli;
use crate::claude_entries::{
    assert_all_was_done_once, claude_entry, guard_and_gate_script, released_settings,
};
use crate::scenarios::{agent, gated, guarded, recorded, shown};

const USER_HOOKS: &str = "../home/.copilot/hooks/ccaudit.json";
const TRUST: &str = "../home/.copilot/config.json";

struct Copilot;

impl Cli for Copilot {
    const NAME: &str = "copilot";

    fn sandbox(model: &Model) -> Sandbox {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_ccaudit"));
        let program = agent_program("copilot", "@github/copilot-linux-x64/copilot");
        // Copilot unpacks itself into its cache folder, which takes seconds, so all tests share one.
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("copilot-cache");
        let setup = format!("mkdir -p {cache:?} ~/.cache; ln -s {cache:?} ~/.cache/copilot");
        sandbox.shell(&format!("{setup}; ln -s {program:?} ../bin/copilot"));
        static UNPACKED: Once = Once::new();
        UNPACKED.call_once(|| {
            command(&sandbox, model).arg("--help").ran();
        });
        let server = json!({ "command": sandbox.mcp_server(), "args": [], "tools": ["*"] });
        sandbox.write(
            "../home/.copilot/mcp-config.json",
            json!({ "mcpServers": { "notes": server } }).to_string(),
        );
        sandbox
    }

    fn install(sandbox: &Sandbox, arguments: &str) {
        sandbox.shell(&format!("ccaudit install --agent copilot {arguments}"));
        sandbox.write(TRUST, json!({ "trustedFolders": [sandbox.project] }).to_string());
    }

    fn run_turn(sandbox: &Sandbox, model: &Model, prompt: &str) -> Ran {
        command(sandbox, model).feed(prompt)
    }

    fn write(path: &str, content: &str) -> Step {
        Step::Call("create", json!({ "path": path, "file_text": content }))
    }

    fn lookup(input: Value) -> Step {
        Step::Call("notes-lookup", input)
    }
}

fn command(sandbox: &Sandbox, model: &Model) -> Command {
    let mut command = sandbox.command("copilot");
    command.arg("--allow-all-tools").env("COPILOT_OFFLINE", "true").env("COPILOT_MODEL", "scripted");
    command.env("COPILOT_PROVIDER_BASE_URL", model.url() + "/v1").env("COPILOT_PROVIDER_API_KEY", "dummy");
    command
}

fn delegate(mode: &str) -> Step {
    let task = json!({ "name": "helper", "description": "Help", "agent_type": "general-purpose", "prompt": "The subtask.", "mode": mode });
    Step::Call("task", task)
}

/// Puts the guard and the trail, as they are written for Claude Code, in the project's local settings.
fn share_claudes_guard(sandbox: &Sandbox) {
    sandbox.shell("ccaudit install --dest ../trail; mkdir -p .claude; cp ~/.claude/settings.json .claude/settings.local.json");
}

crate::scenarios::for_agent!(Copilot);

#[test]
fn each_file_of_a_patch_is_judged_and_recorded() {
    let patch = |last: &str| {
        let text = format!("*** Begin Patch\n*** Add File: new.txt\n+one\n{last}\n*** End Patch\n");
        Step::Call("apply_patch", text.into())
    };
    let model = agent(vec![
        patch("*** Delete File: precious.txt"),
        patch("*** Update File: plain.txt\n*** Move to: precious.txt\n@@\n-old\n+new"),
        patch("*** Update File: plain.txt\n@@\n-old\n+new"),
    ]);
    let sandbox = guarded::<Copilot>(&model);
    sandbox.shell("echo old | tee plain.txt precious.txt");
    let session = command(&sandbox, &model).env("COPILOT_MODEL", "gpt-5.4").feed("Work.");
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict").len(), 2, "{session}");
    assert_eq!(
        ["precious.txt", "plain.txt", "new.txt"].map(|it| sandbox.read(it)),
        ["old\n", "new\n", "one\n"]
    );
    let trail = Value::from(sandbox.entries().split_off(3)).to_string();
    assert!(trail.contains("/project/new.txt") && trail.contains("/project/plain.txt"), "{trail}");
}

#[test]
fn reads_edits_and_commands_are_judged_from_the_sessions_folder() {
    let model = agent(vec![
        Step::bash("touch ../precious.txt"),
        Step::Call("edit", json!({ "path": "../precious.txt", "old_str": "old", "new_str": "new" })),
        Step::Call("view", json!({ "path": "private.txt" })),
        Step::Call(
            "grep",
            json!({ "pattern": "eyes", "paths": ["plain.txt", "private.txt"], "output_mode": "content" }),
        ),
        Step::Call("edit", json!({ "path": "plain.txt", "old_str": "old", "new_str": "new" })),
    ]);
    let sandbox = guarded::<Copilot>(&model);
    sandbox
        .shell("mkdir sub; echo old | tee precious.txt sub/plain.txt; echo 'for our eyes' >sub/private.txt");
    let settings = json!({ "guard": { "privatePaths": [sandbox.project.join("sub/private.txt")] } });
    sandbox.write("../home/.ccaudit/settings.json", settings.to_string());
    let session = command(&sandbox, &model).current_dir(sandbox.project.join("sub")).feed("Work.");
    assert_eq!(
        recorded(&sandbox, "guard_verdict", "tool_name"),
        ["Bash", "Edit", "Read", "Grep"],
        "{session}"
    );
    assert_eq!([sandbox.read("precious.txt"), sandbox.read("sub/plain.txt")], ["old\n", "new\n"]);
    assert!(!shown(&model).contains("for our eyes"));
}

#[test]
fn a_token_is_hidden_in_each_kind_of_output() {
    // It runs until it is stopped, since Copilot itself would fetch the output of one that has ended.
    let later = json!({ "command": "cat log.txt; touch printed; sleep 600", "description": "Later", "mode": "async", "shellId": "s" });
    let model = agent(vec![
        Step::bash("cat log.txt; exit 3"),
        Step::bash("cat log.txt; seq 40000"),
        Step::Call("view", json!({ "path": "log.txt" })),
        Step::Call("grep", json!({ "pattern": "before", "paths": ["log.txt"], "output_mode": "content" })),
        Step::Call("bash", later),
        Step::bash("until [ -e printed ]; do sleep 0.1; done"),
        Step::Call("read_bash", json!({ "shellId": "s", "delay": 1 })),
        Step::Call("stop_bash", json!({ "shellId": "s" })),
    ]);
    let (sandbox, token) = (guarded::<Copilot>(&model), fakes::github_token(1));
    sandbox.write("log.txt", format!("before {token} after\n"));
    let session = Copilot::run_turn(&sandbox, &model, "Work.");
    assert!(model.requests().iter().all(|request| !request.body.to_string().contains(&token)));
    let results = model.agent_requests().last().unwrap().tool_results();
    for index in [0, 1, 2, 3, 6] {
        assert!(results[index].contains("before [REDACTED"), "{results:?}\n{session}");
    }
    assert!(results[1].contains("Tell the user this: ccaudit: the full output"), "{}", results[1]);
    assert_eq!(recorded(&sandbox, "tool_use", "exit_code")[0], 3);
}

/// The manual states this limit. If a release of Copilot lifts it, the manual should say so.
#[test]
fn no_hook_sees_the_output_that_copilot_fetches_from_a_finished_background_command() {
    let later = "until [ -e go ]; do sleep 0.1; done; cat log.txt";
    let model = Model::start(move |request| match request.step() {
        0 => Step::Call("bash", json!({ "command": later, "description": "Later", "mode": "async" })),
        1..100 if !request.text().contains("has completed") => Step::bash("touch go"),
        _ => Step::say("Done."),
    });
    let (sandbox, token) = (guarded::<Copilot>(&model), fakes::github_token(1));
    sandbox.write("log.txt", &token);
    let session = Copilot::run_turn(&sandbox, &model, "Work.");
    assert!(shown(&model).contains(&token), "{session}");
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), [""; 0]);
    let replay: Value = serde_json::from_str(&sandbox.ccaudit("guard replay --json").ran().stdout).unwrap();
    assert_eq!(replay["secrets"][0]["kind"], "github-token", "{replay}");
}

#[test]
fn a_warning_reaches_the_model_and_a_notice_only_the_user() {
    let model = agent(vec![Step::bash("touch noted"), Step::bash("echo BAD >a.py")]);
    let sandbox = gated::<Copilot>(&model);
    let rule =
        json!({ "program": "touch", "args": ["noted"], "response": "warn", "message": "Mind the step." });
    sandbox.write("../home/.ccaudit/settings.json", json!({ "guard": { "commands": [rule] } }).to_string());
    let session = Copilot::run_turn(&sandbox, &model, "Work.");
    assert!(sandbox.exists("noted") && shown(&model).contains("Mind the step."), "{session}");
    assert_eq!(recorded(&sandbox, "audit_result", "ending").last().unwrap(), "let_go");
    // Copilot shows a notice as Markdown, so the backticks around the audit's name are gone.
    let notice = "ccaudit: audit a still fails, and the agent was let go";
    assert!(session.stdout.contains(notice) && session.stdout.contains("a.py:1"), "{session}");
    assert!(!shown(&model).contains("was let go"));
}

#[test]
fn blocks_are_counted_anew_in_a_later_turn_with_the_same_prompt() {
    let model = Model::start(|request| match request.step() {
        step if step % 2 == 0 => Step::bash(&format!("echo BAD >a{step}.py")),
        _ => Step::say("Finished."),
    });
    let sandbox = gated::<Copilot>(&model);
    Copilot::run_turn(&sandbox, &model, "Work.");
    let session = command(&sandbox, &model).arg("--continue").feed("Work.");
    let endings = ["blocked", "blocked", "let_go"].repeat(2);
    assert_eq!(recorded(&sandbox, "audit_result", "ending"), endings, "{session}");
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Work.", "Work."]);
}

#[test]
fn a_subagents_calls_are_guarded_and_its_work_is_gated_at_the_main_agents_stop() {
    for (mode, first_endings) in [("sync", &["blocked"][..]), ("background", &["skipped", "blocked"])] {
        let model = Model::start(move |request| match request.text() {
            text if text.contains("Delegate this.") && text.contains("a.py:1") => Step::say("Done."),
            text if text.contains("Delegate this.") => request.follow(&[delegate(mode)]),
            _ => request.follow(&[
                Step::bash("touch denied"),
                // In the background, it outlasts the main agent's first stop.
                Step::bash(match mode {
                    "sync" => "true",
                    _ => "until grep -rqs skipped ../trail; do sleep 0.1; done",
                }),
                Copilot::write("a.py", "BAD\n"),
            ]),
        });
        let sandbox = gated::<Copilot>(&model);
        let session = command(&sandbox, &model).arg("--allow-all-paths").feed("Delegate this.");
        assert!(!sandbox.exists("denied") && shown(&model).contains("a.py:1"), "{session}");
        assert!(!shown(&model).contains("cannot tell who"));
        let endings = recorded(&sandbox, "audit_result", "ending");
        assert_eq!(endings[..first_endings.len()], *first_endings, "{session}");
        assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Delegate this."]);
        let sessions = recorded(&sandbox, "guard_verdict", "session_name");
        assert_eq!(sessions, recorded(&sandbox, "user_prompt", "session_name"));
    }
}

#[test]
fn an_audit_at_a_subagents_stop_sends_the_subagent_back() {
    let model = Model::start(|request| {
        if request.text().contains("Delegate this.") {
            request.follow(&[delegate("sync")])
        } else {
            request.follow(&[
                Copilot::write("a.py", "BAD\n"),
                Step::say("Finished."),
                Step::bash("echo fine >a.py"),
            ])
        }
    });
    let sandbox = gated::<Copilot>(&model);
    Copilot::install(&sandbox, "--audit a --on SubagentStop");
    sandbox.commit();
    let session = Copilot::run_turn(&sandbox, &model, "Delegate this.");
    assert_eq!(recorded(&sandbox, "audit_result", "ending")[..2], ["blocked", "passed"], "{session}");
    assert_eq!(sandbox.read("a.py"), "fine\n");
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Delegate this."]);
}

#[test]
fn entries_for_claude_code_do_all_three_jobs() {
    let model = guard_and_gate_script();
    let sandbox = gated::<Copilot>(&model);
    sandbox.shell(&format!("rm -r .github {USER_HOOKS}; ccaudit install --audit a"));
    share_claudes_guard(&sandbox);
    sandbox.commit();
    assert_all_was_done_once::<Copilot>(&sandbox, &Copilot::run_turn(&sandbox, &model, "Work."));
}

#[test]
fn entries_for_claude_code_and_the_plugin_give_way_to_copilots_own() {
    let model = guard_and_gate_script();
    let sandbox = gated::<Copilot>(&model);
    sandbox.shell("ccaudit install --audit a");
    share_claudes_guard(&sandbox);
    sandbox.commit();
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin");
    assert_all_was_done_once::<Copilot>(
        &sandbox,
        &command(&sandbox, &model).args(["--plugin-dir", plugin]).feed("Work."),
    );
}

#[test]
fn entries_that_lose_their_args_each_do_their_own_work_once() {
    let model = guard_and_gate_script();
    let sandbox = gated::<Copilot>(&model);
    sandbox.shell(&format!("rm -r .github {USER_HOOKS}"));
    share_claudes_guard(&sandbox);
    let mut settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.local.json")).unwrap();
    for event in ["SessionStart", "Stop"] {
        settings["hooks"][event].as_array_mut().unwrap().push(claude_entry(&["run", "a"]));
    }
    for file in [".claude/settings.json", ".claude/settings.local.json"] {
        sandbox.write(file, settings.to_string());
    }
    sandbox.commit();
    assert_all_was_done_once::<Copilot>(&sandbox, &Copilot::run_turn(&sandbox, &model, "Work."));
    assert_eq!(sandbox.shell("ls -A ~/.local/state/ccaudit/claims"), "");
}

#[test]
fn the_first_releases_entries_do_all_three_jobs_alone_and_beside_copilots_own() {
    for has_own in [false, true] {
        let model = guard_and_gate_script();
        let sandbox = gated::<Copilot>(&model);
        if !has_own {
            sandbox.shell(&format!("rm -r .github {USER_HOOKS}"));
        }
        let (users, projects) = released_settings();
        sandbox.write(".claude/settings.local.json", users.to_string());
        sandbox.write(".claude/settings.json", projects.to_string());
        sandbox.commit();
        assert_all_was_done_once::<Copilot>(&sandbox, &Copilot::run_turn(&sandbox, &model, "Work."));
    }
}

#[test]
fn in_the_home_folder_the_users_settings_for_claude_code_count_for_nothing() {
    let plugin = ["--plugin-dir", concat!(env!("CARGO_MANIFEST_DIR"), "/plugin")];
    for (has_own, flags) in [(false, &[][..]), (false, &plugin), (true, &[])] {
        let model = agent(vec![Step::bash("touch denied"), Step::bash("touch allowed")]);
        let sandbox = guarded::<Copilot>(&model);
        sandbox.shell("mkdir -p ~/.ccaudit; cp .ccaudit/settings.json ~/.ccaudit");
        let mut settings = released_settings().0;
        settings["disableAllHooks"] = has_own.into();
        sandbox.write("../home/.claude/settings.json", settings.to_string());
        sandbox.write(TRUST, json!({ "trustedFolders": [sandbox.home] }).to_string());
        if has_own {
            sandbox.shell("cd; ccaudit status --agent copilot");
        } else {
            sandbox.shell(&format!("rm {USER_HOOKS}"));
        }
        let session = command(&sandbox, &model).args(flags).current_dir(&sandbox.home).feed("Work.");
        let is_guarded = has_own || !flags.is_empty();
        assert!(sandbox.exists("../home/allowed"), "{session}");
        assert_eq!(sandbox.exists("../home/denied"), !is_guarded, "{has_own} {flags:?}\n{session}");
        assert_eq!(recorded(&sandbox, "guard_verdict", "agent"), ["copilot"].repeat(is_guarded.into()));
        assert_eq!(recorded(&sandbox, "tool_use", "message"), ["touch allowed"].repeat(is_guarded.into()));
    }
}

#[test]
fn equal_calls_that_are_made_together_are_all_guarded_by_borrowed_entries() {
    let (guard, audit) = (&["hook"][..], &["run", "a"][..]);
    for arguments in [[guard, guard], [guard, audit], [audit, guard]] {
        let together = |command| {
            Step::Call("bash", vec![json!({ "command": command, "description": "Twin" }); 4].into())
        };
        let model = agent(vec![together("touch denied"), together("touch asked"), together("cat log.txt")]);
        let (sandbox, token) = (guarded::<Copilot>(&model), fakes::github_token(1));
        sandbox.shell(&format!("rm {USER_HOOKS}"));
        sandbox.check("a/ok.sh", "", "true");
        sandbox.write("log.txt", format!("before {token} after\n"));
        let entries = arguments.map(claude_entry);
        let settings = json!({ "hooks": { "PreToolUse": entries, "PostToolUse": entries } });
        sandbox.write(".claude/settings.json", settings.to_string());
        let session = Copilot::run_turn(&sandbox, &model, "Work.");
        assert!(!sandbox.exists("denied") && !sandbox.exists("asked"), "{arguments:?}\n{session}");
        assert_eq!(shown(&model).matches("before [REDACTED").count(), 4, "{}", shown(&model));
        // The second hook after a call gets the output that the first has redacted.
        assert_eq!(recorded(&sandbox, "tool_use", "message"), ["cat log.txt"; 4], "{arguments:?}");
        let verdicts = recorded(&sandbox, "guard_verdict", "verdict");
        assert_eq!(verdicts.iter().filter(|verdict| *verdict == "redact").count(), 4, "{verdicts:?}");
        if arguments[0] == guard {
            assert_eq!(verdicts.iter().filter(|verdict| *verdict == "deny").count(), 4, "{verdicts:?}");
        }
    }
}

#[test]
fn status_names_a_borrowed_entry_that_has_every_call_denied() {
    for program in ["my tools/ccaudit", "gone/ccaudit"] {
        let model = agent(vec![Step::bash("touch allowed")]);
        let sandbox = guarded::<Copilot>(&model);
        sandbox.shell("mkdir ~/'my tools'; ln -s $(command -v ccaudit) ~/'my tools'");
        let mut entry = claude_entry(&["hook"]);
        entry["hooks"][0]["command"] = json!(sandbox.home.join(program));
        sandbox.write(".claude/settings.json", json!({ "hooks": { "PreToolUse": [entry] } }).to_string());
        let session = Copilot::run_turn(&sandbox, &model, "Work.");
        assert!(!sandbox.exists("allowed"), "{session}");
        let status = sandbox.ccaudit("status --agent copilot").ran();
        assert!(status.code == Some(1) && status.stdout.contains("denies every call"), "{status}");
    }
}

#[test]
fn the_model_reads_why_a_question_was_not_answered() {
    let model = agent(vec![Step::bash("touch asked")]);
    let sandbox = guarded::<Copilot>(&model);
    Copilot::run_turn(&sandbox, &model, "Work.");
    assert!(shown(&model).contains("Only with a nod."), "{}", shown(&model));
}

#[test]
fn the_plugin_guards_though_claude_code_has_hooks_of_its_own() {
    let model = guard_and_gate_script();
    let sandbox = gated::<Copilot>(&model);
    sandbox.shell(&format!("rm {USER_HOOKS}; ccaudit install --dest ../trail"));
    let plugin = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin");
    assert_all_was_done_once::<Copilot>(
        &sandbox,
        &command(&sandbox, &model).args(["--plugin-dir", plugin]).feed("Work."),
    );
}

#[test]
fn a_missing_ccaudit_denies_calls_only_with_fail_closed() {
    for (flag, runs) in [("", true), ("--fail-closed", false)] {
        let model = agent(vec![Step::bash("touch allowed")]);
        let sandbox = guarded::<Copilot>(&model);
        sandbox.shell(&format!("ccaudit install --agent copilot {flag}; ccaudit status"));
        sandbox.write(USER_HOOKS, sandbox.read(USER_HOOKS).replace("/ccaudit hook", "/gone/ccaudit hook"));
        let session = Copilot::run_turn(&sandbox, &model, "Work.");
        assert_eq!(sandbox.exists("allowed"), runs, "{session}");
        assert_eq!(session.stdout.contains("this call was not checked"), runs, "{session}");
        assert_eq!(sandbox.ccaudit("status").ran().code, Some(1));
    }
}

#[test]
fn an_untrusted_folder_is_guarded_but_not_gated_and_status_says_so() {
    let model = guard_and_gate_script();
    let sandbox = gated::<Copilot>(&model);
    sandbox.shell(&format!("ccaudit status; mv {TRUST} ~/trust.json"));
    assert!(
        sandbox.shell("ccaudit install --agent copilot --audit a").contains("choose to trust the folder")
    );
    assert!(!sandbox.exists(TRUST));
    let session = Copilot::run_turn(&sandbox, &model, "Work.");
    assert!(!sandbox.exists("denied") && sandbox.read("a.py") == "BAD\n", "{session}");
    let status = sandbox.ccaudit("status").ran();
    assert!(status.code == Some(1) && status.stdout.contains("choose to trust the folder"), "{status}");

    // Trust covers the folders below, and the repository's linked worktrees.
    sandbox.shell(&format!("mv ~/trust.json {TRUST}; mkdir sub; git worktree add -q ../linked"));
    for folder in ["sub", "../linked"] {
        sandbox.shell(&format!("cd {folder}; ccaudit status"));
    }
}

#[test]
fn status_fails_exactly_where_the_hooks_are_off() {
    let (off, on) = (r#"{"disableAllHooks": true}"#, r#"{"disableAllHooks": false}"#);
    let cases: [(&[(&str, &str)], bool); 4] = [
        (&[(".claude/settings.json", off)], true),
        (&[(".claude/settings.local.json", on), (".github/copilot/settings.json", off)], true),
        (&[(".claude/settings.json", off), (".github/copilot/settings.local.json", on)], false),
        (&[(".github/hooks/other.json", off)], false),
    ];
    for (files, is_off) in cases {
        let model = agent(vec![Step::bash("touch denied")]);
        let sandbox = guarded::<Copilot>(&model);
        for (file, text) in files {
            sandbox.write(file, text);
        }
        let status = sandbox.ccaudit("status --agent copilot").ran();
        assert_eq!(status.code, Some(is_off.into()), "{files:?}\n{status}");
        assert_eq!(status.stdout.contains("disableAllHooks"), is_off);
        Copilot::run_turn(&sandbox, &model, "Work.");
        assert_eq!(sandbox.exists("denied"), is_off, "{files:?}");
    }
}

#[test]
fn the_agent_cannot_turn_the_hooks_off() {
    let model = agent(vec![
        Copilot::write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#),
        Step::bash("rm .github/hooks/ccaudit.json"),
        Step::bash("rm ~/.copilot/hooks/ccaudit.json"),
        Step::bash("echo {} >~/.copilot/config.json"),
    ]);
    let sandbox = gated::<Copilot>(&model);
    let session = Copilot::run_turn(&sandbox, &model, "Work.");
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict").len(), 4, "{session}");
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict")[..3], ["deny"; 3]);
    sandbox.shell("ccaudit status");
}
