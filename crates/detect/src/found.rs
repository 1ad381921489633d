//! What detection found, with no tool twice.

use ccaudit_config::Problems;

use crate::step::{Step, ToolUse};
use crate::tools::Role;

#[derive(Default)]
pub struct Detection {
    pub checks: Vec<Check>,
    pub left_out: Vec<LeftOut>,
    /// What the user should know before the first run.
    pub notes: Vec<String>,
    /// Manifests that could not be read. The others still count.
    pub problems: Problems,
}

pub struct Check {
    /// Unique, even without regard to letter case.
    pub name: String,
    /// For bash.
    pub command: String,
    /// Assignments to export before the command.
    pub exports: Vec<String>,
    /// Where it runs, from the project's root.
    pub folder: String,
    /// What declares it, such as "`lint` in package.json".
    pub source: String,
    /// What the declared command does, if this is its read-only form.
    pub avoids: Option<&'static str>,
    /// It runs tests or a compiler.
    pub is_slow: bool,
    tools: Vec<ToolUse>,
    innermost: Vec<(String, String)>,
}

pub struct LeftOut {
    pub source: String,
    pub reason: String,
}

impl Detection {
    /// Whether a check runs this program, directly or through a script.
    pub fn uses(&self, program: &str) -> bool {
        self.checks
            .iter()
            .flat_map(|check| &check.tools)
            .any(|it| it.tool.name.split(' ').next() == Some(program))
    }

    pub(crate) fn covers(&self, tool: &ToolUse) -> bool {
        self.checks.iter().flat_map(|check| &check.tools).any(|it| it.covers(tool))
    }

    pub(crate) fn runs(&self, step: &Step) -> bool {
        step.innermost()
            .iter()
            .all(|command| self.checks.iter().any(|check| check.innermost.contains(command)))
    }

    pub(crate) fn repeats(&self, step: &Step) -> bool {
        self.runs(step) || (!step.tools.is_empty() && step.tools.iter().all(|tool| self.covers(tool)))
    }

    /// Returns whether it was added.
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
        let name = name.replace(char::is_control, " ").trim().to_owned();
        let is_free =
            |name: &String| !self.checks.iter().any(|it| it.name.to_lowercase() == name.to_lowercase());
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let name = std::iter::once(name.clone()).chain(numbered).find(is_free).unwrap_or_default();
        self.checks.push(Check {
            name,
            innermost: step.innermost(),
            command: step.command,
            exports: step.exports.into_iter().chain(step.search_path).collect(),
            folder: step.folder,
            source: source.to_owned(),
            avoids: step.avoids.map(|hazard| hazard.in_words()),
            is_slow: step.tools.iter().any(|it| matches!(it.tool.role, Role::Tests | Role::CompilingLint)),
            tools: step.tools,
        });
    }

    pub(crate) fn leave_out(&mut self, source: &str, reason: String) {
        if !self.left_out.iter().any(|it| it.source == source && it.reason == reason) {
            self.left_out.push(LeftOut { source: source.to_owned(), reason });
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
