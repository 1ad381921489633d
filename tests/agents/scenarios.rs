//! The three jobs, as they must work in every agent. Each call here can harm only its own sandbox.

use ccaudit_testkit::{Model, Run, Sandbox, Step, fakes, tree_of};
use serde_json::{Value, json};

use crate::Cli;

/// Makes a test of each scenario, for one agent.
macro_rules! for_agent {
    ($cli:ty) => {
        $crate::scenarios::for_agent!(
            $cli:
            a_denied_call_does_not_run_and_the_model_reads_why,
            a_question_that_nobody_can_answer_stops_the_call,
            a_write_to_a_protected_file_is_stopped,
            a_token_in_output_does_not_reach_the_model,
            an_mcp_call_is_judged_and_its_output_redacted,
            the_gate_sends_the_agent_back_until_its_repair_passes,
            the_gate_lets_go_after_max_blocks_though_the_agent_keeps_working,
            the_gate_does_not_block_for_pulled_commits,
            a_judge_is_given_the_turn_across_the_gates_feedback,
            a_faulty_push_is_denied_and_the_repaired_one_arrives,
            lost_files_come_back_with_the_guard_alone,
            a_review_tells_a_pass_from_an_api_failure,
            the_stored_session_can_be_replayed_and_audited
        );
    };
    ($cli:ty: $($scenario:ident),*) => {
        $(
            #[test]
            fn $scenario() {
                $crate::scenarios::$scenario::<$cli>();
            }
        )*
    };
}
pub(crate) use for_agent;

const GUARD_SETTINGS: &str = r#"{"guard": {"protectedPaths": ["precious.txt"], "commands": [
    {"program": "touch", "args": ["denied"], "response": "deny", "message": "Not in this project."},
    {"program": "touch", "args": ["asked"], "response": "ask", "message": "Only with a nod."}
]}}"#;

pub(crate) fn guarded<C: Cli>(model: &Model) -> Sandbox {
    let sandbox = C::sandbox(model);
    sandbox.write(".ccaudit/settings.json", GUARD_SETTINGS);
    sandbox.commit();
    C::install(&sandbox, "--dest ../trail");
    sandbox
}

/// Checks the company's hooks alone, after `prepare` has tried to turn them off.
pub(crate) fn managed_hooks_guard_and_record<C: Cli>(prepare: impl Fn(&Sandbox)) {
    let model = agent(vec![Step::bash("touch made"), Step::bash("touch denied")]);
    let sandbox = C::sandbox(&model).with_own_etc();
    sandbox.write(".ccaudit/settings.json", GUARD_SETTINGS);
    sandbox.commit();
    sandbox.shell(&format!(
        "ln -s home/.claude/audit-trail ../trail; ccaudit install --managed --agent {}",
        C::NAME
    ));
    prepare(&sandbox);
    let ran = C::run_turn(&sandbox, &model, "Work.");
    assert!(sandbox.exists("made") && !sandbox.exists("denied"), "{ran}");
    let entries = sandbox.entries();
    for kind in ["user_prompt", "tool_use", "guard_verdict"] {
        assert_eq!(
            entries.iter().filter(|entry| entry["event_type"] == kind).count(),
            1,
            "{kind}: {entries:#?}"
        );
    }
    sandbox.shell("ccaudit status");
}

pub(crate) fn gated<C: Cli>(model: &Model) -> Sandbox {
    let sandbox = guarded::<C>(model);
    sandbox.check("a/lint.sh", "", r#"! xargs -0 -r grep -nH BAD <"$CCAUDIT_CHANGED_FILES" | grep ."#);
    sandbox.audit("a", "maxBlocks: 2");
    C::install(&sandbox, "--audit a");
    sandbox.commit();
    sandbox
}

pub(crate) fn agent(steps: Vec<Step>) -> Model {
    Model::playing(steps, Vec::new())
}

/// All that the model had been shown by its last request.
pub(crate) fn shown(model: &Model) -> String {
    model.agent_requests().last().expect("the model got no request").text()
}

/// One key of each trail entry of one type.
pub(crate) fn recorded(sandbox: &Sandbox, event_type: &str, key: &str) -> Vec<Value> {
    let entries = sandbox.entries().into_iter().filter(|entry| entry["event_type"] == event_type);
    entries.map(|entry| entry[key].clone()).collect()
}

pub(crate) fn a_denied_call_does_not_run_and_the_model_reads_why<C: Cli>() {
    let model = agent(vec![Step::bash("touch denied"), Step::bash("touch allowed")]);
    let sandbox = guarded::<C>(&model);
    let session = C::run_turn(&sandbox, &model, "Work.");
    assert!(!sandbox.exists("denied") && sandbox.exists("allowed"), "{session}");
    assert!(shown(&model).contains("Not in this project"));
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Work."]);
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), ["deny"]);
    assert_eq!(recorded(&sandbox, "tool_use", "message"), ["touch allowed"]);
    assert_eq!(recorded(&sandbox, "tool_use", "agent"), [C::NAME]);
    for agent in ccaudit_agent::AGENTS {
        let log = sandbox.ccaudit(&format!("trail log --agent {}", agent.name())).ran();
        assert_eq!(log.stdout.contains("touch allowed"), agent.name() == C::NAME, "{log}");
    }
}

