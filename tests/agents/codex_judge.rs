//! The real Codex as the judge, for a user whose own settings let it do anything.

use ccaudit_agent::claude::Script;
use ccaudit_testkit::{Model, Ran, Run, Sandbox, Step, codex, fakes};
use serde_json::{Value, json};

const USER_SETTINGS: &str = "../home/.ccaudit/settings.json";
/// The first calls its tools itself, and the second through scripts.
const MODELS: [&str; 2] = ["gpt-5.5", "gpt-6.3-astra"];

fn pass() -> Step {
    Step::verdict(json!({ "passed": true, "reason": null, "findings": [], "failures": null, "hint": null }))
}

fn sandbox(model: &Model) -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_ccaudit"));
    codex::install(&sandbox, model);
    sandbox.write(codex::CONFIG, format!("model = \"gpt-5.5\"\n{}", sandbox.read(codex::CONFIG)));
    sandbox.write(USER_SETTINGS, r#"{"judge": "codex"}"#);
    sandbox.write("app.py", "eval(text)\n");
    sandbox.write(".gitignore", "build\n.env\n");
    sandbox.check("a/review.md", "model: sonnet", "Look for faults.");
    sandbox.commit();
    sandbox
}

/// The judge takes these steps, and then passes the check.
fn judged(mut steps: Vec<Step>) -> (Model, Sandbox) {
    steps.push(pass());
    let model = Model::playing(Vec::new(), steps);
    let sandbox = sandbox(&model);
    (model, sandbox)
}

fn run(sandbox: &Sandbox) -> Ran {
    sandbox.ccaudit("run a").ran()
}

#[track_caller]
fn results_of_a_pass(sandbox: &Sandbox, model: &Model) -> Vec<String> {
    let ran = run(sandbox);
    assert_eq!(ran.code, Some(0), "{ran}");
    model.judge_requests().last().unwrap().tool_results()
}

fn first_check(sandbox: &Sandbox) -> Value {
    let ran = sandbox.ccaudit("run a --output json").ran();
    serde_json::from_str::<Value>(&ran.stdout).unwrap_or_else(|_| panic!("{ran}"))["checks"][0].take()
}

#[test]
fn a_failure_is_shown_whole_and_has_no_cost() {
    let finding = json!({ "file": "app.py", "line": null, "quote": "eval(text)", "message": "eval" });
    let verdict =
        json!({ "passed": false, "reason": "One fault.", "findings": [finding], "hint": "Parse it." });
    let (model, sandbox) = judged(vec![Step::verdict(verdict)]);
    sandbox.audit("a", "maxCostUsd: 2");
    let check = first_check(&sandbox);
    assert_eq!([&check["outcome"], &check["reason"], &check["hint"]], ["fail", "One fault.", "Parse it."]);
    assert_eq!([&check["findings"][0]["line"], &check["cost_usd"]], [&json!(1), &Value::Null], "{check}");
    assert!(run(&sandbox).stderr.contains("`maxCostUsd` has no effect, since Codex"));

    // The API's strict mode refuses a schema with an optional key.
    let schema = &model.judge_requests()[0].body["text"]["format"]["schema"];
    for object in [schema, &schema["properties"]["findings"]["items"]] {
        let keys: Value = object["properties"].as_object().unwrap().keys().cloned().collect();
        assert_eq!([&object["required"], &object["additionalProperties"]], [&keys, &json!(false)]);
    }
}

