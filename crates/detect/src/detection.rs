//! The result of detection, and the bookkeeping that keeps a tool from getting two checks.

use std::collections::{HashMap, HashSet};

use ccaudit_config::Problems;

use crate::paths;
use crate::step::{Step, ToolUse};
use crate::tools::Role;

/// The checks that were found in a project, and what the user should know about them.
#[derive(Default)]
pub struct Detection {
    pub checks: Vec<Check>,
    pub left_out: Vec<LeftOut>,
    /// What the user should know before the first run.
    pub notes: Vec<String>,
    /// Manifests that could not be read. The others still count.
    pub problems: Problems,
    /// The names of the checks, in lower case.
    names: HashSet<String>,
    /// The tools that the checks run, by the folder that they run in.
    tools: HashMap<String, Vec<ToolUse>>,
    /// The folder and text of every command that the checks run in the end.
    leaf_commands: HashSet<(String, String)>,
}

/// A check to write into the project's audit.
pub struct Check {
    /// Unique, even without regard to letter case.
    pub name: String,
    /// The command, for bash.
    pub command: String,
    /// Assignments to export before the command.
    pub exports: Vec<String>,
    /// The folder that the command runs in, relative to the project's root.
    pub folder: String,
    /// Where the check was declared, such as "`lint` in package.json".
    pub source: String,
    /// Set if `command` is a read-only form of the declared command. It says what the original does, such as
    /// "rewrites files".
    pub avoids: Option<&'static str>,
    /// Whether the check runs tests or a compiler.
    pub is_slow: bool,
}

/// A script or a tool that was found but got no check.
pub struct LeftOut {
    pub source: String,
    pub reason: String,
}

impl Detection {
    /// Whether a check runs this program, directly or through a script.
    pub fn uses(&self, program: &str) -> bool {
        self.tools.values().flatten().any(|tool_use| tool_use.tool.name.split(' ').next() == Some(program))
    }

    /// Whether a check already runs this tool over these files.
    pub(crate) fn covers(&self, tool: &ToolUse) -> bool {
        let mut candidates =
            paths::ancestors(&tool.folder).filter_map(|folder| self.tools.get(folder)).flatten();
        candidates.any(|earlier| earlier.covers(tool))
    }

    /// Whether the checks already run the very commands of this step.
    pub(crate) fn runs(&self, step: &Step) -> bool {
        step.leaf_commands().iter().all(|command| self.leaf_commands.contains(command))
    }

    /// Whether a check for this step would add nothing.
    pub(crate) fn repeats(&self, step: &Step) -> bool {
        self.runs(step) || (!step.tools.is_empty() && step.tools.iter().all(|tool| self.covers(tool)))
    }

    /// Adds a check unless it would repeat one, and returns whether it was added.
    pub(crate) fn add_unless_repeated(&mut self, name: &str, step: Step, source: &str) -> bool {
        let is_new = !self.repeats(&step);
        if is_new {
            self.add(name, step, source);
        }
        is_new
    }

    pub(crate) fn add(&mut self, name: &str, step: Step, source: &str) {
        let name =
            if step.folder.is_empty() { name.to_owned() } else { format!("{name} in {}", step.folder) };
        let name = self.claim_name(name.replace(char::is_control, " ").trim());
        self.leaf_commands.extend(step.leaf_commands());
        for tool in &step.tools {
            self.tools.entry(tool.folder.clone()).or_default().push(tool.clone());
        }
        self.checks.push(Check {
            name,
            command: step.command,
            exports: step.exports.into_iter().chain(step.search_path).collect(),
            folder: step.folder,
            source: source.to_owned(),
            avoids: step.avoids.map(|hazard| hazard.description()),
            is_slow: step
                .tools
                .iter()
                .any(|tool_use| matches!(tool_use.tool.role, Role::Tests | Role::CompilingLint)),
        });
    }

    /// Returns `name`, with a number added if a check has that name already.
    fn claim_name(&mut self, name: &str) -> String {
        let mut candidate = name.to_owned();
        let mut number = 1;
        while !self.names.insert(candidate.to_lowercase()) {
            number += 1;
            candidate = format!("{name} {number}");
        }
        candidate
    }

    pub(crate) fn leave_out(&mut self, source: &str, reason: String) {
        let mut same_source = self.left_out.iter().rev().take_while(|entry| entry.source == source);
        if !same_source.any(|entry| entry.reason == reason) {
            self.left_out.push(LeftOut { source: source.to_owned(), reason });
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
