//! A step is one piece of a script. This module turns a script's steps into checks that each run one tool.

use std::collections::BTreeSet;

use crate::hazard::Hazard;
use crate::paths;
use crate::tools::{Role, Tool};

/// What a step does. A statement of several commands has the greatest of their effects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// Has no effect that matters, like `echo`.
    #[default]
    Nothing,
    /// Builds or sets up what later steps may need.
    Prepares,
    Unknown,
    Checks,
    Hazardous(Hazard),
}

/// One run of a known tool.
#[derive(Clone, Debug)]
pub(crate) struct ToolUse {
    pub(crate) tool: &'static Tool,
    pub(crate) folder: String,
    /// The paths that the tool is given. If there are none, it runs over its whole folder.
    pub(crate) operands: Vec<String>,
}

impl ToolUse {
    pub(crate) fn whole(tool: &'static Tool, folder: &str) -> Self {
        Self { tool, folder: folder.to_owned(), operands: Vec::new() }
    }

    /// Whether `other` would run the same tool over the same files.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let reaches = || {
            let contains_other = |operand: &String| {
                let before_wildcard = operand.split(['*', '{']).next().unwrap_or_default();
                paths::is_within(&other.folder, &paths::join(&self.folder, before_wildcard))
            };
            self.tool.covers_subpackages
                && paths::is_within(&other.folder, &self.folder)
                && (self.operands.is_empty() || self.operands.iter().any(contains_other))
        };
        self.tool.name == other.tool.name && (self.folder == other.folder || reaches())
    }

    /// Whether the two runs name different paths, as `jest test/unit` and `jest test/api` do.
    pub(crate) fn has_other_operands_than(&self, other: &Self) -> bool {
        !self.operands.is_empty() && !other.operands.is_empty() && self.operands != other.operands
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    /// The command, for bash to run in `folder`.
    pub(crate) command: String,
    pub(crate) folder: String,
    pub(crate) effect: Effect,
    pub(crate) tools: Vec<ToolUse>,
    /// The folder and text of each checking command that the step runs. Unknown tools are told apart by these.
    pub(crate) inner: Vec<(String, String)>,
    /// The script that `command` calls.
    pub(crate) script: Option<String>,
    /// The hazard of the project's own command, if this step is a read-only form of it.
    pub(crate) avoids: Option<Hazard>,
    /// For a build that checks as it goes, as `tsc` does: the command that only checks.
    pub(crate) check_only: Option<String>,
    /// The step uses its script's variables or state, so it cannot run outside that script.
    pub(crate) needs_its_script: bool,
    /// The step runs a build or an unknown command besides its check.
    pub(crate) has_other_commands: bool,
    /// Assignments that the step needs, however it is started.
    pub(crate) exports: BTreeSet<String>,
    /// An assignment to PATH that adds what the package manager would add.
    pub(crate) search_path: Option<String>,
}

impl Step {
    pub(crate) fn new(command: impl Into<String>, folder: &str, effect: Effect) -> Self {
        Self { command: command.into(), folder: folder.to_owned(), effect, ..Self::default() }
    }

    /// This step with a hazard, which keeps it from being a check.
    pub(crate) fn with_hazard(self, hazard: Hazard) -> Self {
        Self { effect: Effect::Hazardous(hazard), ..self }
    }

    /// A step that runs a tool over a whole folder.
    pub(crate) fn running(tool: &'static Tool, command: impl Into<String>, folder: &str) -> Self {
        Self { tools: vec![ToolUse::whole(tool, folder)], ..Self::new(command, folder, Effect::Checks) }
    }

    pub(crate) fn hazard(&self) -> Option<Hazard> {
        if let Effect::Hazardous(hazard) = self.effect { Some(hazard) } else { self.avoids }
    }

    /// The folder and text of the commands that do the checking, however many scripts lie in between.
    pub(crate) fn leaf_commands(&self) -> Vec<(String, String)> {
        if self.inner.is_empty() {
            vec![(self.folder.clone(), self.command.clone())]
        } else {
            self.inner.clone()
        }
    }

