//! The syntax tree of a bash script. It keeps only what affects the script's effects.

use std::cell::OnceCell;
use std::rc::Rc;

pub(super) type Script = Vec<Pipeline>;
pub(super) type Word = Vec<Part>;

#[derive(Debug)]
pub(super) struct Pipeline {
    pub(super) commands: Vec<Command>,
    pub(super) ending: Ending,
    /// The pipeline starts with `!`.
    pub(super) is_negated: bool,
    pub(super) source: Rc<str>,
    /// Where the pipeline starts in the text that was parsed.
    pub(super) offset: usize,
}

/// The operator after a pipeline: none or `;`, `&&`, `||`, or `&`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Plain,
    And,
    Or,
    Background,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub(super) kind: Kind,
    pub(super) redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub(super) enum Kind {
    Simple {
        assignments: Vec<Word>,
        words: Vec<Word>,
    },
    /// Commands in braces.
    Group(Script),
    If {
        /// Each condition, with what runs if it is the first to hold.
        clauses: Vec<(Script, Script)>,
        otherwise: Script,
    },
    Case {
        subject: Word,
        arms: Vec<Arm>,
    },
    Subshell(Script),
    For {
        variable: String,
        values: Vec<Word>,
        body: Script,
    },
    While {
        condition: Script,
        body: Script,
        is_until: bool,
    },
    /// The words within `[[ ]]`.
    Test(Vec<Word>),
    /// `(( ))`.
    Arithmetic(Word),
    Function {
        name: String,
        body: Rc<Command>,
    },
}

/// One part of a `case`.
#[derive(Debug)]
pub(super) struct Arm {
    pub(super) patterns: Vec<Word>,
    pub(super) body: Script,
    /// The arm ends in `;&` or `;;&`, so a later arm may run too.
    pub(super) continues: bool,
}

#[derive(Debug)]
pub(super) enum Part {
    Text {
        text: String,
        quoted: bool,
    },
    Parameter {
        parameter: Parameter,
        quoted: bool,
    },
    Substitution {
        script: Script,
        quoted: bool,
    },
    /// `<(…)` or `>(…)`.
    Process {
        script: Script,
        is_sink: bool,
    },
    Arithmetic(Word),
    /// The right side of `name=(…)`.
    Array(Vec<Word>),
}

#[derive(Debug, Default)]
pub(super) struct Parameter {
    /// `#` for a length, `!` for indirection.
    pub(super) prefix: Option<u8>,
    pub(super) name: String,
    pub(super) index: Option<Word>,
    /// Such as `:-` or `%%`; empty if there is none.
    pub(super) operator: &'static str,
    pub(super) operand: Word,
}

#[derive(Debug)]
pub(super) struct Redirect {
    pub(super) descriptor: Option<u32>,
    pub(super) target: Target,
}

#[derive(Debug)]
pub(super) enum Target {
    Read(Word),
    Write(Word),
    Append(Word),
    ReadWrite(Word),
    /// `>&` and `<&`, followed by a descriptor or a file.
    Duplicate {
        word: Word,
        is_input: bool,
    },
    HereString(Word),
    /// Filled in when the parser reaches the end of the line.
    HereDocument(Rc<OnceCell<Word>>),
}

/// The text of a word that has no expansion in it.
pub(super) fn literal(word: &Word) -> Option<String> {
    word.iter()
        .map(|part| if let Part::Text { text, .. } = part { Some(text.as_str()) } else { None })
        .collect()
}
