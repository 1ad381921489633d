//! A shell's own state: its folder, variables, functions and open files.

use std::rc::Rc;

use ecow::EcoString;

use crate::places::Site;

use crate::shell_ast::Command;
use crate::value::Value;
use std::collections::BTreeMap;

/// The state of a shell. A subshell gets a copy, and its changes are lost when it ends.
#[derive(Clone, PartialEq)]
pub(crate) struct State {
    pub(crate) cwd: EcoString,
    pub(crate) folder_stack: Vec<EcoString>,
    /// A `cd` has failed, so the script is not in the folder that its writer expects.
    pub(crate) has_failed_cd: bool,
    /// `set -e`.
    pub(crate) exits_on_error: bool,
    /// Something that we do not follow may have changed any variable.
    pub(crate) has_unseen_assignments: bool,
    /// Branches are compared often. Two copies of an `Rc<Vec<_>>` are compared by address, which those of a slice are not.
    pub(crate) variables: Rc<BTreeMap<EcoString, Rc<Vec<Value>>>>,
    pub(crate) functions: Functions,
    /// `$1`, `$2` and so on. `None` if we cannot know them.
    pub(crate) arguments: Option<Rc<[Value]>>,
    /// Standard input. `None` is the terminal.
    pub(crate) stdin: Option<Rc<Value>>,
    pub(crate) descriptors: Rc<BTreeMap<u32, Value>>,
    pub(crate) site: Site,
    /// Each folder in a container that is mounted from this machine, and the folder that it is mounted from.
    pub(crate) mounts: Vec<(String, String)>,
    pub(crate) is_elevated: bool,
    /// The name of the container or env file that the command runs with, which hints at whether its data is
    /// disposable.
    pub(crate) environment_name: Option<EcoString>,
}

impl State {
    pub(super) fn new(cwd: EcoString) -> Self {
        Self {
            cwd,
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
        }
    }
}

/// The shell functions that have been defined, by name.
#[derive(Clone, Default)]
pub(crate) struct Functions(Rc<BTreeMap<String, Rc<Command>>>);

impl Functions {
    pub(crate) fn get(&self, name: &str) -> Option<&Rc<Command>> {
        self.0.get(name)
    }

    pub(crate) fn define(&mut self, name: &str, body: &Rc<Command>) {
        Rc::make_mut(&mut self.0).insert(name.to_owned(), body.clone());
    }

    pub(super) fn add_missing(&mut self, other: &Self) {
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
