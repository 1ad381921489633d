//! Chooses among the scripts of a `package.json`, or the targets of a Makefile.

use crate::found::Detection;
use crate::scripts::names::{self, Rank};
use crate::step::{Effect, Step, ToolUse};
use crate::tools::Role;

pub(super) struct Script {
    pub(super) name: String,
    pub(super) steps: Vec<Step>,
}

pub(super) fn choose(mut scripts: Vec<Script>, file: &str, found: &mut Detection) {
    // A script that is named like nothing we know counts only if all that it does is known to check.
    let only_checks =
        |step: &Step| step.effect == Effect::Checks && !step.does_more && !step.tools.is_empty();
    scripts.retain(|it| names::rank(&it.name) != Rank::Unrelated || it.steps.iter().all(only_checks));
    scripts.retain(|it| !it.name.starts_with('-'));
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
            script.steps.iter().map(|step| is_repeat(step, rank, &chosen, found)).collect();
        for (step, is_repeat) in script.steps.into_iter().zip(repeats) {
            if step.effect == Effect::Checks && !is_repeat && !found.runs(&step) {
                chosen.extend(step.tools.iter().map(|tool| (rank, tool.clone())));
                let tool = step.tools.last().filter(|_| !is_alone).map(|it| it.tool.name);
                let name = step.script.as_deref().or(tool).unwrap_or(&script.name).to_owned();
                found.add(&name, step, &source);
            } else if rank != Rank::Unrelated
                && let Some(reason) = why_left_out(&step, is_alone, found)
            {
                found.leave_out(&source, reason);
            }
        }
    }
}

fn is_repeat(step: &Step, rank: Rank, chosen: &[(Rank, ToolUse)], found: &Detection) -> bool {
    let is_another_suite = |tool: &ToolUse| {
        let mut same = chosen.iter().filter(|(_, earlier)| earlier.covers(tool)).peekable();
        rank == Rank::Part
            && same.peek().is_some()
            && same.all(|(_, earlier)| earlier.is_apart_from(tool) && tool.tool.role != Role::Format)
    };
    found.repeats(step) && !step.tools.iter().any(is_another_suite)
}

fn why_left_out(step: &Step, is_alone: bool, found: &Detection) -> Option<String> {
    let subject = if is_alone { "it" } else { "a part of it" };
    match (step.effect, step.hazard()) {
        (Effect::Checks, _) if !is_alone => None,
        (_, Some(hazard)) => Some(format!("{subject} {}", hazard.in_words())),
        (Effect::Checks, _) if !found.runs(step) => {
            Some(format!("{} has a check already", step.tools.last()?.tool.name))
        }
        (Effect::Unknown, _) => Some(format!("{subject} runs a program that may not be a check")),
        (Effect::Nothing | Effect::Prepares, _) if is_alone => Some("it checks nothing".to_owned()),
        _ => None,
    }
}
