//! Chooses among the scripts of a `package.json`, or the targets of a Makefile.

use crate::detection::Detection;
use crate::scripts::names::{self, Rank};
use crate::step::{Effect, Step, ToolUse};
use crate::tools::Role;

pub(super) struct Script {
    pub(super) name: String,
    pub(super) steps: Vec<Step>,
}

pub(super) fn select_scripts(mut scripts: Vec<Script>, file: &str, detection: &mut Detection) {
    // A script with an unrelated name counts only if everything that it runs is a known check.
    let only_checks =
        |step: &Step| step.effect == Effect::Checks && !step.has_other_commands && !step.tools.is_empty();
    scripts.retain(|script| {
        names::rank(&script.name) != Rank::Unrelated || script.steps.iter().all(only_checks)
    });
    scripts.retain(|script| !script.name.starts_with('-'));
    scripts.sort_by_cached_key(|script| {
        let tools: usize = script.steps.iter().map(|step| step.tools.len()).sum();
        (names::rank(&script.name), script.steps.iter().any(|step| step.hazard().is_some()), tools > 1)
    });
    let mut chosen: Vec<(Rank, ToolUse)> = Vec::new();
    for script in scripts {
        let (rank, source) = (names::rank(&script.name), format!("`{}` in {file}", script.name));
        let is_alone = script.steps.len() == 1;
        // One script may run a tool twice, on different files, so its steps are not compared with each other.
        let repeats: Vec<bool> =
            script.steps.iter().map(|step| is_repeat(step, rank, &chosen, detection)).collect();
        for (step, is_repeat) in script.steps.into_iter().zip(repeats) {
            if step.effect == Effect::Checks && !is_repeat && !detection.runs(&step) {
                chosen.extend(step.tools.iter().map(|tool| (rank, tool.clone())));
                let tool = step.tools.last().filter(|_| !is_alone).map(|tool_use| tool_use.tool.name);
                let name = step.script.as_deref().or(tool).unwrap_or(&script.name).to_owned();
                detection.add(&name, step, &source);
            } else if rank != Rank::Unrelated
                && let Some(reason) = reason_left_out(&step, is_alone, detection)
            {
                detection.leave_out(&source, reason);
            }
        }
    }
}

fn is_repeat(step: &Step, rank: Rank, chosen: &[(Rank, ToolUse)], detection: &Detection) -> bool {
    let is_another_suite = |tool: &ToolUse| {
        let mut same = chosen.iter().filter(|(_, earlier)| earlier.covers(tool)).peekable();
        rank == Rank::Part
            && same.peek().is_some()
            && same
                .all(|(_, earlier)| earlier.has_other_operands_than(tool) && tool.tool.role != Role::Format)
    };
    detection.repeats(step) && !step.tools.iter().any(is_another_suite)
}

fn reason_left_out(step: &Step, is_alone: bool, detection: &Detection) -> Option<String> {
    let subject = if is_alone { "it" } else { "a part of it" };
    match (step.effect, step.hazard()) {
        (Effect::Checks, _) if !is_alone => None,
        (_, Some(hazard)) => Some(format!("{subject} {}", hazard.description())),
        (Effect::Checks, _) if !detection.runs(step) => {
            Some(format!("{} has a check already", step.tools.last()?.tool.name))
        }
        (Effect::Unknown, _) => Some(format!("{subject} runs a program that may not be a check")),
        (Effect::Nothing | Effect::Prepares, _) if is_alone => Some("it checks nothing".to_owned()),
        _ => None,
    }
}
