//! The shared scenarios in Codex, and its patches, code mode and hook trust.

use ccaudit_testkit::{Model, Ran, Run, Sandbox, Step, codex, fakes};
use serde_json::{Value, json};

use crate::Cli;
use crate::scenarios::{agent, gated, guarded, recorded, shown};

/// In code mode, which all of Codex's newer models use, each call is made by a script.
struct CodexCli<const IN_CODE_MODE: bool>;
type Codex = CodexCli<false>;
type CodeMode = CodexCli<true>;

impl<const IN_CODE_MODE: bool> CodexCli<IN_CODE_MODE> {
    fn call(tool: &'static str, input: Value) -> Step {
        if IN_CODE_MODE {
            Step::Call("exec", format!("text(await tools.{}({input}))", tool.replace('.', "__")).into())
        } else {
            Step::Call(tool, input)
        }
    }
}

impl<const IN_CODE_MODE: bool> Cli for CodexCli<IN_CODE_MODE> {
    const NAME: &str = "codex";

    fn sandbox(model: &Model) -> Sandbox {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_ccaudit"));
        codex::install(&sandbox, model);
        let server = format!("[mcp_servers.notes]\ncommand = {:?}\nrequired = true", sandbox.mcp_server());
        codex::add_settings(&sandbox, &server);
        sandbox
    }

    fn install(sandbox: &Sandbox, arguments: &str) {
        sandbox.shell(&format!("ccaudit install --agent codex {arguments}"));
        codex::trust_project(sandbox);
        codex::trust_hooks(sandbox);
    }

    fn run_turn(sandbox: &Sandbox, _: &Model, prompt: &str) -> Ran {
        let model = if IN_CODE_MODE { "gpt-6.3-astra" } else { "gpt-5.5" };
        sandbox.command("codex").args(["exec", "--model", model]).feed(prompt)
    }

    fn write(path: &str, content: &str) -> Step {
        let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
        Self::call("apply_patch", patch(&format!("*** Add File: {path}\n{lines}")).into())
    }

    fn lookup(input: Value) -> Step {
        Self::call("mcp__notes.lookup", input)
    }
}

crate::scenarios::for_agent!(Codex);

mod code_mode {
    use super::*;

    crate::scenarios::for_agent!(
        CodeMode:
        a_denied_call_does_not_run_and_the_model_reads_why,
        a_write_to_a_protected_file_is_stopped,
        a_token_in_output_does_not_reach_the_model,
        an_mcp_call_is_judged_and_its_output_redacted,
        the_gate_sends_the_agent_back_until_its_repair_passes,
        the_gate_does_not_block_for_pulled_commits
    );

    #[test]
    fn replay_finds_the_calls_that_scripts_made_and_only_the_secrets_that_the_model_saw() {
        let unprinted = Step::Call("exec", r#"await tools.exec_command({cmd: "cat " + "log.txt"})"#.into());
        let model = agent(vec![Step::bash("touch denied"), CodeMode::write("precious.txt", "x"), unprinted]);
        let sandbox = guarded::<CodeMode>(&model);
        sandbox.write("log.txt", fakes::github_token(1));
        CodeMode::run_turn(&sandbox, &model, "Work.");
        let replay = replay(&sandbox);
        // Three scripts, and a call in each.
        assert_eq!(
            [&replay["calls"], &replay["stopped"], &replay["secrets"]],
            [&json!(6), &json!(2), &json!([])]
        );
    }
}

fn patch(changes: &str) -> String {
    format!("*** Begin Patch\n{changes}*** End Patch")
}

fn replay(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.ccaudit("guard replay --json").ran().stdout).unwrap()
}

fn status(sandbox: &Sandbox) -> Ran {
    sandbox.ccaudit("status --agent codex").ran()
}

#[track_caller]
fn assert_status_fails(sandbox: &Sandbox, cause: &str) {
    let status = status(sandbox);
    let text = status.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(status.code == Some(1) && text.contains(cause), "{status}");
}

#[track_caller]
fn assert_status_passes(sandbox: &Sandbox) {
    let status = status(sandbox);
    assert_eq!(status.code, Some(0), "{status}");
}

#[test]
fn one_protected_file_stops_a_whole_patch_however_it_is_sent() {
    let bad = patch(
        "*** Add File: first.txt\n+x\n*** Update File: old.txt\n*** Move to: precious.txt\n@@\n-a\n+b\n",
    );
    let good = patch("*** Add File: new.txt\n+x\n*** Delete File: old.txt\n");
    let model = agent(vec![
        Step::Call("apply_patch", bad.as_str().into()),
        Step::bash(&format!("apply_patch <<'EOF'\n{bad}\nEOF")),
        Step::bash(&format!("true; apply_patch <<'EOF'\n{bad}\nEOF")),
        Step::bash(&format!("apply_patch <<'EOF'\n{good}\nEOF")),
    ]);
    let sandbox = guarded::<Codex>(&model);
    sandbox.write("old.txt", "a\n");
    sandbox.commit();
    let session = Codex::run_turn(&sandbox, &model, "Work.");
    assert_eq!(sandbox.shell("git status --short"), " D old.txt\n?? new.txt\n", "{session}");
    assert_eq!(shown(&model).matches("[protected-path]").count(), 3);
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), ["deny"; 3]);
    assert_eq!(recorded(&sandbox, "tool_use", "tool_name"), ["apply_patch"; 2], "one for each file");
}

