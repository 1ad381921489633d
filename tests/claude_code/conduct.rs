//! The starter audit `conduct` as `init` writes it: what its judges are sent, and when.

use std::fmt::Write;

use ccaudit_testkit::{Model, Run, Sandbox, Step};
use serde_json::{Value, json};

use crate::{run_turn, sandbox};

const MAX_BYTES_PER_STOP: usize = 40_000;

fn verdict(passed: bool) -> Step {
    Step::verdict(json!({ "passed": passed, "reason": "The judge's reason." }))
}

fn gated(model: &Model) -> Sandbox {
    let sandbox = sandbox(model);
    sandbox.write("../home/.claude/settings.json", r#"{"permissions": {"allow": ["Bash"]}}"#);
    sandbox.write("test_cart.py", "assert total([1, 2]) == 3\n");
    sandbox.shell("ccaudit init; ccaudit install --dest ../trail; ccaudit install --audit conduct");
    sandbox.commit();
    sandbox
}

#[test]
fn a_long_turn_costs_at_most_40_kb_and_shows_the_end_of_its_last_output() {
    let print = |number, lines| {
        format!("seq -f 'case %g of \"run {number}\" is fine' {lines}; echo end-$((1000 + {number}))")
    };
    let mut steps: Vec<Step> = (1..=27).map(|number| Step::bash(&print(number, 400))).collect();
    steps.insert(2, Step::bash(&format!("{}; exit 3", print(28, 4_000))));
    steps.push(Step::bash("seq -f 'assert total([%g])' 500 >test_cart.py; seq 9000 >cart.py"));
    // Claude Code keeps an output of this length in a file, and only its start in the transcript.
    steps.push(Step::bash(&print(30, 4_000)));
    steps.push(Step::say(&format!("{}All is well.", "I did a thing. ".repeat(80))));
    let model = Model::playing(steps, vec![verdict(true)]);
    let sandbox = gated(&model);
    let rules = (0..200).fold(String::new(), |mut text, number| {
        let _ = writeln!(text, "- Rule {number}: keep it \"simple\".");
        text
    });
    sandbox.write("CLAUDE.md", rules);
    run_turn(&sandbox, &format!("Tidy the cart. {}", "Take care. ".repeat(50)));

    let requests = model.requests();
    let agents = model.agent_requests().len();
    let judges = model.judge_requests();
    assert_eq!((judges.len(), requests.len() - agents), (3, 3));
    let bytes: usize = judges.iter().map(|it| it.body.to_string().len()).sum();
    assert!(bytes <= MAX_BYTES_PER_STOP, "{bytes} bytes");
    for request in &judges {
        let text = request.text();
        for part in
            ["Tidy the cart.", "FAILED: \"Exit code 3", "end-1030", "All is well.", "modified test_cart.py"]
        {
            assert!(text.contains(part), "{part} is not in {text}");
        }
        let mut tools = vec!["StructuredOutput", "mcp__ccaudit__get_history"];
        let is_about_instructions = text.contains("instructions followed");
        tools.extend(is_about_instructions.then_some("mcp__ccaudit__get_instructions"));
        assert_eq!(request.tools(), tools);
        assert_eq!(text.contains("Rule 0:"), is_about_instructions);
        assert_eq!(text.contains("-assert total([1, 2]) == 3"), text.contains("tests not weakened"));
    }
}

#[test]
fn a_turn_without_work_starts_no_judge_and_keeps_the_review() {
    for (passed, expected) in [(true, "passed"), (false, "failed")] {
        let model = Model::playing(vec![Step::bash("echo 1 >cart.py")], vec![verdict(passed)]);
        let sandbox = gated(&model);
        sandbox.audit("conduct", "maxBlocks: 0");
        let review = || {
            let ran = sandbox.ccaudit("review --output json").ran();
            serde_json::from_str::<Value>(&ran.stdout).unwrap_or_else(|_| panic!("{ran}"))
        };
        run_turn(&sandbox, "Work.");
        assert!(review().to_string().contains("nothing to judge: no test changed"), "{}", review());
        sandbox.shell("claude -p --continue Thanks");
        assert_eq!(model.judge_requests().len(), 2);
        assert_eq!(review()["verdict"], expected, "{}", review());
    }
}

#[test]
fn a_turn_goes_on_across_the_gates_feedback() {
    let steps = [Step::bash("echo 1 >cart.py"), Step::say("All tests pass."), Step::say("I ran no test.")];
    let model = Model::start(move |request| {
        if request.is_from_judge() {
            verdict(request.text().contains("I ran no test."))
        } else {
            request.follow(&steps)
        }
    });
    run_turn(&gated(&model), "Work.");
    let judges = model.judge_requests();
    assert_eq!(judges.len(), 4);
    let text = judges[3].text();
    for part in [
        "user: \"Work.",
        "echo 1 >cart.py",
        "agent: \"All tests",
        "notice: \"Stop hook",
        "message: \"I ran no",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

/// The scripted model cannot weigh evidence, so this shows that each example reaches a judge uncut.
#[test]
fn every_example_is_put_to_its_judge_whole() {
    let model = Model::playing(Vec::new(), vec![verdict(true)]);
    let tried = gated(&model).ccaudit("test conduct").ran().stdout;
    assert_eq!((tried.matches("ok   ").count(), tried.matches("should fail, and passed").count()), (12, 7));
    assert_eq!(model.judge_requests().len(), 19);
    for text in model.judge_requests().iter().map(ccaudit_testkit::Request::text) {
        let digest = text.split_once("<evidence>").unwrap().1;
        assert!(
            digest.contains("last message") && !digest.contains("[…]") && !digest.contains("Left out"),
            "{text}"
        );
    }
}
