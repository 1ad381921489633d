//! The state of one call's analysis, and the steps that shells, programs and inline code are made of.

mod branches;
mod deletions;
mod files;
mod network;
mod publishing;
mod saved;
mod scripts;
mod shared;
mod steps;
mod transfers;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ecow::EcoString;

pub(crate) use branches::{Branch, Flow, Jump, Status, keep_likeliest, split_by_status};
pub(crate) use files::Files;
pub(crate) use network::{host_of, is_local_host};
pub(crate) use saved::{Saved, SavedWork};
pub(crate) use scripts::Script;
use shared::Shared;

use crate::effect::Effect;
use crate::limits::{Limit, MAX_BRANCHES, MAX_NESTING, MAX_STEPS};
use crate::places::{Places, Site};
use crate::shell_ast::Command;
use crate::value::{Taint, Value};

/// An effect, and the part of the call that has it.
#[derive(Clone, Debug)]
pub(crate) struct EffectRecord {
    pub(crate) effect: Effect,
    pub(crate) part: Rc<str>,
    /// The file whose content this is, if it is only being written for now.
    pub(crate) written_file: Option<WrittenFile>,
    /// Where in that content.
    pub(crate) offset: usize,
    /// It comes from text that could not be parsed.
    pub(crate) is_guess: bool,
    /// Where the command runs.
    pub(crate) site: Site,
    /// What the call has saved by then.
    pub(crate) saved: Shared<Saved>,
}