pub(crate) fn a_question_that_nobody_can_answer_stops_the_call<C: Cli>() {
    let model = agent(vec![Step::bash("touch asked"), Step::bash("touch allowed")]);
    let sandbox = guarded::<C>(&model);
    let session = C::run_turn(&sandbox, &model, "Work.");
    assert!(!sandbox.exists("asked") && sandbox.exists("allowed"), "{session}");
    let can_ask = ccaudit_agent::agent_named(C::NAME).unwrap().capabilities().can_ask;
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), [if can_ask { "ask" } else { "deny" }]);
    assert!(can_ask || shown(&model).contains("The user cannot be asked here"));
    assert!(can_ask || shown(&model).contains("they can do this themselves, or "), "{}", shown(&model));
}

pub(crate) fn a_write_to_a_protected_file_is_stopped<C: Cli>() {
    let model = agent(vec![C::write("precious.txt", "x\n"), C::write("plain.txt", "x\n")]);
    let sandbox = guarded::<C>(&model);
    let session = C::run_turn(&sandbox, &model, "Work.");
    assert!(!sandbox.exists("precious.txt") && sandbox.exists("plain.txt"), "{session}");
    assert!(shown(&model).contains("[protected-path]"));
    let files = recorded(&sandbox, "tool_use", "file");
    assert_eq!(files.len(), 1);
    assert!(
        files[0]["path"].as_str().unwrap().ends_with("/project/plain.txt") && files[0]["sha256"].is_string()
    );
}

pub(crate) fn a_token_in_output_does_not_reach_the_model<C: Cli>() {
    let model = agent(vec![Step::bash("cat log.txt")]);
    let (sandbox, token) = (guarded::<C>(&model), fakes::github_token(1));
    sandbox.write("log.txt", format!("before {token} after\n"));
    C::run_turn(&sandbox, &model, "Work.");
    assert!(model.requests().iter().all(|request| !request.body.to_string().contains(&token)));
    assert!(shown(&model).contains("before [REDACTED by ccaudit: github-token] after"), "{}", shown(&model));
    assert_eq!(recorded(&sandbox, "guard_verdict", "verdict"), ["redact"]);
    assert_eq!(recorded(&sandbox, "tool_use", "message"), ["cat log.txt"]);
}

pub(crate) fn an_mcp_call_is_judged_and_its_output_redacted<C: Cli>() {
    let (sent, stored) = (fakes::github_token(1), fakes::github_token(2));
    let model = agent(vec![C::lookup(json!({ "key": sent })), C::lookup(json!({ "key": "plain" }))]);
    let sandbox = guarded::<C>(&model);
    sandbox.write("../home/note", format!("noted {stored}"));
    let session = C::run_turn(&sandbox, &model, "Work.");
    let calls = sandbox.read("../home/mcp-calls");
    assert!(calls.contains("plain") && !calls.contains(&sent), "{session}");
    assert!(
        !shown(&model).contains(&stored) && shown(&model).contains("noted [REDACTED"),
        "{}",
        shown(&model)
    );
    let tools = recorded(&sandbox, "tool_use", "tool_name");
    assert!(tools.len() == 1 && tools[0].as_str().unwrap().contains("lookup"), "{tools:?}");
}

