//! A piece of a script, and how a script's pieces become checks that each run one tool.

use std::collections::BTreeSet;

use crate::hazard::Hazard;
use crate::paths;
use crate::tools::{Role, Tool};

/// Ordered by which decides what a statement of several commands is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    /// Such as `echo`.
    #[default]
    Nothing,
    /// Builds or sets up what later steps may need.
    Prepares,
    Unknown,
    Checks,
    Refused(Hazard),
}

/// One run of a known tool.
#[derive(Clone, Debug)]
pub(crate) struct ToolUse {
    pub(crate) tool: &'static Tool,
    pub(crate) folder: String,
    /// The paths that it is given. None means all of its folder.
    pub(crate) operands: Vec<String>,
}

impl ToolUse {
    pub(crate) fn whole(tool: &'static Tool, folder: &str) -> Self {
        Self { tool, folder: folder.to_owned(), operands: Vec::new() }
    }

    /// Whether `other` would run the same tool over the same files.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let reaches = || {
            let leads_there = |operand: &String| {
                let before_wildcard = operand.split(['*', '{']).next().unwrap_or_default();
                paths::is_within(&other.folder, &paths::join(&self.folder, before_wildcard))
            };
            self.tool.enters_packages
                && paths::is_within(&other.folder, &self.folder)
                && (self.operands.is_empty() || self.operands.iter().any(leads_there))
        };
        self.tool.name == other.tool.name && (self.folder == other.folder || reaches())
    }

    /// As in `jest test/unit` and `jest test/api`.
    pub(crate) fn is_apart_from(&self, other: &Self) -> bool {
        !self.operands.is_empty() && !other.operands.is_empty() && self.operands != other.operands
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    /// For bash, in `folder`.
    pub(crate) command: String,
    pub(crate) folder: String,
    pub(crate) effect: Effect,
    pub(crate) tools: Vec<ToolUse>,
    /// The folder and text of each checking command that it stands for. These tell unknown tools apart.
    pub(crate) inner: Vec<(String, String)>,
    /// The script that `command` calls.
    pub(crate) script: Option<String>,
    /// What the project's own command does, if this is its read-only form.
    pub(crate) avoids: Option<Hazard>,
    /// For a build that checks as it goes, as `tsc` does: the command that only checks.
    pub(crate) check_only: Option<String>,
    /// It relies on its script's variables or state, so it cannot be taken out of it.
    pub(crate) is_bound: bool,
    /// It holds a build or an unknown command besides its check.
    pub(crate) does_more: bool,
    /// Assignments that it needs, however it is started.
    pub(crate) exports: BTreeSet<String>,
    /// The assignment that stands in for what the package manager adds to PATH.
    pub(crate) search_path: Option<String>,
}

impl Step {
    pub(crate) fn new(command: impl Into<String>, folder: &str, effect: Effect) -> Self {
        Self { command: command.into(), folder: folder.to_owned(), effect, ..Self::default() }
    }

    /// A tool over all of a folder.
    pub(crate) fn running(tool: &'static Tool, command: impl Into<String>, folder: &str) -> Self {
        Self { tools: vec![ToolUse::whole(tool, folder)], ..Self::new(command, folder, Effect::Checks) }
    }

    pub(crate) fn hazard(&self) -> Option<Hazard> {
        if let Effect::Refused(hazard) = self.effect { Some(hazard) } else { self.avoids }
    }

    /// What it checks with in the end, however many scripts lie between.
    pub(crate) fn innermost(&self) -> Vec<(String, String)> {
        if self.inner.is_empty() {
            vec![(self.folder.clone(), self.command.clone())]
        } else {
            self.inner.clone()
        }
    }

    fn only_reads_source(&self) -> bool {
        !self.tools.is_empty()
            && self.tools.iter().all(|it| matches!(it.tool.role, Role::Lint | Role::Format))
    }

    /// This step as the one command that runs all of `steps`.
    pub(crate) fn standing_for(mut self, steps: &[Self]) -> Self {
        self.effect = steps.iter().map(|step| step.effect).max().unwrap_or_default();
        for step in steps {
            self.tools.extend(step.tools.iter().cloned());
            if step.effect == Effect::Checks || step.is_bound {
                self.inner.extend(step.innermost());
            }
            self.exports.extend(step.exports.iter().cloned());
            self.does_more |= step.does_more || matches!(step.effect, Effect::Prepares | Effect::Unknown);
            if let Some(hazard) = step.hazard() {
                self.effect = self.effect.max(Effect::Refused(hazard));
            }
        }
        self
    }

    /// This call of a script if it is one check, or else the script's steps, since in `lint && test` a known
    /// lint finding would keep the tests from running.
    pub(crate) fn or_its_parts(self, mut steps: Vec<Self>) -> Vec<Self> {
        steps.retain(|step| step.effect != Effect::Nothing || step.is_bound);
        if !steps.iter().any(|it| it.effect == Effect::Checks) || steps.iter().any(|it| it.is_bound) {
            return vec![self.standing_for(&steps)];
        }
        let parts = split(&steps);
        let is_one_check = parts.iter().filter(|part| part.effect != Effect::Prepares).count() == 1;
        if is_one_check && steps.iter().all(|step| step.hazard().is_none()) {
            vec![self.standing_for(&steps)]
        } else {
            parts
        }
    }
}

/// Each check stands alone, except that a build stays with the tests and type checks after it.
fn split(steps: &[Step]) -> Vec<Step> {
    let (mut parts, mut chain, mut blocker) = (Vec::new(), Vec::new(), None);
    for step in steps {
        match (step.effect, blocker) {
            (Effect::Refused(hazard), _) => {
                let also_builds = hazard == Hazard::Rewrites && step.does_more;
                if hazard.is_relied_on() || also_builds {
                    blocker = blocker.or(Some(hazard));
                }
                parts.push(step.clone());
            }
            (Effect::Checks, _) if step.only_reads_source() => parts.push(step.clone()),
            (_, Some(hazard)) => parts.push(Step { effect: Effect::Refused(hazard), ..step.clone() }),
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

fn chained(steps: &[Step]) -> Option<Step> {
    let last = steps.last()?;
    let in_its_folder = |step: &Step| {
        let command =
            if step.command.contains("||") { format!("({})", step.command) } else { step.command.clone() };
        if step.folder == last.folder {
            return command;
        }
        let way = format!("./{}{}", paths::way_up(&last.folder, ""), step.folder);
        format!("(cd {} && {command})", crate::shell::quote(&way))
    };
    let command = steps.iter().map(in_its_folder).collect::<Vec<_>>().join(" && ");
    Some(Step {
        effect: Effect::Checks,
        avoids: steps.iter().filter_map(|step| step.avoids).max(),
        search_path: steps.iter().rev().find_map(|step| step.search_path.clone()),
        ..Step::new(command, &last.folder, Effect::Checks).standing_for(steps)
    })
}