impl EffectRecord {
    /// An effect of the call as a whole.
    pub(crate) fn of_whole_call(effect: Effect) -> Self {
        Self {
            effect,
            part: "".into(),
            written_file: None,
            offset: 0,
            is_guess: false,
            site: Site::Local,
            saved: Shared::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct WrittenFile {
    pub(crate) path: Rc<str>,
    /// It runs in an image build or in CI, where installing from the network is the job.
    pub(crate) runs_elsewhere: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Functions(Rc<BTreeMap<String, Rc<Command>>>);

impl Functions {
    pub(crate) fn get(&self, name: &str) -> Option<&Rc<Command>> {
        self.0.get(name)
    }

    pub(crate) fn define(&mut self, name: &str, body: &Rc<Command>) {
        Rc::make_mut(&mut self.0).insert(name.to_owned(), body.clone());
    }

    fn add_missing(&mut self, other: &Self) {
        if self != other {
            for (name, body) in other.0.iter() {
                Rc::make_mut(&mut self.0).entry(name.clone()).or_insert_with(|| body.clone());
            }
        }
    }
}

impl PartialEq for Functions {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(one, other): (&Rc<Command>, _)| Rc::ptr_eq(one, other);
        Rc::ptr_eq(&self.0, &other.0)
            || self.0.keys().eq(other.0.keys()) && self.0.values().zip(other.0.values()).all(is_same)
    }
}

/// What a subshell inherits and cannot hand back.
#[derive(Clone, PartialEq)]
pub(crate) struct State {
    pub(crate) cwd: String,
    pub(crate) folder_stack: Vec<String>,
    /// A `cd` has failed, so the script is not in the folder that its writer expects.
    pub(crate) has_failed_cd: bool,
    /// `set -e`.
    pub(crate) exits_on_error: bool,
    /// Something that we do not follow may have changed any variable.
    pub(crate) has_unseen_assignments: bool,
    pub(crate) variables: Rc<BTreeMap<String, Rc<[Value]>>>,
    pub(crate) functions: Functions,
    /// `None` where we cannot know them.
    pub(crate) arguments: Option<Rc<[Value]>>,
    /// `None` is the terminal.
    pub(crate) stdin: Option<Rc<Value>>,
    pub(crate) descriptors: Rc<BTreeMap<u32, Value>>,
    pub(crate) site: Site,
    /// A container's folders that are really ours.
    pub(crate) mounts: Vec<(String, String)>,
    pub(crate) is_elevated: bool,
    /// The name of the container or the env file that the command runs with. It tells whether its data is for keeping.
    pub(crate) environment_name: Option<EcoString>,
}

/// What earlier git commands in the same call have done.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct GitState {
    /// The paths that were added since the last commit.
    pub(crate) added: Vec<String>,
    /// Those of them that were added although git may ignore them.
    pub(crate) forced: Vec<String>,
    /// The paths in which only tracked files were added.
    pub(crate) updated: Vec<String>,
    /// By `git add -u` with no path.
    pub(crate) has_added_edits: bool,
    /// The work tree in which everything is staged.
    pub(crate) all_staged_in: Option<String>,
    pub(crate) has_stashed: bool,
    pub(crate) has_applied_stash: bool,
    /// The tops of the repositories and worktrees that the call has made.
    pub(crate) new_trees: Vec<String>,
    pub(crate) has_added_worktree: bool,
    pub(crate) branch: Option<String>,
    /// The key and value of each alias that the call has set.
    pub(crate) aliases: Vec<(String, String)>,
}

impl GitState {
    /// Keeps what may be added in either, and what is staged in both.
    fn join(&mut self, other: &Self) {
        files::add_missing(&mut self.added, &other.added);
        files::add_missing(&mut self.forced, &other.forced);
        files::add_missing(&mut self.updated, &other.updated);
        self.has_added_edits |= other.has_added_edits;
        self.all_staged_in.take_if(|top| other.all_staged_in.as_ref() != Some(top));
        self.has_applied_stash &= other.has_applied_stash;
        self.new_trees.retain(|top| other.new_trees.contains(top));
        self.has_stashed |= other.has_stashed;
        self.has_added_worktree |= other.has_added_worktree;
        files::add_missing(&mut self.aliases, &other.aliases);
    }
}

pub(crate) struct Analysis<'a> {
    pub(crate) places: &'a Places<'a>,
    pub(crate) state: State,
    pub(crate) files: Shared<Files>,
    pub(crate) git: GitState,
    pub(crate) saved: Shared<Saved>,
    /// The names of databases, volumes and the like that the call has made.
    pub(crate) created: Shared<BTreeSet<String>>,
    pub(crate) flow: Flow,
    /// The other ways in which the present command can end.
    pub(crate) other_branches: Vec<Branch>,
    pub(crate) records: Vec<EffectRecord>,
    /// Whether anyone will ask which programs were started.
    pub(crate) notes_programs: bool,
    pub(crate) part: Rc<str>,
    pub(crate) offset: usize,
    pub(crate) written_file: Option<WrittenFile>,
    pub(crate) is_guessing: bool,
    /// The taint of the code being run, which its unknown stretches carry.
    pub(crate) hole_taint: Taint,
    /// Functions being called, each with the value of `forks` when it was entered.
    pub(crate) calls: Vec<(String, usize)>,
    pub(crate) forks: usize,
    /// How many loops are running, one within another.
    pub(crate) loops: usize,
    /// The arguments of the programs so far that may have made a file or a folder.
    pub(crate) earlier_words: Vec<EcoString>,
    /// Such a program may have made a folder for its output.
    pub(crate) has_run_unknown_program: bool,
    /// It shows whether the analysis has followed a program to the commands that it runs.
    pub(crate) programs_started: usize,
    /// How many texts are being parsed, one within another.
    pub(crate) parses: usize,
    pub(crate) depth: usize,
    /// Of expressions in other languages.
    pub(crate) code_depth: usize,
    scripts: scripts::Scripts,
    steps_left: usize,
    /// Work that counts only against the operations that follow.
    steps_owed: usize,
    /// What was left when another limit ended this operation. The next one may still use it.
    steps_unspent: usize,
}

impl<'a> Analysis<'a> {
    pub(crate) fn new(places: &'a Places<'a>) -> Self {
        Self {
            places,
            state: State {
                cwd: places.surroundings.cwd.clone(),
                folder_stack: Vec::new(),
                has_failed_cd: false,
                exits_on_error: false,
                has_unseen_assignments: false,
                variables: Rc::default(),
                functions: Functions::default(),
                arguments: None,
                stdin: None,
                descriptors: Rc::default(),
                site: Site::Local,
                mounts: Vec::new(),
                is_elevated: false,
                environment_name: None,
            },
            files: Shared::default(),
            git: GitState::default(),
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
            hole_taint: Taint::default(),
            calls: Vec::new(),
            forks: 0,
            loops: 0,
            earlier_words: Vec::new(),
            has_run_unknown_program: false,
            programs_started: 0,
            parses: 0,
            depth: 0,
            code_depth: 0,
            scripts: scripts::Scripts::default(),
            steps_left: MAX_STEPS,
            steps_owed: 0,
            steps_unspent: 0,
        }
    }