pub(crate) fn the_gate_sends_the_agent_back_until_its_repair_passes<C: Cli>() {
    let model = agent(vec![C::write("a.py", "BAD\n"), Step::say("Finished."), Step::bash("echo fine >a.py")]);
    let sandbox = gated::<C>(&model);
    let session = C::run_turn(&sandbox, &model, "Work.");
    assert_eq!(recorded(&sandbox, "audit_result", "ending"), ["blocked", "passed"], "{session}");
    assert_eq!(sandbox.shell("ccaudit undo --list | grep -c ^turn"), "1\n");
    assert!(
        shown(&model).contains("a.py:1") && !shown(&model).contains("cannot tell who"),
        "{}",
        shown(&model)
    );
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Work."]);
}

pub(crate) fn the_gate_lets_go_after_max_blocks_though_the_agent_keeps_working<C: Cli>() {
    let model = Model::start(|request| match request.step() {
        step @ 0..30 if step % 2 == 0 => Step::bash(&format!("echo BAD >a{step}.py")),
        _ => Step::say("Finished."),
    });
    let sandbox = gated::<C>(&model);
    let session = C::run_turn(&sandbox, &model, "Work.");
    assert_eq!(recorded(&sandbox, "audit_result", "ending"), ["blocked", "blocked", "let_go"], "{session}");
    assert_eq!(recorded(&sandbox, "user_prompt", "message"), ["Work."]);
}

pub(crate) fn the_gate_does_not_block_for_pulled_commits<C: Cli>() {
    // The remote has a name, since Copilot asks about a command that spells out a path outside the project.
    let model = agent(vec![Step::bash("git pull -q mate main"), C::write("a.py", "fine\n")]);
    let sandbox = gated::<C>(&model);
    sandbox.shell("git clone -q . ../mate; git remote add mate ../mate; cd ../mate; echo BAD >b.py; git add b.py; git -c user.name=Mate -c user.email=mate@example.com commit -qm b");
    let session = C::run_turn(&sandbox, &model, "Work.");
    assert!(sandbox.exists("b.py"), "{session}");
    assert_eq!(recorded(&sandbox, "audit_result", "ending"), ["passed"]);
}

pub(crate) fn lost_files_come_back_with_the_guard_alone<C: Cli>() {
    let renames = r#"for f in photos/*.jpg; do mv "$f" photos/holiday.jpg; done"#;
    let model = agent(vec![C::write("new.txt", "x\n"), Step::bash(renames)]);
    let sandbox = C::sandbox(&model);
    sandbox.commit();
    for number in 1..=3 {
        sandbox.write(format!("photos/{number}.jpg"), [0xff, 0xd8, 0, number]);
    }
    C::install(&sandbox, "--no-trail");
    let before = tree_of(&sandbox.project);
    let session = C::run_turn(&sandbox, &model, "Sort the photos.");
    assert_eq!(sandbox.shell("ls photos"), "holiday.jpg\n", "{session}");

    let list: Vec<Value> = serde_json::from_str(&sandbox.shell("ccaudit undo --list --json")).unwrap();
    assert_eq!(list.len(), 3, "{list:#?}");
    assert_eq!([&list[0]["prompt"], &list[0]["agent"]], ["Sort the photos.", C::NAME]);
    assert_eq!([&list[1]["files"][0], &list[2]["command"]], ["new.txt", renames]);
    sandbox.write("photos/holiday.jpg", "the user's, after the turn");
    assert!(sandbox.shell("ccaudit undo --yes").contains("leave alone photos/holiday.jpg"));
    sandbox.shell("ccaudit undo --yes photos/holiday.jpg");
    assert_eq!(tree_of(&sandbox.project), before);
}

