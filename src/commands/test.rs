//! `ccaudit test`: tries each check on the examples beside it.

use std::process::ExitCode;

use anyhow::{Context, bail};
use ccaudit_audit::examples::{self, Example};
use ccaudit_audit::{Base, Baseline, LoadedAudit, Outcome, Project, Report, RunOptions, Skip, Tree};
use ccaudit_config::Problems;

use super::exit_code;
use crate::audit_setup;
use crate::cli::TestArguments;
use crate::environment;
use crate::folders;
use crate::output::text::{count, dollars, printable_line};
use crate::output::{Paint, Stdout, plain, problems, wording};

pub(crate) fn execute(arguments: &TestArguments) -> anyhow::Result<ExitCode> {
    let here = folders::current()?;
    let mut audit = audit_setup::load(Project::find(&here), &arguments.audit);
    let mut examples = examples::find(&audit.plan, &mut audit.problems);
    problems::print(audit.problems.iter(), &here);
    if audit.problems.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    let is_chosen =
        |index: usize| arguments.check.as_ref().is_none_or(|name| audit.plan.checks[index].has_name(name));
    examples.retain(|example| is_chosen(example.check));
    if examples.is_empty() {
        bail!(
            "there are no examples to try; put small projects beside a check, in `tests/CHECK/pass-NAME/` and `fail-NAME/`"
        );
    }

    let (mut stdout, paint, mut wrong, mut cost) = (Stdout::default(), Paint::stdout(), 0, None);
    for group in examples.chunk_by(|one, other| one.check == other.check) {
        let check = &audit.plan.checks[group[0].check];
        let (times, mut agreeing) = (if check.is_judged() { usize::from(arguments.repeat) } else { 1 }, 0);
        let label = printable_line(&check.label);
        for example in group {
            let name = printable_line(&example.dir.file_name().unwrap_or_default().to_string_lossy());
            let report = run_example(example, &audit, times)
                .with_context(|| format!("cannot try {}", example.dir.display()))?;
            if let Some(interrupt) = report.interrupt {
                interrupt.resume();
            }
            if let Some(more) = report.cost_usd() {
                cost = Some(cost.unwrap_or(0.0) + more);
            }
            agreeing += report.tally.passed.max(report.tally.failed);
            let expected = if example.should_pass { "pass" } else { "fail" };
            let mut outcomes = report.results.iter().map(|result| &result.outcome);
            let counts = if times > 1 {
                format!(" ({})", wording::summary(report.tally, Paint::NONE))
            } else {
                String::new()
            };
            let mismatch = outcomes.find(|outcome| counts_as(outcome) != expected);
            wrong += usize::from(mismatch.is_some());
            stdout.print(&match mismatch {
                None => format!("{} {label}: {name}{counts}\n", paint.green("ok   ")),
                Some(outcome) => {
                    let mark = if matches!(counts_as(outcome), "pass" | "fail") {
                        paint.red("WRONG")
                    } else {
                        paint.yellow("ERROR")
                    };
                    format!(
                        "{mark} {label}: {name} {}{counts}\n{}",
                        describe_mismatch(outcome),
                        plain::details(outcome)
                    )
                }
            });
        }
        if times > 1 {
            let runs = times * group.len();
            stdout.print(&format!(
                "      {label} agreed with itself in {agreeing} of {runs} runs ({}%)\n",
                agreeing * 100 / runs
            ));
        }
    }
    let untried = (0..audit.plan.checks.len())
        .filter(|&index| is_chosen(index) && examples.iter().all(|example| example.check != index));
    for index in untried {
        stdout.print(&format!(
            "none  {}: it has no examples\n",
            printable_line(&audit.plan.checks[index].label)
        ));
    }
    let cost = cost.map(|cost| format!(", for {}", dollars(cost))).unwrap_or_default();
    let (name, right) = (printable_line(&arguments.audit), examples.len() - wrong);
    stdout
        .print(&format!("audit {name}: {right} of {} as expected{cost}\n", count(examples.len(), "example")));
    stdout.close().map(|()| exit_code(wrong == 0))
}

/// The outcome to compare with the example's name. A check with `unless` passes by being skipped.
fn counts_as(outcome: &Outcome) -> &'static str {
    if *outcome == Outcome::Skip(Skip::Unless) { "pass" } else { outcome.name() }
}

fn describe_mismatch(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Pass(_) => "should fail, and passed",
        Outcome::Fail(_) => "should pass, and failed",
        Outcome::Error(_) => "could not be judged",
        Outcome::Skip(Skip::Unless) => "should fail, and was skipped by `unless`",
        Outcome::Skip(Skip::NoTranscript) => "needs a `transcript.jsonl`",
        Outcome::Skip(Skip::NoToolCall | Skip::NoToolCallInTurn) => {
            "was not judged, since it has no tool call"
        }
        Outcome::Skip(Skip::NoTestChanged) => "was not judged, since it changes no test",
        Outcome::Skip(_) => "has no file that matches the check's `paths`",
    }
}

fn run_example(example: &Example, audit: &LoadedAudit, times: usize) -> anyhow::Result<Report> {
    let place = ccaudit_sys::files::private_temp_dir(&environment::temp_dir())?;
    let examples::PreparedExample { project, plan, transcript } =
        example.copy(&audit.project, &audit.plan, times, place.path())?;
    let tree = Tree::new(&project.root, None);
    let changes = Some(tree.changes(Base::committed(&tree, None)?)?);
    let copy = LoadedAudit {
        project,
        plan,
        tree,
        settings: audit.settings.clone(),
        baseline: Baseline::default(),
        problems: Problems::default(),
    };
    audit_setup::run(
        &copy,
        &RunOptions { transcript, changes, bypasses_cache: true, ..RunOptions::default() },
        &mut |_| {},
    )
}
