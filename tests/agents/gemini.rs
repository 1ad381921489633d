//! The shared scenarios in Gemini CLI, and its own tools and folder trust.

use ccaudit_testkit::{Model, Ran, Run, Sandbox, Step, agent_program, fakes};
use serde_json::{Value, json};

use crate::Cli;
use crate::scenarios::{agent, gated, guarded, recorded, shown};

struct Gemini;

impl Cli for Gemini {
    const NAME: &str = "gemini";

    fn sandbox(_: &Model) -> Sandbox {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_ccaudit"));
        let program = agent_program("gemini-cli", "@google/gemini-cli/bundle/gemini.js");
        sandbox.program("gemini", &format!(r#"exec {:?} {program:?} "$@""#, which::which("node").unwrap()));
        let settings = json!({
            "security": { "auth": { "selectedType": "gemini-api-key" } },
            "privacy": { "usageStatisticsEnabled": false },
            "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
            "tools": { "useRipgrep": false },
            "mcpServers": { "notes": { "command": sandbox.mcp_server() } },
        });
        sandbox.write("../home/.gemini/settings.json", settings.to_string());
        sandbox
    }

    fn install(sandbox: &Sandbox, arguments: &str) {
        sandbox.shell(&format!("ccaudit install --agent gemini {arguments}"));
        let trust = json!({ sandbox.project.to_str().unwrap(): "TRUST_FOLDER" });
        sandbox.write("../home/.gemini/trustedFolders.json", trust.to_string());
    }

    fn run_turn(sandbox: &Sandbox, model: &Model, prompt: &str) -> Ran {
        run_with(sandbox, model, &[], prompt)
    }

    fn write(path: &str, content: &str) -> Step {
        Step::Call("write_file", json!({ "file_path": path, "content": content }))
    }

    fn lookup(input: Value) -> Step {
        Step::Call("mcp_notes_lookup", input)
    }
}

fn run_with(sandbox: &Sandbox, model: &Model, flags: &[&str], prompt: &str) -> Ran {
    let mut command = sandbox.command("gemini");
    command.args(["--yolo", "--model", "gemini-2.5-pro", "--prompt", prompt]).args(flags);
    command.env("GEMINI_API_KEY", "dummy").env("GOOGLE_GEMINI_BASE_URL", model.url());
    // Otherwise it starts a second copy of itself, with more memory.
    command.env("GEMINI_CLI_NO_RELAUNCH", "true").ran()
}

crate::scenarios::for_agent!(Gemini);

#[test]
fn edits_reads_and_commands_are_judged_from_the_folder_that_they_run_in() {
    let in_folder = |folder| {
        Step::Call("run_shell_command", json!({ "command": "touch ../precious.txt", "dir_path": folder }))
    };
    let edit = json!({ "file_path": "precious.txt", "instruction": "Change it", "old_string": "old", "new_string": "new" });
    let model = agent(vec![
        in_folder("sub"),
        in_folder("sub/deeper"),
        Step::Call("replace", edit),
        Step::Call("read_file", json!({ "file_path": "private.txt" })),
    ]);
    let sandbox = guarded::<Gemini>(&model);
    sandbox.shell("mkdir -p sub/deeper; echo old >precious.txt; echo 'for our eyes' >private.txt");
    sandbox.write(
        "../home/.ccaudit/settings.json",
        json!({ "guard": { "privatePaths": [sandbox.project.join("private.txt")] } }).to_string(),
    );
    let session = Gemini::run_turn(&sandbox, &model, "Work.");
    assert_eq!(
        recorded(&sandbox, "guard_verdict", "tool_name"),
        ["run_shell_command", "replace", "read_file"],
        "{session}"
    );
    assert!(sandbox.exists("sub/precious.txt") && sandbox.read("precious.txt") == "old\n");
    assert!(!shown(&model).contains("for our eyes"));
}

#[test]
fn a_token_is_hidden_in_each_kind_of_output() {
    let model = agent(vec![
        Step::bash("cat log.txt; exit 3"),
        Step::bash("seq 40000; cat log.txt"),
        Step::Call("read_file", json!({ "file_path": "log.txt" })),
        Step::Call("grep_search", json!({ "pattern": "before" })),
        Step::Call(
            "replace",
            json!({ "file_path": "log.txt", "instruction": "Fix", "old_string": "after", "new_string": "later" }),
        ),
    ]);
    let (sandbox, token) = (guarded::<Gemini>(&model), fakes::github_token(1));
    sandbox.write("log.txt", format!("before {token} after\n"));
    Gemini::run_turn(&sandbox, &model, "Work.");
    assert!(model.requests().iter().all(|request| !request.body.to_string().contains(&token)));
    let results = model.agent_requests().last().unwrap().tool_results();
    assert_eq!(results.len(), 5);
    for result in &results {
        assert!(result.contains("before [REDACTED"), "{result:.1000}");
    }
    assert!(results[1].len() < 41_000, "{}", results[1].len());
    assert!(results[1].contains("1\n2\n3\n") && results[1].contains("characters are left out"));
    assert_eq!(recorded(&sandbox, "tool_use", "exit_code")[0], 3);
}

#[test]
fn a_prompt_is_recorded_without_the_files_that_it_names_and_their_secrets_are_told() {
    let model = agent(Vec::new());
    let sandbox = guarded::<Gemini>(&model);
    sandbox.write("log.txt", fakes::github_token(1));
    let session = Gemini::run_turn(&sandbox, &model, "Look at @log.txt");
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Look at @log.txt"], "{session}");
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), ["warn"]);
}