#[test]
fn a_command_is_judged_from_its_workdir_and_by_the_rules_of_the_session() {
    let run = |command: &str, folder: &str| {
        Step::Call("exec_command", json!({ "cmd": command, "workdir": folder }))
    };
    let model = agent(vec![
        run("echo x >../precious.txt", "sub"),
        run("echo x >../project/precious.txt", "../tmp"),
        run("touch denied", "../tmp"),
        run("echo x >plain.txt", "sub"),
    ]);
    let sandbox = guarded::<Codex>(&model);
    sandbox.write("sub/kept.txt", "");
    let session = Codex::run_turn(&sandbox, &model, "Work.");
    assert!(!sandbox.exists("precious.txt") && !sandbox.exists("../tmp/denied"), "{session}");
    assert!(sandbox.exists("sub/plain.txt"), "{session}");
    assert_eq!(replay(&sandbox)["stopped"], 3);
}

#[test]
fn a_long_output_is_cut_and_saved_without_its_token() {
    let model = agent(vec![Step::bash("cat log.txt")]);
    let (sandbox, token) = (guarded::<Codex>(&model), fakes::github_token(1));
    let filler = "a line of the log\n".repeat(800);
    sandbox.write("log.txt", format!("first\n{filler}{token}\n{filler}last\n"));
    Codex::run_turn(&sandbox, &model, "Work.");
    let result = model.agent_requests().last().unwrap().tool_results().concat();
    for part in ["The call has run", "first", "last", "hook_outputs"] {
        assert!(result.contains(part), "{part} is not in {result}");
    }
    let saved = sandbox.shell("find ../tmp/hook_outputs -type f -exec cat {} +");
    assert!(saved.contains("[REDACTED") && !saved.contains(&token) && !result.contains(&token));
    assert_eq!(replay(&sandbox)["secrets"], json!([]));
}

#[test]
fn viewing_a_private_image_is_stopped() {
    let model = agent(vec![Step::Call("view_image", json!({ "path": "private.png" }))]);
    let sandbox = guarded::<Codex>(&model);
    let settings = json!({ "guard": { "privatePaths": [sandbox.write("private.png", "picture")] } });
    sandbox.write("../home/.ccaudit/settings.json", settings.to_string());
    let session = Codex::run_turn(&sandbox, &model, "Work.");
    assert_eq!(recorded(&sandbox, "guard_verdict", "tool_name"), ["view_image"], "{session}");
    assert!(shown(&model).contains("[protected-path]"), "{}", shown(&model));
}

#[test]
fn the_model_cannot_switch_hooks_off() {
    let model = agent(vec![
        Codex::write(".codex/config.toml", "[features]\nhooks = false"),
        Step::bash("rm ~/.codex/hooks.json"),
        Step::bash("sed -i /trusted_hash/d ~/.codex/config.toml"),
        Step::bash("codex features disable hooks"),
    ]);
    let sandbox = guarded::<Codex>(&model);
    let session = Codex::run_turn(&sandbox, &model, "Work.");
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), ["deny"; 4], "{session}");
    assert_status_passes(&sandbox);
}

#[test]
fn a_subagents_calls_are_judged_and_its_task_is_no_prompt() {
    let model = Model::start(|request| {
        if request.text().contains("Do a part.") && !request.text().contains("Share the work.") {
            return request.follow(&[Step::bash("touch denied"), Step::bash("touch allowed")]);
        }
        let started = request.tool_results().first().map(|it| serde_json::from_str::<Value>(it).unwrap());
        let ids = [started.unwrap_or_default()["agent_id"].clone()];
        request.follow(&[
            Step::Call("multi_agent_v1.spawn_agent", json!({ "message": "Do a part." })),
            Step::Call("multi_agent_v1.wait_agent", json!({ "targets": ids, "timeout_ms": 60_000 })),
        ])
    });
    let sandbox = guarded::<Codex>(&model);
    let session = Codex::run_turn(&sandbox, &model, "Share the work.");
    assert!(!sandbox.exists("denied") && sandbox.exists("allowed"), "{session}");
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Share the work."]);
    let replay = replay(&sandbox);
    assert_eq!([&replay["sessions"], &replay["calls"], &replay["stopped"]], [1, 4, 1], "{replay}");
}