    fn only_reads_source(&self) -> bool {
        !self.tools.is_empty()
            && self.tools.iter().all(|tool_use| matches!(tool_use.tool.role, Role::Lint | Role::Format))
    }

    /// Makes this step the one command that runs all of `steps`, with their tools and their strongest effect.
    pub(crate) fn wrapping(mut self, steps: &[Self]) -> Self {
        self.effect = steps.iter().map(|step| step.effect).max().unwrap_or_default();
        for step in steps {
            self.tools.extend(step.tools.iter().cloned());
            if step.effect == Effect::Checks || step.needs_its_script {
                self.inner.extend(step.leaf_commands());
            }
            self.exports.extend(step.exports.iter().cloned());
            self.has_other_commands |=
                step.has_other_commands || matches!(step.effect, Effect::Prepares | Effect::Unknown);
            if let Some(hazard) = step.hazard() {
                self.effect = self.effect.max(Effect::Hazardous(hazard));
            }
        }
        self
    }

    /// Returns this call of a script if the script is a single check, and otherwise the script's steps. In `lint &&
    /// test`, a known lint finding would keep the tests from running, so each needs its own check.
    pub(crate) fn keep_or_split(self, mut steps: Vec<Self>) -> Vec<Self> {
        steps.retain(|step| step.effect != Effect::Nothing || step.needs_its_script);
        if !steps.iter().any(|step| step.effect == Effect::Checks)
            || steps.iter().any(|step| step.needs_its_script)
        {
            return vec![self.wrapping(&steps)];
        }
        let parts = split(&steps);
        let is_one_check = parts.iter().filter(|part| part.effect != Effect::Prepares).count() == 1;
        if is_one_check && steps.iter().all(|step| step.hazard().is_none()) {
            vec![self.wrapping(&steps)]
        } else {
            parts
        }
    }
}

/// Makes each check a step of its own, except that a build stays with the tests and type checks after it.
fn split(steps: &[Step]) -> Vec<Step> {
    let (mut parts, mut chain, mut blocker) = (Vec::new(), Vec::new(), None);
    for step in steps {
        match (step.effect, blocker) {
            (Effect::Hazardous(hazard), _) => {
                let also_builds = hazard == Hazard::Rewrites && step.has_other_commands;
                if hazard.blocks_later_steps() || also_builds {
                    blocker = blocker.or(Some(hazard));
                }
                parts.push(step.clone());
            }
            (Effect::Checks, _) if step.only_reads_source() => parts.push(step.clone()),
            (_, Some(hazard)) => parts.push(step.clone().with_hazard(hazard)),
            (Effect::Checks, None) if chain.is_empty() => parts.push(step.clone()),
            _ => chain.push(step.clone()),
        }
    }
    let after_checks =
        chain.iter().rposition(|step| step.effect == Effect::Checks).map_or(0, |last| last + 1);
    let rest = chain.split_off(after_checks);
    parts.extend(chained(&chain));
    parts.extend(rest);
    parts
}

/// Joins steps with `&&`, as one step that runs in the folder of the last.
fn chained(steps: &[Step]) -> Option<Step> {
    let last = steps.last()?;
    let in_its_folder = |step: &Step| {
        let command =
            if step.command.contains("||") { format!("({})", step.command) } else { step.command.clone() };
        if step.folder == last.folder {
            return command;
        }
        let way = format!("./{}{}", paths::relative_path_up(&last.folder, ""), step.folder);
        format!("(cd {} && {command})", crate::shell::quote(&way))
    };
    let command = steps.iter().map(in_its_folder).collect::<Vec<_>>().join(" && ");
    Some(Step {
        effect: Effect::Checks,
        avoids: steps.iter().filter_map(|step| step.avoids).max(),
        search_path: steps.iter().rev().find_map(|step| step.search_path.clone()),
        ..Step::new(command, &last.folder, Effect::Checks).wrapping(steps)
    })
}
