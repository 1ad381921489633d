//! The state of one call's analysis, and the steps that shells, programs and inline code are made of.

mod files;
mod network;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub(crate) use files::Files;
pub(crate) use network::{host_of, is_local_host};

use crate::effect::Effect;
use crate::limits::{Limit, MAX_NESTING, MAX_STEPS};
use crate::places::{Places, Site};
use crate::shell_ast::Command;
use crate::value::{Taint, Value};

/// An effect, and the part of the call that has it.
#[derive(Clone, Debug)]
pub(crate) struct Noted {
    pub(crate) effect: Effect,
    pub(crate) part: Rc<str>,
    /// The file whose content this is, if it is only being written for now.
    pub(crate) written: Option<Written>,
    /// Where in that content.
    pub(crate) offset: usize,
    /// It comes from text that could not be parsed.
    pub(crate) is_guess: bool,
}

impl Noted {
    /// An effect of the call as a whole.
    pub(crate) fn bare(effect: Effect) -> Self {
        Self { effect, part: "".into(), written: None, offset: 0, is_guess: false }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub(crate) path: Rc<str>,
    /// It runs in an image build or in CI, where installing from the network is the job.
    pub(crate) runs_elsewhere: bool,
}

#[derive(Clone)]
pub(crate) struct Move {
    pub(crate) from: String,
    pub(crate) to: String,
}

/// What a subshell inherits and cannot hand back.
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) cwd: String,
    pub(crate) folder_stack: Vec<String>,
    /// The `cd` just run, if it opens the call, so that nothing can have made its folder.
    pub(crate) opening_cd: Option<Move>,
    /// That `cd`, once it is plain that its failure would stop nothing.
    pub(crate) unchecked_cd: Option<Move>,
    pub(crate) variables: Rc<BTreeMap<String, Rc<[Value]>>>,
    pub(crate) functions: Rc<BTreeMap<String, Rc<Command>>>,
    /// `None` where we cannot know them.
    pub(crate) arguments: Option<Rc<[Value]>>,
    /// `None` is the terminal.
    pub(crate) stdin: Option<Rc<Value>>,
    pub(crate) descriptors: Rc<BTreeMap<u32, Value>>,
    pub(crate) site: Site,
    /// A container's folders that are really ours.
    pub(crate) mounts: Vec<(String, String)>,
    pub(crate) is_elevated: bool,
}

/// What earlier git commands in the same call have done.
#[derive(Default)]
pub(crate) struct GitState {
    pub(crate) edits_are_saved: bool,
    pub(crate) untracked_are_saved: bool,
    pub(crate) all_is_staged: bool,
    pub(crate) has_stashed: bool,
    pub(crate) branch: Option<String>,
    pub(crate) staged: Taint,
}

pub(crate) struct Analysis<'a> {
    pub(crate) places: &'a Places<'a>,
    pub(crate) state: State,
    pub(crate) files: Files,
    pub(crate) git: GitState,
    /// The names of databases, volumes and the like that the call has made.
    pub(crate) created: BTreeSet<String>,
    pub(crate) noted: Vec<Noted>,
    /// Whether anyone will ask which programs were started.
    pub(crate) notes_programs: bool,
    pub(crate) part: Rc<str>,
    pub(crate) offset: usize,
    pub(crate) written: Option<Written>,
    pub(crate) guessing: bool,
    /// The taint of the code being run, which its unknown stretches carry.
    pub(crate) hole_taint: Taint,
    /// Functions being called, each with the value of `forks` when it was entered.
    pub(crate) calls: Vec<(String, usize)>,
    pub(crate) forks: usize,
    /// Something has run that may have made a folder, looked for one, or made a failure end the shell.
    pub(crate) has_begun: bool,
    /// How many texts are being parsed, one within another.
    pub(crate) parses: usize,
    pub(crate) depth: usize,
    /// Of expressions in other languages.
    pub(crate) code_depth: usize,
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
                opening_cd: None,
                unchecked_cd: None,
                variables: Rc::default(),
                functions: Rc::default(),
                arguments: None,
                stdin: None,
                descriptors: Rc::default(),
                site: Site::Local,
                mounts: Vec::new(),
                is_elevated: false,
            },
            files: Files::default(),
            git: GitState::default(),
            created: BTreeSet::new(),
            noted: Vec::new(),
            notes_programs: false,
            part: "".into(),
            offset: 0,
            written: None,
            guessing: false,
            hole_taint: Taint::default(),
            calls: Vec::new(),
            forks: 0,
            has_begun: false,
            parses: 0,
            depth: 0,
            code_depth: 0,
            steps_left: MAX_STEPS,
            steps_owed: 0,
            steps_unspent: 0,
        }
    }

    pub(crate) fn note(&mut self, effect: Effect) {
        if self.spend(10) {
            self.push(effect);
        }
    }

    pub(crate) fn push(&mut self, effect: Effect) {
        let (part, written) = (self.part.clone(), self.written.clone());
        self.noted.push(Noted { effect, part, written, offset: self.offset, is_guess: self.guessing });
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
        let mut operation = Self { files, steps_left: self.steps_left, ..Self::new(self.places) };
        run(&mut operation);
        self.files = operation.files;
        self.noted.append(&mut operation.noted);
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
        let result = run(self);
        self.state = outer;
        result
    }

    /// Runs on another machine, which has its own files and variables.
    pub(crate) fn elsewhere<T>(&mut self, site: Site, run: impl FnOnce(&mut Self) -> T) -> T {
        let (files, git) = (std::mem::take(&mut self.files), std::mem::take(&mut self.git));
        let result = self.in_subshell(|analysis| {
            analysis.state.site = site;
            analysis.state.variables = Rc::default();
            analysis.state.is_elevated = false;
            analysis.state.cwd =
                if site == Site::Remote { analysis.variable("HOME") } else { Value::unknown() }.text.into();
            run(analysis)
        });
        (self.files, self.git) = (files, git);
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
