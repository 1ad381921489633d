//! The variables and rules that have been read from a Makefile.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::analysis::Script;

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) text: Rc<str>,
    /// The variable was set with `:=`, so its text is not expanded again.
    pub(super) is_expanded: bool,
}

impl Variable {
    pub(super) fn expanded(text: &str) -> Self {
        Self { text: text.into(), is_expanded: true }
    }
}

pub(super) struct Rule {
    pub(super) targets: Vec<String>,
    pub(super) prerequisites: Vec<String>,
    pub(super) recipe: Vec<String>,
    /// An assignment that holds while these targets are made.
    pub(super) assignment: Option<String>,
    pub(super) file: Script,
}

#[derive(Default)]
pub(super) struct Makefile {
    pub(super) variables: BTreeMap<String, Variable>,
    /// The variables from the command line, which override the file's.
    pub(super) overrides: BTreeSet<String>,
    pub(super) exported: BTreeSet<String>,
    pub(super) rules: Vec<Rule>,
    /// An unreadable include or an `$(eval …)` may have set any variable.
    pub(super) is_partial: bool,
}
