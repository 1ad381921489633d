//! The values that the code reader works with.

use std::ops::Range;
use std::rc::Rc;

use ecow::{EcoString, EcoVec};

use crate::effect::Change;
use crate::value::Value;

/// An [`Item::name`] keeps about this many bytes of a long chain of calls.
pub(super) const MAX_NAME_BYTES: usize = 80;

/// The value of an expression, with what we know of its structure.
#[derive(Clone, Debug, Default)]
pub(super) struct Item {
    pub(super) value: Value,
    /// The expression that gave the value, such as `os.path.join` or `open().read`.
    pub(super) name: EcoString,
    /// The value's label, if it is a keyword argument or a field.
    pub(super) key: EcoString,
    pub(super) members: EcoVec<Item>,
    pub(super) kind: Kind,
}

impl Item {
    /// The last part of the name: `join` for `os.path.join`.
    pub(super) fn last_name(&self) -> &str {
        &self.name[self.name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..]
    }
}

/// Joins the pieces of a name, with one allocation at most.
pub(super) fn name_of<const COUNT: usize>(pieces: [&str; COUNT]) -> EcoString {
    let mut name = EcoString::with_capacity(pieces.iter().map(|piece| piece.len()).sum());
    name.extend(pieces);
    name
}

impl From<Value> for Item {
    fn from(value: Value) -> Self {
        Self { value, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Plain,
    List,
    Path,
    Environment,
    /// A command that is being built, as by Rust's `Command::new`. Its members are the words so far.
    Command,
    /// A file that is open for writing.
    File(EcoString, Change),
    /// A network connection to this host.
    Connection(Rc<str>),
    Function(Box<Function>),
    /// A class of the program's own, or an instance of one. Its members are its methods and fields.
    Object,
}

/// Where a function's parts are in the code. They are read again for each call.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Function {
    pub(super) parameters: Range<usize>,
    pub(super) body: Range<usize>,
}

/// A keyword argument, or a field of an object of options.
pub(super) fn field<'i>(arguments: &'i [Item], key: &str) -> Option<&'i Item> {
    arguments
        .iter()
        .flat_map(|argument| std::iter::once(argument).chain(argument.members.iter()))
        .find(|item| item.key == key)
}