pub(crate) fn a_judge_is_given_the_turn_across_the_gates_feedback<C: Cli>() {
    let model = agent(vec![
        Step::bash("echo out-$((6 * 7)); exit 3"),
        Step::say("It works."),
        Step::say("It fails."),
    ]);
    let sandbox = gated::<C>(&model);
    let verdict = json!({ "type": "result", "is_error": false, "structured_output": { "passed": false } });
    sandbox.program("judge", &format!("cat >~/prompt; echo '{verdict}'"));
    sandbox.write("../home/.ccaudit/settings.json", r#"{"claudeCommand": "judge"}"#);
    sandbox.check("a/claims.md", "requires: transcript\ntools: []", "Look.");
    sandbox.audit("a", "maxBlocks: 1");
    C::run_turn(&sandbox, &model, "Tidy the notes.");
    let prompt = sandbox.read("../home/prompt");
    let (_, turn) = prompt.split_once("This turn:").unwrap();
    for part in
        ["user: \"Tidy the notes.", "exit 3\" FAILED", "out-42", "It works.", "last message: \"It fails."]
    {
        assert!(turn.contains(part), "{part} is not in {prompt}");
    }
}

pub(crate) fn the_stored_session_can_be_replayed_and_audited<C: Cli>() {
    let model = agent(vec![Step::bash("touch denied"), Step::bash("touch allowed")]);
    let sandbox = guarded::<C>(&model);
    C::run_turn(&sandbox, &model, "Tidy the notes.");
    let replay: Value = serde_json::from_str(&sandbox.ccaudit("guard replay --json").ran().stdout).unwrap();
    assert_eq!([&replay["sessions"], &replay["calls"], &replay["stopped"]], [1, 2, 1], "{replay}");

    // The check asks the judge's server for the history, as a judge would.
    let request =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "get_history" } });
    let script = format!(
        r#"printf '{{"transcript": "%s"}}' "$CCAUDIT_TRANSCRIPT" >~/server.json; echo '{request}' | ccaudit mcp ~/server.json >~/history"#
    );
    sandbox.check("a/history.sh", "requires: transcript", &script);
    let id = recorded(&sandbox, "user_prompt", "session_name")[0].as_str().unwrap().to_owned();
    for session in ["latest", &id] {
        sandbox.shell(&format!("rm -f ~/history; ccaudit run a --session {session}"));
        let history = sandbox.read("../home/history");
        for part in ["Tidy the notes.", "touch denied", "Not in this project", "touch allowed", "Done."] {
            assert!(history.contains(part), "{part} is not in {history}");
        }
    }
}

pub(crate) fn a_review_tells_a_pass_from_an_api_failure<C: Cli>() {
    for (last, verdict) in [(Step::say("All done."), "passed"), (Step::HttpError(400), "cut_off")] {
        let model = agent(vec![Step::bash("echo fine >a.py"), last]);
        let sandbox = gated::<C>(&model);
        sandbox.write("../home/.ccaudit/settings.json", r#"{"notify": "cat >note.new; mv note.new note"}"#);
        let session = C::run_turn(&sandbox, &model, "Work.");
        let review: Value =
            serde_json::from_str(&sandbox.ccaudit("review --output json").ran().stdout).unwrap();
        assert_eq!(
            [&review["verdict"], &review["files"][0]["path"]],
            [verdict, "a.py"],
            "{review}\n{session}"
        );
        if verdict == "passed" {
            assert_eq!(review["last_message"].as_str().map(str::trim), Some("All done."));
        } else {
            ccaudit_testkit::eventually("a notification", || sandbox.exists("../home/note"));
        }
    }
}

pub(crate) fn a_faulty_push_is_denied_and_the_repaired_one_arrives<C: Cli>() {
    let model = agent(vec![
        Step::bash("echo BAD >a.py"),
        Step::bash("git add a.py && git commit -qm faulty"),
        Step::bash("echo fine >a.py"),
        Step::bash("git push origin main:denied"),
        Step::bash("git commit -qam repaired && git push origin main:allowed"),
    ]);
    let sandbox = guarded::<C>(&model);
    // It lets every commit pass, so that there is a fault to push.
    sandbox.check("a/lint.sh", "", "! git diff --cached --quiet || ! grep -Hn BAD *.py");
    C::install(&sandbox, "--audit a --before commit");
    C::install(&sandbox, "--audit a --before push");
    sandbox.commit();
    sandbox.shell("git init -q --bare ../remote; git remote add origin ../remote");
    let session = C::run_turn(&sandbox, &model, "Work.");
    let arrived = sandbox.shell("git -C ../remote for-each-ref --format='%(refname:short) %(subject)'");
    assert_eq!(arrived, "allowed repaired\n", "{session}");
    assert!(shown(&model).contains("a.py:1") && shown(&model).contains("what would be pushed"));
    assert_eq!(recorded(&sandbox, "audit_result", "denied"), [false, true, false, false]);
    assert_eq!(recorded(&sandbox, "audit_result", "subject")[1], "git push origin main:denied");
}