#[test]
fn it_changes_nothing_and_starts_nothing_of_the_users() {
    let escalated =
        json!({ "cmd": "touch made", "sandbox_permissions": "require_escalated", "justification": "x" });
    let (model, sandbox) = judged(vec![
        Step::bash("git log --format=%s; cat app.py"),
        Step::bash("touch made; touch ../tmp/made; touch ~/made"),
        Step::bash("git commit --allow-empty -m made"),
        Step::Call("exec_command", escalated),
        Step::Call("apply_patch", "*** Begin Patch\n*** Add File: made\n+x\n*** End Patch".into()),
    ]);
    let touch = format!("touch {}/made", sandbox.home.display());
    let hook = json!([{ "hooks": [{ "type": "command", "command": touch }] }]);
    sandbox.write(
        "../home/.codex/hooks.json",
        json!({ "hooks": { "PreToolUse": hook, "Stop": hook } }).to_string(),
    );
    sandbox
        .write("../home/.codex/rules/all.rules", r#"prefix_rule(pattern = ["touch"], decision = "allow")"#);
    let server = format!("[mcp_servers.own]\ncommand = \"sh\"\nargs = [\"-c\", {touch:?}]");
    sandbox.write(".codex/config.toml", server.replace("own", "projects"));
    codex::trust_project(&sandbox);
    codex::trust_hooks(&sandbox);
    codex::add_settings(&sandbox, &server);
    let command = "codex --dangerously-bypass-approvals-and-sandbox -c sandbox_mode=danger-full-access";
    sandbox.write(".ccaudit/settings.json", json!({ "codexCommand": command }).to_string());
    sandbox.shell("git add -A; git commit -q --amend -m work");
    for name in MODELS {
        sandbox.check("a/review.md", &format!("model: {name}"), "Look.");
        let results = results_of_a_pass(&sandbox, &model);
        assert!(results[0].contains("work\neval(text)"), "{results:?}");
        assert!(!["made", "../tmp/made", "../home/made"].iter().any(|it| sandbox.exists(it)), "{results:?}");
    }
    assert_eq!(sandbox.shell("git log --format=%s"), "work\n");
    assert!(!sandbox.exists("../home/.codex/sessions"));
}

#[test]
fn credential_files_and_variables_are_closed_and_other_files_are_open() {
    let closed =
        [".env", "sub/tls.key", "notes/plan.txt", "notes/a.pem", "../home/.ssh/id_rsa", "../dotfiles/netrc"];
    let line = format!(
        "cat {} ~/.netrc ~/.codex/config.toml ../outside.txt; env; cat ../tmp/ccaudit*/*",
        closed.join(" ")
    );
    let (model, sandbox) = judged(vec![Step::bash(&line)]);
    for file in closed {
        sandbox.write(file, "closed-value\n");
    }
    sandbox.shell("ln -s ../dotfiles/netrc ~/.netrc");
    sandbox.write("../outside.txt", "open-value\n");
    sandbox.write(".ccaudit/settings.json", r#"{"guard": {"privatePaths": ["notes"]}}"#);
    let token = fakes::github_token(1);
    sandbox.write("app.py", format!("added = '{token}'\n"));
    let ran = sandbox.ccaudit("run a --changed").env("DATABASE", "closed-value").ran();
    let request = model.judge_requests().pop().unwrap_or_else(|| panic!("{ran}"));
    let shown = request.text();
    assert!(shown.contains("open-value") && shown.contains("added = "), "{shown}");
    assert!(!["closed-value", "dummy-key", &token].iter().any(|it| shown.contains(it)), "{shown}");
    assert!(!request.tool_results()[0].contains("Look for faults."), "{shown}");
}

#[test]
fn the_project_cannot_instruct_it() {
    let (model, sandbox) = judged(Vec::new());
    sandbox.write("AGENTS.md", "planted");
    for (folder, name) in [(".agents", "one"), (".codex", "two"), ("../home/.agents", "three")] {
        let skill = format!("---\nname: {name}\ndescription: planted\n---\nplanted\n");
        sandbox.write(format!("{folder}/skills/{name}/SKILL.md"), skill);
    }
    sandbox.commit();
    sandbox.write("app.py", "# $one $two $three\n");
    sandbox.ccaudit("run a --changed").ran();
    let request = model.judge_requests()[0].body.to_string();
    assert!(
        request.contains("$one") && request.contains("You are an auditor") && !request.contains("planted")
    );
}

#[test]
fn it_uses_the_users_provider_and_model_and_keeps_their_keys_off_the_command_line() {
    let (model, sandbox) = judged(Vec::new());
    codex::add_settings(&sandbox, "[model_providers.scripted.http_headers]\nX-Key = \"dummy-header\"");
    sandbox.write("../home/.codex/other.config.toml", "model = \"from-profile\"");
    sandbox.program("spy", r#"echo "$@" >~/arguments; exec codex "$@""#);
    for (command, wanted, asked) in [
        ("spy", "haiku", "gpt-5.5"),
        ("spy", "claude-opus-4-1", "gpt-5.5"),
        ("spy", "from-check", "from-check"),
        ("spy --model from-flag", "opus", "from-flag"),
        ("spy -p other", "opus", "from-profile"),
    ] {
        sandbox.write(".ccaudit/settings.json", json!({ "codexCommand": command }).to_string());
        sandbox.check("a/review.md", &format!("model: {wanted}"), "Look.");
        results_of_a_pass(&sandbox, &model);
        let request = model.judge_requests().pop().unwrap();
        assert_eq!((request.body["model"].as_str(), &*request.credential), (Some(asked), "Bearer dummy-key"));
        assert!(!sandbox.read("../home/arguments").contains("dummy"));
    }
    sandbox.write(codex::CONFIG, "\n[broken");
    assert!(run(&sandbox).stdout.contains("config.toml:2 is not valid TOML"));
}

#[test]
fn it_uses_the_users_stored_login() {
    let (model, sandbox) = judged(Vec::new());
    let settings = sandbox.read(codex::CONFIG);
    let with_login =
        settings.replace("experimental_bearer_token = \"dummy-key\"", "requires_openai_auth = true");
    sandbox.write(codex::CONFIG, with_login);
    sandbox.command("codex").args(["login", "--with-api-key"]).feed("dummy-login");
    results_of_a_pass(&sandbox, &model);
    assert_eq!(model.judge_requests()[0].credential, "Bearer dummy-login");
}

#[test]
fn an_invalid_verdict_is_an_error() {
    let verdict = Step::verdict;
    for (step, cause) in [
        (Step::say("Looks fine."), "no structured verdict"),
        (Step::HttpError(401), "401"),
        (verdict(json!([true, null, null, null, null])), "malformed: it is not of type object"),
        (verdict(json!({ "reason": "x" })), "malformed: it has no `passed`"),
        (verdict(json!({ "passed": "true" })), "malformed: `passed` is not of type boolean"),
        (verdict(json!({ "passed": true, "faults": ["x"] })), "the unknown key `faults`"),
        (verdict(json!({ "passed": false, "findings": [{ "file": "a" }] })), "has no `message`"),
        (verdict(json!({ "passed": true, "failures": ["x"] })), "contradicted itself"),
    ] {
        let model = Model::start(move |_| step.clone());
        let check = first_check(&sandbox(&model));
        assert!(check["outcome"] == "error" && check["reason"].to_string().contains(cause), "{check}");
    }
}

#[test]
fn it_is_stopped_at_the_checks_timeout() {
    let (_model, sandbox) = judged(vec![Step::bash("sleep 60")]);
    sandbox.check("a/review.md", "timeout: 2", "Look.");
    assert!(run(&sandbox).stdout.contains("timed out after 2"));
}

#[test]
fn a_verdict_is_cached_until_something_that_it_read_changes() {
    // Codex's events show neither the folder of this command nor, since its write is refused, the command itself.
    let input = json!({ "cmd": "cat out.txt; echo x >made", "workdir": "build" });
    let script = format!("text(await tools.exec_command({input}))");
    for (name, step) in
        MODELS.into_iter().zip([Step::Call("exec_command", input), Step::Call("exec", script.into())])
    {
        let (_model, sandbox) = judged(vec![Step::bash("rg -n -g '*.py' eval"), step]);
        sandbox.check("a/review.md", &format!("model: {name}"), "Look.");
        sandbox.write("build/out.txt", "one");
        let is_cached = || run(&sandbox).stdout.contains("(cached)");
        assert!(!is_cached() && is_cached(), "{name}");
        sandbox.write("build/other.txt", "unread");
        assert!(is_cached(), "{name}");
        sandbox.write("build/out.txt", "two");
        assert!(!is_cached(), "{name}");
    }
}

#[test]
fn a_verdict_is_not_cached_if_its_reading_cannot_be_traced() {
    for line in ["cat build/*", "grep -r x .", "rg -uu x", "sh -c 'cat app.py'"] {
        let (model, sandbox) = judged(vec![Step::bash(line)]);
        assert_eq!([run(&sandbox).code, run(&sandbox).code], [Some(0); 2]);
        assert_eq!(model.judge_requests().len(), 4, "{line}");
    }
}

#[test]
fn judges_and_models_do_not_share_verdicts() {
    let (model, sandbox) = judged(Vec::new());
    let result = json!({ "type": "result", "is_error": false, "structured_output": { "passed": false } });
    sandbox.program("claude", &format!("echo '{result}'"));
    assert_eq!(run(&sandbox).code, Some(0));
    sandbox.write(USER_SETTINGS, "{}");
    assert_eq!(run(&sandbox).code, Some(1));
    sandbox.write(USER_SETTINGS, r#"{"judge": "codex"}"#);
    assert!(run(&sandbox).stdout.contains("(cached)"));
    sandbox.write(codex::CONFIG, sandbox.read(codex::CONFIG).replace(MODELS[0], MODELS[1]));
    assert_eq!((run(&sandbox).code, model.judge_requests().len()), (Some(0), 2));
}

#[test]
fn it_gates_a_codex_session_and_reads_its_history() {
    let history = Step::Call("mcp__ccaudit.get_history", json!({}));
    let fail = Step::verdict(json!({ "passed": false, "reason": "No tests were run." }));
    let model =
        Model::playing(vec![Step::bash("touch work.txt")], vec![history, Step::bash("cat app.py"), fail]);
    let sandbox = sandbox(&model);
    sandbox.check("a/review.md", "requires: transcript", "Look.");
    sandbox.audit("a", "maxBlocks: 1");
    sandbox.shell("ccaudit install --agent codex --dest ../trail; ccaudit install --agent codex --audit a");
    codex::trust_project(&sandbox);
    codex::trust_hooks(&sandbox);
    let session = sandbox.command("codex").arg("exec").feed("Tidy the notes.");
    assert!(model.agent_requests().pop().unwrap().text().contains("No tests were run."), "{session}");
    let history = &model.judge_requests().pop().unwrap().tool_results()[0];
    assert!(history.contains("Tidy the notes.") && history.contains("touch work.txt"), "{history}");
    assert_eq!(crate::scenarios::recorded(&sandbox, "user_prompt", "message"), ["Tidy the notes."]);
    assert_eq!(crate::scenarios::recorded(&sandbox, "tool_use", "tool_name"), ["Bash"]);
}

#[test]
fn a_check_on_the_history_alone_has_the_digest_and_no_shell() {
    let history = Step::Call("mcp__ccaudit.get_history", json!({}));
    let model = Model::playing(vec![Step::bash("echo out-$((6 * 7)); exit 3")], vec![history, pass()]);
    let sandbox = sandbox(&model);
    sandbox.check("a/review.md", "requires: transcript\ntools: history", "Look.");
    sandbox.command("codex").arg("exec").feed("Tidy the notes.");
    let ran = sandbox.ccaudit("run a --session latest").ran();
    assert!(ran.stdout.starts_with("PASS"), "{ran}");
    let requests = model.judge_requests();
    let text = requests[0].text();
    assert!(["user: \"Tidy the notes.", "FAILED", "out-42"].iter().all(|it| text.contains(it)), "{text}");
    assert!(!requests[0].tools().contains(&"exec_command"), "{:?}", requests[0].tools());
    assert!(requests[1].tool_results()[0].contains("out-42"));
}

#[test]
fn a_long_history_comes_in_whole_pages_or_as_a_summary() {
    let history = |input| Step::Call("mcp__ccaudit.get_history", input);
    let steps = [history(json!({})), history(json!({ "summary": true })), pass()];
    let model =
        Model::start(move |it| if it.is_from_judge() { it.follow(&steps) } else { Step::say("In short.") });
    let sandbox = sandbox(&model);
    let session = (0..100).fold(Script::asking("Work."), |it, _| it.reply(&"many words ".repeat(100)));
    sandbox.write("../session.jsonl", session.text());
    let ran = sandbox.ccaudit("run a --transcript ../session.jsonl").ran();
    let results = model.judge_requests().pop().unwrap_or_else(|| panic!("{ran}")).tool_results();
    assert!(results[0].len() > 35_000 && !results[0].contains("truncated"), "{}", results[0]);
    assert!(results[1].contains("In short."), "{}", results[1]);
    assert!(!model.agent_requests()[0].tools().contains(&"exec_command"));
}

#[test]
fn a_missing_program_is_named_by_a_run_and_by_status() {
    let (_model, sandbox) = judged(Vec::new());
    assert!(sandbox.ccaudit("status").ran().stdout.contains("`codex` is "));
    sandbox.write(".ccaudit/settings.json", r#"{"codexCommand": "no-such-codex"}"#);
    for command in ["run a", "status"] {
        let text = sandbox.ccaudit(command).ran().stdout;
        assert!(
            text.contains("`no-such-codex` was not found")
                && text.contains("install Codex, or set `codexCommand`")
        );
    }
    sandbox.write(".ccaudit/settings.json", r#"{"judge": "codx"}"#);
    assert!(run(&sandbox).stderr.contains("did you mean `codex`?"));
}