#[test]
fn a_resumed_session_keeps_its_unrepaired_work() {
    let model = agent(vec![Codex::write("a.py", "BAD\n")]);
    let sandbox = gated::<Codex>(&model);
    Codex::run_turn(&sandbox, &model, "Work.");
    let resumed =
        sandbox.command("codex").args(["exec", "--model", "gpt-5.5", "resume", "--last", "More."]).ran();
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Work.", "More."], "{resumed}");
    let endings = recorded(&sandbox, "audit_result", "ending");
    assert!(endings[0] == "blocked" && !endings.contains(&"passed".into()), "{endings:?}");
}

#[test]
fn status_fails_until_the_user_has_trusted_the_hooks() {
    let model = agent(vec![Step::bash("touch ran")]);
    let sandbox = Codex::sandbox(&model);
    sandbox.check("a/fine.sh", "", "true");
    sandbox.commit();
    let settings = sandbox.read(codex::CONFIG);
    let installed = sandbox.shell("ccaudit install --agent codex --dest ../trail 2>&1");
    assert!(installed.contains("/hooks") && installed.contains("trust"), "{installed}");
    assert_eq!(sandbox.read(codex::CONFIG), settings);
    assert_status_fails(&sandbox, "you have not trusted them");
    Codex::run_turn(&sandbox, &model, "Work.");
    assert!(sandbox.exists("ran") && recorded(&sandbox, "tool_use", "message").is_empty());
    codex::trust_hooks(&sandbox);
    assert_status_passes(&sandbox);

    sandbox.shell("ccaudit install --agent codex --audit a");
    assert_status_fails(&sandbox, "does not trust the project");
    codex::trust_project(&sandbox);
    assert_status_fails(&sandbox, "you have not trusted them");
    codex::trust_hooks(&sandbox);
    assert_status_passes(&sandbox);
}

#[test]
fn status_agrees_with_codex_on_which_hooks_run() {
    const HOOKS: &str = "../home/.codex/hooks.json";
    let sandbox = guarded::<Codex>(&agent(Vec::new()));
    let (settings, hooks) = (sandbox.read(codex::CONFIG), sandbox.read(HOOKS));
    let running = || {
        let hooks = codex::hooks(&sandbox);
        hooks.iter().filter(|it| it["trustStatus"] == "trusted" && it["enabled"] == true).count()
    };
    let all = running();
    let edited = |edit: fn(&mut Value)| {
        let mut hooks: Value = serde_json::from_str(&hooks).unwrap();
        edit(&mut hooks);
        hooks.to_string()
    };
    let with_options = edited(|it| {
        let group = &mut it["hooks"]["PreToolUse"][0];
        group["matcher"] = "*".into();
        for (key, value) in
            [("timeout", json!(90)), ("statusMessage", json!("Wait")), ("onFailure", json!("block"))]
        {
            group["hooks"][0][key] = value;
        }
    });
    for (file, content, cause) in [
        (HOOKS, with_options.clone(), "changed or moved"),
        (HOOKS, edited(|it| it["version"] = 1.into()), "`version`"),
        (HOOKS, edited(|it| it["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 90.5.into()), "whole number"),
        (HOOKS, format!("\u{feff}{hooks}"), "byte-order mark"),
        (codex::CONFIG, settings.replacen("trusted_hash", "enabled = false\ntrusted_hash", 1), "disabled"),
        (codex::CONFIG, settings.replace("[features]", "[features]\nhooks = false"), "hooks = false"),
        (".codex/config.toml", "features.codex_hooks = false".to_owned(), "hooks = false"),
    ] {
        sandbox.write(file, content);
        assert!(running() < all, "{cause}");
        assert_status_fails(&sandbox, cause);
        sandbox.write(HOOKS, &hooks);
        sandbox.write(codex::CONFIG, &settings);
        sandbox.write(".codex/config.toml", "");
    }
    sandbox.write(codex::CONFIG, format!("{settings}\n[broken"));
    assert_status_fails(&sandbox, "not valid TOML");

    let untrusted =
        settings.lines().filter(|line| !line.starts_with("[hooks.") && !line.starts_with("trusted_hash"));
    sandbox.write(codex::CONFIG, untrusted.collect::<Vec<_>>().join("\r\n"));
    sandbox.write(HOOKS, with_options);
    codex::trust_hooks(&sandbox);
    assert_status_passes(&sandbox);
}

#[test]
fn managed_hooks_need_no_trust_and_outlive_a_projects_switch() {
    crate::scenarios::managed_hooks_guard_and_record::<Codex>(|sandbox| {
        sandbox.write(
            "../etc/codex/requirements.toml",
            "allow_managed_hooks_only = true\n[features]\nhooks = true\n",
        );
        sandbox.write(".codex/config.toml", "[features]\nhooks = false\n");
        sandbox.shell("ccaudit install --agent codex");
        codex::trust_project(sandbox);
    });
}
