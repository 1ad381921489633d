//! The state of one call's analysis, and the basic actions (read, write, delete, send) that the readers of shells,
//! programs and code report to it. Each action ends up as an [`EffectRecord`], which the rules then judge.

mod branches;
mod budget;
mod deletions;
mod files;
mod git_state;
mod network;
mod publishing;
mod records;
mod repeated_calls;
mod saved;
mod script_effects;
mod scripts;
mod shared;
mod state;
mod steps;
mod stored_files;
mod transfers;
mod variables;

use std::collections::BTreeSet;
use std::rc::Rc;

use ecow::EcoString;

pub(crate) use branches::{Branch, Flow, Jump, Status, keep_likeliest, split_by_status};
pub(crate) use files::Files;
pub(crate) use git_state::GitState;
pub(crate) use network::{host_of, is_local_host};
pub(crate) use records::{EffectRecord, WrittenFile};
pub(crate) use saved::{Saved, SavedWork};
pub(crate) use scripts::Script;
use shared::Shared;
pub(crate) use state::{Functions, State};
pub(crate) use stored_files::is_generated;

use crate::limits::MAX_STEPS;
use crate::places::{Places, Site};

use crate::value::{Taint, Value};

/// Follows one call without running it, and collects its effects.
pub(crate) struct Analysis<'a> {
    pub(crate) places: &'a Places<'a>,
    pub(crate) state: State,
    pub(crate) files: Shared<Files>,
    pub(crate) git: Shared<GitState>,
    pub(crate) saved: Shared<Saved>,
    /// The names of databases, volumes and the like that the call has made.
    pub(crate) created: Shared<BTreeSet<String>>,
    pub(crate) flow: Flow,
    /// The other ways in which the present command can end.
    pub(crate) other_branches: Vec<Branch>,
    /// The effects so far, in order.
    pub(crate) records: Vec<EffectRecord>,
    /// Whether to record each program that is started. Only the user's own rules and `guard explain` need that.
    pub(crate) notes_programs: bool,
    /// The command that is being analysed. This and the next three fields are copied into each [`EffectRecord`].
    pub(crate) part: Rc<str>,
    pub(crate) offset: usize,
    pub(crate) written_file: Option<WrittenFile>,
    pub(crate) is_guessing: bool,
    /// The taint of the code that is being run. Any hole in that code's text gets it.
    pub(crate) code_taint: Taint,
    /// Functions being called, each with the value of `forks` when it was entered.
    pub(crate) calls: Vec<(String, usize)>,
    /// How many pipelines and background jobs are running, one within another. It reveals a fork bomb.
    pub(crate) forks: usize,
    /// How many loops are running, one within another.
    pub(crate) loops: usize,
    /// The arguments of the programs so far that may have made a file or a folder.
    pub(crate) earlier_arguments: Vec<EcoString>,
    /// A program that we do not know has run, and may have made a folder for its output.
    pub(crate) has_run_unknown_program: bool,
    /// A count that shows whether the analysis has followed a program to the commands that it runs.
    pub(crate) programs_started: usize,
    /// How many texts are being parsed, one within another.
    pub(crate) parses: usize,
    pub(crate) depth: usize,
    /// How deeply expressions are nested in code other than a shell's.
    pub(crate) code_depth: usize,
    scripts: scripts::Scripts,
    costly_calls: Vec<repeated_calls::CostlyCall>,
    steps_left: usize,
    /// Work that counts only against the operations that follow.
    steps_owed: usize,
    /// The steps that were left when another limit ended this operation. The next operation may still use them.
    steps_unspent: usize,
}

impl<'a> Analysis<'a> {
    pub(crate) fn new(places: &'a Places<'a>) -> Self {
        Self {
            places,
            state: State::new(places.surroundings.cwd.as_str().into()),
            files: Shared::default(),
            git: Shared::default(),
            saved: Shared::default(),
            created: Shared::default(),
            flow: Flow::default(),
            other_branches: Vec::new(),
            records: Vec::new(),
            notes_programs: false,
            part: "".into(),
            offset: 0,
            written_file: None,
            is_guessing: false,
            code_taint: Taint::default(),
            calls: Vec::new(),
            forks: 0,
            loops: 0,
            earlier_arguments: Vec::new(),
            has_run_unknown_program: false,
            programs_started: 0,
            parses: 0,
            depth: 0,
            code_depth: 0,
            scripts: scripts::Scripts::default(),
            costly_calls: Vec::new(),
            steps_left: MAX_STEPS,
            steps_owed: 0,
            steps_unspent: 0,
        }
    }

    /// Analyses one operation of a call. It shares the call's files and budget, but no shell's state.
    pub(crate) fn in_fresh_state(&mut self, run: impl FnOnce(&mut Self)) {
        let files = std::mem::take(&mut self.files);
        let mut operation =
            Self { files, saved: self.saved.clone(), steps_left: self.steps_left, ..Self::new(self.places) };
        run(&mut operation);
        (self.files, self.saved) = (operation.files, operation.saved);
        self.records.append(&mut operation.records);
        // With one step left, the next operation finds the limit and reports it.
        self.steps_left =
            (operation.steps_left + operation.steps_unspent).saturating_sub(operation.steps_owed).max(1);
    }

    pub(crate) fn in_subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.clone();
        let result = self.joined(run);
        self.state = outer;
        result
    }

    /// Runs on another machine or in a container, which has its own files and variables.
    pub(crate) fn run_at_site<T>(&mut self, site: Site, run: impl FnOnce(&mut Self) -> T) -> T {
        let (files, git) = (std::mem::take(&mut self.files), std::mem::take(&mut self.git));
        let saved = std::mem::take(&mut self.saved);
        let result = self.in_subshell(|analysis| {
            analysis.state.site = site;
            analysis.state.variables = Rc::default();
            analysis.state.is_elevated = false;
            analysis.state.environment_name = None;
            analysis.state.cwd =
                if site == Site::Remote { analysis.variable("HOME") } else { Value::unknown() }.text;
            run(analysis)
        });
        (self.files, self.git, self.saved) = (files, git, saved);
        result
    }

    pub(crate) fn stdin(&self) -> Value {
        self.state.stdin.as_deref().cloned().unwrap_or_default()
    }
}