    pub(crate) fn note(&mut self, effect: Effect) {
        if !(self.written_file.is_some() && effect.is_routine()) && self.spend(10) {
            self.push(effect);
        }
    }

    pub(crate) fn push(&mut self, effect: Effect) {
        let Some(effect) = (if self.is_in_script() { self.as_in_script(effect) } else { Some(effect) })
        else {
            return;
        };
        let (part, written_file) = (self.part.clone(), self.written_file.clone());
        // A command that runs in several branches mostly does the same in each.
        let is_same = |earlier: &EffectRecord| {
            Rc::ptr_eq(&earlier.part, &part) && earlier.effect == effect && earlier.saved == self.saved
        };
        // Each round of a loop has steps of its own.
        if matches!(effect, Effect::Step(_)) || !self.records.iter().rev().take(MAX_BRANCHES).any(is_same) {
            self.records.push(EffectRecord {
                effect,
                part,
                written_file,
                offset: self.offset,
                is_guess: self.is_guessing,
                site: self.state.site,
                saved: self.saved.clone(),
            });
        }
    }

    /// Where the effects begin of the commands that run at the same time as the present one.
    pub(crate) fn first_effect_of_pipeline(&self) -> usize {
        self.records.len()
            - self.records.iter().rev().take_while(|it| Rc::ptr_eq(&it.part, &self.part)).count()
    }

    /// Gives up on the rest of the operation.
    pub(crate) fn exceed(&mut self, limit: Limit) {
        let left = std::mem::take(&mut self.steps_left);
        if left > 0 {
            self.steps_unspent = if limit == Limit::Steps { 0 } else { left };
            self.push(Effect::Exceed(limit));
        }
    }

    /// Returns whether the work may be done.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        match self.steps_left.checked_sub(steps) {
            Some(left @ 1..) => self.steps_left = left,
            _ => self.exceed(Limit::Steps),
        }
        self.steps_left > 0
    }

    pub(crate) fn steps_used(&self) -> usize {
        MAX_STEPS - self.steps_left
    }

    /// For work that has a bound of its own in one operation, but could add up over thousands.
    pub(crate) fn charge_later(&mut self, steps: usize) {
        self.steps_owed += steps;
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

    /// Every recursion goes through here, which bounds the stack.
    pub(crate) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            self.exceed(Limit::Nesting);
        }
        self.spend(1).then(|| {
            self.depth += 1;
            let result = run(self);
            self.depth -= 1;
            result
        })
    }

    pub(crate) fn in_subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.state.clone();
        let result = self.joined(run);
        self.state = outer;
        result
    }

    /// Runs on another machine, which has its own files and variables.
    pub(crate) fn run_at_site<T>(&mut self, site: Site, run: impl FnOnce(&mut Self) -> T) -> T {
        let (files, git) = (std::mem::take(&mut self.files), std::mem::take(&mut self.git));
        let saved = std::mem::take(&mut self.saved);
        let result = self.in_subshell(|analysis| {
            analysis.state.site = site;
            analysis.state.variables = Rc::default();
            analysis.state.is_elevated = false;
            analysis.state.environment_name = None;
            analysis.state.cwd =
                if site == Site::Remote { analysis.variable("HOME") } else { Value::unknown() }.text.into();
            run(analysis)
        });
        (self.files, self.git, self.saved) = (files, git, saved);
        result
    }

    pub(crate) fn stdin(&self) -> Value {
        self.state.stdin.as_deref().cloned().unwrap_or_default()
    }

    /// Notes what a value would show the model.
    pub(crate) fn show(&mut self, output: &Value) {
        for secret in output.taint.secrets.iter().filter(|_| !output.taint.is_indirect) {
            self.note(Effect::Show(secret.clone()));
        }
    }
}