#[test]
fn blocks_are_counted_anew_in_a_later_turn_with_the_same_prompt() {
    let model = Model::start(|request| match request.step() {
        step if step % 2 == 0 => Step::bash(&format!("echo BAD >a{step}.py")),
        _ => Step::say("Finished."),
    });
    let sandbox = gated::<Gemini>(&model);
    Gemini::run_turn(&sandbox, &model, "Work.");
    let session = run_with(&sandbox, &model, &["--resume", "latest"], "Work.");
    assert_eq!(
        recorded(&sandbox, "audit_result", "ending"),
        ["blocked", "blocked", "let_go"].repeat(2),
        "{session}"
    );
}

#[test]
fn a_subagents_calls_are_guarded_and_its_work_is_gated() {
    let model = Model::start(|request| {
        if request.tools().contains(&"complete_task") {
            let done = Step::Call("complete_task", json!({ "result": { "response": "Done." } }));
            request.follow(&[Step::bash("touch denied"), Gemini::write("a.py", "BAD\n"), done])
        } else {
            request.follow(&[Step::Call(
                "invoke_agent",
                json!({ "agent_name": "generalist", "prompt": "Do it." }),
            )])
        }
    });
    let sandbox = gated::<Gemini>(&model);
    let session = Gemini::run_turn(&sandbox, &model, "Delegate this.");
    assert!(!sandbox.exists("denied") && shown(&model).contains("a.py:1"), "{session}");
    assert!(!shown(&model).contains("cannot tell who"));
    let replay: Value = serde_json::from_str(&sandbox.ccaudit("guard replay --json").ran().stdout).unwrap();
    assert_eq!([&replay["sessions"], &replay["stopped"]], [1, 1]);
}

#[test]
fn status_fails_wherever_no_hook_runs() {
    let model = agent(vec![Step::bash("touch denied")]);
    let sandbox = guarded::<Gemini>(&model);
    sandbox.shell("ccaudit status --agent gemini; mv ~/.gemini/trustedFolders.json ~/trust.json");
    let status = sandbox.ccaudit("status").ran();
    assert!(status.code == Some(1) && status.stdout.contains("choose to trust it"), "{status}");
    assert!(sandbox.shell("ccaudit install --agent gemini").contains("choose to trust it"));
    assert!(!sandbox.exists("../home/.gemini/trustedFolders.json"));

    sandbox.shell("mv ~/trust.json ~/.gemini/trustedFolders.json");
    let settings: Value = serde_json::from_str(&sandbox.read("../home/.gemini/settings.json")).unwrap();
    let command = &settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"];
    for switch in [json!({ "enabled": false }), json!({ "disabled": [command] })] {
        sandbox.write(".gemini/settings.json", json!({ "hooksConfig": switch }).to_string());
        let status = sandbox.ccaudit("status").ran();
        assert!(status.code == Some(1) && status.stdout.contains("hooksConfig"), "{status}");
    }
    let session = Gemini::run_turn(&sandbox, &model, "Work.");
    assert!(sandbox.exists("denied"), "the hook is not really off: {session}");
}

#[test]
fn the_agent_cannot_turn_the_hooks_off() {
    let settings = json!({ "hooksConfig": { "enabled": false } }).to_string();
    let model = agent(vec![
        Gemini::write(".gemini/settings.json", &settings),
        Step::bash("rm ~/.gemini/settings.json"),
        Step::bash("echo {} >~/.gemini/trustedFolders.json"),
    ]);
    let sandbox = guarded::<Gemini>(&model);
    let session = Gemini::run_turn(&sandbox, &model, "Work.");
    assert!(!sandbox.exists(".gemini/settings.json"), "{session}");
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), ["deny"; 3]);
    sandbox.shell("ccaudit status --agent gemini");
}

#[test]
fn managed_hooks_outlive_a_projects_switch_and_its_variables() {
    crate::scenarios::managed_hooks_guard_and_record::<Gemini>(|sandbox| {
        let file = "../etc/gemini-cli/settings.json";
        let mut managed: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        managed["hooksConfig"] = json!({ "enabled": true });
        sandbox.write(file, managed.to_string());
        sandbox.write(".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
        sandbox.write(".gemini/.env", "CCAUDIT_PROBE=1\n");
        let trust = json!({ sandbox.project.to_str().unwrap(): "TRUST_FOLDER" });
        sandbox.write("../home/.gemini/trustedFolders.json", trust.to_string());
    });
}
