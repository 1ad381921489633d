//! The guard against a made-up machine. Every command here is text, and none is ever run.

mod cases;
mod changes;
mod checkpoints;
mod control_flow;
mod data;
mod large_inputs;
mod large_scripts;
mod mcp;
mod patches;
mod processes;
mod programs;
mod project;
mod properties;
mod runners;
mod saving;
mod scan;
mod scripts;
mod shell;
mod systems;
mod windows;
mod world;

use ccaudit_agent::Operation;
use ccaudit_guard::{Guard, Response, Settings, Surroundings, Verdict};
use ccaudit_testkit::fakes;

use world::Laptop;

fn surroundings() -> Surroundings {
    let (home, project) = ("/home/dev".to_owned(), "/home/dev/app".to_owned());
    Surroundings { home, cwd: project.clone(), project, ..Surroundings::default() }
}

fn judge_on(world: &Laptop, call: &Operation) -> Verdict {
    Guard { settings: &Settings::default(), surroundings: &surroundings(), world }
        .judge(std::slice::from_ref(call))
}

fn judge(command: &str) -> Verdict {
    judge_on(&Laptop::default(), &Operation::Shell(fakes::fill(command)))
}

/// Reports every command that gets another response, not only the first.
#[track_caller]
fn assert_all(wanted: Response, commands: &[&str]) {
    let verdicts = commands.iter().map(|command| (command, judge(command)));
    let wrong: Vec<String> = verdicts
        .filter(|(_, verdict)| verdict.response() != wanted)
        .map(|(command, verdict)| format!("{command}\n    {:?} {}", verdict.response(), verdict.reason()))
        .collect();
    assert!(wrong.is_empty(), "expected {wanted:?}:\n{}", wrong.join("\n"));
}

/// Each command gets exactly this response, and from this rule.
#[track_caller]
fn assert_rule(wanted: Response, rule: &str, commands: &[&str]) {
    assert_all(wanted, commands);
    for command in commands {
        assert_eq!(judge(command).findings[0].rule, rule, "{command}");
    }
}
